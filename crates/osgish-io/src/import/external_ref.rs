//! References from a scene file to other files.
//!
//! A *linked file* is a scene file that an `External` node refers to, such as a level of a
//! `PagedLOD` or the child of a `ProxyNode`. The *referrer* is the file that contains the
//! reference.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use osgish_core::{NodeKind, NodeRef, Scene};

use crate::files::outside::{AllowedFolders, OutsideFile};
use crate::import::Import;
use crate::import::locate::{file_name_of, is_absolute};
use crate::{Place, Warning};

/// The reason for skipping a file that links to itself, directly or indirectly.
pub(crate) const CYCLE_MESSAGE: &str = "it would contain itself";

/// The time at which OSG would load a linked file.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum LoadMode {
    #[default]
    /// The file is loaded together with its referrer.
    Immediate,
    /// The file is loaded later, by the database pager.
    OnDemand,
}

/// The settings of an `osgTerrain::Terrain`, which also apply to the tiles in its linked files.
#[derive(Clone, Copy)]
pub(crate) struct TerrainSettings {
    pub(crate) vertical_scale: f64,
    /// The fraction of a tile's samples that become vertices.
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

/// The images, buffers, material files and sidecar files (such as a grid's `.prj`) that a scene
/// file refers to.
///
/// This is stored as user data on the scene file's root node.
#[derive(Clone)]
pub(crate) struct ReferencedFiles(pub(crate) Arc<[PathBuf]>);

/// A reference to a linked file, with everything that is needed to load the file later.
///
/// This is stored as user data on the external node, where the pager and the writers find it.
#[derive(Clone)]
pub(crate) struct ExternalRef {
    pub(crate) file: PathBuf,
    pub(crate) terrain: TerrainSettings,
    pub(crate) load_mode: LoadMode,
    /// The folders whose files may be copied into an output when the scene is written. A linked
    /// file inherits these folders from the top-level scene.
    pub(crate) folders: AllowedFolders,
    /// The linked file's real path, if that file is not inside any of `folders`.
    pub(crate) outside: Option<OutsideFile>,
    /// The referrer, and the location of the reference in it.
    referenced_from: (PathBuf, Place),
}

impl ExternalRef {
    /// Locates a linked file, given the `folder` and `name` that the referrer stores for it.
    ///
    /// The stored `folder` is often a path on another machine, so the referrer's own folder is
    /// searched first.
    pub(crate) fn from_name(
        import: &mut Import,
        folder: &str,
        name: &str,
        load_mode: LoadMode,
        place: Place,
    ) -> Self {
        let fallback = match folder {
            _ if is_absolute(name) => file_name_of(name).into(),
            "" => name.into(),
            folder => format!("{folder}/{name}"),
        };
        let file = import.locator.locate(&import.file, &[name, &fallback]);
        Self::from_path(file, load_mode, place, import)
    }

    /// Returns a reference from the file being read to a file that has already been located.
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

    /// Returns an external node's reference, or `None` for any other kind of node.
    ///
    /// If the application created the node itself, no reference is stored, and the result has
    /// default settings.
    pub(crate) fn from_node(node: NodeRef<'_>) -> Option<Self> {
        let NodeKind::External(external) = node.kind() else {
            return None;
        };
        Some(node.data().cloned().unwrap_or_else(|| Self {
            file: external.file().into(),
            terrain: TerrainSettings::default(),
            load_mode: LoadMode::OnDemand,
            // The application named this file itself, so the file's folder is allowed.
            folders: AllowedFolders::from_scene(external.file()),
            outside: None,
            referenced_from: ("the scene".into(), Place::File),
        }))
    }

    /// Returns a scene's unloaded external nodes, each with its reference.
    pub(crate) fn unloaded_in(scene: &Scene) -> impl Iterator<Item = (NodeRef<'_>, Self)> {
        scene
            .root_node()
            .descendants()
            .filter(|node| node.is_unloaded())
            .filter_map(|node| Some((node, Self::from_node(node)?)))
    }

    /// Returns the path of the file that contains the reference.
    pub(crate) fn referrer(&self) -> &Path {
        &self.referenced_from.0
    }

    /// Returns a warning that the linked file was not loaded. The warning gives the location of the
    /// reference.
    pub(crate) fn skipped_warning(&self, cause: impl Display) -> Warning {
        let (file, place) = &self.referenced_from;
        let message = format!("a linked file is left out: {cause}");
        Warning::new(file, place.clone(), &message)
    }
}
