//! Traces a batch of segments on one thread, and stores their hits in a [`HitBuffer`].
//!
//! A batch is traced in ray packets for as long as its segments are coherent. After an incoherent
//! packet, a run of segments uses *interleaved traversal*, which advances many independent rays in
//! turn to hide memory latency. Then packets are tried again. The last few segments are traced one
//! at a time.

use std::ops::Range;

use smallvec::SmallVec;

use super::QueryContext;
use super::packet::MIN_RAYS_PER_PACKET;
use super::ray_order::{coherent_order, has_thin_packets};
use crate::blas::Packet;
use crate::hit::collector::HitCollector;
use crate::hit::{Hit, HitLimit};
use crate::lanes::PACKET_SIZE;
use crate::segment::LineSegment;

/// With fewer segments than this, interleaved traversal does not repay its setup cost.
const MIN_SEGMENTS_TO_INTERLEAVE: usize = 32;

/// The length of the first run of interleaved segments. Each later run is four times as long, so
/// that an incoherent batch wastes little time on packets.
const FIRST_INTERLEAVED_RUN: usize = 1024;

/// The hits of several segments, stored in one list to avoid an allocation for each segment.
#[derive(Clone, Debug)]
pub(crate) struct HitBuffer {
    hits: Vec<Hit>,
    /// For each segment, the range of its hits in `hits`.
    ranges: Vec<Range<usize>>,
    /// The number of hits above which the buffer is full. No further segment is then traced.
    max_hits: usize,
}

impl HitBuffer {
    pub(super) fn new(segment_count: usize, max_hits: usize) -> Self {
        Self {
            hits: Vec::with_capacity(segment_count),
            ranges: vec![0..0; segment_count],
            max_hits,
        }
    }

    pub(crate) fn segment_count(&self) -> usize {
        self.ranges.len()
    }

    pub(crate) fn hit_count(&self) -> usize {
        self.hits.len()
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.hits.len() > self.max_hits
    }

    /// Returns a segment's hits, nearest first, or `None` if the index is out of range.
    #[inline]
    pub(crate) fn hits(&self, segment_index: usize) -> Option<&[Hit]> {
        let range = self.ranges.get(segment_index)?;
        Some(&self.hits[range.clone()])
    }

    /// Moves a segment's hits from `collector` into the buffer.
    #[inline(always)]
    pub(super) fn store_hits(
        &mut self,
        segment_index: usize,
        segment: &LineSegment,
        collector: &mut HitCollector<'_>,
    ) {
        let first_hit = self.hits.len();
        collector.drain_into(segment, &mut self.hits);
        self.ranges[segment_index] = first_hit..self.hits.len();
    }

    /// Does the same as [`store_hits`](Self::store_hits) for each ray of a packet, but is faster
    /// for nearest hits. `indices` are the indices of the packet's segments.
    #[inline(never)]
    pub(super) fn store_packet_hits(&mut self, indices: &[usize], packet: &mut Packet<'_>) {
        if packet.collectors.iter().any(HitCollector::has_list) {
            for (ray, &index) in indices.iter().enumerate() {
                self.store_hits(index, packet.segments[ray], &mut packet.collectors[ray]);
            }
            return;
        }

        // Each ray has one hit or none. List those that have one, without a branch.
        let mut rays = [0; PACKET_SIZE];
        let mut count = 0;
        for (ray, (collector, &index)) in packet.collectors.iter().zip(indices).enumerate() {
            let first_hit = self.hits.len() + count;
            let hit_count = usize::from(collector.has_closest());
            self.ranges[index] = first_hit..first_hit + hit_count;
            rays[count % PACKET_SIZE] = ray as u8;
            count += hit_count;
        }
        self.hits.extend(rays[..count].iter().map(|&ray| {
            let ray = usize::from(ray) % PACKET_SIZE;
            packet.collectors[ray].take_only_hit(packet.segments[ray])
        }));
    }
}

impl<'a> QueryContext<'a> {
    /// Traces all the segments.
    pub(crate) fn trace_batch(&self, segments: &'a [LineSegment]) -> HitBuffer {
        self.trace_batch_up_to(segments, usize::MAX)
    }

    /// Traces the segments in order, and stops once they have more than `max_hits` hits in total.
    ///
    /// The buffer covers only the segments that were traced, and has all the hits of each.
    pub(crate) fn trace_batch_up_to(
        &self,
        segments: &'a [LineSegment],
        max_hits: usize,
    ) -> HitBuffer {
        let mut buffer = HitBuffer::new(segments.len(), max_hits);

        // Any-hit queries do not use packets, because the hit found depends on the traversal order.
        // Packets change that order, so a segment could get one hit in a packet and a different hit
        // when traced alone.
        let uses_packets = self.limit != HitLimit::Any;
        // A batch that may stop early has to keep its order.
        let order: SmallVec<[usize; MIN_RAYS_PER_PACKET]> =
            if uses_packets && max_hits == usize::MAX && has_thin_packets(segments) {
                coherent_order(segments).into()
            } else {
                (0..segments.len()).collect()
            };

        let mut waiting = &order[..];
        let mut run_len = if uses_packets {
            FIRST_INTERLEAVED_RUN
        } else {
            usize::MAX
        };
        loop {
            if uses_packets && waiting.len() >= MIN_RAYS_PER_PACKET {
                waiting = &waiting[self.trace_packets(segments, waiting, &mut buffer)..];
            }
            if waiting.len() < MIN_SEGMENTS_TO_INTERLEAVE || buffer.is_full() {
                break;
            }
            let run = &waiting[..run_len.min(waiting.len())];
            waiting = &waiting[self.trace_interleaved(segments, run, &mut buffer)..];
            run_len = run_len.saturating_mul(4);
        }
        while let [index, rest @ ..] = waiting
            && !buffer.is_full()
        {
            let segment = &segments[*index];
            let mut collector = self.new_collector();
            self.trace(segment, &mut collector);
            buffer.store_hits(*index, segment, &mut collector);
            waiting = rest;
        }

        buffer.ranges.truncate(segments.len() - waiting.len());
        buffer
    }
}
