//! Putting a path to the live scene: may this question come this way, and with what matrix?

use nalgebra::Matrix4;
use osgish_core::internal::{FnVisitor, PathKey, resume_walk};
use osgish_core::{Camera, Flow, NodeKind, Traversal, Visit};

use super::{EntryId, EyeSource, QueryContext, QueryOptions, TlasEntry, chain};

impl<'a> QueryContext<'a> {
    /// Whether [`is_active`](Self::is_active) could say no.
    #[inline(always)]
    pub(super) fn is_conditional(&self, entry: &TlasEntry) -> bool {
        entry.nearest_condition.is_some() | self.options.has_filter_or_layer()
    }

    pub(super) fn is_active(&self, entry: &'a TlasEntry, traversal: &Traversal) -> bool {
        let (scene, options) = (self.scene, self.options);
        // A filter makes a gate of every node.
        let nearest_conditional_entry = |entry: &'a TlasEntry| match options.filter {
            Some(_) => Some(entry),
            None => entry
                .nearest_condition
                .map(|nearest_condition| &self.tlas[nearest_condition]),
        };
        let mut nearest_condition = nearest_conditional_entry(entry);
        while let Some(entry) = nearest_condition {
            if !chain::nodes(entry.head(scene)).all(|node| options.accepts_node(node)) {
                return false;
            }
            let Some((parent, matrix, child)) = self.tlas.parent(scene, entry) else {
                break;
            };
            if entry.parent.map(|link| link.to) == options.camera_layer {
                return true;
            }
            if !parent.head(scene).is_child_active(child, matrix, traversal) {
                return false;
            }
            nearest_condition = nearest_conditional_entry(parent);
        }
        options.camera_layer.is_none()
    }

    /// The matrix that the path's head inherits, with any billboard's turn.
    pub(super) fn inherited_matrix(
        &self,
        entry: &TlasEntry,
        traversal: &Traversal,
    ) -> Matrix4<f64> {
        match self.tlas.parent(self.scene, entry) {
            Some((parent, matrix, child)) => parent
                .head(self.scene)
                .child_matrix(child, matrix, traversal),
            None => Matrix4::identity(),
        }
    }

    /// Walks on from the end of a path, where the index had no more room.
    pub(super) fn walk_subgraph(
        &self,
        entry: &TlasEntry,
        traversal: &Traversal,
        mut enter: impl FnMut(&Visit<'_>) -> Flow,
    ) {
        let filtered = |visit: &Visit<'_>| {
            if self.options.accepts_node(visit.node()) {
                enter(visit)
            } else {
                Flow::Prune
            }
        };
        let (inherited, mut walker) = (
            self.inherited_matrix(entry, traversal),
            FnVisitor(traversal.clone(), filtered),
        );
        resume_walk(self.scene, entry.path_key.clone(), inherited, &mut walker);
    }

    /// The scope of what a camera shows and of each layer over that, in the order of drawing.
    pub(crate) fn camera_layers(&self, camera: &Camera) -> Vec<QueryOptions<'a>> {
        let (scene, tlas) = (self.scene, self.tlas);
        let scope_of = |camera_layer, camera: &Camera| QueryOptions {
            traversal: self.options.traversal.clone().with_camera(camera),
            eye_source: EyeSource::Traversal,
            camera_layer,
            ..self.options.clone()
        };
        let mut ids = Vec::from_iter(tlas.unbounded.iter().copied());
        let rank = PathKey::walk_ranks(&mut ids.iter().map(|&id| &tlas[id].path_key), scene);
        ids.sort_by_cached_key(|&id| rank(&tlas[id].path_key));
        let mut layers = vec![scope_of(None, camera)];
        // The layers that the last camera was in or began, among which the next one's must be.
        let mut open = vec![0];
        for id in ids {
            let NodeKind::CameraNode(node) = tlas[id].head(scene).kind() else {
                continue;
            };
            while open
                .pop_if(|&mut at| !self.is_within(id, layers[at].camera_layer))
                .is_some()
            {}
            let options = &layers[open.last().copied().unwrap_or(0)];
            let (outer, traversal) = (QueryContext { options, ..*self }, &options.traversal);
            let inherited = outer.inherited_matrix(&tlas[id], traversal);
            let inner = node.layer_camera(traversal.camera().unwrap_or(camera), &inherited);
            if let Some(inner) = inner.filter(|_| outer.is_active(&tlas[id], traversal)) {
                open.push(layers.len());
                layers.push(scope_of(Some(id), &inner));
            }
        }
        layers
    }

    fn is_within(&self, id: EntryId, camera_layer: Option<EntryId>) -> bool {
        let mut above = std::iter::successors(Some(id), |&id| Some(self.tlas[id].parent?.to));
        camera_layer.is_none_or(|camera_layer| above.any(|id| id == camera_layer))
    }
}
