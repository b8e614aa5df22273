//! Opens descriptor paths, such as `/dev/stdout` and `/dev/fd/3`, which name an already open file.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::files::real_path::{real_folder, symlink_chain};

/// Opens the file that a descriptor path names. Returns `None` if `path` is an ordinary path.
///
/// The program that originally opened the file, such as a shell, may keep writing to it, so the
/// file must not be replaced or truncated.
pub(super) fn open(path: &Path) -> Option<io::Result<File>> {
    let descriptor = symlink_chain(path).find(|step| is_descriptor(step))?;
    let file = duplicate_standard_stream(&descriptor)
        .unwrap_or_else(|| File::options().append(true).open(&descriptor));
    Some(file)
}

fn is_descriptor(path: &Path) -> bool {
    real_folder(path).is_ok_and(|folder| {
        folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"))
    })
}

/// Duplicates descriptor 0, 1 or 2 of this process. Returns `None` for any other descriptor.
///
/// A duplicate shares the stream's file offset, whereas a reopened file would have its own.
#[cfg(unix)]
fn duplicate_standard_stream(descriptor: &Path) -> Option<io::Result<File>> {
    use std::os::fd::AsFd;

    // On Linux, the path could be `/proc/PID/fd/1` of another process.
    if real_folder(descriptor).ok()? != std::fs::canonicalize("/dev/fd").ok()? {
        return None;
    }
    let duplicate = match descriptor.file_name()?.to_str()? {
        "0" => io::stdin().as_fd().try_clone_to_owned(),
        "1" => io::stdout().as_fd().try_clone_to_owned(),
        "2" => io::stderr().as_fd().try_clone_to_owned(),
        _ => return None,
    };
    Some(duplicate.map(File::from))
}

#[cfg(not(unix))]
fn duplicate_standard_stream(_: &Path) -> Option<io::Result<File>> {
    None
}
