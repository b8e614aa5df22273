//! Finding a node by its name, through an index that the first search builds.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;

use super::{NodeRef, Scene};
use crate::id::{NodeId, Serial};

/// The named nodes, by the hash of their name and then by age. Until a search has built the index,
/// edits need not maintain it.
#[derive(Clone, Debug, Default)]
pub(super) struct NameIndex {
    hasher: RandomState,
    nodes: OnceLock<BTreeMap<(u64, Serial), NodeId>>,
}

impl NameIndex {
    #[inline]
    pub(super) fn insert(&mut self, name: &str, id: NodeId) {
        if let Some(nodes) = self.nodes.get_mut()
            && !name.is_empty()
        {
            nodes.insert((self.hasher.hash_one(name), id.serial), id);
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, name: &str, id: NodeId) {
        if let Some(nodes) = self.nodes.get_mut()
            && !name.is_empty()
        {
            nodes.remove(&(self.hasher.hash_one(name), id.serial));
        }
    }
}

impl Scene {
    /// Returns the first node with the given name, in depth-first order from the root.
    ///
    /// The first call indexes the scene's names. Later calls look only at the nodes that have the
    /// name, and at their ancestors.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        let root = self.root_node();
        let has_name = |node: &NodeRef<'_>| node.name() == Some(name);
        let mut named = self.nodes_named(name).peekable();
        let first = named.next()?;
        if named.peek().is_none() {
            return self
                .is_ancestor_or_self(self.root, first.id())
                .then(|| first.id());
        }

        // Climb from the named nodes, and note each ancestor's first child that leads to one. A
        // common name makes that a long climb but a short search from the root, so do both at once.
        let mut from_root = root.descendants();
        let mut first_steps: HashMap<NodeId, (Option<usize>, NodeRef<'_>)> = HashMap::new();
        let mut stack = vec![first];
        while let Some(child) = stack.pop().or_else(|| named.next()) {
            for link in child.parent_links().iter() {
                match from_root.next() {
                    Some(node) if !has_name(&node) => {}
                    found => return found.map(NodeRef::id),
                }
                let parent = self.expect_node(link.to);
                let index = parent.child_links().index_of(link.serial);
                let step = first_steps.entry(link.to).or_insert_with(|| {
                    stack.push(parent);
                    (index, child)
                });
                if index < step.0 {
                    *step = (index, child);
                }
            }
        }

        let mut node = root;
        while !has_name(&node) {
            (_, node) = *first_steps.get(&node.id())?;
        }
        Some(node.id())
    }

    /// Returns the nodes that have the given name, attached or not.
    fn nodes_named(&self, name: &str) -> impl Iterator<Item = NodeRef<'_>> {
        let NameIndex { hasher, nodes } = &self.names;
        let nodes = nodes.get_or_init(|| {
            let entry = |node: NodeRef<'_>| {
                let id = node.id();
                Some(((hasher.hash_one(node.name()?), id.serial), id))
            };
            self.nodes().filter_map(entry).collect()
        });
        let hash = hasher.hash_one(name);
        nodes
            .range((hash, Serial::default())..=(hash, Serial(u64::MAX)))
            .map(|(_, &id)| self.expect_node(id))
            .filter(move |node| node.name() == Some(name))
    }
}
