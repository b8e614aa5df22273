use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use osgish::io::Reads;

use crate::terminal;

/// The figures of `--timing`.
#[derive(Default)]
pub(crate) struct Timing {
    pub(crate) load: Elapsed,
    pub(crate) build: Elapsed,
    pub(crate) query: Elapsed,
    pub(crate) segments: usize,
    pub(crate) hits: usize,
    /// What the scene and its trees added to the resident memory, if that was measured.
    pub(crate) bytes: Option<usize>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Elapsed {
    wall: Duration,
    /// `None` unless it is wanted, since this clock is slow to read.
    processor: Option<Duration>,
}

impl Timing {
    pub(crate) fn with_processor_time() -> Self {
        let spent = Elapsed {
            processor: Some(Duration::ZERO),
            ..Elapsed::default()
        };
        Self {
            build: spent,
            query: spent,
            ..Self::default()
        }
    }

    pub(crate) fn report(&self, reads: Option<Reads>) {
        let [load, build, query] =
            [self.load, self.build, self.query].map(|t| t.wall.as_secs_f64());
        let Self { segments, hits, .. } = self;
        let mut line = format!(
            "timing load_s={load:.9} build_s={build:.9} query_s={query:.9} segments={segments} hits={hits}"
        );
        if let Some((build, query)) = self.build.processor.zip(self.query.processor) {
            let [build, query] = [build, query].map(|time| time.as_secs_f64());
            line += &format!(" build_cpu_s={build:.9} query_cpu_s={query:.9}");
        }
        line.extend(self.bytes.map(|bytes| format!(" bytes={bytes}")));
        if let Some(Reads {
            files, total, most, ..
        }) = reads
        {
            line += &format!(" tiles={files} tile_reads={total} most_reads={most}");
        }
        terminal::print_message(format_args!("{line}"));
    }
}

/// Does `work`, and adds the time that it took to `total`.
pub(crate) fn timed<T>(total: &mut Elapsed, work: impl FnOnce() -> T) -> T {
    let processor = total.processor.map(|_| ProcessTime::now());
    let wall = Instant::now();
    let result = work();
    total.wall += wall.elapsed();
    total.processor = total
        .processor
        .zip(processor)
        .map(|(sum, start)| sum + start.elapsed());
    result
}

/// `None` on a system that does not say.
pub(crate) fn resident_bytes() -> Option<usize> {
    memory_stats::memory_stats().map(|stats| stats.physical_mem)
}
