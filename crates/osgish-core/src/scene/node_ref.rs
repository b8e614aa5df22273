use std::any::Any;
use std::fmt;

use super::{NodeId, Scene, Slot};
use crate::internal::Links;
use crate::{BoundingBox, BoundingSphere, Geometry, NodeKind, NodeMask, Visitor};

/// A node of a scene, to read.
#[derive(Clone, Copy)]
pub struct NodeRef<'a> {
    pub(super) scene: &'a Scene,
    pub(super) slot: &'a Slot,
}

impl<'a> NodeRef<'a> {
    /// The node's id.
    pub fn id(self) -> NodeId {
        self.slot.id
    }

    /// The scene that owns it.
    pub fn scene(self) -> &'a Scene {
        self.scene
    }

    /// What it does.
    #[inline]
    pub fn kind(self) -> &'a NodeKind {
        &self.slot.node.kind
    }

    /// Its name, unless that is empty.
    #[doc(alias = "getName")]
    pub fn name(self) -> Option<&'a str> {
        Some(self.slot.node.name.as_str()).filter(|name| !name.is_empty())
    }

    /// The bits by which traversals choose it.
    #[doc(alias = "getNodeMask")]
    #[inline]
    pub fn mask(self) -> NodeMask {
        self.slot.node.mask
    }

    /// Its user data of type `T`.
    #[doc(alias = "getUserData", alias = "getUserValue")]
    pub fn data<T: Any>(self) -> Option<&'a T> {
        self.slot.node.data.get()
    }

    /// Its geometry, if it is a drawable.
    #[doc(alias = "asGeometry")]
    #[inline]
    pub fn geometry(self) -> Option<&'a Geometry> {
        match self.kind() {
            NodeKind::Drawable(drawable) => Some(drawable.geometry()),
            _ => None,
        }
    }

    /// All its children in order, active or not.
    #[doc(alias = "getChild", alias = "getNumChildren", alias = "getDrawable")]
    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        self.child_links()
            .iter()
            .map(move |link| self.scene.linked(link.to))
    }

    /// Its parents, once for each link, in the order of linking.
    #[doc(alias = "getParents")]
    pub fn parents(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        self.parent_links()
            .iter()
            .map(move |link| self.scene.linked(link.to))
    }

    /// The sphere that OSG would give it, in its parent's frame.
    ///
    /// Manipulators take their home and scale from this. It is loose, and yet too small under
    /// shear or around billboards, so cull by [`bounding_box`](Self::bounding_box).
    #[doc(alias = "getBound")]
    pub fn bounding_sphere(self) -> Option<BoundingSphere> {
        self.bounds().sphere
    }

    /// A box around all below it, in its parent's frame, whatever the masks, switches and eye.
    pub fn bounding_box(self) -> Option<BoundingBox> {
        self.bounds().sound_box
    }

    /// Takes a visitor through the graph from this node. "World" is then its parent's frame.
    pub fn accept(self, visitor: &mut (impl Visitor + ?Sized)) {
        visitor.traverse(self);
    }

    #[doc(hidden)]
    #[inline]
    pub fn child_links(self) -> &'a Links<NodeId> {
        &self.slot.children
    }

    #[doc(hidden)]
    #[inline]
    pub fn parent_links(self) -> &'a Links<NodeId> {
        &self.slot.parents
    }
}

impl fmt::Debug for NodeRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NodeRef")
            .field(&self.id())
            .field(&self.slot.node)
            .finish()
    }
}
