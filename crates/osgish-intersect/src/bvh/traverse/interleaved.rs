//! Interleaved traversal of many independent rays, which hides memory latency.
//!
//! Each ray in flight occupies a *slot*, and the caller advances all slots one step at a time. A
//! step has no unpredictable branch, and ends by prefetching the ray's next node. The other rays
//! take their steps while that node loads. Unlike in a packet, the rays share no node tests.
//!
//! The caller fills slots with [`start`](InterleavedTraversal::start). In each round it calls
//! [`pop_stacks`](InterleavedTraversal::pop_stacks), then
//! [`intersect_nodes`](InterleavedTraversal::intersect_nodes) for the slots at inner nodes, and
//! [`take_leaf`](InterleavedTraversal::take_leaf) for the slots at leaves.

use std::array;
use std::hint::select_unpredictable;

use bytemuck::cast_ref;
use fearless_simd::{i32x8, i32x16, prelude::*, u32x8};

use crate::bvh::ray::{LANE_MASK, MISS_KEY, SortKey, max_sort_key};
use crate::bvh::{Bvh, ChildRef, NODE_WIDTH, TraversalRay};
use crate::simd::set_bits;

/// The number of slots. A set of slots is a `u64` mask with one bit per slot.
pub(crate) const RAYS_IN_FLIGHT: usize = u64::BITS as usize;

/// The stack depth for which memory is reserved at the start.
const INITIAL_STACK_DEPTH: usize = 8;

/// The state of one traversal per slot. Each slot may traverse a different BVH.
pub(crate) struct InterleavedTraversal<'a, L> {
    bvhs: [Bvh<'a, L>; RAYS_IN_FLIGHT],
    rays: [TraversalRay; RAYS_IN_FLIGHT],
    ray_t_max: [f32; RAYS_IN_FLIGHT],
    /// The node or leaf that each slot visits next. It is [`ChildRef::NONE`] if the slot must pop
    /// its stack or has finished.
    current: [ChildRef; RAYS_IN_FLIGHT],
    /// All the slots' stacks, interleaved: the frames of one slot are [`RAYS_IN_FLIGHT`] apart.
    frames: Vec<StackFrame>,
    /// The index in `frames` of each slot's first free frame.
    stack_tops: [u32; RAYS_IN_FLIGHT],
}

/// Whether a step prefetches the child that the ray visits next.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Prefetch {
    Enabled,
    /// No prefetching. This suits a BVH that stays in the cache, where prefetching only adds
    /// instructions.
    Disabled,
}

/// One stack entry: a node's children, each with a key that sorts by distance. A child that the ray
/// has missed or already visited has [`MISS_KEY`].
#[derive(Clone, Copy)]
#[repr(align(64))]
struct StackFrame {
    keys: [SortKey; NODE_WIDTH],
    children: [ChildRef; NODE_WIDTH],
}

/// Three sets of slots: those at an inner node, those at a leaf, and those with nothing left to
/// visit.
#[derive(Clone, Copy)]
pub(crate) struct SlotMasks {
    pub(crate) at_node: u64,
    pub(crate) at_leaf: u64,
    pub(crate) finished: u64,
}

impl<'a, L> InterleavedTraversal<'a, L> {
    pub(crate) fn new() -> Self {
        let empty_bvh = |_| Bvh {
            root: ChildRef::NONE,
            nodes: &[],
            leaves: &[],
        };
        Self {
            bvhs: array::from_fn(empty_bvh),
            rays: [TraversalRay::UNUSED; RAYS_IN_FLIGHT],
            ray_t_max: [0.0; RAYS_IN_FLIGHT],
            current: [ChildRef::NONE; RAYS_IN_FLIGHT],
            frames: Vec::with_capacity(INITIAL_STACK_DEPTH * RAYS_IN_FLIGHT),
            stack_tops: array::from_fn(|slot| slot as u32),
        }
    }

    /// Starts a traversal in a slot, which must be unused or finished.
    #[inline(always)]
    pub(crate) fn start(&mut self, slot: usize, bvh: Bvh<'a, L>, ray: TraversalRay, t_max: f64) {
        self.current[slot] = bvh.root;
        self.ray_t_max[slot] = ray.ray_t_at(t_max);
        self.bvhs[slot] = bvh;
        self.rays[slot] = ray;
    }

    /// Returns the leaf that a slot has reached, and marks the leaf as visited.
    #[inline(always)]
    pub(crate) fn take_leaf(&mut self, slot: usize) -> &'a L {
        let current = std::mem::replace(&mut self.current[slot], ChildRef::NONE);
        &self.bvhs[slot].leaves[current.index()]
    }

    /// Sets a slot's `t_max`. A negative value empties the slot's stack, which ends its traversal.
    #[inline(always)]
    pub(crate) fn set_t_max(&mut self, slot: usize, t_max: f64) {
        self.ray_t_max[slot] = self.rays[slot].ray_t_at(t_max);
        self.stack_tops[slot] =
            select_unpredictable(t_max < 0.0, slot as u32, self.stack_tops[slot]);
    }

    /// Runs the slab test on the current node of each slot in `slots`.
    ///
    /// If the ray hits exactly one child, the slot moves to that child. If it hits several, they
    /// are pushed as one frame, from which [`pop_stacks`](Self::pop_stacks) takes the nearest.
    #[inline(always)]
    pub(crate) fn intersect_nodes<S: Simd>(&mut self, simd: S, slots: u64, prefetch: Prefetch) {
        // Make sure that every slot has a free frame.
        let highest_top = self
            .stack_tops
            .iter()
            .fold(0, |highest, &top| top.max(highest));
        if highest_top as usize >= self.frames.len() {
            self.frames.extend([StackFrame::UNUSED; RAYS_IN_FLIGHT]);
        }

        let frames = &mut self.frames[..];
        for slot in set_bits(slots) {
            let bvh = &self.bvhs[slot];
            let current = self.current[slot];
            let top = self.stack_tops[slot];
            let node = &bvh.nodes[current.0 as usize];
            let frame = &mut frames[top as usize];
            let node_hits = self.rays[slot]
                .splat(simd)
                .intersect_node(node, self.ray_t_max[slot]);
            let hit_count = node_hits.hit_mask().count_ones();
            let first_hit =
                node.children[node_hits.hit_mask().trailing_zeros() as usize % NODE_WIDTH];

            // To avoid a branch, the frame is always written. The stack top moves past it only if
            // several children were hit.
            frame.keys = *node_hits.sort_keys();
            frame.children = node.children;
            self.stack_tops[slot] =
                select_unpredictable(hit_count > 1, top + RAYS_IN_FLIGHT as u32, top);
            self.current[slot] = select_unpredictable(hit_count == 1, first_hit, ChildRef::NONE);
            if prefetch == Prefetch::Enabled {
                bvh.prefetch(select_unpredictable(hit_count == 1, first_hit, current));
            }
        }
    }

    /// Gives a next node to each slot in `slots` that has no current node. That node is the nearest
    /// child in the top frame of the slot's stack.
    ///
    /// Returns the state of all slots, including those outside `slots`.
    #[inline(always)]
    pub(crate) fn pop_stacks<S: Simd>(
        &mut self,
        simd: S,
        slots: u64,
        prefetch: Prefetch,
    ) -> SlotMasks {
        let mut needs_pop = self.slots_without_current(simd);
        let has_frame = !slots_below(simd, cast_ref(&self.stack_tops), RAYS_IN_FLIGHT as i32);
        let finished = needs_pop & !has_frame;
        for slot in set_bits(slots & needs_pop & has_frame) {
            let top = self.stack_tops[slot];
            let frame_index = top - RAYS_IN_FLIGHT as u32;
            let frame = &mut self.frames[frame_index as usize];
            let keys = u32x8::load_array(simd, frame.keys);
            let nearest = keys.reduce_min();
            let max_key = max_sort_key(self.ray_t_max[slot]);

            // Remove the nearest child and any child beyond `t_max`, and pop the frame if that
            // empties it. As a signed integer, `MISS_KEY` is the only negative key, so the frame is
            // empty if all its keys are negative.
            let is_done = keys.simd_eq(nearest) | keys.bitcast::<i32x8<S>>().simd_gt(max_key);
            let remaining = is_done.select(u32x8::splat(simd, MISS_KEY), keys);
            frame.keys = *remaining;
            let is_frame_empty = remaining.bitcast::<i32x8<S>>().simd_lt(0).all_true();
            self.stack_tops[slot] = select_unpredictable(is_frame_empty, frame_index, top);

            // Move to the nearest child, unless it is also beyond `t_max`.
            let child = frame.children[(nearest & LANE_MASK) as usize];
            let is_in_range = nearest.cast_signed() <= max_key;
            self.current[slot] = select_unpredictable(is_in_range, child, ChildRef::NONE);
            needs_pop ^= u64::from(is_in_range) << slot;
            let bvh = &self.bvhs[slot];
            if prefetch == Prefetch::Enabled {
                bvh.prefetch(select_unpredictable(is_in_range, child, bvh.root));
            }
        }

        // As signed integers, inner nodes are the only non-negative `ChildRef`s.
        let at_node = !slots_below(simd, cast_ref(&self.current), 0);
        SlotMasks {
            at_node,
            at_leaf: !at_node & !needs_pop,
            finished,
        }
    }

    /// Prefetches the current node or leaf of each slot in `slots`.
    #[inline(always)]
    pub(crate) fn prefetch(&self, slots: u64) {
        for slot in set_bits(slots) {
            self.bvhs[slot].prefetch(self.current[slot]);
        }
    }

    /// Returns the slots that have no current node or leaf.
    #[inline(always)]
    fn slots_without_current<S: Simd>(&self, simd: S) -> u64 {
        let mut slots = 0;
        for (chunk_index, chunk) in bytemuck::cast_slice(&self.current)
            .chunks_exact(8)
            .enumerate()
        {
            slots |= u32x8::from_slice(simd, chunk)
                .simd_eq(ChildRef::NONE.0)
                .to_bitmask()
                << (8 * chunk_index);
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

/// Returns the slots whose value is less than `bound`.
#[inline(always)]
fn slots_below<S: Simd>(simd: S, values: &[i32; RAYS_IN_FLIGHT], bound: i32) -> u64 {
    let mut slots = 0;
    for (chunk_index, chunk) in values.chunks_exact(16).enumerate() {
        slots |= i32x16::from_slice(simd, chunk).simd_lt(bound).to_bitmask() << (16 * chunk_index);
    }
    slots
}
