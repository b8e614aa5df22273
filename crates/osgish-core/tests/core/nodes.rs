//! Tests of the node kinds that select or transform their children.

use std::f64::consts::FRAC_PI_2;

use osgish_core::*;

use crate::{TestResult, active_names, add_group, assert_near, camera, triangle};

/// Returns a scene whose root has three children, named "0", "1" and "2".
fn with_three_children(root: impl Into<Node>) -> Scene {
    let mut scene = Scene::with_root(root);
    for name in ["0", "1", "2"] {
        let root = scene.root();
        add_group(&mut scene, root, name);
    }
    scene
}

/// Transforms `point` by the world matrix of the last node that `traversal` visits.
fn to_world(scene: &Scene, traversal: Traversal, point: [f64; 3]) -> Point3<f64> {
    let (_, matrix) = scene.root_node().instances(traversal).last().unwrap();
    matrix.transform_point(&point.into())
}

/// Plays a sequence of three children for eight seconds. `change` edits the default timing first.
///
/// Returns one character for each second: the name of the child that is shown halfway through that
/// second, or `-` if none is shown.
fn shown_children(change: impl FnOnce(&mut Timing)) -> String {
    let mut timing = Timing::default();
    change(&mut timing);
    let mut scene = with_three_children(Sequence::default().with_timing(timing));

    let mut shown = String::new();
    for second in 0..8 {
        let time_step = if second == 0 { 0.5 } else { 1.0 };
        scene.accept_mut(&mut Update::new(time_step)).unwrap();
        shown += active_names(&scene).pop().unwrap_or("-");
    }
    shown
}

#[test]
fn a_sequence_shows_its_children_in_the_same_order_as_osg() {
    assert_eq!(shown_children(|_| ()), "01201201");
    assert_eq!(shown_children(|timing| timing.time_scale = 2.0), "00112200");
    assert_eq!(
        shown_children(|timing| (timing.first, timing.last) = (2, 0)),
        "21021021"
    );
    assert_eq!(shown_children(|timing| timing.passes = Some(2)), "01201222");
    assert_eq!(shown_children(|timing| timing.passes = Some(0)), "00000000");
    assert_eq!(
        shown_children(|timing| timing.loop_mode = LoopMode::Swing),
        "01210121"
    );
    assert_eq!(
        shown_children(|timing| (timing.loop_mode, timing.passes) = (LoopMode::Swing, Some(2))),
        "01210000"
    );
    assert_eq!(
        shown_children(|timing| (timing.passes, timing.clears_on_stop) = (Some(1), true)),
        "012-----"
    );
    assert_eq!(
        shown_children(|timing| timing.default_duration = 0.0),
        "00000000"
    );
}

#[test]
fn a_sequence_advances_only_while_playing() {
    let mut sequence = Sequence::default();
    // Each row is the playback state to set, the seconds to advance and the expected child.
    let steps = [
        (Playback::Stopped, 0.5, None),
        (Playback::Playing, 1.5, Some(1)),
        (Playback::Paused, 1.0, Some(1)),
        (Playback::Playing, 3e12 + 1.0, Some(2)),
        (Playback::Playing, f64::NAN, Some(2)),
        (Playback::Stopped, 1.0, Some(2)),
        (Playback::Playing, 0.5, Some(0)),
    ];
    for (playback, seconds, expected) in steps {
        sequence.set_playback(playback);
        sequence.advance(seconds, 3);
        assert_eq!(sequence.current(), expected);
    }
}

#[test]
fn changing_the_timing_or_child_count_does_not_make_a_sequence_jump() {
    let mut sequence = Sequence::default();
    sequence.advance(1003.5, 10);

    let mut slower = Timing::default();
    slower.time_scale = 1.25;
    sequence.set_timing(slower);
    sequence.advance(0.5, 11);
    assert_eq!(sequence.current(), Some(3));

    sequence.set_current(7);
    sequence.advance(1.5, 11);
    assert_eq!(sequence.current(), Some(8));
}

#[test]
fn a_joint_with_one_finite_limit_reverses_at_that_limit() {
    let mut piston = Dof::default();
    let stroke = &mut piston.translation[0];
    stroke.value = 1.0;
    stroke.rate = -1.0;
    stroke.limits = Some(0.0..=f64::INFINITY);

    piston.advance(5.0);
    assert_eq!(piston.translation[0].value, 4.0);
    assert_eq!(piston.translation[0].rate, 1.0);
}

#[test]
fn removing_a_child_of_a_multi_switch_removes_its_flag_from_every_set() -> TestResult {
    let mut scene = with_three_children(Switch::from_sets([
        [true, false, false],
        [false, true, true],
    ]));
    assert_eq!(active_names(&scene), ["0"]);
    scene.remove(scene.find("1").unwrap())?;
    for (set, expected) in [(1, &["2"][..]), (0, &["0"]), (2, &[])] {
        scene
            .node_mut(scene.root())?
            .switch_mut()?
            .set_active_set(set);
        assert_eq!(active_names(&scene), expected);
    }
    Ok(())
}

/// By default, a traversal selects an LOD's most detailed children. In a paged LOD, these are the
/// children whose range starts at the smallest distance or, in `PixelSize` mode, at the largest
/// size.
#[test]
fn the_highest_detail_of_a_paged_lod_depends_on_where_its_ranges_start() {
    let ranges = [2.0..99.0, 5.0..99.0, 5.0..9.0];
    let plain = Lod::new(ranges.clone());
    let paged = Lod::paged(ranges);
    let by_size = |lod: Lod| lod.with_range_mode(RangeMode::PixelSize);
    let cases: [(Lod, &[&str]); 4] = [
        (plain.clone(), &[]),
        (paged.clone(), &["0"]),
        (by_size(plain), &["0", "1", "2"]),
        (by_size(paged), &["1", "2"]),
    ];
    for (lod, expected) in cases {
        assert_eq!(
            active_names(&with_three_children(lod.clone())),
            expected,
            "{lod:?}"
        );
    }
}

#[test]
fn an_absolute_transform_ignores_its_ancestors_and_is_left_out_of_their_spheres() -> TestResult {
    let mut scene = Scene::with_root(Transform::from_translation([100.0, 0.0, 0.0]));
    let sky = Transform::from_translation([0.0, 0.0, 7.0]).with_frame(ReferenceFrame::Absolute);
    let sky = scene.add(scene.root(), sky)?;
    let leaf = scene.add(sky, triangle())?;
    assert_near(
        to_world(&scene, Traversal::default(), [0.0; 3]),
        [0.0, 0.0, 7.0],
    );
    assert_eq!(scene.node(leaf)?.world_matrices().next().unwrap().m14, 0.0);
    assert_eq!(scene.root_node().bounding_sphere(), None);
    assert_near(
        scene.root_node().exact_bounds().unwrap().max,
        [1.0, 1.0, 7.0],
    );
    Ok(())
}

#[test]
fn every_billboard_mode_rotates_the_front_towards_the_eye() -> TestResult {
    let traversal = Traversal::default().with_eye(Point3::new(4.0, 0.0, 4.0));
    let modes = [
        (BillboardMode::Axial, [2.0, 0.0, 0.0]),
        (BillboardMode::PointWorld, [1.6, 0.0, 0.8]),
        (BillboardMode::PointEye, [1.6, 0.0, 0.8]),
    ];
    for (mode, front) in modes {
        let mut scene =
            Scene::with_root(Billboard::new([Point3::new(1.0, 0.0, 0.0)]).with_mode(mode));
        scene.add(scene.root(), triangle())?;
        assert_near(to_world(&scene, traversal.clone(), [0.0, -1.0, 0.0]), front);
    }
    Ok(())
}

#[test]
fn a_joint_rotates_about_its_own_origin_and_swings_between_its_limits() -> TestResult {
    let mut door = Dof::default();
    door.put = Matrix4::new_translation(&Vector3::new(-5.0, 0.0, 0.0));
    door.angles[0].limits = Some(0.0..=FRAC_PI_2);
    door.angles[0].rate = FRAC_PI_2 / 2.0;
    door.is_animated = true;
    let mut scene = Scene::with_root(Transform::from_dof(door));

    for expected in [[5.0, 1.0, 0.0], [6.0, 0.0, 0.0], [5.0, 1.0, 0.0]] {
        scene.accept_mut(&mut Update::new(2.0))?;
        assert_near(
            to_world(&scene, Traversal::default(), [6.0, 0.0, 0.0]),
            expected,
        );
    }
    Ok(())
}

#[test]
fn an_auto_transform_faces_the_screen_and_scales_one_unit_to_one_pixel() -> TestResult {
    let mut auto = Auto::default();
    auto.rotation = AutoRotation::ToScreen;
    auto.scale = Some(0.0..=f64::MAX);
    let parent_matrix = Matrix4::from_euler_angles(0.3, 0.5, 0.7).prepend_scaling(3.0);
    let mut scene = Scene::with_root(Transform::new(parent_matrix));
    scene.add(
        scene.root(),
        Transform::from_auto(PositionAttitude::default(), auto),
    )?;

    // A minimised window has an empty viewport, which must not make the scale blow up.
    let minimized = Camera::perspective(Viewport::new(0.0, 0.0), 1.0, 1.0..9.0);
    scene.accept_mut(&mut Update::new(0.0).with_camera(&minimized))?;
    assert!(
        to_world(&scene, Traversal::default(), [1.0; 3])
            .coords
            .norm()
            < 99.0
    );

    // At any distance, the point (30, 20) appears 30 pixels right of the window's centre, and 20
    // pixels above it.
    for camera in [5.0, 50.0].map(camera) {
        scene.accept_mut(&mut Update::new(0.0).with_camera(&camera))?;
        let world = to_world(&scene, Traversal::default(), [30.0, 20.0, 0.0]);
        let depth = camera.project(Point3::origin()).unwrap().z;
        assert_near(camera.project(world).unwrap(), [130.0, 120.0, depth]);
    }
    Ok(())
}

#[test]
fn a_user_bound_changes_the_sphere_but_not_the_aabb() -> TestResult {
    let mut scene = Scene::new();
    let group = scene.add(scene.root(), Group::new())?;
    scene.add(group, Shape::cuboid([1.0, 2.0, 2.0]).build()?)?;
    let original_box = scene.root_node().bounding_box();

    let sphere = BoundingSphere {
        center: Point3::new(9.0, 0.0, 0.0),
        radius: 2.0,
    };
    let cases = [
        (Some(UserBound::AtLeast(sphere)), 7.0),
        (Some(UserBound::Exactly(sphere)), 2.0),
        (None, 3.0),
    ];
    for (bound, radius) in cases {
        scene.node_mut(group)?.set_user_bound(bound);
        assert_eq!(scene.root_node().bounding_sphere().unwrap().radius, radius);
        assert_eq!(scene.root_node().bounding_box(), original_box);
    }
    Ok(())
}

#[test]
fn geodetic_coordinates_survive_a_round_trip_through_ecef() {
    let earth = Ellipsoid::WGS84;
    let mut random = fastrand::Rng::with_seed(1);
    let poles_and_equator = [FRAC_PI_2, -FRAC_PI_2, 0.0];
    let evenly_spaced = (0..99).map(|step| f64::from(step) / 33.0 - 1.5);
    for latitude in poles_and_equator.into_iter().chain(evenly_spaced) {
        let position = Geodetic {
            latitude,
            longitude: 6.0 * random.f64() - 3.0,
            height: 9e3 * random.f64(),
        };
        let point = earth.point_at(position);
        let round_trip = earth.point_at(earth.place_of(point));
        assert!((round_trip - point).norm() < 1e-5, "{position:?}");

        // The local frame has its origin at the point, and its z axis points up.
        let frame = earth.frame_at(position);
        assert_near(frame.transform_point(&Point3::origin()), point.into());
        assert_near(
            frame.transform_vector(&Vector3::z()).into(),
            (*earth.up_at(point)).into(),
        );
    }
}
