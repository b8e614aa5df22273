//! Asking the index about any shape.

use std::ops::ControlFlow;

use nalgebra::{Matrix4, Point3};
use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, Flow, NodeMask, NodeRef, Traversal};

use super::{Inquiry, Path, PathId};
use crate::bvh::Placement;
use crate::intersector::Intersector;

/// A drawable or an unloaded external, at its place in the world.
pub(crate) struct Found<'a> {
    pub(crate) node: NodeRef<'a>,
    pub(crate) path: &'a PathKey,
    pub(crate) matrix: &'a Matrix4<f64>,
    pub(crate) traversal: &'a Traversal,
}

impl<'a> Inquiry<'a> {
    /// Visits what is active and has a box that passes, until a visit breaks off.
    pub(crate) fn explore<I: Intersector + ?Sized>(
        &self,
        shape: &mut I,
        mut visit: impl FnMut(&mut I, Found<'_>) -> ControlFlow<()>,
    ) {
        if !self.scope.traversal.admits(NodeMask::ALL) {
            return;
        }
        let traversal = self.scope.traversal_from(shape.eye().unwrap_or_default());
        let mut enter = |shape: &mut I, path: &'a Path| {
            if self.is_gated(path) && !self.passes_gates(path, &traversal) {
                return ControlFlow::Continue(());
            }
            let node = self.scene.node(path.key.bottom()).expect("the path stands");
            if node.child_links().is_empty() {
                let matrix = path
                    .head(self.scene)
                    .world_matrix(&self.inherited(path, &traversal));
                let (path, matrix, traversal) = (&path.key, &matrix, &traversal);
                let found = Found {
                    node,
                    path,
                    matrix,
                    traversal,
                };
                visit(shape, found)
            } else {
                self.explore_subgraph(path, &traversal, shape, &mut visit)
            }
        };
        let placement = || Placement::new(self.index.tree.frame().0, &Matrix4::identity());
        let bvh = self.index.tree.bvh(&self.index.paths);
        let outcome = match self.lone_path() {
            Some(path) => enter(shape, path),
            None => bvh.explore(&placement(), shape, &mut enter),
        };
        let outliers = self.index.tree.outliers();
        if !outliers.is_empty() && outcome.is_continue() {
            let enter_outlier =
                |shape: &mut I, path: u32| enter(shape, &self.index.paths[path as usize]);
            _ = outliers.explore(|bounds| Some(*bounds), shape, enter_outlier);
        }
    }

    #[cold]
    fn explore_subgraph<I: Intersector + ?Sized>(
        &self,
        path: &Path,
        traversal: &Traversal,
        shape: &mut I,
        visit: &mut dyn FnMut(&mut I, Found<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut outcome = ControlFlow::Continue(());
        self.walk_on(path, traversal, |at| {
            let rank = at.world_box().and_then(|bounds| shape.test_box(&bounds));
            if !rank.is_some_and(|rank| rank <= shape.cutoff()) {
                return Flow::Prune;
            }
            if at.node().child_links().is_empty() {
                let (node, path, matrix) = (at.node(), &at.path_key(), &at.matrix());
                let found = Found {
                    node,
                    path,
                    matrix,
                    traversal,
                };
                outcome = visit(shape, found);
            }
            if outcome.is_break() {
                Flow::Stop
            } else {
                Flow::Continue
            }
        });
        outcome
    }

    /// The active externals that are not loaded and could be anywhere.
    pub(crate) fn unbounded_externals(&self, eye: Point3<f64>) -> Vec<PathKey> {
        let (index, traversal) = (self.index, self.scope.traversal_from(eye));
        let is_missing = |id: &&PathId| index[**id].head(self.scene).is_unloaded();
        let paths = index
            .unbounded
            .iter()
            .filter(is_missing)
            .chain(&index.subgraphs);
        let mut found = Vec::new();
        for path in paths
            .map(|&id| &index[id])
            .filter(|path| self.passes_gates(path, &traversal))
        {
            self.walk_on(path, &traversal, |at| {
                if !at.node().holds_unbounded() {
                    return Flow::Prune;
                }
                found.extend(at.node().is_unloaded().then(|| at.path_key()));
                Flow::Continue
            });
        }
        found
    }

    /// A box around every instance but the outliers.
    pub(crate) fn room(&self) -> BoundingBox {
        self.index.tree.frame().0.room()
    }
}
