//! The trait through which a node's kind affects matrices, traversal, bounds and editing.

use std::collections::VecDeque;

use nalgebra::{Matrix4, Point3};

use super::sphere::group_sphere;
use super::{Aabbs, NodeKind, UserBound};
use crate::math::{BoundingBox, BoundingSphere};
use crate::traversal::Traversal;

/// The behaviour of one kind of node. The defaults describe a plain [`Group`](crate::Group).
///
/// Each kind implements this trait in its own file and overrides only what differs from a group.
/// [`NodeKind`] implements it too, by static dispatch to the kind that it holds.
///
/// In every method, `self` is the kind, `node` is the scene node that holds it, and `child` is a
/// child's index.
#[allow(unused_variables, reason = "the names document the parameters")]
pub(crate) trait NodeBehavior {
    // Matrices.

    /// Returns whether the node contributes a matrix to the paths through it.
    ///
    /// [`world_matrix`](Self::world_matrix) is only called if this returns `true`.
    #[inline(always)]
    fn has_matrix(&self) -> bool {
        false
    }

    /// Returns the node's world matrix, given the matrix that it inherits from its parent.
    #[inline(always)]
    fn world_matrix(&self, inherited: &Matrix4<f64>) -> Matrix4<f64> {
        *inherited
    }

    /// Returns whether the node's world matrix ignores the inherited matrix.
    #[inline]
    fn is_absolute(&self) -> bool {
        false
    }

    /// Returns whether the node gives each child a separate matrix, which may depend on the eye.
    ///
    /// [`child_matrix`](Self::child_matrix) is only called if this returns `true`.
    #[inline(always)]
    fn has_child_matrices(&self) -> bool {
        false
    }

    /// Returns the matrix that a child inherits, given the node's world matrix.
    fn child_matrix(
        &self,
        child: usize,
        world: &Matrix4<f64>,
        traversal: &Traversal,
    ) -> Matrix4<f64> {
        *world
    }

    // Active children.

    /// Returns whether the node can make a child inactive (hide it), as a switch or an LOD can.
    ///
    /// [`is_child_active`](Self::is_child_active) is only called if this returns `true`.
    #[inline(always)]
    fn selects_children(&self) -> bool {
        false
    }

    /// Returns whether a child is active, given the node's world matrix.
    fn is_child_active(
        &self,
        node: impl SceneNode,
        child: usize,
        world: &Matrix4<f64>,
        traversal: &Traversal,
    ) -> bool {
        true
    }

    // Bounds. These methods may read the bounds of the node's children, but not the node's own
    // bounds, which are still being computed.

    /// Returns the node's AABBs, given the AABBs of its content (its children or its geometry).
    ///
    /// An `Aabbs` holds two boxes. One encloses the content that moves with the parent. The other
    /// encloses the descendants of absolute transforms, which ignore the parent's matrix.
    fn aabbs(&self, node: impl SceneNode, content: Aabbs) -> Aabbs {
        content
    }

    /// Returns an AABB, in the node's frame, that contains a child no matter which
    /// [`child_matrix`](Self::child_matrix) is applied. For example, a billboard's child stays
    /// inside the AABB however the billboard rotates. `child_box` is the child's own AABB.
    #[inline]
    fn swept_child_box(&self, child: usize, child_box: &BoundingBox) -> BoundingBox {
        *child_box
    }

    /// Returns whether the node has content that its AABBs do not cover, such as an unloaded file
    /// of unknown size.
    #[inline]
    fn is_unbounded(&self, node: impl SceneNode) -> bool {
        false
    }

    /// Returns whether the node is unbounded, or an edit of its settings could make it unbounded.
    #[inline]
    fn may_be_unbounded(&self, node: impl SceneNode) -> bool {
        self.is_unbounded(node)
    }

    /// Returns the bounding sphere that OSG gives the node, before any [`UserBound`] is applied.
    fn bounding_sphere(&self, node: impl SceneNode) -> Option<BoundingSphere> {
        group_sphere(node)
    }

    /// Returns whether OSG includes the node in its parent's bounding sphere.
    fn counts_in_parent_sphere(&self) -> bool {
        !self.is_absolute()
    }

    // Editing.

    /// Returns whether an edit of the node's settings can change its bounds.
    #[inline(always)]
    fn settings_affect_bounds(&self) -> bool {
        true
    }

    /// Returns whether a node of the kind `child_kind` may be a child of the node.
    fn allows_child(&self, child_kind: &NodeKind) -> bool {
        true
    }

    /// Returns whether the node stores a value for each child, such as a flag or a range.
    fn has_per_child_values(&self) -> bool {
        false
    }

    /// Makes room for the values of a child that was inserted before an existing one, so that later
    /// children keep their values.
    fn child_inserted(&mut self, child: usize) {}

    /// Drops the values stored for a removed child, so that later children keep their values.
    fn child_removed(&mut self, child: usize) {}
}

/// Read access to a node in a scene, for the methods of [`NodeBehavior`].
///
/// [`NodeRef`](crate::NodeRef) is the only implementation. The trait exists so that `node/` need
/// not import `scene/`. `aabbs` returns the node's cached AABBs, and every other method without
/// docs forwards to the `NodeRef` method of the same name.
pub(crate) trait SceneNode: Copy {
    fn kind(&self) -> &NodeKind;
    fn user_bound(self) -> Option<UserBound>;
    fn children(self) -> impl Iterator<Item = Self> + Clone;
    fn child(self, index: usize) -> Option<Self>;
    fn is_unloaded(self) -> bool;
    fn bounding_sphere(self) -> Option<BoundingSphere>;
    fn aabbs(self) -> Aabbs;

    /// Returns the union of `child_box` over the children, each given with its index.
    ///
    /// This method and the next serve [`NodeBehavior::bounding_sphere`], which may call each once,
    /// in this order. A wide group caches their results for blocks of children, so the closures may
    /// depend only on the child's bounds and on the values that the node stores for that child.
    fn union_of_children(
        self,
        child_box: impl Fn(usize, Self) -> Option<BoundingBox>,
    ) -> Option<BoundingBox>;

    /// Returns the distance from `center` to the farthest point of any child's `child_sphere`.
    fn reach_of_children(
        self,
        center: Point3<f64>,
        child_sphere: impl Fn(usize, Self) -> Option<BoundingSphere>,
    ) -> f64;
}

/// Inserts a child's value into a list of per-child values, unless no later child has a value.
pub(super) fn insert_child_value<T>(values: &mut VecDeque<T>, child: usize, value: T) {
    if child < values.len() {
        values.insert(child, value);
    }
}
