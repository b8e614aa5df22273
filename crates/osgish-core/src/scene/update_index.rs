//! The index of the nodes that need the update traversal, which lets it skip still subgraphs.
//!
//! A node *needs updates* if it has an update callback, is a sequence, an animated joint or an auto
//! transform, or has a child that needs updates. OSG counts such children. We list them, so that a
//! group with one animated child among a million costs one step.

use std::collections::BTreeMap;

use slotmap::{DefaultKey, SecondaryMap};
use smallvec::SmallVec;

use super::{Link, NodeRef, Scene};
use crate::id::{NodeId, Serial};
use crate::node::{Node, NodeKind};

/// The nodes that need updates.
#[derive(Clone, Debug, Default)]
pub(super) struct UpdateIndex {
    /// An entry for each node that needs updates, with its links to the children that need them.
    children: SecondaryMap<DefaultKey, BTreeMap<Serial, NodeId>>,
    /// The node that was last borrowed for editing. The scene does not see that edit end, so it
    /// checks the node at the next such borrow or the next update.
    unchecked: Option<NodeId>,
    /// Whether the scene has been updated. Until then, a transform can be edited without a check,
    /// and the first update checks them all.
    pub(super) is_in_use: bool,
}

impl Scene {
    /// Notes that a node is about to be edited in a way that may start or stop its animation.
    #[inline]
    pub(crate) fn check_animation_later(&mut self, id: NodeId) {
        if let Some(previous) = self.update_index.unchecked.replace(id) {
            self.check_animation(previous);
        }
    }

    /// Returns the links from a node to those of its children that need updates, in child order.
    pub(crate) fn children_to_update(
        &mut self,
        id: NodeId,
    ) -> impl DoubleEndedIterator<Item = Link<NodeId>> {
        if !self.update_index.is_in_use {
            self.start_using_update_index();
        }
        if let Some(unchecked) = self.update_index.unchecked.take() {
            self.check_animation(unchecked);
        }
        let children = self.update_index.children.get(id.key).into_iter().flatten();
        let mut links: SmallVec<[_; 8]> =
            children.map(|(&serial, &to)| Link { to, serial }).collect();
        if let Some(slot) = self.slots.get(id.key)
            && slot.children.is_reordered()
        {
            links.sort_by_cached_key(|link| slot.children.index_of(link.serial));
        }
        links.into_iter()
    }

    #[cold]
    fn start_using_update_index(&mut self) {
        self.update_index.is_in_use = true;
        self.require_move_hooks();
        let transforms = self.nodes().filter(|node| node.has_matrix());
        let ids: Vec<NodeId> = transforms.map(NodeRef::id).collect();
        for id in ids {
            self.check_animation(id);
        }
    }

    /// Lists a new link if its child needs updates.
    pub(super) fn index_link(&mut self, parent: NodeId, child: Link<NodeId>) {
        if self.update_index.children.contains_key(child.to.key) {
            self.list_links(vec![(parent, child)]);
        }
    }

    /// Removes a link from the index.
    pub(super) fn unindex_link(&mut self, parent: NodeId, serial: Serial) {
        if let Some(children) = self.update_index.children.get_mut(parent.key)
            && children.remove(&serial).is_some()
        {
            self.check_animation(parent);
        }
    }

    /// Removes a node that is being freed from the index.
    pub(super) fn unindex_node(&mut self, id: NodeId) {
        self.update_index.children.remove(id.key);
    }

    /// Brings a node's entry up to date, and its ancestors' entries too if that changes anything.
    #[inline]
    pub(super) fn check_animation(&mut self, id: NodeId) {
        let Some(slot) = self.slots.get(id.key) else {
            return;
        };
        match (
            is_animated(&slot.node),
            self.update_index.children.contains_key(id.key),
        ) {
            (true, false) => {
                self.update_index.children.insert(id.key, BTreeMap::new());
                self.list_links(self.links_to(id).collect());
            }
            (false, true) => self.unlist_if_still(id),
            _ => {}
        }
    }

    /// Lists each pair of a parent and a link, and the links above each parent that was not listed.
    fn list_links(&mut self, mut links: Vec<(NodeId, Link<NodeId>)>) {
        while let Some((parent, child)) = links.pop() {
            if !self.update_index.children.contains_key(parent.key) {
                self.update_index
                    .children
                    .insert(parent.key, BTreeMap::new());
                links.extend(self.links_to(parent));
            }
            self.update_index.children[parent.key].insert(child.serial, child.to);
        }
    }

    /// Removes the entry of a node that no longer needs updates, and likewise for its ancestors.
    fn unlist_if_still(&mut self, id: NodeId) {
        let mut stack = vec![id];
        while let Some(id) = stack.pop() {
            let index = &mut self.update_index.children;
            let slot = &self.slots[id.key];
            if !index.get(id.key).is_some_and(BTreeMap::is_empty) || is_animated(&slot.node) {
                continue;
            }
            index.remove(id.key);
            for parent in slot.parents.iter() {
                if let Some(siblings) = index.get_mut(parent.to.key) {
                    siblings.remove(&parent.serial);
                    stack.push(parent.to);
                }
            }
        }
    }

    /// Returns each parent of a node, with its link to the node.
    fn links_to(&self, id: NodeId) -> impl Iterator<Item = (NodeId, Link<NodeId>)> {
        let parents = self.slots[id.key].parents.iter();
        parents.map(move |Link { to, serial }| (to, Link { to: id, serial }))
    }
}

/// Returns whether the update traversal has work to do at the node itself.
#[inline]
fn is_animated(node: &Node) -> bool {
    node.has_callbacks
        || node.is_joint_running
        || match &node.kind {
            NodeKind::Sequence(_) => true,
            NodeKind::Transform(transform) => {
                transform.auto().is_some() || transform.dof().is_some_and(|dof| dof.is_animated)
            }
            _ => false,
        }
}
