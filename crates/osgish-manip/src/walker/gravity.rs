//! Applies gravity to a walker that is not standing on anything.

use super::Walker;
use super::substep::MoveRequest;
use crate::record::ProbeKind;
use crate::world::SolidWorld;

impl Walker {
    /// Lets the walker fall for `request.seconds`, or until it lands.
    pub(super) fn apply_gravity(&mut self, request: &MoveRequest, world: &dyn SolidWorld) {
        // After an edit, the world's bounds can cost far more than a time step. So they are read
        // only when a fall starts, and once in each second of it.
        let fall_seconds = self.fall_speed / self.body.gravity();
        if fall_seconds == 0.0 || fall_seconds.fract() + request.seconds >= 1.0 {
            self.world_bounds = world.bounding_box();
        }

        // Do not fall in an empty world. With no ground to land on and no bounds to fall out of,
        // the fall would never end.
        if self.world_bounds.is_none() {
            self.fall_speed = 0.0;
            return;
        }

        // Use the average of the speeds at the start and the end. Under constant acceleration, this
        // gives the exact drop at any frame rate.
        let speed_gain = self.body.gravity() * request.seconds;
        let drop = (self.fall_speed + speed_gain / 2.0) * request.seconds;
        self.support = self.sweep_down(ProbeKind::Fall, drop, f64::INFINITY, request, world);
        self.fall_speed = match self.support {
            Some(_) => 0.0,
            None => self.fall_speed + speed_gain,
        };
    }
}
