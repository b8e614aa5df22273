//! [`Packet`], the world-space segments that are traced together.

use fearless_simd::{f64x8, prelude::*};

use crate::bvh::PacketState;
use crate::hit::collector::HitCollector;
use crate::lanes::{GROUP_COUNT, Lanes, PACKET_SIZE, PacketPoints};
use crate::segment::LineSegment;

/// Up to 64 world-space segments, and their hits so far.
pub(crate) struct Packet<'a> {
    pub(crate) segments: [&'a LineSegment; PACKET_SIZE],
    /// The segments' start points and end points.
    pub(crate) endpoints: [PacketPoints; 2],
    /// Each segment's largest `|start| + |end|` on any axis. Its error bound scales with this.
    pub(super) magnitudes: Lanes<f64>,
    /// The largest of `magnitudes`. An unused ray may raise it, which only widens the margins.
    pub(crate) magnitude: f64,
    pub(crate) collectors: [HitCollector<'a>; PACKET_SIZE],
    pub(crate) state: PacketState,
}

impl<'a> Packet<'a> {
    /// Creates a packet that is ready to [`load`](Self::load). `segment` is only a placeholder.
    pub(crate) fn new(segment: &'a LineSegment, collector: impl Fn() -> HitCollector<'a>) -> Self {
        Self {
            segments: [segment; PACKET_SIZE],
            endpoints: Default::default(),
            magnitudes: Lanes::default(),
            magnitude: 0.0,
            collectors: std::array::from_fn(|_| collector()),
            state: PacketState::default(),
        }
    }

    /// Replaces the first rays with `segments`, and returns the mask of those rays. There must be
    /// at least one, and the collectors must be empty.
    #[inline(always)]
    pub(crate) fn load<S: Simd>(
        &mut self,
        simd: S,
        segments: impl ExactSizeIterator<Item = &'a LineSegment>,
    ) -> u64 {
        let rays = u64::MAX >> (PACKET_SIZE - segments.len());
        let [starts, ends] = &mut self.endpoints;
        for (ray, segment) in (0..PACKET_SIZE).zip(segments) {
            self.segments[ray] = segment;
            self.collectors[ray].t_max = 1.0;
            for axis in 0..3 {
                starts[axis][ray] = segment.start[axis];
                ends[axis][ray] = segment.end[axis];
            }
        }
        self.state.t_max = Lanes([1.0; PACKET_SIZE]);

        let mut largest = f64x8::splat(simd, 0.0);
        for half_group in 0..2 * GROUP_COUNT {
            let mut magnitudes = f64x8::splat(simd, 0.0);
            for (starts, ends) in starts.iter().zip(&*ends) {
                let sum = starts.load(simd, half_group).abs() + ends.load(simd, half_group).abs();
                // This form of maximum ignores NaN. A segment with NaN is out of range anyway.
                magnitudes = sum.simd_gt(magnitudes).select(sum, magnitudes);
            }
            self.magnitudes.store(half_group, magnitudes);
            largest = largest.max(magnitudes);
        }
        self.magnitude = largest.reduce_max();
        rays
    }

    /// Passes one ray's segment and collector to `intersect`, and then lowers the ray's `t_max`.
    #[inline(always)]
    pub(crate) fn with_ray(
        &mut self,
        ray: usize,
        intersect: impl FnOnce(&'a LineSegment, &mut HitCollector<'a>),
    ) {
        let ray = ray % PACKET_SIZE;
        intersect(self.segments[ray], &mut self.collectors[ray]);
        self.state.t_max[ray] = self.collectors[ray].t_max as f32;
    }
}
