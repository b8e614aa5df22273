//! Resolves symbolic links, also in paths that lead to no file yet.

use std::path::{Path, PathBuf};
use std::{fs, io, iter};

/// Linux gives up after as many, and takes them for a loop.
const MAX_SYMLINKS: usize = 40;

/// Returns the absolute path that `path` leads to, through every symbolic link. The file need not
/// exist, but its folder must.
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

/// Returns the real path of the folder that holds `path`, which may itself be a link.
pub(crate) fn real_folder(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(Path::new(".").join(path.parent().unwrap_or(path)))
}

/// Returns `path` and, for as long as that is a symbolic link, its target.
pub(crate) fn symlink_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    let target = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    iter::successors(Some(path.to_owned()), target).take(MAX_SYMLINKS + 1)
}
