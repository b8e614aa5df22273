//! Collapses the binary BVH into 8-wide nodes. A *lane* is one of a wide node's eight child
//! positions.

use std::ops::Range;

use super::binary::{Bvh2Node, best_lane_split};
use super::sah::PrimRef;
use crate::bvh::{Aabb32, Bvh8Node, ChildRef, NODE_WIDTH};
use crate::parallel::BuildPool;

/// Writes the wide nodes, choosing the cheapest collapse according to the costs in each
/// [`Bvh2Node`].
pub(super) struct Collapser<'a, const LEAF_SIZE: usize> {
    pub(super) items: &'a [PrimRef],
    pub(super) inner_nodes: &'a [Bvh2Node],
    pub(super) pool: BuildPool,
}

/// The parts of the output arrays that belong to one subtree. Their sizes are known exactly in
/// advance, so subtrees can be written in parallel.
pub(super) struct OutputSlices<'a> {
    pub(super) nodes: &'a mut [Bvh8Node],
    /// The index of `nodes[0]` in the whole BVH.
    pub(super) first_node: usize,
    pub(super) leaf_starts: &'a mut [u32],
    /// The index of `leaf_starts[0]` in the whole BVH.
    pub(super) first_leaf: usize,
}

/// Consecutive lanes of a wide node that is under construction.
type Lanes = [(ChildRef, Aabb32)];

impl<const LEAF_SIZE: usize> Collapser<'_, LEAF_SIZE> {
    /// Writes a subtree of the binary BVH into `lanes`, which belong to the wide node above it.
    /// `range` selects the subtree's items.
    ///
    /// A small subtree becomes a leaf. A larger subtree either divides the lanes between its two
    /// children, or becomes a wide node of its own, whichever is cheaper.
    pub(super) fn fill_lanes(
        &self,
        lanes: &mut Lanes,
        subtree: &Bvh2Node,
        range: Range<usize>,
        output: OutputSlices<'_>,
    ) {
        if range.len() <= LEAF_SIZE {
            output.leaf_starts[0] = range.start as u32;
            lanes[0] = (ChildRef::leaf(output.first_leaf), subtree.bounds);
        } else if subtree.costs[lanes.len() - 1] < subtree.costs[0] {
            self.distribute(lanes, subtree, range, output);
        } else {
            lanes[0] = (ChildRef::node(output.first_node), subtree.bounds);
            let (node_output, child_output) = output.split(1, 0);
            let mut lanes = [(ChildRef::NONE, Aabb32::EMPTY); NODE_WIDTH];
            self.distribute(&mut lanes, subtree, range, child_output);
            for (lane, &(child, bounds)) in lanes.iter().enumerate() {
                node_output.nodes[0].set_child(lane, child, bounds);
            }
        }
    }

    /// Divides the lanes between the two children of a binary node, and writes both children.
    fn distribute(
        &self,
        lanes: &mut Lanes,
        parent: &Bvh2Node,
        range: Range<usize>,
        output: OutputSlices<'_>,
    ) {
        let middle = range.start + parent.left_len as usize;
        // Leaves are not stored in `inner_nodes`, so they are recomputed from their items.
        let binary_child = |range: Range<usize>, index: usize| match &self.items[range] {
            items if items.len() <= LEAF_SIZE => Bvh2Node::leaf(items),
            _ => self.inner_nodes[index],
        };
        let children @ [left, right] = &[
            binary_child(range.start..middle, middle - 1),
            binary_child(middle..range.end, middle),
        ];

        let (left_lane_count, _) = best_lane_split(children, lanes.len());
        let (left_lanes, right_lanes) = lanes.split_at_mut(left_lane_count);
        let (left_output, right_output) =
            output.split(left.node_counts[left_lane_count - 1], left.leaf_count);
        self.pool.join(
            range.len(),
            || self.fill_lanes(left_lanes, left, range.start..middle, left_output),
            || self.fill_lanes(right_lanes, right, middle..range.end, right_output),
        );
    }
}

impl OutputSlices<'_> {
    /// Splits the slices after the given numbers of nodes and leaves.
    fn split(self, node_count: u32, leaf_count: u32) -> (Self, Self) {
        let (front_nodes, back_nodes) = self.nodes.split_at_mut(node_count as usize);
        let (front_leaves, back_leaves) = self.leaf_starts.split_at_mut(leaf_count as usize);
        let front = Self {
            nodes: front_nodes,
            first_node: self.first_node,
            leaf_starts: front_leaves,
            first_leaf: self.first_leaf,
        };
        let back = Self {
            nodes: back_nodes,
            first_node: self.first_node + node_count as usize,
            leaf_starts: back_leaves,
            first_leaf: self.first_leaf + leaf_count as usize,
        };
        (front, back)
    }
}
