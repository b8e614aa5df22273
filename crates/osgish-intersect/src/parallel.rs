//! Multithreading for BVH builds.

use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use rayon::prelude::*;

/// The number of items in one parallel task. Less work than this is not worth another thread.
pub(crate) const ITEMS_PER_TASK: usize = 1 << 13;

/// The smallest BVH, in items, for which starting a thread pool is worthwhile.
const MIN_ITEMS_PER_POOL: usize = 1 << 16;

/// Whether a BVH build runs on the calling thread or on a dedicated thread pool.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BuildPool {
    Sequential,
    Parallel,
}

impl BuildPool {
    /// Runs a build over `item_count` items, on a new thread pool if the build is large enough.
    ///
    /// The new pool has as many threads as the current rayon pool. Using the current pool itself
    /// could deadlock, because a BVH is built under a lock. A rayon thread that waits for its
    /// subtasks steals other work, and that work may be a query that needs the same lock.
    pub(crate) fn install<T: Send>(item_count: usize, job: impl FnOnce(Self) -> T + Send) -> T {
        // Only one build pool exists at a time. Otherwise every querying thread could start one.
        static POOL_LOCK: Mutex<()> = Mutex::new(());
        if item_count < MIN_ITEMS_PER_POOL || rayon::current_num_threads() == 1 {
            return job(Self::Sequential);
        }
        let _guard = POOL_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        let builder = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        let Ok(pool) = builder.build() else {
            return job(Self::Sequential);
        };
        // Wait for the pool on a new thread that is not rayon's. If the current thread called
        // `pool.install` itself, it could steal work while it waited.
        let outcome =
            thread::scope(|scope| scope.spawn(|| pool.install(|| job(Self::Parallel))).join());
        outcome.unwrap_or_else(|cause| panic::resume_unwind(cause))
    }

    /// Runs two jobs, in parallel if their combined `item_count` makes that worthwhile.
    pub(crate) fn join<T: Send>(
        self,
        item_count: usize,
        first: impl FnOnce() -> T + Send,
        second: impl FnOnce() -> T + Send,
    ) -> [T; 2] {
        if self == Self::Parallel && item_count >= ITEMS_PER_TASK {
            rayon::join(first, second).into()
        } else {
            [first(), second()]
        }
    }

    /// Applies `work` to each job, and returns the results in the order of the jobs.
    pub(crate) fn map<T: Send, R: Send>(
        self,
        jobs: impl Iterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        match self {
            Self::Parallel => {
                let jobs: Vec<T> = jobs.collect();
                jobs.into_par_iter().with_max_len(1).map(&work).collect()
            }
            Self::Sequential => jobs.map(work).collect(),
        }
    }
}

/// Splits a slice into one chunk per task, and yields each chunk with its start index.
///
/// The chunks do not depend on the number of threads, so a build always produces the same BVH.
pub(crate) fn task_chunks<T>(items: &mut [T]) -> impl Iterator<Item = (usize, &mut [T])> {
    (0..)
        .step_by(ITEMS_PER_TASK)
        .zip(items.chunks_mut(ITEMS_PER_TASK))
}
