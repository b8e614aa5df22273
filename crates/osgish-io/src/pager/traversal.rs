//! Runs a batch of queries through the tree of tiles, and loads the tiles that they touch.
//!
//! A *tile* is one loaded instance of a scene file. Its children are the files that it links to.
//!
//! Each tile is visited once, with all the queries that touch its bounds. A batch therefore reads
//! each tile at most once, however small the cache is.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use osgish_core::{BoundingBox, BoundingSphere, NodeId};
use osgish_intersect::Query;
use osgish_intersect::internal::tiles::{
    BYTES_PER_QUERY, Inliers, QueryBatch, Schedule, TileBvh, TilePath, TileRef, TileSource,
};

use super::content::TileContent;
use super::tile::Tile;
use super::{Pager, lock};

/// A private wrapper that implements [`TileSource`] for a pager, so that the trait stays out of the
/// public API.
pub(super) struct PagedTiles<'a>(pub(super) &'a Pager);

impl TileSource for PagedTiles<'_> {
    fn root_tile(&self) -> Query<'_> {
        self.0.query(&self.0.scene)
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        self.0.sphere()
    }

    fn bounding_box(&self) -> Option<BoundingBox> {
        self.0.bounds().aabb
    }

    fn inliers(&self) -> Option<Inliers> {
        self.0.bounds().inliers
    }

    fn memory_budget(&self) -> Option<usize> {
        Some(self.0.cache.budget())
    }

    fn run(&self, batch: &dyn QueryBatch) {
        self.0.run_batch(batch, Schedule::Parallel);
    }
}

/// The state of one batch's traversal.
///
/// In its methods, `queries` holds the indices of the queries that reach a tile. `progress` is the
/// share of the batch's work that this tile and its descendants account for.
struct TileTraversal<'a> {
    pager: &'a Pager,
    batch: &'a dyn QueryBatch,
    /// Whether to visit tiles in parallel. Even with `Parallel`, they are visited one at a time
    /// while the cache is over its budget.
    schedule: Schedule,
    /// The total size of the tiles that this batch has loaded.
    loaded_bytes: AtomicUsize,
    /// Once `loaded_bytes` exceeds this limit, each further tile is evicted right after its visit.
    max_cached_bytes: usize,
}

impl Pager {
    /// Runs every query of a batch against all the tiles that the query touches.
    pub(super) fn run_batch(&self, batch: &dyn QueryBatch, schedule: Schedule) {
        let query_count = batch.query_count();
        let budget = self.cache.budget();
        let batch_bytes = query_count as usize * BYTES_PER_QUERY;
        let mut max_cached_bytes = usize::MAX;
        if batch_bytes > budget / 2 {
            // The queries take up most of the memory budget, which leaves little room for tiles. So
            // once the batch has loaded a budget's worth of tiles, drop each further tile right
            // after its visit. If those tiles stayed, each would evict an older one. That churn
            // would fragment the heap and make it grow with each batch.
            max_cached_bytes = budget;
        }

        let traversal = TileTraversal {
            pager: self,
            batch,
            schedule,
            loaded_bytes: AtomicUsize::default(),
            max_cached_bytes,
        };
        self.cache.with_reservation(batch_bytes, || {
            let all_queries: Vec<u32> = (0..query_count).collect();
            traversal.visit_tile(&self.root_tile, &all_queries, 1.0);
        });
    }

    /// Runs one query against the root tile's still children and their descendants.
    pub(super) fn run_on_still_files(&self, query: &dyn QueryBatch) {
        let traversal = TileTraversal {
            pager: self,
            batch: query,
            schedule: Schedule::Sequential,
            loaded_bytes: AtomicUsize::default(),
            max_cached_bytes: usize::MAX,
        };
        let content = self.root_tile.content();
        let children = [&content.still_children];
        traversal.visit_children(
            &self.root_tile,
            &content,
            &children,
            &HashSet::new(),
            &[0],
            1.0,
        );
    }
}

impl TileTraversal<'_> {
    /// Runs queries against a tile's children, and then against the tile's own geometry.
    ///
    /// The children come first because they can change the tile's own geometry: if a child fails to
    /// load, the tile falls back on a coarser level of detail.
    fn visit_tile(&self, tile: &Tile, queries: &[u32], progress: f64) {
        let mut content = tile.content();
        let has_children = content.children().next().is_some();
        let child_progress = if has_children { progress } else { 0.0 };

        // Visit the children. A coarser level can be a linked file too, and can fail in its turn,
        // so repeat until no child fails.
        let mut visited = HashSet::new();
        let visit_children = |content: &TileContent, visited: &HashSet<TilePath>, progress| {
            let children = [&content.still_children, &content.moving_children];
            self.visit_children(tile, content, &children, visited, queries, progress)
        };
        let mut failed = visit_children(&content, &visited, child_progress);
        while !failed.is_empty() {
            visited.extend(content.children().map(|child| child.path.clone()));
            content = tile.fall_back_to_coarser_levels(&content, &failed);
            failed = visit_children(&content, &visited, 0.0);
        }

        // Query the tile's own geometry.
        if let Some(own_bounds) = &content.own_bounds {
            let queries = self.batch.select_touching(queries, own_bounds);
            if !queries.is_empty() {
                let scene_query = self.pager.query(&content.scene);
                self.batch.run_on_tile(&queries, &scene_query, &tile.path);
            }
        }
        self.batch.report_progress(progress - child_progress);
    }

    /// Caches and visits a tile that has just been loaded.
    fn visit_new_tile(&self, tile: &Arc<Tile>, queries: &[u32], progress: f64) {
        let cache = &self.pager.cache;
        let previously_loaded_bytes = self.loaded_bytes.fetch_add(cache.insert(tile), Relaxed);
        self.visit_tile(tile, queries, progress);
        if previously_loaded_bytes > self.max_cached_bytes {
            cache.remove(tile);
        } else {
            // The queries have now built the tile's BVHs. Insert the tile again, so that the cache
            // replaces its estimate of the BVHs' size with their real size.
            cache.insert(tile);
        }
    }

    /// Visits each of the `children` that a query touches, unless its path is in `visited`.
    ///
    /// Returns the external nodes whose files failed to load.
    fn visit_children(
        &self,
        tile: &Tile,
        content: &TileContent,
        children: &[&TileBvh],
        visited: &HashSet<TilePath>,
        queries: &[u32],
        progress: f64,
    ) -> Vec<NodeId> {
        let Pager {
            loader,
            cache,
            moment,
            ..
        } = self.pager;
        let failed = Mutex::new(Vec::new());
        let current_schedule = || match self.schedule {
            Schedule::Parallel if !cache.is_over_budget() => Schedule::Parallel,
            _ => Schedule::Sequential,
        };

        let visit_child = |tile_ref: &TileRef, queries: &[u32], progress| {
            let passes_masks = tile_ref
                .masks
                .iter()
                .all(|mask| mask.intersects(self.pager.mask));
            if !passes_masks || visited.contains(&tile_ref.path) {
                self.batch.report_progress(progress);
                return;
            }

            // Here `is_unloaded` means that the file has already failed to load, so do not retry
            // it. Every other external node (a link to a file) has a placeholder child that holds
            // the file's bounds. That child makes `is_unloaded` false, even before the file is
            // read.
            let external = content
                .scene
                .node(tile_ref.node)
                .expect("a tile reference names a node in its parent tile's scene");
            if !external.is_unloaded() {
                if let Some(child) = cache.get(&tile_ref.path)
                    && moment.is_none_or(|moment| {
                        tile.pose_child(&child, tile_ref, external, moment, loader)
                    })
                {
                    self.visit_tile(&child, queries, progress);
                    return;
                }
                if let Some(child) = tile.load_child(tile_ref, external, *moment, loader) {
                    self.visit_new_tile(&child.into(), queries, progress);
                    return;
                }
                lock(&failed).push(tile_ref.node);
            }
            self.batch.record_missing(queries, tile_ref);
            self.batch.report_progress(progress);
        };

        // An empty BVH gets no share of the progress.
        let children = children.iter().filter(|bvh| bvh.bounds().is_some());
        let progress = progress / children.clone().count() as f64;
        for bvh in children {
            bvh.traverse(
                self.batch,
                queries,
                progress,
                &current_schedule,
                &visit_child,
            );
        }
        std::mem::take(&mut lock(&failed))
    }
}
