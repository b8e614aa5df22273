//! [`NodePath`], the list of nodes that identifies one instance of a node.

use std::fmt::{self, Display};
use std::{iter, slice, vec};

use nalgebra::Matrix4;

use crate::error::SceneError;
use crate::id::NodeId;
use crate::material::Material;
use crate::scene::Scene;

/// A path down the graph that identifies one instance of a node. It runs from the node where a
/// traversal or query started to the instance itself.
///
/// ```
/// # use osgish_core::{Group, Node, Scene};
/// let mut scene = Scene::new();
/// let town = scene.add(scene.root(), Node::new(Group::new()).with_name("town"))?;
/// let bridge = scene.add(town, Node::new(Group::new()).with_name("bridge"))?;
///
/// let path = scene.node(bridge)?.paths().next().unwrap();
/// assert_eq!(path.display(&scene).to_string(), "town/bridge");
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodePath(Vec<NodeId>);

impl NodePath {
    /// Creates a path from nodes in top-down order. Each node should be a child of the previous
    /// node.
    pub fn new(top_down: impl IntoIterator<Item = NodeId>) -> Self {
        Self(top_down.into_iter().collect())
    }

    /// Returns the nodes from the top down.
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

    /// Returns whether this path passes through all the nodes of `part`, one directly after
    /// another. No path passes through an empty one.
    pub fn passes_through(&self, part: &Self) -> bool {
        !part.is_empty() && self.0.windows(part.len()).any(|nodes| nodes == part.0)
    }

    /// Returns the names of the path's nodes from the top down, skipping nodes without a name.
    pub fn names<'a>(&self, scene: &'a Scene) -> impl DoubleEndedIterator<Item = &'a str> {
        self.nodes().filter_map(|id| scene.node(id).ok()?.name())
    }

    /// Formats the path as its [names](Self::names) joined by `/`, as in `town/bridge`.
    pub fn display(&self, scene: &Scene) -> impl Display {
        fmt::from_fn(|f| {
            for (index, name) in self.names(scene).enumerate() {
                if index > 0 {
                    f.write_str("/")?;
                }
                f.write_str(name)?;
            }
            Ok(())
        })
    }

    /// Returns the local-to-world matrix of the path's last node, computed from the current values
    /// of the path's transforms.
    ///
    /// As in OSG, billboards are ignored. [`Visit::matrix`](crate::Visit::matrix) includes them.
    ///
    /// # Errors
    /// Fails if one of the nodes has been removed from the scene.
    #[doc(alias = "computeLocalToWorld")]
    pub fn matrix(&self, scene: &Scene) -> Result<Matrix4<f64>, SceneError> {
        let descend = |inherited, id| Ok(scene.node(id)?.world_matrix(&inherited));
        self.nodes().try_fold(Matrix4::identity(), descend)
    }

    /// Returns the material of the path's last node, including all the settings that it inherits
    /// along the path.
    ///
    /// # Errors
    /// Fails if one of the nodes has been removed from the scene.
    pub fn material(&self, scene: &Scene) -> Result<Material, SceneError> {
        self.nodes().try_fold(Material::new(), |above, id| {
            let own = scene.node(id)?.material();
            Ok(own.map(|own| own.inheriting(&above)).unwrap_or(above))
        })
    }
}

/// Creates a path of one node.
impl From<NodeId> for NodePath {
    fn from(node: NodeId) -> Self {
        Self(vec![node])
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
