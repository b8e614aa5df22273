//! Asking the index about any shape.

use std::ops::ControlFlow;

use nalgebra::{Matrix4, Point3};
use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, Flow, NodeMask, NodeRef, Traversal};

use super::{EntryId, QueryContext, TlasEntry};
use crate::bvh::BvhToWorld;
use crate::intersector::Intersector;

/// A drawable or an unloaded external, at its place in the world.
pub(crate) struct LeafInstance<'a> {
    pub(crate) node: NodeRef<'a>,
    pub(crate) path_key: &'a PathKey,
    pub(crate) matrix: &'a Matrix4<f64>,
    pub(crate) traversal: &'a Traversal,
}

impl<'a> QueryContext<'a> {
    /// Visits what is active and has a box that passes, until a visit breaks off.
    pub(crate) fn traverse_shape<I: Intersector + ?Sized>(
        &self,
        shape: &mut I,
        mut visit: impl FnMut(&mut I, LeafInstance<'_>) -> ControlFlow<()>,
    ) {
        if !self.options.traversal.admits(NodeMask::ALL) {
            return;
        }
        let traversal = self
            .options
            .traversal_with_default_eye(shape.eye().unwrap_or_default());
        let mut enter = |shape: &mut I, entry: &'a TlasEntry| {
            if self.is_conditional(entry) && !self.is_active(entry, &traversal) {
                return ControlFlow::Continue(());
            }
            let node = self
                .scene
                .node(entry.path_key.bottom())
                .expect("the path stands");
            if node.child_links().is_empty() {
                let matrix = entry
                    .head(self.scene)
                    .world_matrix(&self.inherited_matrix(entry, &traversal));
                let (path_key, matrix, traversal) = (&entry.path_key, &matrix, &traversal);
                let found = LeafInstance {
                    node,
                    path_key,
                    matrix,
                    traversal,
                };
                visit(shape, found)
            } else {
                self.traverse_shape_in_subgraph(entry, &traversal, shape, &mut visit)
            }
        };
        let bvh_to_world = || BvhToWorld::new(self.tlas.bvh.space().0, &Matrix4::identity());
        let bvh = self.tlas.bvh.with_leaves(&self.tlas.entries);
        let outcome = match self.single_instance() {
            Some(entry) => enter(shape, entry),
            None => bvh.traverse_shape(&bvh_to_world(), shape, &mut enter),
        };
        let outliers = self.tlas.bvh.outliers();
        if !outliers.is_empty() && outcome.is_continue() {
            let enter_outlier =
                |shape: &mut I, entry: u32| enter(shape, &self.tlas.entries[entry as usize]);
            _ = outliers.traverse_shape(|bounds| Some(*bounds), shape, enter_outlier);
        }
    }

    #[cold]
    fn traverse_shape_in_subgraph<I: Intersector + ?Sized>(
        &self,
        entry: &TlasEntry,
        traversal: &Traversal,
        shape: &mut I,
        visit: &mut dyn FnMut(&mut I, LeafInstance<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut outcome = ControlFlow::Continue(());
        self.walk_subgraph(entry, traversal, |at| {
            let rank = at.world_box().and_then(|bounds| shape.test_box(&bounds));
            if !rank.is_some_and(|rank| rank <= shape.cutoff()) {
                return Flow::Prune;
            }
            if at.node().child_links().is_empty() {
                let (node, path_key, matrix) = (at.node(), &at.path_key(), &at.matrix());
                let found = LeafInstance {
                    node,
                    path_key,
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
        let (tlas, traversal) = (self.tlas, self.options.traversal_with_default_eye(eye));
        let is_missing = |id: &&EntryId| tlas[**id].head(self.scene).is_unloaded();
        let entries = tlas
            .unbounded
            .iter()
            .filter(is_missing)
            .chain(&tlas.unflattened);
        let mut found = Vec::new();
        for entry in entries
            .map(|&id| &tlas[id])
            .filter(|entry| self.is_active(entry, &traversal))
        {
            self.walk_subgraph(entry, &traversal, |at| {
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
    pub(crate) fn max_bounds(&self) -> BoundingBox {
        self.tlas.bvh.space().0.max_bounds()
    }
}
