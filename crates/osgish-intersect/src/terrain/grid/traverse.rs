//! Walks along a line over a grid, facet by facet.
//!
//! A quadtree of the greatest heights lets the walk skip ground that is too low to matter (Tevs,
//! Ihrke and Seidel, "Maximum Mipmaps for Fast, Accurate, and Scalable Dynamic Height Field
//! Rendering", 2008).

use std::ops::ControlFlow;

use nalgebra::{Point2, Vector2};

use super::Heights;
use super::facet::{Facet, Square, is_complete};

/// A stretch of a line, as two values of its parameter `t`.
pub(super) type Span = [f64; 2];

/// A visitor of the ground under a line, called in order of increasing `t`.
pub(super) trait GroundVisitor {
    type Found;

    /// Returns whether to look at the facets under a stretch that lies within a block.
    fn enters(&self, span: Span, block: Block) -> bool;

    /// Visits a stretch that is over one facet, or over a hole.
    fn visit(&mut self, span: Span, facet: Option<Facet>) -> ControlFlow<Self::Found>;
}

/// A quadtree node, which summarises a block of the grid's squares.
#[derive(Clone, Copy)]
pub(super) struct Block {
    /// No ground in it is higher.
    pub(super) max_height: f32,
    pub(super) has_hole: bool,
}

/// The levels of the quadtree. A block of `levels[k]` has `2 << k` squares on a side, and the
/// squares are counted from those at -1.
pub(super) struct Pyramid {
    levels: Vec<Level>,
}

struct Level {
    size: [usize; 2],
    blocks: Vec<Block>,
}

/// A line in grid space, from `t = 0` to `t = 1`.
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

    /// Returns the `t` at which one coordinate has a value. It is not finite for a parallel line.
    #[inline]
    fn crossing(&self, axis: usize, value: f64) -> f64 {
        (value - self.start[axis]) / self.direction[axis]
    }
}

impl Heights {
    /// Shows a visitor the part of a line that is over the grid's cells, until it has found something.
    pub(super) fn walk<V: GroundVisitor>(
        &self,
        line: GridLine,
        visitor: &mut V,
    ) -> Option<V::Found> {
        let span = self.clip(line)?;
        let pyramid = self.pyramid.get_or_init(|| Pyramid::build(self));
        let mut walk = Walk {
            heights: self,
            pyramid,
            line,
            visitor,
        };
        walk.block(pyramid.levels.len() - 1, [0, 0], span)
            .break_value()
    }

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

struct Walk<'a, V> {
    heights: &'a Heights,
    pyramid: &'a Pyramid,
    line: GridLine,
    visitor: &'a mut V,
}

impl<V: GroundVisitor> Walk<'_, V> {
    fn block(&mut self, level: usize, index: [usize; 2], span: Span) -> ControlFlow<V::Found> {
        if !self
            .visitor
            .enters(span, self.pyramid.levels[level].get(index))
        {
            return ControlFlow::Continue(());
        }
        let line = self.line;
        let center = index.map(|index| ((2 * index + 1) << level) as f64 - 1.0);
        let cuts = [line.crossing(0, center[0]), line.crossing(1, center[1])];
        for_each_part(span, cuts, |part| {
            let middle = line.at(0.5 * (part[0] + part[1]));
            let child =
                [0, 1].map(|axis| 2 * index[axis] + usize::from(middle[axis] > center[axis]));
            match level {
                0 => self.square(child.map(|index| index as isize - 1), part),
                _ => self.block(level - 1, child, part),
            }
        })
    }

    fn square(&mut self, square: Square, span: Span) -> ControlFlow<V::Found> {
        let line = self.line;
        let corners = self.heights.corners(square);
        let mut visit = |part: Span| {
            let middle = line.at(0.5 * (part[0] + part[1]));
            self.visitor
                .visit(part, Facet::new(self.heights, square, &corners, middle))
        };
        let to_center = Point2::new(square[0] as f64 + 0.5, square[1] as f64 + 0.5) - line.start;
        let crossing = |normal: Vector2<f64>| normal.dot(&to_center) / normal.dot(&line.direction);
        let diagonal = crossing(Vector2::new(1.0, -1.0));
        if is_complete(&corners) {
            return for_each_part(span, [diagonal], visit);
        }
        let [across, along, other_diagonal] =
            [Vector2::x(), Vector2::y(), Vector2::new(1.0, 1.0)].map(crossing);
        for_each_part(span, [across, along, diagonal, other_diagonal], &mut visit)
    }
}

/// Splits a span at those of the `cuts` that are within it, and visits the parts in order.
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

impl Pyramid {
    fn build(heights: &Heights) -> Self {
        let squares = heights.size.map(|vertices| vertices + 1);
        let mut levels = vec![Level::above(squares, |index| {
            Block::from_squares(heights, index)
        })];
        while let Some(below) = levels.last().filter(|level| level.size != [1, 1]) {
            let level = Level::above(below.size, |[column, row]| {
                [[0, 0], [1, 0], [0, 1], [1, 1]]
                    .map(|[right, up]| below.get([2 * column + right, 2 * row + up]))
                    .into_iter()
                    .fold(Block::EMPTY, Block::union)
            });
            levels.push(level);
        }
        Self { levels }
    }
}

impl Level {
    /// Builds the level that has one block for every two by two of `size_below`.
    fn above(size_below: [usize; 2], block: impl Fn([usize; 2]) -> Block) -> Self {
        let size @ [columns, rows] = size_below.map(|count| count.div_ceil(2));
        let indices = (0..rows).flat_map(|row| (0..columns).map(move |column| [column, row]));
        let mut blocks = Vec::with_capacity(columns * rows);
        blocks.extend(indices.map(block));
        Self { size, blocks }
    }

    #[inline]
    fn get(&self, [column, row]: [usize; 2]) -> Block {
        if column < self.size[0] && row < self.size[1] {
            self.blocks[row * self.size[0] + column]
        } else {
            Block::EMPTY
        }
    }
}

impl Block {
    const EMPTY: Self = Self {
        max_height: f32::NEG_INFINITY,
        has_hole: false,
    };

    /// Returns a block of two by two squares, which have three by three vertices.
    fn from_squares(heights: &Heights, index: [usize; 2]) -> Self {
        let [columns, rows] = index.map(|index| 2 * index as isize - 1..=2 * index as isize + 1);
        let vertices = rows.flat_map(|row| columns.clone().map(move |column| [column, row]));
        let mut top = f64::NEG_INFINITY;
        let mut has_hole = false;
        let mut has_edge = false;
        for [column, row] in vertices.clone() {
            match heights.value(column, row) {
                None => has_edge = true,
                Some(height) if height.is_nan() => has_hole = true,
                Some(height) => top = top.max(height),
            }
        }
        if has_hole || has_edge {
            top += vertices
                .map(|vertex| heights.overshoot(vertex))
                .fold(0.0, f64::max);
        }
        let rounded = top as f32;
        Self {
            max_height: if f64::from(rounded) < top {
                rounded.next_up()
            } else {
                rounded
            },
            has_hole,
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            max_height: self.max_height.max(other.max_height),
            has_hole: self.has_hole || other.has_hole,
        }
    }
}
