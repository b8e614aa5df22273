//! The node tracker's modes, its choice of an instance, and nodes that come and go.

use std::f64::consts::FRAC_PI_2;

use osgish_core::{
    Isometry3, Matrix4, NodeId, NodePath, Point3, Scene, Shape, Transform, UnitQuaternion, Vector3,
};
use osgish_manip::*;

use crate::assert_near;

/// Returns a scene with a transform over a box whose bounding sphere has a radius of 3.
fn scene_with_car() -> (Scene, NodeId) {
    let mut scene = Scene::new();
    let car = scene.add(scene.root(), Transform::default()).unwrap();
    let body = Shape::cuboid([1.0, 2.0, 2.0]).build().unwrap();
    scene.add(car, body).unwrap();
    (scene, car)
}

fn set_matrix(scene: &mut Scene, node: NodeId, matrix: Matrix4<f64>) {
    *scene.node_mut(node).unwrap().transform_mut().unwrap() = Transform::new(matrix);
}

fn translation(x: f64, y: f64, z: f64) -> Matrix4<f64> {
    Isometry3::translation(x, y, z).to_homogeneous()
}

fn eye_after_frame(tracker: &mut impl Manipulator, scene: &Scene) -> Vector3<f64> {
    tracker.handle(&Input::default().event(0.0, EventKind::Frame), scene);
    tracker.eye().coords
}

#[test]
fn each_tracker_mode_follows_its_part_of_the_motion() {
    // The car heads west, up a gradient of 3/4.
    let rotation = UnitQuaternion::from_euler_angles(0.6_f64.asin(), 0.0, FRAC_PI_2);
    let matrix = translation(100.0, 20.0, 5.0) * rotation.to_homogeneous();
    let mirror = Matrix4::new_nonuniform_scaling(&Vector3::new(-1.0, 1.0, 1.0));
    for (mode, eye) in [
        (TrackerMode::Center, [100.0, 8.0, 8.0]),
        (TrackerMode::CenterAndAzimuth, [112.0, 20.0, 8.0]),
        (TrackerMode::CenterAndRotation, [111.4, 20.0, 0.2]),
    ] {
        let (mut scene, car) = scene_with_car();
        let mut tracker = NodeTrackerManipulator::new(car).with_tracker_mode(mode);
        assert_near(eye_after_frame(&mut tracker, &scene), [0.0, -12.0, 3.0]);

        for matrix in [matrix, matrix * mirror, matrix * Matrix4::new_scaling(7.0)] {
            set_matrix(&mut scene, car, matrix);
            tracker.follow_scene(&scene);
            assert_near(tracker.eye().coords, eye);
            let center = tracker.pose() * Point3::new(0.0, 0.0, -153.0_f64.sqrt());
            assert_near(center.coords, [100.0, 20.0, 5.0]);
        }
    }
}

#[test]
fn the_home_position_is_above_a_model_whose_y_axis_is_up() {
    let (mut scene, car) = scene_with_car();
    let y_to_z = Matrix4::new_rotation(Vector3::x() * FRAC_PI_2);
    set_matrix(&mut scene, car, y_to_z);
    let mut tracker = NodeTrackerManipulator::new(car);
    assert_near(eye_after_frame(&mut tracker, &scene), [0.0, 12.0, 3.0]);
    assert!((tracker.pose() * Vector3::y()).z > 0.9);
}

#[test]
fn a_path_selects_one_instance_of_a_shared_node() {
    let (mut scene, car) = scene_with_car();
    let place = Transform::from_translation([50.0, 0.0, 0.0]);
    let trailer = scene.add(scene.root(), place).unwrap();
    scene.link(trailer, car).unwrap();

    let mut tracker = NodeTrackerManipulator::new(car);
    assert_near(eye_after_frame(&mut tracker, &scene), [0.0, -12.0, 3.0]);
    tracker.set_node(NodePath::new([trailer, car]));
    assert_near(eye_after_frame(&mut tracker, &scene), [50.0, -12.0, 3.0]);

    // Without the link, that instance no longer exists.
    scene.unlink(trailer, car).unwrap();
    set_matrix(&mut scene, car, translation(0.0, 9.0, 0.0));
    assert_near(eye_after_frame(&mut tracker, &scene), [50.0, -12.0, 3.0]);
    scene.link(trailer, car).unwrap();
    assert_near(eye_after_frame(&mut tracker, &scene), [50.0, -3.0, 3.0]);
}

#[test]
fn the_camera_stays_when_the_node_is_removed_or_its_matrix_is_not_finite() {
    let (mut scene, car) = scene_with_car();
    set_matrix(&mut scene, car, translation(7.0, 0.0, 0.0));
    let mut tracker = NodeTrackerManipulator::new(car);
    tracker.home(&scene);

    set_matrix(&mut scene, car, translation(f64::NAN, 0.0, 0.0));
    assert_near(eye_after_frame(&mut tracker, &scene), [7.0, -12.0, 3.0]);
    scene.remove(car).unwrap();
    tracker.home(&scene);
    assert_near(eye_after_frame(&mut tracker, &scene), [7.0, -12.0, 3.0]);
}

#[test]
fn a_drag_orbits_the_node_and_space_returns_behind_it() {
    for mode in [RotationMode::Trackball, RotationMode::ElevationAzimuth] {
        let (mut scene, car) = scene_with_car();
        let mut tracker = NodeTrackerManipulator::new(car).with_rotation_mode(mode);
        let mut input = Input::default();
        input.set_buttons(Buttons::LEFT);
        tracker.handle(&input.event(0.0, EventKind::Push), &scene);
        input.set_pointer(0.5, 0.2);
        tracker.handle(&input.event(0.1, EventKind::Drag), &scene);

        set_matrix(&mut scene, car, translation(0.0, 30.0, 0.0));
        let offset = eye_after_frame(&mut tracker, &scene) - Vector3::y() * 30.0;
        assert!(offset.x < -1.0 && (offset.norm_squared() - 153.0).abs() < 1e-9);
        let is_level = (tracker.pose() * Vector3::x()).z.abs() < 1e-9;
        assert_eq!(is_level, mode == RotationMode::ElevationAzimuth);

        let space = input.event(0.2, EventKind::KeyDown(Key::Char(' ')));
        tracker.handle(&space, &scene);
        assert_near(tracker.eye().coords, [0.0, 18.0, 3.0]);
    }
}

#[test]
fn a_placement_is_in_world_space_and_a_key_switch_keeps_the_distance() {
    let (mut scene, car) = scene_with_car();
    let turn = Isometry3::new(Vector3::x() * 40.0, Vector3::z() * FRAC_PI_2);
    set_matrix(&mut scene, car, turn.to_homogeneous());
    let mut switch = KeySwitchManipulator::new('1', NodeTrackerManipulator::new(car))
        .with('2', FirstPersonManipulator::default());
    let placement = Placement::new([40.0, -5.0, 0.0], [40.0, 0.0, 0.0], Vector3::z()).unwrap();
    switch.place(&placement, &scene).unwrap();
    assert_near(switch.eye().coords, [40.0, -5.0, 0.0]);

    switch.select('2', &scene);
    set_matrix(&mut scene, car, translation(0.0, 500.0, 0.0));
    switch.select('1', &scene);
    assert_near(switch.eye().coords, [0.0, 495.0, 0.0]);
    set_matrix(&mut scene, car, translation(0.0, 600.0, 0.0));
    switch.follow_scene(&scene);
    assert_near(switch.eye().coords, [0.0, 595.0, 0.0]);
}
