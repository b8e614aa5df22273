//! Rays, closest points, overlaps and sweeps.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::brute_force::*;
use crate::{jitter, triangle};

fn triangles(all: &[Primitive]) -> impl Iterator<Item = (&Primitive, [Point; 3])> {
    all.iter().filter_map(|one| Some((one, one.triangle()?)))
}

fn capsule(random: &mut Rng) -> Capsule {
    let (start, length) = (anywhere(random), [0.0, 1.5][random.usize(..2)]);
    Capsule::new(start, start + jitter(random) * length, 0.05 + random.f64())
}

/// Saves time: whether a triangle is nowhere near a line.
fn is_remote(triangle: [Point; 3], line: [Point; 2], reach: f64) -> bool {
    let size = (triangle[1] - triangle[0])
        .norm()
        .max((triangle[2] - triangle[0]).norm());
    point_to_line(triangle[0], line) > size + reach + 0.1
}

/// How near a triangle is to all that a capsule passes through, less the radius.
fn clearance(capsule: Capsule, motion: Vector3<f64>, triangle: [Point; 3]) -> f64 {
    let LineSegment { start, end } = capsule.axis;
    if is_remote(
        triangle,
        [start, start + motion],
        capsule.radius + (end - start).norm(),
    ) {
        return f64::INFINITY;
    }
    let halves = [
        [start, end, end + motion],
        [start, end + motion, start + motion],
    ];
    let pairs = halves
        .into_iter()
        .flat_map(|half| [(half, triangle), (triangle, half)]);
    let gaps = pairs.flat_map(|(one, other)| edges(one).map(|edge| line_to_triangle(edge, other)));
    gaps.fold(f64::INFINITY, f64::min) - capsule.radius
}

#[test]
fn a_ray_hits_what_a_look_at_every_triangle_finds() {
    let mut compared = 0;
    for_each_scene(|scene, all, random| {
        for _ in 0..40 {
            let start = anywhere(random) * [1.0, 1000.0][random.usize(..2)];
            let way = (anywhere(random) / 2.0 - start).normalize();
            let distances = triangles(all)
                .filter_map(|(one, corners)| Some((pierces(corners, start, way)?.z, one)));
            let mut expected = Vec::from_iter(distances.filter(|(distance, _)| *distance >= 0.0));
            expected.sort_by(|a, b| a.0.total_cmp(&b.0));
            let hits = Query::new(scene).ray_hits(start, way * 1e-3, HitLimit::All);
            assert_eq!(hits.len(), expected.len());
            for (hit, (distance, primitive)) in hits.iter().zip(expected) {
                assert!(primitive.is(hit, scene) && (hit.ratio() - distance).abs() < 1e-7);
                compared += 1;
            }
        }
    });
    assert!(compared > 500, "{compared}");
}

#[test]
fn the_ground_is_the_highest_triangle_below() {
    let mut found = 0;
    for_each_scene(|scene, all, random| {
        for point in [(); 40].map(|()| anywhere(random)) {
            let depths =
                triangles(all).filter_map(|(_, corners)| pierces(corners, point, -Vector3::z()));
            let expected = depths
                .map(|uvt| uvt.z)
                .filter(|&depth| depth >= 0.0)
                .reduce(f64::min);
            let ground = Query::new(scene).ground_below(point);
            assert_near(
                ground.as_ref().map_or(-1.0, Hit::ratio),
                expected.unwrap_or(-1.0),
            );
            found += ground.iter().len();
        }
    });
    assert!((100..900).contains(&found), "{found}");
}

#[test]
fn the_closest_point_is_the_closest_of_every_triangle() {
    for_each_scene(|scene, all, random| {
        for _ in 0..40 {
            let (point, query) = (anywhere(random), Query::new(scene));
            let distances = triangles(all).map(|(_, corners)| point_to_triangle(point, corners));
            let expected = distances.fold(f64::INFINITY, f64::min);
            let touch = query.closest_point(point, f64::INFINITY).unwrap();
            assert_near(touch.distance(), expected);
            let (_, corners) = triangles(all)
                .find(|(one, _)| one.is(touch.hit(), scene))
                .unwrap();
            let blended: Vector3<f64> = (0..3)
                .map(|i| corners[i].coords * touch.hit().barycentric()[i])
                .sum();
            assert_near(
                (blended + *touch.normal() * expected - point.coords).norm(),
                0.0,
            );
            assert_eq!(query.closest_point(point, expected + NEAR), Some(touch));
            assert_eq!(query.closest_point(point, expected - NEAR), None);
        }
    });
}

#[test]
fn a_capsule_overlaps_the_triangles_within_its_radius() {
    let mut compared = 0;
    for_each_scene(|scene, all, random| {
        for _ in 0..30 {
            let capsule = capsule(random);
            let axis = [capsule.axis.start, capsule.axis.end];
            let near =
                triangles(all).filter(|&(_, corners)| !is_remote(corners, axis, capsule.radius));
            let gaps =
                near.map(|(one, corners)| (one, line_to_triangle(axis, corners) - capsule.radius));
            let expected = Vec::from_iter(gaps.filter(|(_, gap)| *gap <= 0.0));
            let touches = Query::new(scene).overlaps(capsule);
            assert!(touches.len() == expected.len() && touches.is_sorted_by_key(Touch::distance));
            let deepest = Query::new(scene).deepest_overlap(capsule);
            assert_eq!(
                deepest.as_ref().map(Touch::distance),
                touches.first().map(Touch::distance)
            );
            for (primitive, gap) in expected {
                let touch = touches
                    .iter()
                    .find(|touch| primitive.is(touch.hit(), scene));
                assert_near(touch.unwrap().distance(), gap);
                compared += 1;
            }
        }
    });
    assert!(compared > 300, "{compared}");
}

#[test]
fn a_sweep_ends_in_contact_and_passes_through_nothing() {
    let (mut stopped, mut free) = (0, 0);
    for_each_scene(|scene, all, random| {
        for _ in 0..20 {
            let (query, capsule, motion) =
                (Query::new(scene), capsule(random), jitter(random) * 8.0);
            if !query.overlaps(capsule).is_empty() {
                continue;
            }
            let touch = query.sweep(capsule, motion);
            let gone = motion * touch.as_ref().map_or(1.0, |touch| touch.hit().ratio());
            for (primitive, corners) in triangles(all) {
                let clearance = clearance(capsule, gone, corners);
                assert!(clearance > -NEAR, "it went {clearance} into a triangle");
                if touch
                    .as_ref()
                    .is_some_and(|touch| primitive.is(touch.hit(), scene))
                {
                    assert_near(clearance, 0.0);
                }
            }
            let Some(touch) = touch else {
                free += 1;
                continue;
            };
            let axis = [capsule.axis.start + gone, capsule.axis.end + gone];
            let on_axis = touch.hit().world_point() + *touch.normal() * capsule.radius;
            assert_near(point_to_line(on_axis, axis), 0.0);
            let moved = Capsule::new(axis[0], axis[1], capsule.radius);
            assert_eq!(query.sweep(moved, *touch.normal() * 1e-6), None);
            stopped += 1;
        }
    });
    assert!(stopped > 50 && free > 50, "{stopped} stopped, {free} free");
}

#[test]
fn a_ball_that_has_landed_slides_over_seams_and_never_sinks() {
    for far in [0.0, 6.4e6] {
        let pose = Isometry3::new(Vector3::repeat(far), Vector3::new(0.3, -0.2, 0.9));
        let mut scene = Scene::with_root(Transform::new(pose.to_homogeneous()));
        scene
            .add(
                scene.root(),
                HeightField::new(30, [0.0; 900]).build().unwrap(),
            )
            .unwrap();
        let (query, mut center) = (Query::new(&scene), pose * Point3::new(2.0, 2.0, 3.0));
        for step in 0..200 {
            let fall = pose * Vector3::new(0.0, 0.0, -5.0);
            let landing = query.sweep(Capsule::sphere(center, 0.5), fall).unwrap();
            center += fall * landing.hit().ratio();
            let slide = pose * Vector3::new(0.125, 0.1, 0.0);
            assert_eq!(
                query.sweep(Capsule::sphere(center, 0.5), slide),
                None,
                "step {step}"
            );
            center += slide;
        }
        assert!((pose.inverse_transform_point(&center).z - 0.5).abs() < 1e-6);
    }
}

#[test]
fn a_ball_of_no_radius_does_not_slip_through_a_seam() {
    let scene = Scene::with_root(Shape::sphere(3.0).with_detail(0.3).build().unwrap());
    for vertex in scene.root_node().geometry().unwrap().vertices() {
        let start = Point3::new(0.1, 0.2, 0.3);
        let touch = Query::new(&scene).sweep(Capsule::sphere(start, 0.0), (vertex - start) * 2.0);
        assert_near(touch.unwrap().hit().ratio(), 0.5);
    }
}

#[test]
fn a_sweep_and_a_closest_point_allocate_nothing() {
    let scene = Scene::with_root(Shape::sphere(1.0).build().unwrap());
    let (query, ball) = (Query::new(&scene), Capsule::sphere([0.1, 0.2, 5.0], 0.5));
    query.prepare();
    let counted = allocation_counter::measure(|| {
        assert!(query.sweep(ball, [0.0, 0.0, -9.0]).is_some());
        assert!(query.closest_point([3.0, 2.0, 1.0], 10.0).is_some());
    });
    assert_eq!(counted.count_total, 0);
}

/// Pitfall 13.
#[test]
fn no_ground_is_not_height_zero() {
    let scene = Scene::with_root(triangle());
    assert_eq!(Query::new(&scene).ground_below([5.0, 5.0, 100.0]), None);
    assert_near(
        Query::new(&scene)
            .ground_below([0.25, 0.25, 100.0])
            .unwrap()
            .ratio(),
        100.0,
    );
}

#[test]
fn the_ground_on_a_globe_is_toward_its_centre_and_never_beyond() {
    let planet = Ellipsoid::new(100.0, 100.0).unwrap();
    let mut scene = Scene::with_root(CoordinateSystem::new().with_ellipsoid(planet));
    scene
        .add(scene.root(), Shape::cuboid([100.0; 3]).build().unwrap())
        .unwrap();
    assert_near(
        Query::new(&scene)
            .ground_below([-130.0, 0.0, 0.0])
            .unwrap()
            .ratio(),
        30.0,
    );
    assert_eq!(Query::new(&scene).ground_below([-90.0, 0.0, 0.0]), None);
}
