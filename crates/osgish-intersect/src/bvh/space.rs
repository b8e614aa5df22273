//! Boxes are `f32`, in a frame of about unit size whose origin is amid the items. Wherever a model
//! lies, and however vast the ground or sky around it, `f32` then has its digits where they count.

use std::array;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x4, f64x4, prelude::*};
use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::Cluster;

use crate::simd::{fast_max, fast_min};

/// What a box's planes and a ray's origin are moved outward by, for each unit of their own
/// coordinates: over twice the sum of all the roundings in the box test.
pub(crate) const RELATIVE_PADDING: f32 = 8.0 * f32::EPSILON;

/// Items start out within 2 of the frame's origin, and must stay within this.
const MAX_COORDINATE: f64 = 4.0;

/// A frame's origin may be this many radii from the centre of its items' cluster.
const MAX_ORIGIN_RADII: f64 = 128.0;

/// From the items' coordinates to the tree's.
#[derive(Clone, Debug)]
pub(crate) struct BvhSpace {
    pub(super) center: [f64; 4],
    /// A power of two, which rounds nothing.
    pub(super) scale: f64,
    pub(super) inv_scale: f64,
}

impl BvhSpace {
    /// For items within `bounds` that lie mostly about `center`.
    pub(crate) fn new(bounds: Option<BoundingBox>, center: Point3<f64>) -> Self {
        let extent = bounds.map_or(0.0, |all| (all.max - center).sup(&(center - all.min)).max());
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

    #[inline(always)]
    pub(crate) fn to_source_space_simd<S: Simd>(&self, simd: S, [x, y, z]: [f32; 3]) -> f64x4<S> {
        let point: f32x4<S> = [x, y, z, z].simd_into(simd);
        point.combine(point).widen().0 * self.inv_scale + f64x4::load_array(simd, self.center)
    }

    /// The same, for callers outside the kernels.
    #[inline]
    pub(crate) fn to_source_space(&self, point: [f32; 3]) -> Point3<f64> {
        self.center() + Vector3::from(point.map(f64::from)) * self.inv_scale
    }

    /// Whether a point comes back from the tree's `f32` with every digit.
    #[inline]
    pub(crate) fn round_trips(&self, point: Point3<f64>) -> bool {
        self.to_source_space(self.to_bvh_space(point).map(|x| x as f32).into()) == point
    }

    /// The box that the items must stay in.
    pub(crate) fn max_bounds(&self) -> BoundingBox {
        let half = Vector3::repeat(MAX_COORDINATE * self.inv_scale);
        BoundingBox {
            min: self.center() - half,
            max: self.center() + half,
        }
    }

    /// The box in this frame, rounded outward.
    #[inline]
    pub(super) fn to_aabb32(&self, bounds: &BoundingBox) -> Aabb32 {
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

/// The mean of some points; the origin if there are none.
pub(crate) fn centroid(points: impl Iterator<Item = Point3<f64>> + Clone) -> Point3<f64> {
    let share = (points.clone().count() as f64).recip();
    let shares = points.map(|point| point.coords * share);
    shares.sum::<Vector3<f64>>().into()
}

/// Returns whether a frame's origin is near enough to most items for `f32` to tell them apart.
pub(crate) fn is_near_cluster(origin: Point3<f64>, cluster: &Cluster) -> bool {
    cluster.cube(MAX_ORIGIN_RADII).contains(origin)
}

/// A box in a tree's frame. The fourth numbers only make each corner one vector register.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Aabb32 {
    pub(super) min: [f32; 4],
    pub(super) max: [f32; 4],
}

impl Aabb32 {
    pub(super) const EMPTY: Self = Self {
        min: [f32::INFINITY; 4],
        max: [f32::NEG_INFINITY; 4],
    };

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            min: array::from_fn(|i| fast_min(self.min[i], other.min[i])),
            max: array::from_fn(|i| fast_max(self.max[i], other.max[i])),
        }
    }

    #[inline]
    pub(super) fn contains(&self, other: &Self) -> bool {
        let holds = |i: usize| (self.min[i] <= other.min[i]) & (other.max[i] <= self.max[i]);
        holds(0) & holds(1) & holds(2)
    }

    #[inline]
    pub(super) fn is_within_max_bounds(&self) -> bool {
        let (min, max) = ([-MAX_COORDINATE as f32; 4], [MAX_COORDINATE as f32; 4]);
        Self { min, max }.contains(self)
    }

    #[inline]
    pub(super) fn extent(&self, axis: usize) -> f32 {
        self.max[axis] - self.min[axis]
    }

    #[inline]
    pub(super) fn doubled_center(&self) -> [f32; 4] {
        array::from_fn(|axis| self.min[axis] + self.max[axis])
    }

    /// Half the surface, to which the chance of being hit is proportional.
    #[inline]
    pub(super) fn half_area(&self) -> f32 {
        self.extent(0) * (self.extent(1) + self.extent(2)) + self.extent(1) * self.extent(2)
    }
}
