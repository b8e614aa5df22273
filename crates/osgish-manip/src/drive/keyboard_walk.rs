//! Walking and strafing at a set speed, as with a game's WASD keys.
//!
//! OSG has no such control. The movement code that was ported from OSG stays unchanged, and this
//! module wraps it.

use nalgebra::Vector2;

use super::DriveManipulator;
use super::controls::Controls;
use super::motion::Motion;

/// The walking speed, in eye heights per second. `set_walk` takes multiples of this speed.
const WALK_HEIGHTS_PER_SECOND: f64 = 3.0;

impl DriveManipulator {
    /// Makes the camera walk at a constant velocity until the next call.
    ///
    /// The velocity's x is to the right and its y is forward. A length of 1 means three eye heights
    /// per second. The mouse buttons have no effect during a walk. A zero velocity ends the walk
    /// and stops the camera.
    pub fn set_walk(&mut self, velocity: impl Into<Vector2<f64>>) {
        let velocity = velocity.into();
        if self.controls.walk.is_some() {
            self.controls.speed = 0.0;
        }
        self.controls.walk = velocity.norm().is_normal().then_some(velocity);
    }

    /// Returns the walking speed in world units per second.
    pub(crate) fn walking_speed(&self) -> f64 {
        WALK_HEIGHTS_PER_SECOND * self.height()
    }

    /// Runs `step`, one update of the manipulator, with the camera temporarily turned along the
    /// line of travel. The update therefore looks for obstacles in the right direction, even when
    /// the camera moves sideways.
    pub(super) fn with_strafe(&mut self, step: impl FnOnce(&mut Motion, &mut Controls)) {
        let Some(walk) = self.controls.walk else {
            step(&mut self.motion, &mut self.controls);
            return;
        };
        let walk = walk * WALK_HEIGHTS_PER_SECOND;

        // Walking backward uses a negative speed, so the camera never turns by more than 90°.
        let angle = (-walk.x * walk.y.signum()).atan2(walk.y.abs());
        self.controls.speed = (walk.norm() * self.height()).copysign(walk.y);

        self.motion.turn(angle);
        step(&mut self.motion, &mut self.controls);
        self.motion.turn(-angle);
    }
}
