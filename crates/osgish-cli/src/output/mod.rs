//! Where data goes. A file is replaced only by a whole new one.

mod aligned;
pub(crate) mod table;

use std::io::{self, IsTerminal, StdoutLock, Write};
use std::path::{Path, PathBuf};

use osgish_io::internal::AtomicFile;

use crate::error::{CliError, Result};
use crate::input;

pub(crate) struct Output {
    /// What messages call it.
    pub(crate) name: PathBuf,
    pub(crate) is_terminal: bool,
    sink: Sink,
}

enum Sink {
    Standard(StdoutLock<'static>),
    File(AtomicFile),
}

impl Output {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        if input::is_stdio(path) {
            return Ok(Self {
                name: "standard output".into(),
                is_terminal: io::stdout().is_terminal(),
                sink: Sink::Standard(io::stdout().lock()),
            });
        }
        Ok(Self {
            name: path.into(),
            is_terminal: false,
            sink: Sink::File(AtomicFile::create(path).map_err(CliError::from_io(path))?),
        })
    }

    /// Writes all of `text`, and finishes.
    pub(crate) fn finish_with(mut self, text: impl AsRef<[u8]>) -> Result<()> {
        self.write_all(text.as_ref())
            .map_err(CliError::from_io(&self.name))?;
        self.finish()
    }

    pub(crate) fn finish(self) -> Result<()> {
        let outcome = match self.sink {
            Sink::Standard(mut stream) => stream.flush(),
            Sink::File(file) => file.finish(),
        };
        outcome.map_err(CliError::from_io(&self.name))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Standard(stream) => stream,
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
