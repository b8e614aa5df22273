//! The profile, driven by events.

use crate::*;

struct Rig<'a> {
    drive: DriveManipulator,
    scene: &'a Scene,
    input: Input,
    time: f64,
    rate: f64,
}

impl<'a> Rig<'a> {
    /// At the origin.
    fn facing(forward: [f64; 3], scene: &'a Scene) -> Self {
        let (mut drive, eye) = (
            DriveManipulator::new(DriveProfile::Solid),
            Point3::new(0.0, 0.0, 1.5),
        );
        drive
            .place(
                &Placement::new(eye, eye + Vector3::from(forward), Vector3::z()).unwrap(),
                scene,
            )
            .unwrap();
        Self {
            drive,
            scene,
            input: Input::default(),
            time: 0.0,
            rate: 60.0,
        }
    }

    fn new(scene: &'a Scene) -> Self {
        Self::facing([0.0, 1.0, 0.0], scene)
    }

    fn send(&mut self, kind: EventKind) {
        self.drive
            .handle(&self.input.event(self.time, kind), self.scene);
    }

    /// Returns the eye at the end.
    fn hold(&mut self, buttons: Buttons, seconds: f64) -> Point3<f64> {
        self.input.set_buttons(buttons);
        self.send(EventKind::Push);
        for _ in 0..(seconds * self.rate).round() as u32 {
            self.time += 1.0 / self.rate;
            self.send(EventKind::Frame);
        }
        self.drive.pose().translation.vector.into()
    }

    fn coast(&mut self, seconds: f64) -> Point3<f64> {
        self.hold(Buttons::empty(), seconds)
    }

    #[track_caller]
    fn assert_speed(&self, speed: f64) {
        assert!(
            (self.drive.speed() - speed).abs() < 1e-6,
            "{}",
            self.drive.speed()
        );
    }
}

#[test]
fn the_buttons_and_the_pointer_work_as_in_osg3() {
    let scene = on_floor([]);
    let mut rig = Rig::new(&scene);
    assert_near(rig.hold(Buttons::LEFT, 0.4), [0.0, 1.2, 1.5]);
    assert_near(rig.coast(3.0), [0.0, 19.2, 1.5]);
    assert_near(rig.hold(Buttons::MIDDLE, 0.1), [0.0, 19.2, 1.5]);
    rig.hold(Buttons::RIGHT, 0.4);
    assert_near(rig.coast(3.0), [0.0, 0.0, 1.5]);
    rig.assert_speed(-6.0);

    rig.send(EventKind::KeyDown(Key::Char('q')));
    rig.input.set_pointer(1.0, 1.0);
    assert_within(rig.coast(3.6), [3.0 / 50_f64.to_radians(), 0.0, 1.5], 1e-4);
    rig.assert_speed(1.5);
}

#[test]
fn holding_a_button_stops_at_the_top_speed() {
    let scene = on_floor([]);
    let mut rig = Rig::new(&scene);
    rig.hold(Buttons::LEFT, 4.0);
    rig.assert_speed(50.0);
}

#[test]
fn sliding_keeps_the_commanded_speed_and_reports_the_real_one() {
    let scene = on_floor([wall([-9.0, 3.0], [12.0, 3.0], 0.0..3.0)]);
    let mut rig = Rig::facing([0.6, 0.8, 0.0], &scene);
    rig.hold(Buttons::LEFT, 0.4);
    let mut before = rig.coast(2.0);
    rig.assert_speed(3.6);
    assert!(rig.drive.last_step().is_blocked());

    for _ in 0..120 {
        let (speed, after) = (rig.drive.speed(), rig.coast(1.0 / 60.0));
        assert!((rig.drive.speed() - (after - before).norm() * 60.0).abs() < 0.01);
        assert!(
            rig.drive.speed() <= speed + 2.0 * 15.0 / 60.0,
            "flung from {speed} to {} at {after}",
            rig.drive.speed()
        );
        before = after;
    }
    rig.assert_speed(6.0);
}

#[test]
fn a_head_on_stop_clears_the_speed() {
    let (walled, open) = (on_floor([wall_at(5.0)]), on_floor([]));
    let mut rig = Rig::new(&walled);
    rig.hold(Buttons::LEFT, 0.4);
    assert_near(rig.coast(1.0), [0.0, 4.7, 1.5]);
    rig.scene = &open;
    assert_near(rig.coast(1.0), [0.0, 4.7, 1.5]);
    rig.assert_speed(0.0);
}

#[test]
fn a_fall_out_of_the_world_clears_the_speed() {
    let scene = scene_of([sheet(-9.0..9.0, -9.0..9.0, 0.0)]);
    let mut rig = Rig::new(&scene);
    rig.hold(Buttons::LEFT, 0.4);
    assert_within(rig.coast(5.0), [0.0, 9.0, 1.5], 0.11);
    rig.assert_speed(0.0);
}

#[test]
fn the_pitch_stops_short_of_straight_up_and_down_and_leaves_the_eye_alone() {
    let scene = on_floor([]);
    for (key, side) in [(Key::Up, 1.0), (Key::Down, -1.0)] {
        let mut rig = Rig::new(&scene);
        rig.send(EventKind::KeyDown(key));
        assert_near(rig.coast(10.0), [0.0, 0.0, 1.5]);
        let (sin, cos) = 89_f64.to_radians().sin_cos();
        assert_near(
            (rig.drive.pose() * -Vector3::z()).into(),
            [0.0, cos, sin * side],
        );
        assert_near(rig.hold(Buttons::LEFT, 0.4), [0.0, 1.2, 1.5]);
    }
}

#[test]
fn the_view_stays_level_over_a_slope_and_after_any_pose() {
    let scene = on_floor([ramp(30.0, 3.0)]);
    let mut rig = Rig::facing([0.6, 0.8, 0.0], &scene);
    let level = rig.drive.pose().rotation;
    for _ in 0..60 {
        rig.hold(Buttons::LEFT, 1.0 / 60.0);
        assert!(rig.drive.pose().rotation.angle_to(&level) < 1e-7);
    }

    let eye = Point3::new(0.0, 0.0, 1.5);
    rig.drive
        .place(
            &Placement::new(eye, Point3::new(0.0, 2.0, 0.0), Vector3::new(1.0, 0.0, 1.0)).unwrap(),
            &scene,
        )
        .unwrap();
    assert_near((rig.drive.pose() * Vector3::y()).into(), [0.0, 0.6, 0.8]);
    rig.drive
        .place(
            &Placement::new(eye, Point3::origin(), Vector3::x()).unwrap(),
            &scene,
        )
        .unwrap();
    assert!((rig.drive.pose() * Vector3::y()).x > 0.999);
}

#[test]
fn a_resize_stops_it_where_it_is_and_space_goes_home() {
    let scene = on_floor([sheet(-9.0..9.0, 1.0..9.0, 2.0)]);
    let mut rig = Rig::new(&scene);
    rig.hold(Buttons::LEFT, 0.4);
    rig.send(EventKind::Resize);
    assert_eq!(rig.drive.last_step().contact(), Contact::Idle);
    assert_near(rig.coast(1.0), [0.0, 1.2, 1.5]);
    rig.send(EventKind::KeyDown(Key::Char(' ')));
    assert_near(rig.coast(1.0), [0.0, 0.0, 1.5]);
}

/// Up the stairs, along a wall, off the landing and round in a curve.
fn errand(scene: &Scene, rate: f64) -> [Point3<f64>; 4] {
    let mut rig = Rig::facing([0.2, 1.0, 0.0], scene);
    rig.rate = rate;
    [
        (Buttons::LEFT, 0.0, 0.5),
        (Buttons::empty(), 0.0, 1.5),
        (Buttons::empty(), -0.5, 2.0),
        (Buttons::empty(), -1.0, 2.0),
    ]
    .map(|(buttons, pointer, seconds)| {
        rig.input.set_pointer(pointer, 0.0);
        rig.hold(buttons, seconds)
    })
}

fn errand_scene() -> Scene {
    on_floor([
        stairs(17, 3.0 / 17.0, 0.28),
        wall([2.0, 0.0], [2.0, 30.0], 0.0..9.0),
    ])
}

#[test]
fn the_path_hardly_depends_on_the_frame_rate_and_a_replay_is_exact() {
    let finest = errand(&errand_scene(), 1000.0);
    assert!(
        finest[1].x > 1.69 && finest[1].z > 4.4 && finest[3].z < 4.0,
        "{finest:?}"
    );
    for rate in [2.0, 30.0, 60.0, 240.0] {
        let eyes = errand(&errand_scene(), rate);
        assert_eq!(eyes, errand(&errand_scene(), rate));
        for (eye, finest) in eyes.into_iter().zip(finest) {
            assert_within(eye, finest.into(), 0.1);
        }
    }
}

#[test]
fn a_step_allocates_nothing() {
    let mut scene = errand_scene();
    add_movable(&mut scene, [block(-1.0..1.0, -1.0..1.0, -1.0..0.1)]);
    errand(&scene, 60.0);
    let mut rig = Rig::facing([0.2, 1.0, 0.0], &scene);
    rig.drive = rig.drive.clone();
    let counted = allocation_counter::measure(|| {
        // It gets clear, climbs and slides, and in long frames falls out of the world.
        assert!(rig.hold(Buttons::LEFT, 2.0).z > 4.0);
        rig.rate = 0.1;
        assert!(rig.hold(Buttons::LEFT, 20.0).coords.amax() > 199.0);
    });
    assert_eq!(counted.count_total, 0);
}
