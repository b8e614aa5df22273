//! The questions of a stride go through here, to be recorded.

use nalgebra::{Point3, Unit, Vector3};
use osgish_intersect::{Capsule, LineSegment};

use super::Walker;
use super::slide::Slide;
use crate::pose::flip_toward;
use crate::{Collision, ProbeKind, SolidWorld, SurfacePoint};

impl Walker {
    /// Moves the body by `motion`, or up to what is in its way.
    pub(super) fn advance(
        &mut self,
        kind: ProbeKind,
        motion: Vector3<f64>,
        world: &dyn SolidWorld,
    ) -> Option<Collision> {
        let capsule = self.capsule_at(self.feet);
        let hit = match (kind, &self.platform) {
            (ProbeKind::Ride, Some(platform)) => world.sweep_past(platform, capsule, motion),
            _ => world.sweep(capsule, motion),
        };
        // A world of the user's own may round a ratio out of its range, or give NaN.
        let hit = hit.map(|hit| Collision {
            ratio: if hit.ratio > 0.0 {
                hit.ratio.min(1.0)
            } else {
                0.0
            },
            ..hit
        });
        self.note(
            kind,
            self.feet,
            motion,
            hit.as_ref().map(|hit| &hit.surface),
        );
        self.feet += motion * hit.as_ref().map_or(1.0, |hit| hit.ratio);
        hit
    }

    /// The same, going on along whatever it meets.
    pub(super) fn slide(&mut self, kind: ProbeKind, motion: Vector3<f64>, world: &dyn SolidWorld) {
        let mut slide = Slide::new(motion, self.tolerances.tolerance);
        while let Some(hit) = slide
            .rest()
            .and_then(|rest| self.advance(kind, rest, world))
        {
            slide.turn(&hit);
        }
    }

    /// The first surface below a point, with its normal on the upper side.
    pub(super) fn look_down(
        &mut self,
        kind: ProbeKind,
        start: Point3<f64>,
        depth: f64,
        world: &dyn SolidWorld,
    ) -> Option<SurfacePoint> {
        let way = self.up * -depth;
        let mut found = world.cast(LineSegment::new(start, start + way));
        if let Some(found) = &mut found {
            found.normal = Unit::new_unchecked(flip_toward(*found.normal, self.up));
        }
        self.note(kind, start, way, found.as_ref());
        found
    }

    pub(super) fn note(
        &mut self,
        kind: ProbeKind,
        start: Point3<f64>,
        way: Vector3<f64>,
        found: Option<&SurfacePoint>,
    ) {
        self.record.make_room();
        (self.record).push(kind, LineSegment::new(start, start + way), found.cloned());
    }

    pub(super) fn capsule_at(&self, feet: Point3<f64>) -> Capsule {
        self.body.capsule_at(feet, self.up)
    }
}
