use std::collections::HashMap;

use crate::id::NodeId;
use crate::node::Node;
use crate::scene::{NodeRef, Scene};
use crate::traversal::Traversal;
use crate::visit::{Visit, Visitor};

/// The nodes that a deep copy made.
#[derive(Clone, Debug)]
#[doc(alias = "CopyOp")]
pub struct Copies {
    top: NodeId,
    by_original: HashMap<NodeId, NodeId>,
}

impl Copies {
    /// The copy of the node that was asked for.
    pub fn top(&self) -> NodeId {
        self.top
    }

    /// The copy of any node at or below that one.
    pub fn of(&self, original: NodeId) -> Option<NodeId> {
        self.by_original.get(&original).copied()
    }
}

/// A subgraph apart from its scene: each node with its id and its children's, after those children.
pub(crate) struct SubgraphCopy(Vec<(NodeId, Node, Vec<NodeId>)>);

impl SubgraphCopy {
    pub(crate) fn new(top: NodeRef<'_>) -> Self {
        let mut blueprint = Self(Vec::new());
        top.accept(&mut blueprint);
        blueprint
    }

    pub(crate) fn build(self, scene: &mut Scene) -> Copies {
        let (mut by_original, mut top) = (HashMap::with_capacity(self.0.len()), scene.root());
        for (original, node, children) in self.0 {
            top = scene.insert(node);
            by_original.insert(original, top);
            for child in children {
                let linked = scene.link(top, by_original[&child]);
                linked.expect("the original has the same link");
            }
        }
        Copies { top, by_original }
    }
}

impl Visitor for SubgraphCopy {
    fn traversal(&self) -> Traversal {
        Traversal::every_node()
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        let node = visit.node();
        let children = node.children().map(NodeRef::id).collect();
        self.0.push((node.id(), node.to_node(), children));
    }
}
