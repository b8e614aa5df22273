//! A binary tree from the top down. On the way back up it plans the wide nodes of least total area
//! (Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide
//! BVHs", 2017, section 3.1).

use bytemuck::{Pod, Zeroable};

use super::sah::{PrimRef, partition};
use crate::bvh::{Aabb32, NODE_WIDTH};
use crate::parallel::BuildPool;

/// Below this depth lists are just halved, which bounds the recursion whatever the boxes.
const MAX_SAH_DEPTH: usize = 96;

/// A subtree, over a run of items.
///
/// There is a place for a fork beside each item. A fork's sides take the two where they meet,
/// so threads need share nothing (Karras, "Maximizing Parallelism in the Construction of BVHs", 2012).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bvh2Node {
    pub(super) bounds: Aabb32,
    /// The least total area of the wide nodes in it, if it may take up 1, 2, … lanes of its parent.
    /// Leaves count for nothing, since every choice has the same ones.
    pub(super) costs: [f32; NODE_WIDTH - 1],
    /// How many wide nodes it then has.
    pub(super) node_counts: [u32; NODE_WIDTH - 1],
    pub(super) leaf_count: u32,
    /// How many items its left side has; 0 for a leaf.
    pub(super) left_len: u32,
}

impl Bvh2Node {
    pub(super) fn build<const LEAF_SIZE: usize>(
        items: &mut [PrimRef],
        forks: &mut [Self],
        depth: usize,
        pool: BuildPool,
    ) -> Self {
        let len = items.len();
        if len <= LEAF_SIZE {
            return Self::leaf(items);
        }
        let cut = (len > 2 && depth < MAX_SAH_DEPTH).then(|| partition::<LEAF_SIZE>(items));
        let middle = cut
            .flatten()
            .unwrap_or((len / 2).next_multiple_of(LEAF_SIZE));
        let (left, right) = items.split_at_mut(middle);
        let (left_forks, right_forks) = forks.split_at_mut(middle);
        let sides = pool.join(
            len,
            || Self::build::<LEAF_SIZE>(left, left_forks, depth + 1, pool),
            || Self::build::<LEAF_SIZE>(right, right_forks, depth + 1, pool),
        );
        for (side, place) in sides.iter().zip(&mut forks[middle - 1..]) {
            if side.left_len > 0 {
                *place = *side;
            }
        }
        Self::fork(&sides, middle)
    }

    #[inline]
    pub(super) fn leaf(items: &[PrimRef]) -> Self {
        Self {
            bounds: items
                .iter()
                .fold(Aabb32::EMPTY, |all, item| all.union(item.0)),
            leaf_count: u32::from(!items.is_empty()),
            ..Self::zeroed()
        }
    }

    #[inline]
    fn fork(sides @ [left, right]: &[Self; 2], left_len: usize) -> Self {
        let spread = |lanes: usize| {
            let (share, cost) = best_lane_split(sides, lanes);
            (
                cost,
                left.node_counts[share - 1] + right.node_counts[lanes - share - 1],
            )
        };
        let (bounds, (cost_below, nodes_below)) =
            (left.bounds.union(right.bounds), spread(NODE_WIDTH));
        let mut fork = Self {
            bounds,
            // The least area keeps the nodes few among boxes that have none.
            costs: [bounds.half_area().max(1e-30) + cost_below; _],
            node_counts: [1 + nodes_below; _],
            leaf_count: left.leaf_count + right.leaf_count,
            left_len: left_len as u32,
        };
        for lanes in 2..NODE_WIDTH {
            let (cost, nodes) = spread(lanes);
            if cost < fork.costs[0] {
                (fork.costs[lanes - 1], fork.node_counts[lanes - 1]) = (cost, nodes);
            }
        }
        fork
    }
}

/// How many of two or more lanes the left side should get, and what both then cost.
#[inline(always)]
pub(super) fn best_lane_split([left, right]: &[Bvh2Node; 2], lanes: usize) -> (usize, f32) {
    let cost = |share: usize| left.costs[share - 1] + right.costs[lanes - share - 1];
    // Costs sort as their bits do, so the least of these is found without a branch.
    let keys = (1..lanes).map(|share| u64::from(cost(share).to_bits()) << 32 | share as u64);
    let best = keys.fold(u64::MAX, u64::min);
    (
        best as usize % NODE_WIDTH,
        f32::from_bits((best >> 32) as u32),
    )
}
