//! Classifies a contact as ground, a low obstacle or a wall.
//!
//! The walker's body is a capsule. Its rounded bottom touches a step only at the step's edge, so
//! the contact normal says nothing about the step's top surface, the *tread*. So two small probes
//! look just beyond the contact:
//!
//! ```text
//!    │     │
//!    │     │ o──────▶   clearance probe: a tiny sphere, swept at the maximum step height
//!    ╰─────╯  ↓         tread probe: a short ray, cast down just beyond the contact
//!           ●────────   the contact, on the edge of the tread
//!    ───────┘
//! ```
//!
//! A surface is *walkable* if it is no steeper than the walker's slope limit.

use nalgebra::{Point3, Vector3};
use osgish_intersect::Capsule;

use super::ground_plane::GroundPlane;
use super::tolerances::SLOPE_TOLERANCE_RADIANS;
use super::{Walker, horizontal};
use crate::pose::PARALLEL_EPSILON;
use crate::record::ProbeKind;
use crate::world::{SolidWorld, SurfacePoint};

/// The distance beyond a contact at which the tread probe is cast, in body radii. This is also the
/// radius of the clearance probe's sphere.
const TREAD_PROBE_RADII: f64 = 0.01;
/// The smallest front-to-back depth of a ledge that counts as a step, in body radii.
const MIN_TREAD_DEPTH_RADII: f64 = 1.0 / 3.0;

/// The kind of surface that the capsule has hit.
pub(super) enum ContactKind {
    /// Walkable ground, or the edge of a step whose tread is walkable.
    Ground(GroundPlane),
    /// An obstacle that is lower than the step height but has no walkable tread at the contact,
    /// such as a bevel, a pipe or a sill with no thickness.
    LowObstacle,
    /// Anything that the walker can neither stand on nor climb.
    Wall,
}

impl Walker {
    /// Decides what kind of surface the capsule touches at `contact`.
    pub(super) fn classify_contact(
        &mut self,
        contact: &SurfacePoint,
        world: &dyn SolidWorld,
    ) -> ContactKind {
        let radius = self.body.radius();
        let max_height = self.max_step_height();
        let height = self.ground_plane().height_of(contact.point, self.up);
        let normal_up = contact.normal.dot(&self.up);
        let is_low = height <= max_height;
        let is_walkable = self.is_walkable(*contact.normal);

        // An overhang is a wall, and so is a contact that is both too high and too steep.
        let is_overhang = normal_up < -SLOPE_TOLERANCE_RADIANS;
        if is_overhang || !(is_low || is_walkable) {
            return ContactKind::Wall;
        }

        // Look for a tread just beyond the contact. `inward` points from the capsule into the
        // obstacle.
        let horizontal_normal = horizontal(*contact.normal, self.up);
        let inward = -horizontal_normal
            .try_normalize(PARALLEL_EPSILON)
            .unwrap_or_default();
        let probe_offset = inward * (TREAD_PROBE_RADII * radius);
        let tread = self.find_tread(contact.point + probe_offset, world);

        // A walkable contact is ground if it is within the step height. A higher contact is either
        // on a slope, which is ground, or on the edge of a step that is too high to climb. To tell
        // which, probe just before the contact, on the walker's side: a slope continues there, but
        // a step's tread does not.
        if is_walkable {
            let near_side = contact.point - probe_offset;
            if !is_low && self.find_tread(near_side, world).is_none() {
                return ContactKind::Wall;
            }
            return ContactKind::Ground(tread.unwrap_or(GroundPlane::flat(contact.point)));
        }

        // The contact is low but steep. Work out how much clear space there must be beyond it.
        let min_depth = MIN_TREAD_DEPTH_RADII * radius;
        let (kind, clearance) = match tread {
            Some(tread) => (
                ContactKind::Ground(tread),
                tread.follow(inward * min_depth, self.up),
            ),
            // An obstacle with no tread can be climbed only from nearby ground. So it is a wall if
            // the walker is in the air. It is also a wall if the contact is far down: more than a
            // step height below the plane of the ground that the walker stands on.
            None if self.support.is_none() || height < -max_height => return ContactKind::Wall,
            None => {
                // If the steep face kept rising, it would reach the step height after the
                // horizontal distance `run`. The clearance probe must go beyond that distance to
                // find out whether the face does rise that high.
                let run = (max_height - height) * normal_up / horizontal_normal.norm();
                (ContactKind::LowObstacle, inward * (run + min_depth))
            }
        };

        // Test whether the space is clear at the maximum step height. Anything that reaches that
        // height is too high to climb.
        let above_contact = contact.point + self.up * (max_height - height);
        if self.is_clear(above_contact - probe_offset * 2.0, clearance, world) {
            kind
        } else {
            ContactKind::Wall
        }
    }

    /// The tread probe: returns the walkable surface that passes through or very close to `point`.
    fn find_tread(&mut self, point: Point3<f64>, world: &dyn SolidWorld) -> Option<GroundPlane> {
        // `point` is slightly to one side of the contact, so a slope through the contact passes
        // above or below `point`. The ray extends far enough above and below `point` to hit even
        // the steepest walkable slope.
        let half_length =
            TREAD_PROBE_RADII * self.body.radius() * (1.0 + self.tolerances.max_gradient);
        let start = point + self.up * half_length;
        let hit = self.cast_down(ProbeKind::Step, start, 2.0 * half_length, world)?;
        self.walkable_plane(hit.point, *hit.normal)
    }

    /// The clearance probe: returns whether a tiny sphere resting on `start` can move by `motion`.
    ///
    /// The probe is a sphere because a ray could miss the end of a thin wall.
    fn is_clear(
        &mut self,
        start: Point3<f64>,
        motion: Vector3<f64>,
        world: &dyn SolidWorld,
    ) -> bool {
        let radius = TREAD_PROBE_RADII * self.body.radius();
        let hit = world.sweep(Capsule::sphere(start + self.up * radius, radius), motion);
        let surface = hit.as_ref().map(|hit| &hit.surface);
        self.record_probe(ProbeKind::Step, start, motion, surface);
        hit.is_none()
    }
}
