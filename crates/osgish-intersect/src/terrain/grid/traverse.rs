//! Visits the ground of an elevation grid along a line, in order.
//!
//! The grid has a vertex at the centre of each *cell*. A *square* is the area between four
//! neighbouring vertices, and the ground in it consists of planar *facets*. The grid's
//! [`MaxMipmap`] groups the squares into a quadtree of *blocks*, so that the traversal can skip a
//! whole block.

use std::ops::ControlFlow;

use nalgebra::{Point2, Vector2};

use super::Heights;
use super::facet::{Facet, Square, is_complete};
use super::max_mipmap::{Block, MaxMipmap};

/// An interval of a line's parameter `t`.
pub(super) type Span = [f64; 2];

/// A visitor of the ground under a line, called in order of increasing `t`.
pub(super) trait GroundVisitor {
    type Found;

    /// Returns whether the traversal should descend into a block. `span` is the part of the line
    /// that is over the block.
    fn should_enter(&self, span: Span, block: Block) -> bool;

    /// Visits a span that lies over a single facet. `facet` is `None` over a no-data cell.
    fn visit(&mut self, span: Span, facet: Option<Facet>) -> ControlFlow<Self::Found>;
}

/// A line from `t = 0` to `t = 1` in *grid space*, where x is the column and y is the row.
#[derive(Clone, Copy)]
pub(super) struct GridLine {
    pub(super) start: Point2<f64>,
    pub(super) direction: Vector2<f64>,
}

impl GridLine {
    #[inline]
    pub(super) fn at(&self, t: f64) -> Point2<f64> {
        self.start + self.direction * t
    }

    /// Returns the `t` at which the line's coordinate on `axis` equals `value`. The result is not
    /// finite if that coordinate is constant.
    #[inline]
    fn crossing(&self, axis: usize, value: f64) -> f64 {
        (value - self.start[axis]) / self.direction[axis]
    }
}

impl Heights {
    /// Visits the facets under a line in order, until the visitor breaks with a result.
    pub(super) fn traverse<V: GroundVisitor>(
        &self,
        line: GridLine,
        visitor: &mut V,
    ) -> Option<V::Found> {
        let span = self.clip(line)?;
        let mipmap = self.mipmap();
        let mut traversal = GridTraversal {
            heights: self,
            mipmap,
            line,
            visitor,
        };
        traversal
            .visit_block(mipmap.root_level(), [0, 0], span)
            .break_value()
    }

    /// Returns the span of a line that is over the grid's cells.
    fn clip(&self, line: GridLine) -> Option<Span> {
        if !(line.start + line.direction).coords.sum().is_finite() {
            return None;
        }
        let mut enter = 0.0_f64;
        let mut exit = 1.0_f64;
        for axis in 0..2 {
            let edges = [-0.5, self.size[axis] as f64 - 0.5];
            if line.direction[axis] != 0.0 {
                let [low, high] = edges.map(|edge| line.crossing(axis, edge));
                enter = enter.max(low.min(high));
                exit = exit.min(low.max(high));
            } else if !(edges[0]..=edges[1]).contains(&line.start[axis]) {
                return None;
            }
        }
        (enter < exit).then_some([enter, exit])
    }
}

struct GridTraversal<'a, V> {
    heights: &'a Heights,
    mipmap: &'a MaxMipmap,
    line: GridLine,
    visitor: &'a mut V,
}

impl<V: GroundVisitor> GridTraversal<'_, V> {
    fn visit_block(
        &mut self,
        level: usize,
        index: [usize; 2],
        span: Span,
    ) -> ControlFlow<V::Found> {
        if !self
            .visitor
            .should_enter(span, self.mipmap.block(level, index))
        {
            return ControlFlow::Continue(());
        }

        // Split the span where it crosses the block's two centre lines. Each part lies in one
        // child.
        let line = self.line;
        let center = index.map(|index| ((2 * index + 1) << level) as f64 - 1.0);
        let cuts = [line.crossing(0, center[0]), line.crossing(1, center[1])];
        for_each_part(span, cuts, |part| {
            let middle = line.at(0.5 * (part[0] + part[1]));
            let child =
                [0, 1].map(|axis| 2 * index[axis] + usize::from(middle[axis] > center[axis]));
            match level {
                0 => self.visit_square(child.map(|index| index as isize - 1), part),
                _ => self.visit_block(level - 1, child, part),
            }
        })
    }

    fn visit_square(&mut self, square: Square, span: Span) -> ControlFlow<V::Found> {
        let line = self.line;
        let corners = self.heights.corners(square);
        let mut visit = |part: Span| {
            let middle = line.at(0.5 * (part[0] + part[1]));
            self.visitor
                .visit(part, Facet::new(self.heights, square, &corners, middle))
        };

        // Split the span at the facets' edges, which all pass through the square's centre.
        let to_center = Point2::new(square[0] as f64 + 0.5, square[1] as f64 + 0.5) - line.start;
        let crossing = |normal: Vector2<f64>| normal.dot(&to_center) / normal.dot(&line.direction);
        let diagonal = crossing(Vector2::new(1.0, -1.0));
        if is_complete(&corners) {
            return for_each_part(span, [diagonal], visit);
        }
        let [column_border, row_border, other_diagonal] =
            [Vector2::x(), Vector2::y(), Vector2::new(1.0, 1.0)].map(crossing);
        for_each_part(
            span,
            [column_border, row_border, diagonal, other_diagonal],
            &mut visit,
        )
    }
}

/// Splits a span at the `cuts` that lie inside it, and visits the parts in order.
#[inline]
fn for_each_part<T, const N: usize>(
    [mut start, end]: Span,
    cuts: [f64; N],
    mut visit: impl FnMut(Span) -> ControlFlow<T>,
) -> ControlFlow<T> {
    while start < end {
        let nearer = |next, &cut: &f64| if start < cut && cut < next { cut } else { next };
        let next = cuts.iter().fold(end, nearer);
        visit([start, next])?;
        start = next;
    }
    ControlFlow::Continue(())
}
