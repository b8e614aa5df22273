use std::fmt::{self, Display};
use std::{iter, slice, vec};

use nalgebra::Matrix4;

use crate::error::SceneError;
use crate::id::NodeId;
use crate::material::Material;
use crate::scene::Scene;

/// The nodes from where a visit or query began down to one instance of a node.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodePath(Vec<NodeId>);

impl NodePath {
    /// A path of nodes from the top down, each a child of the one before.
    pub fn new(top_down: impl IntoIterator<Item = NodeId>) -> Self {
        Self(top_down.into_iter().collect())
    }

    /// The nodes, from the top down.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator {
        self.0.iter().copied()
    }

    /// Returns the nodes from the top down. This is the same as [`nodes`](Self::nodes).
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator {
        self.nodes()
    }

    /// Returns the number of nodes in the path.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Returns whether the path has no nodes. A path from a visit or a query is never empty.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the top node, or `None` if the path is empty.
    #[doc(alias = "front")]
    pub fn first(&self) -> Option<NodeId> {
        self.0.first().copied()
    }

    /// Returns the bottom node, or `None` if the path is empty.
    #[doc(alias = "back")]
    pub fn last(&self) -> Option<NodeId> {
        self.0.last().copied()
    }

    /// The names of those nodes that have one, from the top down.
    pub fn names<'a>(&self, scene: &'a Scene) -> impl DoubleEndedIterator<Item = &'a str> {
        self.nodes().filter_map(|id| scene.node(id).ok()?.name())
    }

    /// Those names joined by `/`, as in `town/bridge`.
    pub fn display(&self, scene: &Scene) -> impl Display {
        fmt::from_fn(|f| {
            let mut pieces = self.names(scene).flat_map(|name| ["/", name]).skip(1);
            pieces.try_for_each(|piece| f.write_str(piece))
        })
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

    /// The material of its last node, with all that this inherits on the way.
    ///
    /// # Errors
    /// If one of the nodes is no longer in the scene.
    pub fn material(&self, scene: &Scene) -> Result<Material, SceneError> {
        self.nodes().try_fold(Material::new(), |above, id| {
            let own = scene.node(id)?.material();
            Ok(own.map(|own| own.inheriting(&above)).unwrap_or(above))
        })
    }
}

/// Collects nodes from the top down.
impl FromIterator<NodeId> for NodePath {
    fn from_iter<I: IntoIterator<Item = NodeId>>(top_down: I) -> Self {
        Self::new(top_down)
    }
}

impl IntoIterator for NodePath {
    type Item = NodeId;
    type IntoIter = vec::IntoIter<NodeId>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a NodePath {
    type Item = NodeId;
    type IntoIter = iter::Copied<slice::Iter<'a, NodeId>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter().copied()
    }
}
