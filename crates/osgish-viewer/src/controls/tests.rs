//! Tests of the keys, in a session that has no window.

use std::cell::RefCell;

use osgish_core::{AnimationPath, Isometry3, NodeId, Point3, Scene, Shape, Transform};
use osgish_manip::*;
use winit::keyboard::KeyCode::{self, *};

use super::Keys;
use crate::session::Session;
use crate::view::View;

/// Returns a scene with level ground at z = 0, and a transform over a car.
fn scene_with_car() -> (Scene, NodeId) {
    let mut scene = Scene::new();
    let ground =
        Shape::cuboid([900.0, 900.0, 1.0]).with_pose(Isometry3::translation(0.0, 0.0, -1.0));
    scene.add(scene.root(), ground.build().unwrap()).unwrap();
    let place = Transform::from_translation([50.0, 0.0, 2.0]);
    let car = scene.add(scene.root(), place).unwrap();
    let body = Shape::cuboid([1.0, 2.0, 2.0]).build().unwrap();
    scene.add(car, body).unwrap();
    (scene, car)
}

fn start_with(scene: &mut Scene, manipulator: impl Manipulator + 'static) -> Session<'_> {
    let mut view = View::new(scene);
    view.manipulators.set_custom(manipulator);
    Session::start(view, Box::new(|_| {}), Vec::new(), None).unwrap()
}

fn tap(code: KeyCode, character: char, session: &mut Session<'_>) {
    let mut keys = Keys::default();
    keys.press(code, Some(character), session).unwrap();
    keys.release(code, session).unwrap();
}

/// Runs a frame, and returns the eye's position.
fn frame_at(time: f64, session: &mut Session<'_>) -> Point3<f64> {
    session.set_elapsed_seconds(time);
    session.advance_frame().unwrap();
    session.view.camera().eye()
}

#[track_caller]
fn assert_near(actual: Point3<f64>, expected: [f64; 3]) {
    assert!((actual - Point3::from(expected)).norm() < 1e-9, "{actual}");
}

#[test]
fn a_tracker_follows_an_edit_in_the_same_frame_and_returns_with_its_key() {
    let (mut scene, car) = scene_with_car();
    let mut session = start_with(&mut scene, NodeTrackerManipulator::new(car));
    assert_near(frame_at(0.0, &mut session), [50.0, -12.0, 5.0]);

    let node = session.view.scene_mut().node_mut(car).unwrap();
    *node.transform_mut().unwrap() = Transform::from_translation([50.0, 30.0, 2.0]);
    session.view.finish_frame();
    assert_near(session.view.camera().eye(), [50.0, 18.0, 5.0]);

    tap(Digit3, '3', &mut session);
    assert_near(frame_at(1.0, &mut session), [50.0, 18.0, 1.5]);
    tap(Digit7, '7', &mut session);
    tap(Space, ' ', &mut session);
    tap(KeyP, 'p', &mut session);
    assert_near(frame_at(2.0, &mut session), [50.0, 18.0, 5.0]);
}

#[test]
fn a_custom_drive_keeps_its_settings_and_gets_the_keys() {
    let (mut scene, _) = scene_with_car();
    let mut drive = DriveManipulator::default();
    drive.set_height(4.0).unwrap();
    let mut session = start_with(&mut scene, drive);
    assert_near(frame_at(0.0, &mut session), [0.0, 0.0, 4.0]);

    let mut keys = Keys::default();
    keys.press(KeyW, Some('w'), &mut session).unwrap();
    assert_near(frame_at(1.0, &mut session), [0.0, 12.0, 4.0]);
    tap(KeyQ, 'q', &mut session);
    let drive = session.view.manipulator::<DriveManipulator>().unwrap();
    assert_eq!(drive.speed_mode(), SpeedMode::Pointer);
    assert!(session.view.manipulator::<OrbitManipulator>().is_none());

    // Keys that are released while another manipulator has the camera must not stay held.
    keys.press(ArrowUp, None, &mut session).unwrap();
    tap(Digit1, '1', &mut session);
    keys.release(KeyW, &mut session).unwrap();
    keys.release(ArrowUp, &mut session).unwrap();
    tap(Digit7, '7', &mut session);
    frame_at(2.0, &mut session);
    assert_near(frame_at(3.0, &mut session), [0.0, 12.0, 4.0]);
    assert!((session.view.manipulators.pose() * Point3::new(0.0, 0.0, -1.0)).z < 4.001);
}

#[test]
fn a_custom_key_switch_keeps_its_number_keys() {
    let (mut scene, car) = scene_with_car();
    let switch = KeySwitchManipulator::new('1', NodeTrackerManipulator::new(car))
        .with('2', FlightManipulator::default());
    let mut session = start_with(&mut scene, switch);
    for (code, key) in [(Digit1, '1'), (Digit2, '2'), (Digit2, '2')] {
        tap(code, key, &mut session);
        let manipulators = &session.view.manipulators;
        let switch: &KeySwitchManipulator = manipulators.custom().unwrap();
        assert_eq!(switch.current_key(), key);
        assert_eq!(manipulators.selected_kind(), None);
        assert_eq!(manipulators.steers_with_pointer(), key == '2');
    }
}

#[test]
fn a_path_plays_pauses_and_returns_the_camera_and_its_events_replay() {
    let path: AnimationPath = [(5.0, 0.0), (15.0, 100.0)]
        .into_iter()
        .map(|(time, x)| (time, Isometry3::translation(x, 0.0, 20.0)))
        .collect();
    let events = RefCell::new(Vec::new());
    let record = |view: &mut View<'_>| events.borrow_mut().push(view.event().clone());
    let (mut scene, _) = scene_with_car();
    let mut view = View::new(&mut scene);
    view.camera_path.path = Some(path);
    let commands = vec![Command::Manipulator(ManipulatorKind::Drive)];
    let mut session = Session::start(view, Box::new(record), commands, None).unwrap();

    frame_at(0.0, &mut session);
    assert_near(frame_at(1.0, &mut session), [10.0, 0.0, 20.0]);
    tap(KeyP, 'p', &mut session);
    assert_near(frame_at(4.0, &mut session), [10.0, 0.0, 20.0]);
    assert_eq!(session.view.time(), 1.0);
    tap(KeyP, 'p', &mut session);
    assert_near(frame_at(5.0, &mut session), [20.0, 0.0, 20.0]);
    tap(KeyZ, 'Z', &mut session);
    assert_near(frame_at(6.0, &mut session), [20.0, 0.0, 1.5]);
    let live_pose = session.view.pilot().pose();
    drop(session);

    let mut pilot = Pilot::default();
    pilot.home(&scene);
    for event in events.take() {
        pilot.play(&event, &pilot.query(&scene)).unwrap();
    }
    assert_eq!(pilot.pose(), live_pose);
    assert_eq!(pilot.scene_time(6.0), 3.0);
}

#[test]
fn a_pause_holds_a_replay() {
    let frames = [1.0, 2.0, 3.0].map(|time| Input::default().event(time, EventKind::Frame));
    let (mut scene, _) = scene_with_car();
    let view = View::new(&mut scene);
    let replay = Some(frames.into());
    let mut session = Session::start(view, Box::new(|_| {}), Vec::new(), replay).unwrap();
    frame_at(0.5, &mut session);
    session.toggle_pause().unwrap();
    frame_at(9.0, &mut session);
    assert_eq!(session.view.time(), 1.0);
    session.toggle_pause().unwrap();
    frame_at(10.0, &mut session);
    assert_eq!(session.view.time(), 2.0);
}

#[test]
fn a_handler_gets_the_letters_of_osg_and_can_keep_them() {
    let mut presses = Vec::new();
    let keep_z = |view: &mut View<'_>| {
        if let EventKind::KeyDown(Key::Char(key @ ('c' | 'z'))) = view.event().kind() {
            presses.push(key);
            if key == 'z' {
                view.consume_key();
            }
        }
    };
    let mut scene = Scene::new();
    let view = View::new(&mut scene);
    let mut session = Session::start(view, Box::new(keep_z), Vec::new(), None).unwrap();
    let mut keys = Keys::default();
    keys.press(KeyZ, Some('z'), &mut session).unwrap();
    keys.press(KeyC, Some('c'), &mut session).unwrap();
    assert!(keys.wants_screenshot && !session.view.camera_path.is_recording());
    drop(session);
    assert_eq!(presses, ['z', 'c']);
}
