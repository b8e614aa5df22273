//! The route on which a capsule is expected to travel while the scene moves around it.

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::transform_point;
use osgish_intersect::Capsule;

use super::Motion;

/// An object that moves past the capsule by more than this many radii is taken to have teleported.
/// The walker itself covers no more in a time step.
const MAX_TRAVEL_RADII: f64 = 2048.0;
/// The greatest [bend](Motion::bend) between two samples of a motion.
const MAX_BEND_PER_SAMPLE: f64 = 0.25;
const MAX_SAMPLES: f64 = 256.0;
/// A bound on how far a path strays from the chord between two samples, in lengths of that chord.
/// It is four times the figure for a circular arc.
const MAX_SAGITTA_CHORDS: f64 = MAX_BEND_PER_SAMPLE / 2.0;

/// The positions that a capsule passes from a given time until time 1, if nothing pushes it.
pub(crate) struct Route<'a> {
    pub(crate) start_time: f64,
    /// The capsule at the start time.
    pub(crate) capsule: Capsule,
    /// The capsule's lowest point at the start time, by which a platform carries it.
    pub(crate) feet: Point3<f64>,
    /// The motion of the platform that carries the capsule.
    pub(crate) carrier: Option<&'a Motion>,
    /// The distance around the capsule that also counts as part of the route.
    pub(crate) margin: f64,
}

impl Route<'_> {
    /// Returns the position of the feet at a time.
    pub(crate) fn feet_at(&self, time: f64) -> Point3<f64> {
        self.carrier
            .and_then(|carrier| carrier.between(self.start_time, time))
            .map_or(self.feet, |carry| transform_point(&carry, self.feet))
    }

    /// Returns the number of equal parts into which the time must be divided, so that the route is
    /// nearly straight in each part. The route is seen from an object with the given bend.
    pub(crate) fn straight_parts(&self, bend: f64) -> u32 {
        let bend = bend + self.carrier.map_or(0.0, Motion::bend);
        (bend / MAX_BEND_PER_SAMPLE).ceil().clamp(1.0, MAX_SAMPLES) as u32
    }

    /// Returns a world-space AABB around the route.
    pub(super) fn bounds(&self) -> Option<BoundingBox> {
        let (bounds, _) = self.sample(0.0, |time| Some(self.bounds_at(time)))?;
        Some(bounds)
    }

    /// Returns an AABB around the present positions of all the points of a moving object that may
    /// have come onto the route. Returns `None` if the object has moved too far to have travelled.
    pub(super) fn bounds_on(&self, motion: &Motion) -> Option<BoundingBox> {
        let (bounds, length) = self.sample(motion.bend(), |time| {
            self.bounds_at(time)
                .transformed(&motion.between(time, 1.0)?)
        })?;
        (length <= self.max_travel()).then_some(bounds)
    }

    /// Returns the farthest that a surface can move past the capsule without having teleported.
    pub(super) fn max_travel(&self) -> f64 {
        MAX_TRAVEL_RADII * self.capsule.radius
    }

    fn bounds_at(&self, time: f64) -> BoundingBox {
        let Capsule { axis, radius } = self.capsule;
        let offset = self.feet_at(time) - self.feet;
        let padding = Vector3::repeat(radius + self.margin);
        BoundingBox {
            min: axis.start.inf(&axis.end) + offset - padding,
            max: axis.start.sup(&axis.end) + offset + padding,
        }
    }

    /// Returns an AABB around a moving AABB, and the length of the path of its centre.
    fn sample(
        &self,
        bend: f64,
        bounds_at: impl Fn(f64) -> Option<BoundingBox>,
    ) -> Option<(BoundingBox, f64)> {
        let parts = self.straight_parts(bend);
        let is_straight = bend == 0.0 && self.carrier.is_none_or(|carrier| carrier.bend() == 0.0);
        let mut previous = bounds_at(self.start_time)?;
        let mut union = previous;
        let mut length = 0.0;
        let mut longest_chord = 0.0_f64;
        for part in (0..parts).rev() {
            let time_left = (1.0 - self.start_time) * f64::from(part) / f64::from(parts);
            let bounds = bounds_at(1.0 - time_left)?;
            let chord = (bounds.center() - previous.center()).norm();
            length += chord;
            longest_chord = longest_chord.max(chord);
            union = union.union(bounds);
            previous = bounds;
        }

        if !is_straight {
            let padding = Vector3::repeat(MAX_SAGITTA_CHORDS * longest_chord);
            union.min -= padding;
            union.max += padding;
        }
        Some((union, length))
    }
}
