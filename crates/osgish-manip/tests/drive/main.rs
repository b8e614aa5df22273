//! The manipulators, on small worlds whose answers can be worked out by hand.

mod controls;
mod home;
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

/// Level ground, 60 by 80, whose sphere has the radius 50.
fn floor(z: f64) -> Geometry {
    quad([
        [-30.0, -40.0, z],
        [30.0, -40.0, z],
        [30.0, 40.0, z],
        [-30.0, 40.0, z],
    ])
}

/// Ground that rises by 3 in 4 to the north, with the normal (0, −0.6, 0.8).
fn slope() -> Geometry {
    quad([
        [-30.0, -40.0, -30.0],
        [30.0, -40.0, -30.0],
        [30.0, 40.0, 30.0],
        [-30.0, 40.0, 30.0],
    ])
}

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

/// A manipulator with its world, its input and a clock.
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

    /// Facing north, with one sample taken so that the next makes a step.
    fn at(profile: DriveProfile, world: &'a dyn CollisionWorld, eye: [f64; 3]) -> Self {
        let mut rig = Self::at_home(profile, world);
        let eye = Point3::from(eye);
        rig.drive
            .place(
                &Placement::new(eye, eye + Vector3::y(), Vector3::z()).unwrap(),
                world,
            )
            .unwrap();
        rig.frame(0.0);
        rig
    }

    fn send(&mut self, kind: EventKind) -> Response {
        self.drive
            .handle(&self.input.event(self.time, kind), self.world)
    }

    fn frame(&mut self, seconds: f64) {
        self.time += seconds;
        self.send(EventKind::Frame);
    }

    fn push(&mut self, buttons: Buttons) {
        self.input.set_buttons(buttons);
        self.send(EventKind::Push);
    }

    /// One step that asks to go this far, with the pointer at the top or the bottom.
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
fn assert_near(found: Vector3<f64>, expected: [f64; 3]) {
    assert!(
        (found - Vector3::from(expected)).norm() < 1e-8,
        "{found:?} is not {expected:?}"
    );
}
