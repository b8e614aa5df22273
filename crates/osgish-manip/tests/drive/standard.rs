//! Tests of the trackball, orbit, terrain, first-person and flight manipulators.
//!
//! Most tests use a floor whose bounding sphere has a radius of 50. The camera's home (starting)
//! position is 3.5 radii from the centre, which is 175 units.

use std::f64::consts::FRAC_PI_2;

use osgish_core::{Billboard, Geometry, Node, Point3, Scene, Switch, Vector3};
use osgish_manip::EventKind::*;
use osgish_manip::*;

use crate::{assert_near, floor, scene_of, slope};

/// An event's time, kind, pointer position and held buttons.
type EventRow = (f64, EventKind, [f64; 2], Buttons);

const NO_BUTTONS: Buttons = Buttons::empty();
/// The pointer position at the centre of the window.
const CENTER: [f64; 2] = [0.0; 2];

/// Sends a sequence of events to a manipulator.
fn play(manipulator: &mut dyn Manipulator, scene: &Scene, events: &[EventRow]) {
    for &(time, kind, [x, y], buttons) in events {
        let mut input = Input::default();
        input.set_pointer(x, y);
        input.set_buttons(buttons);
        manipulator.handle(&input.event(time, kind), scene);
    }
}

fn press_key(manipulator: &mut dyn Manipulator, scene: &Scene, key: char) {
    let event = (0.0, KeyDown(Key::Char(key)), CENTER, NO_BUTTONS);
    play(manipulator, scene, &[event]);
}

/// Drags from the centre of the window to `end`, and pauses before releasing the buttons. A release
/// without a pause would be a *throw*, after which the camera keeps moving.
fn drag(manipulator: &mut dyn Manipulator, scene: &Scene, buttons: Buttons, end: [f64; 2]) {
    let events = [
        (0.0, Push, CENTER, buttons),
        (0.1, Drag, end, buttons),
        (1.0, Release, end, NO_BUTTONS),
    ];
    play(manipulator, scene, &events);
}

fn at_home<M: Manipulator>(mut manipulator: M, scene: &Scene) -> M {
    manipulator.home(scene);
    manipulator
}

fn eye(manipulator: &dyn Manipulator) -> Vector3<f64> {
    manipulator.pose().translation.vector
}

fn standard_manipulators() -> [Box<dyn Manipulator>; 5] {
    [
        Box::new(OrbitManipulator::new(OrbitStyle::Trackball)),
        Box::new(OrbitManipulator::new(OrbitStyle::Level)),
        Box::new(OrbitManipulator::new(OrbitStyle::Terrain)),
        Box::new(FirstPersonManipulator::default()),
        Box::new(FlightManipulator::default()),
    ]
}

#[test]
fn the_home_position_is_three_and_a_half_radii_to_the_south_unless_it_has_been_set() {
    let scene = scene_of([floor(2.0)]);
    for mut manipulator in standard_manipulators() {
        manipulator.home(&scene);
        assert_near(eye(&*manipulator), [0.0, -175.0, 2.0]);

        manipulator.set_home(Placement::new([1.0, 2.0, 9.0], [1.0, 5.0, 2.0], Vector3::z()).ok());
        press_key(&mut *manipulator, &scene, ' ');
        assert_near(eye(&*manipulator), [1.0, 2.0, 9.0]);
    }
}

#[test]
fn the_flight_home_includes_switched_off_nodes_and_ignores_billboard_positions() {
    let mut scene = scene_of([floor(0.0)]);
    let switch = scene
        .add(scene.root(), Node::new(Switch::new([false])))
        .unwrap();
    scene.add(switch, floor(75.0)).unwrap();
    let billboard = scene.add(scene.root(), Billboard::default()).unwrap();
    scene.add(billboard, floor(9.0)).unwrap();
    let billboard = scene.node_mut(billboard).unwrap().billboard_mut().unwrap();
    billboard.set_position(0, Point3::new(900.0, 0.0, 0.0));
    assert_near(
        eye(&at_home(FlightManipulator::default(), &scene)),
        [0.0, -3.5 * 62.5, 37.5],
    );
}

#[test]
fn an_orbit_rotates_one_radian_per_half_window_and_never_turns_upside_down() {
    let scene = scene_of([floor(0.0)]);
    let mut orbit = at_home(OrbitManipulator::new(OrbitStyle::Level), &scene);
    drag(&mut orbit, &scene, Buttons::LEFT, [FRAC_PI_2, 0.0]);
    assert_near(eye(&orbit), [-175.0, 0.0, 0.0]);
    for _ in 0..9 {
        drag(&mut orbit, &scene, Buttons::LEFT, [0.0, -0.7]);
        assert!(
            (orbit.pose() * Vector3::y()).z > 0.0 && (orbit.pose() * Vector3::x()).z.abs() < 1e-12
        );
    }
    assert!(eye(&orbit).z > 174.9);
}

#[test]
fn a_trackball_rotates_by_half_the_arc_that_is_dragged() {
    let scene = scene_of([floor(0.0)]);
    let mut ball = at_home(OrbitManipulator::default(), &scene);
    // On a ball of radius 0.8, this drag covers an arc of 30°.
    drag(&mut ball, &scene, Buttons::LEFT, [0.4, 0.0]);
    let (sin, cos) = 15_f64.to_radians().sin_cos();
    assert_near(eye(&ball), [-175.0 * sin, -175.0 * cos, 0.0]);
}

#[test]
fn the_centre_moves_when_panning_and_when_zooming_past_the_limit() {
    let scene = scene_of([floor(0.0)]);
    let mut ball = at_home(OrbitManipulator::default(), &scene);
    drag(
        &mut ball,
        &scene,
        Buttons::LEFT | Buttons::RIGHT,
        [0.2, -0.4],
    );
    assert_near(ball.center().coords, [-10.5, 0.0, 21.0]);

    // The eye may not come within 2.5 of the centre, so the second zoom moves the centre instead.
    drag(&mut ball, &scene, Buttons::RIGHT, [0.0, -0.98]);
    assert!((ball.distance() - 3.5).abs() < 1e-9);
    drag(&mut ball, &scene, Buttons::RIGHT, [0.0, -0.5]);
    assert!((ball.distance() - 3.5).abs() < 1e-9);
    assert_near(ball.center().coords, [-10.5, 1.75, 21.0]);
}

#[test]
fn a_throw_continues_in_proportion_to_frame_time_until_a_button_is_pressed() {
    let scene = scene_of([floor(0.0)]);
    let zoom_factor = |release_time: f64| {
        let mut ball = at_home(OrbitManipulator::default(), &scene);
        let end = [0.0, 0.1];
        let events = [
            (0.0, Push, CENTER, Buttons::RIGHT),
            (0.1, Drag, end, Buttons::RIGHT),
            (0.1, Frame, end, Buttons::RIGHT),
            (release_time, Release, end, NO_BUTTONS),
            (0.3, Frame, end, NO_BUTTONS),
            (0.4, Push, end, Buttons::RIGHT),
            (0.5, Frame, end, Buttons::RIGHT),
        ];
        play(&mut ball, &scene, &events);
        ball.distance() / 175.0
    };

    // The drag zooms out by 10% in 0.1 s. A prompt release is a throw, which repeats that zoom at
    // once. The throw continues in the next frame, which lasts 0.2 s and so zooms out by 20%.
    assert!((zoom_factor(0.11) - 1.1 * 1.1 * 1.2).abs() < 1e-12);
    // A later release is not a throw.
    assert!((zoom_factor(0.13) - 1.1).abs() < 1e-12);
}

#[test]
fn the_terrain_style_keeps_its_centre_on_the_ground() {
    let scene = scene_of([slope()]);
    let mut terrain = at_home(OrbitManipulator::new(OrbitStyle::Terrain), &scene);
    let placement = Placement::new([0.0, -20.0, 6.0], [0.0, -19.0, 6.0], Vector3::z());
    terrain.place(&placement.unwrap(), &scene).unwrap();
    assert_near(terrain.center().coords, [0.0, 8.0, 6.0]);
    drag(&mut terrain, &scene, Buttons::MIDDLE, [0.0, 1.0]);
    assert_near(terrain.center().coords, [0.0, -0.4, -0.3]);

    // A view that misses the ground is turned to look straight down.
    let skyward = Placement::new([3.0, 4.0, 50.0], [3.0, 5.0, 60.0], Vector3::z());
    terrain.set_pose(skyward.unwrap().pose(), &scene);
    assert_near(terrain.center().coords, [3.0, 4.0, 3.0]);
    assert_near(terrain.pose() * Vector3::z(), [0.0, 0.0, 1.0]);
}

#[test]
fn the_first_person_camera_turns_in_place_and_moves_in_its_own_frame() {
    let scene = scene_of([floor(0.0)]);
    let mut person = at_home(FirstPersonManipulator::default(), &scene);
    drag(&mut person, &scene, Buttons::LEFT, [FRAC_PI_2, 0.0]);
    drag(&mut person, &scene, Buttons::RIGHT, [0.5, 0.5]);
    person.move_by([1.0, 2.0, -3.0]);
    assert_near(eye(&person), [3.0, -176.0, 2.0]);
}

#[test]
fn a_flight_accelerates_exponentially_and_turns_when_banked() {
    let scene = scene_of([floor(0.0)]);
    let mut flight = at_home(FlightManipulator::default(), &scene);
    let accelerate = [0.0, 1.0, 2.0].map(|time| (time, Frame, CENTER, Buttons::LEFT));
    play(&mut flight, &scene, &accelerate);
    assert_eq!(flight.speed(), 3.0);
    assert_near(eye(&flight), [0.0, -171.0, 0.0]);

    // Bank by 30° in the first second, and hold that bank for another second.
    let bank = [
        (0.0, Frame, CENTER, NO_BUTTONS),
        (1.0, Frame, [0.6, 0.0], NO_BUTTONS),
        (2.0, Frame, CENTER, NO_BUTTONS),
    ];
    for (key, heading) in [('a', 0.0), ('q', 30_f64.to_radians())] {
        let mut flight = at_home(FlightManipulator::default(), &scene);
        press_key(&mut flight, &scene, key);
        play(&mut flight, &scene, &bank);
        assert_near(
            flight.pose() * -Vector3::z(),
            [heading.sin(), heading.cos(), 0.0],
        );
    }
}

#[test]
fn the_pose_stays_valid_for_any_input_in_any_world() {
    let degenerate = Geometry::new([Point3::origin(); 3], [[0, 1, 2]]).unwrap();
    let scenes = [Scene::new(), scene_of([degenerate]), scene_of([slope()])];
    let kinds = [
        Frame,
        Push,
        Drag,
        Drag,
        Release,
        Move,
        Scroll(ScrollDirection::Up),
        Resize,
    ];
    let numbers = [0.0, 0.01, -0.5, 1.0, 1e100, -1e300, f64::NAN];
    let mut random = fastrand::Rng::with_seed(8);

    for scene in &scenes {
        for mut manipulator in standard_manipulators() {
            manipulator.home(scene);
            for _ in 0..3000 {
                let mut number = || random.choice(numbers).unwrap();
                let time = number();
                let pointer = [number(), number()];
                let buttons = Buttons::from_bits_truncate(random.u32(..));
                let kind = random.choice(kinds).unwrap();
                play(&mut *manipulator, scene, &[(time, kind, pointer, buttons)]);

                let pose = manipulator.pose();
                assert!(pose.translation.vector.sum().is_finite());
                assert!((pose.rotation.norm() - 1.0).abs() < 1e-9);
            }
        }
    }
}
