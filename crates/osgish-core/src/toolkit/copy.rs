//! Deep copies of subgraphs, within one scene or between scenes.

use std::collections::HashMap;

use crate::id::NodeId;
use crate::node::Node;
use crate::scene::{NodeRef, Scene};
use crate::traversal::Traversal;
use crate::visit::{Visit, Visitor};

/// The result of a deep copy, which maps each original node to its copy.
///
/// ```
/// # use osgish_core::{Group, Scene};
/// let mut scene = Scene::new();
/// let car = scene.add(scene.root(), Group::new())?;
/// let wheel = scene.add(car, Group::new())?;
///
/// let copies = scene.deep_copy(car)?;
/// let first_child = scene.node(copies.top())?.child(0).map(|child| child.id());
/// assert_eq!(first_child, copies.of(wheel));
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "CopyOp")]
pub struct Copies {
    top: NodeId,
    by_original: HashMap<NodeId, NodeId>,
}

impl Copies {
    /// Returns the copy of the subgraph's top node.
    pub fn top(&self) -> NodeId {
        self.top
    }

    /// Returns the copy of `original`, or `None` if that node was not in the copied subgraph.
    pub fn of(&self, original: NodeId) -> Option<NodeId> {
        self.by_original.get(&original).copied()
    }
}

/// A subgraph's copied nodes, before they are added to a scene. Children are listed before their
/// parents.
pub(crate) struct SubgraphCopy {
    nodes: Vec<CopiedNode>,
    /// The time of the original's scene.
    time: f64,
}

struct CopiedNode {
    original: NodeId,
    node: Node,
    /// The ids of the original's children.
    children: Vec<NodeId>,
}

impl SubgraphCopy {
    pub(crate) fn new(top: NodeRef<'_>) -> Self {
        let mut subgraph = Self {
            nodes: Vec::new(),
            time: top.scene().time(),
        };
        top.accept(&mut subgraph);
        subgraph
    }

    /// Adds the copied nodes to `scene`. The top node is left without a parent.
    pub(crate) fn build(self, scene: &mut Scene) -> Copies {
        let mut by_original = HashMap::with_capacity(self.nodes.len());
        // The top node is listed last, so the loop leaves its copy in `top`.
        let mut top = scene.root();
        for copied in self.nodes {
            top = scene.insert(copied.node);
            by_original.insert(copied.original, top);
            for child in copied.children {
                scene
                    .link(top, by_original[&child])
                    .expect("the link was valid in the original subgraph");
            }
        }

        // Make the copied skins and clips refer to the copied nodes, and to this scene's clock.
        let time_shift = scene.time() - self.time;
        let new_id = |id| by_original.get(&id).copied().unwrap_or(id);
        for &copy in by_original.values() {
            let mut node = scene.node_mut(copy).expect("the copy was just added");
            node.remap_nodes(&new_id);
            node.shift_time(time_shift);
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
        self.nodes.push(CopiedNode {
            original: node.id(),
            node: node.to_node(),
            children: node.children().map(NodeRef::id).collect(),
        });
    }
}
