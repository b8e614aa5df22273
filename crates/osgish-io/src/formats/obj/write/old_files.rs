//! Finds the material files and images of the OBJ file that an output replaces.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::files::open_regular_file;
use crate::text::decode_name;

/// The statements that name files are searched for this far into a file. A file that is named only
/// later is taken for someone else's, and is kept.
const MAX_SEARCHED_BYTES: u64 = 1 << 20;

/// Returns the names of the old OBJ file's material files, and of their images.
pub(super) fn names(obj: &Path) -> HashSet<String> {
    let libraries = arguments(obj, &["mtllib "]);
    let images = libraries.iter().flat_map(|library| {
        let prefixes = ["map_Kd -clamp on ", "map_Kd "];
        arguments(&obj.with_file_name(library), &prefixes)
    });
    images.chain(libraries.iter().cloned()).collect()
}

/// Returns the rest of each line that starts with one of the prefixes.
fn arguments(file: &Path, prefixes: &[&str]) -> HashSet<String> {
    let Ok(source) = open_regular_file(file) else {
        return HashSet::new();
    };
    let lines = BufReader::new(source.take(MAX_SEARCHED_BYTES)).split(b'\n');
    let argument = |line: Vec<u8>| {
        let rest = prefixes
            .iter()
            .find_map(|prefix| line.strip_prefix(prefix.as_bytes()))?;
        Some(decode_name(rest.trim_ascii()).0)
    };
    lines.map_while(Result::ok).filter_map(argument).collect()
}
