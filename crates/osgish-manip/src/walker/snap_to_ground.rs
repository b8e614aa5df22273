//! Keeps a walker on the ground after it has moved. Jolt calls this `StickToFloor`.
//!
//! The walker's body is a capsule, and the *snap* is a downward sweep of that capsule. The snap
//! sets the capsule down after `step_up.rs` has lifted it to climb a step. The snap also lets the
//! walker descend stairs and slopes without falling.

use nalgebra::Point3;

use super::substep::MoveRequest;
use super::{Walker, horizontal};
use crate::record::ProbeKind;
use crate::world::SolidWorld;

impl Walker {
    /// Sweeps the capsule down onto the ground. If the ground is too far down, sets `self.support`
    /// to `None`, so that the walker falls.
    ///
    /// `start` is the position of the feet before the move. The new ground may be up to one step
    /// height below the ground at `start`. On a slope it may be lower still, by as much as the
    /// steepest walkable slope descends over the distance moved.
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

        // If the capsule dropped by more than one step height, it has either gone down a slope or
        // walked off a ledge. It is a slope if the new ground is steep enough to descend by
        // `excess_drop` over `distance`. A steeper angle has a smaller cosine, so the test is that
        // the ground's cosine, `normal_up`, is at most `distance / hypot(excess_drop, distance)`.
        // To allow for rounding error, `max_slip` replaces `distance` in the numerator.
        let excess_drop = (before_snap - self.feet).dot(&self.up) - step_drop;
        self.support = support.filter(|support| {
            excess_drop <= 0.0 || support.normal_up * excess_drop.hypot(distance) <= max_slip
        });

        // If nothing supports the walker, undo the snap and any rise during the move. The fall then
        // starts no higher than `start`.
        if self.support.is_none() {
            self.foothold = None;
            self.feet = before_snap;
            self.sweep_and_move(ProbeKind::Ground, self.up * -rise, world);
        }
    }
}
