//! What is said to a person.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use osgish::io::Warning;
use osgish::printable;

/// Prints a line on standard error. If nobody is listening, that is no reason to stop.
pub(crate) fn say(line: impl Display) {
    _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// Progress through a file, or a spinner if its length is not known. Only a terminal shows it,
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

pub(crate) fn warn(warnings: &[Warning]) {
    for warning in warnings {
        say(format_args!("warning: {warning}"));
    }
}
