//! The [`Capsule`] shape, and the queries for the triangles that overlap a stationary capsule.

use nalgebra::{Point3, Vector3};
use osgish_core::{BoundingBox, Flow, Scene};

use super::Touch;
use super::nearest_triangle::NearestTriangle;
use crate::hit::Hit;
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::segment::{LineSegment, SlabRay};
use crate::triangle::distance::ClosestPoints;
use crate::triangle::oversized::robust_closest_points;

/// A capsule: all the points within a radius of a line segment.
///
/// A sphere is a capsule whose endpoints coincide. A capsule touches nothing if its radius is
/// negative or any of its values is not finite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Capsule {
    /// The segment between the centres of the two hemispherical caps.
    pub axis: LineSegment,
    /// The distance from the axis to the surface.
    pub radius: f64,
}

impl Capsule {
    /// Creates a capsule whose hemispherical caps are centred at `start` and `end`.
    pub fn new(start: impl Into<Point3<f64>>, end: impl Into<Point3<f64>>, radius: f64) -> Self {
        let axis = LineSegment::new(start, end);
        Self { axis, radius }
    }

    /// Creates a sphere, as a capsule whose axis has zero length.
    pub fn sphere(center: impl Into<Point3<f64>>, radius: f64) -> Self {
        let center = center.into();
        Self::new(center, center, radius)
    }

    #[inline]
    pub(super) fn center(&self) -> Point3<f64> {
        self.axis.point_at(0.5)
    }

    /// Returns half the size of the capsule's AABB.
    pub(super) fn half_size(&self) -> Vector3<f64> {
        (self.axis.direction().abs() / 2.0).add_scalar(self.radius)
    }

    /// Returns the capsule's AABB, enlarged by `margin` on every side.
    pub(super) fn padded_aabb(&self, margin: f64) -> BoundingBox {
        let half_size = self.half_size().add_scalar(margin);
        BoundingBox {
            min: self.center() - half_size,
            max: self.center() + half_size,
        }
    }

    /// Returns the closest pair of points between a triangle and the capsule's axis. May return
    /// `None` if the two points are more than twice the radius apart.
    #[inline]
    pub(super) fn closest_points(&self, candidate: &Candidate<'_>) -> Option<ClosestPoints> {
        let corners = &candidate.corners;
        let estimate = ClosestPoints::triangle_segment(corners, &self.axis);
        robust_closest_points(estimate, corners, &self.axis, || 2.0 * self.radius)
    }

    /// Returns the contact between the stationary capsule and a triangle.
    fn contact(&self, candidate: &Candidate<'_>, closest: &ClosestPoints) -> Option<Touch> {
        let outward = self.center() - closest.on_triangle;
        Touch::new(candidate, 0.0, closest, self.radius, outward)
    }

    /// Returns whether the capsule is finite and its radius is not negative.
    pub(super) fn is_valid(&self) -> bool {
        self.radius >= 0.0 && (self.center() + self.half_size()).coords.sum().is_finite()
    }
}

impl Query<'_> {
    /// Returns a contact for every triangle that touches or penetrates a capsule, deepest first.
    ///
    /// Only surfaces count, so a capsule that is entirely inside a closed mesh overlaps nothing.
    pub fn overlaps(&self, capsule: Capsule) -> Vec<Touch> {
        let Capsule { axis, radius } = capsule;
        let mut query = OverlapQuery {
            capsule,
            axis_ray: SlabRay::new(axis.start, axis.direction(), Vector3::repeat(radius)),
            touches: Vec::new(),
        };
        if capsule.is_valid() {
            self.intersect(&mut query);
        }

        let mut touches = query.touches;
        Hit::sort_by(&mut touches, self.scene(), |touch| {
            (touch.distance, &touch.hit)
        });
        touches
    }

    /// Returns the contact with the deepest penetration among the [`overlaps`](Self::overlaps),
    /// without allocating.
    #[doc(alias = "penetration")]
    pub fn deepest_overlap(&self, capsule: Capsule) -> Option<Touch> {
        let (_, touch) = self.ranked_overlap(capsule)?;
        Some(touch)
    }

    /// Returns the [`deepest_overlap`](Self::deepest_overlap) and the squared distance from its
    /// triangle to the capsule's axis. That distance lets a caller compare the overlaps from
    /// several scenes.
    #[doc(hidden)]
    #[inline]
    pub fn ranked_overlap(&self, capsule: Capsule) -> Option<(f64, Touch)> {
        let mut query = DeepestOverlapQuery::new(capsule)?;
        if capsule.is_valid() {
            self.intersect(&mut query);
        }
        query.deepest_contact(self.scene())
    }
}

/// The intersector for [`Query::overlaps`].
struct OverlapQuery {
    capsule: Capsule,
    /// The capsule's axis, with the radius as the margin for AABB tests.
    axis_ray: SlabRay,
    touches: Vec<Touch>,
}

impl Intersector for OverlapQuery {
    #[inline]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        self.axis_ray.clip_to_aabb(bounds).map(|_| 0.0)
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        let capsule = self.capsule;
        if let Some(closest) = capsule.closest_points(candidate)
            && closest.to_segment.norm() <= capsule.radius
            && let Some(touch) = capsule.contact(candidate, &closest)
        {
            self.touches.push(touch);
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

/// The intersector for [`Query::deepest_overlap`]. It ranks both AABBs and triangles by their
/// squared distance from the capsule's axis.
pub(super) struct DeepestOverlapQuery {
    capsule: Capsule,
    axis_aabb: BoundingBox,
    nearest: NearestTriangle,
}

impl DeepestOverlapQuery {
    #[inline]
    pub(super) fn new(capsule: Capsule) -> Option<Self> {
        let Capsule { axis, radius } = capsule;
        Some(Self {
            capsule,
            axis_aabb: BoundingBox::around([axis.start, axis.end])?,
            nearest: NearestTriangle::new(radius * radius),
        })
    }

    /// Returns the squared distance from the axis to the nearest triangle, and their contact.
    #[inline]
    pub(super) fn deepest_contact(&self, scene: &Scene) -> Option<(f64, Touch)> {
        let capsule = self.capsule;
        let touch = self
            .nearest
            .map_candidate(scene, capsule.center(), |triangle| {
                capsule.contact(triangle, &capsule.closest_points(triangle)?)
            })?;
        Some((self.nearest.priority, touch))
    }
}

impl Intersector for DeepestOverlapQuery {
    #[inline]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        // The axis lies inside `axis_aabb`. So the distance between `bounds` and `axis_aabb` is a
        // lower bound on the distance from the axis to any triangle in `bounds`.
        let in_bounds = bounds.nearest_to(self.axis_aabb.min);
        let in_axis_aabb = self.axis_aabb.nearest_to(in_bounds);
        Some((in_bounds - in_axis_aabb).norm_squared())
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        if let Some(closest) = self.capsule.closest_points(candidate) {
            let distance_squared = closest.to_segment.norm_squared();
            self.nearest.update(candidate, distance_squared);
        }
        Flow::Continue
    }

    #[inline]
    fn cutoff(&self) -> f64 {
        self.nearest.priority
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.capsule.center())
    }

    fn query_bounds(&self) -> Option<BoundingBox> {
        Some(self.capsule.padded_aabb(0.0))
    }
}
