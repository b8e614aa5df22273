//! The files that a file names.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use osgish_core::{NodeKind, NodeRef, Scene};

use crate::files::outside::{AllowedFolders, OutsideFile};
use crate::import::Import;
use crate::import::locate::{file_name_of, is_absolute};
use crate::{Place, Warning};

pub(crate) const CYCLE_MESSAGE: &str = "it would contain itself";

/// When OSG would read a file.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum LoadMode {
    #[default]
    Immediate,
    OnDemand,
}

/// The settings of an `osgTerrain::Terrain`, which hold for the tiles in its linked files too.
#[derive(Clone, Copy)]
pub(crate) struct TerrainSettings {
    pub(crate) vertical_scale: f64,
    /// The share of a tile's samples that become vertices.
    pub(crate) sample_ratio: f64,
}

impl Default for TerrainSettings {
    fn default() -> Self {
        Self {
            vertical_scale: 1.0,
            sample_ratio: 1.0,
        }
    }
}

/// Node data for a file's root: the images, buffers, material files and side files that it names.
#[derive(Clone)]
pub(crate) struct ReferencedFiles(pub(crate) Arc<[PathBuf]>);

/// Node data for an external: all that a pager or a writer must know of its file.
#[derive(Clone)]
pub(crate) struct ExternalRef {
    pub(crate) file: PathBuf,
    pub(crate) terrain: TerrainSettings,
    pub(crate) load_mode: LoadMode,
    /// The folders of the scene that was asked for, which hold for its linked files too.
    pub(crate) folders: AllowedFolders,
    /// Set if the file is in none of those.
    pub(crate) outside: Option<OutsideFile>,
    referenced_from: (PathBuf, Place),
}

impl ExternalRef {
    /// A stored `folder` is often that of another machine, so the naming file's own comes first.
    pub(crate) fn from_name(
        import: &mut Import,
        folder: &str,
        name: &str,
        load_mode: LoadMode,
        place: Place,
    ) -> Self {
        let other = match folder {
            _ if is_absolute(name) => file_name_of(name).into(),
            "" => name.into(),
            folder => format!("{folder}/{name}"),
        };
        let file = import.locator.locate(&import.file, &[name, &other]);
        Self::from_path(file, load_mode, place, import)
    }

    pub(crate) fn from_path(
        file: PathBuf,
        load_mode: LoadMode,
        place: Place,
        import: &Import,
    ) -> Self {
        Self {
            folders: import.folders.clone(),
            outside: import.folders.outside_file(&file),
            file,
            terrain: import.terrain,
            load_mode,
            referenced_from: (import.file.clone(), place),
        }
    }

    /// That of an external, whether a file or a program made it.
    pub(crate) fn from_node(node: NodeRef<'_>) -> Option<Self> {
        let NodeKind::External(external) = node.kind() else {
            return None;
        };
        Some(node.data().cloned().unwrap_or_else(|| Self {
            file: external.file().into(),
            terrain: TerrainSettings::default(),
            load_mode: LoadMode::OnDemand,
            // The program has asked for this file itself.
            folders: AllowedFolders::from_scene(external.file()),
            outside: None,
            referenced_from: ("the scene".into(), Place::File),
        }))
    }

    /// Those of the externals that are not loaded.
    pub(crate) fn unloaded_in(scene: &Scene) -> impl Iterator<Item = (NodeRef<'_>, Self)> {
        let unloaded = (scene.root_node().descendants()).filter(|node| node.is_unloaded());
        unloaded.filter_map(|node| Some((node, Self::from_node(node)?)))
    }

    /// The file that it is in.
    pub(crate) fn referrer(&self) -> &Path {
        &self.referenced_from.0
    }

    pub(crate) fn skipped_warning(&self, cause: impl Display) -> Warning {
        let (file, place) = &self.referenced_from;
        let message = format!("a linked file is left out: {cause}");
        Warning::new(file, place.clone(), &message)
    }
}
