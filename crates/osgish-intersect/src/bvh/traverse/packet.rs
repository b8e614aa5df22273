//! Packet traversal for up to 64 coherent rays (Wald, Boulos and Shirley, "Ray Tracing Deformable
//! Scenes Using Dynamic Bounding Volume Hierarchies", 2007).
//!
//! The rays share one stack, so they also share each node's loads, sorting and mispredicted
//! branches. A ray visits every leaf that it enters before its final `t_max`, as in
//! [single-ray traversal](super::single), but the order may differ.
//!
//! For a lidar's beams or a vehicle's probes, this is two to three times as fast as
//! [interleaved traversal](super::interleaved).

use fearless_simd::{f32x8, prelude::*};

use crate::bvh::packet::{PaddedRays, RayPacket, is_sparse};
use crate::bvh::ray::{LANE_MASK, to_sort_keys};
use crate::bvh::{Bvh, Bvh8Node, BvhSpace, ChildRef, NODE_WIDTH, leaf_mask};
use crate::lanes::{GROUP_COUNT, GROUP_SIZE, Lanes, PacketPoints};
use crate::simd::{call_outlined, prefetch, set_bits};

/// The cost of testing a packet against a node, relative to the cost of testing one ray.
const PACKET_NODE_TEST_COST: i64 = 6;

/// The capacity of the list that [`PacketTraversal::next_leaves`] returns.
const MAX_LEAVES: usize = 32;

/// [`PacketTraversal::next_leaves`] stops once its leaves need this many tests of a ray against a
/// leaf. Going on would hide more memory latency, but would use an outdated `t_max` for longer.
const ENOUGH_LEAF_TESTS: u32 = 48;

/// The traversal of one BVH by a packet. It is large, so it is reused from packet to packet.
#[derive(Default)]
pub(crate) struct PacketTraversal {
    rays: RayPacket,
    /// The children that remain to be visited, with the nearest on top. Only the first `stack_len`
    /// entries are in use.
    stack: Vec<StackEntry>,
    stack_len: usize,
    /// For each child that the last node test reported as hit, the rays that hit it.
    child_rays: ChildRays,
    /// The storage for the result of [`next_leaves`](Self::next_leaves).
    leaves: [(usize, u64); MAX_LEAVES],
}

/// A mask of rays for each of a node's children, aligned for one SIMD store.
#[derive(Default)]
#[repr(align(64))]
struct ChildRays([u64; NODE_WIDTH]);

#[derive(Clone, Copy)]
struct StackEntry {
    child: ChildRef,
    /// A lower bound on the `t` at which any ray enters the child's AABB.
    t_enter: f32,
    /// The rays that hit the child's AABB.
    rays: u64,
}

/// The state that a packet carries through the TLAS and through every BLAS that it enters.
#[derive(Default)]
pub(crate) struct PacketState {
    /// Each ray's `t_max`, beyond which traversal skips everything.
    pub(crate) t_max: Lanes<f32>,
    /// The number of node tests that packets have saved, relative to tracing each ray alone.
    pub(crate) node_tests_saved: i64,
}

impl PacketTraversal {
    /// Starts to traverse a BVH with the segments in `active`, which are in the source space of
    /// `space`. Passes each group of rays to `on_group` as it is converted to `f32`.
    ///
    /// Returns the segments that are out of range for `f32`, which the caller must trace singly.
    #[inline(always)]
    pub(crate) fn start<S: Simd>(
        &mut self,
        simd: S,
        (root, space): (ChildRef, &BvhSpace),
        (endpoints, margin): (&[PacketPoints; 2], f64),
        active: u64,
        on_group: impl FnMut(usize, &PaddedRays<S>),
    ) -> u64 {
        let rays = call_outlined(
            simd,
            #[inline(always)]
            || {
                self.rays
                    .set(simd, space, endpoints, margin, active, on_group)
            },
        );
        self.stack_len = 0;
        self.make_room();
        self.stack[0] = StackEntry {
            child: root,
            t_enter: 0.0,
            rays,
        };
        self.stack_len = 1;
        active & !rays
    }

    /// Returns the next leaf, roughly front to back, and the mask of the rays that hit its AABB.
    ///
    /// This suits the TLAS, whose leaves are expensive and often hide each other.
    #[inline(always)]
    pub(crate) fn next_leaf<'a, S: Simd, L>(
        &mut self,
        simd: S,
        bvh: &Bvh<'a, L>,
        state: &mut PacketState,
    ) -> Option<(&'a L, u64)> {
        call_outlined(
            simd,
            #[inline(always)]
            || loop {
                let (child, rays) = self.pop(simd, state)?;
                if !child.is_node() {
                    return Some((&bvh.leaves[child.index()], rays));
                }
                let node = &bvh.nodes[child.index()];
                let (lanes, t_enter) = self.intersect_node(simd, node, rays, state);
                self.push(bvh, node, lanes, t_enter);
            },
        )
    }

    /// Returns the next few leaves in no particular order, each as its index and the mask of the
    /// rays that hit its AABB. Returns none at the end of the traversal.
    ///
    /// This suits a BLAS, whose leaves are cheap. They are not sorted, and they load from memory
    /// while the following nodes are tested, which saves a camera's rays 10% to 25% of their time.
    #[inline(always)]
    pub(crate) fn next_leaves<S: Simd, L>(
        &mut self,
        simd: S,
        bvh: &Bvh<'_, L>,
        state: &mut PacketState,
    ) -> &[(usize, u64)] {
        let mut count = 0;
        let mut leaf_tests = 0;
        while count + NODE_WIDTH <= MAX_LEAVES
            && leaf_tests < ENOUGH_LEAF_TESTS
            && let Some((child, rays)) = self.pop(simd, state)
        {
            if !child.is_node() {
                // This method pushes no leaves, so this one is the root.
                self.leaves[0] = (child.index(), rays);
                return &self.leaves[..1];
            }
            let node = &bvh.nodes[child.index()];
            let (lanes, t_enter) = self.intersect_node(simd, node, rays, state);
            let leaf_lanes = leaf_mask(simd, node.children);
            for lane in set_bits(lanes & leaf_lanes).map(|bit| bit % NODE_WIDTH) {
                let (leaf, rays) = (node.children[lane], self.child_rays.0[lane]);
                prefetch(bvh.leaves.as_ptr().wrapping_add(leaf.index()).cast());
                self.leaves[count % MAX_LEAVES] = (leaf.index(), rays);
                count += 1;
                leaf_tests += rays.count_ones();
            }
            self.push(bvh, node, lanes & !leaf_lanes, t_enter);
        }
        &self.leaves[..count]
    }

    /// Pops the nearest child that some ray can still reach, and returns it with those rays.
    #[inline(always)]
    fn pop<S: Simd>(&mut self, simd: S, state: &PacketState) -> Option<(ChildRef, u64)> {
        while !state.is_incoherent() {
            self.stack_len = self.stack_len.checked_sub(1)?;
            let entry = self.stack[self.stack_len];
            let rays = entry.rays & state.rays_reaching(simd, entry.t_enter);
            if rays != 0 {
                return Some((entry.child, rays));
            }
        }
        None
    }

    /// Tests the `active` rays against a node's children, and fills `child_rays`. Returns a bit for
    /// each child that is hit, and a lower bound on the `t` at which any ray enters each child.
    #[inline(always)]
    fn intersect_node<S: Simd>(
        &mut self,
        simd: S,
        node: &Bvh8Node,
        active: u64,
        state: &mut PacketState,
    ) -> (u64, f32x8<S>) {
        state.node_tests_saved += i64::from(active.count_ones()) - PACKET_NODE_TEST_COST;
        let t_max = &state.t_max;
        if is_sparse(active) {
            let (rays, t_enter) = self.rays.intersect_each_ray(simd, node, active, t_max);
            rays.store_array(&mut self.child_rays.0);
            let lanes = node.used_mask(simd) & !rays.simd_eq(0).to_bitmask();
            return (lanes, t_enter);
        }
        // Without `black_box`, the compiler would share the planes' loads between the two branches,
        // and split them into many small ones.
        let node = std::hint::black_box(node);
        let (lanes_in_frustum, t_enter) = self.rays.frustum.intersect_node(simd, node);
        let mut lanes = 0;
        for lane in set_bits(lanes_in_frustum).map(|bit| bit % NODE_WIDTH) {
            let rays = self.rays.intersect_child(simd, node, lane, active, t_max);
            self.child_rays.0[lane] = rays;
            lanes |= u64::from(rays != 0) << lane;
        }
        (lanes, t_enter)
    }

    /// Pushes and prefetches a node's children in `lanes`, from far to near.
    #[inline(always)]
    fn push<S: Simd, L>(
        &mut self,
        bvh: &Bvh<'_, L>,
        node: &Bvh8Node,
        lanes: u64,
        t_enter: f32x8<S>,
    ) {
        if lanes == 0 {
            return;
        }
        // Sort without branches: a child's position is the number of children behind it.
        let keys = to_sort_keys(t_enter);
        self.make_room();
        let entries = &mut self.stack[self.stack_len..][..NODE_WIDTH];
        for lane in set_bits(lanes).map(|bit| bit % NODE_WIDTH) {
            bvh.prefetch(node.children[lane]);
            let farther_lanes = keys.simd_gt(keys[lane]).to_bitmask() & lanes;
            entries[farther_lanes.count_ones() as usize % NODE_WIDTH] = StackEntry {
                child: node.children[lane],
                t_enter: f32::from_bits(keys[lane] & !LANE_MASK),
                rays: self.child_rays.0[lane],
            };
        }
        self.stack_len += lanes.count_ones() as usize;
    }

    /// Makes room for one node's children above the top of the stack.
    #[inline(always)]
    fn make_room(&mut self) {
        if self.stack.len() < self.stack_len + NODE_WIDTH {
            self.stack.extend([StackEntry::UNUSED; 8 * NODE_WIDTH]);
        }
    }
}

impl StackEntry {
    const UNUSED: Self = Self {
        child: ChildRef::NONE,
        t_enter: 0.0,
        rays: 0,
    };
}

impl PacketState {
    /// Returns whether the packet has cost more than single rays would have. From then on, its
    /// traversals end early, so its hits must be discarded.
    #[inline(always)]
    pub(crate) fn is_incoherent(&self) -> bool {
        self.node_tests_saved < 0
    }

    /// Returns the rays whose `t_max` is at least `t`.
    #[inline(always)]
    fn rays_reaching<S: Simd>(&self, simd: S, t: f32) -> u64 {
        let mut rays = 0;
        for group in 0..GROUP_COUNT {
            rays |= self.t_max.load(simd, group).simd_ge(t).to_bitmask() << (GROUP_SIZE * group);
        }
        rays
    }
}
