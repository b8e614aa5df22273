//! The hits of many segments, and which way of searching suits them.

use std::ops::Range;

use fearless_simd::dispatch;

use super::Inquiry;
use crate::hit::collector::Finds;
use crate::hit::{Hit, HitLimit};
use crate::segment::LineSegment;

/// Fewer segments than this would not repay the setting up.
const FEWEST_TO_INTERLEAVE: usize = 32;

/// The hits of several segments in one list, so that a segment costs no allocation.
#[derive(Clone, Debug)]
pub(crate) struct Answers {
    hits: Vec<Hit>,
    /// Where each segment's are.
    ranges: Vec<Range<usize>>,
    /// No further segment is started once there are more hits than this.
    max_hits: usize,
}

impl Answers {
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
    pub(super) fn take(&mut self, number: usize, segment: &LineSegment, finds: &mut Finds<'_>) {
        let first = self.hits.len();
        finds.take_into(segment, &mut self.hits);
        self.ranges[number] = first..self.hits.len();
    }
}

impl<'a> Inquiry<'a> {
    pub(crate) fn answer(&self, segments: &'a [LineSegment]) -> Answers {
        self.answer_up_to(segments, usize::MAX)
    }

    /// Answers the segments from the first on, until they have more than `max_hits` hits.
    pub(crate) fn answer_up_to(&self, segments: &'a [LineSegment], max_hits: usize) -> Answers {
        let mut answers = Answers::new(segments.len(), max_hits);
        // Which hit is any depends on the order of the search, which a packet changes.
        let mut answered = match self.limit {
            HitLimit::Any => 0,
            _ => dispatch!(self.level, simd => self.answer_packets(simd, segments, &mut answers)),
        };
        if segments.len() - answered >= FEWEST_TO_INTERLEAVE {
            answered = self.answer_in_turns(segments, answered, &mut answers);
        }
        while answered < segments.len() && !answers.is_full() {
            let mut finds = self.finds();
            self.find(&segments[answered], &mut finds);
            answers.take(answered, &segments[answered], &mut finds);
            answered += 1;
        }
        answers.ranges.truncate(answered);
        answers
    }
}
