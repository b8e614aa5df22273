//! [`Visit`] and [`VisitMut`], which give a visitor's hooks the current node, path and matrices.

use nalgebra::Matrix4;

use super::walk::Walk;
use super::{NodePath, PathKey};
use crate::error::SceneError;
use crate::id::NodeId;
use crate::math::{BoundingBox, InverseAffine};
use crate::scene::{NodeMut, NodeRef, Scene};

/// The current position of a [`Visitor`](crate::Visitor): the node, the path to it and the path's
/// matrices.
///
/// The path's matrices convert to world space. Here, world space is the parent frame of the path's
/// top node, so the top node's own transform is included.
#[derive(Debug)]
pub struct Visit<'a> {
    pub(super) node: NodeRef<'a>,
    pub(super) walk: &'a Walk,
}

impl<'a> Visit<'a> {
    /// Returns the current node.
    pub fn node(&self) -> NodeRef<'a> {
        self.node
    }

    /// Returns the number of links between the start node and the current node.
    pub fn depth(&self) -> usize {
        self.walk.depth()
    }

    /// Returns a copy of the path between the start node and the current node. The path is ordered
    /// from the top down, even in an upward traversal.
    #[doc(alias = "getNodePath")]
    pub fn path(&self) -> NodePath {
        self.walk.path()
    }

    /// Returns the path's local-to-world matrix, including the node's own transform and any
    /// billboard rotation.
    #[doc(alias = "computeLocalToWorld", alias = "getModelMatrix")]
    pub fn matrix(&self) -> Matrix4<f64> {
        self.walk.matrix(self.node)
    }

    /// Returns the inverse of [`matrix`](Self::matrix), or `None` if that matrix cannot be
    /// inverted. Queries hit nothing under a matrix that has no inverse.
    #[doc(alias = "computeWorldToLocal")]
    pub fn inverse_matrix(&self) -> Option<Matrix4<f64>> {
        Some(InverseAffine::new(&self.matrix())?.matrix())
    }

    /// Returns the path's local-to-world matrix without the node's own transform.
    pub fn inherited_matrix(&self) -> Matrix4<f64> {
        self.walk.inherited_matrix()
    }

    /// Returns a world-space AABB around the node's subgraph, for culling.
    pub fn world_box(&self) -> Option<BoundingBox> {
        self.node.world_box(&self.inherited_matrix())
    }

    /// Returns the path in a compact form for storing in a hit.
    #[doc(hidden)]
    pub fn path_key(&self) -> PathKey {
        self.walk.path_key(self.node.scene())
    }

    /// Returns the node before the current one on the path of a downward traversal.
    #[doc(hidden)]
    pub fn parent_id(&self) -> Option<NodeId> {
        self.walk.parent(self.node.scene())
    }
}

/// The current position of a [`VisitorMut`](crate::VisitorMut), with mutable access to the scene.
///
/// The path and the inherited matrix describe the route that the traversal took to the node. They
/// do not include a node that has since been inserted above the current node.
#[derive(Debug)]
pub struct VisitMut<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) walk: &'a Walk,
}

impl VisitMut<'_> {
    /// Returns the current node's id.
    pub fn id(&self) -> NodeId {
        self.walk.id()
    }

    /// Returns the current node for reading.
    ///
    /// # Errors
    /// Fails if the node has been removed.
    pub fn node(&self) -> Result<NodeRef<'_>, SceneError> {
        self.scene.node(self.id())
    }

    /// Returns the current node for editing.
    ///
    /// # Errors
    /// Fails if the node has been removed.
    pub fn node_mut(&mut self) -> Result<NodeMut<'_>, SceneError> {
        self.scene.node_mut(self.walk.id())
    }

    /// Returns the scene for reading.
    pub fn scene(&self) -> &Scene {
        self.scene
    }

    /// Returns the scene for editing.
    pub fn scene_mut(&mut self) -> &mut Scene {
        self.scene
    }

    /// Returns the number of links between the start node and the current node.
    pub fn depth(&self) -> usize {
        self.walk.depth()
    }

    /// Returns a copy of the path between the start node and the current node, from the top down.
    #[doc(alias = "getNodePath")]
    pub fn path(&self) -> NodePath {
        self.walk.path()
    }

    /// Returns the path's local-to-world matrix, including the current value of the node's own
    /// transform.
    ///
    /// # Errors
    /// Fails if the node has been removed.
    #[doc(alias = "computeLocalToWorld")]
    pub fn matrix(&self) -> Result<Matrix4<f64>, SceneError> {
        Ok(self.walk.matrix(self.node()?))
    }

    /// Returns the path's local-to-world matrix without the node's own transform.
    pub fn inherited_matrix(&self) -> Matrix4<f64> {
        self.walk.inherited_matrix()
    }
}
