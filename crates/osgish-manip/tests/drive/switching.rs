//! Tests of animation paths, and of the two types that switch between manipulators:
//! `KeySwitchManipulator` and `Pilot`.

use std::ops::RangeInclusive;

use osgish_core::{Isometry3, LoopMode, Scene, Vector2, Vector3};
use osgish_manip::*;

use crate::{assert_near, floor, scene_of, wall};

fn press_key(manipulator: &mut dyn Manipulator, time: f64, key: char, scene: &Scene) -> Response {
    let event = Input::default().event(time, EventKind::KeyDown(Key::Char(key)));
    manipulator.handle(&event, scene)
}

/// Returns a placement that looks down at the floor from a height of 20.
fn high_up() -> Placement {
    Placement::new([2.0, -9.0, 20.0], [2.0, 0.0, 0.0], Vector3::z()).unwrap()
}

#[test]
fn a_key_selects_a_manipulator_and_all_manipulators_share_one_home_position() {
    let scene = scene_of([floor(0.0)]);
    let orbit = OrbitManipulator::default();
    let mut switch = KeySwitchManipulator::new('1', orbit).with('2', DriveManipulator::default());
    switch.set_home(Some(high_up()));
    switch.home(&scene);

    // An unknown key does nothing. Selecting the drive drops the camera to the ground.
    assert!(!press_key(&mut switch, 0.0, '7', &scene).handled);
    assert!(press_key(&mut switch, 0.0, '2', &scene).center_pointer);
    assert_near(switch.pose().translation.vector, [2.0, -9.0, 1.5]);

    // The space bar takes the drive to the home position that was set on the switch.
    press_key(&mut switch, 0.0, ' ', &scene);
    assert_eq!(switch.current_key(), '2');
    assert_eq!(switch.pose().translation.z, 20.0);

    press_key(&mut switch, 0.0, '1', &scene);
    assert_near(
        switch.pose() * -Vector3::z(),
        (high_up().pose() * -Vector3::z()).into(),
    );
}

fn send_command(pilot: &mut Pilot, command: Command, scene: &Scene) {
    let event = Input::default().command(0.0, command);
    pilot.play(&event, scene).unwrap();
}

/// Plays ten frames per second over a range of times, and returns the eye's final position.
fn play_frames(pilot: &mut Pilot, seconds: RangeInclusive<u32>, scene: &Scene) -> Vector3<f64> {
    for tenth in 10 * seconds.start()..=10 * seconds.end() {
        let frame = Input::default().event(f64::from(tenth) / 10.0, EventKind::Frame);
        pilot.play(&frame, scene).unwrap();
    }
    pilot.pose().translation.vector
}

#[test]
fn every_profile_walks_in_any_direction_without_turning_and_stops_on_command() {
    let scene = scene_of([floor(0.0)]);
    for &profile in DriveProfile::ALL {
        for [x, y] in [
            [0.0, 1.0],
            [0.0, -1.0],
            [1.0, 0.0],
            [-0.6, 0.8],
            [0.6, -0.8],
        ] {
            let mut pilot = Pilot::new(ManipulatorKind::Drive, profile);
            pilot.home(&scene);
            send_command(&mut pilot, Command::Walk(Vector2::new(x, y)), &scene);
            play_frames(&mut pilot, 0..=2, &scene);
            send_command(&mut pilot, Command::Walk(Vector2::zeros()), &scene);
            assert_near(
                play_frames(&mut pilot, 2..=3, &scene),
                [9.0 * x, 9.0 * y, 1.5],
            );
            assert_near(pilot.pose() * -Vector3::z(), [0.0, 1.0, 0.0]);
        }
    }
}

#[test]
fn strafing_stops_at_a_wall() {
    let scene = scene_of([floor(0.0), wall(10.0)]);
    for (&profile, gap) in DriveProfile::ALL.iter().zip([1.95, 3.75, 0.3]) {
        let mut pilot = Pilot::new(ManipulatorKind::Drive, profile);
        let eastward = Placement::new([0.0, 0.0, 1.5], [1.0, 0.0, 1.5], Vector3::z());
        send_command(&mut pilot, Command::Place(eastward.unwrap()), &scene);
        send_command(&mut pilot, Command::Walk(Vector2::new(-4.0, 0.0)), &scene);
        assert!(
            (play_frames(&mut pilot, 0..=3, &scene).y - (10.0 - gap)).abs() < 1e-3,
            "{profile:?}"
        );
    }
}

#[test]
fn a_pilot_keeps_its_position_and_settings_when_it_switches() {
    let scene = scene_of([floor(0.0)]);
    let mut pilot = Pilot::new(ManipulatorKind::Orbit, DriveProfile::Osg3);
    send_command(&mut pilot, Command::Set(Setting::Height(2.0)), &scene);
    send_command(&mut pilot, Command::Place(high_up()), &scene);

    for &kind in ManipulatorKind::ALL {
        if kind == ManipulatorKind::Drive {
            continue;
        }
        send_command(&mut pilot, Command::Manipulator(kind), &scene);
        assert_near(play_frames(&mut pilot, 0..=0, &scene), [2.0, -9.0, 20.0]);
        assert!(pilot.last_step().is_none());
    }

    // The drive drops to the ground, and keeps the eye height of 2 in every profile.
    send_command(
        &mut pilot,
        Command::Manipulator(ManipulatorKind::Drive),
        &scene,
    );
    for &profile in DriveProfile::ALL.iter().cycle().take(5) {
        send_command(&mut pilot, Command::Profile(profile), &scene);
        assert_near(play_frames(&mut pilot, 0..=1, &scene), [2.0, -9.0, 2.0]);
        assert_near(pilot.pose() * -Vector3::z(), [0.0, 1.0, 0.0]);
    }
    assert!(pilot.set(&Setting::Radius(3.0)).is_err());
}

#[test]
fn a_first_person_camera_walks_as_far_in_a_second_as_it_is_above_the_ground() {
    let scene = scene_of([floor(0.0)]);
    let mut pilot = Pilot::new(ManipulatorKind::FirstPerson, DriveProfile::Osg3);
    send_command(&mut pilot, Command::Place(high_up()), &scene);
    send_command(&mut pilot, Command::Walk(Vector2::x()), &scene);
    assert_near(play_frames(&mut pilot, 0..=1, &scene), [22.0, -9.0, 20.0]);
}

#[test]
fn a_terrain_camera_keeps_its_view_direction_when_a_walk_takes_its_target_off_the_ground() {
    let scene = scene_of([floor(0.0)]);
    let mut pilot = Pilot::new(ManipulatorKind::Terrain, DriveProfile::Osg3);
    // The target (the look-at point) starts near the floor's edge, and the walk takes it past that
    // edge.
    let outward = Placement::new([0.0, 0.0, 20.0], [25.0, 25.0, 0.0], Vector3::z()).unwrap();
    send_command(&mut pilot, Command::Place(outward.clone()), &scene);
    send_command(&mut pilot, Command::Walk(Vector2::x()), &scene);
    assert!((play_frames(&mut pilot, 0..=1, &scene).xy().norm() - 20.0).abs() < 1e-9);
    assert!(pilot.pose().rotation.angle_to(&outward.pose().rotation) < 1e-7);
}

/// Returns a path from x = 0 at 10 s to x = 8 at 14 s. The keyframes are out of order, and include
/// a duplicate time and a NaN.
fn path() -> AnimationPath {
    let pose_at_x = |x| Isometry3::translation(x, 0.0, 0.0);
    AnimationPath::from_iter([
        (14.0, pose_at_x(5.0)),
        (10.0, pose_at_x(0.0)),
        (f64::NAN, pose_at_x(1.0)),
        (14.0, pose_at_x(8.0)),
    ])
}

#[test]
fn a_path_loops_swings_or_holds_its_ends() {
    let times = [9.0, 11.0, 15.0, 19.0];
    for (mode, expected) in [
        (Some(LoopMode::Loop), [6.0, 2.0, 2.0, 2.0]),
        (Some(LoopMode::Swing), [2.0, 2.0, 6.0, 2.0]),
        (None, [0.0, 2.0, 8.0, 8.0]),
    ] {
        let path = path().with_loop_mode(mode);
        assert_eq!(
            times.map(|time| path.pose_at(time).unwrap().translation.x),
            expected
        );
        let single = AnimationPath::from_iter(path.keys().skip(1)).with_loop_mode(mode);
        assert_eq!(single.pose_at(3.0).unwrap().translation.x, 8.0);
    }
    assert_eq!(AnimationPath::from_iter([]).pose_at(0.0), None);
}

#[test]
fn a_path_interpolates_rotations_along_the_shortest_arc() {
    for (end, middle) in [(350.0_f64, -5.0_f64), (180.0, 90.0), (0.0, 0.0)] {
        let rotation = |degrees: f64| Isometry3::rotation(Vector3::z() * degrees.to_radians());
        let path = AnimationPath::from_iter([(0.0, rotation(0.0)), (2.0, rotation(end))]);
        assert_near(
            path.pose_at(1.0).unwrap() * Vector3::x(),
            (rotation(middle) * Vector3::x()).into(),
        );
    }
}

#[test]
fn playback_pauses_and_changes_its_rate_without_a_jump() {
    let scene = Scene::new();
    let mut player = AnimationPathManipulator::new(path());

    // Presses keys at the given times, plays one frame, and returns the camera's rounded x.
    let mut x_after = |keys: &[(f64, char)], time: f64| {
        for &(key_time, key) in keys {
            press_key(&mut player, key_time, key, &scene);
        }
        player.handle(&Input::default().event(time, EventKind::Frame), &scene);
        (player.pose().translation.x * 1e9).round() / 1e9
    };
    assert_eq!([x_after(&[], 100.0), x_after(&[], 101.0)], [0.0, 2.0]);
    assert_eq!(x_after(&[(101.5, 'p')], 150.0), 3.0);
    assert_eq!(x_after(&[(200.0, 'p'), (200.5, ')')], 201.5), 6.2);
    assert_eq!(
        x_after(&[(202.0, '('), (202.0, 'p'), (203.0, ' ')], 204.0),
        2.0
    );
}

#[test]
fn manipulators_in_a_key_switch_can_be_borrowed_and_selected_from_code() {
    let scene = scene_of([floor(0.0)]);
    let boxed: Box<dyn Manipulator + Send + Sync> = Box::new(OrbitManipulator::default());
    let mut switch = KeySwitchManipulator::new('1', boxed).with('2', DriveManipulator::default());
    let drive = switch.get_mut::<DriveManipulator>('2').unwrap();
    drive.set_height(4.0).unwrap();
    assert!(switch.get::<DriveManipulator>('1').is_none());

    let above = Placement::new([0.0, -2.0, 9.0], [0.0, 0.0, 9.0], [0.0, 0.0, 1.0]).unwrap();
    switch.place(&above, &scene).unwrap();
    assert!(switch.select('3', &scene).is_none(), "there is no such key");
    assert!(switch.select('1', &scene).is_none(), "already selected");
    assert!(switch.select('2', &scene).is_some());
    assert!((switch.eye().z - 4.0).abs() < 1e-9);
}

#[test]
fn a_pose_with_a_nan_is_ignored() {
    let scene = scene_of([floor(0.0)]);
    let mut drive = DriveManipulator::default();
    let mut player = AnimationPathManipulator::new(AnimationPath::from_iter([]));
    let manipulators: [&mut dyn Manipulator; 2] = [&mut drive, &mut player];
    for manipulator in manipulators {
        let before = manipulator.pose();
        manipulator.set_pose(Isometry3::translation(f64::NAN, 0.0, 0.0), &scene);
        assert_eq!(manipulator.pose(), before);
    }
}

#[test]
fn a_pause_stops_the_scene_time_but_not_the_camera() {
    let scene = scene_of([floor(0.0)]);
    let mut pilot = Pilot::default();
    pilot.home(&scene);
    let start = pilot.pose().translation.y;
    let input = Input::default();
    assert_eq!(pilot.scene_time(0.1), 0.1);

    for event in [
        input.command(2.0, Command::Pause),
        input.command(2.0, Command::Walk([0.0, 1.0].into())),
        input.event(2.0, EventKind::Frame),
        input.command(2.5, Command::Pause),
        input.event(3.0, EventKind::Frame),
    ] {
        pilot.play(&event, &scene).unwrap();
    }
    assert!(pilot.is_paused());
    assert_eq!(pilot.scene_time(3.0), 2.0);
    assert!((pilot.pose().translation.y - start - 4.5).abs() < 1e-9);

    let resume = input.command(5.0, Command::Resume);
    pilot.play(&resume, &scene).unwrap();
    assert_eq!(pilot.scene_time(5.5), 2.5);
}
