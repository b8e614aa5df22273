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

use super::{Box32, Built, Bvh, Child, Frame, Item, Node, OutlierBvh};
use crate::parallel::Crew;
use outliers::{fit_frame, inlier_region};

/// An item has strayed if it would give its node this many times the area that it was packed with.
const STRAYED: f32 = 1.25;

/// A tree has spoiled when its nodes have this many times the area that they were built with.
const SPOILED: f64 = 1.25;

/// An item that leaves the room becomes an outlier, however near it is. The tree is built again when
/// more than one in this many have, since the scene may simply be growing.
const MIN_ITEMS_PER_DEPARTURE: usize = 256;

/// A tree with one item to a leaf, whose index is the item's number.
#[derive(Debug)]
pub(crate) struct MovingBvh {
    frame: Frame,
    /// How far the frame's room extends from the world's origin.
    reach: f64,
    /// The first node with several children, or else the only item, or nothing.
    start: Child,
    root: usize,
    nodes: Vec<Node>,
    /// Beside each node.
    ties: Vec<Ties>,
    spare_nodes: Vec<usize>,
    /// Where each item is.
    lanes: Vec<Option<Lane>>,
    built_area: f64,
    /// How many more items may be put in before the area is looked at.
    credit: usize,
    /// A spoiled tree is no longer mended, since it will be built again.
    is_spoiled: bool,
    outlier_boxes: BTreeMap<u32, BoundingBox>,
    /// The number of outliers beyond which the tree is built again.
    max_outliers: usize,
    /// A tree over `outlier_boxes`, which a change empties until [`settle`](Self::settle).
    outliers: OutlierBvh,
}

/// A node's own box, and where its parent has that.
#[derive(Clone, Copy, Debug)]
struct Ties {
    bounds: Box32,
    above: Option<Lane>,
    packed_area: f32,
    /// Whether the build made it, and no mending.
    is_as_built: bool,
}

#[derive(Clone, Copy, Debug)]
struct Lane {
    node: u32,
    lane: u8,
}

impl MovingBvh {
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
        let frame = fit_frame(inliers().map(|(_, bounds)| *bounds), &cluster);
        let mut items = Vec::with_capacity(boxes.len());
        items.extend(inliers().map(|(number, bounds)| Item::new(&frame, bounds, (*number).into())));
        let built = Crew::hire(items.len(), |crew| Built::over::<1>(&mut items, crew));
        let mut nodes = built.nodes.to_vec();
        if nodes.is_empty() {
            nodes.push(Node::empty());
            items
                .iter()
                .for_each(|only| nodes[0].set(0, built.root, only.0));
        }
        let mut tree = Self {
            reach: frame.room().magnitudes().max(),
            frame,
            start: Child::NONE,
            root: 0,
            ties: nodes
                .iter()
                .map(|node| Ties {
                    is_as_built: true,
                    ..Ties::around(node.whole_box())
                })
                .collect(),
            nodes,
            spare_nodes: Vec::new(),
            lanes: Vec::new(),
            built_area: 0.0,
            credit: items.len(),
            is_spoiled: false,
            max_outliers: 2 * outliers.len() + boxes.len() / MIN_ITEMS_PER_DEPARTURE,
            outlier_boxes: outliers.into_iter().collect(),
            outliers: OutlierBvh::default(),
        };
        for index in 0..tree.nodes.len() {
            let node = tree.nodes[index];
            for lane in node.lanes() {
                let child = match node.children[lane] {
                    child if child.is_node() => child,
                    leaf => Child::leaf(items[leaf.index()].number() as usize),
                };
                tree.put(index, lane, child, node.lane_box(lane));
            }
        }
        tree.built_area = tree.area();
        tree.start = tree.first_fork();
        tree.index_outliers();
        tree
    }

    #[inline(always)]
    pub(crate) fn frame(&self) -> (&Frame, f64) {
        (&self.frame, self.reach)
    }

    #[inline(always)]
    pub(crate) fn bvh<'a, L>(&'a self, leaves: &'a [L]) -> Bvh<'a, L> {
        Bvh {
            root: self.start,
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
        if let Some(Some(lane)) = self.lanes.get(item) {
            self.bvh::<()>(&[]).prefetch(Child(lane.node));
        }
    }

    /// Adds or moves an item.
    #[inline(always)]
    pub(crate) fn set<S: Simd>(&mut self, simd: S, item: usize, bounds: &BoundingBox) {
        let new = self.frame.enclose(bounds);
        if let Some(&Some(lane)) = self.lanes.get(item) {
            let Ties {
                bounds,
                packed_area,
                ..
            } = self.ties[lane.node as usize];
            if bounds.contains(&new)
                || (bounds.union(new).area() <= STRAYED * packed_area && new.has_room())
            {
                return self.widen(lane, new);
            }
            let parent = self.take_out(lane);
            self.tighten(parent);
            self.lanes[item] = None;
        }
        if !new.has_room() {
            return self.set_outlier(item, Some(*bounds));
        }
        if !self.outlier_boxes.is_empty() {
            self.set_outlier(item, None);
        }
        self.credit = self.credit.saturating_sub(1);
        if !self.is_spoiled {
            self.insert(self.best_node(simd, new), Child::leaf(item), new);
        }
    }

    /// The boxes above it stay as they are, since another often takes its place.
    #[inline]
    pub(crate) fn remove(&mut self, item: usize) {
        if let Some(lane) = self.lanes.get_mut(item).and_then(Option::take) {
            self.take_out(lane);
        } else if !self.outlier_boxes.is_empty() {
            self.set_outlier(item, None);
        }
    }

    /// Ends a round of changes, and says whether the tree is fit to search or must be built anew.
    #[must_use]
    pub(crate) fn settle(&mut self) -> bool {
        if self.credit == 0 {
            self.is_spoiled |= self.area() > SPOILED * self.built_area;
            self.credit = self.nodes.len();
        }
        self.start = self.first_fork();
        if !self.is_spoiled {
            self.index_outliers();
        }
        !self.is_spoiled
    }

    fn first_fork(&self) -> Child {
        let mut at = Child::node(self.root);
        while at.is_node() {
            let node = &self.nodes[at.index()];
            let mut children = node.lanes().map(|lane| node.children[lane]);
            match (children.next(), children.next()) {
                (only, None) => at = only.unwrap_or(Child::NONE),
                _ => break,
            }
        }
        at
    }

    fn area(&self) -> f64 {
        let in_use = self.ties.iter().filter(|ties| ties.above.is_some());
        in_use.map(|ties| f64::from(ties.bounds.area())).sum()
    }
}

impl Ties {
    fn around(bounds: Box32) -> Self {
        Self {
            bounds,
            above: None,
            packed_area: bounds.area(),
            is_as_built: false,
        }
    }
}
