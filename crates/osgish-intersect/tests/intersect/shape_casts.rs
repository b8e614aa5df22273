//! Tests of ray casts, ground queries, closest points, capsule overlaps and capsule sweeps.

mod cached;

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::brute_force::*;
use crate::{random_vector, transformed_scene, unit_triangle};

/// Returns the primitives that are triangles, each with its vertices.
fn triangles(primitives: &[Primitive]) -> impl Iterator<Item = (&Primitive, [Point; 3])> {
    primitives
        .iter()
        .filter_map(|primitive| Some((primitive, primitive.triangle()?)))
}

/// Returns a random capsule, which is a sphere half of the time.
fn random_capsule(rng: &mut Rng) -> Capsule {
    let start = random_point(rng);
    let axis_scale = [0.0, 1.5][rng.usize(..2)];
    Capsule::new(
        start,
        start + random_vector(rng) * axis_scale,
        0.05 + rng.f64(),
    )
}

/// Returns whether a triangle is certainly more than `distance` from a segment.
///
/// This cheap test lets the callers skip the slow exact distance for most triangles.
fn is_clearly_beyond([a, b, c]: [Point; 3], segment: [Point; 2], distance: f64) -> bool {
    let bounding_radius = f64::max((b - a).norm(), (c - a).norm());
    point_segment_distance(a, segment) > bounding_radius + distance + 0.1
}

/// Returns the distance between a triangle and the volume that a moving capsule sweeps out.
///
/// The distance is negative if they overlap, and may be infinite if they are far apart.
fn swept_clearance(capsule: Capsule, motion: Vector3<f64>, triangle: [Point; 3]) -> f64 {
    let LineSegment { start, end } = capsule.axis;
    let capsule_extent = capsule.radius + (end - start).norm();
    if is_clearly_beyond(triangle, [start, start + motion], capsule_extent) {
        return f64::INFINITY;
    }

    // The capsule's axis sweeps out a parallelogram, which is split into two triangles. To find the
    // distance between two triangles, measure from each one's edges to the other triangle, and take
    // the minimum.
    let halves = [
        [start, end, end + motion],
        [start, end + motion, start + motion],
    ];
    let mut axis_distance = f64::INFINITY;
    for half in halves {
        for (first, second) in [(half, triangle), (triangle, half)] {
            for edge in edges(first) {
                axis_distance = axis_distance.min(segment_triangle_distance(edge, second));
            }
        }
    }
    axis_distance - capsule.radius
}

#[test]
fn ray_hits_match_brute_force() {
    let mut hit_count = 0;
    for_each_scene(|scene, primitives, rng| {
        for _ in 0..40 {
            let start = random_point(rng) * [1.0, 1000.0][rng.usize(..2)];
            let direction = (random_point(rng) / 2.0 - start).normalize();
            let mut expected: Vec<(f64, &Primitive)> = triangles(primitives)
                .filter_map(|(primitive, vertices)| {
                    let distance = intersect_line(vertices, start, direction)?;
                    (distance >= 0.0).then_some((distance, primitive))
                })
                .collect();
            expected.sort_by(|(a, _), (b, _)| a.total_cmp(b));

            // For a ray, `Hit::ratio` is the distance from the start, whatever the direction's
            // length.
            let hits = Query::new(scene).ray_hits(start, direction * 1e-3, HitLimit::All);

            assert_eq!(hits.len(), expected.len());
            for (hit, (distance, primitive)) in hits.iter().zip(expected) {
                assert!(primitive.matches(hit, scene));
                assert!((hit.ratio() - distance).abs() < 1e-7);
                hit_count += 1;
            }
        }
    });
    assert!(hit_count > 500, "{hit_count}");
}

#[test]
fn ground_below_finds_the_highest_triangle_below_the_point() {
    let mut hit_count = 0;
    for_each_scene(|scene, primitives, rng| {
        for _ in 0..40 {
            let point = random_point(rng);
            let expected_depth = triangles(primitives)
                .filter_map(|(_, vertices)| intersect_line(vertices, point, -Vector3::z()))
                .filter(|&depth| depth >= 0.0)
                .reduce(f64::min);

            let ground = Query::new(scene).ground_below(point);

            assert_eq!(ground.is_some(), expected_depth.is_some());
            if let Some((hit, depth)) = ground.zip(expected_depth) {
                assert_near(hit.ratio(), depth);
                hit_count += 1;
            }
        }
    });
    assert!((100..900).contains(&hit_count), "{hit_count}");
}

/// Unlike `ground_below`, OSG's `HeightAboveTerrain` treats missing ground as ground at height
/// zero.
#[test]
fn ground_below_distinguishes_missing_ground_from_height_zero() {
    let scene = Scene::with_root(unit_triangle());
    let query = Query::new(&scene);

    assert_eq!(query.ground_below([5.0, 5.0, 100.0]), None);
    assert_near(
        query.ground_below([0.25, 0.25, 100.0]).unwrap().ratio(),
        100.0,
    );
}

#[test]
fn ground_below_on_a_globe_searches_toward_the_center_and_stops_there() {
    let planet = Ellipsoid::new(100.0, 100.0).unwrap();
    let mut scene = Scene::with_root(CoordinateSystem::new().with_ellipsoid(planet));
    let cube = Shape::cuboid([100.0; 3]).build().unwrap();
    scene.add(scene.root(), cube).unwrap();
    let query = Query::new(&scene);

    assert_near(
        query.ground_below([-130.0, 0.0, 0.0]).unwrap().ratio(),
        30.0,
    );
    // From inside the cube, the only face in the downward direction is beyond the globe's centre.
    assert_eq!(query.ground_below([-90.0, 0.0, 0.0]), None);
}

#[test]
fn the_closest_point_matches_brute_force() {
    for_each_scene(|scene, primitives, rng| {
        let query = Query::new(scene);
        for _ in 0..40 {
            let point = random_point(rng);
            let distance = triangles(primitives)
                .map(|(_, vertices)| point_triangle_distance(point, vertices))
                .fold(f64::INFINITY, f64::min);

            let touch = query.closest_point(point, f64::INFINITY).unwrap();

            assert_near(touch.distance(), distance);

            // The query point can be reconstructed from the barycentric coordinates, the normal and
            // the distance.
            let (_, vertices) = triangles(primitives)
                .find(|(primitive, _)| primitive.matches(touch.hit(), scene))
                .unwrap();
            let on_triangle: Vector3<f64> = (0..3)
                .map(|i| vertices[i].coords * touch.hit().barycentric()[i])
                .sum();
            let reconstructed = on_triangle + *touch.normal() * distance;
            assert_near((reconstructed - point.coords).norm(), 0.0);

            // The search stops at the maximum distance.
            assert_eq!(
                query.closest_point(point, distance + TOLERANCE),
                Some(touch)
            );
            assert_eq!(query.closest_point(point, distance - TOLERANCE), None);
        }
    });
}

#[test]
fn a_capsule_overlaps_the_triangles_within_its_radius() {
    let mut overlap_count = 0;
    for_each_scene(|scene, primitives, rng| {
        let query = Query::new(scene);
        for _ in 0..30 {
            let capsule = random_capsule(rng);
            let axis = [capsule.axis.start, capsule.axis.end];
            let expected: Vec<(&Primitive, f64)> = triangles(primitives)
                .filter(|&(_, vertices)| !is_clearly_beyond(vertices, axis, capsule.radius))
                .filter_map(|(primitive, vertices)| {
                    let distance = segment_triangle_distance(axis, vertices) - capsule.radius;
                    (distance <= 0.0).then_some((primitive, distance))
                })
                .collect();

            let touches = query.overlaps(capsule);
            let deepest = query.deepest_overlap(capsule);

            assert_eq!(touches.len(), expected.len());
            assert!(touches.is_sorted_by_key(Touch::distance));
            assert_eq!(
                deepest.as_ref().map(Touch::distance),
                touches.first().map(Touch::distance)
            );
            for (primitive, distance) in expected {
                let touch = touches
                    .iter()
                    .find(|touch| primitive.matches(touch.hit(), scene));
                assert_near(touch.unwrap().distance(), distance);
                overlap_count += 1;
            }
        }
    });
    assert!(overlap_count > 300, "{overlap_count}");
}

#[test]
fn a_sweep_stops_at_the_first_contact_and_penetrates_nothing() {
    let mut blocked_count = 0;
    let mut free_count = 0;
    for_each_scene(|scene, primitives, rng| {
        let query = Query::new(scene);
        for _ in 0..20 {
            let capsule = random_capsule(rng);
            let motion = random_vector(rng) * 8.0;
            if !query.overlaps(capsule).is_empty() {
                continue;
            }

            let touch = query.sweep(capsule, motion);

            // The swept volume penetrates no triangle, and touches the triangle that was hit.
            let hit = touch.as_ref().map(Touch::hit);
            let displacement = motion * hit.map_or(1.0, Hit::ratio);
            for (primitive, vertices) in triangles(primitives) {
                let clearance = swept_clearance(capsule, displacement, vertices);
                assert!(clearance > -TOLERANCE, "the clearance is {clearance}");
                if hit.is_some_and(|hit| primitive.matches(hit, scene)) {
                    assert_near(clearance, 0.0);
                }
            }
            let Some(touch) = touch else {
                free_count += 1;
                continue;
            };

            // The normal points at the capsule's axis, and the capsule can move away along the
            // normal.
            let [start, end] =
                [capsule.axis.start, capsule.axis.end].map(|point| point + displacement);
            let on_axis = touch.hit().world_point() + *touch.normal() * capsule.radius;
            assert_near(point_segment_distance(on_axis, [start, end]), 0.0);
            let in_contact = Capsule::new(start, end, capsule.radius);
            assert_eq!(query.sweep(in_contact, *touch.normal() * 1e-6), None);
            blocked_count += 1;
        }
    });
    assert!(blocked_count > 50, "{blocked_count} blocked sweeps");
    assert!(free_count > 50, "{free_count} free sweeps");
}

#[test]
fn a_sphere_resting_on_a_flat_mesh_slides_over_its_edges_without_sinking() {
    for offset in [0.0, 6.4e6] {
        let pose = Isometry3::new(Vector3::repeat(offset), Vector3::new(0.3, -0.2, 0.9));
        let floor = HeightField::new(30, [0.0; 900]).build().unwrap();
        let scene = transformed_scene(pose.to_homogeneous(), floor);
        let query = Query::new(&scene);
        let fall = pose * Vector3::new(0.0, 0.0, -5.0);
        let slide = pose * Vector3::new(0.125, 0.1, 0.0);

        let mut center = pose * Point3::new(2.0, 2.0, 3.0);
        for step in 0..200 {
            let landing = query.sweep(Capsule::sphere(center, 0.5), fall).unwrap();
            center += fall * landing.hit().ratio();
            let obstacle = query.sweep(Capsule::sphere(center, 0.5), slide);
            assert_eq!(obstacle, None, "step {step}");
            center += slide;
        }

        let height_above_floor = pose.inverse_transform_point(&center).z;
        assert!((height_above_floor - 0.5).abs() < 1e-6);
    }
}

#[test]
fn a_sphere_of_zero_radius_does_not_slip_through_a_shared_vertex() {
    let scene = Scene::with_root(Shape::sphere(3.0).with_detail(0.3).build().unwrap());
    let start = Point3::new(0.1, 0.2, 0.3);

    for vertex in scene.root_node().geometry().unwrap().vertices() {
        let touch = Query::new(&scene).sweep(Capsule::sphere(start, 0.0), (vertex - start) * 2.0);
        assert_near(touch.unwrap().hit().ratio(), 0.5);
    }
}

#[test]
fn sweep_and_closest_point_do_not_allocate() {
    let scene = Scene::with_root(Shape::sphere(1.0).build().unwrap());
    let sphere = Capsule::sphere([0.1, 0.2, 5.0], 0.5);
    let query = Query::new(&scene);
    query.prepare();

    let allocations = allocation_counter::measure(|| {
        assert!(query.sweep(sphere, [0.0, 0.0, -9.0]).is_some());
        assert!(query.closest_point([3.0, 2.0, 1.0], 10.0).is_some());
    });

    assert_eq!(allocations.count_total, 0);
}
