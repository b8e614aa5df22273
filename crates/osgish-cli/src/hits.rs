//! Casts segments in rounds, so that memory does not grow with the number of hits.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use osgish::{Batch, Hit, HitLimit, LineSegment, Query};

/// A round ends once it has this many hits. They take about 30 MB, with their rows of text.
pub(crate) const MAX_HITS_PER_ROUND: usize = 1 << 17;

/// A thread casts this many segments between two looks at the number of hits.
const SEGMENTS_PER_TASK: usize = 128;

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

fn hit_count(batch: &Batch) -> usize {
    batch.iter().map(<[Hit]>::len).sum()
}
