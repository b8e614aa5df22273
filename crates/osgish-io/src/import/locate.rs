//! From a name in a file to a path on this machine.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::{fs, iter};

use encoding_rs::Encoding;

use crate::text::decode_name;

/// A map from the lower-case text of each name in a folder to the name's spelling on the disk.
type Listing = HashMap<String, OsString>;

/// Finds files by names that were written on other machines.
#[derive(Default)]
pub(crate) struct FileLocator {
    /// The listings of the folders that had no exact match for a name, by folder and encoding.
    listings: HashMap<(PathBuf, Option<&'static Encoding>), Listing>,
    /// The encodings that [`Self::decode_name`] has used so far.
    encodings: Vec<&'static Encoding>,
}

impl FileLocator {
    /// Decodes a name as [`decode_name`] does, and remembers the encoding that was guessed.
    ///
    /// Folders are then also listed in that encoding. So a file whose name has the same bytes on
    /// the disk is found even if the guess is wrong.
    pub(crate) fn decode_name(&mut self, name: &[u8]) -> (String, Option<&'static Encoding>) {
        let (text, guess) = decode_name(name);
        if let Some(encoding) = guess
            && !self.encodings.contains(&encoding)
        {
            self.encodings.push(encoding);
        }
        (text, guess)
    }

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
                    found.join(self.find_entry(&found, name)?)
                }
                (_, next) => next,
            };
        }
        Some(found)
    }

    /// Returns the entry of a folder that has this name, apart from letter case and encoding.
    fn find_entry(&mut self, folder: &Path, name: &OsStr) -> Option<OsString> {
        let key = listing_key(name, None);
        let mut encodings = iter::once(None).chain(self.encodings.iter().copied().map(Some));
        encodings.find_map(|encoding| {
            let listing = self
                .listings
                .entry((folder.into(), encoding))
                .or_insert_with(|| list_folder(folder, encoding));
            listing.get(&key).cloned()
        })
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

/// Lists a folder. The entries' names are decoded with `encoding`, or by [`decode_name`] if it is `None`.
fn list_folder(folder: &Path, encoding: Option<&'static Encoding>) -> Listing {
    let entries = fs::read_dir(Path::new(".").join(folder))
        .into_iter()
        .flatten();
    let mut names: Vec<OsString> = entries.flatten().map(|entry| entry.file_name()).collect();
    // If two names differ only in case, sorting makes every machine pick the same one.
    names.sort();

    let mut listing = Listing::new();
    for name in names {
        listing.insert(listing_key(&name, encoding), name);
    }
    listing
}

/// Returns a name as lower-case text.
fn listing_key(name: &OsStr, encoding: Option<&'static Encoding>) -> String {
    let bytes = name.as_encoded_bytes();
    match encoding {
        Some(encoding) => encoding.decode_without_bom_handling(bytes).0.to_lowercase(),
        None => decode_name(bytes).0.to_lowercase(),
    }
}
