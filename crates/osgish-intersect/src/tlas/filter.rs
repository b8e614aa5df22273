//! Evaluates the properties of a TLAS entry that depend on the query.
//!
//! An *entry* stands for a path from the root to a node, and that node is the entry's *head*. A
//! *condition* is a mask, switch, LOD or the like that can exclude a path from a query. A *layer*
//! is either the main scene or the subgraph of a camera node, such as a HUD.
//!
//! This file finds whether an entry is *active* (included in the query), which matrix it inherits,
//! and which layer it belongs to.

use std::iter;

use nalgebra::Matrix4;
use osgish_core::internal::{FnVisitor, PathKey, resume_walk};
use osgish_core::{Camera, Flow, Traversal, Visit};

use super::{EntryId, EyeSource, QueryContext, QueryOptions, TlasEntry, chain};

impl<'a> QueryContext<'a> {
    /// Returns whether [`is_active`](Self::is_active) could return `false` for an entry.
    #[inline(always)]
    pub(super) fn is_conditional(&self, entry: &TlasEntry) -> bool {
        entry.nearest_condition.is_some() | self.options.has_filter_or_layer()
    }

    /// Returns `true` if an entry is in the query's camera layer and the query passes every
    /// condition on the entry's path.
    ///
    /// The check climbs towards the root, skipping the entries that have no condition.
    pub(super) fn is_active(&self, entry: &'a TlasEntry, traversal: &Traversal) -> bool {
        let scene = self.scene;
        let options = self.options;
        // A node filter can reject any node, so with a filter no entry can be skipped.
        let nearest_conditional_entry = |entry: &'a TlasEntry| match options.filter {
            Some(_) => Some(entry),
            None => entry.nearest_condition.map(|id| &self.tlas[id]),
        };

        let mut next = nearest_conditional_entry(entry);
        while let Some(entry) = next {
            if !chain::nodes(entry.head(scene)).all(|node| options.accepts_node(node)) {
                return false;
            }
            let Some(link) = entry.parent else {
                break;
            };
            // If the parent is the layer's camera node, stop climbing. The method `camera_layers`
            // has already checked the rest of the path.
            if Some(link.to) == options.camera_layer {
                return true;
            }
            if self.tlas.parent_policy(entry).selects_children
                && let Some((parent, child_index)) = self.tlas.parent_node(scene, entry)
            {
                let parent_matrix = self.tlas.branch_world_matrix(scene, link.to);
                if !parent.is_child_active(child_index, parent_matrix, traversal) {
                    return false;
                }
            }
            next = nearest_conditional_entry(&self.tlas[link.to]);
        }
        // The climb reached the root without meeting the camera node of the query's layer. That is
        // fine if the query searches the main scene, which has no camera node. Otherwise the entry
        // is outside the layer.
        options.camera_layer.is_none()
    }

    /// Returns the matrix that an entry's head inherits, including a billboard's rotation.
    pub(super) fn inherited_matrix(
        &self,
        entry: &TlasEntry,
        traversal: &Traversal,
    ) -> Matrix4<f64> {
        let parent_matrix = self.tlas.parent_world_matrix(self.scene, entry);
        if self.tlas.parent_policy(entry).has_child_matrices
            && let Some((parent, child_index)) = self.tlas.parent_node(self.scene, entry)
        {
            return parent.child_matrix(child_index, parent_matrix, traversal);
        }
        *parent_matrix
    }

    /// Walks the scene graph from an entry's head downwards, and calls `enter` on each node that
    /// the query accepts. The entry must have no child entries.
    pub(super) fn walk_subgraph(
        &self,
        entry: &TlasEntry,
        traversal: &Traversal,
        mut enter: impl FnMut(&Visit<'_>) -> Flow,
    ) {
        let enter_if_accepted = |visit: &Visit<'_>| {
            if self.options.accepts_visit(visit) {
                enter(visit)
            } else {
                Flow::Prune
            }
        };
        let inherited = self.inherited_matrix(entry, traversal);
        let mut visitor = FnVisitor(traversal.clone(), enter_if_accepted);
        resume_walk(self.scene, entry.path_key.clone(), inherited, &mut visitor);
    }

    /// Returns the query options for each layer that `camera` shows, in drawing order.
    ///
    /// The first layer is the main scene. The rest come from the active camera nodes that start a
    /// layer of their own.
    pub(crate) fn camera_layers(&self, camera: &Camera) -> Vec<QueryOptions<'a>> {
        let scene = self.scene;
        let tlas = self.tlas;
        let layer_options = |camera_layer, camera: &Camera| QueryOptions {
            traversal: self.options.traversal.clone().with_camera(camera),
            eye_source: EyeSource::Traversal,
            camera_layer,
            ..self.options.clone()
        };

        // The entry of every camera node is in `tlas.unbounded`. Sort that set into traversal
        // order.
        let mut ids: Vec<EntryId> = tlas.unbounded.iter().copied().collect();
        let walk_rank = PathKey::walk_ranks(&mut ids.iter().map(|&id| &tlas[id].path_key), scene);
        ids.sort_by_cached_key(|&id| walk_rank(&tlas[id].path_key));

        let mut layers = vec![layer_options(None, camera)];
        // A stack of indices into `layers`: the layers that may enclose the next camera node.
        let mut enclosing = vec![0];
        for id in ids {
            let entry = &tlas[id];
            let Some(camera_node) = entry.head(scene).camera_node() else {
                continue;
            };
            while let Some(&innermost) = enclosing.last()
                && !self.is_within_layer(id, layers[innermost].camera_layer)
            {
                enclosing.pop();
            }

            // The camera node itself belongs to the enclosing layer, so use that layer's options to
            // find its matrix and whether it is active.
            let options = &layers[enclosing.last().copied().unwrap_or(0)];
            let outer_context = QueryContext { options, ..*self };
            let traversal = &options.traversal;
            let outer_camera = traversal.camera().unwrap_or(camera);
            let inherited = outer_context.inherited_matrix(entry, traversal);
            if let Some(layer_camera) = camera_node.layer_camera(outer_camera, &inherited)
                && outer_context.is_active(entry, traversal)
            {
                enclosing.push(layers.len());
                layers.push(layer_options(Some(id), &layer_camera));
            }
        }
        layers
    }

    /// Returns whether an entry is at or below a layer's camera node. A layer of `None` is the main
    /// scene, which encloses every entry.
    fn is_within_layer(&self, id: EntryId, camera_layer: Option<EntryId>) -> bool {
        let mut path_to_root = iter::successors(Some(id), |&id| Some(self.tlas[id].parent?.to));
        camera_layer.is_none_or(|camera_entry| path_to_root.any(|id| id == camera_entry))
    }
}
