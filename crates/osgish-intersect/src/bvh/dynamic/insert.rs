//! Insertion. A full node splits upward as in an R-tree (Guttman, "R-Trees: A Dynamic
//! Index Structure for Spatial Searching", 1984), so no order of insertion makes the tree deep.

use std::array;

use bytemuck::cast;
use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use smallvec::SmallVec;

use super::{Lane, MovingBvh, Ties};
use crate::bvh::ray::{Key, LANE_BITS, MISS, keys_of};
use crate::bvh::{Box32, Child, Node, WIDTH};

/// In nodes. Only a heap of boxes on top of each other needs more, and there any node will do.
const LONGEST_SEARCH: usize = 64;

type Member = (Child, Box32);

impl MovingBvh {
    /// The node that can take a box at the least cost in area, by branch and bound.
    #[inline(always)]
    pub(super) fn best_node<S: Simd>(&self, simd: S, new: Box32) -> usize {
        let mut forks: SmallVec<[(&Node, [Key; WIDTH]); 16]> = SmallVec::new();
        let (mut best, mut least_cost) = (self.root, f32::INFINITY);
        let (mut index, mut growth) = (self.root, 0.0);
        for _ in 0..LONGEST_SEARCH {
            let node = &self.nodes[index];
            let children = i32x8::load_array(simd, cast(node.children));
            // Read as signed, a node is not negative, nothing is −1, and an item is less.
            let is_full = !children.simd_eq(-1).any_true();
            let split_cost = if is_full {
                self.ties[index].bounds.union(new).area()
            } else {
                0.0
            };
            // Only beside other items, or the top of the tree would fill and split again and again.
            let has_item = children.simd_lt(-1).any_true();
            if has_item && growth + split_cost < least_cost {
                (best, least_cost) = (index, growth + split_cost);
            }
            let growths = areas(simd, node, new) - areas(simd, node, Box32::EMPTY) + growth;
            forks.push((
                node,
                *children
                    .simd_ge(0)
                    .select(keys_of(growths), u32x8::splat(simd, MISS)),
            ));

            (index, growth) = loop {
                let Some((node, keys)) = forks.last_mut().filter(|_| least_cost > 0.0) else {
                    return best;
                };
                let next = u32x8::load_array(simd, *keys).reduce_min();
                let (lane, growth) = (
                    (next & LANE_BITS) as usize,
                    f32::from_bits(next & !LANE_BITS),
                );
                if next != MISS && growth < least_cost {
                    keys[lane] = MISS;
                    break (node.children[lane].index(), growth);
                }
                forks.pop();
            };
        }
        best
    }

    pub(super) fn insert(&mut self, index: usize, child: Child, bounds: Box32) {
        let children = self.nodes[index].children;
        let Some(lane) = children.iter().position(|&child| child == Child::NONE) else {
            return if self.ties[index].is_as_built && !child.is_node() {
                self.pair_up(index, (child, bounds))
            } else {
                self.split(index, (child, bounds))
            };
        };
        let lane = self.put(index, lane, child, bounds);
        self.widen(lane, bounds);
        self.ties[index].packed_area = self.ties[index].bounds.area();
    }

    /// Makes a new node of an item and its nearest neighbour in a full one.
    ///
    /// A tree is built with nearly all its nodes full, so a split would run up to the root.
    fn pair_up(&mut self, index: usize, (item, bounds): Member) {
        let node = self.nodes[index];
        let area = |lane: &usize| node.lane_box(*lane).union(bounds).area();
        let items = node.lanes().filter(|&lane| !node.children[lane].is_node());
        let Some(lane) = items.min_by(|a, b| area(a).total_cmp(&area(b))) else {
            return self.split(index, (item, bounds));
        };
        let pair = self.new_node();
        self.put(index, lane, Child::node(pair), node.lane_box(lane));
        self.insert(pair, node.children[lane], node.lane_box(lane));
        self.insert(pair, item, bounds);
    }

    /// Shares a full node's children and one more between it and a new sibling.
    fn split(&mut self, index: usize, more: Member) {
        let node = self.nodes[index];
        let member = |lane| {
            node.children
                .get(lane)
                .map_or(more, |&child| (child, node.lane_box(lane)))
        };
        let members = best_order(array::from_fn(member));
        let (left, right) = members.split_at(WIDTH / 2);

        let sibling = self.new_node();
        let above = self.ties[index].above.unwrap_or_else(|| {
            self.root = self.new_node();
            self.put(self.root, 0, Child::node(index), Box32::EMPTY)
        });
        for (index, half) in [(index, left), (sibling, right)] {
            (self.nodes[index], self.ties[index]) = (Node::empty(), Ties::around(around(half)));
            for (lane, &(child, bounds)) in half.iter().enumerate() {
                self.put(index, lane, child, bounds);
            }
        }
        self.ties[index].above = Some(above);
        self.widen(above, around(left));
        self.insert(above.node as usize, Child::node(sibling), around(right));
    }

    fn new_node(&mut self) -> usize {
        let index = self.spare_nodes.pop().unwrap_or(self.nodes.len());
        if index == self.nodes.len() {
            self.nodes.push(Node::empty());
            self.ties.push(Ties::around(Box32::EMPTY));
        }
        self.ties[index] = Ties::around(Box32::EMPTY);
        index
    }

    /// Fills a lane, and tells the child where it is.
    pub(super) fn put(&mut self, index: usize, lane: usize, child: Child, bounds: Box32) -> Lane {
        self.nodes[index].set(lane, child, bounds);
        let lane = Lane {
            node: index as u32,
            lane: lane as u8,
        };
        if child.is_node() {
            self.ties[child.index()].above = Some(lane);
        } else {
            self.lanes
                .resize(self.lanes.len().max(child.index() + 1), None);
            self.lanes[child.index()] = Some(lane);
        }
        lane
    }
}

/// The area of each of a node's boxes, grown to hold another.
#[inline(always)]
fn areas<S: Simd>(simd: S, node: &Node, other: Box32) -> f32x8<S> {
    let mut sizes = [f32x8::splat(simd, 0.0); 3];
    for (axis, planes) in node.planes.iter().enumerate() {
        let (min, max) = planes.split_at(WIDTH);
        sizes[axis] = f32x8::from_slice(simd, max).max(other.max[axis])
            - f32x8::from_slice(simd, min).min(other.min[axis]);
    }
    let [x, y, z] = sizes;
    x * (y + z) + y * z
}

/// Along the axis that gives the two halves the least area.
fn best_order(members: [Member; WIDTH + 1]) -> [Member; WIDTH + 1] {
    let along = |axis: usize| {
        let (mut members, center) = (members, |member: &Member| member.1.doubled_center()[axis]);
        members.sort_unstable_by(|a, b| center(a).total_cmp(&center(b)));
        let (left, right) = members.split_at(WIDTH / 2);
        (around(left).area() + around(right).area(), members)
    };
    let best = (0..3).map(along).min_by(|a, b| a.0.total_cmp(&b.0));
    best.expect("there are three axes").1
}

fn around(members: &[Member]) -> Box32 {
    members
        .iter()
        .fold(Box32::EMPTY, |all, member| all.union(member.1))
}
