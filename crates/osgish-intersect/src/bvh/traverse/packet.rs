//! Packet traversal for up to 64 coherent rays (Wald, Boulos and Shirley, "Ray Tracing Deformable
//! Scenes Using Dynamic Bounding Volume Hierarchies", 2007).
//!
//! The rays share one stack, so they also share each node's loads, sorting and mispredicted
//! branches. A ray visits every leaf that it enters before its final `t_max`, as in
//! [single-ray traversal](super::single), but the order may differ.
//!
//! For a lidar's beams or a vehicle's probes, this is two to three times as fast as
//! [interleaved traversal](super::interleaved).

use fearless_simd::{f32x8, i32x8, prelude::*};

use crate::bvh::packet::{PaddedRays, RayPacket};
use crate::bvh::ray::{LANE_MASK, to_sort_keys};
use crate::bvh::{Bvh, BvhSpace, ChildRef, NODE_WIDTH};
use crate::lanes::{GROUP_COUNT, GROUP_SIZE, Lanes, PacketPoints};
use crate::simd::{call_outlined, set_bits};

/// The cost of testing a packet against a node, relative to the cost of testing one ray.
const PACKET_NODE_TEST_COST: i64 = 8;

/// With this many active rays or fewer, it is faster to test each ray against all of a node's
/// children than each child against all the rays. A picture of small objects gains about 5%.
const MAX_RAYS_TESTED_SINGLY: u32 = 16;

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

/// Some of a node's children, and the rays that hit each of them.
pub(crate) struct ChildHits {
    children: [ChildRef; NODE_WIDTH],
    rays: [u64; NODE_WIDTH],
    /// A bit for each of those children.
    lanes: u64,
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
        self.free_entries()[0] = StackEntry {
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
                let (hits, t_enter) = self.intersect_node(simd, bvh, child, rays, state);
                self.push(&hits, hits.lanes, t_enter);
            },
        )
    }

    /// Returns the leaves of the next node that has any, without sorting them or stacking them.
    ///
    /// This suits a BLAS, whose leaves are cheap.
    #[inline(always)]
    pub(crate) fn next_leaves<S: Simd, L>(
        &mut self,
        simd: S,
        bvh: &Bvh<'_, L>,
        state: &mut PacketState,
    ) -> Option<ChildHits> {
        loop {
            let (child, rays) = self.pop(simd, state)?;
            if !child.is_node() {
                // The root is a leaf.
                return Some(ChildHits {
                    children: [child; _],
                    rays: [rays; _],
                    lanes: 1,
                });
            }
            let (mut hits, t_enter) = self.intersect_node(simd, bvh, child, rays, state);
            // As signed integers, inner nodes are the only non-negative children.
            let is_node = i32x8::load_array(simd, bytemuck::cast(hits.children)).simd_ge(0);
            self.push(&hits, hits.lanes & is_node.to_bitmask(), t_enter);
            hits.lanes &= !is_node.to_bitmask();
            if hits.lanes != 0 {
                return Some(hits);
            }
        }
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

    /// Tests the `active` rays against a node's children. Also returns, for each child, a lower
    /// bound on the `t` at which any of the rays enters it.
    #[inline(always)]
    fn intersect_node<S: Simd, L>(
        &self,
        simd: S,
        bvh: &Bvh<'_, L>,
        node: ChildRef,
        active: u64,
        state: &mut PacketState,
    ) -> (ChildHits, f32x8<S>) {
        state.node_tests_saved += i64::from(active.count_ones()) - PACKET_NODE_TEST_COST;
        let node = &bvh.nodes[node.index()];
        let t_max = &state.t_max;
        let (lanes_in_frustum, t_enter) = self.rays.frustum.intersect_node(simd, node);
        let mut hits = ChildHits {
            children: node.children,
            rays: [0; NODE_WIDTH],
            lanes: 0,
        };
        if active.count_ones() <= MAX_RAYS_TESTED_SINGLY {
            let (rays, t_enter) = self.rays.intersect_each_ray(simd, node, active, t_max);
            hits.rays = rays.to_array();
            hits.lanes = lanes_in_frustum & !rays.simd_eq(0).to_bitmask();
            for lane in set_bits(hits.lanes) {
                bvh.prefetch(node.children[lane % NODE_WIDTH]);
            }
            return (hits, t_enter);
        }
        for lane in set_bits(lanes_in_frustum).map(|bit| bit % NODE_WIDTH) {
            bvh.prefetch(node.children[lane]);
            hits.rays[lane] = self.rays.intersect_child(simd, node, lane, active, t_max);
            hits.lanes |= u64::from(hits.rays[lane] != 0) << lane;
        }
        (hits, t_enter)
    }

    /// Pushes the children in `lanes`, from far to near.
    #[inline(always)]
    fn push<S: Simd>(&mut self, hits: &ChildHits, lanes: u64, t_enter: f32x8<S>) {
        // Sort without branches: a child's position is the number of children behind it.
        let keys = to_sort_keys(t_enter);
        let entries = self.free_entries();
        for lane in set_bits(lanes).map(|bit| bit % NODE_WIDTH) {
            let farther_lanes = keys.simd_gt(keys[lane]).to_bitmask() & lanes;
            entries[farther_lanes.count_ones() as usize % NODE_WIDTH] = StackEntry {
                child: hits.children[lane],
                t_enter: f32::from_bits(keys[lane] & !LANE_MASK),
                rays: hits.rays[lane],
            };
        }
        self.stack_len += lanes.count_ones() as usize;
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

impl ChildHits {
    pub(crate) const NONE: Self = Self {
        children: [ChildRef::NONE; _],
        rays: [0; _],
        lanes: 0,
    };

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.lanes == 0
    }

    /// Removes one child and returns it with its rays. There must be one, and it must be a leaf.
    #[inline(always)]
    pub(crate) fn pop_leaf<'a, L>(&mut self, bvh: &Bvh<'a, L>) -> (&'a L, u64) {
        let lane = self.lanes.trailing_zeros() as usize % NODE_WIDTH;
        self.lanes &= self.lanes - 1;
        (&bvh.leaves[self.children[lane].index()], self.rays[lane])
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
