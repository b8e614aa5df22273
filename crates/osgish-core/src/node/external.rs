//! The external node, a placeholder for the content of another file.

use std::path::{Path, PathBuf};

use super::sphere::group_sphere;
use super::{Aabbs, NodeBehavior, SceneNode};
use crate::math::BoundingSphere;

/// A group that is a placeholder for the content of a file. It counts as *loaded* while it has
/// children.
///
/// OSG's `ProxyNode` corresponds to a group of externals, and OSG's `PagedLOD` to a [paged
/// LOD](crate::Lod::paged) whose children are externals. Queries never read the file. To load an
/// external, [graft](crate::Scene::graft) the file's scene under it. To unload an external, [remove
/// its children](crate::Scene::remove_children).
///
/// ```
/// # use osgish_core::{External, Scene, Shape};
/// let mut scene = Scene::new();
/// let external = scene.add(scene.root(), External::new("dome.osgt"))?;
/// assert!(scene.node(external)?.is_unloaded());
///
/// let content = Scene::with_root(Shape::sphere(1.0).build()?);
/// scene.graft(external, content.root_node())?;
/// assert!(!scene.node(external)?.is_unloaded());
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "ProxyNode", alias = "PagedLOD")]
pub struct External {
    file: PathBuf,
    bound: Option<BoundingSphere>,
}

impl External {
    /// Creates a placeholder for a file whose bounds are unknown.
    #[doc(alias = "setFileName")]
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self {
            file: file.into(),
            bound: None,
        }
    }

    /// Sets a sphere around the file's content. An invalid sphere counts as no bound.
    ///
    /// While the external is unloaded, this sphere is its bounding sphere. A query or a cull
    /// traversal reports which unloaded files it needs. This external's file is reported only if
    /// the query or the view frustum comes near the sphere.
    #[doc(alias = "setCenter", alias = "setRadius")]
    #[must_use]
    pub fn with_bound(self, bound: BoundingSphere) -> Self {
        Self {
            bound: Some(bound).filter(BoundingSphere::is_valid),
            ..self
        }
    }

    /// Returns the path of the file.
    #[doc(alias = "getFileName")]
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Returns the sphere around the file's content, if one has been set.
    pub fn bound(&self) -> Option<BoundingSphere> {
        self.bound
    }
}

impl NodeBehavior for External {
    fn aabbs(&self, node: impl SceneNode, content: Aabbs) -> Aabbs {
        if !node.is_unloaded() {
            return content;
        }
        Aabbs {
            relative: self.bound.map(|sphere| sphere.cube()),
            absolute: None,
        }
    }

    #[inline]
    fn is_unbounded(&self, node: impl SceneNode) -> bool {
        node.is_unloaded() && self.bound.is_none()
    }

    fn bounding_sphere(&self, node: impl SceneNode) -> Option<BoundingSphere> {
        if node.is_unloaded() {
            self.bound
        } else {
            group_sphere(node)
        }
    }
}
