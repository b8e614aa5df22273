//! Casts segments in rounds, so that memory does not grow with the number of hits.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use osgish::terrain::{Answer, Terrain};
use osgish::{Batch, Hit, HitLimit, LineSegment, Query};

/// A round ends once it has this many hits. They take about 30 MB, with their rows of text.
const MAX_HITS_PER_ROUND: usize = 1 << 17;

/// A thread casts up to this many segments at a time. Far fewer would be slower per segment.
const MAX_SEGMENTS_PER_TASK: usize = 2048;

/// A task stops early once it has this many hits.
const MAX_HITS_PER_TASK: usize = MAX_HITS_PER_ROUND / 2;

/// A pager's batch is sized for this many hits a segment, if every hit is kept.
pub(crate) const EXPECTED_HITS_PER_SEGMENT: usize = 3;

/// The hits of some segments at the start of a list.
pub(crate) struct Round {
    batches: Vec<Batch>,
    /// The number of segments in each batch but the last.
    batch_len: usize,
}

impl Round {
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

/// Casts one batch of segments at a scene in memory, on all threads.
pub(crate) struct Rounds<'a> {
    query: &'a Query<'a>,
    segments: &'a [LineSegment],
    limit: HitLimit,
    task_len: usize,
}

impl<'a> Rounds<'a> {
    pub(crate) fn new(query: &'a Query<'a>, segments: &'a [LineSegment], limit: HitLimit) -> Self {
        Self {
            query,
            segments,
            limit,
            task_len: MAX_SEGMENTS_PER_TASK,
        }
    }

    /// Runs tasks in order until the round is full or a task stops early.
    fn run_tasks(&self) -> Vec<Batch> {
        let next_task = AtomicUsize::new(0);
        let held_hits = AtomicUsize::new(0);
        let by_thread = rayon::broadcast(|_| {
            let mut done = Vec::new();
            while held_hits.load(Relaxed) < MAX_HITS_PER_ROUND {
                let number = next_task.fetch_add(1, Relaxed);
                let Some(task) = self.segments.chunks(self.task_len).nth(number) else {
                    break;
                };
                let batch = self.query.batch_up_to(task, self.limit, MAX_HITS_PER_TASK);
                held_hits.fetch_add(hit_count(&batch), Relaxed);
                done.push((number, batch));
            }
            done
        });
        let mut done: Vec<(usize, Batch)> = by_thread.into_iter().flatten().collect();
        done.sort_by_key(|&(number, _)| number);
        let mut batches: Vec<Batch> = done.into_iter().map(|(_, batch)| batch).collect();
        // The tasks after a short one would leave a gap, so the next round does them again.
        let is_short = |batch: &Batch| batch.iter().len() < self.task_len;
        if let Some(short) = batches.iter().position(is_short) {
            batches.truncate(short + 1);
        }
        batches
    }
}

impl Iterator for Rounds<'_> {
    type Item = Round;

    fn next(&mut self) -> Option<Round> {
        if self.segments.is_empty() {
            return None;
        }
        let round = match self.limit {
            HitLimit::All => Round {
                batches: self.run_tasks(),
                batch_len: self.task_len,
            },
            limit => Round {
                batches: vec![self.query.batch(self.segments, limit)],
                batch_len: self.segments.len(),
            },
        };
        self.segments = &self.segments[round.segment_count()..];
        // Size the next tasks to be half full, so that few stop early.
        let hits_per_segment = round.hit_count() / round.segment_count() + 1;
        self.task_len = (MAX_HITS_PER_TASK / 2 / hits_per_segment).clamp(1, MAX_SEGMENTS_PER_TASK);
        Some(round)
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
            max_hits: MAX_HITS_PER_ROUND.max(2 * EXPECTED_HITS_PER_SEGMENT * segments.len()),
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
