//! The dynamic BVH's outliers: deciding which items are outliers, and maintaining their BVH.
//!
//! An *outlier* is an item so far from the bulk of the items (their [`Cluster`]) that one `f32` BVH
//! cannot hold them all accurately. All other items are *inliers*.

use osgish_core::BoundingBox;
use osgish_core::internal::Cluster;

use super::DynamicBvh;
use crate::bvh::{BvhSpace, OutlierBvh, centroid, is_near_cluster};
use crate::parallel::BuildPool;
use crate::segment::padded_world_aabb;

/// The first of two limits on an inlier's distance from the cluster's centre, as a multiple of the
/// cluster's radius.
///
/// To cover rounding error, rays are padded in proportion to the extent of the BVH. That padding
/// must stay small compared with an item, so the extent is limited. When the BVH is built, an item
/// becomes an outlier only if it is beyond both this limit and [`MAX_INLIER_ITEM_SIZES`].
const MAX_INLIER_RADII: f64 = 4096.0;

/// The second limit on the distance of an inlier, in multiples of the size of a typical item.
const MAX_INLIER_ITEM_SIZES: f64 = (1 << 26) as f64;

impl DynamicBvh {
    /// Sets the AABB of an outlier, or removes the outlier if `bounds` is `None`.
    #[cold]
    pub(super) fn set_outlier(&mut self, item: usize, bounds: Option<BoundingBox>) {
        let previous = match bounds {
            Some(bounds) => self.outlier_aabbs.insert(item as u32, bounds),
            None => self.outlier_aabbs.remove(&(item as u32)),
        };
        if previous != bounds {
            self.outliers = OutlierBvh::default();
        }
        self.needs_rebuild |= self.outlier_aabbs.len() > self.max_outliers;
    }

    /// Rebuilds the outlier BVH if the outliers have changed.
    pub(super) fn rebuild_outlier_bvh(&mut self) {
        if self.outliers.is_empty() && !self.outlier_aabbs.is_empty() {
            let aabbs: Vec<_> = self
                .outlier_aabbs
                .iter()
                .map(|(&item, bounds)| (item, padded_world_aabb(bounds)))
                .collect();
            self.outliers = BuildPool::install(aabbs.len(), |pool| OutlierBvh::build(&aabbs, pool));
        }
    }
}

/// Returns the region that an AABB must lie inside to be an inlier.
pub(super) fn inlier_region(cluster: &Cluster) -> BoundingBox {
    let radius = cluster
        .radius
        .max(cluster.item_size * MAX_INLIER_ITEM_SIZES / MAX_INLIER_RADII);
    Cluster { radius, ..*cluster }.cube(MAX_INLIER_RADII)
}

/// Returns the space in which the `f32` BVH stores its coordinates. The space is scaled to cover
/// the inliers, and has its origin near their cluster.
pub(super) fn fit_space(
    inliers: impl Iterator<Item = BoundingBox> + Clone,
    cluster: &Cluster,
) -> BvhSpace {
    let center = centroid(inliers.clone().map(|bounds| bounds.center()));
    match inliers.reduce(BoundingBox::union) {
        // Every item is an outlier. The space must still cover the cluster, because an infinite ray
        // is cast as a segment whose length is derived from the space's size.
        None => BvhSpace::new(Some(cluster.cube(1.0)), cluster.center),
        bounds if is_near_cluster(center, cluster) => BvhSpace::new(bounds, center),
        bounds => BvhSpace::new(bounds, cluster.center),
    }
}
