//! Tests of the manipulators, in small worlds whose results can be worked out by hand. This file
//! holds the helpers that the tests share.
//!
//! North is +y and up is +z. The drive manipulator's `Solid` profile is tested in `tests/solid`.

mod controls;
mod home;
mod node_tracker;
mod probes;
mod standard;
mod switching;
mod threads;

use osgish_core::{Geometry, Node, Point3, PrimitiveMode, Scene, Vector3};
use osgish_manip::*;

fn quad(corners: [[f64; 3]; 4]) -> Geometry {
    Geometry::builder(corners)
        .with_primitives(PrimitiveMode::Quads, 0..4)
        .build()
        .unwrap()
}

/// Returns level ground of 60 by 80. Its bounding sphere has a radius of 50.
fn floor(z: f64) -> Geometry {
    quad([
        [-30.0, -40.0, z],
        [30.0, -40.0, z],
        [30.0, 40.0, z],
        [-30.0, 40.0, z],
    ])
}

/// Returns ground that rises northward with a gradient of 3/4. Its normal is (0, −0.6, 0.8).
fn slope() -> Geometry {
    quad([
        [-30.0, -40.0, -30.0],
        [30.0, -40.0, -30.0],
        [30.0, 40.0, 30.0],
        [-30.0, 40.0, 30.0],
    ])
}

/// Returns a wall, 18 wide and 9 high, that runs from west to east.
fn wall(y: f64) -> Geometry {
    quad([[-9.0, y, 0.0], [9.0, y, 0.0], [9.0, y, 9.0], [-9.0, y, 9.0]])
}

fn scene_of(nodes: impl IntoIterator<Item = impl Into<Node>>) -> Scene {
    let mut scene = Scene::new();
    for node in nodes {
        scene.add(scene.root(), node).unwrap();
    }
    scene
}

/// A drive manipulator with its world, its input state and a clock.
struct Rig<'a> {
    drive: DriveManipulator,
    world: &'a dyn CollisionWorld,
    input: Input,
    time: f64,
}

impl<'a> Rig<'a> {
    fn at_home(profile: DriveProfile, world: &'a dyn CollisionWorld) -> Self {
        let mut drive = DriveManipulator::new(profile);
        drive.home(world);
        Self {
            drive,
            world,
            input: Input::default(),
            time: 0.0,
        }
    }

    /// Creates a rig that faces north from `eye`, and sends the first frame event, which only
    /// starts the manipulator's clock. The next event then causes a step (one update of the
    /// camera).
    fn at(profile: DriveProfile, world: &'a dyn CollisionWorld, eye: [f64; 3]) -> Self {
        let mut rig = Self::at_home(profile, world);
        let eye = Point3::from(eye);
        let placement = Placement::new(eye, eye + Vector3::y(), Vector3::z()).unwrap();
        rig.drive.place(&placement, world).unwrap();
        rig.frame(0.0);
        rig
    }

    fn send(&mut self, kind: EventKind) -> Response {
        let event = self.input.event(self.time, kind);
        self.drive.handle(&event, self.world)
    }

    /// Advances the clock, and sends a frame event.
    fn frame(&mut self, seconds: f64) {
        self.time += seconds;
        self.send(EventKind::Frame);
    }

    fn push(&mut self, buttons: Buttons) {
        self.input.set_buttons(buttons);
        self.send(EventKind::Push);
    }

    /// Runs one step that tries to travel `distance`. The pointer sets the speed: it is put at the
    /// top of the window to go forward, or at the bottom to reverse.
    fn travel(&mut self, distance: f64) {
        self.drive.set_speed_mode(SpeedMode::Pointer);
        self.input.set_pointer(0.0, distance.signum());
        self.frame(0.0);
        self.frame(distance / self.drive.speed());
    }

    fn eye(&self) -> Vector3<f64> {
        self.drive.pose().translation.vector
    }

    fn forward(&self) -> Vector3<f64> {
        self.drive.pose() * -Vector3::z()
    }

    fn up(&self) -> Vector3<f64> {
        self.drive.pose() * Vector3::y()
    }
}

#[track_caller]
fn assert_near(actual: Vector3<f64>, expected: [f64; 3]) {
    assert!(
        (actual - Vector3::from(expected)).norm() < 1e-8,
        "expected {expected:?}, but got {actual:?}"
    );
}
