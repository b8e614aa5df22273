//! Walking and strafing at a set speed, as with a game's WASD keys.
//!
//! OSG has no such control, so this code wraps the movement step instead of changing it.

use nalgebra::Vector2;

use super::DriveManipulator;
use super::controls::Controls;
use super::motion::Motion;

/// The speed that a walk velocity of length 1 stands for, in eye heights per second.
const WALK_HEIGHTS_PER_SECOND: f64 = 3.0;

impl DriveManipulator {
    /// Makes the camera walk at a constant velocity until the next call.
    ///
    /// The velocity's x is to the right and its y is forward. A length of 1 means three eye heights
    /// per second. The buttons have no effect during a walk. A zero velocity ends the walk and
    /// stops the camera.
    pub fn set_walk(&mut self, velocity: impl Into<Vector2<f64>>) {
        let velocity = velocity.into();
        if self.controls.walk.is_some() {
            self.controls.speed = 0.0;
        }
        self.controls.walk = velocity.norm().is_normal().then_some(velocity);
    }

    /// Returns the speed that a walk velocity of length 1 stands for, in world units per second.
    pub(crate) fn walking_speed(&self) -> f64 {
        WALK_HEIGHTS_PER_SECOND * self.height()
    }

    /// Runs `step` with the body turned along the direction of the walk, and then turns the body
    /// back. The forward probe therefore looks where the camera is going, even when it strafes.
    pub(super) fn with_strafe(&mut self, step: impl FnOnce(&mut Motion, &mut Controls)) {
        let Some(walk) = self.controls.walk else {
            step(&mut self.motion, &mut self.controls);
            return;
        };
        let walk = walk * WALK_HEIGHTS_PER_SECOND;

        // Walking backward uses a negative speed, so the body never turns by more than 90°.
        let angle = (-walk.x * walk.y.signum()).atan2(walk.y.abs());
        self.controls.speed = (walk.norm() * self.height()).copysign(walk.y);

        self.motion.turn(angle);
        step(&mut self.motion, &mut self.controls);
        self.motion.turn(-angle);
    }
}
