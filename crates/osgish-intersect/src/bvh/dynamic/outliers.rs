//! The dynamic BVH's *outliers*: the items that are outside its [`Extent`](super::Extent), and are
//! kept in a separate `f64` BVH.

use osgish_core::BoundingBox;

use super::DynamicBvh;
use crate::bvh::OutlierBvh;
use crate::parallel::BuildPool;
use crate::segment::padded_world_aabb;

/// The number of items that may leave the BVH's bounds before those bounds grow.
///
/// A few runaway items should not stretch the nodes above them. But the outliers' BVH is rebuilt
/// whenever one of them moves, so a scene that is spreading out must not fill it.
const MAX_STRAYS: usize = 16;

impl DynamicBvh {
    /// Grows the bounds around an item that is outside them, if many items have left them and this
    /// one is not too far away. Returns whether the item can now be an inlier.
    #[cold]
    pub(super) fn try_grow(&mut self, bounds: &BoundingBox) -> bool {
        let should_grow = self.outlier_aabbs.len() >= self.quality.built_outliers + MAX_STRAYS
            && self.extent.inlier_region.contains_box(bounds);
        if should_grow {
            self.extent.grow(bounds);
            self.quality.is_rebuild_due = true;
        }
        should_grow
    }

    /// Sets the AABB of an outlier, or removes the outlier if `bounds` is `None`.
    #[cold]
    pub(super) fn set_outlier(&mut self, item: usize, bounds: Option<BoundingBox>) {
        let previous = match bounds {
            Some(bounds) => self.outlier_aabbs.insert(item as u32, bounds),
            None => self.outlier_aabbs.remove(&(item as u32)),
        };
        if previous != bounds {
            self.outliers = OutlierBvh::default();
            self.reserve_id(item);
        }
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
