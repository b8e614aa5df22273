//! From a name in a file to a path on this machine.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::text::{decode_name, misreadings};

/// Finds files by names that were written on other machines.
#[derive(Default)]
pub(crate) struct FileLocator {
    /// The entries of each folder in which a name was missed, by their folded names.
    listings: HashMap<PathBuf, HashMap<String, OsString>>,
}

impl FileLocator {
    /// The first of `names` that is there, seen from the folder of the file `naming`.
    /// If none is, it is where the first would be.
    pub(crate) fn locate(&mut self, naming: &Path, names: &[&str]) -> PathBuf {
        let folder = naming.parent().unwrap_or(naming);
        let paths = names.iter().map(|name| folder.join(local(name)));
        let found = paths.clone().find_map(|path| self.existing(&path));
        let path = found.or(paths.clone().next()).unwrap_or_default();
        path.components().collect()
    }

    /// The path as it is spelt on the disk, where letter case and encoding may differ.
    fn existing(&mut self, path: &Path) -> Option<PathBuf> {
        if path.exists() {
            return Some(path.into());
        }
        let mut found = PathBuf::new();
        for part in path.components() {
            found = match (part, found.join(part)) {
                (Component::Normal(name), next) if !next.exists() => {
                    let listing = self.listings.entry(found.clone());
                    found.join(listing.or_insert_with(|| list(&found)).get(&folded(name))?)
                }
                (_, next) => next,
            };
        }
        Some(found)
    }
}

/// What follows the last slash of either kind.
pub(crate) fn file_name_of(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// Whether a name starts from a root, a drive or a host.
pub(crate) fn is_absolute(name: &str) -> bool {
    name.starts_with(['/', '\\']) || name.contains(':')
}

/// With our slashes. Of a name that leads to another host, only its last part is left.
fn local(name: &str) -> String {
    let name = name.replace('\\', "/");
    if name.starts_with("//") || name.contains("://") {
        file_name_of(&name).into()
    } else {
        name
    }
}

fn folded(name: &OsStr) -> String {
    decode_name(name.as_encoded_bytes()).0.to_lowercase()
}

fn list(folder: &Path) -> HashMap<String, OsString> {
    let entries = fs::read_dir(Path::new(".").join(folder))
        .into_iter()
        .flatten();
    let mut names = Vec::from_iter(entries.flatten().map(|entry| entry.file_name()));
    // Of two that differ only in case, every machine must pick the same.
    names.sort();
    let misread = names.iter().flat_map(|name| {
        let readings = misreadings(name.as_encoded_bytes()).into_iter();
        readings.map(|reading| (reading.to_lowercase(), name.clone()))
    });
    // The later entries count for more.
    misread
        .chain(names.iter().map(|name| (folded(name), name.clone())))
        .collect()
}
