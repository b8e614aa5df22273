//! The graph itself. Read [`Scene`] here, then `edit.rs`.
//!
//! Reading takes `&Scene` and fills caches; editing takes `&mut Scene` and empties them.

mod accessors;
mod behavior;
mod bounds;
#[doc(hidden)]
mod cache;
mod edit;
mod history;
#[doc(hidden)]
mod links;
mod node_mut;
mod node_ref;

use std::sync::OnceLock;

use slotmap::{DefaultKey, SlotMap};

use bounds::Bounds;
pub use cache::{Edit, SceneCache};
pub use history::Checkpoint;
use history::History;
pub use links::{Link, Links};
pub use node_mut::NodeMut;
pub use node_ref::{NodeRef, with_ancestors};

use crate::error::SceneError;
use crate::id::{NodeId, Serial};
use crate::node::{Group, Node};

/// A directed acyclic graph of nodes, with a root.
///
/// A node may have several parents; each path to it from the root is an *instance*.
/// Bounds and search trees follow every edit by themselves, so there is nothing to dirty or update.
/// An edit costs the next query time in proportion to the instances that it touched.
///
/// ```
/// # use osgish_core::{Geometry, Scene, Transform};
/// let sail = Geometry::new([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 3.0]], [[0, 1, 2]])?;
///
/// let mut scene = Scene::new();
/// let boat = scene.insert(sail);
/// for x in [-5.0, 5.0] {
///     let berth = scene.add(scene.root(), Transform::from_translation([x, 0.0, 0.0]))?;
///     scene.link(berth, boat)?;
/// }
/// assert_eq!(scene.node(boat)?.parents().len(), 2);
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    slots: SlotMap<DefaultKey, Slot>,
    root: NodeId,
    cache: SceneCache,
    history: History,
}

/// What a move touches lies together: the node's kind and all after it.
#[derive(Clone, Debug)]
#[repr(C)]
struct Slot {
    parents: Links<NodeId>,
    /// Without holes if the node keeps something for each child.
    children: Links<NodeId>,
    node: Node,
    id: NodeId,
    /// Filled only if those of all its children are.
    bounds: OnceLock<Box<Bounds>>,
}

impl Scene {
    /// A scene whose root is an empty group.
    pub fn new() -> Self {
        Self::with_root(Group::new())
    }

    /// A scene of one node.
    pub fn with_root(root: impl Into<Node>) -> Self {
        let mut slots = SlotMap::new();
        let root = Slot::insert(&mut slots, root.into());
        Self {
            slots,
            root,
            cache: SceneCache::default(),
            history: History::default(),
        }
    }

    /// The id of the node at which queries and visits start.
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// The root, to read.
    #[inline]
    pub fn root_node(&self) -> NodeRef<'_> {
        self.expect_node(self.root)
    }

    /// How many nodes the scene owns, detached ones included.
    pub fn node_count(&self) -> usize {
        self.slots.len()
    }

    /// A node, to read.
    ///
    /// # Errors
    /// If the id is stale or of another scene.
    #[inline]
    pub fn node(&self, id: NodeId) -> Result<NodeRef<'_>, SceneError> {
        match self.slots.get(id.key) {
            Some(slot) if slot.id == id => Ok(NodeRef { scene: self, slot }),
            _ => Err(SceneError::UnknownNode { id }),
        }
    }

    /// A node, to edit.
    ///
    /// # Errors
    /// If the id is stale or of another scene.
    #[inline]
    pub fn node_mut(&mut self, id: NodeId) -> Result<NodeMut<'_>, SceneError> {
        self.node(id)?;
        Ok(NodeMut { scene: self, id })
    }

    #[doc(hidden)]
    #[inline]
    pub fn cache(&self) -> &SceneCache {
        &self.cache
    }

    /// A node that is known to be there, such as the far end of a link.
    #[inline]
    pub(crate) fn expect_node(&self, id: NodeId) -> NodeRef<'_> {
        NodeRef {
            scene: self,
            slot: &self.slots[id.key],
        }
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Slot {
    fn insert(slots: &mut SlotMap<DefaultKey, Self>, node: Node) -> NodeId {
        let serial = Serial::new();
        let key = slots.insert_with_key(|key| Self {
            id: NodeId { key, serial },
            node,
            parents: Links::default(),
            children: Links::default(),
            bounds: OnceLock::new(),
        });
        NodeId { key, serial }
    }
}
