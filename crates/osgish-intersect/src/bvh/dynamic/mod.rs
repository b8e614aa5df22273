//! A dynamic BVH, in which adding, moving or removing an item costs about O(log n).
//!
//! The TLAS calls [`DynamicBvh::insert_or_update`] and [`DynamicBvh::remove`] for each change, and
//! then [`DynamicBvh::commit`]. There are three levels of repair:
//!
//! - An item that moves a little only enlarges the AABBs of its ancestors ([`refit`]).
//! - An item that moves far is removed, and reinserted where it adds the least area ([`insert`]).
//! - When edits have increased the total area too much, `commit` reports that a rebuild is due.
//!
//! Items that are too far away for the BVH's [`f32` coordinates](BvhSpace) are *outliers*, and are
//! kept in a separate [`OutlierBvh`] ([`outliers`]). All other items are *inliers*.

mod insert;
mod outliers;
mod refit;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use fearless_simd::Simd;
use osgish_core::BoundingBox;
use osgish_core::internal::{Cluster, Sample};

use super::{Aabb32, BuiltBvh, Bvh, Bvh8Node, BvhSpace, ChildRef, OutlierBvh, PrimRef};
use crate::parallel::BuildPool;
use outliers::{fit_space, inlier_region};

/// A moved item is reinserted if it would enlarge its node beyond this multiple of the node's
/// [`reference_area`](NodeLinks::reference_area).
const REINSERT_AREA_RATIO: f32 = 1.25;

/// The BVH is rebuilt when the total area of its nodes exceeds this multiple of the area as built.
/// The area is checked only after a number of insertions.
const REBUILD_AREA_RATIO: f64 = 1.25;

/// A divisor in the limit on outliers. Each build sets the limit to `2 * outliers + items /
/// MIN_ITEMS_PER_NEW_OUTLIER`. The BVH is rebuilt when the number of outliers later exceeds that
/// limit.
///
/// An item becomes an outlier when it leaves [`BvhSpace::max_bounds`], even if it is only just
/// outside. If many items have left, the scene is probably growing and needs larger bounds.
const MIN_ITEMS_PER_NEW_OUTLIER: usize = 256;

/// An editable BVH with one item per leaf. A leaf's index is the ID of its item.
#[derive(Debug)]
pub(crate) struct DynamicBvh {
    space: BvhSpace,
    /// The largest absolute world coordinate of [`BvhSpace::max_bounds`].
    world_extent: f64,
    /// The starting point of traversal: the highest node with several children, or the only item,
    /// or [`ChildRef::NONE`] if the BVH is empty.
    traversal_root: ChildRef,
    root: usize,
    nodes: Vec<Bvh8Node>,
    /// The editing data of each node, indexed like `nodes`.
    links: Vec<NodeLinks>,
    free_nodes: Vec<usize>,
    /// The node and lane (child slot) of each item, indexed by ID. Outliers and absent items have
    /// `None`.
    item_locations: Vec<Option<ChildLocation>>,
    /// The total area of the nodes just after the build.
    built_area: f64,
    /// The number of insertions left before the total area is next compared with `built_area`.
    insertions_until_check: usize,
    /// Whether the owner must rebuild the BVH. Once this is set, insertions are skipped.
    needs_rebuild: bool,
    outlier_aabbs: BTreeMap<u32, BoundingBox>,
    /// The number of outliers above which the BVH must be rebuilt.
    max_outliers: usize,
    /// The BVH over `outlier_aabbs`. A change clears it, and [`commit`](Self::commit) rebuilds it.
    outliers: OutlierBvh,
}

/// Per-node data that is needed only for edits.
#[derive(Clone, Copy, Debug)]
struct NodeLinks {
    bounds: Aabb32,
    /// `None` for the root and for free nodes.
    parent_location: Option<ChildLocation>,
    /// The node's area when it was created or last received a child. It is the baseline for
    /// [`REINSERT_AREA_RATIO`].
    reference_area: f32,
    /// Whether the SAH build created the node, as opposed to an insertion or a split.
    is_from_build: bool,
}

/// The position of a child in its parent node.
#[derive(Clone, Copy, Debug)]
struct ChildLocation {
    node: u32,
    lane: u8,
}

impl DynamicBvh {
    /// Builds a BVH from each item's ID and world-space AABB.
    pub(crate) fn build(aabbs: &[(u32, BoundingBox)]) -> Self {
        // Separate the outliers from the inliers.
        let cluster =
            Cluster::from_items(aabbs.iter(), |(_, bounds)| Some(Sample::from_box(bounds)));
        let region = inlier_region(&cluster);
        let is_inlier = |(_, bounds): &&(u32, BoundingBox)| region.contains_box(bounds);
        let outliers: Vec<_> = aabbs
            .iter()
            .filter(|item| !is_inlier(item))
            .copied()
            .collect();
        let inliers = || {
            aabbs
                .iter()
                .filter(|item| outliers.is_empty() || is_inlier(item))
        };

        // Build over the inliers. Insertion starts at the root, so the root must be an inner node
        // even with fewer than two items.
        let space = fit_space(inliers().map(|(_, bounds)| *bounds), &cluster);
        let mut items = Vec::with_capacity(aabbs.len());
        items.extend(inliers().map(|(id, bounds)| PrimRef::new(&space, bounds, (*id).into())));
        let built = BuildPool::install(items.len(), |pool| BuiltBvh::build::<1>(&mut items, pool));
        let mut nodes = built.nodes.to_vec();
        if nodes.is_empty() {
            nodes.push(Bvh8Node::empty());
            if let Some(only_item) = items.first() {
                nodes[0].set_child(0, built.root, only_item.0);
            }
        }

        let mut bvh = Self {
            world_extent: space.max_bounds().magnitudes().max(),
            space,
            traversal_root: ChildRef::NONE,
            root: 0,
            links: nodes
                .iter()
                .map(|node| NodeLinks {
                    is_from_build: true,
                    ..NodeLinks::new(node.aabb())
                })
                .collect(),
            nodes,
            free_nodes: Vec::new(),
            item_locations: Vec::new(),
            built_area: 0.0,
            insertions_until_check: items.len(),
            needs_rebuild: false,
            max_outliers: 2 * outliers.len() + aabbs.len() / MIN_ITEMS_PER_NEW_OUTLIER,
            outlier_aabbs: outliers.into_iter().collect(),
            outliers: OutlierBvh::default(),
        };

        // Record each child's location, and renumber the leaves from build order to item IDs.
        for index in 0..bvh.nodes.len() {
            let node = bvh.nodes[index];
            for lane in node.used_lanes() {
                let child = match node.children[lane] {
                    child if child.is_node() => child,
                    leaf => ChildRef::leaf(items[leaf.index()].id() as usize),
                };
                bvh.attach_child(index, lane, child, node.child_aabb(lane));
            }
        }

        bvh.built_area = bvh.total_area();
        bvh.traversal_root = bvh.first_branching_node();
        bvh.rebuild_outlier_bvh();
        bvh
    }

    /// Returns the BVH's `f32` coordinate space, and the largest absolute world coordinate that an
    /// inlier can have.
    #[inline(always)]
    pub(crate) fn space(&self) -> (&BvhSpace, f64) {
        (&self.space, self.world_extent)
    }

    /// Returns a view for traversal. `leaves` is indexed by item ID.
    #[inline(always)]
    pub(crate) fn with_leaves<'a, L>(&'a self, leaves: &'a [L]) -> Bvh<'a, L> {
        Bvh {
            root: self.traversal_root,
            nodes: &self.nodes,
            leaves,
        }
    }

    #[inline(always)]
    pub(crate) fn outliers(&self) -> &OutlierBvh {
        &self.outliers
    }

    /// Prefetches the node that holds an item, ahead of a change to that item.
    #[inline]
    pub(crate) fn prefetch(&self, item: usize) {
        if let Some(Some(location)) = self.item_locations.get(item) {
            self.with_leaves::<()>(&[])
                .prefetch(ChildRef(location.node));
        }
    }

    /// Adds an item, or updates its AABB if it is already present.
    #[inline(always)]
    pub(crate) fn insert_or_update<S: Simd>(&mut self, simd: S, item: usize, bounds: &BoundingBox) {
        let new_aabb = self.space.to_aabb32(bounds);

        // Refit an item that has moved only a little. Remove one that has moved far.
        if let Some(&Some(location)) = self.item_locations.get(item) {
            let NodeLinks {
                bounds: node_aabb,
                reference_area,
                ..
            } = self.links[location.node as usize];
            if node_aabb.contains(&new_aabb)
                || (node_aabb.union(new_aabb).half_area() <= REINSERT_AREA_RATIO * reference_area
                    && new_aabb.is_within_max_bounds())
            {
                self.enlarge_ancestors(location, new_aabb);
                return;
            }
            let parent = self.remove_child(location);
            self.refit_ancestors(parent);
            self.item_locations[item] = None;
        }

        // Insert the item as an outlier or as an inlier.
        if !new_aabb.is_within_max_bounds() {
            self.set_outlier(item, Some(*bounds));
            return;
        }
        if !self.outlier_aabbs.is_empty() {
            self.set_outlier(item, None);
        }
        self.insertions_until_check = self.insertions_until_check.saturating_sub(1);
        if !self.needs_rebuild {
            let node = self.find_insertion_node(simd, new_aabb);
            self.insert(node, ChildRef::leaf(item), new_aabb);
        }
    }

    /// Removes an item. Its ancestors are not refitted, because another item often replaces it.
    #[inline]
    pub(crate) fn remove(&mut self, item: usize) {
        if let Some(location) = self.item_locations.get_mut(item).and_then(Option::take) {
            self.remove_child(location);
        } else if !self.outlier_aabbs.is_empty() {
            self.set_outlier(item, None);
        }
    }

    /// Finishes a batch of edits. Returns `true` if the BVH is ready for traversal, and `false` if
    /// the caller must replace it with a new [`build`](Self::build).
    #[must_use]
    pub(crate) fn commit(&mut self) -> bool {
        if self.insertions_until_check == 0 {
            self.needs_rebuild |= self.total_area() > REBUILD_AREA_RATIO * self.built_area;
            self.insertions_until_check = self.nodes.len();
        }
        self.traversal_root = self.first_branching_node();
        if !self.needs_rebuild {
            self.rebuild_outlier_bvh();
        }
        !self.needs_rebuild
    }

    /// Descends from the root past every node that has only one child.
    fn first_branching_node(&self) -> ChildRef {
        let mut current = ChildRef::node(self.root);
        while current.is_node() {
            let node = &self.nodes[current.index()];
            let mut children = node.used_lanes().map(|lane| node.children[lane]);
            match (children.next(), children.next()) {
                (only, None) => current = only.unwrap_or(ChildRef::NONE),
                _ => break,
            }
        }
        current
    }

    /// Returns half the total surface area of all nodes below the root.
    fn total_area(&self) -> f64 {
        let attached = self
            .links
            .iter()
            .filter(|links| links.parent_location.is_some());
        attached
            .map(|links| f64::from(links.bounds.half_area()))
            .sum()
    }
}

impl NodeLinks {
    fn new(bounds: Aabb32) -> Self {
        Self {
            bounds,
            parent_location: None,
            reference_area: bounds.half_area(),
            is_from_build: false,
        }
    }
}
