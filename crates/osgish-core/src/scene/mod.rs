//! The scene graph's storage. [`Scene`] owns the nodes, [`NodeRef`] reads a node, and [`NodeMut`]
//! edits a node. `edit.rs` and `replace.rs` change the structure of the graph.
//!
//! Derived data, such as bounds and BVHs, is computed on first use and cached. Every edit needs
//! `&mut Scene`, and keeps that data valid by calling whichever of these methods apply:
//!
//! - [`Scene::dirty_bounds`] clears the cached bounds of the node and its ancestors (`bounds.rs`).
//! - [`Scene::record_edit`] or [`Scene::record_move`] adds the edit to a journal (`cache.rs`). The
//!   next query uses the journal to patch the TLAS, which is the BVH over the scene's instances.
//! - [`Scene::record_matrix`] saves a transform's old matrix, so that a character on a moving
//!   platform can find what has moved (`history.rs`). [`Scene::record_shape`] does the same for a
//!   drawable (`old_shapes.rs`).
//! - [`Scene::dirty_skins`] clears the poses of the meshes that follow a joint (`skins.rs`).
//! - [`Scene::check_animation`] keeps the list of the nodes that need updates (`update_index.rs`).
//! - `Globes::dirty` forgets which globe gives the scene its up direction (`globe.rs`).
//!
//! The hooks in `notify.rs` call these methods for the edits that change links. `moves.rs` skips
//! them for a move that only the TLAS depends on.

mod accessors;
mod behavior;
mod bounds;
mod cache;
mod changes;
mod edit;
mod globe;
mod history;
mod link_blocks;
mod links;
mod moves;
mod names;
mod node_mut;
mod node_ref;
mod notify;
mod old_shapes;
mod partial_bounds;
mod replace;
mod skins;
mod update_index;

use std::sync::OnceLock;

use slotmap::{DefaultKey, SlotMap};

use bounds::Bounds;
pub use cache::{Edit, Journal, SceneCache};
pub use globe::Globe;
use globe::Globes;
pub use history::Checkpoint;
use history::History;
pub use links::{Link, Links};
use names::NameIndex;
pub use node_mut::NodeMut;
pub use node_ref::{NodeRef, with_ancestors};
pub use old_shapes::MovingTriangle;
use skins::SkinDependents;
use update_index::UpdateIndex;

use crate::error::SceneError;
use crate::id::{NodeId, Serial};
use crate::node::{Group, Node};

/// A scene graph: a directed acyclic graph of nodes, with one root.
///
/// A node may have several parents. Each path from the root to a node is an *instance* of that
/// node. Bounds and BVHs are updated automatically after every edit, so there is no `dirtyBound` to
/// call.
///
/// After an edit, the next query takes extra time in proportion to the number of instances that the
/// edit affected. A new root, or a new kind for the root, affects them all.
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
    globes: Globes,
    history: History,
    names: NameIndex,
    skin_dependents: SkinDependents,
    update_index: UpdateIndex,
    /// The time of the latest update, in seconds.
    pub(crate) time: f64,
}

/// A node together with its links and cached bounds.
///
/// The field order is fixed for cache locality. Moving a transform touches only `node.kind`, `id`
/// and `bounds`, and this order makes them adjacent in memory.
#[derive(Clone, Debug)]
#[repr(C)]
struct Slot {
    parents: Links<NodeId>,
    children: Links<NodeId>,
    node: Node,
    id: NodeId,
    /// The cached bounds. If they are set, so are the bounds of all the node's children.
    bounds: OnceLock<Box<Bounds>>,
}

impl Scene {
    /// Creates a scene whose root is an empty group.
    pub fn new() -> Self {
        Self::with_root(Group::new())
    }

    /// Creates a scene that contains only `root`.
    pub fn with_root(root: impl Into<Node>) -> Self {
        let mut slots = SlotMap::new();
        let root = Slot::insert(&mut slots, root.into());
        let mut scene = Self {
            slots,
            root,
            cache: SceneCache::default(),
            globes: Globes::default(),
            history: History::default(),
            names: NameIndex::default(),
            skin_dependents: SkinDependents::default(),
            update_index: UpdateIndex::default(),
            time: 0.0,
        };
        scene.node_added(root);
        scene
    }

    /// Returns the id of the root, where queries and traversals start.
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// Returns the root for reading.
    #[inline]
    pub fn root_node(&self) -> NodeRef<'_> {
        self.expect_node(self.root)
    }

    /// Returns the number of nodes in the scene, including nodes that are not attached to the root.
    pub fn node_count(&self) -> usize {
        self.slots.len()
    }

    /// Returns every node in the scene, in no particular order, including nodes that are not
    /// attached to the root. For the attached nodes alone, use the root's
    /// [`descendants`](NodeRef::descendants).
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeRef<'_>> + Clone {
        self.slots
            .values()
            .map(|slot| NodeRef { scene: self, slot })
    }

    /// Returns a node for reading.
    ///
    /// # Errors
    /// Fails if the node has been removed or belongs to another scene.
    #[inline]
    pub fn node(&self, id: NodeId) -> Result<NodeRef<'_>, SceneError> {
        match self.slots.get(id.key) {
            Some(slot) if slot.id.serial == id.serial => Ok(NodeRef { scene: self, slot }),
            _ => Err(SceneError::UnknownNode { id }),
        }
    }

    /// Returns a node for editing.
    ///
    /// # Errors
    /// Fails if the node has been removed or belongs to another scene.
    #[inline]
    pub fn node_mut(&mut self, id: NodeId) -> Result<NodeMut<'_>, SceneError> {
        self.node(id)?;
        Ok(NodeMut { scene: self, id })
    }

    /// Returns a node that is known to be in the scene, such as the target of a link.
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
    /// Stores a node without links, and returns its new id.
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
