//! The options and the result of reading a scene, which the readers of all formats share.

use osgish_core::Scene;

use crate::Warning;

/// A scene, and what its reader passed over.
#[derive(Clone, Debug)]
#[doc(alias = "ReadResult")]
#[non_exhaustive]
pub struct SceneFile {
    /// The scene, with z up. Its root is the file's top node, which may well be a transform: to put
    /// something beside it, [graft](Scene::graft) both into a new scene.
    pub scene: Scene,
    /// What is in the file and not in the scene.
    pub warnings: Vec<Warning>,
}

/// The axis that points up in a file. In the scene that is read, z does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UpAxis {
    /// As is usual in glTF and OBJ. `(x, y, z)` becomes `(x, −z, y)`.
    Y,
    /// As is usual in every other format. Nothing is turned.
    #[doc(alias = "noRotation")]
    Z,
}

/// Which [`External`](osgish_core::External) nodes are loaded with the scene.
/// One whose file is missing or damaged stays unloaded, with a warning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Externals {
    /// All, down to the finest level, so that no answer depends on a camera.
    #[default]
    All,
    /// Those that OSG loads at once: no paged levels, and no deferred proxies.
    Immediate,
    /// None.
    None,
}
