//! Finds the files that a scene depends on, so that no output replaces one.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use osgish_core::{External, Scene};

use crate::import::external_ref::ReferencedFiles;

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
            if let Some(ReferencedFiles(files)) = node.data() {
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
}
