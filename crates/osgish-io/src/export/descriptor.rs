//! Opens names such as `/dev/stdout` and `/dev/fd/3`, which stand for a file that is already open.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::files::real_path::{real_folder, symlink_chain};

/// Returns the open file that `path` stands for, or `None` if it is an ordinary name.
///
/// Whoever opened that file goes on writing to it, so it must be neither replaced nor truncated.
pub(super) fn open(path: &Path) -> Option<io::Result<File>> {
    let descriptor = symlink_chain(path).find(|step| is_descriptor(step))?;
    Some(
        duplicate_standard_stream(&descriptor)
            .unwrap_or_else(|| File::options().append(true).open(&descriptor)),
    )
}

fn is_descriptor(path: &Path) -> bool {
    real_folder(path).is_ok_and(|folder| {
        folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"))
    })
}

/// A duplicate shares the stream's offset, which a file that is opened again would not.
#[cfg(unix)]
fn duplicate_standard_stream(descriptor: &Path) -> Option<io::Result<File>> {
    use std::os::fd::AsFd;

    // On Linux, the folder could be that of another process.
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
