//! What is said to a person.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Prints a line on standard error. If nobody is listening, that is no reason to stop.
pub(crate) fn say(line: impl Display) {
    _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// Text from a file must not be able to steer the terminal, or to reorder what it shows.
pub(crate) fn printable(text: &str) -> String {
    let mut printable = String::new();
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}') {
            printable.extend(c.escape_default());
        } else {
            printable.push(c);
        }
    }
    printable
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
