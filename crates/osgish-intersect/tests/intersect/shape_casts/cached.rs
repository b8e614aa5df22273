//! Tests that a query with a triangle cache gives exactly the results of a plain query.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::internal::{CachedQuery, TriangleCache};
use osgish_intersect::*;

use super::random_capsule;
use crate::brute_force::for_each_scene;
use crate::{random_vector, transformed_scene, translation, triangle};

/// Moves a capsule at random from contact to contact, in and around one cached region, and compares
/// every result with that of the plain query. Returns the number of contacts.
///
/// A capsule that touches a surface is the hard case, since rounding then decides what it hits.
fn compare_on_a_walk(query: &Query<'_>, mut capsule: Capsule, rng: &mut Rng) -> usize {
    let radius = capsule.radius;
    let mut cache = TriangleCache::default();
    let mut cached = CachedQuery::new(query.clone(), &mut cache);
    let axis = BoundingBox::around([capsule.axis.start, capsule.axis.end]).unwrap();
    cached.set_region(BoundingBox {
        min: axis.min - Vector3::repeat(3.0 * radius),
        max: axis.max + Vector3::repeat(3.0 * radius),
    });

    let mut contact_count = 0;
    let mut normal = Vector3::zeros();
    for _ in 0..24 {
        let random = random_vector(rng) * radius;
        let slide = random - normal * normal.dot(&random);
        let motion = [random, slide, Vector3::z() * -radius][rng.usize(..3)];

        let touch = query.sweep(capsule, motion);
        assert_eq!(cached.sweep(capsule, motion), touch, "{capsule:?} {motion}");
        let overlap = query.deepest_overlap(capsule);
        assert_eq!(cached.deepest_overlap(capsule), overlap, "{capsule:?}");

        let offset = motion * touch.as_ref().map_or(1.0, |touch| touch.hit().ratio());
        capsule.axis = LineSegment::new(capsule.axis.start + offset, capsule.axis.end + offset);
        if let Some(touch) = touch {
            normal = *touch.normal();
            contact_count += 1;
        }
    }
    contact_count
}

/// Walks upright capsules that start just above `center`, and asserts that they often hit.
fn compare_on_walks_near(query: &Query<'_>, center: Point3<f64>) {
    let rng = &mut Rng::with_seed(1);
    let mut contact_count = 0;
    for _ in 0..20 {
        let start = center + random_vector(rng).component_mul(&Vector3::new(1.0, 1.0, 0.1));
        let [bottom, top] = [0.5, 1.7].map(|height| start + Vector3::z() * height);
        contact_count += compare_on_a_walk(query, Capsule::new(bottom, top, 0.3), rng);
    }
    assert!(contact_count > 40, "{contact_count}");
}

/// Returns a grid of 40 by 40 cells around the origin, with random heights of up to `roughness`.
fn ground(cell_size: [f64; 2], roughness: f64) -> Geometry {
    const SIDE: u32 = 41;
    let mut rng = Rng::with_seed(2);
    let vertices = (0..SIDE * SIDE).map(|index| {
        let [x, y] = [index % SIDE, index / SIDE].map(|step| f64::from(step) - 20.0);
        [x * cell_size[0], y * cell_size[1], roughness * rng.f64()]
    });
    let cells = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
    let triangles = cells.flat_map(|i| [[i, i + 1, i + SIDE], [i + 1, i + SIDE + 1, i + SIDE]]);
    Geometry::new(vertices, triangles).unwrap()
}

#[test]
fn a_cache_changes_no_result_among_random_triangles() {
    let mut contact_count = 0;
    for_each_scene(|scene, _, rng| {
        for _ in 0..20 {
            contact_count += compare_on_a_walk(&Query::new(scene), random_capsule(rng), rng);
        }
    });
    assert!(contact_count > 1000, "{contact_count}");
}

#[test]
fn a_cache_changes_no_result_on_flat_rough_dense_or_distant_ground() {
    // The second size overflows the cache, and the last two make slivers.
    for cell_size in [[0.5, 0.5], [0.1, 0.1], [0.25, 1e4], [0.25, 1e7]] {
        for roughness in [0.0, 1e-7, 0.1] {
            for x in [0.0, 6.4e6] {
                println!("{cell_size:?} {roughness} {x}");
                let matrix = translation(x, 0.0, 0.0);
                let scene = transformed_scene(matrix, ground(cell_size, roughness));
                compare_on_walks_near(&Query::new(&scene), Point3::new(x, 0.0, 0.0));
            }
        }
    }
}

#[test]
fn a_cache_changes_no_result_on_a_triangle_with_a_very_distant_corner() {
    for distance in [1e9, 1e20, 1e38] {
        let corners = [[-2.0, -2.0, 0.0], [2.0, -2.0, 0.0], [0.0, distance, 0.0]];
        let mut scene = Scene::new();
        scene.add(scene.root(), triangle(corners)).unwrap();
        compare_on_walks_near(&Query::new(&scene), Point3::origin());
    }
}

#[test]
fn a_cache_changes_no_result_that_depends_on_the_eye() {
    let mut scene = Scene::with_root(Billboard::new([Point3::origin()]));
    let slab = Shape::cuboid([1.5, 0.8, 0.1]).build().unwrap();
    scene.add(scene.root(), slab).unwrap();
    compare_on_walks_near(&Query::new(&scene), Point3::origin());

    let mut scene = Scene::with_root(Lod::new([0.0..1.2, 1.2..100.0]));
    for roughness in [0.0, 0.1] {
        let level = ground([1.0, 1.0], roughness);
        scene.add(scene.root(), level).unwrap();
    }
    let by_distance = Query::new(&scene).with_lod_selection(LodSelection::FromEye);
    compare_on_walks_near(&by_distance, Point3::origin());

    // This wall faces +x, and the walks are on both sides of it.
    let wall = triangle([[0.0, -9.0, -9.0], [0.0, 9.0, -9.0], [0.0, 0.0, 9.0]]);
    let mut scene = Scene::new();
    scene.add(scene.root(), wall).unwrap();
    scene.add(scene.root(), ground([1.0, 1.0], 0.0)).unwrap();
    let front_faces = Query::new(&scene).with_faces(Faces::Front);
    compare_on_walks_near(&front_faces, Point3::origin());
}

#[test]
fn an_invalid_capsule_or_motion_hits_nothing_in_a_cache() {
    let scene = Scene::with_root(ground([1.0, 1.0], 0.0));
    let mut cache = TriangleCache::default();
    let mut cached = CachedQuery::new(Query::new(&scene), &mut cache);
    cached.set_region(BoundingBox::around([[-2.0; 3].into(), [2.0; 3].into()]).unwrap());
    let start = [0.2, 0.3, 0.4];
    let down = -Vector3::z();
    assert!(cached.sweep(Capsule::sphere(start, 0.5), down).is_some());

    for bad in [f64::NAN, f64::INFINITY, -f64::INFINITY] {
        let bad_motion = Vector3::new(bad, 0.0, -1.0);
        assert_eq!(cached.sweep(Capsule::sphere(start, 0.5), bad_motion), None);
        for capsule in [
            Capsule::sphere(start, -0.5),
            Capsule::sphere(start, bad),
            Capsule::new(start, [0.0, bad, 0.0], 0.5),
            Capsule::new([0.0, bad, 0.0], start, 0.5),
        ] {
            assert_eq!(cached.sweep(capsule, down), None);
            assert_eq!(cached.deepest_overlap(capsule), None);
        }
    }
}
