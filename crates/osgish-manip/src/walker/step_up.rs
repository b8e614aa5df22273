//! Lifts the walker's body, a capsule, onto a step or over a low obstacle. Jolt calls this
//! `WalkStairs`, and rapier calls it autostep.
//!
//! The capsule rises only as far as it must to finish the current *substep*, which is one short
//! time slice of the walker's motion. If it were lifted by the full step height, it might not fit
//! under a low ceiling above the step.

use nalgebra::Vector3;

use super::Walker;
use super::contact::ContactKind;
use super::ground_plane::GroundPlane;
use crate::pose::PARALLEL_EPSILON;
use crate::record::ProbeKind;
use crate::world::{SolidWorld, SurfacePoint};

impl Walker {
    /// Tries to climb the obstacle at `contact`, which the capsule hit while moving along `ground`.
    /// `remaining_motion` is the horizontal motion that is left in the substep.
    ///
    /// Returns the ground plane to move along next, or `None` if the obstacle must be treated as a
    /// wall.
    pub(super) fn step_up(
        &mut self,
        contact: &SurfacePoint,
        remaining_motion: Vector3<f64>,
        ground: GroundPlane,
        world: &dyn SolidWorld,
    ) -> Option<GroundPlane> {
        let up = self.up;
        let start = self.feet;
        let normal = *contact.normal;
        let runs_into_contact = |plane: GroundPlane| {
            let motion = plane.follow(remaining_motion, up);
            motion.dot(&normal) < -PARALLEL_EPSILON * remaining_motion.norm()
        };

        // Decide whether to climb, and how high the feet may be lifted.
        let contact_height = (contact.point - start).dot(&up);
        let max_lift = match self.classify_contact(contact, world) {
            ContactKind::Wall => return None,
            // The contact is the foot of a ramp. Following the ramp is enough, with no lift.
            ContactKind::Ground(ramp) if runs_into_contact(ground) && !runs_into_contact(ramp) => {
                return Some(ramp);
            }
            // The contact is the edge of a step, so the step's top is level with the contact.
            ContactKind::Ground(_) => contact_height,
            // The obstacle's top may be above the contact, so allow up to the full step height.
            ContactKind::LowObstacle => {
                let feet_height = self.ground_plane().height_of(start, up);
                contact_height.max(self.max_step_height() - feet_height)
            }
        };

        // Lift until the remaining motion clears the contact's tangent plane. Even an edge that is
        // flush with the floor can block the capsule, so always lift by at least the distance
        // tolerance.
        let lift_to_clear = -remaining_motion.dot(&normal) / normal.dot(&up).abs();
        let lift = lift_to_clear.min(max_lift).max(self.tolerances.distance);
        self.sweep_and_slide(ProbeKind::Step, up * lift, world);

        // A ceiling may have blocked the lift. If it has not, continue horizontally.
        let has_risen = (self.feet - start).dot(&up) > self.tolerances.distance / 2.0;
        has_risen.then(|| GroundPlane::flat(start))
    }
}
