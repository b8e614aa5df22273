//! Insertion. A full node splits upward as in an R-tree (Guttman, "R-Trees: A Dynamic
//! Index Structure for Spatial Searching", 1984), so no order of insertion makes the tree deep.

use std::array;

use bytemuck::cast;
use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use smallvec::SmallVec;

use super::{ChildLocation, DynamicBvh, NodeLinks};
use crate::bvh::ray::{LANE_MASK, MISS_KEY, SortKey, to_sort_keys};
use crate::bvh::{Aabb32, Bvh8Node, ChildRef, NODE_WIDTH};

/// In nodes. Only a heap of boxes on top of each other needs more, and there any node will do.
const MAX_SEARCH_NODES: usize = 64;

type Member = (ChildRef, Aabb32);

impl DynamicBvh {
    /// The node that can take a box at the least cost in area, by branch and bound.
    #[inline(always)]
    pub(super) fn find_insertion_node<S: Simd>(&self, simd: S, new: Aabb32) -> usize {
        let mut forks: SmallVec<[(&Bvh8Node, [SortKey; NODE_WIDTH]); 16]> = SmallVec::new();
        let (mut best, mut least_cost) = (self.root, f32::INFINITY);
        let (mut index, mut growth) = (self.root, 0.0);
        for _ in 0..MAX_SEARCH_NODES {
            let node = &self.nodes[index];
            let children = i32x8::load_array(simd, cast(node.children));
            // Read as signed, a node is not negative, nothing is −1, and an item is less.
            let is_full = !children.simd_eq(-1).any_true();
            let split_cost = if is_full {
                self.links[index].bounds.union(new).half_area()
            } else {
                0.0
            };
            // Only beside other items, or the top of the tree would fill and split again and again.
            let has_item = children.simd_lt(-1).any_true();
            if has_item && growth + split_cost < least_cost {
                (best, least_cost) = (index, growth + split_cost);
            }
            let growths = areas(simd, node, new) - areas(simd, node, Aabb32::EMPTY) + growth;
            forks.push((
                node,
                *children
                    .simd_ge(0)
                    .select(to_sort_keys(growths), u32x8::splat(simd, MISS_KEY)),
            ));

            (index, growth) = loop {
                let Some((node, keys)) = forks.last_mut().filter(|_| least_cost > 0.0) else {
                    return best;
                };
                let next = u32x8::load_array(simd, *keys).reduce_min();
                let (lane, growth) = (
                    (next & LANE_MASK) as usize,
                    f32::from_bits(next & !LANE_MASK),
                );
                if next != MISS_KEY && growth < least_cost {
                    keys[lane] = MISS_KEY;
                    break (node.children[lane].index(), growth);
                }
                forks.pop();
            };
        }
        best
    }

    pub(super) fn insert(&mut self, index: usize, child: ChildRef, bounds: Aabb32) {
        let children = self.nodes[index].children;
        let Some(lane) = children.iter().position(|&child| child == ChildRef::NONE) else {
            return if self.links[index].is_from_build && !child.is_node() {
                self.pair_up(index, (child, bounds))
            } else {
                self.split(index, (child, bounds))
            };
        };
        let lane = self.attach_child(index, lane, child, bounds);
        self.enlarge_ancestors(lane, bounds);
        self.links[index].reference_area = self.links[index].bounds.half_area();
    }

    /// Makes a new node of an item and its nearest neighbour in a full one.
    ///
    /// A tree is built with nearly all its nodes full, so a split would run up to the root.
    fn pair_up(&mut self, index: usize, (item, bounds): Member) {
        let node = self.nodes[index];
        let area = |lane: &usize| node.child_aabb(*lane).union(bounds).half_area();
        let items = node
            .used_lanes()
            .filter(|&lane| !node.children[lane].is_node());
        let Some(lane) = items.min_by(|a, b| area(a).total_cmp(&area(b))) else {
            return self.split(index, (item, bounds));
        };
        let pair = self.new_node();
        self.attach_child(index, lane, ChildRef::node(pair), node.child_aabb(lane));
        self.insert(pair, node.children[lane], node.child_aabb(lane));
        self.insert(pair, item, bounds);
    }

    /// Shares a full node's children and one more between it and a new sibling.
    fn split(&mut self, index: usize, more: Member) {
        let node = self.nodes[index];
        let member = |lane| {
            node.children
                .get(lane)
                .map_or(more, |&child| (child, node.child_aabb(lane)))
        };
        let members = best_order(array::from_fn(member));
        let (left, right) = members.split_at(NODE_WIDTH / 2);

        let sibling = self.new_node();
        let parent_location = self.links[index].parent_location.unwrap_or_else(|| {
            self.root = self.new_node();
            self.attach_child(self.root, 0, ChildRef::node(index), Aabb32::EMPTY)
        });
        for (index, half) in [(index, left), (sibling, right)] {
            (self.nodes[index], self.links[index]) =
                (Bvh8Node::empty(), NodeLinks::new(around(half)));
            for (lane, &(child, bounds)) in half.iter().enumerate() {
                self.attach_child(index, lane, child, bounds);
            }
        }
        self.links[index].parent_location = Some(parent_location);
        self.enlarge_ancestors(parent_location, around(left));
        self.insert(
            parent_location.node as usize,
            ChildRef::node(sibling),
            around(right),
        );
    }

    fn new_node(&mut self) -> usize {
        let index = self.free_nodes.pop().unwrap_or(self.nodes.len());
        if index == self.nodes.len() {
            self.nodes.push(Bvh8Node::empty());
            self.links.push(NodeLinks::new(Aabb32::EMPTY));
        }
        self.links[index] = NodeLinks::new(Aabb32::EMPTY);
        index
    }

    /// Fills a lane, and tells the child where it is.
    pub(super) fn attach_child(
        &mut self,
        index: usize,
        lane: usize,
        child: ChildRef,
        bounds: Aabb32,
    ) -> ChildLocation {
        self.nodes[index].set_child(lane, child, bounds);
        let lane = ChildLocation {
            node: index as u32,
            lane: lane as u8,
        };
        if child.is_node() {
            self.links[child.index()].parent_location = Some(lane);
        } else {
            self.item_locations
                .resize(self.item_locations.len().max(child.index() + 1), None);
            self.item_locations[child.index()] = Some(lane);
        }
        lane
    }
}

/// The area of each of a node's boxes, grown to hold another.
#[inline(always)]
fn areas<S: Simd>(simd: S, node: &Bvh8Node, other: Aabb32) -> f32x8<S> {
    let mut sizes = [f32x8::splat(simd, 0.0); 3];
    for (axis, planes) in node.child_aabbs.iter().enumerate() {
        let (min, max) = planes.split_at(NODE_WIDTH);
        sizes[axis] = f32x8::from_slice(simd, max).max(other.max[axis])
            - f32x8::from_slice(simd, min).min(other.min[axis]);
    }
    let [x, y, z] = sizes;
    x * (y + z) + y * z
}

/// Along the axis that gives the two halves the least area.
fn best_order(members: [Member; NODE_WIDTH + 1]) -> [Member; NODE_WIDTH + 1] {
    let along = |axis: usize| {
        let (mut members, center) = (members, |member: &Member| member.1.doubled_center()[axis]);
        members.sort_unstable_by(|a, b| center(a).total_cmp(&center(b)));
        let (left, right) = members.split_at(NODE_WIDTH / 2);
        (
            around(left).half_area() + around(right).half_area(),
            members,
        )
    };
    let best = (0..3).map(along).min_by(|a, b| a.0.total_cmp(&b.0));
    best.expect("there are three axes").1
}

fn around(members: &[Member]) -> Aabb32 {
    members
        .iter()
        .fold(Aabb32::EMPTY, |all, member| all.union(member.1))
}
