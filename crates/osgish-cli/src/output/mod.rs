//! Writes results to standard output or to a file.
//!
//! A file is replaced atomically, so a run that fails leaves the old file untouched.

mod aligned;
pub(crate) mod table;

use std::io::{self, IsTerminal, StdoutLock, Write};
use std::path::{Path, PathBuf};

use osgish_io::internal::AtomicFile;

use crate::error::{CliError, Result};
use crate::input;

/// An open destination for results. A file appears only when [`finish`](Self::finish) is called.
pub(crate) struct Output {
    /// The output's name in messages.
    pub(crate) name: PathBuf,
    pub(crate) is_terminal: bool,
    sink: Sink,
}

enum Sink {
    Stdout(StdoutLock<'static>),
    File(AtomicFile),
}

impl Output {
    /// Opens `path` for writing, or standard output if `path` is `-`.
    pub(crate) fn create(path: &Path) -> Result<Self> {
        if input::is_stdio(path) {
            return Ok(Self {
                name: "standard output".into(),
                is_terminal: io::stdout().is_terminal(),
                sink: Sink::Stdout(io::stdout().lock()),
            });
        }
        Ok(Self {
            name: path.into(),
            is_terminal: false,
            sink: Sink::File(AtomicFile::create(path).map_err(CliError::from_io(path))?),
        })
    }

    /// Writes `text`, and then calls [`finish`](Self::finish).
    pub(crate) fn finish_with(mut self, text: impl AsRef<[u8]>) -> Result<()> {
        self.write_all(text.as_ref())
            .map_err(CliError::from_io(&self.name))?;
        self.finish()
    }

    /// Flushes standard output, or moves the finished file into place.
    pub(crate) fn finish(self) -> Result<()> {
        let outcome = match self.sink {
            Sink::Stdout(mut stream) => stream.flush(),
            Sink::File(file) => file.finish(),
        };
        outcome.map_err(CliError::from_io(&self.name))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Stdout(stream) => stream,
            Sink::File(file) => file,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
