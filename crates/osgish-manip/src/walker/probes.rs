//! The walker's *probes*: its capsule sweeps and ray casts. Each probe is added to the record that
//! [`Walker::last_step`] returns.

use nalgebra::{Point3, Unit, Vector3};
use osgish_intersect::{Capsule, LineSegment};

use super::Walker;
use super::slide::Slide;
use crate::pose::flip_toward;
use crate::record::ProbeKind;
use crate::world::{Collision, SolidWorld, SurfacePoint};

impl Walker {
    /// Moves the capsule by `motion`, but stops at the first hit. Returns that hit, if any.
    pub(super) fn sweep_and_move(
        &mut self,
        kind: ProbeKind,
        motion: Vector3<f64>,
        world: &dyn SolidWorld,
    ) -> Option<Collision> {
        let capsule = self.capsule_at(self.feet);
        let mut hit = match (kind, &self.platform) {
            (ProbeKind::Ride, Some(platform)) => world.sweep_past(platform, capsule, motion),
            _ => world.sweep(capsule, motion),
        };

        // `ratio` is the fraction of the motion before the hit. Clamp it, because a custom
        // `SolidWorld` may return NaN, or a value slightly below 0 or above 1.
        if let Some(hit) = &mut hit {
            hit.ratio = if hit.ratio > 0.0 {
                hit.ratio.min(1.0)
            } else {
                0.0
            };
        }

        let surface = hit.as_ref().map(|hit| &hit.surface);
        self.record_probe(kind, self.feet, motion, surface);
        self.feet += motion * hit.as_ref().map_or(1.0, |hit| hit.ratio);
        hit
    }

    /// Moves the capsule by `motion`, sliding along every surface that it hits.
    pub(super) fn sweep_and_slide(
        &mut self,
        kind: ProbeKind,
        motion: Vector3<f64>,
        world: &dyn SolidWorld,
    ) {
        let mut slide = Slide::new(motion, self.tolerances.distance);
        while let Some(remaining) = slide.remaining_motion()
            && let Some(hit) = self.sweep_and_move(kind, remaining, world)
        {
            slide.deflect(&hit);
        }
    }

    /// Returns the first surface within `depth` below `start`, with its normal flipped upward.
    pub(super) fn cast_down(
        &mut self,
        kind: ProbeKind,
        start: Point3<f64>,
        depth: f64,
        world: &dyn SolidWorld,
    ) -> Option<SurfacePoint> {
        let offset = self.up * -depth;
        let mut hit = world.cast(LineSegment::new(start, start + offset));
        if let Some(hit) = &mut hit {
            hit.normal = Unit::new_unchecked(flip_toward(*hit.normal, self.up));
        }
        self.record_probe(kind, start, offset, hit.as_ref());
        hit
    }

    /// Adds a probe from `start` to `start + offset` to the record.
    pub(super) fn record_probe(
        &mut self,
        kind: ProbeKind,
        start: Point3<f64>,
        offset: Vector3<f64>,
        hit: Option<&SurfacePoint>,
    ) {
        let segment = LineSegment::new(start, start + offset);
        self.record.make_room();
        self.record.push(kind, segment, hit.cloned());
    }

    /// Returns the walker's capsule with its lowest point at `feet`.
    pub(super) fn capsule_at(&self, feet: Point3<f64>) -> Capsule {
        self.body.capsule_at(feet, self.up)
    }
}
