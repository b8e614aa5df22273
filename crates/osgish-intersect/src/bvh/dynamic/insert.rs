//! Insertion into the dynamic BVH. Each node has eight slots for children, called *lanes*.
//!
//! A branch-and-bound search finds the node where an item adds the least surface area. A full node
//! is split, and splits propagate upwards as in an R-tree (Guttman, "R-Trees: A Dynamic Index
//! Structure for Spatial Searching", 1984), so no order of insertion makes the BVH deep.

use std::array;

use bytemuck::cast;
use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use smallvec::SmallVec;

use super::{ChildLocation, DynamicBvh, NodeLinks};
use crate::bvh::ray::{LANE_MASK, MISS_KEY, SortKey, to_sort_keys};
use crate::bvh::{Aabb32, Bvh8Node, ChildRef, NODE_WIDTH};

/// The largest number of nodes to visit when searching for an insertion point. A search would need
/// more only if many AABBs overlap, and then every node is about equally good.
const MAX_SEARCH_NODES: usize = 64;

/// The smallest number of children that a split leaves in a node.
const MIN_SPLIT_CHILDREN: usize = 2;

/// A child and its AABB.
pub(super) type ChildEntry = (ChildRef, Aabb32);

impl DynamicBvh {
    /// Returns the node where inserting `new_aabb` adds the least surface area.
    #[inline(always)]
    pub(super) fn find_insertion_node<S: Simd>(&self, simd: S, new_aabb: Aabb32) -> usize {
        let mut stack: SmallVec<[(&Bvh8Node, [SortKey; NODE_WIDTH]); 16]> = SmallVec::new();
        let mut best = self.root;
        let mut best_cost = f32::INFINITY;
        let mut index = self.root;
        // The area that the insertion would add to the current node and its ancestors.
        let mut growth = 0.0;
        for _ in 0..MAX_SEARCH_NODES {
            // Evaluate this node. As an `i32`, a child reference is 0 or more for an inner node, -1
            // for an unused lane, and less than -1 for a leaf.
            let node = &self.nodes[index];
            let children = i32x8::load_array(simd, cast(node.children));
            let is_full = !children.simd_eq(-1).any_true();
            let split_cost = if is_full {
                self.links[index].bounds.union(new_aabb).half_area()
            } else {
                0.0
            };
            // Only a node that already holds a leaf is a candidate. Otherwise the nodes near the
            // root would keep filling up and splitting.
            let has_leaf = children.simd_lt(-1).any_true();
            if has_leaf && growth + split_cost < best_cost {
                best = index;
                best_cost = growth + split_cost;
            }

            // Push this node with a sort key for each child that is an inner node. The key is the
            // area that the insertion would add to that child and its ancestors.
            let growths =
                union_areas(simd, node, new_aabb) - union_areas(simd, node, Aabb32::EMPTY) + growth;
            let keys = children
                .simd_ge(0)
                .select(to_sort_keys(growths), u32x8::splat(simd, MISS_KEY));
            stack.push((node, *keys));

            // Continue with the cheapest child that can still beat the best cost.
            (index, growth) = loop {
                let Some((node, keys)) = stack.last_mut().filter(|_| best_cost > 0.0) else {
                    return best;
                };
                let min_key = u32x8::load_array(simd, *keys).reduce_min();
                let lane = (min_key & LANE_MASK) as usize;
                let growth = f32::from_bits(min_key & !LANE_MASK);
                if min_key != MISS_KEY && growth < best_cost {
                    keys[lane] = MISS_KEY;
                    break (node.children[lane].index(), growth);
                }
                stack.pop();
            };
        }
        best
    }

    /// Adds a child to the node at `index`, making space first if the node is full.
    pub(super) fn insert(&mut self, index: usize, child: ChildRef, bounds: Aabb32) {
        let children = self.nodes[index].children;
        let Some(lane) = children.iter().position(|&child| child == ChildRef::NONE) else {
            if self.links[index].is_from_build && !child.is_node() {
                self.pair_up(index, (child, bounds));
            } else {
                self.split(index, (child, bounds));
            }
            return;
        };
        let location = self.attach_child(index, lane, child, bounds);
        self.enlarge_ancestors(location, bounds);
        self.links[index].reference_area = self.links[index].bounds.half_area();
    }

    /// Adds an item to a full node without splitting the node. One leaf is replaced by a new child
    /// node, which holds both that leaf and the item. The leaf is chosen so that the new node has
    /// the least surface area.
    ///
    /// This is used for the nodes of the initial build. Nearly all of those are full, so a split
    /// would propagate up to the root.
    fn pair_up(&mut self, index: usize, (item, bounds): ChildEntry) {
        let node = self.nodes[index];
        let area = |lane: &usize| node.child_aabb(*lane).union(bounds).half_area();
        let leaf_lanes = node
            .used_lanes()
            .filter(|&lane| !node.children[lane].is_node());
        let Some(lane) = leaf_lanes.min_by(|a, b| area(a).total_cmp(&area(b))) else {
            self.split(index, (item, bounds));
            return;
        };
        let pair = self.allocate_node();
        self.attach_child(index, lane, ChildRef::node(pair), node.child_aabb(lane));
        self.insert(pair, node.children[lane], node.child_aabb(lane));
        self.insert(pair, item, bounds);
    }

    /// Divides a full node's children and one extra child between that node and a new sibling.
    fn split(&mut self, index: usize, extra: ChildEntry) {
        let node = self.nodes[index];
        let entry = |lane| {
            node.children
                .get(lane)
                .map_or(extra, |&child| (child, node.child_aabb(lane)))
        };
        let (entries, left_len) = choose_split(array::from_fn(entry));
        let (left, right) = entries.split_at(left_len);

        // Splitting the root adds a new root above it.
        let sibling = self.allocate_node();
        let parent_location = self.links[index].parent_location.unwrap_or_else(|| {
            self.root = self.allocate_node();
            self.attach_child(self.root, 0, ChildRef::node(index), Aabb32::EMPTY)
        });
        for (index, half) in [(index, left), (sibling, right)] {
            self.nodes[index] = Bvh8Node::empty();
            self.links[index] = NodeLinks::new(enclosing_aabb(half));
            for (lane, &(child, bounds)) in half.iter().enumerate() {
                self.attach_child(index, lane, child, bounds);
            }
        }

        // Update the parent, which may have to split in turn.
        self.links[index].parent_location = Some(parent_location);
        self.enlarge_ancestors(parent_location, enclosing_aabb(left));
        self.insert(
            parent_location.node(),
            ChildRef::node(sibling),
            enclosing_aabb(right),
        );
    }

    /// Returns the index of an empty node, reusing a free node if there is one.
    pub(super) fn allocate_node(&mut self) -> usize {
        let index = self.free_nodes.pop().unwrap_or(self.nodes.len());
        if index == self.nodes.len() {
            self.nodes.push(Bvh8Node::empty());
            self.links.push(NodeLinks::new(Aabb32::EMPTY));
        }
        self.links[index] = NodeLinks::new(Aabb32::EMPTY);
        index
    }

    /// Stores a child in a lane of the node at `index`, and records and returns that location.
    pub(super) fn attach_child(
        &mut self,
        index: usize,
        lane: usize,
        child: ChildRef,
        bounds: Aabb32,
    ) -> ChildLocation {
        self.nodes[index].set_child(lane, child, bounds);
        let location = ChildLocation::new(index, lane);
        if child.is_node() {
            self.links[child.index()].parent_location = Some(location);
        } else {
            self.reserve_id(child.index());
            self.item_locations[child.index()] = Some(location);
        }
        location
    }
}

/// For each child of a node, returns half the surface area of the AABB around that child and
/// `other`.
#[inline(always)]
fn union_areas<S: Simd>(simd: S, node: &Bvh8Node, other: Aabb32) -> f32x8<S> {
    let mut sizes = [f32x8::splat(simd, 0.0); 3];
    for (axis, planes) in node.child_aabbs.iter().enumerate() {
        let (min, max) = planes.split_at(NODE_WIDTH);
        sizes[axis] = f32x8::from_slice(simd, max).max(other.max[axis])
            - f32x8::from_slice(simd, min).min(other.min[axis]);
    }
    let [x, y, z] = sizes;
    x * (y + z) + y * z
}

/// Sorts the children by their centres along one axis, and returns them with the position at which
/// to split the list. It picks the axis and the position with the lowest SAH cost.
fn choose_split(entries: [ChildEntry; NODE_WIDTH + 1]) -> ([ChildEntry; NODE_WIDTH + 1], usize) {
    let mut best = (entries, NODE_WIDTH / 2);
    let mut best_cost = f32::INFINITY;
    for axis in 0..3 {
        let center = |(_, bounds): &ChildEntry| bounds.doubled_center()[axis];
        let mut sorted = entries;
        sorted.sort_unstable_by(|a, b| center(a).total_cmp(&center(b)));
        for left_len in MIN_SPLIT_CHILDREN..=sorted.len() - MIN_SPLIT_CHILDREN {
            let (left, right) = sorted.split_at(left_len);
            let cost = |half: &[ChildEntry]| enclosing_aabb(half).half_area() * half.len() as f32;
            let cost = cost(left) + cost(right);
            if cost < best_cost {
                best = (sorted, left_len);
                best_cost = cost;
            }
        }
    }
    best
}

fn enclosing_aabb(entries: &[ChildEntry]) -> Aabb32 {
    entries
        .iter()
        .fold(Aabb32::EMPTY, |total, &(_, bounds)| total.union(bounds))
}
