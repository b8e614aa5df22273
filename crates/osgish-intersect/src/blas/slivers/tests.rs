//! Tests that the tree for slivers gives the same hits as the ordinary BVH, that it culls well, and
//! that only meshes of slivers get one.

use std::f64::consts::TAU;
use std::sync::Arc;

use fastrand::Rng;
use nalgebra::{Matrix4, Point3, Rotation3, Vector3};
use osgish_core::internal::{PathKey, transform_point};
use osgish_core::{Geometry, HeightField, Scene};

use crate::blas::{Blas, Instance};
use crate::bvh::PaddedRay;
use crate::hit::collector::HitCollector;
use crate::hit::{Faces, Hit, HitLimit};
use crate::query::Query;
use crate::segment::LineSegment;
use crate::simd::{dispatch, supported_levels};

const TRIANGLE_COUNT: u32 = 6000;

fn random_vector(rng: &mut Rng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0)
}

/// Returns a mesh whose triangles share no vertices.
fn mesh(triangle: impl FnMut(u32) -> [Point3<f64>; 3]) -> Geometry {
    let indices = (0..TRIANGLE_COUNT).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]);
    Geometry::new((0..TRIANGLE_COUNT).flat_map(triangle), indices).unwrap()
}

/// Returns a cone whose tip is vertex 0.
fn fan(height: f64) -> Geometry {
    let rim = (0..TRIANGLE_COUNT).map(|index| {
        let (y, x) = (TAU * f64::from(index) / f64::from(TRIANGLE_COUNT)).sin_cos();
        [x, y, 0.0]
    });
    let triangles = (1..=TRIANGLE_COUNT).map(|index| [0, index, index % TRIANGLE_COUNT + 1]);
    Geometry::new([[0.0, 0.0, height]].into_iter().chain(rim), triangles).unwrap()
}

fn diagonal_strips() -> Geometry {
    mesh(|index| {
        let corners = [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]][index as usize % 2];
        corners.map(|(step, along)| {
            let across = 2.0 * f64::from(index / 2 + step) / f64::from(TRIANGLE_COUNT);
            Point3::new(f64::from(along) + across, f64::from(along) - across, 0.0)
        })
    })
}

/// Returns parallel slivers at random places in a volume.
fn needles(rng: &mut Rng) -> Geometry {
    mesh(|_| {
        let base = random_vector(rng);
        [base, base + random_vector(rng) * 1e-3, base.add_scalar(2.0)].map(Point3::from)
    })
}

fn sliver_meshes(rng: &mut Rng) -> [Geometry; 7] {
    let tilt = Rotation3::new(random_vector(rng));
    let mut with_outlier = fan(0.3);
    let far_vertex = (7, Point3::new(0.0, 0.0, -1e20));
    with_outlier.move_vertices([far_vertex]).unwrap();
    [
        fan(0.0).map_vertices(|vertex| tilt * vertex).unwrap(),
        fan(1.0)
            .map_vertices(|vertex| vertex.cast::<f32>().cast())
            .unwrap(),
        fan(0.5)
            .map_vertices(|vertex| vertex + Vector3::repeat(4e6))
            .unwrap(),
        with_outlier,
        diagonal_strips(),
        diagonal_strips()
            .map_vertices(|vertex| tilt * vertex)
            .unwrap(),
        needles(rng),
    ]
}

fn has_sliver_bvh(geometry: &Geometry) -> bool {
    Blas::get_or_build(geometry).slivers.is_some()
}

/// Returns a segment through a corner, an edge or the inside of a random triangle. It may lie in
/// the triangle's plane, be parallel to an axis, end on the triangle, or start far away.
fn random_segment(geometry: &Geometry, rng: &mut Rng) -> LineSegment {
    let [a, b, c] = geometry.corners_of(rng.u32(..geometry.triangle_count() as u32));
    let on_edge = a + (b - a) * rng.f64();
    let target = [b, c, on_edge, on_edge + (c - on_edge) * rng.f64()][rng.usize(..4)];
    let half = match rng.u8(..5) {
        0 => (c - b).normalize() * 0.01 + (b - a) * 0.01 * rng.f64(),
        1 => Vector3::ith(rng.usize(..3), 1.0),
        _ => random_vector(rng),
    };
    let before = [0.0, 1.0, 1.0, 100.0, 1e6][rng.usize(..5)];
    let after = [0.0, 1.0, 1.0][rng.usize(..3)];
    LineSegment::new(target - half * before, target + half * after)
}

fn hits(instance: &Instance, segment: &LineSegment, limit: HitLimit) -> Vec<Hit> {
    let scene = Scene::with_root(instance.geometry.clone());
    let path = PathKey::new(scene.root());
    let mut collector = HitCollector::new(&scene, limit, Faces::Both, 1.0);
    instance.intersect(&path, segment, &mut collector);
    let mut hits = Vec::new();
    collector.drain_into(segment, &mut hits);
    hits
}

/// Compares the hits with those of a new BLAS that has only the ordinary BVH.
fn compare_with_ordinary_bvh(geometry: &Geometry, to_world: &Matrix4<f64>, rng: &mut Rng) {
    let instance = Instance::new(geometry, to_world).unwrap();
    let mut ordinary = Instance::new(&geometry.to_builder().build().unwrap(), to_world).unwrap();
    Arc::make_mut(&mut ordinary.blas).slivers = None;

    let answer = |instance: &Instance, segment: &LineSegment, limit| -> Vec<_> {
        let hits = hits(instance, segment, limit).into_iter();
        hits.map(|hit| (hit.primitive, hit.ratio, hit.barycentric))
            .collect()
    };
    let mut hit_count = 0;
    for _ in 0..300 {
        let LineSegment { start, end } = random_segment(geometry, rng);
        let [start, end] = [start, end].map(|point| transform_point(to_world, point));
        let segment = LineSegment::new(start, end);
        for limit in [HitLimit::Nearest, HitLimit::All] {
            let expected = answer(&ordinary, &segment, limit);
            assert_eq!(answer(&instance, &segment, limit), expected, "{segment:?}");
            let any_hits = hits(&instance, &segment, HitLimit::Any);
            assert_eq!(any_hits.is_empty(), expected.is_empty(), "{segment:?}");
            hit_count += expected.len();
        }
    }
    assert!(hit_count > 200, "only {hit_count} hits");
}

#[test]
fn the_hits_are_those_of_the_ordinary_bvh() {
    let rng = &mut Rng::with_seed(1);
    for (index, geometry) in sliver_meshes(rng).iter().enumerate() {
        println!("mesh {index}");
        assert!(has_sliver_bvh(geometry));
        let rotation = Matrix4::new_rotation(random_vector(rng));
        let far_away = rotation.append_translation(&(random_vector(rng) * 6e6));
        for to_world in [Matrix4::identity(), rotation.append_scaling(30.0), far_away] {
            compare_with_ordinary_bvh(geometry, &to_world, rng);
        }
    }
}

#[test]
fn a_batch_gives_the_same_hits_as_single_segments() {
    let scene = Scene::with_root(fan(0.5));
    let query = Query::new(&scene);
    let segments: Vec<LineSegment> = (0..200)
        .map(|step| 0.002 * f64::from(step))
        .map(|x| LineSegment::new([x, 0.2, 1.0], [x, 0.2, -1.0]))
        .collect();
    let batch = query.batch(&segments, HitLimit::All);
    for (&segment, hits) in segments.iter().zip(batch.iter()) {
        assert_eq!(hits.len(), 1);
        assert_eq!(hits, query.all_hits(segment));
    }
}

#[test]
fn a_grazing_segment_hits_only_near_the_triangle_in_either_tree() {
    let rng = &mut Rng::with_seed(5);
    let tilt = Rotation3::new(random_vector(rng));
    let strips = diagonal_strips()
        .map_vertices(|vertex| tilt * vertex)
        .unwrap();
    let instance = Instance::new(&strips, &Matrix4::identity()).unwrap();
    let mut ordinary = Instance::new(&strips, &Matrix4::identity()).unwrap();
    Arc::make_mut(&mut ordinary.blas).slivers = None;
    assert!(instance.blas.slivers.is_some());

    let mut hit_count = 0;
    for _ in 0..300 {
        // The segment crosses the strips' plane at an angle that is close to the rounding error.
        let height = 2e-15 * 1e3_f64.powf(rng.f64());
        let [start, end] = [height, -height].map(|z| {
            let [along, across] = [0.4 + 0.2 * rng.f64(), 0.4 + 0.2 * rng.f64()];
            tilt * Point3::new(along + across, along - across, z)
        });
        let segment = LineSegment::new(start, end);
        for limit in [HitLimit::Nearest, HitLimit::All] {
            let [found, expected] = [&instance, &ordinary].map(|tree| hits(tree, &segment, limit));
            let key = |hit: &Hit| (hit.primitive, hit.ratio);
            assert!(
                found.iter().map(key).eq(expected.iter().map(key)),
                "{segment:?}"
            );
            for hit in &found {
                // Each strip spans 1/3000 of `across`.
                let point = tilt.inverse() * hit.world_point;
                let strip = (point.x - point.y) / 2.0 * f64::from(TRIANGLE_COUNT / 2);
                let offset = strip - f64::from(hit.primitive / 2);
                assert!((-1e-3..=1.001).contains(&offset), "{segment:?}: {offset}");
            }
            hit_count += found.len();
        }
    }
    assert!(hit_count > 200, "only {hit_count} hits");
}

#[test]
fn a_segment_visits_few_leaves_and_the_same_ones_with_every_instruction_set() {
    let rng = &mut Rng::with_seed(2);
    for (geometry, max_mean) in [(fan(0.0), 6), (diagonal_strips(), 2), (needles(rng), 60)] {
        let blas = Blas::get_or_build(&geometry);
        let bvh = &blas.slivers.as_ref().unwrap().bvh;
        let mut count = 0;
        for _ in 0..100 {
            let target = Point3::from(random_vector(rng) * 0.5);
            let half = Vector3::new(0.1, 0.2, 4.0);
            let segment = LineSegment::new(target + half, target - half);
            let visits_with = |level| {
                let mut visits = Vec::new();
                dispatch!(level, simd => {
                    let ray = PaddedRay::new_clipped(simd, &blas.space, &segment, Vector3::zeros());
                    bvh.traverse(&ray.unwrap(), 1.0, |leaf| {
                        visits.push(leaf.primitive(0));
                        None
                    });
                });
                visits
            };
            let visits: Vec<_> = supported_levels().into_iter().map(visits_with).collect();
            assert!(visits.iter().all(|other| *other == visits[0]));
            count += visits[0].len();
        }
        assert!(count <= 100 * max_mean, "{count} leaves for 100 segments");
    }
}

#[test]
fn an_edited_mesh_answers_exactly_as_a_new_mesh_does() {
    let rng = &mut Rng::with_seed(3);
    let mut geometry = fan(0.2);
    let rest: Vec<Point3<f64>> = geometry.vertices().collect();
    assert!(has_sliver_bvh(&geometry));

    // The tree follows vertices that move, make triangles degenerate, become outliers and return.
    for step in 0..12 {
        let first = 100 * (1 + step / 4);
        let position = |index: usize| match step % 4 {
            0 => rest[index] * 0.7 + Vector3::z() * 0.1,
            1 => rest[first],
            2 => rest[index] - Vector3::z() * 1e20,
            _ => rest[index],
        };
        let moves = (first..first + 20).map(|index| (index as u32, position(index)));
        geometry.move_vertices(moves).unwrap();
        assert!(has_sliver_bvh(&geometry), "step {step}");
        compare_with_ordinary_bvh(&geometry, &Matrix4::identity(), rng);
    }

    let raised = rest.iter().map(|vertex| vertex + Vector3::z() * 0.1);
    geometry.set_vertices(raised).unwrap();
    compare_with_ordinary_bvh(&geometry, &Matrix4::identity(), rng);

    // Moving one copy of a vertex tears a pair of triangles apart.
    let mut strips = diagonal_strips();
    assert!(has_sliver_bvh(&strips));
    let torn = (0..300).map(|pair| (6 * pair, Point3::new(0.0, 0.0, 0.1)));
    strips.move_vertices(torn).unwrap();
    compare_with_ordinary_bvh(&strips, &Matrix4::identity(), rng);
}

#[test]
fn a_mesh_that_would_not_gain_gets_no_second_tree() {
    let rng = &mut Rng::with_seed(4);
    let ground = HeightField::new(60, (0..3600).map(|_| rng.f64()));
    assert!(!has_sliver_bvh(&ground.build().unwrap()));
    let large_triangles = mesh(|_| [(); 3].map(|()| random_vector(rng).into()));
    assert!(!has_sliver_bvh(&large_triangles));
    let to_axes = Rotation3::from_euler_angles(0.0, 0.0, TAU / 8.0);
    let aligned_strips = diagonal_strips().map_vertices(|vertex| to_axes * vertex);
    assert!(!has_sliver_bvh(&aligned_strips.unwrap()));
}
