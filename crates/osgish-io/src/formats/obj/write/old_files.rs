//! Finds the MTL files and images of an existing OBJ file that is about to be replaced.
//!
//! These are the OBJ file's *sidecar files*. The writer may overwrite them, but must leave the
//! other files in the folder alone.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::files::open_regular_file;
use crate::text::decode_name;

/// The number of bytes at the start of a file that are searched for file names. A sidecar file
/// whose name first appears beyond those bytes is treated as unrelated, and is not overwritten.
const MAX_SEARCHED_BYTES: u64 = 1 << 20;

/// Returns the names of an OBJ file's MTL files and their images. The set is empty if the OBJ file
/// cannot be opened.
pub(super) fn sidecar_file_names(obj_file: &Path) -> HashSet<String> {
    let libraries = find_arguments(obj_file, &["mtllib "]);
    let images = libraries.iter().flat_map(|library| {
        let prefixes = ["map_Kd -clamp on ", "map_Kd "];
        find_arguments(&obj_file.with_file_name(library), &prefixes)
    });
    images.chain(libraries.iter().cloned()).collect()
}

/// Returns the rest of each line of `file` that starts with one of the prefixes.
fn find_arguments(file: &Path, prefixes: &[&str]) -> HashSet<String> {
    let Ok(source) = open_regular_file(file) else {
        return HashSet::new();
    };
    let argument_of = |line: Vec<u8>| {
        let rest = prefixes
            .iter()
            .find_map(|prefix| line.strip_prefix(prefix.as_bytes()))?;
        let (name, _) = decode_name(rest.trim_ascii());
        Some(name)
    };
    BufReader::new(source.take(MAX_SEARCHED_BYTES))
        .split(b'\n')
        .map_while(Result::ok)
        .filter_map(argument_of)
        .collect()
}
