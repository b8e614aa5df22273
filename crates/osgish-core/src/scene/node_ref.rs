use std::any::Any;
use std::collections::HashSet;
use std::{fmt, iter};

use super::{Links, Scene, Slot};
use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::mask::NodeMask;
use crate::material::Material;
use crate::math::{BoundingBox, BoundingSphere};
use crate::node::{Drawable, KindVariant, Node, NodeKind, UserBound};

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
        self.slot.node.name()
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
        self.slot.node.data()
    }

    /// Its own material, without what it inherits.
    #[doc(alias = "getStateSet")]
    pub fn material(self) -> Option<&'a Material> {
        self.slot.node.material()
    }

    /// What the application has said about its bounding sphere.
    #[doc(alias = "getInitialBound")]
    pub fn user_bound(self) -> Option<UserBound> {
        self.slot.node.user_bound()
    }

    /// A copy of the node alone, with no links, to add to this scene or another.
    pub fn to_node(self) -> Node {
        self.slot.node.clone()
    }

    /// Whether it is an [`External`](crate::External) with no children.
    pub fn is_unloaded(self) -> bool {
        self.external().is_some() && self.child_links().is_empty()
    }

    /// Its geometry, if it is a drawable.
    #[doc(alias = "asGeometry")]
    #[inline]
    pub fn geometry(self) -> Option<&'a Geometry> {
        Drawable::from_kind(self.kind()).map(Drawable::geometry)
    }

    /// All its children in order, active or not.
    #[doc(alias = "getNumChildren", alias = "getDrawable")]
    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        self.child_links()
            .iter()
            .map(move |link| self.scene.expect_node(link.to))
    }

    /// One of its children, if it has that many.
    #[doc(alias = "getChild")]
    pub fn child(self, index: usize) -> Option<Self> {
        Some(self.scene.expect_node(self.child_links().nth(index)?.to))
    }

    /// The node and all below it, each once, depth first, whatever the masks and switches.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.reachable(Self::child_links)
    }

    /// The node and all above it, each once. The nearest come first unless it is shared.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        self.reachable(Self::parent_links)
    }

    /// Its parents, once for each link, in the order of linking.
    #[doc(alias = "getParents")]
    pub fn parents(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        self.parent_links()
            .iter()
            .map(move |link| self.scene.expect_node(link.to))
    }

    /// The sphere that OSG would give it, in its parent's frame.
    ///
    /// Manipulators take their home and scale from this, unless a stray vertex or a runaway instance
    /// has blown it up. It is loose, and yet too small under shear or around billboards, so cull by
    /// [`bounding_box`](Self::bounding_box).
    #[doc(alias = "getBound")]
    pub fn bounding_sphere(self) -> Option<BoundingSphere> {
        self.bounds().sphere
    }

    /// A box around all below it, in its parent's frame, whatever the masks, switches and eye.
    ///
    /// What is below an absolute transform is in it where it lies in the world. So is the bound of
    /// an external that is not loaded.
    pub fn bounding_box(self) -> Option<BoundingBox> {
        self.bounds().aabbs.merged()
    }

    /// Returns that box without its outliers, which are stray vertices and runaway instances.
    /// It is `None` if there are none, or if they do not make the box vastly larger.
    #[doc(hidden)]
    pub fn inlier_box(self) -> Option<BoundingBox> {
        self.bounds().inliers.as_ref()?.merged()
    }

    /// Returns the bounding sphere, or that of the inlier box if outliers have blown it up.
    #[doc(hidden)]
    pub fn inlier_sphere(self) -> Option<BoundingSphere> {
        self.bounds().inlier_sphere()
    }

    /// Whether something at or below it has no place in that box: a camera's layer, or an external
    /// that is not loaded and has no bound. A visitor that wants those must not cull this node.
    #[doc(alias = "isCullingActive")]
    pub fn holds_unbounded(self) -> bool {
        self.bounds().holds_unbounded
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

    /// The node and every one that `links` lead to from it, found as they are asked for.
    fn reachable(self, links: fn(Self) -> &'a Links<NodeId>) -> impl Iterator<Item = Self> {
        let mut seen = HashSet::new();
        let mut pending = vec![links(self).iter()];
        iter::once(self).chain(iter::from_fn(move || {
            loop {
                match pending.last_mut()?.next() {
                    Some(link) if seen.insert(link.to) => {
                        let node = self.scene.expect_node(link.to);
                        pending.push(links(node).iter());
                        return Some(node);
                    }
                    Some(_) => {}
                    None => drop(pending.pop()),
                }
            }
        }))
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

/// Some nodes and all that are above any of them.
pub fn with_ancestors<'a>(nodes: impl IntoIterator<Item = NodeRef<'a>>) -> HashSet<NodeId> {
    let (mut all, mut pending) = (HashSet::new(), Vec::from_iter(nodes));
    while let Some(node) = pending.pop() {
        if all.insert(node.id()) {
            pending.extend(node.parents());
        }
    }
    all
}
