//! [`Touch`], the contact that the closest-point, overlap and sweep queries return.

use nalgebra::{Unit, Vector3};
use osgish_core::internal::direction;

use crate::hit::Hit;
use crate::intersector::Candidate;
use crate::triangle::distance::ClosestPoints;

/// A contact: the place where a triangle comes closest to a point or a [`Capsule`](crate::Capsule).
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "Contact")]
pub struct Touch {
    pub(super) hit: Hit,
    pub(super) normal: Unit<Vector3<f64>>,
    pub(super) distance: f64,
}

impl Touch {
    /// Returns the contact point on the triangle, as a [`Hit`].
    ///
    /// For a sweep, the hit's ratio is the fraction of the motion before the contact. For the other
    /// queries it is 0.
    pub fn hit(&self) -> &Hit {
        &self.hit
    }

    /// Returns the contact normal, which points from the triangle to the query point or the
    /// capsule's axis.
    ///
    /// Moving in this direction separates the shape from the triangle. At an edge or a corner, the
    /// contact normal differs from the triangle's normal. For a
    /// [signed distance](crate::Query::signed_distance), it is reversed at a point inside, so it
    /// always points out of the solid.
    pub fn normal(&self) -> Unit<Vector3<f64>> {
        self.normal
    }

    /// Returns the signed distance from the triangle to the query point or the capsule's surface.
    ///
    /// The distance is negative if the triangle penetrates the capsule. Its lowest value is
    /// `-radius`, when the triangle meets the capsule's axis. A
    /// [signed distance](crate::Query::signed_distance) is negative inside a solid.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// Creates a contact from the closest points of a triangle and a capsule's axis.
    ///
    /// If those points coincide, the contact normal is the triangle's normal, flipped if necessary
    /// to agree with `outward`. Returns `None` if the computation overflowed.
    #[inline(always)]
    pub(super) fn new(
        candidate: &Candidate<'_>,
        ratio: f64,
        closest: &ClosestPoints,
        radius: f64,
        outward: Vector3<f64>,
    ) -> Option<Self> {
        let distance = closest.to_segment.norm() - radius;
        if !(distance + closest.on_triangle.coords.sum()).is_finite() {
            return None;
        }
        let hit = candidate.hit(ratio, closest.on_triangle);
        let fallback_normal = if hit.world_normal.dot(&outward) < 0.0 {
            -hit.world_normal
        } else {
            hit.world_normal
        };
        Some(Self {
            hit,
            normal: direction(closest.to_segment).unwrap_or(fallback_normal),
            distance,
        })
    }
}
