//! The way down for many segments, a step at a time.
//!
//! A step has no branch to mispredict, and ends by fetching what the next will need. While that
//! comes from memory, the other segments take their steps.

use std::array;
use std::hint::select_unpredictable;

use bytemuck::cast_ref;
use fearless_simd::{i32x8, i32x16, prelude::*, u32x8};

use crate::bvh::ray::{LANE_MASK, MISS_KEY, SortKey, max_sort_key};
use crate::bvh::{Bvh, ChildRef, NODE_WIDTH, TraversalRay};
use crate::simd::set_bits;

/// How many segments are under way at once. Each has a *track*, and a set of those is a `u64`.
pub(crate) const RAYS_IN_FLIGHT: usize = u64::BITS as usize;

/// A search on each track, each in a tree of its own.
pub(crate) struct InterleavedTraversal<'a, L> {
    trees: [Bvh<'a, L>; RAYS_IN_FLIGHT],
    rays: [TraversalRay; RAYS_IN_FLIGHT],
    ray_t_max: [f32; RAYS_IN_FLIGHT],
    /// Nothing, for a search that must go back to a fork or is over.
    at: [ChildRef; RAYS_IN_FLIGHT],
    /// A stack for each track, interleaved: a track's places are [`RAYS_IN_FLIGHT`] apart.
    forks: Vec<StackFrame>,
    /// Each track's first free place there.
    tops: [u32; RAYS_IN_FLIGHT],
}

/// When a child is brought from memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Prefetch {
    Enabled,
    /// For a tree that stays in the cache, where asking early is only more work.
    Disabled,
}

/// A node with children left to visit. The others have the key of a miss.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct StackFrame {
    keys: [SortKey; NODE_WIDTH],
    children: [ChildRef; NODE_WIDTH],
}

/// The tracks, by where they are.
#[derive(Clone, Copy)]
pub(crate) struct SlotMasks {
    pub(crate) at_node: u64,
    pub(crate) at_leaf: u64,
    pub(crate) finished: u64,
}

impl<'a, L> InterleavedTraversal<'a, L> {
    pub(crate) fn new() -> Self {
        let tree = |_| Bvh {
            root: ChildRef::NONE,
            nodes: &[],
            leaves: &[],
        };
        Self {
            trees: array::from_fn(tree),
            rays: [TraversalRay::UNUSED; RAYS_IN_FLIGHT],
            ray_t_max: [0.0; RAYS_IN_FLIGHT],
            at: [ChildRef::NONE; RAYS_IN_FLIGHT],
            forks: Vec::with_capacity(8 * RAYS_IN_FLIGHT),
            tops: array::from_fn(|slot| slot as u32),
        }
    }

    /// Starts a search on a track that is at its end.
    #[inline(always)]
    pub(crate) fn start(&mut self, slot: usize, bvh: Bvh<'a, L>, ray: TraversalRay, t_max: f64) {
        (self.at[slot], self.ray_t_max[slot]) = (bvh.root, ray.ray_t_at(t_max));
        (self.trees[slot], self.rays[slot]) = (bvh, ray);
    }

    /// The leaf that a track is at, which it is then done with.
    #[inline(always)]
    pub(crate) fn take_leaf(&mut self, slot: usize) -> &'a L {
        let at = std::mem::replace(&mut self.at[slot], ChildRef::NONE);
        &self.trees[slot].leaves[at.index()]
    }

    /// Spares a track what lies beyond the ratio `t_max`.
    #[inline(always)]
    pub(crate) fn set_t_max(&mut self, slot: usize, t_max: f64) {
        self.ray_t_max[slot] = self.rays[slot].ray_t_at(t_max);
        self.tops[slot] = select_unpredictable(t_max < 0.0, slot as u32, self.tops[slot]);
    }

    /// Tests each track's node. It goes on to an only child, and stacks several.
    #[inline(always)]
    pub(crate) fn intersect_nodes<S: Simd>(&mut self, simd: S, slots: u64, prefetch: Prefetch) {
        if self.tops.iter().fold(0, |highest, &top| top.max(highest)) as usize >= self.forks.len() {
            self.forks.extend([StackFrame::UNUSED; RAYS_IN_FLIGHT]);
        }
        let forks = &mut self.forks[..];
        for slot in set_bits(slots) {
            let (bvh, at, top) = (&self.trees[slot], self.at[slot], self.tops[slot]);
            let (node, fork) = (&bvh.nodes[at.0 as usize], &mut forks[top as usize]);
            let node_hits = self.rays[slot].intersect_node(simd, node, self.ray_t_max[slot]);
            let count = node_hits.hit_mask().count_ones();
            let first = node.children[node_hits.hit_mask().trailing_zeros() as usize % NODE_WIDTH];
            // The fork is always written, but counts only if the top moves past it.
            fork.keys = *node_hits.sort_keys();
            fork.children = node.children;
            self.tops[slot] = select_unpredictable(count > 1, top + RAYS_IN_FLIGHT as u32, top);
            self.at[slot] = select_unpredictable(count == 1, first, ChildRef::NONE);
            if prefetch == Prefetch::Enabled {
                bvh.prefetch(select_unpredictable(count == 1, first, at));
            }
        }
    }

    /// Sends each of these tracks that is nowhere back to its last fork, and on to the nearest child.
    #[inline(always)]
    pub(crate) fn pop_stacks<S: Simd>(
        &mut self,
        simd: S,
        slots: u64,
        prefetch: Prefetch,
    ) -> SlotMasks {
        let mut nowhere = self.nowhere(simd);
        let has_fork = !below(simd, cast_ref(&self.tops), RAYS_IN_FLIGHT as i32);
        let finished = nowhere & !has_fork;
        for slot in set_bits(slots & nowhere & has_fork) {
            let (top, lower) = (self.tops[slot], self.tops[slot] - RAYS_IN_FLIGHT as u32);
            let fork = &mut self.forks[lower as usize];
            let keys = u32x8::load_array(simd, fork.keys);
            let (nearest, last) = (keys.reduce_min(), max_sort_key(self.ray_t_max[slot]));
            // Read as signed, the key of a miss is the only negative one.
            let is_done = keys.simd_eq(nearest) | keys.bitcast::<i32x8<S>>().simd_gt(last);
            let others = is_done.select(u32x8::splat(simd, MISS_KEY), keys);
            fork.keys = *others;
            let is_spent = others.bitcast::<i32x8<S>>().simd_lt(0).all_true();
            self.tops[slot] = select_unpredictable(is_spent, lower, top);

            let child = fork.children[(nearest & LANE_MASK) as usize];
            let is_near = nearest.cast_signed() <= last;
            self.at[slot] = select_unpredictable(is_near, child, ChildRef::NONE);
            nowhere ^= u64::from(is_near) << slot;
            let bvh = &self.trees[slot];
            if prefetch == Prefetch::Enabled {
                bvh.prefetch(select_unpredictable(is_near, child, bvh.root));
            }
        }
        // Read as signed, only a node is not negative.
        let at_node = !below(simd, cast_ref(&self.at), 0);
        SlotMasks {
            at_node,
            at_leaf: !at_node & !nowhere,
            finished,
        }
    }

    /// Fetches what these tracks are at.
    #[inline(always)]
    pub(crate) fn prefetch(&self, slots: u64) {
        for slot in set_bits(slots) {
            self.trees[slot].prefetch(self.at[slot]);
        }
    }

    #[inline(always)]
    fn nowhere<S: Simd>(&self, simd: S) -> u64 {
        let mut slots = 0;
        for (number, part) in bytemuck::cast_slice(&self.at).chunks_exact(8).enumerate() {
            slots |= u32x8::from_slice(simd, part)
                .simd_eq(ChildRef::NONE.0)
                .to_bitmask()
                << (8 * number);
        }
        slots
    }
}

impl StackFrame {
    const UNUSED: Self = Self {
        keys: [MISS_KEY; NODE_WIDTH],
        children: [ChildRef::NONE; NODE_WIDTH],
    };
}

/// The tracks whose value is less than the bound.
#[inline(always)]
fn below<S: Simd>(simd: S, values: &[i32; RAYS_IN_FLIGHT], bound: i32) -> u64 {
    let mut slots = 0;
    for (number, part) in values.chunks_exact(16).enumerate() {
        slots |= i32x16::from_slice(simd, part).simd_lt(bound).to_bitmask() << (16 * number);
    }
    slots
}
