//! The hooks through which each edit invalidates the scene's derived data.

use super::{Edit, Link, Scene};
use crate::id::NodeId;

impl Scene {
    /// Invalidates what depends on a link that has just been added to both of its nodes.
    pub(super) fn link_added(&mut self, parent: NodeId, child: Link<NodeId>) {
        self.dirty_bounds(parent);
        self.record_edit(Edit::Linked { parent, child });
        self.dirty_skins(child.to);
        self.index_link(parent, child);
    }

    /// Invalidates what depends on a link that has just been removed from both of its nodes.
    pub(super) fn link_removed(&mut self, parent: NodeId, child: Link<NodeId>) {
        self.dirty_bounds(parent);
        self.record_edit(Edit::Unlinked { parent, child });
        self.dirty_skins(child.to);
        self.unindex_link(parent, child.serial);
    }

    /// Invalidates what depends on nodes that have just been freed. No link may still lead to them.
    pub(super) fn nodes_freed(&mut self, ids: &[NodeId]) {
        for &id in ids {
            self.dirty_skins(id);
            self.unindex_node(id);
        }
    }
}
