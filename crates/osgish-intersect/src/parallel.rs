use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use rayon::prelude::*;

/// Work on fewer items than this is not worth another thread.
pub(crate) const ITEMS_PER_TASK: usize = 1 << 13;

/// A tree of fewer items than this is not worth starting threads for.
const MIN_ITEMS_PER_POOL: usize = 1 << 16;

/// Who builds a tree.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BuildPool {
    Sequential,
    Parallel,
}

impl BuildPool {
    /// Does a job of so many items, with as many threads as the current rayon pool has.
    ///
    /// That pool itself cannot help. A tree is built under a lock, and a thread of the pool that
    /// waited for its helpers would meanwhile take up a query that waits for that lock.
    pub(crate) fn install<T: Send>(items: usize, job: impl FnOnce(Self) -> T + Send) -> T {
        // Crews take turns, or there could be one for each thread.
        static TURN: Mutex<()> = Mutex::new(());
        if items < MIN_ITEMS_PER_POOL || rayon::current_num_threads() == 1 {
            return job(Self::Sequential);
        }
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let builder = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
        let Ok(pool) = builder.build() else {
            return job(Self::Sequential);
        };
        let outcome =
            thread::scope(|scope| scope.spawn(|| pool.install(|| job(Self::Parallel))).join());
        outcome.unwrap_or_else(|cause| panic::resume_unwind(cause))
    }

    /// Does two jobs that share so many items.
    pub(crate) fn join<T: Send>(
        self,
        items: usize,
        first: impl FnOnce() -> T + Send,
        second: impl FnOnce() -> T + Send,
    ) -> [T; 2] {
        if self == Self::Parallel && items >= ITEMS_PER_TASK {
            rayon::join(first, second).into()
        } else {
            [first(), second()]
        }
    }

    /// Does each of some jobs, and returns what they give in their order.
    pub(crate) fn map<T: Send, R: Send>(
        self,
        jobs: impl Iterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        match self {
            Self::Parallel => Vec::from_iter(jobs)
                .into_par_iter()
                .with_max_len(1)
                .map(&work)
                .collect(),
            Self::Sequential => jobs.map(work).collect(),
        }
    }
}

/// A list in chunks that are each worth a thread's while, with where each starts.
/// They do not depend on the crew, and so neither does the tree.
pub(crate) fn task_chunks<T>(items: &mut [T]) -> impl Iterator<Item = (usize, &mut [T])> {
    (0..)
        .step_by(ITEMS_PER_TASK)
        .zip(items.chunks_mut(ITEMS_PER_TASK))
}
