//! Finds the first triangle that a sight line passes through.

use nalgebra::Point3;

use crate::hit::{Hit, HitLimit};
use crate::segment::LineSegment;
use crate::terrain::segment_query::Lines;
use crate::terrain::sight_line::{NEARNESS, Piece, SightLine};
use crate::terrain::{Answer, Terrain};

impl Terrain<'_> {
    pub(super) fn first_crossings(
        &self,
        lines: &[SightLine],
        max_error: f64,
        share: f64,
    ) -> Vec<Answer> {
        let crossings = Crossings { lines, max_error };
        self.search(&crossings, lines.len(), HitLimit::Nearest, share)
    }
}

struct Crossings<'a> {
    lines: &'a [SightLine],
    max_error: f64,
}

impl Lines for Crossings<'_> {
    #[inline]
    fn segment(&self, question: usize) -> LineSegment {
        self.lines[question].chord
    }

    fn max_offset(&self, question: usize) -> f64 {
        self.lines[question].polyline(self.max_error).max_offset()
    }

    /// Leaves out the line's very ends, which spares most lines a second look in [`Self::counts`].
    #[inline]
    fn piece(&self, question: usize, index: usize) -> Option<Piece> {
        let polyline = self.lines[question].polyline(self.max_error);
        let whole = polyline.piece(index)?;
        let length = whole.span[1] - whole.span[0];
        let mut piece = whole;
        if index == 0 {
            piece.segment.start = whole.segment.point_at(NEARNESS / length);
            piece.span[0] = NEARNESS;
        }
        if index == polyline.last_index() {
            piece.segment.end = whole.segment.point_at(1.0 - NEARNESS / length);
            piece.span[1] = 1.0 - NEARNESS;
        }
        Some(piece)
    }

    /// A straight piece meets a plane once. If that is at an end of the line, no triangle in the
    /// plane is in the way, however far along a grazing line rounding has put the hit.
    fn counts(&self, question: usize, index: usize, hit: &Hit) -> bool {
        let line = &self.lines[question];
        let holds = |end: Point3<f64>| {
            hit.world_normal.dot(&(end - hit.world_point)).abs() <= line.tolerance
        };
        let is_last = index == line.polyline(self.max_error).last_index();
        !(index == 0 && holds(line.chord.start) || is_last && holds(line.chord.end))
    }
}
