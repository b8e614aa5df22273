//! Casts segments in rounds, so that memory does not grow with the number of hits.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use osgish::terrain::{Answer, Terrain};
use osgish::{Batch, Hit, HitLimit, LineSegment, Query};

/// A round ends once it has this many hits. They take about 30 MB, with their rows of text.
const MAX_HITS_PER_ROUND: usize = 1 << 17;

/// A thread casts this many segments between two looks at the number of hits.
const SEGMENTS_PER_TASK: usize = 128;

/// A pager's batch is sized for this many hits a segment, if every hit is kept.
pub(crate) const USUAL_HITS: usize = 3;

/// The hits of some segments at the start of a list.
pub(crate) struct Round {
    batches: Vec<Batch>,
    /// The number of segments in each batch but the last.
    batch_len: usize,
}

impl Round {
    /// Casts segments, in order and on all threads, until none is left or the round is full.
    pub(crate) fn cast(query: &Query<'_>, segments: &[LineSegment], limit: HitLimit) -> Self {
        if limit != HitLimit::All {
            return Self {
                batches: vec![query.batch(segments, limit)],
                batch_len: segments.len(),
            };
        }
        let next_task = AtomicUsize::new(0);
        let held_hits = AtomicUsize::new(0);
        let by_thread = rayon::broadcast(|_| {
            let mut done = Vec::new();
            // Every task that is taken is finished, so the tasks that are done have no gap.
            while held_hits.load(Relaxed) < MAX_HITS_PER_ROUND {
                let number = next_task.fetch_add(1, Relaxed);
                let Some(task) = segments.chunks(SEGMENTS_PER_TASK).nth(number) else {
                    break;
                };
                let batch = query.batch(task, limit);
                held_hits.fetch_add(hit_count(&batch), Relaxed);
                done.push((number, batch));
            }
            done
        });
        let mut done: Vec<(usize, Batch)> = by_thread.into_iter().flatten().collect();
        done.sort_by_key(|&(number, _)| number);
        Self {
            batches: done.into_iter().map(|(_, batch)| batch).collect(),
            batch_len: SEGMENTS_PER_TASK,
        }
    }

    pub(crate) fn segment_count(&self) -> usize {
        self.batches.iter().map(|batch| batch.iter().len()).sum()
    }

    pub(crate) fn hit_count(&self) -> usize {
        self.batches.iter().map(hit_count).sum()
    }

    pub(crate) fn hits(&self, segment: usize) -> &[Hit] {
        self.batches[segment / self.batch_len].hits(segment % self.batch_len)
    }
}

/// Casts one batch of segments at a paged world, in as few rounds as their hits allow.
/// Each round reads the tiles again, so the first one tries the whole batch.
pub(crate) struct PagedRounds<'a> {
    terrain: &'a Terrain<'a>,
    segments: &'a [LineSegment],
    limit: HitLimit,
    max_hits: usize,
    /// The number of segments that the next round tries.
    round_len: usize,
}

impl<'a> PagedRounds<'a> {
    pub(crate) fn new(
        terrain: &'a Terrain<'a>,
        segments: &'a [LineSegment],
        limit: HitLimit,
    ) -> Self {
        Self {
            terrain,
            segments,
            limit,
            max_hits: MAX_HITS_PER_ROUND.max(2 * USUAL_HITS * segments.len()),
            round_len: segments.len(),
        }
    }
}

impl Iterator for PagedRounds<'_> {
    type Item = Vec<Answer>;

    fn next(&mut self) -> Option<Vec<Answer>> {
        let answers = loop {
            self.round_len = self.round_len.min(self.segments.len());
            match &self.segments[..self.round_len] {
                [] => return None,
                round if round.len() == 1 || self.limit != HitLimit::All => {
                    break self.terrain.hits(round, self.limit);
                }
                round => match self.terrain.all_hits_up_to(round, self.max_hits) {
                    Some(answers) => break answers,
                    None => self.round_len = self.round_len.div_ceil(4),
                },
            }
        };
        self.segments = &self.segments[answers.len()..];
        if answers.iter().flat_map(Answer::surfaces).count() < self.max_hits / 4 {
            self.round_len *= 2;
        }
        Some(answers)
    }
}

fn hit_count(batch: &Batch) -> usize {
    batch.iter().map(<[Hit]>::len).sum()
}
