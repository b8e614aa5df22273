//! Warns about the behaviour of node kinds that glTF lacks.

use osgish_core::{NodeKind, NodeRef};

use crate::export::Export;

/// Warns if a node's kind has behaviour that a glTF node cannot keep.
pub(super) fn warn_of_kind_losses(node: NodeRef<'_>, export: &mut Export) {
    match node.kind() {
        NodeKind::Switch(_) | NodeKind::Sequence(_) | NodeKind::Lod(_) => {
            export.warn("switches, sequences and LODs are written as plain nodes");
        }
        NodeKind::Transform(transform) => {
            if transform.auto().is_some() || transform.dof().is_some() {
                export.warn(
                    "joints and camera-following transforms are written as fixed transforms, in \
                     their current pose",
                );
            } else if node.is_absolute() {
                export.warn("absolute transforms are written as relative ones");
            }
        }
        NodeKind::Billboard(_) => {
            export.warn("billboards are written in a fixed pose, facing the origin")
        }
        NodeKind::CameraNode(_) => export.warn("cameras are written as plain nodes"),
        NodeKind::External(_) => {
            if node.is_unloaded() {
                export.warn("linked files that are not loaded are left out");
            }
        }
        NodeKind::Group(_) | NodeKind::Geode(_) | NodeKind::Drawable(_) => {}
        // `Export::warn_of_lost_coordinate_systems` covers this kind.
        NodeKind::CoordinateSystem(_) => {}
        kind => export.warn_of_unsupported_kind(kind),
    }
}
