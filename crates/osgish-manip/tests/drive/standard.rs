//! The orbits, the first person and the flight.

use std::f64::consts::FRAC_PI_2;

use osgish_core::{Billboard, Geometry, Isometry3, Node, Point3, Scene, Switch, Vector3};
use osgish_manip::EventKind::*;
use osgish_manip::*;

use crate::{assert_near, floor, scene_of, slope};

type Row = (f64, EventKind, [f64; 2], Buttons);

const NONE: Buttons = Buttons::empty();

fn play(it: &mut dyn Manipulator, scene: &Scene, rows: &[Row]) {
    for &(time, kind, [x, y], buttons) in rows {
        let mut input = Input::default();
        input.set_pointer(x, y);
        input.set_buttons(buttons);
        it.handle(&input.event(time, kind), scene);
    }
}

fn drag(it: &mut dyn Manipulator, scene: &Scene, buttons: Buttons, to: [f64; 2]) {
    play(
        it,
        scene,
        &[
            (0.0, Push, [0.0; 2], buttons),
            (0.1, Drag, to, buttons),
            (1.0, Release, to, NONE),
        ],
    );
}

fn at_home<T: Manipulator>(mut it: T, scene: &Scene) -> T {
    it.home(scene);
    it
}

fn eye(it: &dyn Manipulator) -> Vector3<f64> {
    it.pose().translation.vector
}

fn all() -> [Box<dyn Manipulator>; 5] {
    [
        Box::new(OrbitManipulator::new(OrbitStyle::Trackball)),
        Box::new(OrbitManipulator::new(OrbitStyle::Level)),
        Box::new(OrbitManipulator::new(OrbitStyle::Terrain)),
        Box::new(FirstPersonManipulator::default()),
        Box::new(FlightManipulator::default()),
    ]
}

#[test]
fn home_is_three_and_a_half_radii_to_the_south_unless_it_is_fixed() {
    let scene = scene_of([floor(2.0)]);
    for mut it in all() {
        it.home(&scene);
        assert_near(eye(&*it), [0.0, -175.0, 2.0]);
        it.set_home(Placement::new([1.0, 2.0, 9.0], [1.0, 5.0, 2.0], Vector3::z()).ok());
        play(
            &mut *it,
            &scene,
            &[(0.0, KeyDown(Key::Char(' ')), [0.0; 2], NONE)],
        );
        assert_near(eye(&*it), [1.0, 2.0, 9.0]);
    }
}

#[test]
fn a_flights_home_counts_what_is_switched_off_but_not_where_a_billboard_is() {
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
fn an_orbit_turns_by_a_radian_for_half_a_window_and_never_goes_over_the_top() {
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
fn a_trackball_turns_by_half_the_balls_chord() {
    let scene = scene_of([floor(0.0)]);
    let mut ball = at_home(OrbitManipulator::default(), &scene);
    // That is 30° round a ball of 0.8.
    drag(&mut ball, &scene, Buttons::LEFT, [0.4, 0.0]);
    let (sine, cosine) = 15_f64.to_radians().sin_cos();
    assert_near(eye(&ball), [-175.0 * sine, -175.0 * cosine, 0.0]);
}

#[test]
fn panning_moves_the_centre_and_zooming_pushes_it_on_at_the_limit() {
    let scene = scene_of([floor(0.0)]);
    let mut ball = at_home(OrbitManipulator::default(), &scene);
    drag(
        &mut ball,
        &scene,
        Buttons::LEFT | Buttons::RIGHT,
        [0.2, -0.4],
    );
    assert_near(ball.center().coords, [-10.5, 0.0, 21.0]);
    drag(&mut ball, &scene, Buttons::RIGHT, [0.0, -0.98]);
    assert!((ball.distance() - 3.5).abs() < 1e-9);
    drag(&mut ball, &scene, Buttons::RIGHT, [0.0, -0.5]);
    assert!((ball.distance() - 3.5).abs() < 1e-9);
    assert_near(ball.center().coords, [-10.5, 1.75, 21.0]);
}

#[test]
fn a_throw_goes_on_by_the_frames_time_until_a_push() {
    let (scene, right) = (scene_of([floor(0.0)]), Buttons::RIGHT);
    let distance_after = |release: f64| {
        let mut ball = at_home(OrbitManipulator::default(), &scene);
        let (start, end) = ([0.0; 2], [0.0, 0.1]);
        play(
            &mut ball,
            &scene,
            &[
                (0.0, Push, start, right),
                (0.1, Drag, end, right),
                (0.1, Frame, end, right),
            ],
        );
        play(
            &mut ball,
            &scene,
            &[(release, Release, end, NONE), (0.3, Frame, end, NONE)],
        );
        play(
            &mut ball,
            &scene,
            &[(0.4, Push, end, right), (0.5, Frame, end, right)],
        );
        ball.distance() / 175.0
    };
    assert!((distance_after(0.11) - 1.1 * 1.1 * 1.2).abs() < 1e-12);
    assert!((distance_after(0.13) - 1.1).abs() < 1e-12);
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

    let skyward = Placement::new([3.0, 4.0, 50.0], [3.0, 5.0, 60.0], Vector3::z());
    terrain.set_pose(skyward.unwrap().pose(), &scene);
    assert_near(terrain.center().coords, [3.0, 4.0, 3.0]);
    assert_near(terrain.pose() * Vector3::z(), [0.0, 0.0, 1.0]);
}

#[test]
fn the_first_person_turns_in_place_and_moves_when_told() {
    let scene = scene_of([floor(0.0)]);
    let mut person = at_home(FirstPersonManipulator::default(), &scene);
    drag(&mut person, &scene, Buttons::LEFT, [FRAC_PI_2, 0.0]);
    drag(&mut person, &scene, Buttons::RIGHT, [0.5, 0.5]);
    person.move_by([1.0, 2.0, -3.0]);
    assert_near(eye(&person), [3.0, -176.0, 2.0]);
}

#[test]
fn a_flight_speeds_up_by_its_speed_and_turns_as_it_banks() {
    let scene = scene_of([floor(0.0)]);
    let mut flight = at_home(FlightManipulator::default(), &scene);
    play(
        &mut flight,
        &scene,
        &[0.0, 1.0, 2.0].map(|time| (time, Frame, [0.0; 2], Buttons::LEFT)),
    );
    assert_eq!(flight.speed(), 3.0);
    assert_near(eye(&flight), [0.0, -171.0, 0.0]);
    for (key, heading) in [('a', 0.0), ('q', 30_f64.to_radians())] {
        let mut flight = at_home(FlightManipulator::default(), &scene);
        let bank = [
            (0.0, Frame, [0.0; 2], NONE),
            (1.0, Frame, [0.6, 0.0], NONE),
            (2.0, Frame, [0.0; 2], NONE),
        ];
        play(
            &mut flight,
            &scene,
            &[(0.0, KeyDown(Key::Char(key)), [0.0; 2], NONE)],
        );
        play(&mut flight, &scene, &bank);
        assert_near(
            flight.pose() * -Vector3::z(),
            [heading.sin(), heading.cos(), 0.0],
        );
    }
}

#[test]
fn no_input_and_no_world_spoils_a_pose() {
    let dot = Geometry::new([Point3::origin(); 3], [[0, 1, 2]]).unwrap();
    let scenes = [Scene::new(), scene_of([dot]), scene_of([slope()])];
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
    let mut random = fastrand::Rng::with_seed(8);
    for (scene, mut it) in scenes.iter().flat_map(|scene| all().map(|it| (scene, it))) {
        it.home(scene);
        for _ in 0..3000 {
            let mut number = || {
                random
                    .choice([0.0, 0.01, -0.5, 1.0, 1e100, -1e300, f64::NAN])
                    .unwrap()
            };
            let (time, pointer) = (number(), [number(), number()]);
            let buttons = Buttons::from_bits_truncate(random.u32(..));
            play(
                &mut *it,
                scene,
                &[(time, random.choice(kinds).unwrap(), pointer, buttons)],
            );
            let Isometry3 {
                rotation,
                translation,
            } = it.pose();
            assert!(translation.vector.sum().is_finite() && (rotation.norm() - 1.0).abs() < 1e-9);
        }
    }
}
