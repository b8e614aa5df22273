//! A dynamic BVH, in which adding, moving or removing an item costs about O(log n).
//!
//! The TLAS calls [`DynamicBvh::remove`] for each item that has gone, and then
//! [`DynamicBvh::update`] with the items that are new or have moved. There are four levels of
//! repair:
//!
//! - An item that moves a little only enlarges the AABBs of its ancestors ([`refit`]).
//! - An item that moves far is removed, and reinserted where it adds the least area ([`insert`]).
//! - When edits have degraded the BVH ([`quality`]), the following edits each do a little work on a
//!   new one ([`rebuild`]).
//! - A batch that would reinsert many of the items builds a new BVH at once ([`build`]).
//!
//! Items that are too far away for the BVH's [`f32` coordinates](Extent) are *outliers*, and are
//! kept in a separate [`OutlierBvh`] ([`outliers`]). All other items are *inliers*.

mod build;
mod extent;
mod insert;
mod outliers;
mod quality;
mod rebuild;
mod refit;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use fearless_simd::{Level, Simd};
use osgish_core::BoundingBox;

use super::{Aabb32, Bvh, Bvh8Node, ChildRef, NODE_WIDTH, OutlierBvh};
use crate::simd::{dispatch, prefetch_value};
use extent::{Extent, to_source_aabb};
use quality::Quality;
use rebuild::{MAX_BUCKET_LEN, Rebuild};

/// The number of AABBs that an update computes before it writes them to the BVH.
const UPDATE_CHUNK_LEN: usize = 32;

/// One batch of edits may insert one in this many of the items. Beyond that, a new build is about
/// as fast, and gives a better BVH.
const MIN_ITEMS_PER_INSERTION: usize = 3;

/// An editable BVH with one item per leaf. A leaf's index is the ID of its item.
#[derive(Debug)]
pub(crate) struct DynamicBvh {
    extent: Extent,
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
    inlier_count: usize,
    outlier_aabbs: BTreeMap<u32, BoundingBox>,
    /// The BVH over `outlier_aabbs`, as they were at the last [`update`](Self::update).
    outliers: OutlierBvh,
    /// The items that have become, moved as or ceased to be outliers since the last update.
    changed_outliers: Vec<u32>,
    /// Whether a few items may leave the bounds, and become outliers, before the bounds grow.
    allows_strays: bool,
    quality: Quality,
    rebuild: Option<Box<Rebuild>>,
}

/// Per-node data that is needed only for edits.
#[derive(Clone, Copy, Debug)]
struct NodeLinks {
    bounds: Aabb32,
    /// `None` for the root and for free nodes.
    parent_location: Option<ChildLocation>,
    /// The node's area when it was created or last received a child. It limits how much a moving
    /// child may enlarge the node.
    reference_area: f32,
    /// Whether the SAH build created the node, as opposed to an insertion or a split.
    is_from_build: bool,
}

/// The position of a child in its parent: a node and a lane. Even as an `Option` it takes only four
/// bytes, so that the table of the items' locations tends to stay in the cache.
#[derive(Clone, Copy, Debug)]
struct ChildLocation(NonZeroU32);

impl DynamicBvh {
    /// Creates a BVH without items. It allocates nothing until its first update.
    pub(crate) fn new() -> Self {
        Self {
            extent: Extent::empty(),
            traversal_root: ChildRef::NONE,
            root: 0,
            nodes: Vec::new(),
            links: Vec::new(),
            free_nodes: Vec::new(),
            item_locations: Vec::new(),
            inlier_count: 0,
            outlier_aabbs: BTreeMap::new(),
            outliers: OutlierBvh::default(),
            changed_outliers: Vec::new(),
            allows_strays: true,
            quality: Quality::default(),
            rebuild: None,
        }
    }

    /// Returns the BVH's `f32` coordinate space, and the bounds on its inliers.
    #[inline(always)]
    pub(crate) fn extent(&self) -> &Extent {
        &self.extent
    }

    /// Returns an AABB around the inliers, up to rounding in `f64`, or `None` if there are none.
    pub(crate) fn inlier_aabb(&self) -> Option<BoundingBox> {
        let root = self.nodes.get(self.root)?;
        (self.inlier_count > 0).then(|| to_source_aabb(&self.extent.space, root.aabb()))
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

    /// Prefetches an item's location, ahead of a call of [`prefetch`](Self::prefetch).
    #[inline(always)]
    pub(crate) fn prefetch_location(&self, item: usize) {
        if let Some(location) = self.item_locations.get(item) {
            prefetch_value(location);
        }
    }

    /// Prefetches the node that holds an item, ahead of a change to that item.
    #[inline]
    pub(crate) fn prefetch(&self, item: usize) {
        if let Some(Some(location)) = self.item_locations.get(item) {
            prefetch_value(&self.nodes[location.node()].child_aabbs);
            prefetch_value(&self.links[location.node()]);
        }
    }

    /// Removes an item. The BVH needs an [`update`](Self::update) before its next traversal.
    ///
    /// The item's ancestors are not refitted, because another item often replaces it.
    #[inline]
    pub(crate) fn remove(&mut self, item: usize) {
        if let Some(location) = self.item_locations.get_mut(item).and_then(Option::take) {
            self.remove_child(location);
            self.inlier_count -= 1;
        } else if self.outlier_aabbs.contains_key(&(item as u32)) {
            self.set_outlier(item, None);
        } else {
            return;
        }
        self.record_change(item);
    }

    /// Adds, moves or removes the given items, and makes the BVH ready for traversal.
    ///
    /// `aabb_of` returns the present AABB of any item, or `None` for an item that should be absent.
    /// A rebuild also calls it for items that have not changed, and for IDs that were removed.
    #[inline]
    pub(crate) fn update(&mut self, items: &[u32], aabb_of: impl Fn(u32) -> Option<BoundingBox>) {
        let insertion_count = dispatch!(Level::new(), simd => self.edit(simd, items, &aabb_of));
        let Some(insertion_count) = insertion_count else {
            return self.build_now(items, &aabb_of);
        };

        if self.check_quality(insertion_count) {
            if self.len() <= MAX_BUCKET_LEN {
                return self.build_now(&[], &aabb_of);
            }
            let rebuild = self.rebuild.take();
            let mut rebuild = rebuild.unwrap_or_else(|| Box::new(Rebuild::new(self, &aabb_of)));
            match rebuild.advance(self, insertion_count, &aabb_of) {
                Some(successor) => *self = successor,
                None => self.rebuild = Some(rebuild),
            }
        }
        self.prepare_traversal();
    }

    /// Writes some items' AABBs to the BVH, and returns the number of insertions that this took.
    /// Gives up and returns `None` if a new build is the better way.
    #[inline(always)]
    fn edit<S: Simd>(
        &mut self,
        simd: S,
        items: &[u32],
        aabb_of: &impl Fn(u32) -> Option<BoundingBox>,
    ) -> Option<usize> {
        if self.nodes.is_empty() {
            return None;
        }
        let max_insertions = UPDATE_CHUNK_LEN.max(self.len() / MIN_ITEMS_PER_INSERTION);
        let mut insertion_count = 0;

        // The work is split into two short loops, because the processor overlaps their iterations
        // better than those of one long loop.
        let mut aabbs = [None; UPDATE_CHUNK_LEN];
        for chunk in items.chunks(UPDATE_CHUNK_LEN) {
            for (&item, aabb) in chunk.iter().zip(&mut aabbs) {
                *aabb = aabb_of(item);
            }
            for (&item, aabb) in chunk.iter().zip(&aabbs) {
                match aabb {
                    Some(aabb) => insertion_count += usize::from(self.place(simd, item, aabb)),
                    None => self.remove(item as usize),
                }
            }
            if insertion_count > max_insertions {
                return None;
            }
        }
        Some(insertion_count)
    }

    /// Adds or moves one item, or removes it if `bounds` is `None`.
    fn set_item(&mut self, item: u32, bounds: Option<BoundingBox>) {
        match &bounds {
            Some(bounds) => _ = dispatch!(Level::new(), simd => self.place(simd, item, bounds)),
            None => self.remove(item as usize),
        }
    }

    /// Adds an item, or updates its AABB if it is already present. Returns whether the item was
    /// inserted anew, as an inlier or as an outlier.
    #[inline(always)]
    fn place<S: Simd>(&mut self, simd: S, item: u32, bounds: &BoundingBox) -> bool {
        let item = item as usize;
        let new_aabb = self.extent.space.to_aabb32(bounds);
        if self.try_refit(simd, item, &new_aabb) {
            return false;
        }
        self.record_change(item);

        // Remove an item that has moved far.
        let location = self.item_locations.get(item).copied().flatten();
        if let Some(location) = location {
            let parent = self.remove_child(location);
            self.refit_ancestors(parent);
            self.item_locations[item] = None;
            self.inlier_count -= 1;
        }

        // Insert the item as an outlier or as an inlier.
        let was_outlier = location.is_none() && self.outlier_aabbs.contains_key(&(item as u32));
        if !self.extent.contains(new_aabb) && !self.try_grow(bounds) {
            self.set_outlier(item, Some(*bounds));
            return !was_outlier;
        }
        if was_outlier {
            self.set_outlier(item, None);
        }
        let node = self.find_insertion_node(simd, new_aabb);
        self.insert(node, ChildRef::leaf(item), new_aabb);
        self.inlier_count += 1;
        true
    }

    /// Tells a rebuild that is under way that an item has changed.
    #[inline(always)]
    fn record_change(&mut self, item: usize) {
        if let Some(rebuild) = &mut self.rebuild {
            rebuild.record_change(item);
        }
    }

    fn prepare_traversal(&mut self) {
        self.traversal_root = self.first_branching_node();
        self.update_outlier_bvh();
    }

    /// Returns the number of items.
    fn len(&self) -> usize {
        self.inlier_count + self.outlier_aabbs.len()
    }

    /// Returns the IDs of the items that are children of a node.
    fn items_in(node: &Bvh8Node) -> impl Iterator<Item = u32> {
        let children = node.used_lanes().map(|lane| node.children[lane]);
        let leaves = children.filter(|child| !child.is_node());
        leaves.map(|leaf| leaf.index() as u32)
    }

    /// Makes [`item_locations`](Self::item_locations) long enough for an ID.
    #[inline]
    fn reserve_id(&mut self, item: usize) {
        if self.item_locations.len() <= item {
            self.item_locations.resize(item + 1, None);
        }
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

impl ChildLocation {
    #[inline]
    fn new(node: usize, lane: usize) -> Self {
        let code = u32::try_from((node + 1) * NODE_WIDTH + lane).ok();
        Self(
            code.and_then(NonZeroU32::new)
                .expect("a dynamic BVH has fewer than 2^29 nodes"),
        )
    }

    #[inline(always)]
    fn node(self) -> usize {
        self.0.get() as usize / NODE_WIDTH - 1
    }

    #[inline(always)]
    fn lane(self) -> usize {
        self.0.get() as usize % NODE_WIDTH
    }
}
