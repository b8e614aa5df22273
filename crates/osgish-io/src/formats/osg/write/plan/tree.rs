//! A depth-first spanning tree of the scene graph, for questions about ancestors.

use std::collections::HashMap;
use std::iter;

use osgish_core::{NodeId, NodeRef};

/// The nodes below a root, each under the parent through which it is first reached.
pub(super) struct SpanningTree<'a> {
    /// The nodes in preorder, so that each subtree is a range.
    entries: Vec<Entry<'a>>,
    indices: HashMap<NodeId, usize>,
}

struct Entry<'a> {
    node: NodeRef<'a>,
    parent: Option<usize>,
    /// The index of the last node in this node's subtree.
    last: usize,
}

impl<'a> SpanningTree<'a> {
    pub(super) fn new(root: NodeRef<'a>) -> Self {
        let mut entries = Vec::new();
        let mut indices = HashMap::new();
        let mut stack = vec![(root, None)];
        while let Some((node, parent)) = stack.pop() {
            let index = entries.len();
            if *indices.entry(node.id()).or_insert(index) == index {
                let last = index;
                entries.push(Entry { node, parent, last });
                stack.extend(node.children().rev().map(|child| (child, Some(index))));
            }
        }
        for index in (0..entries.len()).rev() {
            if let Some(parent) = entries[index].parent {
                entries[parent].last = entries[parent].last.max(entries[index].last);
            }
        }
        Self { entries, indices }
    }

    /// Returns the nodes, with parents before their children.
    pub(super) fn nodes(&self) -> impl Iterator<Item = NodeRef<'a>> {
        self.entries.iter().map(|entry| entry.node)
    }

    /// Returns the node with this id, if it is in the tree.
    pub(super) fn get(&self, id: NodeId) -> Option<NodeRef<'a>> {
        Some(self.entries[*self.indices.get(&id)?].node)
    }

    /// Returns the position in [`nodes`](Self::nodes) of a node that is in the tree.
    pub(super) fn index(&self, node: NodeRef<'_>) -> usize {
        self.indices[&node.id()]
    }

    pub(super) fn parent(&self, node: NodeRef<'_>) -> Option<NodeRef<'a>> {
        Some(self.entries[self.entries[self.index(node)].parent?].node)
    }

    /// Returns a node and then its ancestors.
    pub(super) fn path_up(&self, node: NodeRef<'a>) -> impl Iterator<Item = NodeRef<'a>> {
        iter::successors(Some(node), |&node| self.parent(node))
    }

    /// Returns the lowest node that is at or above both `a` and `b`. The search climbs from `a`.
    pub(super) fn common_ancestor(&self, a: NodeRef<'a>, b: NodeRef<'_>) -> NodeRef<'a> {
        let inner = self.index(b);
        let contains_b = |node: &NodeRef<'_>| {
            let index = self.index(*node);
            (index..=self.entries[index].last).contains(&inner)
        };
        let found = self.path_up(a).find(contains_b);
        found.expect("the root is above every node")
    }
}
