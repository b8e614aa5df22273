//! Packet traversal for up to 64 coherent rays (Wald, Boulos and Shirley, "Ray Tracing Deformable
//! Scenes Using Dynamic Bounding Volume Hierarchies", 2007).
//!
//! The rays share one stack, so they also share each node's loads, sorting and mispredicted
//! branches. A ray visits every leaf that it would visit in [single-ray traversal](super::single).
//! It may also visit other leaves, and the order may differ.

use fearless_simd::prelude::*;

use crate::bvh::packet::{PaddedRays, RayPacket};
use crate::bvh::ray::{LANE_MASK, to_sort_keys};
use crate::bvh::{Bvh, Bvh8Node, BvhSpace, ChildRef, NODE_WIDTH};
use crate::lanes::{GROUP_COUNT, GROUP_SIZE, Lanes, PacketPoints};
use crate::simd::set_bits;

/// The cost of testing a packet against a node, relative to the cost of testing one ray.
const PACKET_NODE_TEST_COST: i64 = 10;

/// The traversal of one BVH by a packet. It is large, so it is reused from packet to packet.
#[derive(Default)]
pub(crate) struct PacketTraversal {
    rays: RayPacket,
    /// The children that remain to be visited, with the nearest on top. Only the first `stack_len`
    /// entries are in use.
    stack: Vec<StackEntry>,
    stack_len: usize,
}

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
        let rays = self
            .rays
            .set(simd, space, endpoints, margin, active, on_group);
        self.stack_len = 0;
        self.free_entries()[0] = StackEntry {
            child: root,
            t_enter: 0.0,
            rays,
        };
        self.stack_len = 1;
        active & !rays
    }

    /// Returns the next leaf, roughly front to back, and the mask of the rays that hit its AABB.
    #[inline(always)]
    pub(crate) fn next_leaf<'a, S: Simd, L>(
        &mut self,
        simd: S,
        bvh: &Bvh<'a, L>,
        state: &mut PacketState,
    ) -> Option<(&'a L, u64)> {
        loop {
            self.stack_len = self.stack_len.checked_sub(1)?;
            let entry = self.stack[self.stack_len];
            let rays = entry.rays & state.rays_reaching(simd, entry.t_enter);
            if rays == 0 {
                continue;
            }
            if !entry.child.is_node() {
                return Some((&bvh.leaves[entry.child.index()], rays));
            }
            if state.is_incoherent() {
                return None;
            }
            state.node_tests_saved += i64::from(rays.count_ones()) - PACKET_NODE_TEST_COST;
            self.push_children(simd, bvh, &bvh.nodes[entry.child.index()], rays, state);
        }
    }

    /// Returns whether [`next_leaf`](Self::next_leaf) has a leaf on top of the stack.
    #[inline(always)]
    pub(crate) fn is_at_leaf(&self) -> bool {
        let top = self.stack[..self.stack_len].last();
        top.is_some_and(|entry| !entry.child.is_node())
    }

    /// Pushes the children that any of the `active` rays hit, from far to near.
    #[inline(always)]
    fn push_children<S: Simd, L>(
        &mut self,
        simd: S,
        bvh: &Bvh<'_, L>,
        node: &Bvh8Node,
        active: u64,
        state: &PacketState,
    ) {
        let (lanes_in_frustum, t_enter) = self.rays.frustum.intersect_node(simd, node);
        let mut rays_by_lane = [0; NODE_WIDTH];
        let mut hit_lanes: u64 = 0;
        for lane in set_bits(lanes_in_frustum).map(|bit| bit % NODE_WIDTH) {
            let rays = self
                .rays
                .intersect_child(simd, node, lane, active, &state.t_max);
            rays_by_lane[lane] = rays;
            hit_lanes |= u64::from(rays != 0) << lane;
        }

        // Sort without branches: a child's position is the number of children behind it.
        let keys = to_sort_keys(t_enter);
        let entries = self.free_entries();
        for lane in set_bits(hit_lanes).map(|bit| bit % NODE_WIDTH) {
            let farther_lanes = keys.simd_gt(keys[lane]).to_bitmask() & hit_lanes;
            bvh.prefetch(node.children[lane]);
            entries[farther_lanes.count_ones() as usize % NODE_WIDTH] = StackEntry {
                child: node.children[lane],
                t_enter: f32::from_bits(keys[lane] & !LANE_MASK),
                rays: rays_by_lane[lane],
            };
        }
        self.stack_len += hit_lanes.count_ones() as usize;
    }

    /// Returns room for one node's children above the top of the stack.
    #[inline(always)]
    fn free_entries(&mut self) -> &mut [StackEntry] {
        if self.stack.len() < self.stack_len + NODE_WIDTH {
            self.stack.extend([StackEntry::UNUSED; 8 * NODE_WIDTH]);
        }
        &mut self.stack[self.stack_len..][..NODE_WIDTH]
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
