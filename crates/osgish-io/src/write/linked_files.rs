use std::fs;
use std::path::{Path, PathBuf};

use osgish_core::{External, Scene};

/// The files that a scene names, which no output may take the place of.
#[derive(Debug)]
pub struct LinkedFiles(Vec<PathBuf>);

impl LinkedFiles {
    /// Those of its externals and its textures.
    pub fn of(scene: &Scene) -> Self {
        let linked = scene.root_node().descendants().flat_map(|node| {
            let external = node.external().map(External::file);
            let image = node.material().and_then(|it| it.texture()?.file());
            external.into_iter().chain(image).map(PathBuf::from)
        });
        Self(linked.collect())
    }

    /// Whether `path` leads to one of them.
    pub fn contains(&self, path: &Path) -> bool {
        fs::canonicalize(path).is_ok_and(|real| {
            let mut namesakes = self
                .0
                .iter()
                .filter(|it| it.file_name() == real.file_name());
            namesakes.any(|linked| fs::canonicalize(linked).is_ok_and(|it| it == real))
        })
    }
}
