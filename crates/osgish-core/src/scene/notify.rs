//! The hooks through which each edit invalidates the scene's derived data.

use super::{Edit, Link, Scene};
use crate::id::NodeId;

impl Scene {
    /// Lists a node that has just been stored.
    #[inline]
    pub(super) fn node_added(&mut self, id: NodeId) {
        self.check_animation(id);
        let node = &self.slots[id.key].node;
        self.names.insert(&node.name, id);
        self.globes.check(id, &node.kind);
    }

    /// Invalidates what depends on which node is the root.
    pub(super) fn root_changed(&mut self) {
        self.cache.clear();
        self.globes.clear_search();
    }

    /// Invalidates what depends on a link that has just been added to both of its nodes.
    pub(super) fn link_added(&mut self, parent: NodeId, child: Link<NodeId>) {
        self.dirty_bounds(parent);
        self.record_edit(Edit::Linked { parent, child });
        self.dirty_skins(child.to);
        self.globes.dirty(child.to);
        self.index_link(parent, child);
    }

    /// Invalidates what depends on a link that has just been removed from both of its nodes.
    pub(super) fn link_removed(&mut self, parent: NodeId, child: Link<NodeId>) {
        self.dirty_bounds(parent);
        self.record_edit(Edit::Unlinked { parent, child });
        self.dirty_skins(child.to);
        self.globes.dirty(child.to);
        self.unindex_link(parent, child.serial);
    }

    /// Invalidates what depends on the kind of a node that has just been given another.
    pub(super) fn kind_changed(&mut self, id: NodeId) {
        self.dirty_bounds(id);
        self.slots[id.key].children.dirty_partial_spheres();
        self.dirty_skins(id);
        self.check_animation(id);
        self.globes.check(id, &self.slots[id.key].node.kind);

        // The TLAS flattens each kind in its own way, so it must drop the node and add it again.
        if id == self.root {
            self.root_changed();
        }
        let parents: Vec<Link<NodeId>> = self.slots[id.key].parents.iter().collect();
        for Link { to: parent, serial } in parents {
            let child = Link { to: id, serial };
            self.record_edit(Edit::Unlinked { parent, child });
            self.record_edit(Edit::Linked { parent, child });
        }
    }

    /// Invalidates what depends on nodes that have just been freed. No link may still lead to them.
    /// `survivors` are the children that had another parent when they lost a freed one.
    pub(super) fn nodes_freed(&mut self, ids: &[NodeId], survivors: &[NodeId]) {
        for &id in survivors {
            self.dirty_skins(id);
        }
        for &id in ids {
            self.dirty_skins(id);
            self.history.shapes.forget(id);
            self.unindex_node(id);
            self.globes.remove(id);
        }
    }
}
