//! The geode (geometry node), OSG's group of drawables.

use super::sphere::drawable_box;
use super::{Drawable, KindVariant, NodeBehavior, NodeKind, SceneNode};
use crate::math::BoundingSphere;

/// A group whose children must all be drawables.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Geode;

impl Geode {
    /// Creates a geode.
    pub fn new() -> Self {
        Self
    }
}

impl NodeBehavior for Geode {
    fn bounding_sphere(&self, node: impl SceneNode) -> Option<BoundingSphere> {
        let bounds = node.union_of_children(|_, child| drawable_box(child))?;
        Some(bounds.sphere())
    }

    fn allows_child(&self, child_kind: &NodeKind) -> bool {
        Drawable::from_kind(child_kind).is_some()
    }
}
