//! Putting a path to the live scene: may this question come this way, and with what matrix?

use nalgebra::Matrix4;
use osgish_core::internal::{FnVisitor, PathKey, resume_walk};
use osgish_core::{Camera, Flow, NodeKind, Traversal, Visit};

use super::{Eye, Inquiry, Path, PathId, Scope, chain};

impl<'a> Inquiry<'a> {
    /// Whether [`passes_gates`](Self::passes_gates) could say no.
    #[inline(always)]
    pub(super) fn is_gated(&self, path: &Path) -> bool {
        path.gate.is_some() | self.scope.is_narrow()
    }

    pub(super) fn passes_gates(&self, path: &'a Path, traversal: &Traversal) -> bool {
        let (scene, scope) = (self.scene, self.scope);
        // A filter makes a gate of every node.
        let nearest_gate = |path: &'a Path| match scope.filter {
            Some(_) => Some(path),
            None => path.gate.map(|gate| &self.index[gate]),
        };
        let mut gate = nearest_gate(path);
        while let Some(path) = gate {
            if !chain::nodes(path.head(scene)).all(|node| scope.admits(node)) {
                return false;
            }
            let Some((parent, matrix, child)) = self.index.parent(scene, path) else {
                break;
            };
            if path.parent.map(|link| link.to) == scope.layer {
                return true;
            }
            if !parent.head(scene).is_child_active(child, matrix, traversal) {
                return false;
            }
            gate = nearest_gate(parent);
        }
        scope.layer.is_none()
    }

    /// The matrix that the path's head inherits, with any billboard's turn.
    pub(super) fn inherited(&self, path: &Path, traversal: &Traversal) -> Matrix4<f64> {
        match self.index.parent(self.scene, path) {
            Some((parent, matrix, child)) => parent
                .head(self.scene)
                .child_matrix(child, matrix, traversal),
            None => Matrix4::identity(),
        }
    }

    /// Walks on from the end of a path, where the index had no more room.
    pub(super) fn walk_on(
        &self,
        path: &Path,
        traversal: &Traversal,
        mut enter: impl FnMut(&Visit<'_>) -> Flow,
    ) {
        let filtered = |visit: &Visit<'_>| {
            if self.scope.admits(visit.node()) {
                enter(visit)
            } else {
                Flow::Prune
            }
        };
        let (inherited, mut walker) = (
            self.inherited(path, traversal),
            FnVisitor(traversal.clone(), filtered),
        );
        resume_walk(self.scene, path.key.clone(), inherited, &mut walker);
    }

    /// The scope of what a camera shows and of each layer over that, in the order of drawing.
    pub(crate) fn layers(&self, camera: &Camera) -> Vec<Scope<'a>> {
        let (scene, index) = (self.scene, self.index);
        let scope_of = |layer, camera: &Camera| Scope {
            traversal: self.scope.traversal.clone().with_camera(camera),
            eye: Eye::OfTraversal,
            layer,
            ..self.scope.clone()
        };
        let mut ids = Vec::from_iter(index.unbounded.iter().copied());
        let rank = PathKey::walk_ranks(&mut ids.iter().map(|&id| &index[id].key), scene);
        ids.sort_by_cached_key(|&id| rank(&index[id].key));
        let mut layers = vec![scope_of(None, camera)];
        // The layers that the last camera was in or began, among which the next one's must be.
        let mut open = vec![0];
        for id in ids {
            let NodeKind::CameraNode(node) = index[id].head(scene).kind() else {
                continue;
            };
            while open
                .pop_if(|&mut at| !self.is_within(id, layers[at].layer))
                .is_some()
            {}
            let scope = &layers[open.last().copied().unwrap_or(0)];
            let (outer, traversal) = (Inquiry { scope, ..*self }, &scope.traversal);
            let inherited = outer.inherited(&index[id], traversal);
            let inner = node.layer_camera(traversal.camera().unwrap_or(camera), &inherited);
            if let Some(inner) = inner.filter(|_| outer.passes_gates(&index[id], traversal)) {
                open.push(layers.len());
                layers.push(scope_of(Some(id), &inner));
            }
        }
        layers
    }

    fn is_within(&self, id: PathId, layer: Option<PathId>) -> bool {
        let mut above = std::iter::successors(Some(id), |&id| Some(self.index[id].parent?.to));
        layer.is_none_or(|layer| above.any(|id| id == layer))
    }
}
