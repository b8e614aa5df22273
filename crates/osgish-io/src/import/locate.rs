//! Resolves a file name that is stored in a scene file to a path on this machine.
//!
//! The name may have been written on another system, so it can differ from the name on the disk in
//! its slashes, its letter case and its text encoding. The exact path is tried first. If that path
//! does not exist, it is followed one component at a time. A component with no exact match is
//! looked up in a cached listing of its parent folder.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::{fs, iter};

use encoding_rs::Encoding;

use crate::text::decode_name;

/// The names in one folder. The key is a name in lower case, and the value is its spelling on the
/// disk.
type Listing = HashMap<String, OsString>;

/// Finds files by names that were written on other machines.
#[derive(Default)]
pub(crate) struct FileLocator {
    /// The cached listings, keyed by folder and encoding. A folder is listed only when a name has
    /// no exact match in it.
    listings: HashMap<(PathBuf, Option<&'static Encoding>), Listing>,
    /// The encodings that [`Self::decode_name`] has used so far.
    encodings: Vec<&'static Encoding>,
}

impl FileLocator {
    /// Converts a name to text with [`decode_name`], which guesses the encoding if it is not UTF-8.
    ///
    /// The guessed encoding is remembered, and later lookups also use it to decode the names on the
    /// disk. The same bytes then give the same text in the scene file and on the disk, so the named
    /// file is found even if the guess is wrong.
    pub(crate) fn decode_name(&mut self, name: &[u8]) -> (String, Option<&'static Encoding>) {
        let (text, guess) = decode_name(name);
        if let Some(encoding) = guess
            && !self.encodings.contains(&encoding)
        {
            self.encodings.push(encoding);
        }
        (text, guess)
    }

    /// Returns the path of the first of `names` that exists. The names are relative to the folder
    /// of `referrer`, the file that contains them.
    ///
    /// If none exists, returns the path that the first name would have.
    pub(crate) fn locate(&mut self, referrer: &Path, names: &[&str]) -> PathBuf {
        let folder = referrer.parent().unwrap_or(referrer);
        let mut candidates = names.iter().map(|name| folder.join(to_local_path(name)));
        let found = candidates.clone().find_map(|path| self.find_on_disk(&path));
        let path = found.or_else(|| candidates.next()).unwrap_or_default();
        // Collecting the components removes repeated slashes and inner `.` components.
        path.components().collect()
    }

    /// Returns `path` as it is spelt on the disk, which may differ in letter case and encoding.
    fn find_on_disk(&mut self, path: &Path) -> Option<PathBuf> {
        if path.exists() {
            return Some(path.into());
        }
        let mut found = PathBuf::new();
        for component in path.components() {
            if let Component::Normal(name) = component
                && !found.join(name).exists()
            {
                let entry = self.find_entry(&found, name)?;
                found.push(entry);
            } else {
                found.push(component);
            }
        }
        Some(found)
    }

    /// Returns the folder's entry that matches `name`, ignoring letter case and encoding.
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

/// Returns the text after the last slash or backslash.
pub(crate) fn file_name_of(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// Returns whether a name is an absolute path or a URL. Any name that contains a colon counts.
pub(crate) fn is_absolute(name: &str) -> bool {
    name.starts_with(['/', '\\']) || name.contains(':')
}

/// Replaces backslashes with slashes, and reduces a URL or a UNC path to its file name.
fn to_local_path(name: &str) -> String {
    let name = name.replace('\\', "/");
    if name.starts_with("//") || name.contains("://") {
        file_name_of(&name).into()
    } else {
        name
    }
}

/// Lists a folder, with a key from [`listing_key`] for each entry. An unreadable folder gives an
/// empty listing.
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

/// Returns a name as lower-case text. If `encoding` is `None`, [`decode_name`] guesses the
/// encoding.
fn listing_key(name: &OsStr, encoding: Option<&'static Encoding>) -> String {
    let bytes = name.as_encoded_bytes();
    match encoding {
        Some(encoding) => encoding.decode_without_bom_handling(bytes).0.to_lowercase(),
        None => decode_name(bytes).0.to_lowercase(),
    }
}
