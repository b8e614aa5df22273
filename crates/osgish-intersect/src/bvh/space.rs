//! The coordinate system in which a BVH stores its `f32` AABBs.
//!
//! *Source space* is the `f64` space of the items: local space for a BLAS, and world space for the
//! TLAS. *BVH space* is source space translated so that the origin lies among the items, and scaled
//! to about unit size. Because `f32` is most precise near the origin, this keeps the AABBs tight.
//! They stay tight even if a model is far from the world's origin, or is surrounded by a huge
//! ground plane or sky.

use std::array;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x4, f32x8, f64x4, f64x8, prelude::*};
use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::Cluster;

use crate::simd::{fast_max, fast_min};

/// The padding that is added to an AABB's planes and to a ray's origin, as a fraction of each
/// coordinate. It is more than twice the sum of all rounding errors in the slab test.
pub(crate) const RELATIVE_PADDING: f32 = 8.0 * f32::EPSILON;

/// The largest coordinate that an item may have in BVH space. Coordinates are at most 2 after a
/// build, which leaves room for the items of a dynamic BVH to move.
const MAX_COORDINATE: f64 = 4.0;

/// The maximum distance, in cluster radii, between two points: the origin of BVH space, and the
/// centre of the [`Cluster`] that holds most of the items.
const MAX_ORIGIN_RADII: f64 = 128.0;

/// The translation and uniform scale from source space to BVH space.
#[derive(Clone, Debug)]
pub(crate) struct BvhSpace {
    /// The origin of BVH space, in source space. The fourth lane repeats z.
    pub(super) center: [f64; 4],
    /// A power of two, so that scaling is exact.
    pub(crate) scale: f64,
    pub(super) inv_scale: f64,
}

impl BvhSpace {
    /// Creates a space with its origin at `center`, scaled so that `bounds` lies within ±2.
    pub(crate) fn new(bounds: Option<BoundingBox>, center: Point3<f64>) -> Self {
        let extent = bounds.map_or(0.0, |bounds| {
            (bounds.max - center).sup(&(center - bounds.min)).max()
        });
        // Keeping only the exponent bits rounds the extent down to a power of two.
        let power_of_two = f64::from_bits(extent.to_bits() & f64::INFINITY.to_bits());
        let inv_scale = if power_of_two > 0.0 {
            power_of_two.min(f64::MAX / 2.0)
        } else {
            1.0
        };
        Self {
            center: [center.x, center.y, center.z, center.z],
            scale: inv_scale.recip(),
            inv_scale,
        }
    }

    #[inline]
    pub(super) fn center(&self) -> Point3<f64> {
        Point3::from_slice(&self.center[..3])
    }

    #[inline]
    pub(crate) fn to_bvh_space(&self, point: Point3<f64>) -> Vector3<f64> {
        (point - self.center()) * self.scale
    }

    /// The SIMD version of [`to_bvh_space`](Self::to_bvh_space), rounded to `f32`.
    #[inline(always)]
    pub(crate) fn to_bvh_space_simd<S: Simd>(&self, point: f64x4<S>) -> f32x4<S> {
        let point = (point - f64x4::load_array(point.simd, self.center)) * self.scale;
        point.narrow(point).split().0
    }

    #[inline(always)]
    pub(crate) fn to_source_space_simd<S: Simd>(&self, simd: S, [x, y, z]: [f32; 3]) -> f64x4<S> {
        let point: f32x4<S> = [x, y, z, z].simd_into(simd);
        point.combine(point).widen().0 * self.inv_scale + f64x4::load_array(simd, self.center)
    }

    /// Converts eight points, given as their coordinates on each axis.
    #[inline(always)]
    pub(crate) fn to_source_space8<S: Simd>(
        &self,
        simd: S,
        points: &[[f32; 8]; 3],
    ) -> [f64x8<S>; 3] {
        let mut result = [f64x8::splat(simd, 0.0); 3];
        for axis in 0..3 {
            let values = f32x8::load_array_ref(simd, &points[axis]);
            result[axis] = values.combine(values).widen().0 * self.inv_scale + self.center[axis];
        }
        result
    }

    /// The scalar version of [`to_source_space_simd`](Self::to_source_space_simd).
    #[inline]
    pub(crate) fn to_source_space(&self, point: [f32; 3]) -> Point3<f64> {
        self.center() + Vector3::from(point.map(f64::from)) * self.inv_scale
    }

    /// Returns whether a point converts to `f32` in BVH space and back without any change.
    #[inline]
    pub(crate) fn round_trips(&self, point: Point3<f64>) -> bool {
        self.to_source_space(self.to_bvh_space(point).map(|x| x as f32).into()) == point
    }

    pub(super) fn to_source_area(&self, area: f64) -> f64 {
        area * self.inv_scale * self.inv_scale
    }

    /// Returns whether a source-space AABB lies within ±2, as the items do after a build.
    pub(crate) fn fits(&self, bounds: &BoundingBox) -> bool {
        let corners = [bounds.min, bounds.max];
        corners
            .iter()
            .all(|&corner| self.to_bvh_space(corner).amax() <= 2.0)
    }

    /// Returns the source-space AABB that every item must stay inside.
    pub(crate) fn max_bounds(&self) -> BoundingBox {
        let half_size = Vector3::repeat(MAX_COORDINATE * self.inv_scale);
        BoundingBox {
            min: self.center() - half_size,
            max: self.center() + half_size,
        }
    }

    /// Converts a source-space AABB to BVH space, rounding outward.
    #[inline]
    pub(crate) fn to_aabb32(&self, bounds: &BoundingBox) -> Aabb32 {
        let corner = |point, outward: f32| {
            let corner = self.to_bvh_space(point);
            [corner.x, corner.y, corner.z, 0.0]
                .map(|x| x as f32)
                .map(|x| x + x.abs() * outward)
        };
        Aabb32 {
            min: corner(bounds.min, -RELATIVE_PADDING),
            max: corner(bounds.max, RELATIVE_PADDING),
        }
    }
}

/// Returns the mean of the points, or the origin if there are none.
pub(crate) fn centroid(points: impl Iterator<Item = Point3<f64>> + Clone) -> Point3<f64> {
    // Weight each point before summing, so that the sum cannot overflow.
    let weight = (points.clone().count() as f64).recip();
    let weighted = points.map(|point| point.coords * weight);
    weighted.sum::<Vector3<f64>>().into()
}

/// Returns whether `origin` is close enough to a cluster for `f32` to resolve the cluster's items.
pub(crate) fn is_near_cluster(origin: Point3<f64>, cluster: &Cluster) -> bool {
    cluster.cube(MAX_ORIGIN_RADII).contains(origin)
}

/// An AABB in BVH space. Each corner has a fourth lane so that it fills a SIMD register.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Aabb32 {
    pub(crate) min: [f32; 4],
    pub(crate) max: [f32; 4],
}

impl Aabb32 {
    pub(crate) const EMPTY: Self = Self {
        min: [f32::INFINITY; 4],
        max: [f32::NEG_INFINITY; 4],
    };

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            min: array::from_fn(|axis| fast_min(self.min[axis], other.min[axis])),
            max: array::from_fn(|axis| fast_max(self.max[axis], other.max[axis])),
        }
    }

    #[inline]
    pub(super) fn contains(&self, other: &Self) -> bool {
        let contains_on =
            |axis: usize| (self.min[axis] <= other.min[axis]) & (other.max[axis] <= self.max[axis]);
        contains_on(0) & contains_on(1) & contains_on(2)
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    #[inline]
    pub(super) fn is_within_max_bounds(&self) -> bool {
        let min = [-MAX_COORDINATE as f32; 4];
        let max = [MAX_COORDINATE as f32; 4];
        Self { min, max }.contains(self)
    }

    #[inline]
    pub(super) fn extent(&self, axis: usize) -> f32 {
        self.max[axis] - self.min[axis]
    }

    /// Returns twice the centre. This is enough for sorting AABBs, and saves a multiplication.
    #[inline]
    pub(super) fn doubled_center(&self) -> [f32; 4] {
        array::from_fn(|axis| self.min[axis] + self.max[axis])
    }

    /// Returns half the surface area, which is proportional to the chance that a random ray hits
    /// the AABB.
    #[inline]
    pub(super) fn half_area(&self) -> f32 {
        self.extent(0) * (self.extent(1) + self.extent(2)) + self.extent(1) * self.extent(2)
    }
}
