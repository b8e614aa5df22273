//! A BVH that finds the tiles that each query in a batch may touch.
//!
//! A *tile* is a part of a paged scene that is loaded on demand from its own file. A *tile
//! reference* gives a tile's bounds, which are known before the tile is loaded.

use std::ops::Range;

use osgish_core::BoundingBox;

use super::{QueryBatch, TileRef};

/// A binary BVH over one tile's references to other tiles. Each node is split at the median along
/// the longest axis.
///
/// The nodes are implicit: each node is a range of `tile_refs`, and its children are the two halves
/// of that range.
#[derive(Debug, Default)]
pub struct TileBvh {
    tile_refs: Vec<TileRef>,
    /// The AABB of each inner node, stored at the index where the node's second half starts.
    node_bounds: Vec<Option<BoundingBox>>,
}

/// The way in which a traversal visits the two children of a [`TileBvh`] node.
#[derive(Clone, Copy, Debug)]
pub enum Schedule {
    /// Both children at once, if a thread is free.
    Parallel,
    /// The nearer child, and then the farther child.
    Sequential,
}

/// A callback that receives a tile reference, the queries that may touch the tile, and the tile's
/// fraction of the total work.
type VisitTile<'a> = dyn Fn(&TileRef, &[u32], f64) + Sync + 'a;

impl TileBvh {
    /// Builds the BVH over some tile references.
    pub fn new(tile_refs: Vec<TileRef>) -> Self {
        let count = tile_refs.len();
        let mut bvh = Self {
            tile_refs,
            node_bounds: vec![None; count],
        };
        bvh.build_node(0..count);
        bvh
    }

    /// Returns the tile references, in the order of the BVH's leaves.
    pub fn iter(&self) -> impl Iterator<Item = &TileRef> {
        self.tile_refs.iter()
    }

    /// Returns the AABB of all the tiles, or `None` if there are no tiles.
    pub fn bounds(&self) -> Option<BoundingBox> {
        self.bounds_of(&(0..self.tile_refs.len()))
    }

    /// Calls `visit` for each tile that any of the `candidates` may touch. The candidates are
    /// indices of queries in `batch`.
    ///
    /// `progress_share` is this traversal's fraction of the batch's work. The traversal divides it
    /// among the tiles, and reports a skipped tile's share as done. A visited tile's share is
    /// passed to `visit`, which must report it.
    pub fn traverse(
        &self,
        batch: &dyn QueryBatch,
        candidates: &[u32],
        progress_share: f64,
        schedule: &(dyn Fn() -> Schedule + Sync),
        visit: &VisitTile<'_>,
    ) {
        let traversal = BatchTraversal {
            bvh: self,
            batch,
            schedule,
            visit,
        };
        traversal.descend(0..self.tile_refs.len(), candidates, progress_share);
    }

    fn build_node(&mut self, range: Range<usize>) {
        if range.len() <= 1 {
            return;
        }
        let tile_refs = &mut self.tile_refs[range.clone()];
        let centers = tile_refs.iter().map(|tile_ref| tile_ref.region.center());
        let Some(center_bounds) = BoundingBox::around(centers) else {
            return;
        };

        let axis = center_bounds.half_size().imax();
        let key = |tile_ref: &TileRef| tile_ref.region.center()[axis];
        let [first, second] = halves(&range);
        tile_refs.select_nth_unstable_by(first.len(), |a, b| key(a).total_cmp(&key(b)));

        let regions = tile_refs.iter().map(|tile_ref| tile_ref.region);
        self.node_bounds[second.start] = regions.reduce(BoundingBox::union);
        self.build_node(first);
        self.build_node(second);
    }

    fn bounds_of(&self, range: &Range<usize>) -> Option<BoundingBox> {
        match range.len() {
            0 => None,
            1 => Some(self.tile_refs[range.start].region),
            _ => self.node_bounds[halves(range)[1].start],
        }
    }
}

/// The arguments that stay the same throughout one call of [`TileBvh::traverse`].
struct BatchTraversal<'a> {
    bvh: &'a TileBvh,
    batch: &'a dyn QueryBatch,
    schedule: &'a (dyn Fn() -> Schedule + Sync),
    visit: &'a VisitTile<'a>,
}

impl BatchTraversal<'_> {
    fn descend(&self, range: Range<usize>, candidates: &[u32], progress_share: f64) {
        let Self { bvh, batch, .. } = self;
        let queries = bvh
            .bounds_of(&range)
            .map(|bounds| batch.select_touching(candidates, &bounds))
            .unwrap_or_default();
        if queries.is_empty() {
            return batch.report_progress(progress_share);
        }
        if range.len() == 1 {
            return (self.visit)(&bvh.tile_refs[range.start], &queries, progress_share);
        }

        // Visit the nearer child first, because its hits may let the queries skip the other child.
        let origin = batch.origin();
        let distance_if_touched = |child: &Range<usize>| {
            let bounds = bvh.bounds_of(child)?;
            let is_touched = queries.iter().any(|&query| batch.may_touch(query, &bounds));
            is_touched.then(|| (bounds.nearest_to(origin) - origin).norm())
        };
        let [first, second] = halves(&range);
        let [near, far] = match [&first, &second].map(distance_if_touched) {
            [_, None] => return self.descend(first, &queries, progress_share),
            [None, _] => return self.descend(second, &queries, progress_share),
            [to_first, to_second] if to_first <= to_second => [first, second],
            _ => [second, first],
        };

        let descend = |child| self.descend(child, &queries, progress_share / 2.0);
        match (self.schedule)() {
            Schedule::Parallel => {
                rayon::join(|| descend(near), || descend(far));
            }
            Schedule::Sequential => {
                descend(near);
                descend(far);
            }
        }
    }
}

fn halves(range: &Range<usize>) -> [Range<usize>; 2] {
    let middle = range.start.midpoint(range.end);
    [range.start..middle, middle..range.end]
}
