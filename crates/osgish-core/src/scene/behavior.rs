//! Methods that describe how a node of any kind behaves: the matrix that it contributes and the
//! children that it selects. Most of the methods delegate to the kind's [`NodeBehavior`].
//!
//! A query either walks the graph or uses the TLAS (the BVH over the scene's instances). Both
//! routes call these methods, so their results agree to the last bit.

use nalgebra::{Matrix4, Point3};

use super::NodeRef;
use crate::math::{BoundingBox, BoundingSphere};
use crate::node::{Aabbs, NodeBehavior, NodeKind, SceneNode, UserBound};
use crate::traversal::Traversal;

#[doc(hidden)]
impl NodeRef<'_> {
    /// Returns whether the node contributes a matrix, as transforms and camera nodes do.
    #[inline]
    pub fn has_matrix(self) -> bool {
        self.slot.node.kind.has_matrix()
    }

    /// Returns the node's world matrix, given the matrix that it inherits.
    #[inline(always)]
    pub fn world_matrix(self, inherited: &Matrix4<f64>) -> Matrix4<f64> {
        self.slot.node.kind.world_matrix(inherited)
    }

    /// Returns whether the node's world matrix ignores the inherited matrix.
    pub fn is_absolute(self) -> bool {
        self.slot.node.kind.is_absolute()
    }

    /// Returns a world-space AABB of the node's subgraph, given the matrix that the node inherits.
    pub fn world_box(self, inherited: &Matrix4<f64>) -> Option<BoundingBox> {
        self.bounds().aabbs.transformed(inherited).merged()
    }

    /// Returns whether the node gives each child a separate matrix that may depend on the eye, as
    /// a billboard does.
    #[inline]
    pub fn has_child_matrices(self) -> bool {
        self.slot.node.kind.has_child_matrices()
    }

    /// Returns the matrix that a child inherits, given this node's world matrix.
    pub fn child_matrix(
        self,
        child: usize,
        world: &Matrix4<f64>,
        traversal: &Traversal,
    ) -> Matrix4<f64> {
        self.kind().child_matrix(child, world, traversal)
    }

    /// Returns an AABB in this node's frame that contains `child_box` under every possible
    /// [`child_matrix`](Self::child_matrix). For a billboard, the AABB covers every rotation.
    pub fn swept_child_box(self, child: usize, child_box: &BoundingBox) -> BoundingBox {
        self.kind().swept_child_box(child, child_box)
    }

    /// Returns whether [`is_child_active`](Self::is_child_active) can return `false` for this node.
    #[inline]
    pub fn selects_children(self) -> bool {
        self.slot.node.kind.selects_children()
    }

    /// Returns whether a child is active, given this node's world matrix.
    pub fn is_child_active(
        self,
        child: usize,
        world: &Matrix4<f64>,
        traversal: &Traversal,
    ) -> bool {
        self.kind().is_child_active(self, child, world, traversal)
    }

    /// Returns whether the node itself may have content outside its AABB.
    ///
    /// This is true of an unloaded [`External`](crate::External) without a bound. It is also true
    /// of every [`CameraNode`](crate::CameraNode): most camera nodes put their children in a
    /// separate world space, and the other camera nodes can be edited to do so.
    #[inline]
    pub fn may_be_unbounded(self) -> bool {
        self.slot.node.kind.may_be_unbounded(self)
    }
}

impl SceneNode for NodeRef<'_> {
    #[inline]
    fn kind(&self) -> &NodeKind {
        NodeRef::kind(*self)
    }

    fn user_bound(self) -> Option<UserBound> {
        NodeRef::user_bound(self)
    }

    fn children(self) -> impl Iterator<Item = Self> + Clone {
        NodeRef::children(self)
    }

    fn child(self, index: usize) -> Option<Self> {
        NodeRef::child(self, index)
    }

    #[inline]
    fn is_unloaded(self) -> bool {
        NodeRef::is_unloaded(self)
    }

    fn bounding_sphere(self) -> Option<BoundingSphere> {
        NodeRef::bounding_sphere(self)
    }

    fn aabbs(self) -> Aabbs {
        self.bounds().aabbs
    }

    fn union_of_children(
        self,
        child_box: impl Fn(usize, Self) -> Option<BoundingBox>,
    ) -> Option<BoundingBox> {
        self.union_of_runs(child_box)
    }

    fn reach_of_children(
        self,
        center: Point3<f64>,
        child_sphere: impl Fn(usize, Self) -> Option<BoundingSphere>,
    ) -> f64 {
        self.reach_of_runs(center, child_sphere)
    }
}
