//! Finds the files that a scene depends on, so that a writer never overwrites them.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use osgish_core::{External, Scene};

use crate::import::external_ref::ReferencedFiles;

/// The files that a scene refers to: linked scenes, images, buffers, material files, and sidecar
/// files such as an elevation grid's `.prj`.
#[derive(Debug)]
pub struct LinkedFiles {
    paths: HashSet<PathBuf>,
    /// `paths` in canonical form. They are resolved lazily, because they are needed only if the
    /// output file already exists.
    real_paths: OnceCell<HashSet<PathBuf>>,
}

impl LinkedFiles {
    /// Lists the files that the loaded nodes of a scene refer to.
    pub fn new(scene: &Scene) -> Self {
        let mut paths: HashSet<&Path> = HashSet::new();
        for node in scene.root_node().descendants() {
            paths.extend(node.external().map(External::file));
            let texture = node
                .material()
                .and_then(|material| material.state().texture.as_ref());
            paths.extend(texture.and_then(|texture| texture.value.file()));
            if let Some(ReferencedFiles(files)) = node.data() {
                paths.extend(files.iter().map(PathBuf::as_path));
            }
        }
        Self {
            paths: paths.into_iter().map(PathBuf::from).collect(),
            real_paths: OnceCell::new(),
        }
    }

    /// Returns whether `path` resolves to one of the listed files.
    pub fn contains(&self, path: &Path) -> bool {
        let Ok(real_path) = fs::canonicalize(path) else {
            return false;
        };
        self.real_paths
            .get_or_init(|| self.paths.iter().flat_map(fs::canonicalize).collect())
            .contains(&real_path)
    }
}
