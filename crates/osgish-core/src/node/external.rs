use std::path::{Path, PathBuf};

use super::sphere::group_sphere;
use super::{Aabbs, NodeBehavior, SceneNode};
use crate::math::BoundingSphere;

/// A group that stands for a file. It is *loaded* while it has children.
///
/// OSG's `ProxyNode` is a group of these, and its `PagedLOD` a [paged](crate::Lod::paged) LOD over
/// them. No query touches the disk: to load one, [graft](crate::Scene::graft) the file's scene under it,
/// and to unload it, [remove its children](crate::Scene::remove_children).
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "ProxyNode", alias = "PagedLOD")]
pub struct External {
    file: PathBuf,
    bound: Option<BoundingSphere>,
}

impl External {
    /// A file whose content could be anywhere.
    #[doc(alias = "setFileName")]
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self {
            file: file.into(),
            bound: None,
        }
    }

    /// Says where the content will be, so that only those who come near miss it.
    /// Until it is loaded, this is its bounding sphere.
    #[doc(alias = "setCenter", alias = "setRadius")]
    #[must_use]
    pub fn with_bound(self, bound: BoundingSphere) -> Self {
        Self {
            bound: Some(bound).filter(BoundingSphere::is_valid),
            ..self
        }
    }

    /// The file.
    #[doc(alias = "getFileName")]
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Where the content will be, if that is known.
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
