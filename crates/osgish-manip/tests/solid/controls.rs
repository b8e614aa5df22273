//! Tests of how the drive manipulator responds to pointer, button and key events in its solid
//! profile, in which the camera has a body that slides along walls, climbs stairs and falls.

use crate::*;

/// A drive manipulator in the solid profile, with its scene, its input state and a clock.
struct Rig<'a> {
    drive: DriveManipulator,
    scene: &'a Scene,
    input: Input,
    time: f64,
    frame_rate: f64,
}

impl<'a> Rig<'a> {
    /// Creates a rig that stands at the origin and faces along `forward`.
    fn facing(forward: [f64; 3], scene: &'a Scene) -> Self {
        let eye = Point3::new(0.0, 0.0, 1.5);
        let placement = Placement::new(eye, eye + Vector3::from(forward), Vector3::z()).unwrap();
        let mut drive = DriveManipulator::new(DriveProfile::Solid);
        drive.place(&placement, scene).unwrap();
        Self {
            drive,
            scene,
            input: Input::default(),
            time: 0.0,
            frame_rate: FRAMES_PER_SECOND,
        }
    }

    /// Creates a rig that stands at the origin and faces north.
    fn new(scene: &'a Scene) -> Self {
        Self::facing([0.0, 1.0, 0.0], scene)
    }

    fn send(&mut self, kind: EventKind) {
        let event = self.input.event(self.time, kind);
        self.drive.handle(&event, self.scene);
    }

    /// Holds buttons for a time, and returns the eye's final position.
    fn hold(&mut self, buttons: Buttons, seconds: f64) -> Point3<f64> {
        self.input.set_buttons(buttons);
        self.send(EventKind::Push);
        for _ in 0..(seconds * self.frame_rate).round() as u32 {
            self.time += 1.0 / self.frame_rate;
            self.send(EventKind::Frame);
        }
        self.drive.pose().translation.vector.into()
    }

    /// Lets time pass with no button held, and returns the eye's final position.
    fn coast(&mut self, seconds: f64) -> Point3<f64> {
        self.hold(Buttons::empty(), seconds)
    }

    #[track_caller]
    fn assert_speed(&self, expected: f64) {
        let speed = self.drive.speed();
        assert!(
            (speed - expected).abs() < 1e-6,
            "expected {expected}, but got {speed}"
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

    // The `q` key lets the pointer set the speed. Use it to drive a half circle at 1.5 m/s and 50°
    // per second.
    rig.send(EventKind::KeyDown(Key::Char('q')));
    rig.input.set_pointer(1.0, 1.0);
    assert_within(rig.coast(3.6), [3.0 / 50_f64.to_radians(), 0.0, 1.5], 1e-4);
    rig.assert_speed(1.5);
}

#[test]
fn holding_a_button_accelerates_only_to_the_maximum_speed() {
    let scene = on_floor([]);
    let mut rig = Rig::new(&scene);
    rig.hold(Buttons::LEFT, 4.0);
    rig.assert_speed(50.0);
}

#[test]
fn sliding_keeps_the_commanded_speed_and_reports_the_achieved_speed() {
    let scene = on_floor([wall([-9.0, 3.0], [12.0, 3.0], 0.0..3.0)]);
    let mut rig = Rig::facing([0.6, 0.8, 0.0], &scene);
    rig.hold(Buttons::LEFT, 0.4);
    let mut before = rig.coast(2.0);
    rig.assert_speed(3.6);
    assert!(rig.drive.last_step().is_blocked());

    // Once the camera is past the end of the wall, the speed must rise smoothly to the 6 m/s that
    // the button set.
    for _ in 0..120 {
        let speed = rig.drive.speed();
        let after = rig.coast(FRAME_SECONDS);
        assert!((rig.drive.speed() - (after - before).norm() * 60.0).abs() < 0.01);
        assert!(
            rig.drive.speed() <= speed + 2.0 * 15.0 / 60.0,
            "the speed jumped from {speed} to {} at {after}",
            rig.drive.speed()
        );
        before = after;
    }
    rig.assert_speed(6.0);
}

#[test]
fn a_head_on_stop_clears_the_speed() {
    let walled = on_floor([wall_at(5.0)]);
    let open = on_floor([]);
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
fn the_pitch_is_limited_to_89_degrees_and_does_not_move_the_eye() {
    let scene = on_floor([]);
    for (key, sign) in [(Key::Up, 1.0), (Key::Down, -1.0)] {
        let mut rig = Rig::new(&scene);
        rig.send(EventKind::KeyDown(key));
        assert_near(rig.coast(10.0), [0.0, 0.0, 1.5]);
        let (sin, cos) = 89_f64.to_radians().sin_cos();
        assert_near(
            (rig.drive.pose() * -Vector3::z()).into(),
            [0.0, cos, sin * sign],
        );
        assert_near(rig.hold(Buttons::LEFT, 0.4), [0.0, 1.2, 1.5]);
    }
}

#[test]
fn the_horizon_stays_level_on_a_slope_and_after_any_placement() {
    let scene = on_floor([ramp(30.0, 3.0)]);
    let mut rig = Rig::facing([0.6, 0.8, 0.0], &scene);
    let level = rig.drive.pose().rotation;
    for _ in 0..60 {
        rig.hold(Buttons::LEFT, FRAME_SECONDS);
        assert!(rig.drive.pose().rotation.angle_to(&level) < 1e-7);
    }

    // A placement's roll is discarded, and its pitch is kept.
    let eye = Point3::new(0.0, 0.0, 1.5);
    let rolled = Placement::new(eye, [0.0, 2.0, 0.0], [1.0, 0.0, 1.0]).unwrap();
    rig.drive.place(&rolled, &scene).unwrap();
    assert_near((rig.drive.pose() * Vector3::y()).into(), [0.0, 0.6, 0.8]);

    // A view straight down takes its heading from the top of the picture.
    let straight_down = Placement::new(eye, Point3::origin(), Vector3::x()).unwrap();
    rig.drive.place(&straight_down, &scene).unwrap();
    assert!((rig.drive.pose() * Vector3::y()).x > 0.999);
}

#[test]
fn a_resize_stops_the_camera_in_place_and_the_space_bar_sends_it_home() {
    let scene = on_floor([sheet(-9.0..9.0, 1.0..9.0, 2.0)]);
    let mut rig = Rig::new(&scene);
    rig.hold(Buttons::LEFT, 0.4);
    rig.send(EventKind::Resize);
    assert_eq!(rig.drive.last_step().contact(), Contact::Idle);
    assert_near(rig.coast(1.0), [0.0, 1.2, 1.5]);
    rig.send(EventKind::KeyDown(Key::Char(' ')));
    assert_near(rig.coast(1.0), [0.0, 0.0, 1.5]);
}

/// Drives up the stairs, along a wall, off the landing and round a curve. Returns the eye's
/// position after each of the four legs.
fn drive_course(scene: &Scene, frame_rate: f64) -> Vec<Point3<f64>> {
    let mut rig = Rig::facing([0.2, 1.0, 0.0], scene);
    rig.frame_rate = frame_rate;
    let legs = [
        (Buttons::LEFT, 0.0, 0.5),
        (Buttons::empty(), 0.0, 1.5),
        (Buttons::empty(), -0.5, 2.0),
        (Buttons::empty(), -1.0, 2.0),
    ];
    let mut eyes = Vec::new();
    for (buttons, pointer_x, seconds) in legs {
        rig.input.set_pointer(pointer_x, 0.0);
        eyes.push(rig.hold(buttons, seconds));
    }
    eyes
}

fn course_scene() -> Scene {
    on_floor([
        stairs(17, 3.0 / 17.0, 0.28),
        wall([2.0, 0.0], [2.0, 30.0], 0.0..9.0),
    ])
}

#[test]
fn the_path_hardly_depends_on_the_frame_rate_and_a_replay_is_exact() {
    let reference = drive_course(&course_scene(), 1000.0);
    assert!(
        reference[1].x > 1.69 && reference[1].z > 4.4 && reference[3].z < 4.0,
        "{reference:?}"
    );
    for rate in [2.0, 30.0, 60.0, 240.0] {
        let eyes = drive_course(&course_scene(), rate);
        assert_eq!(eyes, drive_course(&course_scene(), rate));
        for (eye, &expected) in eyes.into_iter().zip(&reference) {
            assert_within(eye, expected.into(), 0.1);
        }
    }
}

#[test]
fn a_step_allocates_nothing() {
    let mut scene = course_scene();
    add_movable(&mut scene, [block(-1.0..1.0, -1.0..1.0, -1.0..0.1)]);
    // A first run builds the BVHs, which does allocate.
    drive_course(&scene, 60.0);

    // Drive a clone of the manipulator, to check that cloning keeps the capacity of its buffers.
    let mut rig = Rig::facing([0.2, 1.0, 0.0], &scene);
    rig.drive = rig.drive.clone();
    let allocations = allocation_counter::measure(|| {
        // The camera escapes from the block, climbs the stairs and slides along the wall. Then,
        // with each frame lasting ten seconds, it runs off the floor and respawns.
        assert!(rig.hold(Buttons::LEFT, 2.0).z > 4.0);
        rig.frame_rate = 0.1;
        assert!(rig.hold(Buttons::LEFT, 20.0).coords.amax() > 199.0);
    });
    assert_eq!(allocations.count_total, 0);
}
