//! The options and the result of reading a scene, which the readers of all formats share.

use osgish_core::Scene;

use crate::Warning;

/// The result of reading a file: the scene, and warnings about the content that was skipped.
#[derive(Clone, Debug)]
#[doc(alias = "ReadResult")]
#[non_exhaustive]
pub struct SceneFile {
    /// The scene, with z up.
    ///
    /// The root is the file's top node. It is often a transform, which would also move any node
    /// that you add to it. To avoid that, first [graft](Scene::graft) the root into a new scene.
    pub scene: Scene,
    /// The warnings about anything in the file that was left out of the scene.
    pub warnings: Vec<Warning>,
}

/// The axis that points up in a file. The scene that is read always has z up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UpAxis {
    /// Y is up, the default for glTF and OBJ. Reading maps `(x, y, z)` to `(x, −z, y)`.
    Y,
    /// Z is up, the default for the other formats. Reading applies no rotation.
    #[doc(alias = "noRotation")]
    Z,
}

/// Selects which [`External`](osgish_core::External) nodes (links to other scene files) are loaded
/// with the scene.
///
/// If an external node's file is missing or damaged, the node stays unloaded and a warning says so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Externals {
    /// Loads every external node, down to the finest level of detail. Queries then see the whole
    /// scene, wherever the camera is.
    #[default]
    All,
    /// Loads only the files that OSG loads together with the main file. The files of a `PagedLOD`,
    /// or of a `ProxyNode` with deferred loading, stay unloaded.
    Immediate,
    /// Loads no external node.
    None,
}
