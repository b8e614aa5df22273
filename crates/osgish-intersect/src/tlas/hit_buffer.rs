//! The hits of many segments, and which way of searching suits them.

use std::ops::Range;

use fearless_simd::dispatch;

use super::QueryContext;
use crate::hit::collector::HitCollector;
use crate::hit::{Hit, HitLimit};
use crate::segment::LineSegment;

/// Fewer segments than this would not repay the setting up.
const MIN_SEGMENTS_TO_INTERLEAVE: usize = 32;

/// The hits of several segments in one list, so that a segment costs no allocation.
#[derive(Clone, Debug)]
pub(crate) struct HitBuffer {
    hits: Vec<Hit>,
    /// Where each segment's are.
    ranges: Vec<Range<usize>>,
    /// No further segment is started once there are more hits than this.
    max_hits: usize,
}

impl HitBuffer {
    pub(super) fn new(segments: usize, max_hits: usize) -> Self {
        Self {
            hits: Vec::with_capacity(segments),
            ranges: vec![0..0; segments],
            max_hits,
        }
    }

    pub(crate) fn segment_count(&self) -> usize {
        self.ranges.len()
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.hits.len() > self.max_hits
    }

    pub(crate) fn hits(&self, segment: usize) -> Option<&[Hit]> {
        Some(&self.hits[self.ranges.get(segment)?.clone()])
    }

    #[inline(always)]
    pub(super) fn store_hits(
        &mut self,
        number: usize,
        segment: &LineSegment,
        collector: &mut HitCollector<'_>,
    ) {
        let first = self.hits.len();
        collector.drain_into(segment, &mut self.hits);
        self.ranges[number] = first..self.hits.len();
    }
}

impl<'a> QueryContext<'a> {
    pub(crate) fn trace_batch(&self, segments: &'a [LineSegment]) -> HitBuffer {
        self.trace_batch_up_to(segments, usize::MAX)
    }

    /// Answers the segments from the first on, until they have more than `max_hits` hits.
    pub(crate) fn trace_batch_up_to(
        &self,
        segments: &'a [LineSegment],
        max_hits: usize,
    ) -> HitBuffer {
        let mut buffer = HitBuffer::new(segments.len(), max_hits);
        // Which hit is any depends on the order of the search, which a packet changes.
        let mut answered = match self.limit {
            HitLimit::Any => 0,
            _ => dispatch!(self.level, simd => self.trace_packets(simd, segments, &mut buffer)),
        };
        if segments.len() - answered >= MIN_SEGMENTS_TO_INTERLEAVE {
            answered = self.trace_interleaved(segments, answered, &mut buffer);
        }
        while answered < segments.len() && !buffer.is_full() {
            let mut collector = self.new_collector();
            self.trace(&segments[answered], &mut collector);
            buffer.store_hits(answered, &segments[answered], &mut collector);
            answered += 1;
        }
        buffer.ranges.truncate(answered);
        buffer
    }
}
