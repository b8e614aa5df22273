//! Tracks the content that a scene takes from files outside its own folder.
//!
//! A scene can refer to any file on the disk, through `../`, an absolute path or a symbolic link.
//! An *outside file* is a file that is neither in the scene's folder nor in a folder that the user
//! has allowed. Readers load outside files, but mark their content. Writers never copy marked
//! content, so converting an untrusted model cannot leak another file. The marks are stored on
//! nodes and textures, so they are kept when nodes are copied into another scene.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use osgish_core::Material;
use thiserror::Error;

use crate::files::real_path::{real_folder, real_path};

/// The real paths of the scene's folder and of the folders that the user has allowed.
#[derive(Clone, Debug, Default)]
pub(crate) struct AllowedFolders(Arc<Vec<PathBuf>>);

/// The real path of a file that is in no allowed folder.
#[derive(Clone, Debug, Error)]
#[error("{0:?} is outside the scene's folder, and is not copied; --allow-folder DIR permits it")]
pub(crate) struct OutsideFile(pub(crate) Arc<PathBuf>);

/// User data that marks a node whose shape or position comes from an outside file, such as a glTF
/// buffer or an elevation grid's `.prj`.
#[derive(Clone)]
pub(crate) struct OutsideGeometry(pub(crate) OutsideFile);

/// User data that marks a node whose material is defined in an outside MTL file.
#[derive(Clone)]
pub(crate) struct OutsideMaterial {
    pub(crate) file: OutsideFile,
    /// The material's name in that file.
    pub(crate) name: String,
    /// The material as it was read. The mark applies only while the node still has this material.
    pub(crate) material: Material,
}

impl AllowedFolders {
    /// Returns a set that allows only the scene's own folder.
    ///
    /// `scene` is the path that the user gave. It may itself be a folder, such as a folder of
    /// photogrammetry tiles.
    pub(crate) fn from_scene(scene: &Path) -> Self {
        let has_directory = scene.parent().is_some_and(|parent| parent != Path::new(""));
        let folder = match fs::metadata(scene) {
            Ok(metadata) if metadata.is_dir() => fs::canonicalize(scene).ok(),
            Ok(metadata) if metadata.is_file() => real_folder(scene).ok(),
            Err(_) if has_directory => real_folder(scene).ok(),
            // A scene has no folder if it comes from a pipe, or from memory under a bare file name.
            // There is deliberately no fallback to the current directory.
            _ => None,
        };
        Self(Arc::new(folder.into_iter().collect()))
    }

    /// Allows another folder, given by its real path.
    pub(crate) fn add(&mut self, folder: PathBuf) {
        Arc::make_mut(&mut self.0).push(folder);
    }

    /// Returns the file's real path if the file is an outside file, and `None` if it is allowed.
    pub(crate) fn outside_file(&self, file: &Path) -> Option<OutsideFile> {
        let outside = match real_path(file) {
            Ok(real) if self.0.iter().any(|folder| real.starts_with(folder)) => return None,
            Ok(real) => real,
            // To be safe, a path that cannot be resolved counts as outside.
            Err(_) => file.to_owned(),
        };
        Some(OutsideFile(outside.into()))
    }
}
