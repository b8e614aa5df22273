//! Opens an input table, from a file or from standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use indicatif::ProgressBar;

use crate::error::{CliError, Result};
use crate::terminal;

/// The path that stands for standard input or standard output.
pub(crate) const STDIO_PATH: &str = "-";

/// The name of standard input in messages.
pub(crate) const STDIN_NAME: &str = "standard input";

pub(crate) fn is_stdio(path: &Path) -> bool {
    path == Path::new(STDIO_PATH)
}

/// An input table that has been opened but not yet read.
pub(crate) struct TableInput<'a> {
    /// The table's name in messages.
    pub(crate) name: &'a Path,
    source: Box<dyn Read>,
    /// The length in bytes, which is known only for a regular file.
    byte_len: Option<u64>,
}

impl<'a> TableInput<'a> {
    pub(crate) fn open(path: &'a Path) -> Result<Self> {
        if is_stdio(path) {
            return Ok(Self {
                name: Path::new(STDIN_NAME),
                source: Box::new(io::stdin()),
                byte_len: None,
            });
        }
        let file = File::open(path).map_err(CliError::from_io(path))?;
        let byte_len = file
            .metadata()
            .ok()
            .filter(|metadata| metadata.is_file())
            .map(|metadata| metadata.len());
        Ok(Self {
            name: path,
            source: Box::new(file),
            byte_len,
        })
    }

    /// Returns a reader that shows a progress bar with the given label.
    pub(crate) fn into_reader_with_bar(self, label: &'static str) -> impl Read + use<> {
        terminal::progress(label, self.byte_len).wrap_read(self.source)
    }

    /// Returns a reader, and a closure that gives the fraction of the input read so far.
    ///
    /// The closure returns `None` if the input's length is unknown.
    pub(crate) fn into_counting_reader(self) -> (Box<dyn Read>, impl Fn() -> Option<f64> + use<>) {
        // A hidden progress bar serves as a shared byte counter.
        let counter = ProgressBar::hidden();
        let byte_len = self.byte_len;
        let reader = Box::new(counter.wrap_read(self.source));
        let fraction_read = move || Some(counter.position() as f64 / byte_len? as f64);
        (reader, fraction_read)
    }
}
