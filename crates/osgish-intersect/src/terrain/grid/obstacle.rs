//! Finds where a sight line first goes under a grid. The line is a parabola and each facet a plane,
//! so the answer is the root of a quadratic.

use std::ops::ControlFlow;

use super::facet::Facet;
use super::instance::PlacedGrid;
use super::traverse::{Block, GridLine, GroundVisitor, Span};
use crate::terrain::Surface;
use crate::terrain::sight_line::SightLine;

/// A line that is over a hole for less than this many cells only touches its corner.
const MIN_HOLE_CROSSING: f64 = 1e-6;

/// The result of testing a sight line against one grid.
pub(in crate::terrain) struct GridSight {
    /// The ground over the first point of the line that is under it.
    pub(in crate::terrain) obstacle: Option<Surface>,
    /// The `t` at which the line is first over a cell with no data, if that is before the obstacle.
    pub(in crate::terrain) first_hole: Option<f64>,
}

impl PlacedGrid {
    pub(in crate::terrain) fn look_along(&self, sight: &SightLine) -> GridSight {
        let mut search = ObstacleSearch {
            grid: self,
            sight,
            line: self.line(&sight.chord),
            first_hole: None,
        };
        let found = self.surface.0.walk(search.line, &mut search);
        let obstacle = found.map(|(t, facet)| Surface {
            ratio: t,
            ..self.surface_on(&facet, search.line.at(t), sight.chord.point_at(t).xy())
        });
        GridSight {
            obstacle,
            first_hole: search.first_hole,
        }
    }
}

struct ObstacleSearch<'a> {
    grid: &'a PlacedGrid,
    sight: &'a SightLine,
    line: GridLine,
    first_hole: Option<f64>,
}

impl ObstacleSearch<'_> {
    /// Returns the line's z over a span, less the ground's at the span's two ends.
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

impl GroundVisitor for ObstacleSearch<'_> {
    type Found = (f64, Facet);

    #[inline]
    fn enters(&self, span: Span, block: Block) -> bool {
        if block.has_hole && self.first_hole.is_none() {
            return true;
        }
        let top = self.grid.world_z(block.max_height.into());
        self.clearance(span, [0.0; 2]).least() - top < -self.sight.tolerance
    }

    #[inline]
    fn visit(&mut self, span: Span, facet: Option<Facet>) -> ControlFlow<Self::Found> {
        let length = span[1] - span[0];
        let Some(facet) = facet else {
            if length == 1.0 || length * self.line.direction.amax() > MIN_HOLE_CROSSING {
                self.first_hole.get_or_insert(span[0]);
            }
            return ControlFlow::Continue(());
        };
        let ground = span.map(|t| self.grid.world_z(facet.height_at(self.line.at(t))));
        let clearance = self.clearance(span, ground);
        if clearance.least() < -self.sight.tolerance {
            return ControlFlow::Break((span[0] + length * clearance.first_descent(), facet));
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

    #[inline]
    fn least(&self) -> f64 {
        let slope = self.initial_slope();
        if slope < 0.0 && -slope < 2.0 * self.bend {
            self.start - slope * slope / (4.0 * self.bend)
        } else {
            self.start.min(self.end)
        }
    }

    /// Returns the first `s` at which it is not positive, given that there is one.
    fn first_descent(&self) -> f64 {
        if self.start <= 0.0 {
            return 0.0;
        }
        // This form of the quadratic formula holds for a straight line too.
        let slope = self.initial_slope();
        let discriminant = (slope * slope - 4.0 * self.bend * self.start).max(0.0);
        (2.0 * self.start / (discriminant.sqrt() - slope)).clamp(0.0, 1.0)
    }
}
