//! The part of space that the dynamic BVH's `f32` nodes can cover.
//!
//! An *outlier* is an item so far from the bulk of the items (their [`Cluster`]) that one `f32` BVH
//! cannot hold them all accurately. All other items are *inliers*.

use fearless_simd::{f64x4, prelude::*};
use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::Cluster;

use crate::bvh::{Aabb32, BvhSpace, PaddedRay, RELATIVE_PADDING, centroid, is_near_cluster};
use crate::segment::LineSegment;

/// The first of two limits on an inlier's distance from the cluster's centre, as a multiple of the
/// cluster's radius.
///
/// To cover rounding error, rays are padded in proportion to the extent of the BVH. That padding
/// must stay small compared with an item, so the extent is limited. When the BVH is built, an item
/// becomes an outlier only if it is beyond both this limit and [`MAX_INLIER_ITEM_SIZES`].
const MAX_INLIER_RADII: f64 = 4096.0;

/// The second limit on the distance of an inlier, in multiples of the size of a typical item.
const MAX_INLIER_ITEM_SIZES: f64 = (1 << 26) as f64;

/// The coordinates of a dynamic BVH's nodes, and the bounds that its inliers must stay inside.
///
/// The bounds can grow without a change to any node. *Source space* is the items' `f64` space.
#[derive(Debug)]
pub(crate) struct Extent {
    /// The space in which the nodes store their AABBs.
    pub(crate) space: BvhSpace,
    /// The largest absolute coordinate of [`max_bounds`](Self::max_bounds).
    pub(crate) magnitude: f64,
    /// A space with the same origin as `space`, whose maximum bounds contain every inlier.
    grown_space: BvhSpace,
    /// The ratio of the size of `grown_space` to that of `space`, which is a power of two.
    growth: f32,
    /// The source-space region beyond which the bounds never grow.
    pub(super) inlier_region: BoundingBox,
}

impl Extent {
    /// Returns an extent that is scaled to cover the inliers, with its origin near their cluster.
    pub(super) fn fit(
        inliers: impl Iterator<Item = BoundingBox> + Clone,
        cluster: &Cluster,
    ) -> Self {
        let center = centroid(inliers.clone().map(|bounds| bounds.center()));
        let space = match inliers.reduce(BoundingBox::union) {
            // Every item is an outlier. The space must still cover the cluster, because an infinite
            // ray is cast as a segment whose length is derived from the space's size.
            None => BvhSpace::new(Some(cluster.cube(1.0)), cluster.center),
            bounds if is_near_cluster(center, cluster) => BvhSpace::new(bounds, center),
            bounds => BvhSpace::new(bounds, cluster.center),
        };
        Self::new(space, inlier_region(cluster))
    }

    /// Returns the extent of a BVH that has never had any items.
    pub(super) fn empty() -> Self {
        let space = BvhSpace::new(None, Point3::origin());
        let region = space.max_bounds();
        Self::new(space, region)
    }

    fn new(space: BvhSpace, inlier_region: BoundingBox) -> Self {
        Self {
            magnitude: space.max_bounds().magnitudes().max(),
            grown_space: space.clone(),
            space,
            growth: 1.0,
            inlier_region,
        }
    }

    /// Returns a source-space AABB that contains every inlier.
    pub(crate) fn max_bounds(&self) -> BoundingBox {
        self.grown_space.max_bounds()
    }

    /// Returns whether an AABB in the nodes' space is within [`max_bounds`](Self::max_bounds).
    #[inline]
    pub(super) fn contains(&self, bounds: Aabb32) -> bool {
        scaled(bounds, self.growth.recip()).is_within_max_bounds()
    }

    /// The SIMD version of [`BvhSpace::to_aabb32`], for the nodes' space. The corners' fourth lanes
    /// are meaningless.
    #[inline(always)]
    pub(crate) fn to_aabb32_simd<S: Simd>(&self, min: f64x4<S>, max: f64x4<S>) -> Aabb32 {
        let min = self.space.to_bvh_space_simd(min);
        let max = self.space.to_bvh_space_simd(max);
        Aabb32 {
            min: *(min - min.abs() * RELATIVE_PADDING),
            max: *(max + max.abs() * RELATIVE_PADDING),
        }
    }

    /// Grows the bounds so that they contain a source-space AABB, with room for it to move.
    pub(super) fn grow(&mut self, bounds: &BoundingBox) {
        let space = BvhSpace::new(Some(*bounds), self.space.center());
        if space.inv_scale > self.grown_space.inv_scale {
            self.growth = (space.inv_scale * self.space.scale) as f32;
            self.magnitude = space.max_bounds().magnitudes().max();
            self.grown_space = space;
        }
    }

    /// Makes the grown space the nodes' space. Returns the factor by which to [scale](scaled) the
    /// AABBs that are still in the old space.
    pub(super) fn rescale(&mut self) -> f32 {
        let factor = self.growth.recip();
        *self = Self::new(self.grown_space.clone(), self.inlier_region);
        factor
    }

    /// Converts a source-space segment to a ray in the nodes' space, padded by `margin`. Returns
    /// `None` if the segment cannot hit any inlier.
    #[inline(always)]
    pub(crate) fn padded_ray<S: Simd>(
        &self,
        simd: S,
        segment: &LineSegment,
        margin: f64,
    ) -> Option<PaddedRay<S>> {
        let endpoints = segment.simd_endpoints(simd);
        if let Some(ray) = PaddedRay::try_new_fast(&self.space, endpoints, margin) {
            return Some(ray);
        }
        let margin = Vector3::repeat(margin);
        let mut ray = PaddedRay::new_clipped(simd, &self.grown_space, segment, margin)?;
        ray.origin *= self.growth;
        ray.direction *= self.growth;
        ray.padding *= self.growth;
        Some(ray)
    }
}

/// Returns the region that an AABB must lie inside to be an inlier.
pub(super) fn inlier_region(cluster: &Cluster) -> BoundingBox {
    let radius = cluster
        .radius
        .max(cluster.item_size * MAX_INLIER_ITEM_SIZES / MAX_INLIER_RADII);
    Cluster { radius, ..*cluster }.cube(MAX_INLIER_RADII)
}

/// Scales an AABB by a power of two, which is exact. The corners' fourth lanes are unchanged.
#[inline]
pub(super) fn scaled(bounds: Aabb32, factor: f32) -> Aabb32 {
    let scale = |[x, y, z, w]: [f32; 4]| [x * factor, y * factor, z * factor, w];
    Aabb32 {
        min: scale(bounds.min),
        max: scale(bounds.max),
    }
}

/// Converts an AABB from a BVH's space to source space.
pub(super) fn to_source_aabb(space: &BvhSpace, bounds: Aabb32) -> BoundingBox {
    let corner = |[x, y, z, _]: [f32; 4]| space.to_source_space([x, y, z]);
    BoundingBox {
        min: corner(bounds.min),
        max: corner(bounds.max),
    }
}
