//! Tests that a refitted BLAS answers exactly as a new one does, and is rebuilt only when needed.

use std::sync::Arc;

use fastrand::Rng;
use nalgebra::{Point3, Vector3};
use osgish_core::internal::sorted_set;
use osgish_core::{
    BoundingBox, Geometry, HeightField, Polytope, PrimitiveKind, PrimitiveMode, Scene,
};

use crate::blas::{Blas, brute_force};
use crate::hit::{Hit, HitLimit};
use crate::query::Query;
use crate::segment::LineSegment;

/// The number of rows and of columns in the test meshes.
const SIDE: u32 = 28;

fn random_vector(rng: &mut Rng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0)
}

fn rough_ground(rng: &mut Rng, side: u32) -> Geometry {
    let heights = (0..side * side).map(|_| f64::from(rng.f32()));
    HeightField::new(side as usize, heights).build().unwrap()
}

/// Returns rough ground with lines and points. Depending on the seed, its triangles do not share
/// vertices, some vertices are far away, and some triangles are degenerate or tiny.
fn awkward_mesh(rng: &mut Rng, seed: u64) -> Geometry {
    let ground = rough_ground(rng, SIDE);
    let mut vertices: Vec<Point3<f64>> = ground.vertices().collect();
    let mut indices: Vec<u32> = ground.triangles().flatten().collect();
    for _ in 0..(seed / 2 % 3) * 20 {
        let index = rng.usize(1..vertices.len());
        match rng.bool() {
            true => vertices[index] = vertices[index - 1],
            false => vertices[index].z -= 1e20 * (seed % 5) as f64,
        }
    }
    if seed % 2 == 1 {
        vertices = indices
            .iter()
            .map(|&index| vertices[index as usize])
            .collect();
        indices = (0..vertices.len() as u32).collect();
    }

    // These triangles are near the size below which they become outliers.
    for step in 0..12 {
        indices.extend((vertices.len() as u32..).take(3));
        let size = 1e-5 * 1.3_f64.powi(step);
        vertices.extend([(); 3].map(|()| Point3::from(random_vector(rng) * size)));
    }
    // No primitive uses this vertex.
    vertices.push(Point3::new(-50.0, 0.0, 0.0));
    Geometry::builder(vertices)
        .with_primitives(PrimitiveMode::Triangles, indices)
        .with_primitives(PrimitiveMode::LineStrip, 0..200)
        .with_primitives(PrimitiveMode::Points, 150..400)
        .build()
        .unwrap()
}

/// Applies a random edit. `rest` holds the original positions.
fn edit(geometry: &mut Geometry, rest: &[Point3<f64>], rng: &mut Rng) {
    let count = rest.len() as u32;
    let current: Vec<Point3<f64>> = geometry.vertices().collect();
    let first = rng.u32(..count);
    let run = (first..count).take(rng.usize(1..12));
    let mut move_run = |position: &mut dyn FnMut(usize) -> Point3<f64>| {
        let moves = run.clone().map(|index| (index, position(index as usize)));
        geometry.move_vertices(moves).unwrap();
    };
    match rng.u8(..12) {
        0 | 1 => move_run(&mut |index| current[index] + random_vector(rng) * 0.4),
        2 => move_run(&mut |index| (current[index] - Vector3::z()).cast::<f32>().cast()),
        3 => move_run(&mut |_| current[first as usize]),
        4 => move_run(&mut |index| rest[index] * 1e-9),
        5 => {
            let offset = random_vector(rng) * [30.0, 1e4, 1e12, 1e30][rng.usize(..4)];
            move_run(&mut |index| rest[index] + offset);
        }
        6..=8 => {
            let displaced = (0..count).filter(|&i| current[i as usize] != rest[i as usize]);
            let moves = displaced
                .take(25)
                .map(|index| (index, rest[index as usize]));
            geometry.move_vertices(moves).unwrap();
        }
        9 => {
            let shift = random_vector(rng) * [0.0, 2.0, 1e6][rng.usize(..3)];
            geometry
                .set_vertices(rest.iter().map(|vertex| vertex + shift))
                .unwrap();
        }
        10 => {
            let sway = |vertex: Point3<f64>| vertex + Vector3::z() * (0.3 * vertex.x).sin();
            *geometry = geometry.map_vertices(sway).unwrap();
        }
        _ => geometry.set_vertices(rest.iter().copied()).unwrap(),
    }
}

fn geometry_of(scene: &Scene) -> &Geometry {
    scene.root_node().geometry().unwrap()
}

fn geometry_mut(scene: &mut Scene) -> &mut Geometry {
    scene
        .node_mut(scene.root())
        .unwrap()
        .geometry_mut()
        .unwrap()
}

fn is_refitted(geometry: &Geometry) -> bool {
    Blas::get_or_build(geometry).triangles.is_refitted()
}

/// Returns the triangles in enabled lanes, and the outlier triangles.
fn contents(geometry: &Geometry) -> [Vec<u32>; 2] {
    let blas = Blas::get_or_build(geometry);
    let mut inliers = Vec::new();
    for leaf in blas.triangles.leaves() {
        let lanes = (0..8).filter(|&lane| !leaf.aabbs()[0][lane].is_nan());
        inliers.extend(lanes.map(|lane| leaf.primitive(lane)));
    }
    inliers.sort_unstable();
    [inliers, blas.outliers.ids()]
}

/// Returns a short segment through a random triangle.
fn random_segment(geometry: &Geometry, rng: &mut Rng) -> LineSegment {
    let [a, b, c] = geometry.corners_of(rng.u32(..geometry.triangle_count() as u32));
    let target = a + (b - a) * (rng.f64() / 2.0) + (c - a) * (rng.f64() / 2.0);
    let target = if rng.u8(..4) == 0 { a } else { target };
    let half = random_vector(rng) * 4.0;
    LineSegment::new(target - half, target + half)
}

/// Compares a scene with a copy whose geometry is newly built. Returns the number of hits.
fn compare_with_new_geometry(scene: &Scene, rng: &mut Rng) -> usize {
    let geometry = geometry_of(scene);
    let mut new_scene = scene.clone();
    *geometry_mut(&mut new_scene) = geometry.to_builder().build().unwrap();
    let new_geometry = geometry_of(&new_scene);
    assert_eq!(geometry.bounding_box(), new_geometry.bounding_box());
    assert_eq!(geometry.inlier_box(), new_geometry.inlier_box());
    assert_eq!(contents(geometry), contents(new_geometry));

    let query = Query::new(scene);
    let new_query = Query::new(&new_scene);
    let segments = [(); 48].map(|()| random_segment(geometry, rng));
    let batch = query.batch(&segments, HitLimit::Nearest);
    let mut hit_count = 0;
    for (&segment, nearest) in segments.iter().zip(batch.iter()) {
        let hits = query.all_hits(segment);
        assert_eq!(hits, new_query.all_hits(segment), "{segment:?}");
        assert_eq!(nearest.first(), hits.first(), "{segment:?}");
        hit_count += hits.len();
    }

    for &LineSegment { start, end } in &segments[..4] {
        let region = Polytope::from_box(&BoundingBox::around([start, end]).unwrap());
        for &kind in PrimitiveKind::ALL {
            let selected = |query: &Query<'_>| {
                let selections = query.select(&region, &[kind]).into_iter();
                let mut indices: Vec<_> = selections.map(|one| one.hit().primitive()).collect();
                indices.sort_unstable();
                indices
            };
            assert_eq!(selected(&query), selected(&new_query), "{kind:?}");
        }
    }
    hit_count
}

#[test]
fn an_edited_geometry_answers_exactly_as_a_new_geometry_does() {
    let mut hit_count = 0;
    let mut refit_count = 0;
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let mut scene = Scene::with_root(awkward_mesh(rng, seed));
        let rest: Vec<Point3<f64>> = geometry_of(&scene).vertices().collect();
        for step in 0..40 {
            println!("seed {seed}, step {step}");
            let earlier = (step % 10 == 9).then(|| scene.clone());
            for _ in 0..rng.u8(1..3) {
                edit(geometry_mut(&mut scene), &rest, rng);
            }
            hit_count += compare_with_new_geometry(&scene, rng);
            refit_count += usize::from(is_refitted(geometry_of(&scene)));
            if let Some(earlier) = earlier {
                compare_with_new_geometry(&earlier, rng);
            }
        }
    }
    assert!(hit_count > 30_000, "only {hit_count} hits were compared");
    assert!(refit_count > 600, "only {refit_count} BLASes were refitted");
}

#[test]
fn a_search_refits_a_sound_mesh_and_hands_over_to_the_maps_when_it_must() {
    let mut search_count = 0;
    let mut handover_count = 0;
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let mut mesh = rough_ground(rng, SIDE);
        if seed % 3 == 0 {
            // The triangles share no vertices, so that a move can tear a pair.
            let corners =
                (0..mesh.triangle_count() as u32).flat_map(|index| mesh.corners_of(index));
            let builder = Geometry::builder(corners);
            let indices = 0..3 * mesh.triangle_count() as u32;
            mesh = builder
                .with_primitives(PrimitiveMode::Triangles, indices)
                .build()
                .unwrap();
        }
        let rest: Vec<Point3<f64>> = mesh.vertices().collect();
        let mut scene = Scene::with_root(mesh);
        Query::new(&scene).prepare();
        for step in 0..8 {
            println!("seed {seed}, step {step}");
            let geometry = geometry_mut(&mut scene);
            // The same vertices move several times between two queries.
            let center = rest[rng.usize(..rest.len())];
            for _ in 0..rng.u8(1..4) {
                let shift = random_vector(rng) * 0.3;
                let near = (0..)
                    .zip(&rest)
                    .filter(|(_, vertex)| (*vertex - center).norm() < 1.5);
                let moves = near.map(|(index, _)| (index, geometry.vertex(index).unwrap() + shift));
                geometry.move_vertices(moves.collect::<Vec<_>>()).unwrap();
            }
            if step >= 4 {
                edit(geometry, &rest, rng);
            }
            compare_with_new_geometry(&scene, rng);

            let geometry = geometry_of(&scene);
            if Blas::get_or_build(geometry).refit_maps.is_some() {
                handover_count += 1;
                break;
            }
            search_count += usize::from(is_refitted(geometry));
        }
    }
    assert!(search_count > 200, "only {search_count} searches succeeded");
    assert!(
        handover_count > 40,
        "only {handover_count} searches gave up"
    );
}

#[test]
fn a_refitted_blas_finds_the_same_hits_as_brute_force() {
    let rng = &mut Rng::with_seed(1);
    let mut scene = Scene::with_root(rough_ground(rng, SIDE));
    Query::new(&scene).prepare();
    for step in 0..60 {
        let geometry = geometry_mut(&mut scene);
        let moved_count = if step % 4 == 0 { SIDE * SIDE } else { 10 };
        let vertices = sorted_set((0..moved_count).map(|_| rng.u32(..SIDE * SIDE)));
        let mut nudge = |index| {
            (
                index,
                geometry.vertex(index).unwrap() + random_vector(rng) * 0.1,
            )
        };
        let moves: Vec<_> = vertices.into_iter().map(&mut nudge).collect();
        geometry.move_vertices(moves).unwrap();

        for _ in 0..20 {
            let segment = random_segment(geometry_of(&scene), rng);
            let fields = |hits: Vec<Hit>| -> Vec<_> {
                hits.iter().map(|hit| (hit.primitive, hit.ratio)).collect()
            };
            let expected = fields(brute_force::all_hits(&scene, &segment));
            assert_eq!(fields(Query::new(&scene).all_hits(segment)), expected);
        }
        assert!(is_refitted(geometry_of(&scene)), "step {step}");
    }
}

#[test]
fn a_blas_with_one_owner_is_refitted_in_place_and_a_shared_blas_is_copied() {
    let mut scene = Scene::with_root(rough_ground(&mut Rng::with_seed(2), SIDE));
    let dig = |scene: &mut Scene, depth: f64| {
        geometry_mut(scene)
            .move_vertices([(SIDE + 1, [1.0, 1.0, -depth])])
            .unwrap();
        let segment = LineSegment::new([1.0, 1.0, 5.0], [1.0, 1.0, -5.0]);
        let hit = Query::new(scene).nearest_hit(segment).unwrap();
        assert!((hit.world_point().z + depth).abs() < 1e-12);
        Arc::as_ptr(Blas::get_or_build(geometry_of(scene)))
    };
    let first = dig(&mut scene, 1.0);
    assert_eq!(dig(&mut scene, 2.0), first);

    let holder = geometry_of(&scene).clone();
    assert_ne!(dig(&mut scene, 3.0), first);
    assert!(is_refitted(geometry_of(&scene)));
    assert_eq!(Arc::as_ptr(Blas::get_or_build(&holder)), first);
}

#[test]
fn a_local_edit_neither_sweeps_nor_rebuilds_when_triangles_change_their_kind() {
    let rng = &mut Rng::with_seed(3);
    let no_data = |x: f64| if x > 50.0 { -3e38 } else { 0.0 };
    let mut geometry = rough_ground(rng, 64)
        .map_vertices(|vertex| vertex + Vector3::z() * no_data(vertex.x))
        .unwrap();
    Blas::get_or_build(&geometry);
    for step in 0..150 {
        // Move a vertex near the edge of the data to the ground, far away, or onto its neighbour.
        let index = 64 * rng.u32(20..30) + rng.u32(48..54);
        let on_grid = |z| Point3::new((index % 64).into(), (index / 64).into(), z);
        let neighbor = geometry.vertex(index + 1).unwrap();
        let position = [on_grid(0.5), on_grid(-3e38), neighbor][rng.usize(..3)];
        geometry.move_vertices([(index, position)]).unwrap();

        let maps = Blas::get_or_build(&geometry).refit_maps.as_ref();
        assert!(maps.is_some_and(|maps| maps.sweep.is_none()), "step {step}");
    }
    compare_with_new_geometry(&Scene::with_root(geometry), rng);
}

#[test]
fn a_blas_is_rebuilt_only_when_it_has_decayed() {
    let rng = &mut Rng::with_seed(4);
    let centers: Vec<Vector3<f64>> = (0..2000).map(|_| random_vector(rng) * 30.0).collect();
    let corners = |centers: &[Vector3<f64>]| -> Vec<Vector3<f64>> {
        let axes = [Vector3::x(), Vector3::y(), Vector3::z()];
        centers
            .iter()
            .flat_map(|center| axes.map(|axis| center + axis))
            .collect()
    };
    let mut soup = Geometry::builder(corners(&centers))
        .with_primitives(PrimitiveMode::Triangles, 0..6000)
        .build()
        .unwrap();
    Blas::get_or_build(&soup);

    soup = soup
        .map_vertices(|vertex| vertex * 2.0 + Vector3::x() * 1e3)
        .unwrap();
    assert!(is_refitted(&soup));

    let mut shuffled = centers;
    rng.shuffle(&mut shuffled);
    soup.set_vertices(corners(&shuffled)).unwrap();
    assert!(!is_refitted(&soup));
}
