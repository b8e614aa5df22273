//! Atomic file replacement: write a temporary file, flush it to the disk, and rename it.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use super::descriptor;
use crate::files::real_path::real_path;

/// Every temporary file that this process has open, so that [`AtomicFile::cancel_all`] can delete
/// them.
static TEMPORARY_FILES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Once this flag is set, no temporary file is created or renamed.
static IS_CANCELLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// An output file that replaces the old file only after all its bytes have reached the disk.
///
/// Pipes, devices and descriptor paths such as `/dev/stdout` are written to directly instead.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    rename: PendingRename,
}

/// A temporary file and the path that it will be renamed to, or `None` if the output is a pipe or a
/// device that is written to directly.
///
/// Dropping a `PendingRename` deletes the temporary file.
#[derive(Debug)]
pub(crate) struct PendingRename(Option<(TempPath, PathBuf)>);

impl AtomicFile {
    /// Opens an output for `path`. The temporary file is created in the same folder as the target.
    ///
    /// # Errors
    /// If the existing file is read-only, or its folder is not writable.
    pub fn create(path: &Path) -> io::Result<Self> {
        let direct = |file| Self {
            file,
            rename: PendingRename(None),
        };
        if let Some(file) = descriptor::open(path) {
            return file.map(direct);
        }

        let old = fs::metadata(path).ok();
        if let Some(old) = &old {
            // A rename would replace even a read-only file, so open the file to check that it is
            // writable.
            let file = File::options().write(true).open(path)?;
            if !old.is_file() {
                return Ok(direct(file));
            }
        }

        let target = Self::target(path)?;
        let (file, temporary) = create_temporary(target.parent().unwrap_or(&target))?;
        let rename = PendingRename(Some((temporary, target)));
        if let Some(old) = &old {
            copy_access(old, &file)?;
        }
        Ok(Self { file, rename })
    }

    /// Returns the path of the file that would be replaced or created by writing to `path`. If
    /// `path` is a symbolic link, this is the link's target, and the link itself is kept.
    ///
    /// # Errors
    /// If the file's folder does not exist.
    pub fn target(path: &Path) -> io::Result<PathBuf> {
        real_path(path)
    }

    /// Flushes the output to the disk, and renames it over the old file.
    ///
    /// # Errors
    /// If the flush or the rename fails. The old file is then unchanged.
    pub fn finish(self) -> io::Result<()> {
        self.close()?.commit()
    }

    /// Flushes the output to the disk without renaming it. A full or failing disk may report no
    /// error until this flush.
    pub(crate) fn close(self) -> io::Result<PendingRename> {
        use io::ErrorKind::{InvalidInput, Unsupported};

        if self.rename.0.is_none() {
            return Ok(self.rename);
        }
        match self.file.sync_all() {
            // Ignore `InvalidInput` and `Unsupported`, which only mean that the file system cannot
            // flush.
            Err(error) if !matches!(error.kind(), InvalidInput | Unsupported) => Err(error),
            _ => Ok(self.rename),
        }
    }

    /// Returns a flag for a signal handler to set. Once it is set, every unfinished output fails
    /// instead of replacing its old file.
    pub fn cancel_flag() -> Arc<AtomicBool> {
        IS_CANCELLED.clone()
    }

    /// Deletes the temporary files of all unfinished outputs. Call this if the process is about to
    /// end without running destructors.
    pub fn cancel_all() {
        IS_CANCELLED.store(true, Ordering::SeqCst);
        for file in temporary_files().iter() {
            // The process is about to exit, so a failure cannot be reported.
            _ = fs::remove_file(file);
        }
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl PendingRename {
    /// Renames the temporary file over the target, unless outputs have been cancelled.
    pub(crate) fn commit(mut self) -> io::Result<()> {
        let Some((temporary, target)) = self.0.take() else {
            return Ok(());
        };
        let mut files = temporary_files();
        files.remove(&*temporary);
        let outcome = match check_not_cancelled() {
            Ok(()) => temporary.persist(target).map_err(|failure| failure.error),
            Err(error) => temporary.close().and(Err(error)),
        };
        // The lock is held until the temporary file is gone, so that `cancel_all` cannot miss it.
        drop(files);
        outcome
    }
}

impl Drop for PendingRename {
    fn drop(&mut self) {
        if let Some((temporary, _)) = self.0.take() {
            let mut files = temporary_files();
            files.remove(&*temporary);
            drop(temporary);
        }
    }
}

/// Creates a temporary file in `folder`, and adds it to [`TEMPORARY_FILES`].
fn create_temporary(folder: &Path) -> io::Result<(File, TempPath)> {
    let mut files = temporary_files();
    check_not_cancelled()?;
    // Open the file with `File::create_new` to get the default permissions. By itself, the
    // `tempfile` crate would make the file readable only by its owner.
    let temporary = tempfile::Builder::new()
        .prefix("osgish-")
        .suffix(".partial")
        .make_in(folder, |path| File::create_new(path))?;
    files.insert(temporary.path().into());
    Ok(temporary.into_parts())
}

/// Copies the old file's permissions to the new file. Also copies the owner and group, if the
/// system allows that.
fn copy_access(old: &Metadata, new: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        // Only root can change the owner. Other users can set the group to one that they belong to.
        _ = fchown(new, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(new, None, Some(old.gid())));
    }
    new.set_permissions(old.permissions())
}

fn check_not_cancelled() -> io::Result<()> {
    if IS_CANCELLED.load(Ordering::SeqCst) {
        return Err(io::Error::other("the program was interrupted"));
    }
    Ok(())
}

fn temporary_files() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    TEMPORARY_FILES
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
}
