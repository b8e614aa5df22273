//! Scans a tile (the part of a scene that one file holds) for its references to other tiles.

use std::collections::HashSet;

use nalgebra::Matrix4;
use osgish_core::internal::{FnVisitor, PathKey, resume_walk, with_ancestors};
use osgish_core::{BoundingBox, Flow, NodeId, NodeKind, NodeRef, Scene, Traversal, Visit};

use super::{TilePath, TileRef};
use crate::query::Query;

/// The maximum number of references to unloaded files that one scan lists.
///
/// Shared subgraphs can give a missing file a huge number of instances. The reference that brings
/// the count to this limit is listed without bounds, so no query can cull it. That reference stands
/// in for all the instances that are left out.
const MAX_UNLOADED_REFS: usize = 100_000;

/// The references in one tile, and the bounds of the tile's own content.
#[derive(Debug, Default)]
pub struct TileScan {
    /// The references to other tiles, in traversal order.
    pub tile_refs: Vec<TileRef>,
    /// The world-space AABB of everything in the tile except those references.
    pub own_bounds: Option<BoundingBox>,
    unloaded_count: usize,
}

impl TileScan {
    /// Scans a tile. `path` leads from the root of the whole scene to that tile.
    ///
    /// An external node is a link to another file. It counts as a tile reference if that file is
    /// not loaded, or if `is_paged` returns true for the node.
    pub fn new(
        tile: &Query<'_>,
        traversal: Traversal,
        path: &TilePath,
        is_paged: impl Fn(NodeRef<'_>) -> bool,
    ) -> Self {
        let refs_and_ancestors = refs_and_ancestors(tile.scene(), &is_paged);
        let mut scan = Self::default();
        tile.scene().visit(traversal, |visit| {
            let node = visit.node();
            if !tile.accepts_visit(visit) {
                return Flow::Prune;
            }
            if !refs_and_ancestors.contains(&node.id()) {
                let bounds = scan.own_bounds.into_iter().chain(visit.world_box());
                scan.own_bounds = bounds.reduce(BoundingBox::union);
                return Flow::Prune;
            }
            scan.add_if_ref(visit, path, &is_paged)
        });
        scan
    }

    /// Lists the visited node if it is a tile reference, and returns how the walk goes on.
    fn add_if_ref(
        &mut self,
        visit: &Visit<'_>,
        path: &TilePath,
        is_paged: impl Fn(NodeRef<'_>) -> bool,
    ) -> Flow {
        let node = visit.node();
        let external = match node.kind() {
            NodeKind::External(external) if node.is_unloaded() || is_paged(node) => external,
            _ => return Flow::Continue,
        };

        self.unloaded_count += usize::from(node.is_unloaded());
        if !node.is_unloaded() || self.unloaded_count < MAX_UNLOADED_REFS {
            self.tile_refs.push(TileRef::new(visit, external, path));
        } else if self.unloaded_count == MAX_UNLOADED_REFS {
            let tile_ref = TileRef::new(visit, external, path);
            self.tile_refs.push(tile_ref.without_bounds());
        }
        Flow::Prune
    }
}

/// The places in a tile where moving nodes carry references to other tiles. Those references can be
/// scanned again without a walk through the rest of the tile.
#[derive(Debug)]
pub struct MovingRefs {
    /// The highest moving nodes above the references, each with the world matrix that it inherits.
    starts: Vec<(PathKey, Matrix4<f64>)>,
    refs_and_ancestors: HashSet<NodeId>,
    is_paged: fn(NodeRef<'_>) -> bool,
}

impl MovingRefs {
    /// Finds the references at or below the nodes for which `is_mover` returns true. The result
    /// holds for as long as no other node is edited. `is_paged` is as in [`TileScan::new`].
    pub fn new(
        scene: &Scene,
        is_mover: impl Fn(NodeId) -> bool,
        is_paged: fn(NodeRef<'_>) -> bool,
    ) -> Self {
        let refs_and_ancestors = refs_and_ancestors(scene, is_paged);
        let mut starts = Vec::new();
        scene.visit(Traversal::default(), |visit| {
            let id = visit.node().id();
            if !refs_and_ancestors.contains(&id) {
                return Flow::Prune;
            }
            if !is_mover(id) {
                return Flow::Continue;
            }
            starts.push((visit.path_key(), visit.inherited_matrix()));
            Flow::Prune
        });
        Self {
            starts,
            refs_and_ancestors,
            is_paged,
        }
    }

    /// Returns the references that are now active, where they now are.
    pub fn scan(&self, scene: &Scene, path: &TilePath) -> Vec<TileRef> {
        let mut scan = TileScan::default();
        let mut visitor = FnVisitor(Traversal::default(), |visit: &Visit<'_>| {
            if !self.refs_and_ancestors.contains(&visit.node().id()) {
                return Flow::Prune;
            }
            scan.add_if_ref(visit, path, self.is_paged)
        });
        for (start, matrix) in &self.starts {
            resume_walk(scene, start.clone(), *matrix, &mut visitor);
        }
        scan.tile_refs
    }
}

fn refs_and_ancestors(scene: &Scene, is_paged: impl Fn(NodeRef<'_>) -> bool) -> HashSet<NodeId> {
    let nodes = scene.root_node().descendants();
    with_ancestors(nodes.filter(|&node| node.is_unloaded() || is_paged(node)))
}
