//! Packet traversal for 16 coherent segments, such as height probes along a path.
//!
//! The rays share one stack. At each node, the AABB around the whole packet culls most children,
//! and each remaining child is tested against all the rays at once. A ray visits every leaf that it
//! would visit in [single-ray traversal](super::single). It may also visit other leaves, and the
//! order may differ.

use fearless_simd::{f32x8, f32x16, prelude::*};
use smallvec::SmallVec;

use crate::bvh::padded_ray::{
    MAX_DIRECTION_LENGTH, MAX_MARGIN, MAX_ORIGIN_COORDINATE, MIN_DIRECTION_LENGTH, MIN_PADDING,
};
use crate::bvh::ray::MIN_DIRECTION_COMPONENT;
use crate::bvh::{Aabb32, Bvh, Bvh8Node, BvhSpace, ChildRef, NODE_WIDTH, RELATIVE_PADDING};
use crate::simd::set_bits;

/// The number of rays in a packet. A set of rays is a `u64` mask with one bit per ray.
pub(crate) const PACKET_SIZE: usize = 16;

/// One point for each ray of a packet, indexed by axis and then by ray.
pub(crate) type PacketPoints = [[f64; PACKET_SIZE]; 3];

/// The cost of testing a packet against a node, relative to the cost of testing one ray.
const PACKET_NODE_TEST_COST: i64 = 4;

/// The packet counterpart of [`TraversalRay`](crate::bvh::TraversalRay), with one ray per SIMD
/// lane. A ray's origin is its segment's start and its direction is `end - start`, so `t` runs from
/// 0 to 1 along the segment.
///
/// The *padding* is a small distance that covers rounding error. Offsetting the origins by it has
/// the same effect as enlarging every AABB.
pub(crate) struct RayPacket<S: Simd> {
    /// For each axis, `1 / direction`. A ray reaches the plane with coordinate `p` when
    /// `t = (p - origin) * inv_dir`.
    inv_dir: [f32x16<S>; 3],
    /// The origins plus the padding, for use with the minimum planes of an AABB.
    high_origins: [f32x16<S>; 3],
    /// The origins minus the padding, for use with the maximum planes of an AABB.
    low_origins: [f32x16<S>; 3],
    /// The AABB around all the padded segments.
    bounds: Aabb32,
}

/// The state that a packet carries through the TLAS and through every BLAS that it enters.
pub(crate) struct PacketState {
    /// Each ray's `t_max`, beyond which traversal skips everything.
    pub(crate) t_max: [f32; PACKET_SIZE],
    /// The number of node tests that the packet has saved, relative to tracing each ray alone. A
    /// negative value means that the rays are too incoherent for packets to be worthwhile.
    pub(crate) node_tests_saved: i64,
}

impl<S: Simd> RayPacket<S> {
    /// Converts a packet of segments to *BVH space*, the `f32` frame of the BVH's AABBs. Returns
    /// `None` if any segment is too long, too short or too far away. The limits are those of
    /// [`PaddedRay::try_new_fast`](crate::bvh::PaddedRay::try_new_fast).
    #[inline(always)]
    pub(crate) fn try_new(
        simd: S,
        space: &BvhSpace,
        [starts, ends]: &[PacketPoints; 2],
        margin: f64,
    ) -> Option<Self> {
        let margin = margin * space.scale;
        let zero = f32x16::splat(simd, 0.0);
        let mut packet = Self {
            inv_dir: [zero; 3],
            high_origins: [zero; 3],
            low_origins: [zero; 3],
            bounds: Aabb32::EMPTY,
        };
        let mut is_in_range = margin <= MAX_MARGIN;
        let mut max_length = zero;
        for axis in 0..3 {
            // Convert this axis to BVH space, and check the limits.
            let mut origin = zero;
            let mut direction = zero;
            for ray_index in 0..PACKET_SIZE {
                let start = starts[axis][ray_index];
                let end = ends[axis][ray_index];
                origin[ray_index] = ((start - space.center[axis]) * space.scale) as f32;
                direction[ray_index] = ((end - start) * space.scale) as f32;
            }
            let length = direction.abs();
            is_in_range &= (origin.abs().simd_le(MAX_ORIGIN_COORDINATE)
                & length.simd_le(MAX_DIRECTION_LENGTH))
            .all_true();
            max_length = max_length.max(length);

            // Pad the origins, and bound the padded segments.
            let padding = origin.abs() * RELATIVE_PADDING + (margin as f32 + MIN_PADDING);
            let high = origin + padding;
            let low = origin - padding;
            packet.inv_dir[axis] =
                f32x16::splat(simd, 1.0) / length.max(MIN_DIRECTION_COMPONENT).copysign(direction);
            packet.high_origins[axis] = high;
            packet.low_origins[axis] = low;
            let padded_direction = direction * (1.0 + RELATIVE_PADDING);
            packet.bounds.min[axis] = (low + padded_direction.min(0.0)).reduce_min();
            packet.bounds.max[axis] = (high + padded_direction.max(0.0)).reduce_max();
        }
        (is_in_range && max_length.simd_ge(MIN_DIRECTION_LENGTH).all_true()).then_some(packet)
    }

    /// Returns a mask of the children whose AABBs overlap the AABB around the packet. Usually at
    /// most two children do.
    #[inline(always)]
    fn overlapping_lanes(&self, simd: S, node: &Bvh8Node) -> u64 {
        let mut lanes = u64::MAX;
        for (axis, planes) in node.child_aabbs.iter().enumerate() {
            let (min, max) = planes.split_at(NODE_WIDTH);
            let overlaps = f32x8::from_slice(simd, min).simd_le(self.bounds.max[axis])
                & f32x8::from_slice(simd, max).simd_ge(self.bounds.min[axis]);
            lanes &= overlaps.to_bitmask();
        }
        lanes
    }

    /// Runs the slab test on one child. Returns the mask of the rays that hit, and the `t` at which
    /// each ray enters the child's AABB.
    #[inline(always)]
    fn intersect_child(&self, node: &Bvh8Node, lane: usize, t_max: f32x16<S>) -> (u64, f32x16<S>) {
        let simd = t_max.simd;
        let mut t_enter = f32x16::splat(simd, 0.0);
        let mut t_exit = t_max;
        for (axis, planes) in node.child_aabbs.iter().enumerate() {
            let min_plane = f32x16::splat(simd, planes[lane]);
            let max_plane = f32x16::splat(simd, planes[NODE_WIDTH + lane]);
            let t_low = (min_plane - self.high_origins[axis]) * self.inv_dir[axis];
            let t_high = (max_plane - self.low_origins[axis]) * self.inv_dir[axis];
            t_enter = t_enter.max(t_low.min(t_high));
            t_exit = t_exit.min(t_low.max(t_high));
        }
        (t_enter.simd_le(t_exit).to_bitmask(), t_enter)
    }
}

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf whose AABB is hit by a ray in `active_mask`, roughly front to back.
    ///
    /// `visit` receives the mask of the rays that hit the leaf's AABB, and may lower their `t_max`.
    #[inline(always)]
    pub(crate) fn traverse_packet<S: Simd>(
        &self,
        simd: S,
        packet: &RayPacket<S>,
        active_mask: u64,
        state: &mut PacketState,
        mut visit: impl FnMut(&'a L, u64, &mut PacketState),
    ) {
        // The stack holds `(t_enter, child, mask of the rays that hit the child's AABB)`.
        let mut stack: SmallVec<[(f32, ChildRef, u64); 64]> = SmallVec::new();
        stack.push((0.0, self.root, active_mask));
        while let Some((_, current, active_mask)) = stack.pop() {
            if !current.is_node() {
                visit(&self.leaves[current.index()], active_mask, state);
                continue;
            }

            state.node_tests_saved += i64::from(active_mask.count_ones()) - PACKET_NODE_TEST_COST;
            let node = &self.nodes[current.index()];
            let stack_base = stack.len();
            let t_max = f32x16::load_array(simd, state.t_max);
            for lane in set_bits(packet.overlapping_lanes(simd, node)) {
                let (hit_mask, t_enter) = packet.intersect_child(node, lane % NODE_WIDTH, t_max);
                if let Some(first_ray) = set_bits(hit_mask & active_mask).next() {
                    let child = node.children[lane % NODE_WIDTH];
                    self.prefetch(child);
                    stack.push((
                        t_enter[first_ray % PACKET_SIZE],
                        child,
                        hit_mask & active_mask,
                    ));
                }
            }
            // Put the nearest child on top. A child's distance is taken from the lowest-numbered
            // ray that hits it.
            stack[stack_base..].sort_unstable_by(|(a, ..), (b, ..)| b.total_cmp(a));
        }
    }
}
