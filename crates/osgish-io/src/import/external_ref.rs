//! The files that a file names.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use osgish_core::{NodeKind, NodeRef, Scene};

use crate::files::outside::{AllowedFolders, OutsideFile};
use crate::import::Import;
use crate::import::locate::{is_absolute, last_part};
use crate::{Place, Warning};

pub(crate) const SELF_CONTAINED: &str = "it would contain itself";

/// When OSG would read a file.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Need {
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
pub(crate) struct NamedFiles(pub(crate) Arc<[PathBuf]>);

/// Node data for an external: all that a pager or a writer must know of its file.
#[derive(Clone)]
pub(crate) struct Link {
    pub(crate) file: PathBuf,
    pub(crate) terrain: TerrainSettings,
    pub(crate) need: Need,
    /// The folders of the scene that was asked for, which hold for its linked files too.
    pub(crate) folders: AllowedFolders,
    /// Set if the file is in none of those.
    pub(crate) outside: Option<OutsideFile>,
    named_in: (PathBuf, Place),
}

impl Link {
    /// A stored `folder` is often that of another machine, so the naming file's own comes first.
    pub(crate) fn new(
        import: &mut Import,
        folder: &str,
        name: &str,
        need: Need,
        place: Place,
    ) -> Self {
        let other = match folder {
            _ if is_absolute(name) => last_part(name).into(),
            "" => name.into(),
            folder => format!("{folder}/{name}"),
        };
        let file = import.locator.locate(&import.file, &[name, &other]);
        Self::to(file, need, place, import)
    }

    pub(crate) fn to(file: PathBuf, need: Need, place: Place, import: &Import) -> Self {
        Self {
            folders: import.folders.clone(),
            outside: import.folders.outside_file(&file),
            file,
            terrain: import.terrain,
            need,
            named_in: (import.file.clone(), place),
        }
    }

    /// That of an external, whether a file or a program made it.
    pub(crate) fn of(node: NodeRef<'_>) -> Option<Self> {
        let NodeKind::External(external) = node.kind() else {
            return None;
        };
        Some(node.data().cloned().unwrap_or_else(|| Self {
            file: external.file().into(),
            terrain: TerrainSettings::default(),
            need: Need::OnDemand,
            // The program has asked for this file itself.
            folders: AllowedFolders::from_scene(external.file()),
            outside: None,
            named_in: ("the scene".into(), Place::File),
        }))
    }

    /// Those of the externals that are not loaded.
    pub(crate) fn all_in(scene: &Scene) -> impl Iterator<Item = (NodeRef<'_>, Self)> {
        let unloaded = (scene.root_node().descendants()).filter(|node| node.is_unloaded());
        unloaded.filter_map(|node| Some((node, Self::of(node)?)))
    }

    /// The file that it is in.
    pub(crate) fn namer(&self) -> &Path {
        &self.named_in.0
    }

    pub(crate) fn left_out(&self, cause: impl Display) -> Warning {
        let (file, place) = &self.named_in;
        let message = format!("a linked file is left out: {cause}");
        Warning::new(file, place.clone(), &message)
    }
}
