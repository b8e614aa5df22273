//! The nodes that choose, move or turn their children.

use std::f64::consts::FRAC_PI_2;

use osgish_core::*;

use crate::{active, add_group, assert_at, camera, triangle};

type Outcome = Result<(), SceneError>;

fn with_children(root: impl Into<Node>) -> Scene {
    let mut scene = Scene::with_root(root);
    for name in ["0", "1", "2"] {
        let root = scene.root();
        add_group(&mut scene, root, name);
    }
    scene
}

/// Where the last active node puts a point.
fn placed(scene: &Scene, traversal: Traversal, point: [f64; 3]) -> Point3<f64> {
    let (_, matrix) = scene.root_node().instances(traversal).last().unwrap();
    matrix.transform_point(&point.into())
}

/// The child that is shown in the middle of each of eight seconds.
fn film(change: impl FnOnce(&mut Timing)) -> String {
    let mut timing = Timing::default();
    change(&mut timing);
    let mut scene = with_children(Sequence::default().with_timing(timing));
    let frames = (0..8).map(|second| {
        scene
            .accept_mut(&mut Update::new(if second == 0 { 0.5 } else { 1.0 }))
            .unwrap();
        active(&scene).pop().unwrap_or("-").to_owned()
    });
    frames.collect()
}

#[test]
fn a_sequence_shows_its_children_in_osgs_order() {
    assert_eq!(film(|_| ()), "01201201");
    assert_eq!(film(|t| t.time_scale = 2.0), "00112200");
    assert_eq!(film(|t| (t.first, t.last) = (2, 0)), "21021021");
    assert_eq!(film(|t| t.passes = Some(2)), "01201222");
    assert_eq!(film(|t| t.passes = Some(0)), "00000000");
    assert_eq!(film(|t| t.loop_mode = LoopMode::Swing), "01210121");
    assert_eq!(
        film(|t| (t.loop_mode, t.passes) = (LoopMode::Swing, Some(2))),
        "01210000"
    );
    assert_eq!(
        film(|t| (t.passes, t.clears_on_stop) = (Some(1), true)),
        "012-----"
    );
    assert_eq!(film(|t| t.default_duration = 0.0), "00000000");
}

#[test]
fn a_sequence_moves_only_while_it_plays() {
    let mut sequence = Sequence::default();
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
fn an_edit_does_not_make_a_sequence_jump() {
    let (mut sequence, mut slower) = (Sequence::default(), Timing::default());
    sequence.advance(1003.5, 10);
    slower.time_scale = 1.25;
    sequence.set_timing(slower);
    sequence.advance(0.5, 11);
    assert_eq!(sequence.current(), Some(3));
    sequence.set_current(7);
    sequence.advance(1.5, 11);
    assert_eq!(sequence.current(), Some(8));
}

#[test]
fn a_joint_turns_back_at_its_only_limit() {
    let mut piston = Dof::default();
    let stroke = &mut piston.translation[0];
    (stroke.value, stroke.rate, stroke.limits) = (1.0, -1.0, Some(0.0..=f64::INFINITY));
    piston.advance(5.0);
    assert_eq!(
        (piston.translation[0].value, piston.translation[0].rate),
        (4.0, 1.0)
    );
}

#[test]
fn a_multi_switch_keeps_each_set_with_its_children() -> Outcome {
    let mut scene = with_children(Switch::from_sets([
        [true, false, false],
        [false, true, true],
    ]));
    assert_eq!(active(&scene), ["0"]);
    scene.remove(scene.find("1").unwrap())?;
    for (set, expected) in [(1, &["2"][..]), (0, &["0"]), (2, &[])] {
        scene
            .node_mut(scene.root())?
            .switch_mut()?
            .set_active_set(set);
        assert_eq!(active(&scene), expected);
    }
    Ok(())
}

#[test]
fn the_highest_detail_of_a_paged_lod_goes_by_where_its_ranges_start() {
    let ranges = [2.0..99.0, 5.0..99.0, 5.0..9.0];
    let by_size = |lod: Lod| lod.with_range_mode(RangeMode::PixelSize);
    assert_eq!(active(&with_children(Lod::new(ranges.clone()))), [""; 0]);
    assert_eq!(active(&with_children(Lod::paged(ranges.clone()))), ["0"]);
    assert_eq!(
        active(&with_children(by_size(Lod::new(ranges.clone())))),
        ["0", "1", "2"]
    );
    assert_eq!(
        active(&with_children(by_size(Lod::paged(ranges)))),
        ["1", "2"]
    );
}

#[test]
fn an_absolute_transform_starts_afresh_and_is_left_out_of_the_sphere() -> Outcome {
    let mut scene = Scene::with_root(Transform::from_translation([100.0, 0.0, 0.0]));
    let sky = Transform::from_translation([0.0, 0.0, 7.0]).with_frame(ReferenceFrame::Absolute);
    let sky = scene.add(scene.root(), sky)?;
    let leaf = scene.add(sky, triangle())?;
    assert_at(
        placed(&scene, Traversal::default(), [0.0; 3]),
        [0.0, 0.0, 7.0],
    );
    assert_eq!(scene.node(leaf)?.world_matrices().next().unwrap().m14, 0.0);
    assert_eq!(scene.root_node().bounding_sphere(), None);
    assert_at(
        scene.root_node().exact_bounds().unwrap().max,
        [1.0, 1.0, 7.0],
    );
    Ok(())
}

#[test]
fn every_billboard_mode_shows_the_eye_its_front() -> Outcome {
    let eye = Traversal::default().with_eye(Point3::new(4.0, 0.0, 4.0));
    let modes = [
        (BillboardMode::Axial, [2.0, 0.0, 0.0]),
        (BillboardMode::PointWorld, [1.6, 0.0, 0.8]),
        (BillboardMode::PointEye, [1.6, 0.0, 0.8]),
    ];
    for (mode, front) in modes {
        let mut scene =
            Scene::with_root(Billboard::new([Point3::new(1.0, 0.0, 0.0)]).with_mode(mode));
        scene.add(scene.root(), triangle())?;
        assert_at(placed(&scene, eye.clone(), [0.0, -1.0, 0.0]), front);
    }
    Ok(())
}

#[test]
fn a_joint_turns_about_its_own_origin_and_swings_between_its_limits() -> Outcome {
    let mut door = Dof::default();
    door.put = Matrix4::new_translation(&Vector3::new(-5.0, 0.0, 0.0));
    (door.angles[0].limits, door.angles[0].rate) = (Some(0.0..=FRAC_PI_2), FRAC_PI_2 / 2.0);
    door.is_animated = true;
    let mut scene = Scene::with_root(Transform::from_dof(door));
    for expected in [[5.0, 1.0, 0.0], [6.0, 0.0, 0.0], [5.0, 1.0, 0.0]] {
        scene.accept_mut(&mut Update::new(2.0))?;
        assert_at(
            placed(&scene, Traversal::default(), [6.0, 0.0, 0.0]),
            expected,
        );
    }
    Ok(())
}

#[test]
fn an_auto_transform_faces_the_screen_at_a_pixel_to_the_unit() -> Outcome {
    let mut auto = Auto::default();
    (auto.rotation, auto.scale) = (AutoRotation::ToScreen, Some(0.0..=f64::MAX));
    let above = Matrix4::from_euler_angles(0.3, 0.5, 0.7).prepend_scaling(3.0);
    let mut scene = Scene::with_root(Transform::new(above));
    scene.add(
        scene.root(),
        Transform::from_auto(PositionAttitude::default(), auto),
    )?;
    let minimised = Camera::perspective(Viewport::new(0.0, 0.0), 1.0, 1.0..9.0);
    scene.accept_mut(&mut Update::new(0.0).with_camera(&minimised))?;
    assert!(placed(&scene, Traversal::default(), [1.0; 3]).coords.norm() < 99.0);
    for camera in [5.0, 50.0].map(camera) {
        scene.accept_mut(&mut Update::new(0.0).with_camera(&camera))?;
        let seen = camera.project(placed(&scene, Traversal::default(), [30.0, 20.0, 0.0]));
        assert_at(
            seen.unwrap(),
            [130.0, 120.0, camera.project(Point3::origin()).unwrap().z],
        );
    }
    Ok(())
}

#[test]
fn a_user_bound_moves_the_sphere_but_not_the_box() -> Outcome {
    let mut scene = Scene::new();
    let ball = scene.add(scene.root(), Group::new())?;
    scene.add(ball, Shape::cuboid([1.0, 2.0, 2.0]).build()?)?;
    let (tight, center) = (scene.root_node().bounding_box(), Point3::new(9.0, 0.0, 0.0));
    let sphere = BoundingSphere {
        center,
        radius: 2.0,
    };
    let cases = [
        (Some(UserBound::AtLeast(sphere)), 7.0),
        (Some(UserBound::Exactly(sphere)), 2.0),
        (None, 3.0),
    ];
    for (bound, radius) in cases {
        scene.node_mut(ball)?.set_user_bound(bound);
        assert_eq!(scene.root_node().bounding_sphere().unwrap().radius, radius);
        assert_eq!(scene.root_node().bounding_box(), tight);
    }
    Ok(())
}

#[test]
fn a_place_on_the_globe_is_found_again() {
    let mut random = fastrand::Rng::with_seed(1);
    for latitude in [FRAC_PI_2, -FRAC_PI_2, 0.0]
        .into_iter()
        .chain((0..99).map(|i| f64::from(i) / 33.0 - 1.5))
    {
        let place = Geodetic {
            latitude,
            longitude: 6.0 * random.f64() - 3.0,
            height: 9e3 * random.f64(),
        };
        let (earth, point) = (Ellipsoid::WGS84, Ellipsoid::WGS84.point_at(place));
        assert!(
            (earth.point_at(earth.place_of(point)) - point).norm() < 1e-5,
            "{place:?}"
        );
        let frame = earth.frame_at(place);
        assert_at(frame.transform_point(&Point3::origin()), point.into());
        assert_at(
            frame.transform_vector(&Vector3::z()).into(),
            (*earth.up_at(point)).into(),
        );
    }
}
