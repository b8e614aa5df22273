//! Warns about the features of a scene graph that OBJ cannot store.

use std::collections::{BTreeSet, HashSet};

use osgish_core::{
    Drawable, Flow, Geometry, NodeKind, NodeMask, NodeRef, Scene, Transform, Traversal,
};

use crate::export::{Export, SINGULAR_MATRIX_WARNING, apply_singular_matrix};

/// Adds one warning for each feature of the scene that the OBJ file will lose.
pub(super) fn warn_of_losses(scene: &Scene, export: &mut Export) {
    let mut losses = BTreeSet::new();

    // Check the nodes that are written.
    let mut visited = HashSet::new();
    scene.visit(Traversal::default(), |visit| {
        let node = visit.node();
        if visited.insert(node.id()) {
            losses.extend(kind_loss(node, export));
            if node.mask() != NodeMask::ALL {
                losses.insert("node masks are lost");
            }
            if has_motion(node) {
                losses.insert("motion is left out: the scene is written in its current pose");
            }
            if !node.metadata().is_empty() {
                losses.insert("descriptions and named values are left out");
            }
            if node.user_bound().is_some() {
                losses.insert("bounds that were set by hand are lost");
            }
        } else {
            losses.insert("shared nodes are written once for each use");
        }
        let is_geode_or_drawable =
            matches!(node.kind(), NodeKind::Geode(_) | NodeKind::Drawable(_));
        if visit.depth() > 0 && !is_geode_or_drawable {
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

    // Check for children that the traversal skipped.
    let parents = visited.iter().filter_map(|&id| scene.node(id).ok());
    for child in parents.flat_map(NodeRef::children) {
        if child.mask().is_empty() {
            losses.insert("nodes whose mask is 0 are left out");
        } else if !visited.contains(&child.id()) {
            losses.insert("inactive children, such as coarser levels of detail, are left out");
        }
    }

    for loss in losses {
        export.warn(loss);
    }
}

/// Returns the warning, if any, about what OBJ cannot store for this kind of node.
///
/// If the writer does not know the kind, this function adds a warning to `export` itself and
/// returns `None`. The geometry below such a node is still written correctly, because the traversal
/// supplies the node's matrix and its active children.
fn kind_loss(node: NodeRef<'_>, export: &mut Export) -> Option<&'static str> {
    match node.kind() {
        NodeKind::Billboard(_) => Some("billboards no longer turn: they face the origin"),
        NodeKind::Transform(transform) if transform.auto().is_some() => {
            Some("transforms no longer follow the eye")
        }
        NodeKind::Transform(_) => Some("transforms are applied to the vertices"),
        NodeKind::Sequence(_) => Some("sequences no longer play"),
        NodeKind::CameraNode(_) => Some("cameras are left out"),
        NodeKind::External(_) => node
            .is_unloaded()
            .then_some("linked files that are not loaded are left out"),
        NodeKind::Drawable(_) => node
            .geometry()
            .is_some_and(has_vertex_alpha)
            .then_some("the alpha of vertex colours is lost"),
        NodeKind::Group(_) | NodeKind::Geode(_) => None,
        // Inactive children and coordinate systems have separate warnings.
        NodeKind::Switch(_) | NodeKind::Lod(_) | NodeKind::CoordinateSystem(_) => None,
        kind => {
            export.warn_of_unsupported_kind(kind);
            None
        }
    }
}

/// Returns whether a node has an update callback, an animated joint, a skin or a morph.
fn has_motion(node: NodeRef<'_>) -> bool {
    let dof = node.transform().and_then(Transform::dof);
    let is_deformed = |mesh: &Drawable| mesh.skin().is_some() || mesh.morph().is_some();
    node.update_callbacks().next().is_some()
        || dof.is_some_and(|dof| dof.is_animated)
        || node.drawable().is_some_and(is_deformed)
}

fn has_vertex_alpha(geometry: &Geometry) -> bool {
    (0..)
        .map_while(|vertex| geometry.color(vertex))
        .any(|[.., alpha]| alpha < 1.0)
}
