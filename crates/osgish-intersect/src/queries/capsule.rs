use nalgebra::{Point3, Vector3};
use osgish_core::{BoundingBox, Flow};

use super::Touch;
use super::nearest_triangle::NearestTriangle;
use crate::hit::Hit;
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::segment::{LineSegment, SlabRay};
use crate::triangle::distance::ClosestPoints;
use crate::triangle::oversized::robust_closest_points;

/// All that is within a radius of a segment. A sphere is one whose ends are the same.
///
/// It touches nothing if a number is not finite or the radius is negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// Between the centres of its two round ends.
    pub axis: LineSegment,
    /// How far it reaches from there.
    pub radius: f64,
}

impl Capsule {
    /// The capsule whose round ends have these centres.
    pub fn new(start: impl Into<Point3<f64>>, end: impl Into<Point3<f64>>, radius: f64) -> Self {
        let axis = LineSegment::new(start, end);
        Self { axis, radius }
    }

    /// A sphere.
    pub fn sphere(center: impl Into<Point3<f64>>, radius: f64) -> Self {
        let center = center.into();
        Self::new(center, center, radius)
    }

    #[inline]
    pub(super) fn center(&self) -> Point3<f64> {
        self.axis.point_at(0.5)
    }

    /// Half the size of its box.
    pub(super) fn half_size(&self) -> Vector3<f64> {
        (self.axis.direction().abs() / 2.0).add_scalar(self.radius)
    }

    /// Returns its box, with a margin all around.
    pub(super) fn padded_aabb(&self, margin: f64) -> BoundingBox {
        let half_size = self.half_size().add_scalar(margin);
        BoundingBox {
            min: self.center() - half_size,
            max: self.center() + half_size,
        }
    }

    /// Returns the gap from a triangle to its axis. It may be `None` if they are far from touching.
    #[inline]
    pub(super) fn closest_points(&self, candidate: &Candidate<'_>) -> Option<ClosestPoints> {
        let rough = ClosestPoints::triangle_segment(&candidate.corners, &self.axis);
        robust_closest_points(rough, &candidate.corners, &self.axis, || 2.0 * self.radius)
    }

    fn touch(&self, candidate: &Candidate<'_>, gap: &ClosestPoints) -> Option<Touch> {
        let outward = self.center() - gap.on_triangle;
        Touch::new(candidate, 0.0, gap, self.radius, outward)
    }

    pub(super) fn is_valid(&self) -> bool {
        self.radius >= 0.0 && (self.center() + self.half_size()).coords.sum().is_finite()
    }
}

impl Query<'_> {
    /// Every triangle that is in or on a capsule, the deepest first. Only surfaces count:
    /// a capsule that is wholly inside a closed mesh overlaps nothing.
    pub fn overlaps(&self, capsule: Capsule) -> Vec<Touch> {
        let Capsule { axis, radius } = capsule;
        let mut overlaps = Overlaps {
            capsule,
            reach: SlabRay::new(axis.start, axis.direction(), Vector3::repeat(radius)),
            touches: Vec::new(),
        };
        if capsule.is_valid() {
            self.intersect(&mut overlaps);
        }
        let mut touches = overlaps.touches;
        Hit::sort_by(&mut touches, self.scene(), |touch| {
            (touch.distance, &touch.hit)
        });
        touches
    }

    /// The deepest of the [`overlaps`](Self::overlaps), found without allocating.
    pub fn deepest_overlap(&self, capsule: Capsule) -> Option<Touch> {
        Some(self.ranked_overlap(capsule)?.1)
    }

    /// The same, with the measure by which it was the deepest.
    #[doc(hidden)]
    #[inline]
    pub fn ranked_overlap(&self, capsule: Capsule) -> Option<(f64, Touch)> {
        let Capsule { axis, radius } = capsule;
        let mut deepest = Deepest {
            capsule,
            around_axis: BoundingBox::around([axis.start, axis.end])?,
            best: NearestTriangle::new(radius * radius),
        };
        if capsule.is_valid() {
            self.intersect(&mut deepest);
        }
        let touch = (deepest.best).map_candidate(self.scene(), capsule.center(), |candidate| {
            capsule.touch(candidate, &capsule.closest_points(candidate)?)
        });
        Some((deepest.best.priority, touch?))
    }
}

struct Overlaps {
    capsule: Capsule,
    reach: SlabRay,
    touches: Vec<Touch>,
}

impl Intersector for Overlaps {
    #[inline]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        self.reach.clip_to_aabb(bounds).map(|_| 0.0)
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        let capsule = self.capsule;
        if let Some(gap) = capsule.closest_points(candidate)
            && gap.to_segment.norm() <= capsule.radius
        {
            self.touches.extend(capsule.touch(candidate, &gap));
        }
        Flow::Continue
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.capsule.center())
    }

    fn query_bounds(&self) -> Option<BoundingBox> {
        Some(self.capsule.padded_aabb(0.0))
    }
}

struct Deepest {
    capsule: Capsule,
    around_axis: BoundingBox,
    /// By the square of the distance to the axis.
    best: NearestTriangle,
}

impl Intersector for Deepest {
    #[inline]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        let nearest = bounds.nearest_to(self.around_axis.min);
        Some((nearest - self.around_axis.nearest_to(nearest)).norm_squared())
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        if let Some(gap) = self.capsule.closest_points(candidate) {
            self.best.update(candidate, gap.to_segment.norm_squared());
        }
        Flow::Continue
    }

    #[inline]
    fn cutoff(&self) -> f64 {
        self.best.priority
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.capsule.center())
    }

    fn query_bounds(&self) -> Option<BoundingBox> {
        Some(self.capsule.padded_aabb(0.0))
    }
}
