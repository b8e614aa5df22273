//! Builds a dynamic BVH in one go, and grafts the output of the static builder into it.

use std::mem;

use osgish_core::BoundingBox;
use osgish_core::internal::{Cluster, Sample};

use super::extent::{Extent, inlier_region, to_source_aabb};
use super::insert::ChildEntry;
use super::{DynamicBvh, NodeLinks};
use crate::bvh::{BuiltBvh, BvhSpace, ChildRef, PrimRef};
use crate::parallel::BuildPool;

impl DynamicBvh {
    /// Replaces the BVH with a new one over its present items and `more_items`.
    pub(super) fn build_now(
        &mut self,
        more_items: &[u32],
        aabb_of: &impl Fn(u32) -> Option<BoundingBox>,
    ) {
        // The table of locations is reused, because the IDs may be far larger than their number.
        let mut ids: Vec<u32> = self.nodes.iter().flat_map(Self::items_in).collect();
        let mut item_locations = mem::take(&mut self.item_locations);
        for &id in &ids {
            item_locations[id as usize] = None;
        }
        ids.extend(self.outlier_aabbs.keys().chain(more_items));
        ids.sort_unstable();
        ids.dedup();
        let mut aabbs = Vec::with_capacity(ids.len());
        aabbs.extend(ids.into_iter().filter_map(|id| Some((id, aabb_of(id)?))));

        *self = self.successor_for(&aabbs, aabbs.len());
        self.item_locations = item_locations;
        let mut items = Vec::with_capacity(aabbs.len());
        for (id, bounds) in &aabbs {
            items.extend(self.admit(*id, bounds));
        }
        let root = BuildPool::install(items.len(), |pool| self.graft(&mut items, pool));
        self.finish_build(root);
        self.prepare_traversal();
    }

    /// Returns a BVH without nodes that has this one's settings, and whose space is fitted to
    /// `aabbs`. They may be only a sample of the `item_count` items.
    pub(super) fn successor_for(&self, aabbs: &[(u32, BoundingBox)], item_count: usize) -> Self {
        // An item that covers all of space must be an outlier, even if most items do.
        let cluster = Cluster::from_items(aabbs.iter(), |(_, bounds)| {
            Some(Sample::from_box(bounds)).filter(|sample| sample.size.is_finite())
        });
        let region = inlier_region(&cluster);
        let inliers = aabbs
            .iter()
            .map(|(_, bounds)| *bounds)
            .filter(|bounds| region.contains_box(bounds));
        // Reserve room for the nodes that edits will add, so that no edit has to copy them all.
        let node_capacity = item_count / 2 + 1;
        Self {
            extent: Extent::fit(inliers, &cluster),
            nodes: Vec::with_capacity(node_capacity),
            links: Vec::with_capacity(node_capacity),
            allows_strays: self.allows_strays,
            ..Self::new()
        }
    }

    /// Takes an item into a BVH that is being built. Returns the builder's input for an inlier, and
    /// `None` for an outlier.
    #[inline]
    pub(super) fn admit(&mut self, id: u32, bounds: &BoundingBox) -> Option<PrimRef> {
        if !self.extent.inlier_region.contains_box(bounds) {
            self.set_outlier(id as usize, Some(*bounds));
            return None;
        }
        self.inlier_count += 1;
        let leaf = ChildRef::leaf(id as usize);
        Some(PrimRef::new(&self.extent.space, bounds, leaf.0.into()))
    }

    /// Builds a subtree, and returns its root, which has no parent yet. The ID of each of `items`
    /// is a [`ChildRef`]: either a leaf, or the root of an earlier subtree.
    pub(super) fn graft(&mut self, items: &mut [PrimRef], pool: BuildPool) -> Option<ChildEntry> {
        let built = BuiltBvh::build::<1>(items, pool);
        let first_node = self.nodes.len();
        let renumber = |child: ChildRef| {
            if child.is_node() {
                ChildRef::node(first_node + child.index())
            } else {
                ChildRef(items[child.index()].id() as u32)
            }
        };
        self.nodes.extend_from_slice(&built.nodes);
        self.links.extend(built.nodes.iter().map(|node| NodeLinks {
            is_from_build: true,
            ..NodeLinks::new(node.aabb())
        }));
        for (index, node) in (first_node..).zip(built.nodes.iter()) {
            for lane in node.used_lanes() {
                let child = renumber(node.children[lane]);
                let bounds = node.child_aabb(lane);
                self.attach_child(index, lane, child, bounds);
                if child.is_node() {
                    self.quality.built_area += f64::from(bounds.half_area());
                }
            }
        }

        let first_item = items.first()?;
        let bounds = self.links.get(first_node).map(|links| links.bounds);
        Some((renumber(built.root), bounds.unwrap_or(first_item.0)))
    }

    /// Sets the root, after which the BVH can be edited.
    pub(super) fn finish_build(&mut self, root: Option<ChildEntry>) {
        // Insertion starts at the root, so the root must be an inner node even with fewer than two
        // items.
        match root {
            Some((child, _)) if child.is_node() => self.root = child.index(),
            only_item => {
                self.root = self.allocate_node();
                if let Some((leaf, bounds)) = only_item {
                    self.insert(self.root, leaf, bounds);
                }
            }
        }
        self.quality
            .start(self.inlier_count, self.outlier_aabbs.len());
    }
}

/// Returns the builder's input for the root of a subtree.
pub(super) fn subtree_item((root, bounds): ChildEntry) -> PrimRef {
    let identity = BvhSpace::new(None, Default::default());
    PrimRef::new(&identity, &to_source_aabb(&identity, bounds), root.0.into())
}
