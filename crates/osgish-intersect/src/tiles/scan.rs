//! Scans a tile (the part of a scene that one file holds) for its references to other tiles.

use osgish_core::internal::with_ancestors;
use osgish_core::{BoundingBox, Flow, NodeKind, NodeRef, Traversal};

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
        let is_tile_ref = |node: &NodeRef<'_>| node.is_unloaded() || is_paged(*node);
        let nodes = tile.scene().root_node().descendants();
        let refs_and_ancestors = with_ancestors(nodes.filter(is_tile_ref));

        let mut scan = Self::default();
        let mut unloaded_count = 0;
        tile.scene().visit(traversal, |visit| {
            let node = visit.node();
            if !tile.passes_filter(node) {
                return Flow::Prune;
            }
            if !refs_and_ancestors.contains(&node.id()) {
                let bounds = scan.own_bounds.into_iter().chain(visit.world_box());
                scan.own_bounds = bounds.reduce(BoundingBox::union);
                return Flow::Prune;
            }
            let external = match node.kind() {
                NodeKind::External(external) if is_tile_ref(&node) => external,
                _ => return Flow::Continue,
            };

            unloaded_count += usize::from(node.is_unloaded());
            if !node.is_unloaded() || unloaded_count < MAX_UNLOADED_REFS {
                scan.tile_refs.push(TileRef::new(visit, external, path));
            } else if unloaded_count == MAX_UNLOADED_REFS {
                let tile_ref = TileRef::new(visit, external, path);
                scan.tile_refs.push(tile_ref.without_bounds());
            }
            Flow::Prune
        });
        scan
    }
}
