//! Tests of one object against another, on scenes whose answers can be worked out by hand.

mod brute_force;
mod instances;

use fastrand::Rng;
use osgish_core::{Geometry, Matrix4, Point3, Scene, Shape, Vector3};
use osgish_intersect::{Clash, Query};

use crate::{random_vector, scaling, transformed_scene, translation, triangle};

const UNLIMITED: f64 = f64::INFINITY;

fn cube() -> Geometry {
    Shape::cuboid([1.0; 3]).build().unwrap()
}

/// Returns a mesh over the unit square, with `2 * cells * cells` triangles.
fn sheet(cells: u32, mut height: impl FnMut(u32, u32) -> f64) -> Geometry {
    let side = cells + 1;
    let along = |index: u32| f64::from(index) / f64::from(cells);
    let vertices: Vec<[f64; 3]> = (0..side * side)
        .map(|index| (index % side, index / side))
        .map(|(x, y)| [along(x), along(y), height(x, y)])
        .collect();
    let triangles = (0..cells * cells)
        .map(|cell| cell / cells * side + cell % cells)
        .flat_map(|at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]]);
    Geometry::new(vertices, triangles).unwrap()
}

fn random_rotation(rng: &mut Rng) -> Matrix4<f64> {
    Matrix4::new_rotation(random_vector(rng) * 3.0)
}

/// Returns the distance between two scenes, and asserts that all four queries agree on it in both
/// directions.
#[track_caller]
fn checked_distance(a: &Scene, b: &Scene) -> f64 {
    let [a, b] = [Query::new(a), Query::new(b)];
    let [forward, backward] = [(&a, &b), (&b, &a)].map(|(first, second)| {
        let nearest = first.distance_to(second, UNLIMITED).unwrap();
        let distance = nearest.distance();
        assert_eq!(first.touches(second), distance == 0.0, "{distance}");
        assert_eq!(first.contacts(second).is_empty(), distance > 0.0);
        assert_eq!(first.clashes(second, distance)[0].distance(), distance);
        assert_eq!(first.distance_to(second, distance.next_down()), None);
        if distance == 0.0 {
            assert_eq!(
                nearest.hit().world_point(),
                nearest.other_hit().world_point()
            );
        }
        distance
    });
    assert!((forward - backward).abs() <= 1e-3 * forward);
    forward
}

#[test]
fn two_cubes_are_nearest_at_their_corners() {
    let near = Scene::with_root(cube());
    let far = transformed_scene(translation(4.0, 5.0, 8.0), cube());
    let clash = Query::new(&near)
        .distance_to(&Query::new(&far), 7.0)
        .unwrap();
    assert_eq!(clash.distance(), 7.0);
    assert_eq!(clash.hit().world_point(), Point3::new(1.0, 1.0, 1.0));
    assert_eq!(clash.other_hit().world_point(), Point3::new(3.0, 4.0, 7.0));
    assert_eq!(clash.other_hit().path(&far).unwrap().len(), 2);
}

#[test]
fn a_limit_that_is_negative_or_nan_finds_nothing() {
    let [a, b] = [(); 2].map(|()| Scene::with_root(cube()));
    for within in [-1.0, -1e-300, f64::NEG_INFINITY, f64::NAN] {
        assert_eq!(Query::new(&a).distance_to(&Query::new(&b), within), None);
        assert_eq!(Query::new(&a).clashes(&Query::new(&b), within), []);
    }
}

#[test]
fn an_empty_scene_or_a_singular_matrix_touches_nothing() {
    let solid = Scene::with_root(cube());
    for empty in [
        Scene::new(),
        transformed_scene(scaling(1.0, 1.0, 0.0), cube()),
    ] {
        let [solid, empty] = [Query::new(&solid), Query::new(&empty)];
        assert_eq!(solid.distance_to(&empty, UNLIMITED), None);
        assert_eq!(empty.distance_to(&solid, UNLIMITED), None);
        assert!(!solid.touches(&empty));
    }
}

#[test]
fn a_solid_inside_another_does_not_touch_it() {
    let outer = transformed_scene(scaling(3.0, 4.0, -5.0), cube());
    assert_eq!(checked_distance(&outer, &Scene::with_root(cube())), 2.0);
}

#[test]
fn touching_never_slips_and_a_small_gap_is_not_a_touch() {
    // Each shape touches the base, and lies on or above the plane z = 0.
    let base = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
    let sliver = [[-3.0, 1.0, 0.0], [5.0, 1.0, 0.0], [2.0, 1.000_01, 0.0]];
    let cases = [
        (base, base),
        (base, [[1.0, 1.0, 0.0], [2.0, 1.0, 0.0], [1.0, 2.0, 0.0]]),
        (base, [[-1.0, 1.0, 0.0], [5.0, 1.0, 0.0], [5.0, 2.0, 0.0]]),
        (base, [[1.0, 1.0, 0.0], [2.0, 1.0, 3.0], [1.0, 2.0, 3.0]]),
        (base, [[4.0, 0.0, 0.0], [5.0, 1.0, 3.0], [6.0, 0.0, 1.0]]),
        (base, [[1.0, 0.0, 0.0], [7.0, 0.0, 0.0], [1.0, -2.0, 3.0]]),
        (base, [[1.0, -1.0, 0.0], [1.0, 7.0, 0.0], [1.0, 2.0, 3.0]]),
        (
            sliver,
            [[2.0, 1.000_004, 0.0], [2.0, 1.0, 3.0], [1.0, 2.0, 3.0]],
        ),
    ];
    let mut rng = Rng::with_seed(1);
    for round in 0..100 {
        let size = [1.0, 1e-30, 1e30, 1.0][round % 4];
        let offset = random_vector(&mut rng) * [0.0, 10.0, 6.4e6][round % 3];
        let frame = scaling(size, size, size)
            * Matrix4::new_translation(&offset)
            * random_rotation(&mut rng);
        let gap = 1e-12 * (10.0 + offset.norm());
        for (index, (lower, upper)) in cases.into_iter().enumerate() {
            // The upper shape reaches its place by other roundings than the lower.
            let turn = random_rotation(&mut rng);
            let turned = upper.map(|corner| turn.transform_point(&corner.into()).into());
            let lower = transformed_scene(frame, triangle(lower));
            let distance_at = |height: f64| {
                let matrix = frame * translation(0.0, 0.0, height) * turn.transpose();
                checked_distance(&lower, &transformed_scene(matrix, triangle(turned))) / size
            };
            assert_eq!(distance_at(0.0), 0.0, "round {round}, case {index}");
            assert!(
                (distance_at(gap) - gap).abs() < 0.01 * gap,
                "round {round}, case {index}"
            );
        }
    }
}

#[test]
fn a_box_rests_on_a_floor_of_any_size() {
    let resting = transformed_scene(translation(0.3, 0.2, 1.0), cube());
    let hovering = transformed_scene(translation(0.3, 0.2, 1.125), cube());
    for size in [1e-3, 1.0, 1e3, 1e7, 1e12, 1e30, 1e100] {
        let matrix = scaling(size, size, 1.0) * translation(-0.4, -0.5, 0.0);
        let floor = transformed_scene(matrix, sheet(3, |_, _| 0.0));
        assert_eq!(checked_distance(&floor, &resting), 0.0, "{size}");
        assert!(
            (checked_distance(&floor, &hovering) - 0.125).abs() < 1e-12,
            "{size}"
        );
    }
}

#[test]
fn crossing_triangles_meet_on_their_intersection() {
    let flat = Scene::with_root(triangle([
        [0.0, 0.0, 0.0],
        [4.0, 0.0, 0.0],
        [0.0, 4.0, 0.0],
    ]));
    let upright = triangle([[1.0, 1.0, -1.0], [1.0, 1.0, 1.0], [3.0, 1.0, 1.0]]);
    let contacts = Query::new(&flat).contacts(&Query::new(&Scene::with_root(upright)));
    let [contact] = &contacts[..] else {
        panic!("{contacts:?}");
    };
    let point = contact.hit().world_point();
    assert!((1.0..=2.0).contains(&point.x) && (point.y, point.z) == (1.0, 0.0));
    assert_eq!(*contact.hit().world_normal(), Vector3::z());
    assert_eq!(*contact.other_hit().world_normal(), Vector3::y());
}

#[test]
fn parallel_faces_tie_at_their_first_triangles() {
    let [lower, upper] = [0.0, 0.5].map(|height| Scene::with_root(sheet(8, |_, _| height)));
    let clash = Query::new(&lower).distance_to(&Query::new(&upper), UNLIMITED);
    let summary = |clash: Clash| (clash.hit().primitive(), clash.other_hit().primitive());
    assert_eq!(clash.map(summary), Some((0, 0)));
}

#[test]
fn the_one_raised_vertex_of_a_tilted_face_is_found() {
    let mut rng = Rng::with_seed(3);
    for (gap, bump) in [
        (1e-3, 0.0),
        (1e-3, 1e-10),
        (1.0, 0.0),
        (1.0, 1e-10),
        (50.0, 1e-7),
    ] {
        let tilt = random_rotation(&mut rng);
        let raised = (rng.u32(..60), rng.u32(..60));
        let lower = sheet(60, |x, y| if (x, y) == raised { bump } else { 0.0 });
        let [lower, upper] = [lower, sheet(70, |_, _| gap)].map(|mut face| {
            let vertices = face.vertices().map(|vertex| tilt.transform_point(&vertex));
            face.set_vertices(vertices.collect::<Vec<_>>()).unwrap();
            Scene::with_root(face)
        });
        let clash = Query::new(&lower).distance_to(&Query::new(&upper), UNLIMITED);
        let error = clash.unwrap().distance() - (gap - bump);
        assert!(error.abs() < 1e-12, "{gap}, {bump}: {error}");
        for (margin, count) in [(-1e-11, 0), (1e-11, 1)] {
            let clashes = Query::new(&lower).clashes(&Query::new(&upper), gap - bump + margin);
            assert_eq!(clashes.len(), count, "{gap}, {bump}");
        }
    }
}

#[test]
fn outlier_triangles_are_measured_where_they_come_near() {
    // A no-data vertex makes a shaft whose walls are vertical, between 0.375 and 0.625.
    let shaft = |depth: f64| sheet(8, |x, y| if (x, y) == (4, 4) { -depth } else { 0.0 });
    let mut rng = Rng::with_seed(2);
    for depth in [1e12, 1e20, 3.4e38] {
        for frame in [Matrix4::identity(), random_rotation(&mut rng)] {
            let terrain = transformed_scene(frame, shaft(depth));
            let distance_at = |x: f64| {
                let matrix = frame * translation(x, 0.5, -5.0) * scaling(0.01, 0.01, 0.01);
                checked_distance(&terrain, &transformed_scene(matrix, cube()))
            };
            assert_eq!(distance_at(0.625), 0.0, "{depth}");
            assert!((distance_at(1.0) - 0.365).abs() < 1e-9, "{depth}");
        }
        let beside = transformed_scene(translation(2.0, 0.0, -7.0), shaft(depth));
        let distance = checked_distance(&Scene::with_root(shaft(depth)), &beside);
        assert!((distance - 1.375).abs() < 1e-9, "{depth}: {distance}");

        // Only the outliers of these two terrains cross.
        let quarter_turn = Matrix4::new_rotation(Vector3::y() * std::f64::consts::FRAC_PI_2);
        let lying = transformed_scene(translation(9.0, 0.1, -7.0) * quarter_turn, shaft(depth));
        assert_eq!(
            checked_distance(&Scene::with_root(shaft(depth)), &lying),
            0.0
        );
    }
}
