//! The toolkit as methods, where users will find it. Like the toolkit, these use only the public API.

use std::any::Any;
use std::fmt::{self, Display};

use nalgebra::Matrix4;

use crate::error::SceneError;
use crate::id::NodeId;
use crate::math::BoundingBox;
use crate::scene::{NodeMut, NodeRef, Scene};
use crate::toolkit::{
    Copies, FnVisitor, FnVisitorMut, Statistics, SubgraphCopy, TreeLine, paths_to, write_graph,
    write_tree,
};
use crate::traversal::Traversal;
use crate::visit::{Flow, NodePath, Visit, VisitMut};

impl Scene {
    /// The first node with that name, from the root and depth first.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.root_node().find_by_name(name).next().map(NodeRef::id)
    }

    /// Calls a closure at each node that a traversal from the root comes to.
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

    /// Calls a closure once at each node from the root, to edit as a [`VisitorMut`](crate::VisitorMut) may.
    ///
    /// # Errors
    /// The first that the closure returns.
    pub fn visit_mut(
        &mut self,
        enter: impl FnMut(&mut VisitMut<'_>) -> Result<Flow, SceneError>,
    ) -> Result<(), SceneError> {
        self.node_mut(self.root())?.visit_mut(enter)
    }

    /// Adds a copy of a node that has no parent, and the same children.
    ///
    /// # Errors
    /// If the node is unknown.
    #[doc(alias = "clone", alias = "SHALLOW_COPY")]
    pub fn shallow_copy(&mut self, id: NodeId) -> Result<NodeId, SceneError> {
        let original = self.node(id)?;
        let children = Vec::from_iter(original.children().map(NodeRef::id));
        let copy = self.insert(original.to_node());
        children
            .into_iter()
            .try_for_each(|child| self.link(copy, child))?;
        Ok(copy)
    }

    /// Adds a copy of a node that has no parent, and of all below it. What is shared among those
    /// is shared among the copies. Geometries cannot change, so they need no copy.
    ///
    /// # Errors
    /// If the node is unknown.
    #[doc(alias = "clone", alias = "DEEP_COPY_ALL")]
    pub fn deep_copy(&mut self, id: NodeId) -> Result<Copies, SceneError> {
        Ok(SubgraphCopy::new(self.node(id)?).build(self))
    }

    /// Adds a deep copy of another scene's node as the last child of `parent`.
    ///
    /// # Errors
    /// As [`add`](Self::add).
    #[doc(alias = "addChild")]
    pub fn graft(&mut self, parent: NodeId, source: NodeRef<'_>) -> Result<Copies, SceneError> {
        let copies = SubgraphCopy::new(source).build(self);
        if let Err(refusal) = self.link(parent, copies.top()) {
            return self.remove(copies.top()).and(Err(refusal));
        }
        Ok(copies)
    }
}

impl<'a> NodeRef<'a> {
    /// As [`Scene::visit`], from this node.
    pub fn visit(self, traversal: Traversal, enter: impl FnMut(&Visit<'_>) -> Flow) {
        self.accept(&mut FnVisitor(traversal, enter));
    }

    /// Those of its [descendants](Self::descendants) that have a name.
    pub fn find_by_name(self, name: &str) -> impl Iterator<Item = Self> {
        self.descendants()
            .filter(move |node| node.name() == Some(name))
    }

    /// Those of its [descendants](Self::descendants) that have user data of type `T`, with that.
    pub fn find_by_data<T: Any>(self) -> impl Iterator<Item = (Self, &'a T)> {
        self.descendants()
            .filter_map(|node| Some((node, node.data()?)))
    }

    /// Every path to it from the scene's root, whatever the masks and switches.
    #[doc(alias = "getParentalNodePaths")]
    pub fn paths(self) -> impl Iterator<Item = NodePath> {
        paths_to(self)
    }

    /// The [matrix](NodePath::matrix) of each of those paths.
    #[doc(alias = "getWorldMatrices")]
    pub fn world_matrices(self) -> impl Iterator<Item = Matrix4<f64>> {
        self.paths()
            .filter_map(move |path| path.matrix(self.scene()).ok())
    }

    /// The least box around its active primitives, in its parent's frame. It looks at their
    /// vertices each time; [`Statistics`] can do so for any traversal.
    #[doc(alias = "ComputeBoundsVisitor")]
    pub fn exact_bounds(self) -> Option<BoundingBox> {
        let mut statistics = Statistics::default();
        self.accept(&mut statistics);
        statistics.bounds()
    }

    /// The node and all below it as indented lines. A shared node's children are shown once.
    #[doc(alias = "PrintVisitor")]
    pub fn tree(self) -> impl Display {
        fmt::from_fn(move |out| {
            write_tree(self, 0, out, &mut |node, depth, out| {
                TreeLine::of(node).write(depth, out)
            })
        })
    }

    /// The same as a graph in Graphviz's language, for `dot -Tsvg`.
    #[doc(alias = "DotVisitor")]
    pub fn graphviz(self) -> impl Display {
        fmt::from_fn(move |out| write_graph(self, out))
    }
}

impl NodeMut<'_> {
    /// As [`Scene::visit_mut`], from this node.
    ///
    /// # Errors
    /// The first that the closure returns.
    pub fn visit_mut(
        self,
        enter: impl FnMut(&mut VisitMut<'_>) -> Result<Flow, SceneError>,
    ) -> Result<(), SceneError> {
        self.accept_mut(&mut FnVisitorMut(enter))
    }
}
