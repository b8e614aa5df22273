//! A binary tree from the top down. On the way back up it plans the wide nodes of least total area
//! (Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide
//! BVHs", 2017, section 3.1).

use bytemuck::{Pod, Zeroable};

use super::sah::{Item, split};
use crate::bvh::{Box32, WIDTH};
use crate::parallel::Crew;

/// Below this depth lists are just halved, which bounds the recursion whatever the boxes.
const DEEPEST_CUT: usize = 96;

/// A subtree, over a run of items.
///
/// There is a place for a fork beside each item. A fork's sides take the two where they meet,
/// so threads need share nothing (Karras, "Maximizing Parallelism in the Construction of BVHs", 2012).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Binary {
    pub(super) bounds: Box32,
    /// The least total area of the wide nodes in it, if it may take up 1, 2, … lanes of its parent.
    /// Leaves count for nothing, since every choice has the same ones.
    pub(super) costs: [f32; WIDTH - 1],
    /// How many wide nodes it then has.
    pub(super) node_counts: [u32; WIDTH - 1],
    pub(super) leaf_count: u32,
    /// How many items its left side has; 0 for a leaf.
    pub(super) left_len: u32,
}

impl Binary {
    pub(super) fn over<const LEAF_SIZE: usize>(
        items: &mut [Item],
        forks: &mut [Self],
        depth: usize,
        crew: Crew,
    ) -> Self {
        let len = items.len();
        if len <= LEAF_SIZE {
            return Self::leaf(items);
        }
        let cut = (len > 2 && depth < DEEPEST_CUT).then(|| split::<LEAF_SIZE>(items));
        let middle = cut
            .flatten()
            .unwrap_or((len / 2).next_multiple_of(LEAF_SIZE));
        let (left, right) = items.split_at_mut(middle);
        let (left_forks, right_forks) = forks.split_at_mut(middle);
        let sides = crew.both(
            len,
            || Self::over::<LEAF_SIZE>(left, left_forks, depth + 1, crew),
            || Self::over::<LEAF_SIZE>(right, right_forks, depth + 1, crew),
        );
        for (side, place) in sides.iter().zip(&mut forks[middle - 1..]) {
            if side.left_len > 0 {
                *place = *side;
            }
        }
        Self::fork(&sides, middle)
    }

    #[inline]
    pub(super) fn leaf(items: &[Item]) -> Self {
        Self {
            bounds: items
                .iter()
                .fold(Box32::EMPTY, |all, item| all.union(item.0)),
            leaf_count: u32::from(!items.is_empty()),
            ..Self::zeroed()
        }
    }

    #[inline]
    fn fork(sides @ [left, right]: &[Self; 2], left_len: usize) -> Self {
        let spread = |lanes: usize| {
            let (share, cost) = best_share(sides, lanes);
            (
                cost,
                left.node_counts[share - 1] + right.node_counts[lanes - share - 1],
            )
        };
        let (bounds, (cost_below, nodes_below)) = (left.bounds.union(right.bounds), spread(WIDTH));
        let mut fork = Self {
            bounds,
            // The least area keeps the nodes few among boxes that have none.
            costs: [bounds.area().max(1e-30) + cost_below; _],
            node_counts: [1 + nodes_below; _],
            leaf_count: left.leaf_count + right.leaf_count,
            left_len: left_len as u32,
        };
        for lanes in 2..WIDTH {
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
pub(super) fn best_share([left, right]: &[Binary; 2], lanes: usize) -> (usize, f32) {
    let cost = |share: usize| left.costs[share - 1] + right.costs[lanes - share - 1];
    // Costs sort as their bits do, so the least of these is found without a branch.
    let keys = (1..lanes).map(|share| u64::from(cost(share).to_bits()) << 32 | share as u64);
    let best = keys.fold(u64::MAX, u64::min);
    (best as usize % WIDTH, f32::from_bits((best >> 32) as u32))
}
