use nalgebra::Matrix4;

use super::walk::Walk;
use super::{NodePath, PathKey};
use crate::error::SceneError;
use crate::id::NodeId;
use crate::math::{BoundingBox, InverseAffine};
use crate::scene::{NodeMut, NodeRef, Scene};

/// Where a [`Visitor`](crate::Visitor) is. "World" is the frame above the top of the path.
#[derive(Debug)]
pub struct Visit<'a> {
    pub(super) node: NodeRef<'a>,
    pub(super) walk: &'a Walk,
}

impl<'a> Visit<'a> {
    /// The node.
    pub fn node(&self) -> NodeRef<'a> {
        self.node
    }

    /// How many links lie between the node and the start.
    pub fn depth(&self) -> usize {
        self.walk.depth()
    }

    /// A copy of the path between the start and the node, from the top down even when going up.
    #[doc(alias = "getNodePath")]
    pub fn path(&self) -> NodePath {
        self.walk.path()
    }

    /// The local-to-world matrix of the path, with the node's own transform and any billboard's turn.
    #[doc(alias = "computeLocalToWorld", alias = "getModelMatrix")]
    pub fn matrix(&self) -> Matrix4<f64> {
        self.walk.matrix(self.node)
    }

    /// The inverse of that. `None` if there is none, and then no query finds anything here.
    #[doc(alias = "computeWorldToLocal")]
    pub fn inverse_matrix(&self) -> Option<Matrix4<f64>> {
        Some(InverseAffine::new(&self.matrix())?.matrix())
    }

    /// The matrix of the path without the node's own transform.
    pub fn inherited_matrix(&self) -> Matrix4<f64> {
        self.walk.inherited_matrix()
    }

    /// A world-space box around the node and all below it, to cull by.
    pub fn world_box(&self) -> Option<BoundingBox> {
        self.node.world_box(&self.inherited_matrix())
    }

    #[doc(hidden)]
    pub fn path_key(&self) -> PathKey {
        self.walk.path_key(self.node.scene())
    }
}

/// Where a [`VisitorMut`](crate::VisitorMut) is. Its path and matrices are those by which the visit came, so they
/// lack a node that has been put above it since.
#[derive(Debug)]
pub struct VisitMut<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) walk: &'a Walk,
}

impl VisitMut<'_> {
    /// The node's id.
    pub fn id(&self) -> NodeId {
        self.walk.id()
    }

    /// The node, to read.
    ///
    /// # Errors
    /// If the node has been removed.
    pub fn node(&self) -> Result<NodeRef<'_>, SceneError> {
        self.scene.node(self.id())
    }

    /// The node, to edit.
    ///
    /// # Errors
    /// If the node has been removed.
    pub fn node_mut(&mut self) -> Result<NodeMut<'_>, SceneError> {
        self.scene.node_mut(self.walk.id())
    }

    /// The whole scene, to read.
    pub fn scene(&self) -> &Scene {
        self.scene
    }

    /// The whole scene, to edit.
    pub fn scene_mut(&mut self) -> &mut Scene {
        self.scene
    }

    /// How many links lie between the node and the start.
    pub fn depth(&self) -> usize {
        self.walk.depth()
    }

    /// A copy of the path between the start and the node, from the top down.
    #[doc(alias = "getNodePath")]
    pub fn path(&self) -> NodePath {
        self.walk.path()
    }

    /// The local-to-world matrix of the path, with the node's own transform as it is now.
    ///
    /// # Errors
    /// If the node has been removed.
    #[doc(alias = "computeLocalToWorld")]
    pub fn matrix(&self) -> Result<Matrix4<f64>, SceneError> {
        Ok(self.walk.matrix(self.node()?))
    }

    /// The matrix of the path without the node's own transform.
    pub fn inherited_matrix(&self) -> Matrix4<f64> {
        self.walk.inherited_matrix()
    }
}
