//! Going by keys, as in a game. OSG has none of this, so it is kept out of the step.

use nalgebra::{UnitQuaternion, Vector2};

use super::DriveManipulator;

const PACE_HEIGHTS_PER_SECOND: f64 = 3.0;

impl DriveManipulator {
    /// Has it go right by x and forward by y until further notice, where 1 is three eye heights
    /// a second. Meanwhile the buttons do nothing. Zero ends that, and stops it.
    pub fn set_walk(&mut self, wish: impl Into<Vector2<f64>>) {
        let wish = Some(wish.into()).filter(|it| it.norm().is_normal());
        if self.controls.walk.is_some() {
            self.speed = 0.0;
        }
        self.controls.walk = wish.map(|wish| wish * PACE_HEIGHTS_PER_SECOND);
    }

    pub(crate) fn walking_speed(&self) -> f64 {
        PACE_HEIGHTS_PER_SECOND * self.height()
    }

    /// Takes a step with the body turned along the walk, so that the probes look where it goes.
    pub(super) fn with_strafe(&mut self, step: impl FnOnce(&mut Self)) {
        let Some(walk) = self.controls.walk else {
            return step(self);
        };
        let angle = (-walk.x * walk.y.signum()).atan2(walk.y.abs());
        self.speed = (walk.norm() * self.height()).copysign(walk.y);
        self.veer(angle);
        step(self);
        self.veer(-angle);
    }

    fn veer(&mut self, angle: f64) {
        match &mut self.solid {
            Some(solid) => solid.walker.turn(angle),
            None => self.rotation = UnitQuaternion::new(self.up() * angle) * self.rotation,
        }
    }
}
