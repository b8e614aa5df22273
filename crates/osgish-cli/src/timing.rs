use std::time::{Duration, Instant};

use crate::terminal;

/// The figures of `--timing`.
#[derive(Default)]
pub(crate) struct Timing {
    pub(crate) load: Duration,
    pub(crate) build: Duration,
    pub(crate) query: Duration,
    pub(crate) segments: usize,
    pub(crate) hits: usize,
}

impl Timing {
    pub(crate) fn report(&self) {
        let [load, build, query] = [self.load, self.build, self.query].map(|t| t.as_secs_f64());
        let Self { segments, hits, .. } = self;
        terminal::say(format_args!(
            "timing load_s={load:.9} build_s={build:.9} query_s={query:.9} segments={segments} hits={hits}"
        ));
    }
}

/// Does `work`, and adds the time that it took to `total`.
pub(crate) fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *total += start.elapsed();
    result
}
