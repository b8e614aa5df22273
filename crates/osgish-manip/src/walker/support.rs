//! Sweeps the walker's capsule downward, and decides which contacts hold it up.
//!
//! Both `snap_to_ground.rs` and `gravity.rs` move the capsule with this sweep.

use nalgebra::Vector3;

use super::contact::ContactKind;
use super::ground_plane::GroundPlane;
use super::slide::Slide;
use super::substep::MoveRequest;
use super::{Walker, horizontal};
use crate::record::ProbeKind;
use crate::world::{SolidWorld, SurfacePoint};

/// The smallest reaction force that `support_in_crease` accepts, as a fraction of the walker's
/// weight. A smaller force has no reliable direction.
const MIN_REACTION_FRACTION: f64 = 0.01;
/// The largest horizontal distance from the feet, in body radii, at which `has_floor_beside` looks
/// for a floor.
const SECOND_FLOOR_RAY_RADII: f64 = 0.5;

/// The contact that holds the walker up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support {
    /// The plane of the last walkable ground (not too steep) that the walker stood on. The height
    /// of a stair or other obstacle is measured from this plane.
    pub(super) ground: GroundPlane,
    /// The upward component of the unit direction in which the contact pushes the capsule.
    pub(super) normal_up: f64,
}

impl Walker {
    /// Moves the capsule down by up to `depth`, and returns the first support that it finds.
    ///
    /// The capsule slides off contacts that cannot support it. `max_slip` limits how far it slides
    /// horizontally.
    pub(super) fn sweep_down(
        &mut self,
        kind: ProbeKind,
        depth: f64,
        max_slip: f64,
        request: &MoveRequest,
        world: &dyn SolidWorld,
    ) -> Option<Support> {
        self.foothold = None;
        let start = self.feet;
        let mut slide = Slide::new(self.up * -depth, self.tolerances.distance);
        loop {
            let hit = self.sweep_and_move(kind, slide.remaining_motion()?, world)?;
            let mut support = self.support_at(&hit.surface, request.velocity, world);

            if support.is_none() {
                slide.deflect(&hit);
                let slipped = horizontal(self.feet - start, self.up).norm();
                let slip_left = (max_slip - slipped).max(0.0);
                let full_slip = horizontal(slide.clipped_motion, self.up).norm();
                slide.fraction_left = slide.fraction_left.min(slip_left / full_slip);
                support = self.support_in_crease(&slide, depth);
            }

            if support.is_some() {
                let height = (hit.surface.point - self.feet).dot(&self.up);
                self.foothold = hit.foothold.map(|foothold| (foothold, height));
                self.platform = hit.platform;
                return support;
            }
        }
    }

    /// Returns the support that a single contact gives, if any.
    fn support_at(
        &mut self,
        contact: &SurfacePoint,
        velocity: Vector3<f64>,
        world: &dyn SolidWorld,
    ) -> Option<Support> {
        let ground = match self.classify_contact(contact, world) {
            ContactKind::Ground(ground) => ground,
            // Keep measuring the heights of obstacles from the old ground, so that the walker
            // cannot climb a stack of low obstacles like a ladder.
            ContactKind::LowObstacle => self.ground_plane(),
            ContactKind::Wall => return None,
        };

        // When the capsule rests on an edge, the contact can be far up the capsule's rounded
        // bottom, and so have a steep normal. If such a contact always counted as support, the
        // walker would hang from the brink of a drop. So the contact counts only while the walker
        // moves toward the edge, or if there is a floor close below.
        let is_supported = self.is_walkable(*contact.normal)
            || velocity.dot(&contact.normal) < 0.0
            || self.has_floor_beside(contact, world);
        is_supported.then(|| Support {
            ground,
            normal_up: contact.normal.dot(&self.up),
        })
    }

    /// Returns whether there is a floor close below a walker that rests on the edge at `contact`.
    ///
    /// One ray is cast under the feet. A second ray is cast farther from the edge, in case the
    /// first went through the gap between two treads of an open staircase.
    fn has_floor_beside(&mut self, contact: &SurfacePoint, world: &dyn SolidWorld) -> bool {
        let outward = horizontal(*contact.normal, self.up);
        [0.0, SECOND_FLOOR_RAY_RADII * self.body.radius()]
            .into_iter()
            .any(|distance| self.find_floor(outward * distance, world).is_some())
    }

    /// Returns the support of a capsule that is wedged between steep faces. There is support only
    /// if the crease (the line where the faces meet) is flat enough to walk along. `slide` is a
    /// downward motion of length `depth`.
    fn support_in_crease(&self, slide: &Slide, depth: f64) -> Option<Support> {
        if !slide.is_wedged() {
            return None;
        }
        // The faces cancel part of the downward motion. That part, reversed, is their combined
        // reaction force, and its direction serves as the crease's normal.
        let reaction = self.up + slide.clipped_motion / depth;
        let normal = reaction.try_normalize(MIN_REACTION_FRACTION)?;
        Some(Support {
            ground: self.walkable_plane(self.feet, normal)?.steepened(),
            normal_up: normal.dot(&self.up),
        })
    }

    /// Casts a ray down at a horizontal `offset` from the feet. Returns the surface that it hits,
    /// if that surface is close enough to step down to.
    pub(super) fn find_floor(
        &mut self,
        offset: Vector3<f64>,
        world: &dyn SolidWorld,
    ) -> Option<SurfacePoint> {
        let radius = self.body.radius();
        let depth = radius + self.body.step_height() + radius / self.tolerances.min_normal_up;
        let start = self.feet + offset + self.up * radius;
        self.cast_down(ProbeKind::Height, start, depth, world)
    }
}
