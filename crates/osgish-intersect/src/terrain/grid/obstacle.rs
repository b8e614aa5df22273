//! Finds the point where a sight line first goes below the ground of an elevation grid.
//!
//! The Earth's curvature and atmospheric refraction bend the line into a parabola, whose parameter
//! `t` runs from 0 at the observer to 1 at the target. The ground consists of planar *facets*.
//! The line's height above a facet is therefore a quadratic in `t`, and the line meets the facet at
//! a root of that quadratic.

use std::ops::ControlFlow;

use super::facet::Facet;
use super::instance::GridInstance;
use super::max_mipmap::Block;
use super::traverse::{GridLine, GroundVisitor, Span};
use crate::terrain::Surface;
use crate::terrain::sight_line::SightLine;

/// A line counts as crossing a *hole* (a no-data cell) only if it travels more than this distance
/// over the hole, in cells. A shorter crossing only touches the hole's corner.
const MIN_HOLE_CROSSING_CELLS: f64 = 1e-6;

/// The result of testing a sight line against one grid.
pub(in crate::terrain) struct GridSightResult {
    /// The ground directly above the line's first underground point.
    pub(in crate::terrain) obstacle: Option<Surface>,
    /// The `t` at which the line first passes over a no-data cell, if that happens before the
    /// obstacle.
    pub(in crate::terrain) first_hole: Option<f64>,
}

impl GridInstance {
    /// Tests a sight line against this grid.
    pub(in crate::terrain) fn test_sight_line(&self, sight: &SightLine) -> GridSightResult {
        let mut finder = ObstacleFinder {
            grid: self,
            sight,
            line: self.grid_line(&sight.chord),
            first_hole: None,
        };
        let found = self.heights.traverse(finder.line, &mut finder);
        let obstacle = found.map(|(t, facet)| Surface {
            ratio: t,
            ..self.surface_on(&facet, finder.line.at(t), sight.chord.point_at(t).xy())
        });
        GridSightResult {
            obstacle,
            first_hole: finder.first_hole,
        }
    }
}

/// A visitor that stops at the first facet that is above the sight line.
struct ObstacleFinder<'a> {
    grid: &'a GridInstance,
    sight: &'a SightLine,
    line: GridLine,
    first_hole: Option<f64>,
}

impl ObstacleFinder<'_> {
    /// Returns the line's height above the ground along a span. `ground` holds the ground's z at
    /// the two ends of the span.
    #[inline]
    fn clearance(&self, span: Span, ground: [f64; 2]) -> Parabola {
        let length = span[1] - span[0];
        Parabola {
            start: self.sight.z_at(span[0]) - ground[0],
            end: self.sight.z_at(span[1]) - ground[1],
            bend: -4.0 * self.sight.bulge.z * length * length,
        }
    }
}

impl GroundVisitor for ObstacleFinder<'_> {
    type Found = (f64, Facet);

    #[inline]
    fn should_enter(&self, span: Span, block: Block) -> bool {
        // A line over a hole must be reported, no matter how high the line is.
        if block.has_hole && self.first_hole.is_none() {
            return true;
        }
        let top = self.grid.world_z(block.max_height.into());
        self.clearance(span, [0.0; 2]).minimum() - top < -self.sight.tolerance
    }

    #[inline]
    fn visit(&mut self, span: Span, facet: Option<Facet>) -> ControlFlow<Self::Found> {
        let length = span[1] - span[0];
        let Some(facet) = facet else {
            if length == 1.0 || length * self.line.direction.amax() > MIN_HOLE_CROSSING_CELLS {
                self.first_hole.get_or_insert(span[0]);
            }
            return ControlFlow::Continue(());
        };
        let ground = span.map(|t| self.grid.world_z(facet.height_at(self.line.at(t))));
        let clearance = self.clearance(span, ground);
        if clearance.minimum() < -self.sight.tolerance {
            return ControlFlow::Break((span[0] + length * clearance.first_root(), facet));
        }
        ControlFlow::Continue(())
    }
}

/// The function `start + (end - start) s - bend s (1 - s)`, for `s` from 0 to 1.
struct Parabola {
    start: f64,
    end: f64,
    bend: f64,
}

impl Parabola {
    #[inline]
    fn initial_slope(&self) -> f64 {
        self.end - self.start - self.bend
    }

    /// Returns the function's minimum.
    #[inline]
    fn minimum(&self) -> f64 {
        let slope = self.initial_slope();
        if slope < 0.0 && -slope < 2.0 * self.bend {
            self.start - slope * slope / (4.0 * self.bend)
        } else {
            self.start.min(self.end)
        }
    }

    /// Returns the first `s` at which the function is zero or negative. Such an `s` must exist.
    fn first_root(&self) -> f64 {
        if self.start <= 0.0 {
            return 0.0;
        }
        // This form of the quadratic formula also works when `bend` is 0.
        let slope = self.initial_slope();
        let discriminant = (slope * slope - 4.0 * self.bend * self.start).max(0.0);
        (2.0 * self.start / (discriminant.sqrt() - slope)).clamp(0.0, 1.0)
    }
}
