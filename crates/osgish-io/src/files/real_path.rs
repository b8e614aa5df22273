//! Resolves symbolic links, even in the path of a file that does not exist yet.

use std::path::{Path, PathBuf};
use std::{fs, io, iter};

/// The maximum length of a chain of symbolic links. Linux treats a longer chain as a loop.
const MAX_SYMLINKS: usize = 40;

/// Returns the absolute form of `path`, with every symbolic link resolved.
///
/// The file need not exist, but its folder must.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let target = symlink_chain(path).last().unwrap_or_default();
            let name = target.file_name().ok_or(error)?;
            Ok(real_folder(&target)?.join(name))
        }
        outcome => outcome,
    }
}

/// Returns the real path of the folder that contains `path`. If the last component of `path` is a
/// symbolic link, that link is not followed.
pub(crate) fn real_folder(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(Path::new(".").join(path.parent().unwrap_or(path)))
}

/// Returns `path`, followed by the target of each symbolic link in the chain that starts there.
pub(crate) fn symlink_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    let target = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    iter::successors(Some(path.to_owned()), target).take(MAX_SYMLINKS + 1)
}
