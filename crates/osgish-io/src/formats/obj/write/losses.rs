//! What a scene has and a flat list of groups has not.

use std::collections::{BTreeSet, HashSet};

use osgish_core::{Flow, Geometry, NodeKind, NodeMask, NodeRef, Scene, Traversal};

use crate::export::{Export, SINGULAR_MATRIX_WARNING, apply_singular_matrix};

pub(super) fn warn_of(scene: &Scene, export: &mut Export) {
    let (mut reached, mut losses) = (HashSet::new(), BTreeSet::new());
    scene.visit(Traversal::default(), |visit| {
        let node = visit.node();
        if reached.insert(node.id()) {
            losses.extend(of_node(node));
        } else {
            losses.insert("shared nodes are written once for each use");
        }
        let is_leaf = matches!(node.kind(), NodeKind::Geode(_) | NodeKind::Drawable(_));
        if visit.depth() > 0 && !is_leaf {
            losses.insert("the hierarchy is flattened into groups, named by their paths");
        }
        if let Some(geometry) = node.geometry()
            && visit.inverse_matrix().is_none()
            && apply_singular_matrix(geometry, &visit.matrix()).is_none()
        {
            losses.insert(SINGULAR_MATRIX_WARNING);
        }
        Flow::Continue
    });
    let parents = reached.iter().filter_map(|&id| scene.node(id).ok());
    for child in parents.flat_map(NodeRef::children) {
        if child.mask().is_empty() {
            losses.insert("nodes whose mask is 0 are left out");
        } else if !reached.contains(&child.id()) {
            losses.insert("inactive children, such as coarser levels of detail, are left out");
        }
    }
    losses.into_iter().for_each(|loss| export.warn(loss));
}

fn of_node(node: NodeRef<'_>) -> impl Iterator<Item = &'static str> {
    let of_kind = match node.kind() {
        NodeKind::Billboard(_) => Some("billboards no longer turn: they face the origin"),
        NodeKind::Transform(transform) if transform.auto().is_some() => {
            Some("transforms no longer follow the eye")
        }
        NodeKind::Transform(_) => Some("transforms are applied to the vertices"),
        NodeKind::Sequence(_) => Some("sequences no longer play"),
        NodeKind::CameraNode(_) => Some("cameras are left out"),
        _ if node.is_unloaded() => Some("files that are not loaded are left out"),
        _ => (node.geometry().is_some_and(has_vertex_alpha)).then_some("vertex colours lose alpha"),
    };
    let mask = (node.mask() != NodeMask::ALL).then_some("node masks are lost");
    let bound = node
        .user_bound()
        .map(|_| "bounds that were set by hand are lost");
    [of_kind, mask, bound].into_iter().flatten()
}

fn has_vertex_alpha(geometry: &Geometry) -> bool {
    let mut colors = (0..).map_while(|vertex| geometry.color(vertex));
    colors.any(|[.., alpha]| alpha < 1.0)
}
