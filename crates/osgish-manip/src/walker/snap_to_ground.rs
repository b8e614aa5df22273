//! Keeps a grounded walker on the ground after it has moved. Jolt calls this `StickToFloor`.
//!
//! The snap lowers the capsule after a step up, and carries it down stairs and slopes without a
//! fall.

use nalgebra::Point3;

use super::substep::MoveRequest;
use super::{Walker, horizontal};
use crate::record::ProbeKind;
use crate::world::SolidWorld;

impl Walker {
    /// Sweeps the capsule down onto the ground, or clears the support if the ground is too far
    /// down.
    ///
    /// `start` is the position of the feet at the start of the substep. The ground may be one step
    /// lower than it was at `start`, plus the drop of a walkable slope over the distance moved.
    pub(super) fn snap_to_ground(
        &mut self,
        start: Point3<f64>,
        request: &MoveRequest,
        world: &dyn SolidWorld,
    ) {
        let before_snap = self.feet;
        let displacement = self.feet - start;
        let distance = horizontal(displacement, self.up).norm();
        let rise = displacement.dot(&self.up).max(0.0);

        // Sweep down by the largest drop that a step and a slope could account for together.
        let start_height = self.ground_plane().height_of(start, self.up).max(0.0);
        let step_drop = rise + start_height + self.max_step_height();
        let slope_drop = (distance * self.tolerances.max_gradient).min(self.body.height());
        let max_drop = step_drop + slope_drop;
        let max_slip = distance + self.tolerances.distance;
        let support = self.sweep_down(ProbeKind::Ground, max_drop, max_slip, request, world);

        // Accept a drop of more than one step only onto a slope that is steep enough to explain the
        // excess. Otherwise the walker has gone off a ledge. The test compares the slope's cosine
        // with that of the descent, `distance / hypot(excess_drop, distance)`.
        let excess_drop = (before_snap - self.feet).dot(&self.up) - step_drop;
        self.support = support.filter(|support| {
            excess_drop <= 0.0 || support.normal_up * excess_drop.hypot(distance) <= max_slip
        });

        // With no support, undo the snap and any rise. The fall then starts no higher than `start`.
        if self.support.is_none() {
            self.feet = before_snap;
            self.sweep_and_move(ProbeKind::Ground, self.up * -rise, world);
        }
    }
}
