//! Tests of where the drive manipulator puts the camera: at its home (starting) position, and after
//! the window is resized. These tests cover the *OSG profiles*, the modes in which the manipulator
//! imitates OSG.

use osgish_core::*;
use osgish_intersect::{LocalUp, Query};
use osgish_manip::DriveProfile::Osg3;
use osgish_manip::*;

use crate::{Rig, assert_near, floor, quad, scene_of, slope, wall};

#[test]
fn home_is_on_the_ground_below_the_centre_or_failing_that_the_ground_above() {
    let two_floors = scene_of([floor(0.0), floor(8.0)]);
    assert_near(Rig::at_home(Osg3, &two_floors).eye(), [0.0, 0.0, 1.5]);

    // This slope passes through the centre of the scene's bounding sphere. The search for ground
    // starts just below that centre, so it finds the slope by looking up.
    let scene = scene_of([slope()]);
    let rig = Rig::at_home(Osg3, &scene);
    assert_near(rig.eye(), [0.0, 0.0, 1.5]);
    assert_near(rig.forward(), [0.0, 0.8, 0.6]);
}

#[test]
fn the_home_view_faces_the_centre_from_the_south_if_there_is_no_ground() {
    let scene = scene_of([wall(0.0)]);
    let rig = Rig::at_home(Osg3, &scene);
    assert_near(rig.eye(), [0.0, -2.0 * 9_f64.hypot(4.5), 4.5]);
    assert_near(rig.forward(), [0.0, 1.0, 0.0]);
    assert_near(Rig::at_home(Osg3, &Scene::new()).eye(), [0.0, -2.0, 0.0]);
}

#[test]
fn going_home_resets_speed_and_pitch_and_uses_a_fixed_home_if_one_is_set() {
    let low = scene_of([floor(0.0)]);
    let high = scene_of([floor(7.0)]);
    let mut rig = Rig::at(Osg3, &low, [0.0, 0.0, 1.5]);
    rig.send(EventKind::KeyDown(Key::Up));
    rig.travel(1.0);

    let home = Placement::new([1.0, 2.0, 3.0], [9.0, 2.0, 3.0], Vector3::z());
    rig.drive.set_home(home.ok());
    rig.drive.home(&high);
    assert_near(rig.eye(), [1.0, 2.0, 3.0]);
    assert_near(rig.forward(), [1.0, 0.0, 0.0]);
    assert_eq!(rig.drive.speed(), 0.0);
    assert_eq!(rig.drive.last_step().contact(), Contact::Idle);

    rig.drive.set_home(None);
    rig.drive.home(&high);
    assert_near(rig.eye(), [0.0, 0.0, 8.5]);
    let ahead = Point3::new(0.0, 4.0, 8.5);
    let ahead_in_view = rig.drive.view_matrix().transform_point(&ahead);
    assert_near(ahead_in_view.coords, [0.0, 0.0, -4.0]);
}

#[test]
fn a_resize_moves_the_camera_onto_any_ground_below_or_above() {
    let scene = scene_of([slope()]);
    let landed = [0.0, -0.9, 1.2];
    for (start, end) in [
        ([0.0, 0.0, 20.0], landed),
        ([0.0, 0.0, -20.0], landed),
        ([99.0, 0.0, 0.0], [99.0, 0.0, 0.0]),
    ] {
        let mut rig = Rig::at(Osg3, &scene, start);
        rig.send(EventKind::Resize);
        assert_near(rig.eye(), end);
    }
}

#[test]
fn the_up_vector_on_a_globe_is_the_ellipsoid_normal_unless_the_query_overrides_it() {
    let x = Ellipsoid::WGS84.equator_radius();
    let mut scene = Scene::with_root(CoordinateSystem::new().with_ellipsoid(Ellipsoid::WGS84));
    let patch = quad([
        [x, -30.0, -40.0],
        [x, 30.0, -40.0],
        [x, 30.0, 40.0],
        [x, -30.0, 40.0],
    ]);
    scene.add(scene.root(), patch).unwrap();
    let mut rig = Rig::at_home(Osg3, &scene);
    rig.frame(0.0);
    rig.travel(2.0);
    assert_near(rig.up(), [1.0, 0.0, 0.0]);
    assert_eq!(rig.eye().x, x + 1.5);
    assert_eq!(rig.drive.last_step().contact(), Contact::Ground);

    // With +z as up, the patch is a wall, so the search for home finds no ground.
    let flat = Query::new(&scene).with_local_up(LocalUp::Z);
    assert_near(Rig::at_home(Osg3, &flat).eye(), [x, -100.0, 0.0]);
}

#[test]
fn invalid_settings_are_rejected_and_change_nothing() {
    let mut drive = DriveManipulator::default();
    for height in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(
            drive.set_height(height),
            Err(SettingError::OutOfRange { .. })
        ));
    }
    for center in [[0.0; 3], [0.0, 0.0, 9.0], [f64::NAN; 3]] {
        assert!(Placement::new([0.0; 3], center, Vector3::z()).is_err());
    }
    assert_eq!(drive.height(), 1.5);
    assert_eq!(drive.pose(), Isometry3::identity());
}
