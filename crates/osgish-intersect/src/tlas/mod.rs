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

pub(crate) use hit_buffer::Answers;
pub(crate) use options::{Eye, Filter, Scope};
pub(crate) use traverse::Inquiry;

use crate::blas::Instance;
use crate::bvh::MovingBvh;

#[derive(Debug)]
pub(crate) struct Index {
    /// The tree's leaves are among these.
    paths: Vec<Path>,
    spare_paths: Vec<PathId>,
    /// By their head.
    paths_to: SecondaryMap<DefaultKey, SmallVec<[PathId; 2]>>,
    tree: MovingBvh,
    /// The paths that were left to the walk because the scene has too many.
    subgraphs: Vec<PathId>,
    /// The paths that no box leads to: to cameras, and to unloaded externals that have no bound.
    unbounded: BTreeSet<PathId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PathId(NonZeroU32);

/// One way from the root to a node, its *head*, and on down the [`chain`] from there if that
/// ends at a drawable. Four cache lines, of which a move touches the last two.
#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct Path {
    /// Worked out when a segment first comes near.
    instance: OnceLock<Option<Instance>>,
    key: PathKey,
    /// The longest start of this path at which a traversal may be refused.
    gate: Option<PathId>,
    /// Where it is among the paths to its head.
    rank: u32,
    /// `None` if the path goes no further.
    branch: Option<Box<Branch>>,
    /// `None` for a billboard's drawable, which each query must place for its own eye,
    /// for an unloaded external and for a subgraph.
    geometry: Option<Geometry>,
    head: NodeId,
    parent: Option<Link<PathId>>,
    /// Whether the rest is out of date: during a patch, or for good if the path is spare.
    is_stale: bool,
}

const _: () = assert!(size_of::<Path>() <= 256);

#[derive(Debug)]
struct Branch {
    role: Role,
    children: Links<PathId>,
    /// From the node to the world, without the turn of a billboard.
    matrix: Matrix4<f64>,
}

/// What a node does to its children that depends on the query.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Plain,
    Selective,
    Billboard,
}

impl Index {
    /// The scene's index, brought up to date.
    #[inline]
    pub(crate) fn of(scene: &Scene) -> &Self {
        let budget = || update::path_budget(scene);
        scene.cache().get_or_update(
            || Self::build(scene, budget()),
            |index, edits| index.patch(scene, edits, budget()),
        )
    }

    /// The path's parent, its world matrix, and which of its children the head is
    /// if it is of a kind that cares.
    fn parent(&self, scene: &Scene, path: &Path) -> Option<(&Path, &Matrix4<f64>, usize)> {
        let link = path.parent?;
        let parent = &self[link.to];
        let child = parent.head(scene).child_links().index_of(link.serial)?;
        Some((parent, &parent.branch.as_ref()?.matrix, child))
    }
}

impl ops::Index<PathId> for Index {
    type Output = Path;

    #[inline]
    fn index(&self, id: PathId) -> &Path {
        &self.paths[id.index()]
    }
}

impl ops::IndexMut<PathId> for Index {
    #[inline]
    fn index_mut(&mut self, id: PathId) -> &mut Path {
        &mut self.paths[id.index()]
    }
}

impl Path {
    /// Returns whether it was fresh until now.
    #[inline]
    fn make_stale(&mut self) -> bool {
        if self.instance.get().is_some() {
            self.instance.take();
        }
        !std::mem::replace(&mut self.is_stale, true)
    }

    #[inline]
    fn head<'a>(&self, scene: &'a Scene) -> NodeRef<'a> {
        let node = scene.node(self.head);
        node.expect("a path goes when a link of it does")
    }
}

impl PathId {
    fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl Role {
    #[inline]
    fn of(node: NodeRef<'_>) -> Self {
        match node.kind() {
            NodeKind::Billboard(_) => Self::Billboard,
            _ if node.selects_children() => Self::Selective,
            _ => Self::Plain,
        }
    }
}
