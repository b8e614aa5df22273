//! The drawable, the leaf node that holds geometry.

use super::sphere::drawable_box;
use super::{NodeBehavior, NodeKind, SceneNode};
use crate::geometry::Geometry;
use crate::math::BoundingSphere;

/// A leaf node that holds a [`Geometry`].
///
/// As in OSG 3.6, a drawable is itself a node, so it may be the child of any group.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawable {
    pub(crate) geometry: Geometry,
}

impl Drawable {
    /// Creates a drawable that holds `geometry`.
    pub fn new(geometry: Geometry) -> Self {
        Self { geometry }
    }

    /// Returns the drawable's geometry.
    #[doc(alias = "asGeometry")]
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }
}

impl From<Geometry> for NodeKind {
    fn from(geometry: Geometry) -> Self {
        Drawable::new(geometry).into()
    }
}

impl NodeBehavior for Drawable {
    fn bounding_sphere(&self, node: impl SceneNode) -> Option<BoundingSphere> {
        Some(drawable_box(node)?.sphere())
    }

    fn allows_child(&self, _child_kind: &NodeKind) -> bool {
        false
    }
}
