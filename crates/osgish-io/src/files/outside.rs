//! Tells a scene's own files from those outside its folder.
//!
//! A scene can name any file on the disk, by `../`, an absolute path or a symbolic link. Readers
//! follow such names and mark what came from outside. Writers copy nothing that is marked, so
//! converting an untrusted model leaks no other file. The marks travel with nodes and textures,
//! and so survive a graft into another scene.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use osgish_core::Material;
use thiserror::Error;

use crate::files::real_path::{real_folder, real_path};

/// The real paths of the scene's folder and of those that the user has allowed.
#[derive(Clone, Debug, Default)]
pub(crate) struct AllowedFolders(Arc<Vec<PathBuf>>);

/// The real path of a file that is in no allowed folder.
#[derive(Clone, Debug, Error)]
#[error("{0:?} is outside the scene's folder, and is not copied; --allow-folder DIR permits it")]
pub(crate) struct OutsideFile(pub(crate) Arc<PathBuf>);

/// Node data for a node that an outside buffer or side file has shaped or placed.
#[derive(Clone)]
pub(crate) struct OutsideGeometry(pub(crate) OutsideFile);

/// Node data for a node whose material is defined in an outside MTL file.
#[derive(Clone)]
pub(crate) struct OutsideMaterial {
    pub(crate) file: OutsideFile,
    /// The material's name in that file.
    pub(crate) name: String,
    /// The material as it was read. One that a program sets in its place is the program's own.
    pub(crate) material: Material,
}

impl AllowedFolders {
    /// Allows the folder of the scene that was asked for. A survey may be asked for by its folder.
    pub(crate) fn from_scene(scene: &Path) -> Self {
        let has_directory = scene.parent().is_some_and(|parent| parent != Path::new(""));
        let folder = match fs::metadata(scene) {
            Ok(metadata) if metadata.is_dir() => fs::canonicalize(scene).ok(),
            Ok(metadata) if metadata.is_file() => real_folder(scene).ok(),
            Err(_) if has_directory => real_folder(scene).ok(),
            // A pipe, or bytes under a bare name, have no claim on the current directory.
            _ => None,
        };
        Self(Arc::new(folder.into_iter().collect()))
    }

    /// Allows another folder, given by its real path.
    pub(crate) fn add(&mut self, folder: PathBuf) {
        Arc::make_mut(&mut self.0).push(folder);
    }

    /// Returns the file's real path if that is in no allowed folder.
    pub(crate) fn outside_file(&self, file: &Path) -> Option<OutsideFile> {
        let outside = match real_path(file) {
            Ok(real) if self.0.iter().any(|folder| real.starts_with(folder)) => return None,
            Ok(real) => real,
            // A path that cannot be resolved is not known to be inside.
            Err(_) => file.to_owned(),
        };
        Some(OutsideFile(outside.into()))
    }
}
