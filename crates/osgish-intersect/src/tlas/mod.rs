//! The index over a scene's instances: every path from the root, flattened under one tree.
//!
//! A tree for each group would fail where groups are by type and not by place.
//!
//! The index only culls. It holds every child whatever its mask, switch or level, and a candidate
//! with such a *gate* on its path is put to the live scene. One index thus serves all queries.

mod chain;
mod filter;
mod hit_buffer;
mod interleaved;
mod options;
mod packet;
mod refit;
mod shape;
#[cfg(test)]
mod tests;
mod traverse;
mod update;

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::ops;
use std::sync::OnceLock;

use nalgebra::Matrix4;
use osgish_core::internal::{Link, Links, PathKey};
use osgish_core::{Geometry, NodeId, NodeKind, NodeRef, Scene};
use slotmap::{DefaultKey, SecondaryMap};
use smallvec::SmallVec;

pub(crate) use hit_buffer::HitBuffer;
pub(crate) use options::{EyeSource, NodeFilter, QueryOptions};
pub(crate) use traverse::QueryContext;

use crate::blas::Instance;
use crate::bvh::DynamicBvh;

#[derive(Debug)]
pub(crate) struct Tlas {
    /// The tree's leaves are among these.
    entries: Vec<TlasEntry>,
    free_list: Vec<EntryId>,
    /// By their head.
    entries_by_head: SecondaryMap<DefaultKey, SmallVec<[EntryId; 2]>>,
    bvh: DynamicBvh,
    /// The paths that were left to the walk because the scene has too many.
    unflattened: Vec<EntryId>,
    /// The paths that no box leads to: to cameras, and to unloaded externals that have no bound.
    unbounded: BTreeSet<EntryId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EntryId(NonZeroU32);

/// One way from the root to a node, its *head*, and on down the [`chain`] from there if that
/// ends at a drawable. Four cache lines, of which a move touches the last two.
#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct TlasEntry {
    /// Worked out when a segment first comes near.
    instance: OnceLock<Option<Instance>>,
    path_key: PathKey,
    /// The longest start of this path at which a traversal may be refused.
    nearest_condition: Option<EntryId>,
    /// Where it is among the paths to its head.
    index_in_head_list: u32,
    /// `None` if the path goes no further.
    branch: Option<Box<Branch>>,
    /// `None` for a billboard's drawable, which each query must place for its own eye,
    /// for an unloaded external and for a subgraph.
    geometry: Option<Geometry>,
    head: NodeId,
    parent: Option<Link<EntryId>>,
    /// Whether the rest is out of date: during a patch, or for good if the path is spare.
    is_dirty: bool,
}

const _: () = assert!(size_of::<TlasEntry>() <= 256);

#[derive(Debug)]
struct Branch {
    child_policy: ChildPolicy,
    children: Links<EntryId>,
    /// From the node to the world, without the turn of a billboard.
    matrix: Matrix4<f64>,
}

/// What a node does to its children that depends on the query.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ChildPolicy {
    All,
    Selective,
    Billboard,
}

impl Tlas {
    /// The scene's index, brought up to date.
    #[inline]
    pub(crate) fn get_or_update(scene: &Scene) -> &Self {
        let budget = || update::entry_budget(scene);
        scene.cache().get_or_update(
            || Self::build(scene, budget()),
            |tlas, edits| tlas.apply_edits(scene, edits, budget()),
        )
    }

    /// The path's parent, its world matrix, and which of its children the head is
    /// if it is of a kind that cares.
    fn parent(
        &self,
        scene: &Scene,
        entry: &TlasEntry,
    ) -> Option<(&TlasEntry, &Matrix4<f64>, usize)> {
        let link = entry.parent?;
        let parent = &self[link.to];
        let child = parent.head(scene).child_links().index_of(link.serial)?;
        Some((parent, &parent.branch.as_ref()?.matrix, child))
    }
}

impl ops::Index<EntryId> for Tlas {
    type Output = TlasEntry;

    #[inline]
    fn index(&self, id: EntryId) -> &TlasEntry {
        &self.entries[id.index()]
    }
}

impl ops::IndexMut<EntryId> for Tlas {
    #[inline]
    fn index_mut(&mut self, id: EntryId) -> &mut TlasEntry {
        &mut self.entries[id.index()]
    }
}

impl TlasEntry {
    /// Returns whether it was fresh until now.
    #[inline]
    fn mark_dirty(&mut self) -> bool {
        if self.instance.get().is_some() {
            self.instance.take();
        }
        !std::mem::replace(&mut self.is_dirty, true)
    }

    #[inline]
    fn head<'a>(&self, scene: &'a Scene) -> NodeRef<'a> {
        let node = scene.node(self.head);
        node.expect("a path goes when a link of it does")
    }
}

impl EntryId {
    fn from_index(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl ChildPolicy {
    #[inline]
    fn from_node(node: NodeRef<'_>) -> Self {
        match node.kind() {
            NodeKind::Billboard(_) => Self::Billboard,
            _ if node.selects_children() => Self::Selective,
            _ => Self::All,
        }
    }
}
