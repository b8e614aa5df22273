//! The dynamic BVH's *outliers*: the items that are outside its [`Extent`](super::Extent), and are
//! kept in a separate `f64` BVH.

use osgish_core::BoundingBox;

use super::DynamicBvh;
use crate::segment::padded_world_aabb;

/// The number of *strays*, the items that may leave the BVH's bounds before those bounds grow.
///
/// A few runaway items should not stretch the nodes above them. But the outliers' BVH is slower to
/// traverse, so a scene that is spreading out must not fill it.
const MAX_STRAYS: usize = 16;

impl DynamicBvh {
    /// Creates an empty BVH whose bounds grow as soon as an item leaves them. Only the items that
    /// are too far away for `f32` become outliers.
    pub(crate) fn without_strays() -> Self {
        Self {
            allows_strays: false,
            ..Self::new()
        }
    }

    /// Grows the bounds around an item that is outside them, if no more strays are allowed and the
    /// item is not too far away. Returns whether the item can now be an inlier.
    #[cold]
    pub(super) fn try_grow(&mut self, bounds: &BoundingBox) -> bool {
        let may_stray = self.allows_strays
            && self.outlier_aabbs.len() < self.quality.built_outliers + MAX_STRAYS;
        let should_grow = !may_stray && self.extent.inlier_region.contains_box(bounds);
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
            self.changed_outliers.push(item as u32);
            self.reserve_id(item);
        }
    }

    /// Applies the changes to the outliers to their BVH.
    pub(super) fn update_outlier_bvh(&mut self) {
        if self.changed_outliers.is_empty() {
            return;
        }
        self.changed_outliers.sort_unstable();
        self.changed_outliers.dedup();
        let change = |item| (item, self.outlier_aabbs.get(&item).map(padded_world_aabb));
        self.outliers
            .update(self.changed_outliers.drain(..).map(change));
    }
}
