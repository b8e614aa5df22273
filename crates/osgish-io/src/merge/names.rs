//! Names the top node of each file in a merged scene.

use std::collections::HashMap;
use std::path::{Component, Path};

/// Returns a different name for each file.
///
/// A name is the file's own name, with as many of its folders as are needed to tell the files
/// apart. The whole path is avoided, because the names end up in files that others read. A path
/// that is repeated gets a number, as in `house.obj (2)`.
pub(super) fn unique_names<'a>(files: impl Iterator<Item = &'a Path>) -> Vec<String> {
    let paths: Vec<Vec<String>> = files.map(components).collect();

    // Map each tail of a path to that path, or to `None` if different paths end in the tail.
    let mut owners: HashMap<&[String], Option<&[String]>> = HashMap::new();
    for path in &paths {
        for start in 0..path.len() {
            let owner = owners.entry(&path[start..]).or_insert(Some(path));
            *owner = owner.filter(|owner| owner == path);
        }
    }

    let mut counts: HashMap<String, usize> = HashMap::new();
    let name_of = |path: &Vec<String>| {
        let start = (0..path.len()).rfind(|&start| owners[&path[start..]].is_some());
        let name = path[start.unwrap_or(0)..].join("/");
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        match *count {
            1 => name,
            count => format!("{name} ({count})"),
        }
    };
    paths.iter().map(name_of).collect()
}

fn components(file: &Path) -> Vec<String> {
    let mut components: Vec<String> = file
        .components()
        .filter(|component| matches!(component, Component::Normal(_) | Component::ParentDir))
        .map(|component| component.as_os_str().to_string_lossy().into_owned())
        .collect();
    if components.is_empty() {
        components.push(file.to_string_lossy().into_owned());
    }
    components
}
