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

/// The temporary files of the whole process, for [`AtomicFile::cancel_all`].
static TEMPORARY_FILES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static IS_CANCELLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// An output that takes the place of the old file only once it is whole and on the disk.
///
/// A pipe, a device and a name for an open file are written to directly.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    rename: PendingRename,
}

/// A temporary file and the file that it is to become, if there is any. Dropping this deletes the
/// temporary file.
#[derive(Debug)]
pub(crate) struct PendingRename(Option<(TempPath, PathBuf)>);

impl AtomicFile {
    /// Starts an output, in the folder of the file that it replaces.
    ///
    /// # Errors
    /// If that file is read-only, or its folder cannot be written.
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
            // A rename asks only the folder's permission, so this asks the file's own.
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

    /// Returns the file that an output to `path` replaces. A symbolic link stays, and its target
    /// is replaced or created.
    ///
    /// # Errors
    /// If its folder does not exist.
    pub fn target(path: &Path) -> io::Result<PathBuf> {
        real_path(path)
    }

    /// Flushes the output to the disk, and puts it in the old file's place.
    ///
    /// # Errors
    /// If either fails. The old file is then as it was.
    pub fn finish(self) -> io::Result<()> {
        self.close()?.commit()
    }

    /// Flushes the output to the disk, where a full or failing one may first report an error.
    pub(crate) fn close(self) -> io::Result<PendingRename> {
        use io::ErrorKind::{InvalidInput, Unsupported};

        if self.rename.0.is_none() {
            return Ok(self.rename);
        }
        match self.file.sync_all() {
            // These two come from file systems that have no flush.
            Err(error) if !matches!(error.kind(), InvalidInput | Unsupported) => Err(error),
            _ => Ok(self.rename),
        }
    }

    /// Returns a flag for a signal handler to set. From then on, no output replaces a file.
    pub fn cancel_flag() -> Arc<AtomicBool> {
        IS_CANCELLED.clone()
    }

    /// Deletes the temporary files of all unfinished outputs, for a process that is about to end
    /// without running destructors.
    pub fn cancel_all() {
        IS_CANCELLED.store(true, Ordering::SeqCst);
        for file in temporary_files().iter() {
            // The process is ending, and has no one to tell.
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
    pub(crate) fn commit(mut self) -> io::Result<()> {
        let Some((temporary, target)) = self.0.take() else {
            return Ok(());
        };
        let mut files = temporary_files();
        files.remove(&*temporary);
        let outcome = match check_not_cancelled() {
            Ok(()) => temporary.persist(target).map_err(|refusal| refusal.error),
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

fn create_temporary(folder: &Path) -> io::Result<(File, TempPath)> {
    let mut files = temporary_files();
    check_not_cancelled()?;
    // It gets the usual permissions. Those of tempfile's own would let only the owner read it.
    let temporary = tempfile::Builder::new()
        .prefix("osgish-")
        .suffix(".partial")
        .make_in(folder, |path| File::create_new(path))?;
    files.insert(temporary.path().into());
    Ok(temporary.into_parts())
}

/// Gives the new file the old one's permissions and, as far as the user may, its owner and group.
fn copy_access(old: &Metadata, new: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        // Only root may give a file away, and others may set only their own groups.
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
