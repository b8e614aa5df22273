//! Traverses the TLAS with an arbitrary shape, given as an [`Intersector`].
//!
//! A TLAS *entry* stands for one path from the root to a node. An *unflattened* subgraph has a
//! single entry, and is searched by walking the graph. An *outlier* is an instance that is too far
//! from the rest for the `f32` BVH. The [parent module](super) has the details.

use std::ops::ControlFlow;

use nalgebra::{Matrix4, Point3};
use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, Flow, NodeMask, NodeRef, Traversal};

use super::{QueryContext, TlasEntry};
use crate::blas::ShapeQuery;
use crate::bvh::BvhToWorld;
use crate::hit::Faces;
use crate::intersector::Intersector;

/// One instance of a childless node. For example, the node may be a drawable, or an external node
/// (a link to a file) whose file is not loaded.
pub(crate) struct LeafInstance<'a> {
    pub(crate) node: NodeRef<'a>,
    pub(crate) path_key: &'a PathKey,
    pub(crate) world_matrix: &'a Matrix4<f64>,
    /// The query's traversal settings, including its eye.
    pub(crate) traversal: &'a Traversal,
}

impl<'a> LeafInstance<'a> {
    /// Prepares a shape query against this instance. See [`ShapeQuery::new`].
    #[inline(always)]
    pub(crate) fn shape_query(&self, faces: Faces) -> Option<ShapeQuery<'a>> {
        ShapeQuery::new(
            self.node,
            self.path_key,
            self.world_matrix,
            self.traversal,
            faces,
        )
    }
}

impl<'a> QueryContext<'a> {
    /// Calls `visit` on each instance whose AABB the shape may touch. Skips the instances that the
    /// query excludes, such as by a mask. Stops if `visit` returns `Break`.
    pub(crate) fn traverse_shape<I: Intersector + ?Sized>(
        &self,
        shape: &mut I,
        mut visit: impl FnMut(&mut I, LeafInstance<'_>) -> ControlFlow<()>,
    ) {
        if !self.options.traversal.admits(NodeMask::ALL) {
            return;
        }
        let query_origin = shape.eye().unwrap_or_default();
        let traversal = self.options.traversal_with_default_eye(query_origin);

        let mut visit_entry = |shape: &mut I, entry: &'a TlasEntry| {
            self.visit_entry_with_shape(entry, &traversal, shape, &mut visit)
        };

        // Traverse the main BVH.
        let world_bvh = self.tlas.world_bvh();
        let mut outcome = match self.single_instance() {
            Some(entry) => visit_entry(shape, entry),
            None => {
                let bvh_to_world = BvhToWorld::untransformed(&world_bvh.extent().space);
                let bvh = world_bvh.with_leaves(&self.tlas.entries);
                bvh.traverse_shape(&bvh_to_world, shape, &mut visit_entry)
            }
        };

        // Traverse the outliers' BVHs. The AABBs of the first are already in world space.
        if self.has_outliers() && outcome.is_continue() {
            let visit_outlier = |shape: &mut I, entry_index: u32| {
                visit_entry(shape, &self.tlas.entries[entry_index as usize])
            };
            let outliers = world_bvh.outliers();
            outcome = outliers.traverse_shape(|bounds| Some(*bounds), shape, visit_outlier);
            if outcome.is_continue() {
                _ = self.traverse_nested_outliers(shape, visit_entry);
            }
        }
    }

    /// Does the work of [`traverse_shape`](Self::traverse_shape) for one item of a BVH.
    fn visit_entry_with_shape<I: Intersector + ?Sized>(
        &self,
        entry: &'a TlasEntry,
        traversal: &Traversal,
        shape: &mut I,
        visit: &mut impl FnMut(&mut I, LeafInstance<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.is_conditional(entry) && !self.is_active(entry, traversal) {
            return ControlFlow::Continue(());
        }
        if entry.branch.is_some() {
            return self.traverse_shape_in_assembly(entry, traversal, shape, visit);
        }
        let node = entry.bottom(self.scene);
        if !node.child_links().is_empty() {
            return self.traverse_shape_in_subgraph(entry, traversal, shape, visit);
        }
        // A drawable that is its entry's head usually has its parent's matrix, which needs no copy.
        let computed_matrix;
        let world_matrix = if entry.is_instance && entry.head == node.id() {
            self.tlas.parent_world_matrix(self.scene, entry)
        } else {
            let inherited = self.inherited_matrix(entry, traversal);
            computed_matrix = entry.head(self.scene).world_matrix(&inherited);
            &computed_matrix
        };
        let instance = LeafInstance {
            node,
            path_key: &entry.path_key,
            world_matrix,
            traversal,
        };
        visit(shape, instance)
    }

    /// Does the work of [`traverse_shape`](Self::traverse_shape) in the *assembly* that an entry
    /// owns, which is the BVH over the entries below a moving transform.
    #[inline(never)]
    fn traverse_shape_in_assembly<I: Intersector + ?Sized>(
        &self,
        owner: &TlasEntry,
        traversal: &Traversal,
        shape: &mut I,
        visit: &mut impl FnMut(&mut I, LeafInstance<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(assembly) = self.owned_assembly(owner) else {
            return ControlFlow::Continue(());
        };
        assembly
            .bvh()
            .traverse_shape(&assembly.bvh_to_world(), shape, |shape, &id| {
                self.visit_entry_with_shape(&self.tlas[id], traversal, shape, visit)
            })
    }

    /// Does the work of [`traverse_shape`](Self::traverse_shape) in an unflattened subgraph, by
    /// walking the graph.
    #[cold]
    fn traverse_shape_in_subgraph<I: Intersector + ?Sized>(
        &self,
        entry: &TlasEntry,
        traversal: &Traversal,
        shape: &mut I,
        visit_instance: &mut dyn FnMut(&mut I, LeafInstance<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut outcome = ControlFlow::Continue(());
        self.walk_subgraph(entry, traversal, |visit| {
            let priority = visit.world_box().and_then(|bounds| shape.test_box(&bounds));
            if !priority.is_some_and(|priority| priority <= shape.cutoff()) {
                return Flow::Prune;
            }
            if visit.node().child_links().is_empty() {
                let instance = LeafInstance {
                    node: visit.node(),
                    path_key: &visit.path_key(),
                    world_matrix: &visit.matrix(),
                    traversal,
                };
                outcome = visit_instance(shape, instance);
            }
            if outcome.is_break() {
                Flow::Stop
            } else {
                Flow::Continue
            }
        });
        outcome
    }

    /// Returns the paths to the external nodes (links to files) whose content could be anywhere,
    /// because the file is not loaded and the node declares no bound. Nodes that the query
    /// excludes, such as by a mask, are left out.
    pub(crate) fn unbounded_externals(&self, query_origin: Point3<f64>) -> Vec<PathKey> {
        let tlas = self.tlas;
        let traversal = self.options.traversal_with_default_eye(query_origin);

        // Such an external either has its own entry, or is inside an unflattened subgraph.
        let external_ids = tlas
            .unbounded
            .iter()
            .filter(|&&id| tlas[id].head(self.scene).is_unloaded());
        let mut paths = Vec::new();
        for &id in external_ids.chain(&tlas.unflattened) {
            if !self.is_active(&tlas[id], &traversal) {
                continue;
            }
            self.walk_subgraph(&tlas[id], &traversal, |visit| {
                if !visit.node().holds_unbounded() {
                    return Flow::Prune;
                }
                if visit.node().is_unloaded() {
                    paths.push(visit.path_key());
                }
                Flow::Continue
            });
        }
        paths
    }

    /// Returns whether any part of the scene is searched by walking the graph.
    pub(crate) fn has_unflattened_subgraphs(&self) -> bool {
        !self.tlas.unflattened.is_empty()
    }

    /// Returns a world-space AABB that contains every instance except the outliers.
    pub(crate) fn max_bounds(&self) -> BoundingBox {
        self.tlas.world_bvh().extent().max_bounds()
    }
}
