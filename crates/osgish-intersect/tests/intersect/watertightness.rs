//! Nothing slips through where triangles meet, and nothing is reported twice.

use osgish_core::*;
use osgish_intersect::*;

use crate::{down, hits, jitter, ratios, scaling, triangle, under};

/// A way through `target` from above or below, steep enough to cross a rough sheet only there.
fn steep_segment(target: Point3<f64>, random: &mut fastrand::Rng) -> LineSegment {
    let rise = if random.bool() { 2.0 } else { -2.0 };
    let along = jitter(random).xy().push(rise);
    LineSegment::new(target + along * (0.5 + 9.0 * random.f64()), target - along)
}

fn placed(matrix: &Matrix4<f64>, segment: LineSegment) -> LineSegment {
    LineSegment::new(
        matrix.transform_point(&segment.start),
        matrix.transform_point(&segment.end),
    )
}

/// Turned, stretched, mirrored, and near the origin or at the Earth's radius.
fn random_matrix(random: &mut fastrand::Rng) -> Matrix4<f64> {
    let shift = jitter(random) * [0.0, 50.0, 6e6][random.usize(..3)];
    let stretch = [scaling(1.0, 1.0, 1.0), scaling(-7.0, 0.2, 1.3)][random.usize(..2)];
    Isometry3::new(shift, jitter(random) * 3.0).to_homogeneous() * stretch
}

#[test]
fn the_diagonal_of_a_square_is_hit_once() {
    let corners = [
        [0.0, 0.0, 0.0],
        [4.0, 0.0, 0.0],
        [4.0, 4.0, 0.0],
        [0.0, 4.0, 0.0],
    ];
    let square = Geometry::new(corners, [[0, 1, 2], [0, 2, 3]]).unwrap();
    assert_eq!(ratios(&Scene::with_root(square), down(1.0, 1.0)), [0.5]);
}

#[test]
fn no_slanted_segment_slips_through_the_shared_edge_of_a_random_quad() {
    let random = &mut fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let square = [[0.0, 0.0], [7.0, 0.0], [7.0, 7.0], [0.0, 7.0]];
        let corners = square.map(|[x, y]| Point3::new(x, y, 0.0) + jitter(random));
        let scene = Scene::with_root(Geometry::new(corners, [[0, 1, 2], [0, 2, 3]]).unwrap());
        for _ in 0..200 {
            let segment = steep_segment(corners[0].lerp(&corners[2], random.f64()), random);
            assert_eq!(
                Query::new(&scene).all_hits(segment).len(),
                1,
                "{corners:?} {segment:?}"
            );
        }
    }
}

#[test]
fn the_hub_and_spokes_of_an_unwelded_fan_are_hit_once_under_any_matrix() {
    let random = &mut fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let hub = Point3::from(jitter(random) * 0.1);
        // Some of the blades are slivers.
        let angles = [0.0, 1e-6, 1.0, 1.001, 2.0, 3.0, 4.0, 5.0, 0.0_f64];
        let rim =
            angles.map(|angle| Point3::new(angle.cos(), angle.sin(), 0.1 * (3.0 * angle).sin()));
        let corners = rim.array_windows().flat_map(|&[a, b]| [hub, a, b]);
        let fan = Geometry::builder(corners).with_primitives(PrimitiveMode::Triangles, 0..24);
        let matrix = random_matrix(random);
        let scene = under(matrix, fan.build().unwrap());
        for spoke in rim {
            for target in [hub, hub.lerp(&spoke, 0.9 * random.f64())] {
                let segment = placed(&matrix, steep_segment(target, random));
                assert_eq!(hits(&scene, segment).len(), 1, "{matrix} {segment:?}");
            }
        }
    }
}

#[test]
fn a_seam_between_triangles_that_share_no_corner_is_hit_once() {
    let corners = [
        [0.0, 0.0],
        [4.0, 0.0],
        [2.0, 3.0],
        [1.0, 0.0],
        [2.0, -3.0],
        [3.0, 0.0],
    ];
    let junction =
        Geometry::new(corners.map(|[x, y]| [x, y, 0.0]), [[0, 1, 2], [3, 4, 5]]).unwrap();
    let random = &mut fastrand::Rng::with_seed(6);
    for _ in 0..500 {
        let (matrix, target) = (
            random_matrix(random),
            Point3::new(1.0 + 2.0 * random.f64(), 0.0, 0.0),
        );
        let segment = placed(&matrix, steep_segment(target, random));
        assert_eq!(
            hits(&under(matrix, junction.clone()), segment).len(),
            1,
            "{matrix} {segment:?}"
        );
    }
}

#[test]
fn outer_edges_and_corners_are_included_under_any_matrix() {
    let random = &mut fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let (matrix, part) = (random_matrix(random), random.f64());
        let scene = under(matrix, triangle());
        for [x, y] in [
            [part, 0.0],
            [0.0, part],
            [part, 1.0 - part],
            [1.0, 0.0],
            [0.0, 0.0],
        ] {
            let segment = placed(&matrix, steep_segment(Point3::new(x, y, 0.0), random));
            assert_eq!(hits(&scene, segment).len(), 1, "{matrix} {segment:?}");
        }
    }
}

#[test]
fn nothing_slips_between_tiles_that_have_transforms_of_their_own() {
    let random = &mut fastrand::Rng::with_seed(4);
    let half_turn = Isometry3::new(
        Vector3::new(1.0, 1.0, 0.0),
        Vector3::z() * std::f64::consts::PI,
    );
    for _ in 0..500 {
        let matrix = random_matrix(random);
        let mut scene = under(matrix, triangle());
        let other_half = scene
            .add(scene.root(), Transform::new(half_turn.to_homogeneous()))
            .unwrap();
        scene.add(other_half, triangle()).unwrap();
        for _ in 0..20 {
            let part = random.f64();
            let segment = placed(
                &matrix,
                steep_segment(Point3::new(part, 1.0 - part, 0.0), random),
            );
            assert!(!hits(&scene, segment).is_empty(), "{matrix} {segment:?}");
        }
    }
}

#[test]
fn a_path_that_pauses_on_a_surface_touches_it_coming_and_going() {
    let random = &mut fastrand::Rng::with_seed(5);
    for _ in 0..2000 {
        let matrix = random_matrix(random);
        let scene = under(matrix, triangle());
        let whole = placed(&matrix, steep_segment(Point3::new(0.3, 0.3, 0.0), random));
        let touches = |pause| {
            let parts = [
                LineSegment::new(whole.start, pause),
                LineSegment::new(pause, whole.end),
            ];
            parts.map(|part| hits(&scene, part).len())
        };
        let on_the_surface = matrix.transform_point(&Point3::new(0.3, 0.3, 0.0));
        assert_eq!(touches(on_the_surface), [1, 1], "{matrix} {whole:?}");
        // A hit point is only as good as its segment's coordinates, so it may lie just to one side.
        assert_ne!(
            touches(hits(&scene, whole)[0].world_point()),
            [0, 0],
            "{matrix} {whole:?}"
        );
    }
}

#[test]
fn close_sheets_and_the_two_edges_of_a_face_are_separate_crossings() {
    let corners = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [0.0, 0.0, 1.0],
    ];
    let sides = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    let tetrahedron = Scene::with_root(Geometry::new(corners, sides).unwrap());
    let along_the_base = LineSegment::new([-1.0, 0.5, 0.0], [1.0, 0.5, 0.0]);
    assert_eq!(ratios(&tetrahedron, along_the_base), [0.5, 0.75]);

    let corners = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [1.0, 0.0, 1e-9],
    ];
    let hinge = Scene::with_root(Geometry::new(corners, [[0, 1, 2], [0, 3, 2]]).unwrap());
    assert_eq!(hits(&hinge, down(0.5, 0.0)).len(), 2);
}
