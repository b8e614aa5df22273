//! The way down for sixteen segments that keep together, such as the probes along a path.
//!
//! They share each node, and a box is tested against them all at once. This comes to no fewer
//! leaves than `single.rs` does, but not in its order.

use fearless_simd::{f32x8, f32x16, prelude::*};
use smallvec::SmallVec;

use crate::bvh::padded_ray::{
    MAX_DIRECTION_LENGTH, MAX_MARGIN, MAX_ORIGIN_COORDINATE, MIN_DIRECTION_LENGTH, MIN_PADDING,
};
use crate::bvh::ray::MIN_DIRECTION_COMPONENT;
use crate::bvh::{Aabb32, Bvh, Bvh8Node, BvhSpace, ChildRef, NODE_WIDTH, RELATIVE_PADDING};
use crate::simd::set_bits;

/// How many segments a packet has. Each is a *member*, and a set of those is a `u64`.
pub(crate) const PACKET_SIZE: usize = 16;

/// A point for each member, by coordinate.
pub(crate) type PacketPoints = [[f64; PACKET_SIZE]; 3];

/// A node that fewer members than this come to is cheaper for each to test on its own.
const BREAK_EVEN: i64 = 4;

/// What a [`TraversalRay`](crate::bvh::TraversalRay) is for one segment.
pub(crate) struct RayPacket<S: Simd> {
    /// A plane at `p` is at the ratio `(p - start) * rate`. The starts differ by the padding.
    inv_dir: [f32x16<S>; 3],
    high_starts: [f32x16<S>; 3],
    low_starts: [f32x16<S>; 3],
    /// Around them all.
    bounds: Aabb32,
}

/// What a packet's searches have in common, from one tree to the next.
pub(crate) struct PacketState {
    /// The ratio up to which each member must go on.
    pub(crate) t_max: [f32; PACKET_SIZE],
    /// How many tests of nodes it has saved. Below 0, the members have strayed too far apart.
    pub(crate) node_tests_saved: i64,
}

impl<S: Simd> RayPacket<S> {
    /// [`PaddedRay::try_new_fast`](crate::bvh::PaddedRay::try_new_fast) for each member. `None` unless it takes them all.
    #[inline(always)]
    pub(crate) fn try_new(
        simd: S,
        space: &BvhSpace,
        [starts, ends]: &[PacketPoints; 2],
        margin: f64,
    ) -> Option<Self> {
        let (margin, zero) = (margin * space.scale, f32x16::splat(simd, 0.0));
        let mut packet = Self {
            inv_dir: [zero; 3],
            high_starts: [zero; 3],
            low_starts: [zero; 3],
            bounds: Aabb32::EMPTY,
        };
        let (mut is_ordinary, mut longest) = (margin <= MAX_MARGIN, zero);
        for axis in 0..3 {
            let (mut origin, mut direction) = (zero, zero);
            for ray_index in 0..PACKET_SIZE {
                let (start, end) = (starts[axis][ray_index], ends[axis][ray_index]);
                origin[ray_index] = ((start - space.center[axis]) * space.scale) as f32;
                direction[ray_index] = ((end - start) * space.scale) as f32;
            }
            let length = direction.abs();
            is_ordinary &= (origin.abs().simd_le(MAX_ORIGIN_COORDINATE)
                & length.simd_le(MAX_DIRECTION_LENGTH))
            .all_true();
            longest = longest.max(length);

            let padding = origin.abs() * RELATIVE_PADDING + (margin as f32 + MIN_PADDING);
            let (high, low) = (origin + padding, origin - padding);
            packet.inv_dir[axis] =
                f32x16::splat(simd, 1.0) / length.max(MIN_DIRECTION_COMPONENT).copysign(direction);
            (packet.high_starts[axis], packet.low_starts[axis]) = (high, low);
            let span = direction * (1.0 + RELATIVE_PADDING);
            packet.bounds.min[axis] = (low + span.min(0.0)).reduce_min();
            packet.bounds.max[axis] = (high + span.max(0.0)).reduce_max();
        }
        (is_ordinary && longest.simd_ge(MIN_DIRECTION_LENGTH).all_true()).then_some(packet)
    }

    /// The lanes whose boxes touch the one around the packet. That is seldom more than two.
    #[inline(always)]
    fn near_lanes(&self, simd: S, node: &Bvh8Node) -> u64 {
        let mut lanes = u64::MAX;
        for (axis, planes) in node.child_aabbs.iter().enumerate() {
            let (min, max) = planes.split_at(NODE_WIDTH);
            let is_near = f32x8::from_slice(simd, min).simd_le(self.bounds.max[axis])
                & f32x8::from_slice(simd, max).simd_ge(self.bounds.min[axis]);
            lanes &= is_near.to_bitmask();
        }
        lanes
    }

    /// The members that meet a lane's box, and the ratio at which each enters it.
    #[inline(always)]
    fn test(&self, node: &Bvh8Node, lane: usize, t_max: f32x16<S>) -> (u64, f32x16<S>) {
        let simd = t_max.simd;
        let (mut enter, mut leave) = (f32x16::splat(simd, 0.0), t_max);
        for (axis, planes) in node.child_aabbs.iter().enumerate() {
            let a =
                (f32x16::splat(simd, planes[lane]) - self.high_starts[axis]) * self.inv_dir[axis];
            let b = (f32x16::splat(simd, planes[NODE_WIDTH + lane]) - self.low_starts[axis])
                * self.inv_dir[axis];
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        (enter.simd_le(leave).to_bitmask(), enter)
    }
}

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf that any of these members meets, with those that do. Near ones tend to come first.
    #[inline(always)]
    pub(crate) fn traverse_packet<S: Simd>(
        &self,
        simd: S,
        packet: &RayPacket<S>,
        active_mask: u64,
        state: &mut PacketState,
        mut visit: impl FnMut(&'a L, u64, &mut PacketState),
    ) {
        let mut pending: SmallVec<[(f32, ChildRef, u64); 64]> = SmallVec::new();
        pending.push((0.0, self.root, active_mask));
        while let Some((_, at, active_mask)) = pending.pop() {
            if !at.is_node() {
                visit(&self.leaves[at.index()], active_mask, state);
                continue;
            }
            state.node_tests_saved += i64::from(active_mask.count_ones()) - BREAK_EVEN;
            let (node, bottom) = (&self.nodes[at.index()], pending.len());
            let t_max = f32x16::load_array(simd, state.t_max);
            for lane in set_bits(packet.near_lanes(simd, node)) {
                let (met, ratios) = packet.test(node, lane % NODE_WIDTH, t_max);
                if let Some(first) = set_bits(met & active_mask).next() {
                    let child = node.children[lane % NODE_WIDTH];
                    self.prefetch(child);
                    pending.push((ratios[first % PACKET_SIZE], child, met & active_mask));
                }
            }
            pending[bottom..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        }
    }
}
