//! Prints messages, warnings and progress bars on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use osgish::io::{ReadError, ReadErrorKind, Warning};
use osgish_core::internal::escape_control;

/// The interval between redraws of a visible progress bar.
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// Prints a line on standard error, with its control characters escaped.
///
/// Write errors are ignored, because a closed standard error is no reason to stop.
pub(crate) fn print_message(line: impl Display) {
    _ = writeln!(io::stderr(), "{}", escape_control(&line.to_string()));
}

/// Starts a progress bar of `length` steps, or a spinner if the length is unknown.
///
/// The bar is drawn only if standard error is a terminal, and is erased when it is dropped.
pub(crate) fn progress(label: &'static str, length: Option<u64>) -> ProgressBar {
    let (bar, template) = match length {
        Some(length) => (ProgressBar::new(length), "{msg} {wide_bar} {percent}%"),
        None => (ProgressBar::new_spinner(), "{msg} {spinner}"),
    };
    let style = ProgressStyle::with_template(template).expect("both templates are valid");
    let bar = bar
        .with_style(style)
        .with_message(label)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(REDRAW_INTERVAL);
    }
    bar
}

/// A progress bar for work that runs in batches. Each batch fills its own section of the bar.
pub(crate) struct BatchProgress {
    bar: ProgressBar,
    /// The length of the current batch's section of the bar, in steps.
    batch_steps: Arc<AtomicU64>,
}

impl BatchProgress {
    /// The bar's length. It is large so that a tiny fraction of the work does not round to 0 steps.
    const STEPS: u64 = 1 << 50;

    pub(crate) fn new(label: &'static str) -> Self {
        Self {
            bar: progress(label, Some(Self::STEPS)),
            batch_steps: Arc::new(Self::STEPS.into()),
        }
    }

    /// Starts a batch. When the batch ends, the bar will be filled up to `end_fraction`.
    ///
    /// If `end_fraction` is `None`, the bar is reset and the batch fills all of it.
    pub(crate) fn start_batch(&self, end_fraction: Option<f64>) {
        if end_fraction.is_none() {
            self.bar.set_position(0);
        }
        let end = (end_fraction.unwrap_or(1.0).min(1.0) * Self::STEPS as f64) as u64;
        let steps = end.saturating_sub(self.bar.position());
        self.batch_steps.store(steps, Relaxed);
    }

    /// Returns a closure that advances the bar by a given fraction of the current batch.
    pub(crate) fn callback(&self) -> impl Fn(f64) + Sync + use<> {
        let bar = self.bar.clone();
        let batch_steps = self.batch_steps.clone();
        move |fraction| bar.inc((fraction * batch_steps.load(Relaxed) as f64) as u64)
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

/// Prints a warning for each texture that could not be loaded.
///
/// Missing files are not reported, because the scene's reader has already warned about them.
pub(crate) fn print_texture_warnings(errors: Vec<ReadError>) {
    for error in errors {
        let is_missing = matches!(
            error.kind(),
            ReadErrorKind::Io(cause) if cause.kind() == io::ErrorKind::NotFound
        );
        if !is_missing {
            print_message(format_args!("warning: a texture is left out: {error}"));
        }
    }
}
