//! Many segments against a world in parts.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use nalgebra::{Matrix4, Point3};
use osgish_core::BoundingBox;
use osgish_core::internal::transform_point;
use rayon::prelude::*;

use super::sight_line::Piece;
use super::{Answer, Progress, Surface, Terrain};
use crate::hit::{Faces, Hit, HitLimit};
use crate::query::Query;
use crate::segment::LineSegment;
use crate::tiles::{QueryBatch, TilePath, TileRef, aabb_entry_ratio};

/// So many are put to a part by one thread at a time.
const SEGMENTS_PER_TASK: usize = 1024;

/// A kind of question that is a segment.
pub(super) trait Lines: Sync {
    /// Whether it is a plumb line. Files are often wrong about how high their parts reach, so that
    /// goes through all of them, whatever it has found.
    const IS_PLUMB: bool = false;

    /// Whether it ignores a query's choice of front or back faces.
    const SEES_BOTH_FACES: bool = false;

    /// Returns the segment from the question's start to its end.
    fn segment(&self, question: usize) -> LineSegment;

    /// Returns how far the question's pieces can be from that segment.
    fn max_offset(&self, _question: usize) -> f64 {
        0.0
    }

    /// Returns one of the straight pieces that are cast in turn, until one of them hits.
    #[inline]
    fn piece(&self, question: usize, index: usize) -> Option<Piece> {
        (index == 0).then(|| Piece {
            segment: self.segment(question),
            span: [0.0, 1.0],
        })
    }

    fn counts(&self, _question: usize, _piece: usize, _hit: &Hit) -> bool {
        true
    }

    /// Makes a surface ready to be an answer, given the nearest corner of its triangle.
    fn settle(&self, _question: usize, _surface: &mut Surface, _corner: Point3<f64>) {}
}

pub(super) struct Plain<'a>(pub(super) &'a [LineSegment]);

impl Lines for Plain<'_> {
    fn segment(&self, question: usize) -> LineSegment {
        self.0[question]
    }
}

struct Search<'a, L> {
    lines: &'a L,
    count: u32,
    limit: HitLimit,
    answers: Mutex<Vec<Answer>>,
    /// The bits of the ratio beyond which nothing matters to each; empty if all does.
    reaches: Vec<AtomicU64>,
    progress: Progress<'a>,
    /// Of the whole call.
    share: f64,
    /// The search gives up once it has found more hits than this.
    max_hits: usize,
    hits: AtomicUsize,
}

impl Terrain<'_> {
    /// Returns every hit of each segment, as [`hits`](Self::hits) does, or `None` as soon as there
    /// are more than `max_hits` in all.
    #[doc(hidden)]
    pub fn all_hits_up_to(&self, segments: &[LineSegment], max_hits: usize) -> Option<Vec<Answer>> {
        let lines = Plain(&self.chart.segments_in_world(segments));
        let answers = self.search_up_to(&lines, segments.len(), HitLimit::All, 1.0, max_hits)?;
        Some(self.in_chart(answers))
    }

    pub(super) fn search<L: Lines>(
        &self,
        lines: &L,
        count: usize,
        limit: HitLimit,
        share: f64,
    ) -> Vec<Answer> {
        let answers = self.search_up_to(lines, count, limit, share, usize::MAX);
        answers.expect("no count of hits exceeds the largest number")
    }

    fn search_up_to<L: Lines>(
        &self,
        lines: &L,
        count: usize,
        limit: HitLimit,
        share: f64,
        max_hits: usize,
    ) -> Option<Vec<Answer>> {
        if count == 0 {
            (self.progress)(share);
            return Some(Vec::new());
        }
        let is_pruned = limit != HitLimit::All && !L::IS_PLUMB;
        let whole = |_| AtomicU64::new(1.0_f64.to_bits());
        let search = Search {
            lines,
            count: count.try_into().expect("so many do not fit in memory"),
            limit: match limit {
                HitLimit::All => HitLimit::All,
                _ => HitLimit::Nearest,
            },
            answers: Mutex::new(vec![Answer::default(); count]),
            reaches: (0..if is_pruned { count } else { 0 }).map(whole).collect(),
            progress: self.progress,
            share,
            max_hits,
            hits: AtomicUsize::new(0),
        };
        self.world.run(&search);
        if search.has_too_many_hits() {
            return None;
        }
        let mut answers = std::mem::take(&mut *search.answers());
        for (question, answer) in (0..).zip(&mut answers) {
            answer.surfaces.sort_by(Surface::order);
            // Only now, since two ratios along one piece can round to the same one along the line.
            for surface in &mut answer.surfaces {
                surface.ratio = search.whole_ratio(question as usize, surface);
                surface.piece = 0;
            }
            answer
                .missing
                .take_if(|it| it.ratio > search.reach(question));
        }
        Some(answers)
    }
}

impl<L: Lines> Search<'_, L> {
    fn has_too_many_hits(&self) -> bool {
        self.limit == HitLimit::All && self.hits.load(Relaxed) > self.max_hits
    }

    fn answers(&self) -> MutexGuard<'_, Vec<Answer>> {
        self.answers.lock().expect("no thread has panicked")
    }

    fn reach(&self, question: u32) -> f64 {
        let bits = self.reaches.get(question as usize);
        bits.map_or(1.0, |bits| f64::from_bits(bits.load(Relaxed)))
    }

    /// Converts a surface's ratio along its piece to one along the whole line.
    fn whole_ratio(&self, question: usize, surface: &Surface) -> f64 {
        let piece = self.lines.piece(question, surface.piece.into());
        piece
            .expect("the piece was cast")
            .whole_ratio(surface.ratio)
    }

    fn find(&self, which: &[u32], part: &Query<'_>, label: &TilePath) -> Vec<(usize, Surface)> {
        let scene = part.scene();
        let mut part = part.clone();
        if L::SEES_BOTH_FACES {
            part = part.with_faces(Faces::Both);
        }
        let mut instances = HashMap::<_, (Arc<TilePath>, Matrix4<f64>)>::new();
        let mut surface = |question, index: usize, piece: &Piece, hit: &Hit| {
            let (label, matrix) = instances.entry(hit.path.clone()).or_insert_with(|| {
                let matrix = hit.path(scene).and_then(|path| path.matrix(scene).ok());
                let label = label.join(&hit.path, scene).into();
                (label, matrix.expect("the path stands"))
            });
            let mut surface = Surface {
                ratio: hit.ratio,
                piece: index as u16,
                distance: (hit.world_point - piece.segment.start).norm(),
                point: hit.world_point,
                normal: hit.world_normal,
                primitive: hit.primitive,
                label: label.clone(),
            };
            let geometry = scene.node(hit.drawable()).ok().and_then(|it| it.geometry());
            let corners = geometry.expect("it was hit").corners_of(hit.primitive);
            let nearest = corners[Point3::from(hit.barycentric).coords.imax()];
            (self.lines).settle(question, &mut surface, transform_point(matrix, nearest));
            (question, surface)
        };

        let mut found = Vec::new();
        let mut open: Vec<usize> = which.iter().map(|&question| question as usize).collect();
        for index in 0.. {
            let pieces: Vec<(usize, Piece)> = open
                .drain(..)
                .filter_map(|question| Some((question, self.lines.piece(question, index)?)))
                .filter(|(question, piece)| piece.span[0] <= self.reach(*question as u32))
                .collect();
            if pieces.is_empty() {
                break;
            }
            let segments: Vec<LineSegment> =
                pieces.iter().map(|(_, piece)| piece.segment).collect();
            // A batch that is cut short has too many hits, so the whole search gives up.
            let batch = part.batch_up_to(&segments, self.limit, self.max_hits);
            for (&(question, ref piece), hits) in pieces.iter().zip(batch.iter()) {
                let counts = |hit: &&Hit| self.lines.counts(question, index, hit);
                if hits.is_empty() {
                    open.push(question);
                } else if hits.iter().all(|hit| counts(&hit)) {
                    found.extend(hits.iter().map(|hit| surface(question, index, piece, hit)));
                } else if let Some(hit) = part.all_hits(piece.segment).iter().find(counts) {
                    found.push(surface(question, index, piece, hit));
                } else {
                    open.push(question);
                }
            }
        }
        found
    }

    fn keep(&self, found: Vec<(usize, Surface)>) {
        self.hits.fetch_add(found.len(), Relaxed);
        let mut answers = self.answers();
        for (question, surface) in found {
            if let Some(reach) = self.reaches.get(question) {
                // Ratios are never negative, so their bits are in their order.
                reach.fetch_min(self.whole_ratio(question, &surface).to_bits(), Relaxed);
            }
            match self.limit {
                HitLimit::All => answers[question].surfaces.push(surface),
                _ => answers[question].keep_nearest(surface),
            }
        }
    }
}

impl<L: Lines> QueryBatch for Search<'_, L> {
    fn query_count(&self) -> u32 {
        self.count
    }

    fn origin(&self) -> Point3<f64> {
        self.lines.segment(0).start
    }

    fn may_touch(&self, question: u32, bounds: &BoundingBox) -> bool {
        let segment = self.lines.segment(question as usize);
        let ratio = aabb_entry_ratio(&segment, self.lines.max_offset(question as usize), bounds);
        ratio.is_some_and(|ratio| ratio <= self.reach(question)) && !self.has_too_many_hits()
    }

    fn run_on_tile(&self, which: &[u32], part: &Query<'_>, label: &TilePath) {
        let tasks = which
            .par_chunks(SEGMENTS_PER_TASK)
            .filter(|_| !self.has_too_many_hits());
        tasks.for_each(|which| self.keep(self.find(which, part, label)));
    }

    fn record_missing(&self, which: &[u32], slot: &TileRef) {
        let mut answers = self.answers();
        for question in which.iter().map(|&it| it as usize) {
            let mut pieces = (0..).map_while(|index| self.lines.piece(question, index));
            let first = pieces.find_map(|piece| {
                let mut missing = slot.missing_along(&piece.segment, 0.0)?;
                missing.ratio = piece.whole_ratio(missing.ratio);
                Some(missing)
            });
            if let Some(missing) = first {
                missing.keep_if_nearer(&mut answers[question].missing);
            }
        }
    }

    fn report_progress(&self, share: f64) {
        (self.progress)(share * self.share);
    }
}
