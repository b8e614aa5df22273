//! Casts a batch of segment queries against a tiled scene, and collects the surfaces that they hit.
//!
//! A *tile* is the part of a scene that one file holds. A scene in memory counts as a single tile.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use nalgebra::{Matrix4, Point3};
use osgish_core::BoundingBox;
use osgish_core::internal::transform_point;
use rayon::prelude::*;

use super::sight_line::Piece;
use super::{Answer, ProgressCallback, Surface, Terrain};
use crate::hit::{Faces, Hit, HitLimit};
use crate::query::Query;
use crate::segment::LineSegment;
use crate::tiles::{QueryBatch, TilePath, TileRef, aabb_entry_ratio};

/// The number of segments that one parallel task casts against a tile.
const SEGMENTS_PER_TASK: usize = 1024;

/// A set of queries, each of which casts one line. A query is identified by its index.
///
/// A line consists of one or more straight *pieces*, which are cast in order until a piece hits. A
/// *ratio* is a position along a line or a piece, from 0 at its start to 1 at its end.
pub(super) trait SegmentQuery: Sync {
    /// Whether the lines are vertical. Files often declare a tile's bounds at the wrong height, so
    /// a tile whose bounds lie beyond a hit may still hold a nearer hit. A vertical line therefore
    /// visits every tile along its length, even after it has found a hit.
    const IS_VERTICAL: bool = false;

    /// Whether the lines hit both faces of a triangle, whatever the [`Query`]'s [`Faces`] setting.
    const HITS_BOTH_FACES: bool = false;

    /// Returns a segment that spans a query's whole line. It is used to cull tiles.
    fn segment(&self, query: usize) -> LineSegment;

    /// Returns the maximum distance of a query's pieces from its [`segment`](Self::segment).
    fn max_offset(&self, _query: usize) -> f64 {
        0.0
    }

    /// Returns a piece of a query's line, or `None` if `index` is past the last piece.
    #[inline]
    fn piece(&self, query: usize, index: usize) -> Option<Piece> {
        (index == 0).then(|| Piece {
            segment: self.segment(query),
            span: [0.0, 1.0],
        })
    }

    /// Returns whether a hit on a piece counts as a result of the query.
    fn accepts_hit(&self, _query: usize, _piece: usize, _hit: &Hit) -> bool {
        true
    }

    /// Adjusts a surface before it is stored. `corner` is a corner of the triangle that was hit, in
    /// world space. It is the corner with the largest barycentric coordinate.
    fn refine_surface(&self, _query: usize, _surface: &mut Surface, _corner: Point3<f64>) {}
}

/// Queries that each cast one straight segment.
pub(super) struct StraightSegments<'a>(pub(super) &'a [LineSegment]);

impl SegmentQuery for StraightSegments<'_> {
    fn segment(&self, query: usize) -> LineSegment {
        self.0[query]
    }
}

impl Terrain<'_> {
    /// Returns every hit of each segment, as [`hits`](Self::hits) does. Stops early and returns
    /// `None` if the segments have more than `max_hits` hits in total.
    #[doc(hidden)]
    pub fn all_hits_up_to(&self, segments: &[LineSegment], max_hits: usize) -> Option<Vec<Answer>> {
        let queries = StraightSegments(&self.mode.segments_in_world(segments));
        let answers =
            self.cast_segments_up_to(&queries, segments.len(), HitLimit::All, 1.0, max_hits)?;
        Some(self.to_query_coordinates(answers))
    }

    /// Runs the queries with indices `0..count`, and returns their answers in world space.
    /// `progress_share` is the fraction of the caller's work that these queries make up.
    pub(super) fn cast_segments<Q: SegmentQuery>(
        &self,
        queries: &Q,
        count: usize,
        limit: HitLimit,
        progress_share: f64,
    ) -> Vec<Answer> {
        self.cast_segments_up_to(queries, count, limit, progress_share, usize::MAX)
            .expect("the number of hits cannot exceed `usize::MAX`")
    }

    fn cast_segments_up_to<Q: SegmentQuery>(
        &self,
        queries: &Q,
        count: usize,
        limit: HitLimit,
        progress_share: f64,
        max_hits: usize,
    ) -> Option<Vec<Answer>> {
        if count == 0 {
            (self.progress)(progress_share);
            return Some(Vec::new());
        }

        // Run the batch on the tiles.
        let culls_beyond_hits = limit != HitLimit::All && !Q::IS_VERTICAL;
        let t_max_count = if culls_beyond_hits { count } else { 0 };
        let batch = SegmentBatch {
            queries,
            count: count
                .try_into()
                .expect("a batch has fewer than 2³² queries"),
            limit: match limit {
                HitLimit::All => HitLimit::All,
                _ => HitLimit::Nearest,
            },
            answers: Mutex::new(vec![Answer::default(); count]),
            t_max_bits: (0..t_max_count)
                .map(|_| AtomicU64::new(1.0_f64.to_bits()))
                .collect(),
            progress: self.progress,
            progress_share,
            max_hits,
            hit_count: AtomicUsize::new(0),
        };
        self.source.run(&batch);
        if batch.has_too_many_hits() {
            return None;
        }

        // Convert each ratio along a piece to a ratio along the whole line. Sort the surfaces
        // first, because the conversion can round two different ratios to the same value.
        let mut answers = std::mem::take(&mut *batch.answers());
        for (query, answer) in (0..).zip(&mut answers) {
            answer.surfaces.sort_by(Surface::order);
            for surface in &mut answer.surfaces {
                surface.ratio = batch.line_ratio(query as usize, surface);
                surface.piece = 0;
            }
            // Of the tiles along the line, `missing` is the nearest one that could not be loaded.
            // Forget that tile if it is beyond the nearest hit, where it cannot change the answer.
            answer
                .missing
                .take_if(|missing| missing.ratio > batch.t_max(query));
        }
        Some(answers)
    }
}

/// The state of a batch of segment queries while it runs on the tiles.
struct SegmentBatch<'a, Q> {
    queries: &'a Q,
    count: u32,
    limit: HitLimit,
    answers: Mutex<Vec<Answer>>,
    /// For each query, the ratio of its nearest hit so far, as the bits of an `f64`. The vector is
    /// empty if the queries must visit the tiles beyond their hits too.
    t_max_bits: Vec<AtomicU64>,
    progress: ProgressCallback<'a>,
    /// The fraction of the caller's work that this batch makes up.
    progress_share: f64,
    /// An all-hits batch stops once it has found more hits than this.
    max_hits: usize,
    hit_count: AtomicUsize,
}

impl<Q: SegmentQuery> SegmentBatch<'_, Q> {
    fn has_too_many_hits(&self) -> bool {
        self.limit == HitLimit::All && self.hit_count.load(Relaxed) > self.max_hits
    }

    fn answers(&self) -> MutexGuard<'_, Vec<Answer>> {
        self.answers.lock().expect("no thread has panicked")
    }

    /// Returns the ratio along a query's line beyond which nothing can change its answer.
    fn t_max(&self, query: u32) -> f64 {
        let bits = self.t_max_bits.get(query as usize);
        bits.map_or(1.0, |bits| f64::from_bits(bits.load(Relaxed)))
    }

    /// Converts a surface's ratio along its piece to a ratio along the whole line.
    fn line_ratio(&self, query: usize, surface: &Surface) -> f64 {
        let piece = self.queries.piece(query, surface.piece.into());
        piece
            .expect("a surface's piece index is valid for its query")
            .line_ratio(surface.ratio)
    }

    /// Casts some of the queries against one tile. Returns each surface with its query's index.
    fn find_surfaces(
        &self,
        queries: &[u32],
        tile: &Query<'_>,
        tile_path: &TilePath,
    ) -> Vec<(usize, Surface)> {
        let scene = tile.scene();
        let mut tile = tile.clone();
        if Q::HITS_BOTH_FACES {
            tile = tile.with_faces(Faces::Both);
        }

        // Many hits are on the same instance, so cache each instance's path and world matrix.
        let mut instances = HashMap::<_, (Arc<TilePath>, Matrix4<f64>)>::new();
        let mut to_surface = |query, index: usize, piece: &Piece, hit: &Hit| {
            let (path, matrix) = instances.entry(hit.path.clone()).or_insert_with(|| {
                let matrix = hit.path(scene).and_then(|path| path.matrix(scene).ok());
                let path = tile_path.join(&hit.path, scene).into();
                (path, matrix.expect("a hit's path is valid in its scene"))
            });
            let mut surface = Surface {
                ratio: hit.ratio,
                piece: index as u16,
                distance: (hit.world_point - piece.segment.start).norm(),
                point: hit.world_point,
                normal: hit.world_normal,
                primitive: hit.primitive,
                path: path.clone(),
            };
            let geometry = scene
                .node(hit.drawable())
                .ok()
                .and_then(|node| node.geometry());
            let corners = geometry
                .expect("a drawable that was hit has a geometry")
                .corners_of(hit.primitive);
            let corner = corners[Point3::from(hit.barycentric).coords.imax()];
            self.queries
                .refine_surface(query, &mut surface, transform_point(matrix, corner));
            (query, surface)
        };

        // Each round casts the next piece of every query that has not hit anything in this tile.
        let mut found = Vec::new();
        let mut pending: Vec<usize> = queries.iter().map(|&query| query as usize).collect();
        for index in 0.. {
            let pieces: Vec<(usize, Piece)> = pending
                .drain(..)
                .filter_map(|query| Some((query, self.queries.piece(query, index)?)))
                .filter(|(query, piece)| piece.span[0] <= self.t_max(*query as u32))
                .collect();
            if pieces.is_empty() {
                break;
            }

            // `batch_up_to` may stop early and leave some pieces without results. That is harmless,
            // because the whole batch then has too many hits and will be discarded.
            let segments: Vec<LineSegment> =
                pieces.iter().map(|(_, piece)| piece.segment).collect();
            let results = tile.batch_up_to(&segments, self.limit, self.max_hits);
            for (&(query, ref piece), hits) in pieces.iter().zip(results.iter()) {
                let is_accepted = |hit: &&Hit| self.queries.accepts_hit(query, index, hit);
                if hits.is_empty() {
                    pending.push(query);
                } else if hits.iter().all(|hit| is_accepted(&hit)) {
                    found.extend(hits.iter().map(|hit| to_surface(query, index, piece, hit)));
                } else if let Some(hit) = tile.all_hits(piece.segment).iter().find(is_accepted) {
                    // `accepts_hit` rejected the nearest hit, so take the nearest one that it
                    // accepts.
                    found.push(to_surface(query, index, piece, hit));
                } else {
                    pending.push(query);
                }
            }
        }
        found
    }

    /// Merges surfaces into the answers of their queries.
    fn record_surfaces(&self, found: Vec<(usize, Surface)>) {
        self.hit_count.fetch_add(found.len(), Relaxed);
        let mut answers = self.answers();
        for (query, surface) in found {
            if let Some(t_max_bits) = self.t_max_bits.get(query) {
                // Ratios are never negative, so their bit patterns sort in numerical order.
                t_max_bits.fetch_min(self.line_ratio(query, &surface).to_bits(), Relaxed);
            }
            match self.limit {
                HitLimit::All => answers[query].surfaces.push(surface),
                _ => answers[query].keep_nearest(surface),
            }
        }
    }
}

impl<Q: SegmentQuery> QueryBatch for SegmentBatch<'_, Q> {
    fn query_count(&self) -> u32 {
        self.count
    }

    fn origin(&self) -> Point3<f64> {
        self.queries.segment(0).start
    }

    fn may_touch(&self, query: u32, bounds: &BoundingBox) -> bool {
        let segment = self.queries.segment(query as usize);
        let ratio = aabb_entry_ratio(&segment, self.queries.max_offset(query as usize), bounds);
        ratio.is_some_and(|ratio| ratio <= self.t_max(query)) && !self.has_too_many_hits()
    }

    fn run_on_tile(&self, queries: &[u32], tile: &Query<'_>, path: &TilePath) {
        queries
            .par_chunks(SEGMENTS_PER_TASK)
            .filter(|_| !self.has_too_many_hits())
            .for_each(|chunk| self.record_surfaces(self.find_surfaces(chunk, tile, path)));
    }

    fn record_missing(&self, queries: &[u32], tile_ref: &TileRef) {
        let mut answers = self.answers();
        for &query in queries {
            let query = query as usize;
            let mut pieces = (0..).map_while(|index| self.queries.piece(query, index));
            let first_entry = pieces.find_map(|piece| {
                let mut missing = tile_ref.missing_along(&piece.segment, 0.0)?;
                missing.ratio = piece.line_ratio(missing.ratio);
                Some(missing)
            });
            if let Some(missing) = first_entry {
                missing.keep_if_nearer(&mut answers[query].missing);
            }
        }
    }

    fn report_progress(&self, fraction: f64) {
        (self.progress)(fraction * self.progress_share);
    }
}
