//! Measures and prints the times for `--timing`.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use osgish::io::Reads;

use crate::terminal;

/// The times and counts that `--timing` prints.
#[derive(Default)]
pub(crate) struct Timing {
    pub(crate) load: Elapsed,
    /// The time spent building BVHs.
    pub(crate) build: Elapsed,
    pub(crate) query: Elapsed,
    pub(crate) segments: usize,
    pub(crate) hits: usize,
    /// The resident memory that the scene and its BVHs added, if it was measured.
    pub(crate) bytes: Option<usize>,
}

/// The total time spent in one phase of a run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Elapsed {
    wall: Duration,
    /// The CPU time of all threads. It is optional because the CPU clock is slow to read.
    cpu: Option<Duration>,
}

impl Timing {
    /// Returns a `Timing` that also measures the CPU time of the build and query phases.
    pub(crate) fn with_cpu_time() -> Self {
        let zero = Elapsed {
            cpu: Some(Duration::ZERO),
            ..Elapsed::default()
        };
        Self {
            build: zero,
            query: zero,
            ..Self::default()
        }
    }

    /// Prints one line of `key=value` pairs on standard error. For a paged scene, `reads` says how
    /// often its files were read.
    pub(crate) fn report(&self, reads: Option<Reads>) {
        let mut line = format!(
            "timing load_s={:.9} build_s={:.9} query_s={:.9} segments={} hits={}",
            self.load.wall.as_secs_f64(),
            self.build.wall.as_secs_f64(),
            self.query.wall.as_secs_f64(),
            self.segments,
            self.hits
        );
        if let (Some(build), Some(query)) = (self.build.cpu, self.query.cpu) {
            line += &format!(
                " build_cpu_s={:.9} query_cpu_s={:.9}",
                build.as_secs_f64(),
                query.as_secs_f64()
            );
        }
        if let Some(bytes) = self.bytes {
            line += &format!(" bytes={bytes}");
        }
        if let Some(reads) = reads {
            line += &format!(
                " tiles={} tile_reads={} most_reads={}",
                reads.files, reads.total, reads.most
            );
        }
        terminal::print_message(line);
    }
}

/// Runs `work`, and adds its duration to `total`.
pub(crate) fn timed<T>(total: &mut Elapsed, work: impl FnOnce() -> T) -> T {
    let cpu_start = total.cpu.map(|_| ProcessTime::now());
    let wall_start = Instant::now();
    let result = work();
    total.wall += wall_start.elapsed();
    if let (Some(cpu), Some(start)) = (&mut total.cpu, cpu_start) {
        *cpu += start.elapsed();
    }
    result
}

/// Returns the process's resident memory in bytes, or `None` if the system does not report it.
pub(crate) fn resident_bytes() -> Option<usize> {
    memory_stats::memory_stats().map(|stats| stats.physical_mem)
}
