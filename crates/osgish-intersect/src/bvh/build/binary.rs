//! Top-down construction of a binary BVH.
//!
//! The build also plans how to collapse the binary nodes into 8-wide nodes. As the recursion
//! returns, dynamic programming finds the plan with the smallest total surface area (Ylitie, Karras
//! and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", 2017,
//! section 3.1). The paper's plan also chooses the leaves. Here they are fixed beforehand, because
//! a leaf is tested with SIMD and costs the same however full it is.

use bytemuck::{Pod, Zeroable};

use super::sah::{PrimRef, partition};
use crate::bvh::{Aabb32, NODE_WIDTH};
use crate::parallel::BuildPool;

/// The depth limit for SAH splits. Deeper nodes are split in the middle, which bounds the recursion
/// for any input.
const MAX_SAH_DEPTH: usize = 96;

/// The minimum cost of a wide node. A node's cost is its area, so without this minimum nothing
/// would keep the node count low when AABBs have zero area.
const MIN_NODE_AREA: f32 = 1e-30;

/// A node of the binary BVH, which covers a contiguous range of items.
///
/// Inner nodes are stored in an array with one entry per item. If a node's range of items is split
/// at index `i`, its children are stored at `i - 1` and `i`, so threads need no shared allocator
/// (Karras, "Maximizing Parallelism in the Construction of BVHs, Octrees, and k-d Trees", 2012).
/// Leaves are not stored.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bvh2Node {
    pub(super) bounds: Aabb32,
    /// The costs of collapsing this subtree. A wide node has eight *lanes* (child positions), and a
    /// subtree may occupy several lanes of its wide parent. `costs[n - 1]` is the smallest total
    /// area of the subtree's wide nodes when the subtree occupies at most `n` lanes. Leaves are
    /// left out of the cost, because every way to collapse the subtree has the same leaves.
    pub(super) costs: [f32; NODE_WIDTH - 1],
    /// For each entry of `costs`, the number of wide nodes in the plan that has that cost.
    pub(super) node_counts: [u32; NODE_WIDTH - 1],
    pub(super) leaf_count: u32,
    /// The number of items under the left child, or 0 for a leaf.
    pub(super) left_len: u32,
}

impl Bvh2Node {
    /// Builds the subtree over `items` and returns its root. The inner nodes below the root are
    /// written to `inner_nodes`, which has the same length as `items`.
    pub(super) fn build<const LEAF_SIZE: usize>(
        items: &mut [PrimRef],
        inner_nodes: &mut [Self],
        depth: usize,
        pool: BuildPool,
    ) -> Self {
        let len = items.len();
        if len <= LEAF_SIZE {
            return Self::leaf(items);
        }

        let sah_split = if len > 2 && depth < MAX_SAH_DEPTH {
            partition::<LEAF_SIZE>(items)
        } else {
            None
        };
        let middle = sah_split.unwrap_or((len / 2).next_multiple_of(LEAF_SIZE));
        let (left, right) = items.split_at_mut(middle);
        let (left_nodes, right_nodes) = inner_nodes.split_at_mut(middle);
        let children = pool.join(
            len,
            || Self::build::<LEAF_SIZE>(left, left_nodes, depth + 1, pool),
            || Self::build::<LEAF_SIZE>(right, right_nodes, depth + 1, pool),
        );

        for (child, stored) in children.iter().zip(&mut inner_nodes[middle - 1..]) {
            if child.left_len > 0 {
                *stored = *child;
            }
        }
        Self::inner(&children, middle)
    }

    #[inline]
    pub(super) fn leaf(items: &[PrimRef]) -> Self {
        Self {
            bounds: items
                .iter()
                .fold(Aabb32::EMPTY, |bounds, item| bounds.union(item.0)),
            leaf_count: u32::from(!items.is_empty()),
            ..Self::zeroed()
        }
    }

    /// Creates the parent of two subtrees, and computes its collapse cost for each number of lanes.
    #[inline]
    fn inner(children @ [left, right]: &[Self; 2], left_len: usize) -> Self {
        // Returns the cost and the number of wide nodes when the two children share `lanes` lanes.
        let distribute = |lanes: usize| {
            let (left_lanes, cost) = best_lane_split(children, lanes);
            let node_count =
                left.node_counts[left_lanes - 1] + right.node_counts[lanes - left_lanes - 1];
            (cost, node_count)
        };

        // With a single lane, the subtree has to become a wide node of its own.
        let bounds = left.bounds.union(right.bounds);
        let (cost_below, nodes_below) = distribute(NODE_WIDTH);
        let mut node = Self {
            bounds,
            costs: [bounds.half_area().max(MIN_NODE_AREA) + cost_below; _],
            node_counts: [1 + nodes_below; _],
            leaf_count: left.leaf_count + right.leaf_count,
            left_len: left_len as u32,
        };

        // With more lanes, it may be cheaper to put the two children directly into the wide parent.
        for lanes in 2..NODE_WIDTH {
            let (cost, node_count) = distribute(lanes);
            if cost < node.costs[0] {
                node.costs[lanes - 1] = cost;
                node.node_counts[lanes - 1] = node_count;
            }
        }
        node
    }
}

/// Finds the cheapest way to divide two or more lanes between two siblings. Returns the number of
/// lanes for the left sibling, and the total cost.
#[inline(always)]
pub(super) fn best_lane_split([left, right]: &[Bvh2Node; 2], lanes: usize) -> (usize, f32) {
    let cost = |left_lanes: usize| left.costs[left_lanes - 1] + right.costs[lanes - left_lanes - 1];
    // Pack each cost into the high bits of an integer, and its lane count into the low bits.
    // Non-negative floats sort like their bits, so this finds the minimum without a branch.
    let keys = (1..lanes)
        .map(|left_lanes| u64::from(cost(left_lanes).to_bits()) << 32 | left_lanes as u64);
    let best = keys.fold(u64::MAX, u64::min);
    let left_lanes = best as usize % NODE_WIDTH;
    (left_lanes, f32::from_bits((best >> 32) as u32))
}
