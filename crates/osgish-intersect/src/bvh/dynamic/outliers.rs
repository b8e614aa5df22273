//! Choosing the items that are too far out for the `f32` tree, and keeping their own BVH up to date.

use osgish_core::BoundingBox;
use osgish_core::internal::Cluster;

use super::MovingBvh;
use crate::bvh::{Frame, OutlierBvh, is_amid, mean};
use crate::parallel::Crew;
use crate::segment::padded_world_box;

/// A build treats an item as an outlier if it is farther from the cluster's centre than both of
/// these. The tree's margin grows with its room, and must stay small beside an item.
const MAX_INLIER_RADII: f64 = 4096.0;
const MAX_INLIER_ITEM_SIZES: f64 = (1 << 26) as f64;

impl MovingBvh {
    /// Gives an outlier its box or, with `None`, drops it.
    #[cold]
    pub(super) fn set_outlier(&mut self, item: usize, bounds: Option<BoundingBox>) {
        let previous = match bounds {
            Some(bounds) => self.outlier_boxes.insert(item as u32, bounds),
            None => self.outlier_boxes.remove(&(item as u32)),
        };
        if previous != bounds {
            self.outliers = OutlierBvh::default();
        }
        self.is_spoiled |= self.outlier_boxes.len() > self.max_outliers;
    }

    /// Builds the BVH over the outliers again, if they have changed.
    pub(super) fn index_outliers(&mut self) {
        if self.outliers.is_empty() && !self.outlier_boxes.is_empty() {
            let boxes: Vec<_> = self
                .outlier_boxes
                .iter()
                .map(|(&item, bounds)| (item, padded_world_box(bounds)))
                .collect();
            self.outliers = Crew::hire(boxes.len(), |crew| OutlierBvh::build(&boxes, crew));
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
pub(super) fn fit_frame(
    inliers: impl Iterator<Item = BoundingBox> + Clone,
    cluster: &Cluster,
) -> Frame {
    let center = mean(inliers.clone().map(|bounds| bounds.center()));
    match inliers.reduce(BoundingBox::union) {
        // Rays take their first length from the room, so it covers the near part of the outliers.
        None => Frame::new(Some(cluster.cube(1.0)), cluster.center),
        bounds if is_amid(center, cluster) => Frame::new(bounds, center),
        bounds => Frame::new(bounds, cluster.center),
    }
}
