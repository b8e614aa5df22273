use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that takes the place of the old one only once it is whole.
#[derive(Debug)]
pub struct Replacement {
    file: File,
    /// The file being written, which is deleted unless it is finished, and the one that it becomes.
    paths: Option<(TempPath, PathBuf)>,
}

impl Replacement {
    /// Starts one, in the folder of the old.
    pub fn create(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        // A pipe or a device must be written to, and not replaced.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            let file = File::create(path)?;
            return Ok(Self { file, paths: None });
        }
        let target = Self::target(path)?;
        let folder = target.parent().unwrap_or(&target);
        // Made as any file is, since tempfile's own are for their owner's eyes only.
        let temporary = tempfile::Builder::new()
            .prefix("osgish-")
            .suffix(".partial")
            .make_in(folder, |path| File::create_new(path));
        let (file, temporary) = temporary?.into_parts();
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        let paths = Some((temporary, target));
        Ok(Self { file, paths })
    }

    /// The file that an output to `path` replaces: through any link, so that the link stays one.
    pub fn target(path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path).or_else(|_| std::path::absolute(path))
    }

    /// Puts it in the old one's place.
    pub fn finish(self) -> io::Result<()> {
        drop(self.file);
        let Some((temporary, target)) = self.paths else {
            return Ok(());
        };
        temporary.persist(target).map_err(|refusal| refusal.error)
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
