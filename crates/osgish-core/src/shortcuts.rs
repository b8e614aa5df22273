//! Convenience methods on [`Scene`], [`NodeRef`] and [`NodeMut`] for searching, copying,
//! optimising, printing and visiting with a closure. Most are thin wrappers around `toolkit/`.

use std::any::Any;
use std::fmt::{self, Display};

use nalgebra::Matrix4;

use crate::error::SceneError;
use crate::id::NodeId;
use crate::math::BoundingBox;
use crate::scene::{NodeMut, NodeRef, Scene};
use crate::toolkit::{
    Copies, FnVisitor, FnVisitorMut, Optimizer, Statistics, SubgraphCopy, TreeLine, paths_to,
    write_graph, write_tree,
};
use crate::traversal::Traversal;
use crate::visit::{Flow, NodePath, Visit, VisitMut};

impl Scene {
    /// Traverses the scene from the root, and calls `enter` at each node.
    ///
    /// ```
    /// # use osgish_core::{Flow, Scene, Traversal};
    /// let mut deepest = 0;
    /// Scene::new().visit(Traversal::default(), |visit| {
    ///     deepest = deepest.max(visit.depth());
    ///     if visit.node().name() == Some("sky") { Flow::Prune } else { Flow::Continue }
    /// });
    /// assert_eq!(deepest, 0);
    /// ```
    pub fn visit(&self, traversal: Traversal, enter: impl FnMut(&Visit<'_>) -> Flow) {
        self.root_node().visit(traversal, enter);
    }

    /// Calls `enter` once at each node, starting from the root. The closure may edit the scene, as
    /// a [`VisitorMut`](crate::VisitorMut) does.
    ///
    /// # Errors
    /// Stops at the first error that the closure returns, and returns that error.
    pub fn visit_mut(
        &mut self,
        enter: impl FnMut(&mut VisitMut<'_>) -> Result<Flow, SceneError>,
    ) -> Result<(), SceneError> {
        self.node_mut(self.root())?.visit_mut(enter)
    }

    /// Flattens static transforms, merges geometry by material and removes redundant nodes.
    ///
    /// The ids of the removed nodes become invalid. To keep nodes that you will move or edit later,
    /// run an [`Optimizer`] that lists them.
    pub fn optimize(&mut self) {
        self.accept_mut(&mut Optimizer::new())
            .expect("the optimiser makes only valid edits");
    }

    /// Copies one node and returns the copy. The copy has no parent, and shares the original's
    /// children.
    ///
    /// # Errors
    /// Fails if the node is not in the scene.
    #[doc(alias = "clone", alias = "SHALLOW_COPY")]
    pub fn shallow_copy(&mut self, id: NodeId) -> Result<NodeId, SceneError> {
        let original = self.node(id)?;
        let children: Vec<NodeId> = original.children().map(NodeRef::id).collect();
        let copy = self.insert(original.to_node());
        for child in children {
            self.link(copy, child)?;
        }
        Ok(copy)
    }

    /// Copies a node and all its descendants. The copy of the given node has no parent.
    ///
    /// A node that has several parents within the subgraph is copied once, and its copy is shared
    /// in the same way. Geometries are copy-on-write, so copies share them with the originals.
    ///
    /// # Errors
    /// Fails if the node is not in the scene.
    #[doc(alias = "clone", alias = "DEEP_COPY_ALL")]
    pub fn deep_copy(&mut self, id: NodeId) -> Result<Copies, SceneError> {
        Ok(SubgraphCopy::new(self.node(id)?).build(self))
    }

    /// Merges a subgraph of another scene into this scene, by adding a [deep copy](Self::deep_copy)
    /// of `source` as the last child of `parent`.
    ///
    /// # Errors
    /// Fails if `parent` is not in the scene, or cannot have a child of that kind.
    #[doc(alias = "addChild", alias = "merge")]
    pub fn graft(&mut self, parent: NodeId, source: NodeRef<'_>) -> Result<Copies, SceneError> {
        let copies = SubgraphCopy::new(source).build(self);
        if let Err(error) = self.link(parent, copies.top()) {
            self.remove(copies.top())?;
            return Err(error);
        }
        Ok(copies)
    }
}

impl<'a> NodeRef<'a> {
    /// Traverses the graph from this node, and calls `enter` at each node. See [`Scene::visit`].
    pub fn visit(self, traversal: Traversal, enter: impl FnMut(&Visit<'_>) -> Flow) {
        self.accept(&mut FnVisitor(traversal, enter));
    }

    /// Returns the [descendants](Self::descendants) that have the given name. This node is searched
    /// too.
    pub fn find_by_name(self, name: &str) -> impl Iterator<Item = Self> {
        self.descendants()
            .filter(move |node| node.name() == Some(name))
    }

    /// Returns the [descendants](Self::descendants) that have user data of type `T`, each with its
    /// data. This node is searched too.
    pub fn find_by_data<T: Any>(self) -> impl Iterator<Item = (Self, &'a T)> {
        self.descendants()
            .filter_map(|node| Some((node, node.data()?)))
    }

    /// Returns every path from the scene's root to this node, ignoring masks and switches.
    #[doc(alias = "getParentalNodePaths")]
    pub fn paths(self) -> impl Iterator<Item = NodePath> {
        paths_to(self)
    }

    /// Returns the [world matrix](NodePath::matrix) of each of the node's [paths](Self::paths).
    #[doc(alias = "getWorldMatrices")]
    pub fn world_matrices(self) -> impl Iterator<Item = Matrix4<f64>> {
        self.paths()
            .filter_map(move |path| path.matrix(self.scene()).ok())
    }

    /// Returns the tightest AABB around the subgraph's primitives, in the parent's frame. It covers
    /// only the nodes that the default [`Traversal`] visits, so a child that is switched off is
    /// left out.
    ///
    /// The result is not cached, so each call reads the vertices. To use a different traversal, run
    /// the [`Statistics`] visitor.
    #[doc(alias = "ComputeBoundsVisitor")]
    pub fn exact_bounds(self) -> Option<BoundingBox> {
        let mut statistics = Statistics::default();
        self.accept(&mut statistics);
        statistics.bounds()
    }

    /// Formats the subgraph as an indented tree, with one line for each node. The children of a
    /// shared node are listed only once.
    #[doc(alias = "PrintVisitor")]
    pub fn tree(self) -> impl Display {
        fmt::from_fn(move |out| {
            write_tree(self, 0, out, &mut |node, depth, out| {
                TreeLine::of(node).write(depth, out)
            })
        })
    }

    /// Formats the subgraph in Graphviz's DOT language, which `dot -Tsvg` can draw.
    #[doc(alias = "DotVisitor")]
    pub fn graphviz(self) -> impl Display {
        fmt::from_fn(move |out| write_graph(self, out))
    }
}

impl NodeMut<'_> {
    /// Calls `enter` once at each node, starting from this node. See [`Scene::visit_mut`].
    ///
    /// # Errors
    /// Stops at the first error that the closure returns, and returns that error.
    pub fn visit_mut(
        self,
        enter: impl FnMut(&mut VisitMut<'_>) -> Result<Flow, SceneError>,
    ) -> Result<(), SceneError> {
        self.accept_mut(&mut FnVisitorMut(enter))
    }
}
