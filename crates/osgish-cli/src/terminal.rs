//! What is said to a person.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use osgish::io::{ReadError, ReadErrorKind, Warning};
use osgish_core::internal::escape_control;

/// Prints a line on standard error. If nobody is listening, that is no reason to stop.
pub(crate) fn print_message(line: impl Display) {
    _ = writeln!(io::stderr(), "{}", escape_control(&line.to_string()));
}

/// BatchProgress through a file, or a spinner if its length is not known. Only a terminal shows it,
/// and it goes when it is dropped.
pub(crate) fn progress(doing: &'static str, bytes: Option<u64>) -> ProgressBar {
    let (bar, template) = match bytes {
        Some(bytes) => (ProgressBar::new(bytes), "{msg} {wide_bar} {percent}%"),
        None => (ProgressBar::new_spinner(), "{msg} {spinner}"),
    };
    let style = ProgressStyle::with_template(template).expect("the template is sound");
    let bar = bar
        .with_style(style)
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

/// BatchProgress through work that comes in batches, each of which reports the shares of it that are done.
pub(crate) struct BatchProgress {
    bar: ProgressBar,
    /// How much of the bar this batch fills.
    span: Arc<AtomicU64>,
}

impl BatchProgress {
    /// So many that the smallest share is some.
    const STEPS: u64 = 1 << 50;

    pub(crate) fn new(doing: &'static str) -> Self {
        Self {
            bar: progress(doing, Some(Self::STEPS)),
            span: Arc::new(Self::STEPS.into()),
        }
    }

    /// Says what share of all the work the next batch ends at. If that is not known, it has the whole bar.
    pub(crate) fn start_batch(&self, share: Option<f64>) {
        if share.is_none() {
            self.bar.set_position(0);
        }
        let end = (share.unwrap_or(1.0).min(1.0) * Self::STEPS as f64) as u64;
        self.span
            .store(end.saturating_sub(self.bar.position()), Relaxed);
    }

    pub(crate) fn callback(&self) -> impl Fn(f64) + Sync + use<> {
        let bar = self.bar.clone();
        let span = self.span.clone();
        move |share| bar.inc((share * span.load(Relaxed) as f64) as u64)
    }
}

impl Drop for BatchProgress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

pub(crate) fn print_warnings(warnings: &[Warning]) {
    for warning in warnings {
        print_message(format_args!("warning: {warning}"));
    }
}

/// The scene's reader has told of those that are not there.
pub(crate) fn print_texture_warnings(failures: Vec<ReadError>) {
    for failure in failures {
        if !matches!(failure.kind(), ReadErrorKind::Io(error) if error.kind() == io::ErrorKind::NotFound)
        {
            print_message(format_args!("warning: a texture is left out: {failure}"));
        }
    }
}
