//! Batched queries against a scene that is split into tiles, so that it need not fit in memory.
//!
//! A *tile* is the part of a scene that one file holds, and a [`TileSource`] supplies the tiles.
//! The pager in `osgish-io` is one source. A scene in memory can also be wrapped as a source with a
//! single tile. This module is not public API.
//!
//! A batch runs tile by tile rather than query by query. Each tile receives all the queries that
//! may touch it, so the tile is read only once per batch. Each query keeps its best result over all
//! tiles.

mod scan;
mod tile_bvh;
mod tile_path;
mod tile_ref;

use std::borrow::Cow;
use std::sync::Arc;

use nalgebra::Point3;
use osgish_core::{BoundingBox, BoundingSphere, Geometry, NodeRef};

pub use scan::{MovingRefs, TileScan};
pub use tile_bvh::{Schedule, TileBvh};
pub use tile_path::TilePath;
pub use tile_ref::{MissingTile, TileRef, UNBOUNDED, padded_aabb};

use crate::blas::Blas;
use crate::query::Query;
use crate::segment::{LineSegment, axis_margins};

/// The approximate memory that one query needs. This includes its result, and its place in the list
/// of queries that each tile receives.
pub const BYTES_PER_QUERY: usize = 152;

/// A scene made of tiles, which can run a [`QueryBatch`].
pub trait TileSource: Send + Sync {
    /// Returns a [`Query`] for searching the tile that contains the scene's root.
    fn root_tile(&self) -> Query<'_>;

    /// Returns the bounding sphere that the root would have if every tile were loaded.
    fn bounding_sphere(&self) -> Option<BoundingSphere>;

    /// Returns an AABB of everything that a query can hit.
    fn bounding_box(&self) -> Option<BoundingBox>;

    /// Returns the scene's bounds without its [outliers](Inliers), or `None` if it has no outliers.
    fn inliers(&self) -> Option<Inliers>;

    /// Returns the number of bytes that the tiles and a batch may use together, if there is a
    /// limit.
    fn memory_budget(&self) -> Option<usize>;

    /// Runs a batch on every tile that its queries may touch.
    fn run(&self, batch: &dyn QueryBatch);
}

/// A batch of queries, each identified by its index. Many threads call the batch's methods at once.
pub trait QueryBatch: Sync {
    /// Returns the number of queries in the batch.
    fn query_count(&self) -> u32;

    /// Returns the point where the queries start. Tiles near this point are visited first.
    fn origin(&self) -> Point3<f64>;

    /// Returns whether anything inside an AABB could change a query's current result.
    fn may_touch(&self, query: u32, bounds: &BoundingBox) -> bool;

    /// Runs some of the queries on one tile. `path` leads from the scene's root to that tile.
    fn run_on_tile(&self, queries: &[u32], tile: &Query<'_>, path: &TilePath);

    /// Records that some of the queries reached a tile that is not available.
    fn record_missing(&self, queries: &[u32], tile_ref: &TileRef);

    /// Reports that another fraction of the work is done. The fractions add up to 1.
    fn report_progress(&self, _fraction: f64) {}

    /// Returns the `candidates` that [may touch](Self::may_touch) an AABB.
    ///
    /// The list is copied only if some candidate misses the AABB, and the copy has no spare
    /// capacity. This matters because allocating many long lists fragments the heap.
    fn select_touching<'a>(&self, candidates: &'a [u32], bounds: &BoundingBox) -> Cow<'a, [u32]> {
        let touches = |&query: &u32| self.may_touch(query, bounds);
        let Some(first_miss) = candidates.iter().position(|query| !touches(query)) else {
            return candidates.into();
        };
        let mut selected = candidates[..first_miss].to_vec();
        selected.extend(candidates[first_miss + 1..].iter().copied().filter(touches));
        selected.shrink_to_fit();
        selected.into()
    }
}

/// The bounds of a subgraph without its *outliers*, which are the vertices and instances that lie
/// very far from the rest. Everything else is an *inlier*.
#[derive(Clone, Copy, Debug)]
pub struct Inliers {
    /// The AABB of the inliers.
    pub bounds: BoundingBox,
    /// The bounding sphere of the inliers.
    pub sphere: BoundingSphere,
}

impl Inliers {
    /// Returns the bounds of a node's inliers, or `None` if the node has no outliers.
    pub fn from_node(node: NodeRef<'_>) -> Option<Self> {
        Some(Self {
            bounds: node.inlier_box()?,
            sphere: node.inlier_sphere()?,
        })
    }
}

/// Returns the size in bytes of a geometry's BLAS, or `None` if the BLAS has not been built.
pub fn blas_bytes(geometry: &Geometry) -> Option<usize> {
    Some(geometry.cache().get::<Arc<Blas>>()?.bytes())
}

/// Returns where a segment enters an AABB that is padded by `radius`, as a *ratio*: 0 at the
/// segment's start and 1 at its end.
///
/// The result is conservative: it can be slightly too small, but never too large.
pub fn aabb_entry_ratio(segment: &LineSegment, radius: f64, bounds: &BoundingBox) -> Option<f64> {
    let magnitudes = segment.start.coords.abs().sup(&segment.end.coords.abs());
    let margin = axis_margins(magnitudes) + axis_margins(bounds.magnitudes());
    let [enter, _] = segment.clip_to_aabb(bounds, margin.add_scalar(radius))?;
    segment.direction().sum().is_finite().then_some(enter)
}

/// An ordinary scene, wrapped as a source with a single tile. If the scene refers to a file that is
/// not loaded, that file counts as a missing tile.
pub(crate) struct InMemory<'a> {
    query: Query<'a>,
    unloaded: TileBvh,
}

impl<'a> InMemory<'a> {
    pub(crate) fn new(query: Query<'a>) -> Self {
        let scan = TileScan::new(&query, query.traversal(), &TilePath::default(), |_| false);
        let unloaded = TileBvh::new(scan.tile_refs);
        Self { query, unloaded }
    }
}

impl TileSource for InMemory<'_> {
    fn root_tile(&self) -> Query<'_> {
        self.query.clone()
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        self.query.scene().root_node().bounding_sphere()
    }

    fn bounding_box(&self) -> Option<BoundingBox> {
        self.query.scene().root_node().bounding_box()
    }

    fn inliers(&self) -> Option<Inliers> {
        Inliers::from_node(self.query.scene().root_node())
    }

    fn memory_budget(&self) -> Option<usize> {
        None
    }

    fn run(&self, batch: &dyn QueryBatch) {
        let all_queries: Vec<u32> = (0..batch.query_count()).collect();
        batch.run_on_tile(&all_queries, &self.query, &TilePath::default());

        let record_missing =
            |tile_ref: &TileRef, queries: &[u32], _| batch.record_missing(queries, tile_ref);
        let schedule = || Schedule::Parallel;
        self.unloaded
            .traverse(batch, &all_queries, 0.0, &schedule, &record_missing);
        batch.report_progress(1.0);
    }
}
