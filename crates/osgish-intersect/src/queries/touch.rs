use nalgebra::{Unit, Vector3};
use osgish_core::internal::direction;

use crate::hit::Hit;
use crate::intersector::Candidate;
use crate::triangle::distance::ClosestPoints;

/// Where a triangle comes nearest to a point or a [`Capsule`](crate::Capsule).
#[derive(Clone, Debug, PartialEq)]
pub struct Touch {
    pub(super) hit: Hit,
    pub(super) normal: Unit<Vector3<f64>>,
    pub(super) distance: f64,
}

impl Touch {
    /// The place on the triangle. Its ratio is how much of a sweep's motion came first, or else 0.
    pub fn hit(&self) -> &Hit {
        &self.hit
    }

    /// The way from there to the point or the capsule's axis, which is the way out.
    /// At an edge or a corner it is not the triangle's own normal.
    pub fn normal(&self) -> Unit<Vector3<f64>> {
        self.normal
    }

    /// How far apart they are. It is negative where the triangle is inside the capsule,
    /// down to minus the radius where it meets the axis.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// If there is no gap to give the normal, it is the triangle's, on the side of `outward`.
    /// `None` if the numbers were too large to square.
    #[inline]
    pub(super) fn new(
        candidate: &Candidate<'_>,
        ratio: f64,
        gap: &ClosestPoints,
        radius: f64,
        outward: Vector3<f64>,
    ) -> Option<Self> {
        let hit = candidate.hit(ratio, gap.on_triangle);
        let front = hit.world_normal;
        let of_triangle = if front.dot(&outward) < 0.0 {
            -front
        } else {
            front
        };
        let distance = gap.to_segment.norm() - radius;
        (distance + gap.on_triangle.coords.sum())
            .is_finite()
            .then(|| Self {
                hit,
                normal: direction(gap.to_segment).unwrap_or(of_triangle),
                distance,
            })
    }
}
