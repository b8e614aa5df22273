//! The hits of many segments, and which way of searching suits them.

use std::ops::Range;

use fearless_simd::dispatch;

use super::Inquiry;
use crate::finds::Finds;
use crate::{Hit, HitLimit, LineSegment};

/// Fewer segments than this would not repay the setting up.
const FEWEST_TO_INTERLEAVE: usize = 32;

/// The hits of several segments in one list, so that a segment costs no allocation.
#[derive(Clone, Debug)]
pub(crate) struct Answers {
    hits: Vec<Hit>,
    /// Where each segment's are.
    ranges: Vec<Range<usize>>,
}

impl Answers {
    pub(super) fn new(segments: usize) -> Self {
        Self {
            hits: Vec::with_capacity(segments),
            ranges: vec![0..0; segments],
        }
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
        let mut answers = Answers::new(segments.len());
        // Which hit is any depends on the order of the search, which a packet changes.
        let first = match self.limit {
            HitLimit::Any => 0,
            _ => dispatch!(self.level, simd => self.answer_packets(simd, segments, &mut answers)),
        };
        if segments.len() - first >= FEWEST_TO_INTERLEAVE {
            self.answer_in_turns(segments, first, &mut answers);
            return answers;
        }
        for (number, segment) in segments.iter().enumerate().skip(first) {
            let mut finds = self.finds();
            self.find(segment, &mut finds);
            answers.take(number, segment, &mut finds);
        }
        answers
    }
}
