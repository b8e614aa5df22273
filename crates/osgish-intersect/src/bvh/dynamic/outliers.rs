//! Choosing the items that are too far out for the `f32` tree, and keeping their own BVH up to date.

use osgish_core::BoundingBox;
use osgish_core::internal::Cluster;

use super::DynamicBvh;
use crate::bvh::{BvhSpace, OutlierBvh, centroid, is_near_cluster};
use crate::parallel::BuildPool;
use crate::segment::padded_world_aabb;

/// A build treats an item as an outlier if it is farther from the cluster's centre than both of
/// these. The tree's margin grows with its room, and must stay small beside an item.
const MAX_INLIER_RADII: f64 = 4096.0;
const MAX_INLIER_ITEM_SIZES: f64 = (1 << 26) as f64;

impl DynamicBvh {
    /// Gives an outlier its box or, with `None`, drops it.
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

    /// Builds the BVH over the outliers again, if they have changed.
    pub(super) fn rebuild_outlier_bvh(&mut self) {
        if self.outliers.is_empty() && !self.outlier_aabbs.is_empty() {
            let boxes: Vec<_> = self
                .outlier_aabbs
                .iter()
                .map(|(&item, bounds)| (item, padded_world_aabb(bounds)))
                .collect();
            self.outliers = BuildPool::install(boxes.len(), |pool| OutlierBvh::build(&boxes, pool));
        }
    }
}

/// Returns the region outside which a box is an outlier.
pub(super) fn inlier_region(cluster: &Cluster) -> BoundingBox {
    let radius = cluster
        .radius
        .max(cluster.item_size * MAX_INLIER_ITEM_SIZES / MAX_INLIER_RADII);
    Cluster { radius, ..*cluster }.cube(MAX_INLIER_RADII)
}

/// Returns a frame for the inliers.
pub(super) fn fit_space(
    inliers: impl Iterator<Item = BoundingBox> + Clone,
    cluster: &Cluster,
) -> BvhSpace {
    let center = centroid(inliers.clone().map(|bounds| bounds.center()));
    match inliers.reduce(BoundingBox::union) {
        // Rays take their first length from the room, so it covers the near part of the outliers.
        None => BvhSpace::new(Some(cluster.cube(1.0)), cluster.center),
        bounds if is_near_cluster(center, cluster) => BvhSpace::new(bounds, center),
        bounds => BvhSpace::new(bounds, cluster.center),
    }
}
