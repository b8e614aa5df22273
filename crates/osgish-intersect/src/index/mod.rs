//! The index over a scene's instances: every path from the root, flattened under one tree.
//!
//! A tree for each group would fail where groups are by type and not by place.
//!
//! The index only culls. It holds every child whatever its mask, switch or level, and a candidate
//! with such a *gate* on its path is put to the live scene. One index thus serves all queries.

mod build;
mod search;

use std::collections::HashMap;
use std::ops::Range;

use nalgebra::Matrix4;
use osgish_core::internal::PathKey;
use osgish_core::{NodeId, NodeRef, Scene};
use smallvec::SmallVec;

use crate::bvh::MovingBvh;
use crate::instance::Instance;

#[derive(Debug)]
pub(crate) struct Index {
    /// Breadth first, so that a parent comes before its children and siblings lie together.
    paths: Vec<Path>,
    paths_to: HashMap<NodeId, SmallVec<[usize; 1]>>,
    entries: Vec<Entry>,
    tree: MovingBvh,
    /// Whether the scene had too many paths, so that some entries are whole subgraphs.
    is_truncated: bool,
}

/// One way from the root to a node.
#[derive(Debug)]
struct Path {
    key: PathKey,
    parent: Option<usize>,
    /// Which of its parent's children the node is.
    child: usize,
    children: Range<usize>,
    /// From the node to the world, without the turn of a billboard.
    matrix: Matrix4<f64>,
    /// The longest start of this path whose last node a traversal may refuse.
    gate: Option<usize>,
    entry: Option<usize>,
}

/// What the tree holds: a path that goes no further.
#[derive(Debug)]
struct Entry {
    target: Target,
    path: usize,
    /// That path's gate, kept here so that a miss need not fetch the path.
    gate: Option<usize>,
}

#[derive(Debug)]
enum Target {
    /// Nothing that can be hit, as things stand.
    Nothing,
    Fixed(Instance),
    /// A billboard's drawable, which each query must place for its own eye.
    FacingEye,
    /// A subgraph that is left to the walk.
    Subgraph,
}

impl Index {
    /// The scene's index, brought up to date.
    #[inline]
    pub(crate) fn of(scene: &Scene) -> &Self {
        scene
            .cache()
            .get_or_update(|old: Option<Self>, changed| match old {
                Some(old) => old.patch(scene, changed),
                None => Self::build(scene),
            })
    }
}

impl Path {
    fn node<'a>(&self, scene: &'a Scene) -> NodeRef<'a> {
        scene
            .node(self.key.bottom())
            .expect("the index is dropped when a link is undone")
    }
}
