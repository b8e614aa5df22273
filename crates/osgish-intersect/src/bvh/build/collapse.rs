//! Collapses the binary BVH into 8-wide nodes.

use std::ops::Range;

use super::binary::{Bvh2Node, best_lane_split};
use super::sah::PrimRef;
use crate::bvh::{Aabb32, Bvh8Node, ChildRef, NODE_WIDTH};
use crate::parallel::BuildPool;

/// Makes the wide nodes that the binary tree has planned.
pub(super) struct Collapser<'a, const LEAF_SIZE: usize> {
    pub(super) items: &'a [PrimRef],
    pub(super) forks: &'a [Bvh2Node],
    pub(super) pool: BuildPool,
}

/// The places of a subtree's nodes and leaves, which are just as many as it needs.
pub(super) struct OutputSlices<'a> {
    pub(super) nodes: &'a mut [Bvh8Node],
    pub(super) first_node: usize,
    pub(super) leaf_starts: &'a mut [u32],
    pub(super) first_leaf: usize,
}

type Lanes = [(ChildRef, Aabb32)];

impl<const LEAF_SIZE: usize> Collapser<'_, LEAF_SIZE> {
    /// Puts a subtree into some lanes of its parent: as a leaf, as a node, or as its two sides.
    pub(super) fn fill(
        &self,
        lanes: &mut Lanes,
        subtree: &Bvh2Node,
        run: Range<usize>,
        room: OutputSlices<'_>,
    ) {
        if run.len() <= LEAF_SIZE {
            room.leaf_starts[0] = run.start as u32;
            lanes[0] = (ChildRef::leaf(room.first_leaf), subtree.bounds);
        } else if subtree.costs[lanes.len() - 1] < subtree.costs[0] {
            self.share(lanes, subtree, run, room);
        } else {
            lanes[0] = (ChildRef::node(room.first_node), subtree.bounds);
            let (own, below) = room.split(1, 0);
            let mut lanes = [(ChildRef::NONE, Aabb32::EMPTY); NODE_WIDTH];
            self.share(&mut lanes, subtree, run, below);
            (0..NODE_WIDTH)
                .for_each(|lane| own.nodes[0].set_child(lane, lanes[lane].0, lanes[lane].1));
        }
    }

    fn share(&self, lanes: &mut Lanes, fork: &Bvh2Node, run: Range<usize>, room: OutputSlices<'_>) {
        let middle = run.start + fork.left_len as usize;
        let side = |run: Range<usize>, place: usize| match &self.items[run] {
            items if items.len() <= LEAF_SIZE => Bvh2Node::leaf(items),
            _ => self.forks[place],
        };
        let sides @ [left, right] = &[
            side(run.start..middle, middle - 1),
            side(middle..run.end, middle),
        ];
        let (share, _) = best_lane_split(sides, lanes.len());
        let (left_lanes, right_lanes) = lanes.split_at_mut(share);
        let (left_room, right_room) = room.split(left.node_counts[share - 1], left.leaf_count);
        self.pool.join(
            run.len(),
            || self.fill(left_lanes, left, run.start..middle, left_room),
            || self.fill(right_lanes, right, middle..run.end, right_room),
        );
    }
}

impl OutputSlices<'_> {
    /// The first so many places, and the rest.
    fn split(self, nodes: u32, leaves: u32) -> (Self, Self) {
        let (first_nodes, other_nodes) = self.nodes.split_at_mut(nodes as usize);
        let (first_leaves, other_leaves) = self.leaf_starts.split_at_mut(leaves as usize);
        let rest = Self {
            nodes: other_nodes,
            first_node: self.first_node + nodes as usize,
            leaf_starts: other_leaves,
            first_leaf: self.first_leaf + leaves as usize,
        };
        (
            Self {
                nodes: first_nodes,
                leaf_starts: first_leaves,
                ..self
            },
            rest,
        )
    }
}
