//! Decides when edits have degraded the dynamic BVH enough for a rebuild.

use super::{DynamicBvh, NodeLinks};

/// The largest total area of the nodes, as a multiple of the area as built.
const MAX_AREA_RATIO: f64 = 1.25;

/// The limit that applies instead until there have been as many insertions as items. It keeps
/// rebuilds rare, unless the BVH is decaying fast.
const MAX_EARLY_AREA_RATIO: f64 = 1.5;

/// The smallest total area. Below it, the items have drawn so far together that the area as built
/// says nothing any more.
const MIN_AREA_RATIO: f64 = 0.75;

/// The number of nodes whose areas are measured for each insertion.
const NODES_PER_INSERTION: usize = 4;

/// A rebuild is due when the outliers exceed twice their number at the last build, plus one for
/// every this many items. So many new outliers suggest that the whole scene is moving away.
const MIN_ITEMS_PER_NEW_OUTLIER: usize = 256;

/// The state of a BVH as built, and the progress in measuring its present area.
#[derive(Debug, Default)]
pub(super) struct Quality {
    pub(super) is_rebuild_due: bool,
    /// Half the total surface area of the nodes below the root.
    pub(super) built_area: f64,
    pub(super) built_outliers: usize,
    built_inliers: usize,
    /// The number of insertions since the build.
    insertion_count: usize,
    /// The number of nodes whose areas are in `measured_area`.
    measured_count: usize,
    measured_area: f64,
}

impl Quality {
    /// Records the numbers of items in a BVH that has just been built.
    pub(super) fn start(&mut self, inlier_count: usize, outlier_count: usize) {
        self.built_inliers = inlier_count;
        self.built_outliers = outlier_count;
    }
}

impl DynamicBvh {
    /// Returns whether a rebuild is due after a batch of edits. Each insertion measures the areas
    /// of a few more nodes, so that no batch has to visit all the nodes.
    pub(super) fn check_quality(&mut self, insertion_count: usize) -> bool {
        let quality = &mut self.quality;
        let max_outliers = 2 * quality.built_outliers
            + (quality.built_inliers + quality.built_outliers) / MIN_ITEMS_PER_NEW_OUTLIER;
        quality.is_rebuild_due |= self.outlier_aabbs.len() > max_outliers
            || 2 * self.inlier_count < quality.built_inliers;

        quality.insertion_count += insertion_count;
        let node_count = NODES_PER_INSERTION * insertion_count;
        let end = self.links.len().min(quality.measured_count + node_count);
        quality.measured_area += total_area(&self.links[quality.measured_count..end]);
        quality.measured_count = end;
        if end == self.links.len() {
            let max_ratio = if quality.insertion_count < quality.built_inliers {
                MAX_EARLY_AREA_RATIO
            } else {
                MAX_AREA_RATIO
            };
            let allowed = MIN_AREA_RATIO * quality.built_area..=max_ratio * quality.built_area;
            quality.is_rebuild_due |= !allowed.contains(&quality.measured_area);
            quality.measured_count = 0;
            quality.measured_area = 0.0;
        }
        quality.is_rebuild_due
    }
}

/// Returns half the total surface area of those nodes that have a parent.
pub(super) fn total_area(links: &[NodeLinks]) -> f64 {
    let attached = links.iter().filter(|links| links.parent_location.is_some());
    attached
        .map(|links| f64::from(links.bounds.half_area()))
        .sum()
}
