//! Where data goes. A file is replaced only by a whole new one.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::{Failure, Result};
use crate::input;

pub(crate) struct Output {
    /// What messages call it.
    pub(crate) name: PathBuf,
    pub(crate) is_terminal: bool,
    writer: Box<dyn Write>,
    /// The file being written, which is deleted if the run fails, and the one that it will become.
    replacement: Option<(TempPath, PathBuf)>,
}

impl Output {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        if input::is_standard(path) {
            let (is_terminal, writer) = (io::stdout().is_terminal(), Box::new(io::stdout().lock()));
            return Ok(Self {
                name: "standard output".into(),
                is_terminal,
                writer,
                replacement: None,
            });
        }
        let (file, replacement) = open(path).map_err(Failure::of(path))?;
        Ok(Self {
            name: path.into(),
            is_terminal: false,
            writer: Box::new(file),
            replacement,
        })
    }

    /// Writes all of `text`, and finishes.
    pub(crate) fn finish_with(mut self, text: impl AsRef<[u8]>) -> Result<()> {
        self.write_all(text.as_ref())
            .map_err(Failure::of(&self.name))?;
        self.finish()
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        let failure = Failure::of(&self.name);
        self.writer.flush().map_err(&failure)?;
        drop(self.writer);
        let Some((temporary, target)) = self.replacement else {
            return Ok(());
        };
        temporary
            .persist(target)
            .map_err(|refusal| failure(refusal.error))
    }
}

/// The file that an output to `path` replaces: through any link, so that the link stays one.
pub(crate) fn destination(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let old = fs::metadata(path).ok();
    // A pipe or a device must be written to, and not replaced.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok((File::create(path)?, None));
    }
    let target = destination(path)?;
    let folder = target.parent().unwrap_or(&target);
    // Made as any file is, since tempfile's own are for their owner's eyes only.
    let temporary = tempfile::Builder::new()
        .prefix(".osgish")
        .make_in(folder, |path| File::create_new(path));
    let (file, temporary) = temporary?.into_parts();
    if let Some(old) = old {
        file.set_permissions(old.permissions())?;
    }
    Ok((file, Some((temporary, target))))
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
