//! A tree whose items come, go and move, each at a cost that hardly depends on their number.
//!
//! An item that moves a little only widens the boxes above it. One that strays is taken out and put
//! in again where it fits best. If all that has spoiled the tree, it is built anew.
//!
//! Items that are too far out for the tree's frame are kept in an [`OutlierBvh`] beside it.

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

/// An item has strayed if it would give its node this many times the area that it was packed with.
const REINSERT_AREA_RATIO: f32 = 1.25;

/// A tree has spoiled when its nodes have this many times the area that they were built with.
const REBUILD_AREA_RATIO: f64 = 1.25;

/// An item that leaves the room becomes an outlier, however near it is. The tree is built again when
/// more than one in this many have, since the scene may simply be growing.
const MIN_ITEMS_PER_DEPARTURE: usize = 256;

/// A tree with one item to a leaf, whose index is the item's number.
#[derive(Debug)]
pub(crate) struct DynamicBvh {
    space: BvhSpace,
    /// How far the frame's room extends from the world's origin.
    world_extent: f64,
    /// The first node with several children, or else the only item, or nothing.
    traversal_root: ChildRef,
    root: usize,
    nodes: Vec<Bvh8Node>,
    /// Beside each node.
    links: Vec<NodeLinks>,
    free_nodes: Vec<usize>,
    /// Where each item is.
    item_locations: Vec<Option<ChildLocation>>,
    built_area: f64,
    /// How many more items may be put in before the area is looked at.
    insertions_until_check: usize,
    /// A spoiled tree is no longer mended, since it will be built again.
    needs_rebuild: bool,
    outlier_aabbs: BTreeMap<u32, BoundingBox>,
    /// The number of outliers beyond which the tree is built again.
    max_outliers: usize,
    /// A tree over `outlier_aabbs`, which a change empties until [`commit`](Self::commit).
    outliers: OutlierBvh,
}

/// A node's own box, and where its parent has that.
#[derive(Clone, Copy, Debug)]
struct NodeLinks {
    bounds: Aabb32,
    parent_location: Option<ChildLocation>,
    reference_area: f32,
    /// Whether the build made it, and no mending.
    is_from_build: bool,
}

#[derive(Clone, Copy, Debug)]
struct ChildLocation {
    node: u32,
    lane: u8,
}

impl DynamicBvh {
    /// A tree over numbered boxes.
    pub(crate) fn build(boxes: &[(u32, BoundingBox)]) -> Self {
        let cluster =
            Cluster::from_items(boxes.iter(), |(_, bounds)| Some(Sample::from_box(bounds)));
        let region = inlier_region(&cluster);
        let is_inlier = |(_, bounds): &&(u32, BoundingBox)| region.contains_box(bounds);
        let outliers: Vec<_> = boxes
            .iter()
            .filter(|item| !is_inlier(item))
            .copied()
            .collect();
        let inliers = || {
            boxes
                .iter()
                .filter(|item| outliers.is_empty() || is_inlier(item))
        };
        let space = fit_space(inliers().map(|(_, bounds)| *bounds), &cluster);
        let mut items = Vec::with_capacity(boxes.len());
        items.extend(
            inliers().map(|(number, bounds)| PrimRef::new(&space, bounds, (*number).into())),
        );
        let built = BuildPool::install(items.len(), |pool| BuiltBvh::build::<1>(&mut items, pool));
        let mut nodes = built.nodes.to_vec();
        if nodes.is_empty() {
            nodes.push(Bvh8Node::empty());
            items
                .iter()
                .for_each(|only| nodes[0].set_child(0, built.root, only.0));
        }
        let mut tree = Self {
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
            max_outliers: 2 * outliers.len() + boxes.len() / MIN_ITEMS_PER_DEPARTURE,
            outlier_aabbs: outliers.into_iter().collect(),
            outliers: OutlierBvh::default(),
        };
        for index in 0..tree.nodes.len() {
            let node = tree.nodes[index];
            for lane in node.used_lanes() {
                let child = match node.children[lane] {
                    child if child.is_node() => child,
                    leaf => ChildRef::leaf(items[leaf.index()].id() as usize),
                };
                tree.attach_child(index, lane, child, node.child_aabb(lane));
            }
        }
        tree.built_area = tree.total_area();
        tree.traversal_root = tree.first_branching_node();
        tree.rebuild_outlier_bvh();
        tree
    }

    #[inline(always)]
    pub(crate) fn space(&self) -> (&BvhSpace, f64) {
        (&self.space, self.world_extent)
    }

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

    /// Fetches what a change to the item will touch.
    #[inline]
    pub(crate) fn prefetch(&self, item: usize) {
        if let Some(Some(lane)) = self.item_locations.get(item) {
            self.with_leaves::<()>(&[]).prefetch(ChildRef(lane.node));
        }
    }

    /// Adds or moves an item.
    #[inline(always)]
    pub(crate) fn insert_or_update<S: Simd>(&mut self, simd: S, item: usize, bounds: &BoundingBox) {
        let new = self.space.to_aabb32(bounds);
        if let Some(&Some(lane)) = self.item_locations.get(item) {
            let NodeLinks {
                bounds,
                reference_area,
                ..
            } = self.links[lane.node as usize];
            if bounds.contains(&new)
                || (bounds.union(new).half_area() <= REINSERT_AREA_RATIO * reference_area
                    && new.is_within_max_bounds())
            {
                return self.enlarge_ancestors(lane, new);
            }
            let parent = self.remove_child(lane);
            self.refit_ancestors(parent);
            self.item_locations[item] = None;
        }
        if !new.is_within_max_bounds() {
            return self.set_outlier(item, Some(*bounds));
        }
        if !self.outlier_aabbs.is_empty() {
            self.set_outlier(item, None);
        }
        self.insertions_until_check = self.insertions_until_check.saturating_sub(1);
        if !self.needs_rebuild {
            self.insert(
                self.find_insertion_node(simd, new),
                ChildRef::leaf(item),
                new,
            );
        }
    }

    /// The boxes above it stay as they are, since another often takes its place.
    #[inline]
    pub(crate) fn remove(&mut self, item: usize) {
        if let Some(lane) = self.item_locations.get_mut(item).and_then(Option::take) {
            self.remove_child(lane);
        } else if !self.outlier_aabbs.is_empty() {
            self.set_outlier(item, None);
        }
    }

    /// Ends a round of changes, and says whether the tree is fit to search or must be built anew.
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

    fn first_branching_node(&self) -> ChildRef {
        let mut at = ChildRef::node(self.root);
        while at.is_node() {
            let node = &self.nodes[at.index()];
            let mut children = node.used_lanes().map(|lane| node.children[lane]);
            match (children.next(), children.next()) {
                (only, None) => at = only.unwrap_or(ChildRef::NONE),
                _ => break,
            }
        }
        at
    }

    fn total_area(&self) -> f64 {
        let in_use = self
            .links
            .iter()
            .filter(|links| links.parent_location.is_some());
        in_use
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
