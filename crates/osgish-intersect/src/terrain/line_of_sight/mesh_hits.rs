//! Finds the first triangle that a sight line passes through.
//!
//! A sight line is curved, to allow for refraction and the planet's curvature. It is therefore cast
//! as a polyline of straight *pieces*.

use nalgebra::Point3;

use crate::hit::{Hit, HitLimit};
use crate::segment::LineSegment;
use crate::terrain::segment_query::SegmentQuery;
use crate::terrain::sight_line::{Piece, RELATIVE_TOLERANCE, SightLine};
use crate::terrain::{Answer, Terrain};

impl Terrain<'_> {
    /// Returns the first triangle that each line hits. `max_error` is the farthest that a line's
    /// polyline may stray from the true curve.
    pub(super) fn first_mesh_hits(
        &self,
        lines: &[SightLine],
        max_error: f64,
        progress_share: f64,
    ) -> Vec<Answer> {
        let queries = SightLineQueries { lines, max_error };
        self.cast_segments(&queries, lines.len(), HitLimit::Nearest, progress_share)
    }
}

struct SightLineQueries<'a> {
    lines: &'a [SightLine],
    max_error: f64,
}

impl SegmentQuery for SightLineQueries<'_> {
    #[inline]
    fn segment(&self, query: usize) -> LineSegment {
        self.lines[query].chord
    }

    fn max_offset(&self, query: usize) -> f64 {
        self.lines[query].polyline(self.max_error).max_offset()
    }

    /// Returns one straight piece of the line's polyline.
    ///
    /// An endpoint often lies on a surface. [`Self::accepts_hit`] would reject a hit on that
    /// surface, but each rejection costs a second cast. So the line is shortened very slightly at
    /// both ends, which avoids most such hits.
    #[inline]
    fn piece(&self, query: usize, index: usize) -> Option<Piece> {
        let polyline = self.lines[query].polyline(self.max_error);
        let untrimmed = polyline.piece(index)?;
        let length = untrimmed.span[1] - untrimmed.span[0];
        let mut piece = untrimmed;
        if index == 0 {
            piece.segment.start = untrimmed.segment.point_at(RELATIVE_TOLERANCE / length);
            piece.span[0] = RELATIVE_TOLERANCE;
        }
        if index == polyline.last_index() {
            piece.segment.end = untrimmed
                .segment
                .point_at(1.0 - RELATIVE_TOLERANCE / length);
            piece.span[1] = 1.0 - RELATIVE_TOLERANCE;
        }
        Some(piece)
    }

    /// Rejects a hit on a surface that an endpoint lies on, because that surface is not an
    /// obstacle.
    ///
    /// If the line grazes the surface, rounding can move the hit far from the endpoint. So the test
    /// ignores the hit's distance from the endpoint, and checks whether the triangle's plane
    /// contains the endpoint. If the plane does, the true hit must be at the endpoint, because the
    /// straight piece at that end meets the plane only once.
    fn accepts_hit(&self, query: usize, index: usize, hit: &Hit) -> bool {
        let line = &self.lines[query];
        let plane_contains = |end: Point3<f64>| {
            hit.world_normal.dot(&(end - hit.world_point)).abs() <= line.tolerance
        };
        let is_last = index == line.polyline(self.max_error).last_index();
        !(index == 0 && plane_contains(line.chord.start)
            || is_last && plane_contains(line.chord.end))
    }
}
