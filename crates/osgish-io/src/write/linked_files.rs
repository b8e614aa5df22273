//! Finds the files that a scene depends on, so that no output replaces one.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use osgish_core::{External, Scene};

use crate::linked::{Link, NamedFiles};

/// The files that a scene names: linked scenes, images, buffers, material files and side files.
#[derive(Debug)]
pub struct LinkedFiles {
    names: HashSet<PathBuf>,
    /// Resolved only when an output turns out to exist.
    real_paths: OnceCell<HashSet<PathBuf>>,
}

impl LinkedFiles {
    /// Lists the files that the loaded part of a scene names.
    pub fn new(scene: &Scene) -> Self {
        let mut names: HashSet<&Path> = HashSet::new();
        for node in scene.root_node().descendants() {
            names.extend(node.external().map(External::file));
            let texture = node
                .material()
                .and_then(|material| material.state().texture.as_ref());
            names.extend(texture.and_then(|texture| texture.value.file()));
            if let Some(NamedFiles(files)) = node.data() {
                names.extend(files.iter().map(PathBuf::as_path));
            }
        }
        Self {
            names: names.into_iter().map(PathBuf::from).collect(),
            real_paths: OnceCell::new(),
        }
    }

    /// Returns whether `path` leads to one of the files.
    pub fn contains(&self, path: &Path) -> bool {
        let resolve = || self.names.iter().flat_map(fs::canonicalize).collect();
        fs::canonicalize(path)
            .is_ok_and(|real| self.real_paths.get_or_init(resolve).contains(&real))
    }

    /// Returns whether a file that the scene has not loaded names `path`, at any depth.
    /// This reads all those files, one at a time.
    pub fn is_named_by_unloaded(scene: &Scene, path: &Path) -> bool {
        let mut pending: Vec<Link> = Link::all_in(scene).map(|(_, link)| link).collect();
        let mut seen = HashSet::new();
        while let Some(link) = pending.pop() {
            if !fs::canonicalize(&link.file).is_ok_and(|real| seen.insert(real)) {
                continue;
            }
            // A damaged file is reported by whoever needs its content.
            let Ok(file) = link.read_alone() else {
                continue;
            };
            if Self::new(&file.scene).contains(path) {
                return true;
            }
            pending.extend(Link::all_in(&file.scene).map(|(_, link)| link));
        }
        false
    }
}
