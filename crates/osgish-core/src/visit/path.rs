use nalgebra::Matrix4;

use crate::{NodeId, Scene, SceneError};

/// The nodes from where a visit or query began down to one instance of a node.
#[derive(Clone, Debug, PartialEq)]
pub struct NodePath(Vec<NodeId>);

impl NodePath {
    pub(crate) fn new(top_down: impl Iterator<Item = NodeId>) -> Self {
        Self(top_down.collect())
    }

    /// The nodes, from the top down. There is at least one.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator {
        self.0.iter().copied()
    }

    /// The names of those nodes that have one, from the top down.
    pub fn names<'a>(&self, scene: &'a Scene) -> impl DoubleEndedIterator<Item = &'a str> {
        self.nodes().filter_map(|id| scene.node(id).ok()?.name())
    }

    /// The product of the path's transforms as they are now: from its last node to the world.
    ///
    /// As in OSG, a billboard adds nothing here; [`Visit::matrix`](crate::Visit::matrix) has it.
    ///
    /// # Errors
    /// If one of the nodes is no longer in the scene.
    #[doc(alias = "computeLocalToWorld")]
    pub fn matrix(&self, scene: &Scene) -> Result<Matrix4<f64>, SceneError> {
        let descend = |inherited, id| Ok(scene.node(id)?.world_matrix(&inherited));
        self.nodes().try_fold(Matrix4::identity(), descend)
    }
}
