use nalgebra::Point3;

use super::search::Lines;
use super::{Answer, Surface, Terrain};
use crate::{Hit, HitLimit, LineSegment};

/// An end lies on a triangle's plane if it is within this share of the line's length from it…
const NEARNESS: f64 = 1e-8;
/// …and this share of its own coordinates.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// Gives the line from each observer to its target, in the world.
pub(super) struct Sights<F>(pub(super) F);

impl Terrain<'_> {
    /// The first obstacle on the way from each segment's start to its end. With none, the end is seen.
    ///
    /// The surface that an end lies on is no obstacle, to within 1e-8 of the segment's length.
    /// Any other is, even if the line only touches its edge.
    #[doc(alias = "LineOfSight")]
    pub fn sights(&self, segments: &[LineSegment]) -> Vec<Answer> {
        let segments = self.chart.segments_in_world(segments);
        let sights = Sights(|question| segments[question]);
        self.in_chart(self.search(&sights, segments.len(), HitLimit::Nearest, 1.0))
    }
}

impl<F: Fn(usize) -> LineSegment + Sync> Lines for Sights<F> {
    /// Without its very ends, which spares most lines a second look.
    #[inline]
    fn segment(&self, question: usize) -> LineSegment {
        let line = self.0(question);
        LineSegment::new(line.point_at(NEARNESS), line.point_at(1.0 - NEARNESS))
    }

    /// A line meets a plane once. If that is at an end, no triangle in the plane is in the way,
    /// however far along a grazing line rounding has put the hit.
    fn counts(&self, question: usize, hit: &Hit) -> bool {
        let line = self.0(question);
        let gap = |end: Point3<f64>| hit.world_normal.dot(&(end - hit.world_point)).abs();
        gap(line.start).min(gap(line.end)) > tolerance(&line)
    }

    fn settle(&self, question: usize, surface: &mut Surface, _: Point3<f64>) {
        surface.distance = (surface.point - self.0(question).start).norm();
    }
}

/// How near a plane an end of the line must be to lie on it.
pub(super) fn tolerance(line: &LineSegment) -> f64 {
    let size = line.start.coords.amax().max(line.end.coords.amax());
    NEARNESS * line.span().norm() + ROUNDING * size
}
