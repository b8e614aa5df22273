//! The key switch, the pilot and animation paths.

use osgish_core::{Isometry3, LoopMode, Scene, Vector2, Vector3};
use osgish_manip::*;

use crate::{assert_near, floor, scene_of, wall};

fn key(it: &mut dyn Manipulator, time: f64, character: char, scene: &Scene) -> Response {
    it.handle(
        &Input::default().event(time, EventKind::KeyDown(Key::Char(character))),
        scene,
    )
}

fn high_up() -> Placement {
    Placement::new([2.0, -9.0, 20.0], [2.0, 0.0, 0.0], Vector3::z()).unwrap()
}

#[test]
fn a_key_hands_the_camera_over_and_only_a_call_sends_all_home() {
    let scene = scene_of([floor(0.0)]);
    let orbit = OrbitManipulator::default();
    let mut switch = KeySwitchManipulator::new('1', orbit).with('2', DriveManipulator::default());
    switch.set_home(Some(high_up()));
    switch.home(&scene);
    assert!(!key(&mut switch, 0.0, '7', &scene).handled);
    assert!(key(&mut switch, 0.0, '2', &scene).center_pointer);
    assert_near(switch.pose().translation.vector, [2.0, -9.0, 1.5]);
    key(&mut switch, 0.0, ' ', &scene);
    assert_eq!(
        (switch.current_key(), switch.pose().translation.z),
        ('2', 20.0)
    );
    key(&mut switch, 0.0, '1', &scene);
    assert_near(
        switch.pose() * -Vector3::z(),
        (high_up().pose() * -Vector3::z()).into(),
    );
}

fn obey(pilot: &mut Pilot, command: Command, scene: &Scene) {
    pilot
        .play(&Input::default().command(0.0, command), scene)
        .unwrap();
}

fn frames(
    pilot: &mut Pilot,
    seconds: std::ops::RangeInclusive<u32>,
    scene: &Scene,
) -> Vector3<f64> {
    for tenth in 10 * seconds.start()..=10 * seconds.end() {
        let frame = Input::default().event(f64::from(tenth) / 10.0, EventKind::Frame);
        pilot.play(&frame, scene).unwrap();
    }
    pilot.pose().translation.vector
}

#[test]
fn every_profile_walks_any_way_without_turning_and_stops_when_told() {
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
            obey(&mut pilot, Command::Walk(Vector2::new(x, y)), &scene);
            frames(&mut pilot, 0..=2, &scene);
            obey(&mut pilot, Command::Walk(Vector2::zeros()), &scene);
            assert_near(frames(&mut pilot, 2..=3, &scene), [9.0 * x, 9.0 * y, 1.5]);
            assert_near(pilot.pose() * -Vector3::z(), [0.0, 1.0, 0.0]);
        }
    }
}

#[test]
fn a_sidestep_stops_at_a_wall() {
    let scene = scene_of([floor(0.0), wall(10.0)]);
    for (&profile, gap) in DriveProfile::ALL.iter().zip([1.95, 3.75, 0.3]) {
        let mut pilot = Pilot::new(ManipulatorKind::Drive, profile);
        let eastward = Placement::new([0.0, 0.0, 1.5], [1.0, 0.0, 1.5], Vector3::z());
        obey(&mut pilot, Command::Place(eastward.unwrap()), &scene);
        obey(&mut pilot, Command::Walk(Vector2::new(-4.0, 0.0)), &scene);
        assert!(
            (frames(&mut pilot, 0..=3, &scene).y - (10.0 - gap)).abs() < 1e-3,
            "{profile:?}"
        );
    }
}

#[test]
fn a_pilot_keeps_its_place_and_settings_through_every_change() {
    let scene = scene_of([floor(0.0)]);
    let mut pilot = Pilot::new(ManipulatorKind::Orbit, DriveProfile::Osg3);
    obey(&mut pilot, Command::Set(Setting::Height(2.0)), &scene);
    obey(&mut pilot, Command::Place(high_up()), &scene);
    for &kind in ManipulatorKind::ALL
        .iter()
        .filter(|&&it| it != ManipulatorKind::Drive)
    {
        obey(&mut pilot, Command::Manipulator(kind), &scene);
        assert_near(frames(&mut pilot, 0..=0, &scene), [2.0, -9.0, 20.0]);
        assert!(pilot.last_step().is_none());
    }
    obey(
        &mut pilot,
        Command::Manipulator(ManipulatorKind::Drive),
        &scene,
    );
    for &profile in DriveProfile::ALL.iter().cycle().take(5) {
        obey(&mut pilot, Command::Profile(profile), &scene);
        assert_near(frames(&mut pilot, 0..=1, &scene), [2.0, -9.0, 2.0]);
        assert_near(pilot.pose() * -Vector3::z(), [0.0, 1.0, 0.0]);
    }
    assert!(pilot.set(&Setting::Radius(3.0)).is_err());
}

#[test]
fn a_camera_that_is_not_driving_walks_by_its_height() {
    let scene = scene_of([floor(0.0)]);
    let mut pilot = Pilot::new(ManipulatorKind::FirstPerson, DriveProfile::Osg3);
    obey(&mut pilot, Command::Place(high_up()), &scene);
    obey(&mut pilot, Command::Walk(Vector2::x()), &scene);
    assert_near(frames(&mut pilot, 0..=1, &scene), [22.0, -9.0, 20.0]);
}

#[test]
fn the_terrain_style_walks_on_when_it_looks_past_the_grounds_edge() {
    let scene = scene_of([floor(0.0)]);
    let mut pilot = Pilot::new(ManipulatorKind::Terrain, DriveProfile::Osg3);
    let outward = Placement::new([0.0, 0.0, 20.0], [25.0, 25.0, 0.0], Vector3::z()).unwrap();
    obey(&mut pilot, Command::Place(outward.clone()), &scene);
    obey(&mut pilot, Command::Walk(Vector2::x()), &scene);
    assert!((frames(&mut pilot, 0..=1, &scene).xy().norm() - 20.0).abs() < 1e-9);
    assert!(pilot.pose().rotation.angle_to(&outward.pose().rotation) < 1e-7);
}

/// From x = 0 at 10 s to x = 8 at 14 s.
fn path() -> AnimationPath {
    let at = |x| Isometry3::translation(x, 0.0, 0.0);
    AnimationPath::from_iter([
        (14.0, at(5.0)),
        (10.0, at(0.0)),
        (f64::NAN, at(1.0)),
        (14.0, at(8.0)),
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
fn a_path_turns_the_shorter_way_even_by_half_a_turn() {
    for (to, middle) in [(350.0_f64, -5.0_f64), (180.0, 90.0), (0.0, 0.0)] {
        let turn = |degrees: f64| Isometry3::rotation(Vector3::z() * degrees.to_radians());
        let path = AnimationPath::from_iter([(0.0, turn(0.0)), (2.0, turn(to))]);
        assert_near(
            path.pose_at(1.0).unwrap() * Vector3::x(),
            (turn(middle) * Vector3::x()).into(),
        );
    }
}

#[test]
fn a_player_pauses_and_changes_its_rate_without_a_jump() {
    let (scene, mut player) = (Scene::new(), AnimationPathManipulator::new(path()));
    let mut x_after = |keys: &[(f64, char)], time: f64| {
        keys.iter()
            .for_each(|&(time, it)| _ = key(&mut player, time, it, &scene));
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
fn a_key_switch_lends_its_manipulators_and_is_switched_from_code() {
    let scene = crate::scene_of([crate::floor(0.0)]);
    let boxed: Box<dyn Manipulator + Send + Sync> = Box::new(OrbitManipulator::default());
    let mut switch = KeySwitchManipulator::new('1', boxed).with('2', DriveManipulator::default());
    switch
        .get_mut::<DriveManipulator>('2')
        .unwrap()
        .set_height(4.0)
        .unwrap();
    assert!(switch.get::<DriveManipulator>('1').is_none());
    let above = Placement::new([0.0, -2.0, 9.0], [0.0, 0.0, 9.0], [0.0, 0.0, 1.0]).unwrap();
    switch.place(&above, &scene).unwrap();
    assert_eq!(
        ['3', '1', '2'].map(|key| switch.select(key, &scene).is_some()),
        [false, false, true]
    );
    assert!((switch.eye().z - 4.0).abs() < 1e-9);
}

#[test]
fn a_pose_that_is_no_number_is_ignored() {
    let scene = crate::scene_of([crate::floor(0.0)]);
    let path = AnimationPathManipulator::new(AnimationPath::from_iter([]));
    let all: [&mut dyn Manipulator; 2] = [&mut DriveManipulator::default(), &mut { path }];
    for manipulator in all {
        let before = manipulator.pose();
        manipulator.set_pose(
            osgish_core::Isometry3::translation(f64::NAN, 0.0, 0.0),
            &scene,
        );
        assert_eq!(manipulator.pose(), before);
    }
}
