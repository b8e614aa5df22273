//! [`NodeRef`], which reads one node and navigates to its parents and children.

use std::any::Any;
use std::collections::HashSet;
use std::{fmt, iter};

use super::{Links, Scene, Slot};
use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::mask::NodeMask;
use crate::material::Material;
use crate::math::{BoundingBox, BoundingSphere};
use crate::node::{Drawable, Metadata, Node, NodeKind, UserBound};

/// A read-only reference to a node in a [`Scene`].
///
/// ```
/// # use osgish_core::{Group, Node, Scene};
/// let mut scene = Scene::new();
/// let town = scene.add(scene.root(), Node::new(Group::new()).with_name("town"))?;
///
/// let node = scene.node(town)?;
/// assert_eq!(node.name(), Some("town"));
/// assert_eq!(node.parents().next().map(|parent| parent.id()), Some(scene.root()));
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Copy)]
pub struct NodeRef<'a> {
    pub(super) scene: &'a Scene,
    pub(super) slot: &'a Slot,
}

impl<'a> NodeRef<'a> {
    /// Returns the node's id.
    pub fn id(self) -> NodeId {
        self.slot.id
    }

    /// Returns the scene that owns the node.
    pub fn scene(self) -> &'a Scene {
        self.scene
    }

    /// Returns the node's kind, which holds the settings specific to that kind.
    #[inline]
    pub fn kind(self) -> &'a NodeKind {
        // A drawable cannot reach its joints, so it gets their matrices before it is handed out.
        if let Some(deformer) = self.deformer() {
            self.fill_palette(deformer);
        }
        &self.slot.node.kind
    }

    /// Returns the node's name, or `None` if the name is empty.
    #[doc(alias = "getName")]
    pub fn name(self) -> Option<&'a str> {
        self.slot.node.name()
    }

    /// Returns the node's mask, which decides which traversals enter the node.
    #[doc(alias = "getNodeMask")]
    #[inline]
    pub fn mask(self) -> NodeMask {
        self.slot.node.mask
    }

    /// Returns the node's user data of type `T`, if it has any.
    #[doc(alias = "getUserData")]
    pub fn data<T: Any>(self) -> Option<&'a T> {
        self.slot.node.data()
    }

    /// Returns whether the node has user data of any type. Update callbacks count as user data.
    pub fn has_data(self) -> bool {
        !self.slot.node.data.is_empty()
    }

    /// Returns the node's descriptions and named values.
    #[doc(alias = "getUserDataContainer", alias = "getUserValue")]
    pub fn metadata(self) -> &'a Metadata {
        self.slot.node.metadata()
    }

    /// Returns the node's own material, without any inherited settings.
    #[doc(alias = "getStateSet")]
    pub fn material(self) -> Option<&'a Material> {
        self.slot.node.material()
    }

    /// Returns the bound that the application has set on the node, if any.
    #[doc(alias = "getInitialBound")]
    pub fn user_bound(self) -> Option<UserBound> {
        self.slot.node.user_bound()
    }

    /// Returns a copy of the node without its parents and children, ready to be added to any scene.
    pub fn to_node(self) -> Node {
        self.slot.node.clone()
    }

    /// Returns whether the node is an [`External`](crate::External) that has no children.
    pub fn is_unloaded(self) -> bool {
        self.external().is_some() && self.child_links().is_empty()
    }

    /// Returns the node's geometry in its current pose, or `None` if the node is not a drawable.
    #[doc(alias = "asGeometry")]
    #[inline]
    pub fn geometry(self) -> Option<&'a Geometry> {
        self.drawable().map(Drawable::geometry)
    }

    /// Returns an AABB around a drawable's geometry, or `None` for other nodes and for an empty
    /// geometry. A skinned or morphed mesh is not posed for this, so its AABB may be loose.
    #[doc(hidden)]
    #[inline]
    pub fn geometry_box(self) -> Option<BoundingBox> {
        self.drawable()?.geometry_box()
    }

    /// Returns the geometry of a drawable that has neither a skin nor a morph.
    #[doc(hidden)]
    #[inline(always)]
    pub fn rigid_geometry(self) -> Option<&'a Geometry> {
        match &self.slot.node.kind {
            NodeKind::Drawable(drawable) if drawable.deformer.is_none() => {
                Some(drawable.base_geometry())
            }
            _ => None,
        }
    }

    /// Returns all the node's children in order, including those that a switch or an LOD hides.
    #[doc(alias = "getNumChildren", alias = "getDrawable")]
    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        self.child_links()
            .iter()
            .map(move |link| self.scene.expect_node(link.to))
    }

    /// Returns the child at `index`, or `None` if the index is out of range.
    #[doc(alias = "getChild")]
    pub fn child(self, index: usize) -> Option<Self> {
        Some(self.scene.expect_node(self.child_links().nth(index)?.to))
    }

    /// Returns this node and then each of its descendants once, depth first. Masks and switches are
    /// ignored.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.reachable(Self::child_links)
    }

    /// Returns this node and then each of its ancestors once. The search is depth first, so if no
    /// node is shared, the order is parent, grandparent and so on.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        self.reachable(Self::parent_links)
    }

    /// Returns the node's parents in the order in which they were linked. A parent appears once for
    /// each link.
    #[doc(alias = "getParents")]
    pub fn parents(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        self.parent_links()
            .iter()
            .map(move |link| self.scene.expect_node(link.to))
    }

    /// Returns the bounding sphere that OSG would compute for the node, in the parent's frame.
    ///
    /// The sphere is usually loose, but it can be too small under shear or around billboards. For
    /// culling, use [`bounding_box`](Self::bounding_box).
    ///
    /// Camera manipulators derive their starting position and the scene's size from this sphere. If
    /// a stray vertex or a very distant instance has inflated it, they use a tighter sphere.
    #[doc(alias = "getBound")]
    pub fn bounding_sphere(self) -> Option<BoundingSphere> {
        self.sphere()
    }

    /// Returns an AABB around the node's subgraph, in the parent's frame. The AABB does not depend
    /// on masks, switches or the eye.
    ///
    /// Content below an absolute transform is included at its world position. An unloaded
    /// [`External`](crate::External) contributes its declared bound.
    pub fn bounding_box(self) -> Option<BoundingBox> {
        self.bounds().aabbs.merged()
    }

    /// Returns the [bounding box](Self::bounding_box) without outliers (stray vertices and very
    /// distant instances). Returns `None` unless leaving them out makes the box vastly smaller.
    #[doc(hidden)]
    pub fn inlier_box(self) -> Option<BoundingBox> {
        self.bounds().inliers.as_ref()?.merged()
    }

    /// Returns the bounding sphere. If outliers have inflated that sphere, returns the sphere
    /// around the [inlier box](Self::inlier_box) instead.
    #[doc(hidden)]
    pub fn inlier_sphere(self) -> Option<BoundingSphere> {
        self.sphere_without_outliers()
    }

    /// Returns whether the subgraph has content that the [bounding box](Self::bounding_box) does
    /// not cover.
    ///
    /// There are two kinds of such content. One is anything that a
    /// [`CameraNode`](crate::CameraNode) draws in a separate layer, such as a head-up display. The
    /// other is an unloaded [`External`](crate::External) without a bound. A visitor that needs
    /// this content must not cull the node.
    #[doc(alias = "isCullingActive")]
    pub fn holds_unbounded(self) -> bool {
        self.bounds().holds_unbounded
    }

    /// Returns the links to the node's children.
    #[doc(hidden)]
    #[inline]
    pub fn child_links(self) -> &'a Links<NodeId> {
        &self.slot.children
    }

    /// Returns the links to the node's parents.
    #[doc(hidden)]
    #[inline]
    pub fn parent_links(self) -> &'a Links<NodeId> {
        &self.slot.parents
    }

    /// Returns this node and every node reachable through `links`, by a lazy depth-first search.
    fn reachable(self, links: fn(Self) -> &'a Links<NodeId>) -> impl Iterator<Item = Self> {
        let mut seen = HashSet::new();
        let mut stack = vec![links(self).iter()];
        iter::once(self).chain(iter::from_fn(move || {
            loop {
                match stack.last_mut()?.next() {
                    Some(link) if seen.insert(link.to) => {
                        let node = self.scene.expect_node(link.to);
                        stack.push(links(node).iter());
                        return Some(node);
                    }
                    Some(_) => {}
                    None => {
                        stack.pop();
                    }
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

/// Returns the ids of the given nodes and of all their ancestors.
pub fn with_ancestors<'a>(nodes: impl IntoIterator<Item = NodeRef<'a>>) -> HashSet<NodeId> {
    let mut ids = HashSet::new();
    let mut stack: Vec<NodeRef<'a>> = nodes.into_iter().collect();
    while let Some(node) = stack.pop() {
        if ids.insert(node.id()) {
            stack.extend(node.parents());
        }
    }
    ids
}
