//! The way down for sixteen segments that keep together, such as the probes along a path.
//!
//! They share each node, and a box is tested against them all at once. This comes to no fewer
//! leaves than `search.rs` does, but not in its order.

use fearless_simd::{f32x8, f32x16, prelude::*};
use smallvec::SmallVec;

use crate::bvh::padded_ray::{FARTHEST_START, LEAST_PADDING, LONGEST, SHORTEST, WIDEST_MARGIN};
use crate::bvh::ray::FLATTEST;
use crate::bvh::{Box32, Bvh, Child, Frame, Node, PADDING, WIDTH};
use crate::simd::bits;

/// How many segments a packet has. Each is a *member*, and a set of those is a `u64`.
pub(crate) const MEMBERS: usize = 16;

/// A point for each member, by coordinate.
pub(crate) type Points = [[f64; MEMBERS]; 3];

/// A node that fewer members than this come to is cheaper for each to test on its own.
const BREAK_EVEN: i64 = 4;

/// What a [`Ray`](crate::bvh::Ray) is for one segment.
pub(crate) struct Packet<S: Simd> {
    /// A plane at `p` is at the ratio `(p - start) * rate`. The starts differ by the padding.
    rates: [f32x16<S>; 3],
    high_starts: [f32x16<S>; 3],
    low_starts: [f32x16<S>; 3],
    /// Around them all.
    bounds: Box32,
}

/// What a packet's searches have in common, from one tree to the next.
pub(crate) struct Progress {
    /// The ratio up to which each member must go on.
    pub(crate) farthest: [f32; MEMBERS],
    /// How many tests of nodes it has saved. Below 0, the members have strayed too far apart.
    pub(crate) savings: i64,
}

impl<S: Simd> Packet<S> {
    /// [`Line::quick`](crate::bvh::Line::quick) for each member. `None` unless it takes them all.
    #[inline(always)]
    pub(crate) fn quick(
        simd: S,
        frame: &Frame,
        [starts, ends]: &[Points; 2],
        margin: f64,
    ) -> Option<Self> {
        let (margin, zero) = (margin * frame.scale, f32x16::splat(simd, 0.0));
        let mut packet = Self {
            rates: [zero; 3],
            high_starts: [zero; 3],
            low_starts: [zero; 3],
            bounds: Box32::EMPTY,
        };
        let (mut is_ordinary, mut longest) = (margin <= WIDEST_MARGIN, zero);
        for axis in 0..3 {
            let (mut origin, mut direction) = (zero, zero);
            for member in 0..MEMBERS {
                let (start, end) = (starts[axis][member], ends[axis][member]);
                origin[member] = ((start - frame.center[axis]) * frame.scale) as f32;
                direction[member] = ((end - start) * frame.scale) as f32;
            }
            let length = direction.abs();
            is_ordinary &=
                (origin.abs().simd_le(FARTHEST_START) & length.simd_le(LONGEST)).all_true();
            longest = longest.max(length);

            let padding = origin.abs() * PADDING + (margin as f32 + LEAST_PADDING);
            let (high, low) = (origin + padding, origin - padding);
            packet.rates[axis] =
                f32x16::splat(simd, 1.0) / length.max(FLATTEST).copysign(direction);
            (packet.high_starts[axis], packet.low_starts[axis]) = (high, low);
            let span = direction * (1.0 + PADDING);
            packet.bounds.min[axis] = (low + span.min(0.0)).reduce_min();
            packet.bounds.max[axis] = (high + span.max(0.0)).reduce_max();
        }
        (is_ordinary && longest.simd_ge(SHORTEST).all_true()).then_some(packet)
    }

    /// The lanes whose boxes touch the one around the packet. That is seldom more than two.
    #[inline(always)]
    fn near_lanes(&self, simd: S, node: &Node) -> u64 {
        let mut lanes = u64::MAX;
        for (axis, planes) in node.planes.iter().enumerate() {
            let (min, max) = planes.split_at(WIDTH);
            let is_near = f32x8::from_slice(simd, min).simd_le(self.bounds.max[axis])
                & f32x8::from_slice(simd, max).simd_ge(self.bounds.min[axis]);
            lanes &= is_near.to_bitmask();
        }
        lanes
    }

    /// The members that meet a lane's box, and the ratio at which each enters it.
    #[inline(always)]
    fn test(&self, node: &Node, lane: usize, farthest: f32x16<S>) -> (u64, f32x16<S>) {
        let simd = farthest.simd;
        let (mut enter, mut leave) = (f32x16::splat(simd, 0.0), farthest);
        for (axis, planes) in node.planes.iter().enumerate() {
            let a = (f32x16::splat(simd, planes[lane]) - self.high_starts[axis]) * self.rates[axis];
            let b = (f32x16::splat(simd, planes[WIDTH + lane]) - self.low_starts[axis])
                * self.rates[axis];
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        (enter.simd_le(leave).to_bitmask(), enter)
    }
}

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf that any of these members meets, with those that do. Near ones tend to come first.
    #[inline(always)]
    pub(crate) fn search_packet<S: Simd>(
        &self,
        simd: S,
        packet: &Packet<S>,
        members: u64,
        progress: &mut Progress,
        mut visit: impl FnMut(&'a L, u64, &mut Progress),
    ) {
        let mut pending: SmallVec<[(f32, Child, u64); 64]> = SmallVec::new();
        pending.push((0.0, self.root, members));
        while let Some((_, at, members)) = pending.pop() {
            if !at.is_node() {
                visit(&self.leaves[at.index()], members, progress);
                continue;
            }
            progress.savings += i64::from(members.count_ones()) - BREAK_EVEN;
            let (node, bottom) = (&self.nodes[at.index()], pending.len());
            let farthest = f32x16::load_array(simd, progress.farthest);
            for lane in bits(packet.near_lanes(simd, node)) {
                let (met, ratios) = packet.test(node, lane % WIDTH, farthest);
                if let Some(first) = bits(met & members).next() {
                    let child = node.children[lane % WIDTH];
                    self.prefetch(child);
                    pending.push((ratios[first % MEMBERS], child, met & members));
                }
            }
            pending[bottom..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        }
    }
}
