//! Casts a batch of segments in rounds, so that memory use does not grow with the number of hits.
//!
//! A *round* casts the next segments of the batch until it has collected enough hits. The caller
//! prints those hits and drops them before the next round starts.
//!
//! A scene is either wholly in memory or *paged*, which means that its files are loaded on demand.
//! For a scene in memory, a round is divided into *tasks*, each of which casts consecutive segments
//! on one thread.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use osgish::terrain::{Answer, Terrain};
use osgish::{Batch, Hit, HitLimit, LineSegment, Query};

/// The number of hits at which a round ends. That many hits and their CSV rows take about 30 MB.
const MAX_HITS_PER_ROUND: usize = 1 << 17;

/// The maximum number of segments in a task. Much smaller tasks would cost more per segment.
const MAX_SEGMENTS_PER_TASK: usize = 2048;

/// The number of hits at which a task stops early.
const MAX_HITS_PER_TASK: usize = MAX_HITS_PER_ROUND / 2;

/// An estimate of the hits per segment with `--hits all`. It sets the batch size for a paged scene.
pub(crate) const EXPECTED_HITS_PER_SEGMENT: usize = 3;

/// The hits that one round found in a scene in memory.
pub(crate) struct Round {
    /// The results of each task, in the order of the segments.
    tasks: Vec<Batch>,
    /// The number of segments in each task but the last.
    task_len: usize,
}

impl Round {
    pub(crate) fn segment_count(&self) -> usize {
        self.tasks.iter().map(Batch::len).sum()
    }

    pub(crate) fn hit_count(&self) -> usize {
        self.tasks.iter().map(Batch::hit_count).sum()
    }

    /// Returns a segment's hits. `segment` counts from the start of the round.
    pub(crate) fn hits(&self, segment: usize) -> &[Hit] {
        self.tasks[segment / self.task_len].hits(segment % self.task_len)
    }
}

/// An iterator over the rounds of one batch, for a scene in memory. Each round uses all threads.
pub(crate) struct Rounds<'a> {
    query: &'a Query<'a>,
    /// The segments that have not been cast yet.
    segments: &'a [LineSegment],
    limit: HitLimit,
    /// The number of segments in each task of the next round.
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

    /// Runs tasks on all threads until the round has enough hits or no segments remain.
    ///
    /// Returns the tasks' results in order, up to and including the first task that stopped early.
    fn run_tasks(&self) -> Vec<Batch> {
        // Each thread repeatedly claims the next task.
        let next_task = AtomicUsize::new(0);
        let total_hits = AtomicUsize::new(0);
        let results_by_thread = rayon::broadcast(|_| {
            let mut results = Vec::new();
            while total_hits.load(Relaxed) < MAX_HITS_PER_ROUND {
                let index = next_task.fetch_add(1, Relaxed);
                let Some(segments) = self.segments.chunks(self.task_len).nth(index) else {
                    break;
                };
                let hits = self
                    .query
                    .batch_up_to(segments, self.limit, MAX_HITS_PER_TASK);
                total_hits.fetch_add(hits.hit_count(), Relaxed);
                results.push((index, hits));
            }
            results
        });

        // Put the results back in the order of the segments.
        let mut results: Vec<(usize, Batch)> = results_by_thread.into_iter().flatten().collect();
        results.sort_by_key(|&(index, _)| index);
        let mut tasks: Vec<Batch> = results.into_iter().map(|(_, hits)| hits).collect();

        // A task that stopped early leaves a gap in the segments. Discard the tasks after the gap;
        // the next round casts their segments again.
        if let Some(short_task) = tasks.iter().position(|task| task.len() < self.task_len) {
            tasks.truncate(short_task + 1);
        }
        tasks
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
                tasks: self.run_tasks(),
                task_len: self.task_len,
            },
            // Each segment has at most one hit, so the whole batch fits in one round.
            limit => Round {
                tasks: vec![self.query.batch(self.segments, limit)],
                task_len: self.segments.len(),
            },
        };
        self.segments = &self.segments[round.segment_count()..];

        // Choose the next round's task length so that a task should find about half of
        // `MAX_HITS_PER_TASK`. Few tasks then stop early.
        let hits_per_segment = round.hit_count() / round.segment_count() + 1;
        self.task_len = (MAX_HITS_PER_TASK / 2 / hits_per_segment).clamp(1, MAX_SEGMENTS_PER_TASK);
        Some(round)
    }
}

/// An iterator over the rounds of one batch, for a paged scene.
///
/// Each round may have to read the scene's files again, so the rounds are as long as possible. The
/// first round tries the whole batch. A round that finds too many hits is retried with fewer
/// segments.
pub(crate) struct PagedRounds<'a> {
    terrain: &'a Terrain<'a>,
    /// The segments that have not been cast yet.
    segments: &'a [LineSegment],
    limit: HitLimit,
    /// The maximum number of hits in a round that has more than one segment.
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
                // Ignore `max_hits` if the round is a single segment, which cannot be split. Also
                // ignore it if each segment has at most one hit.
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

        // Lengthen the rounds again if this round stayed well below `max_hits`.
        if answers.iter().flat_map(Answer::surfaces).count() < self.max_hits / 4 {
            self.round_len *= 2;
        }
        Some(answers)
    }
}
