//! Traversal of an [`OrientedBvh`] by a single ray.
//!
//! A ray through a volume of thin items enters hundreds of OBBs, and a depth-first traversal would
//! stall on a cache miss and a mispredicted branch at each. So this traversal works in *rounds*. A
//! round tests several nodes before it looks at any result, and prefetches the children that the
//! ray hits. Nothing reads those children until the next round. That makes such a ray two to three
//! times as fast.

use bytemuck::Pod;
use fearless_simd::prelude::*;
use smallvec::SmallVec;

use super::OrientedBvh;
use super::node::{ObbNode, ObbRay};
use crate::bvh::{ChildRef, NODE_WIDTH, PaddedRay, leaf_mask};
use crate::simd::{prefetch, set_bits};

/// The largest number of nodes that one round of a traversal tests. Their children fill the bits
/// of a `u64`.
const NODES_PER_ROUND: usize = u64::BITS as usize / NODE_WIDTH;

impl<L: Pod> OrientedBvh<L> {
    /// Visits each leaf whose OBB the ray enters at or before `t_max`, roughly nearest first.
    ///
    /// `visit` may return a smaller `t_max`. A negative `t_max` ends the traversal.
    #[inline(always)]
    pub(crate) fn traverse<S: Simd>(
        &self,
        ray: &PaddedRay<S>,
        t_max: f64,
        mut visit: impl FnMut(&L) -> Option<f64>,
    ) {
        let nodes = &*self.nodes;
        let leaves = &*self.leaves;
        let obb_ray = ObbRay::new(ray);
        let mut ray_t_max = ray.t_mapping.ray_t_at(t_max);
        let mut stack = SmallVec::<[StackEntry; 256]>::new();
        stack.push(StackEntry::new(0.0, ChildRef::node(0)));
        let mut rounds = [Round::EMPTY; 2];
        let [mut round, mut previous] = rounds.each_mut();
        while !stack.is_empty() || previous.leaf_hits != 0 {
            // Test the nearest nodes.
            let stack_base = stack.len().saturating_sub(NODES_PER_ROUND);
            round.test_nodes(nodes, &stack[stack_base..], &obb_ray, ray_t_max);
            stack.truncate(stack_base);

            // Prefetch the children that the ray hits. Push the nodes, with the nearest on top.
            for (_, leaf) in round.children_in(round.leaf_hits) {
                prefetch(leaves.as_ptr().wrapping_add(leaf.index()).cast());
            }
            for (t_enter, node) in round.children_in(round.node_hits) {
                nodes[node.index()].prefetch();
                stack.push(StackEntry::new(t_enter, node));
            }
            stack[stack_base..].sort_unstable_by(|a, b| b.cmp(a));

            // Visit the leaves that the previous round found.
            for (t_enter, leaf) in previous.children_in(previous.leaf_hits) {
                if t_enter <= ray_t_max
                    && let Some(t_max) = visit(&leaves[leaf.index()])
                {
                    if t_max < 0.0 {
                        return;
                    }
                    ray_t_max = ray.t_mapping.ray_t_at(t_max);
                }
            }
            std::mem::swap(&mut round, &mut previous);
        }
    }
}

/// The children of one round's nodes, and the distances at which the ray enters them.
struct Round {
    children: [[ChildRef; NODE_WIDTH]; NODES_PER_ROUND],
    t_enters: [[f32; NODE_WIDTH]; NODES_PER_ROUND],
    /// A bit for each child that the ray hits, with one mask for nodes and one for leaves.
    node_hits: u64,
    leaf_hits: u64,
}

impl Round {
    const EMPTY: Self = Self {
        children: [[ChildRef::NONE; _]; _],
        t_enters: [[0.0; _]; _],
        node_hits: 0,
        leaf_hits: 0,
    };

    /// Tests the nodes in `entries` from last to first, and replaces the round's results.
    #[inline(always)]
    fn test_nodes<S: Simd>(
        &mut self,
        nodes: &[ObbNode],
        entries: &[StackEntry],
        ray: &ObbRay<S>,
        ray_t_max: f32,
    ) {
        let mut hit_mask = 0;
        let mut leaf_lanes = 0;
        for (index, entry) in entries.iter().rev().enumerate() {
            if entry.t_enter() <= ray_t_max {
                let node = &nodes[entry.node()];
                let (hits, t_enters) = ray.intersect_node(node, ray_t_max);
                hit_mask |= hits << (index * NODE_WIDTH);
                leaf_lanes |= leaf_mask(t_enters.simd, node.children) << (index * NODE_WIDTH);
                self.children[index] = node.children;
                self.t_enters[index] = *t_enters;
            }
        }
        self.node_hits = hit_mask & !leaf_lanes;
        self.leaf_hits = hit_mask & leaf_lanes;
    }

    /// Returns the entry distance and the child for each bit in `mask`.
    #[inline(always)]
    fn children_in(&self, mask: u64) -> impl Iterator<Item = (f32, ChildRef)> {
        let t_enters = self.t_enters.as_flattened();
        let children = self.children.as_flattened();
        set_bits(mask).map(|bit| (t_enters[bit], children[bit]))
    }
}

/// A node, with the distance at which the ray enters it in the high 32 bits. Entries sort by that
/// distance, because non-negative floats sort like their bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct StackEntry(u64);

impl StackEntry {
    #[inline(always)]
    fn new(t_enter: f32, node: ChildRef) -> Self {
        Self(u64::from(t_enter.abs().to_bits()) << 32 | u64::from(node.0))
    }

    #[inline(always)]
    fn t_enter(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline(always)]
    fn node(self) -> usize {
        self.0 as u32 as usize
    }
}
