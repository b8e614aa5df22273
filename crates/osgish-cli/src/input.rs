//! A table to read, from a file or from standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use indicatif::ProgressBar;

use crate::error::{CliError, Result};
use crate::terminal;

/// Stands for standard input or output.
pub(crate) const STDIO_PATH: &str = "-";
pub(crate) const STDIN_NAME: &str = "standard input";

pub(crate) fn is_stdio(path: &Path) -> bool {
    path == Path::new(STDIO_PATH)
}

pub(crate) struct TableInput<'a> {
    /// What messages call it.
    pub(crate) name: &'a Path,
    source: Box<dyn Read>,
    bytes: Option<u64>,
}

impl<'a> TableInput<'a> {
    pub(crate) fn open(path: &'a Path) -> Result<Self> {
        if is_stdio(path) {
            return Ok(Self {
                name: Path::new(STDIN_NAME),
                source: Box::new(io::stdin()),
                bytes: None,
            });
        }
        let file = File::open(path).map_err(CliError::from_io(path))?;
        let bytes = file
            .metadata()
            .ok()
            .filter(|data| data.is_file())
            .map(|data| data.len());
        Ok(Self {
            name: path,
            source: Box::new(file),
            bytes,
        })
    }

    /// The bytes, with a progress bar while they are being read.
    pub(crate) fn read_while(self, doing: &'static str) -> impl Read + use<> {
        terminal::progress(doing, self.bytes).wrap_read(self.source)
    }

    /// The bytes, and what tells the share of them that has been read, if their number is known.
    pub(crate) fn metered(self) -> (Box<dyn Read>, impl Fn() -> Option<f64> + use<>) {
        let meter = ProgressBar::hidden();
        let bytes = self.bytes;
        let source = Box::new(meter.wrap_read(self.source));
        (source, move || {
            Some(meter.position() as f64 / bytes? as f64)
        })
    }
}
