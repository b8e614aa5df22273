//! A maximum mipmap: a quadtree of a grid's maximum heights, which lets a traversal skip the ground
//! that is too low to matter (Tevs, Ihrke and Seidel, "Maximum Mipmaps for Fast, Accurate, and
//! Scalable Dynamic Height Field Rendering", 2008).

use super::Heights;
use crate::simd::fast_max;

/// The ground that is extrapolated from a vertex depends on the heights up to this many cells away.
const MAX_SLOPE_REACH: usize = 2;

/// The levels of the quadtree, from the finest to the root.
///
/// The grid has a vertex at the centre of each cell, and a *square* is the area between four
/// neighbouring vertices. Each level divides the squares into *blocks*, which are `2 << k` squares
/// wide in `levels[k]`. Square `[c, r]` lies between vertices `[c, r]` and `[c + 1, r + 1]`. The
/// ground extends half a cell beyond the outermost vertices, into an extra ring of squares around
/// the grid. The first block therefore starts at square `[-1, -1]`.
#[derive(Clone)]
pub(super) struct MaxMipmap {
    levels: Vec<Level>,
}

#[derive(Clone)]
struct Level {
    size: [usize; 2],
    blocks: Vec<Block>,
}

/// A quadtree node, which summarises a block of the grid's squares.
#[derive(Clone, Copy)]
pub(super) struct Block {
    /// An upper bound on the height of the ground in the block.
    pub(super) max_height: f32,
    pub(super) has_hole: bool,
}

impl Heights {
    /// Returns the mipmap, which is built on first use.
    #[inline]
    pub(super) fn mipmap(&self) -> &MaxMipmap {
        self.mipmap.get_or_init(|| MaxMipmap::build(self))
    }
}

impl MaxMipmap {
    fn build(heights: &Heights) -> Self {
        let squares = heights.size.map(|vertices| vertices + 1);
        let mut levels = vec![Level::build(squares, |index| {
            Block::from_squares(heights, index)
        })];
        while let Some(below) = levels.last().filter(|level| level.size != [1, 1]) {
            let level = Level::build(below.size, |index| below.parent(index));
            levels.push(level);
        }
        Self { levels }
    }

    /// Recomputes the blocks that depend on the heights of some vertices.
    pub(super) fn update(&mut self, heights: &Heights, vertices: &[u32]) {
        let [columns, rows] = self.levels[0].size;
        // Block `i` covers the vertices from `2 * i - 1` to `2 * i + 1` on each axis.
        let blocks_near = |vertex: usize, count: usize| {
            vertex.saturating_sub(MAX_SLOPE_REACH) / 2
                ..=(vertex + MAX_SLOPE_REACH).div_ceil(2).min(count - 1)
        };
        let mut indices = Vec::new();
        for &vertex in vertices {
            let near_columns = blocks_near(vertex as usize % heights.size[0], columns);
            for row in blocks_near(vertex as usize / heights.size[0], rows) {
                indices.extend(near_columns.clone().map(|column| [column, row]));
            }
        }

        for level in 0..self.levels.len() {
            indices.sort_unstable();
            indices.dedup();
            for index in &mut indices {
                let block = match level {
                    0 => Block::from_squares(heights, *index),
                    _ => self.levels[level - 1].parent(*index),
                };
                let Level { size, blocks } = &mut self.levels[level];
                blocks[index[1] * size[0] + index[0]] = block;
                *index = index.map(|index| index / 2);
            }
        }
    }

    /// Returns the index of the coarsest level, which has a single block.
    pub(super) fn root_level(&self) -> usize {
        self.levels.len() - 1
    }

    /// Returns the block at a column and row of a level. Blocks outside the grid are empty.
    #[inline]
    pub(super) fn block(&self, level: usize, index: [usize; 2]) -> Block {
        self.levels[level].get(index)
    }
}

impl Level {
    /// Builds a level with half as many columns and rows as `size_below`, rounded up. The closure
    /// `block` computes each block of the new level.
    fn build(size_below: [usize; 2], block: impl Fn([usize; 2]) -> Block) -> Self {
        let size @ [columns, rows] = size_below.map(|count| count.div_ceil(2));
        let mut blocks = Vec::with_capacity(columns * rows);
        for row in 0..rows {
            blocks.extend((0..columns).map(|column| block([column, row])));
        }
        Self { size, blocks }
    }

    /// Returns a block of the next coarser level.
    #[inline]
    fn parent(&self, [column, row]: [usize; 2]) -> Block {
        let pair = |row| {
            self.get([2 * column, row])
                .union(self.get([2 * column + 1, row]))
        };
        pair(2 * row).union(pair(2 * row + 1))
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

    /// Returns a block of the finest level, which covers 2×2 squares and so 3×3 vertices.
    #[inline]
    fn from_squares(heights: &Heights, index @ [column, row]: [usize; 2]) -> Self {
        let [columns, rows] = heights.size;
        if column == 0 || row == 0 || 2 * column + 1 >= columns || 2 * row + 1 >= rows {
            return Self::from_any_squares(heights, index);
        }

        // Most blocks have all nine vertices, and need only their maximum.
        let max_and_sum = |row: usize| {
            let values = &heights.values[row * columns + 2 * column - 1..][..3];
            let max = fast_max(fast_max(values[0], values[1]), values[2]);
            (max, values[0] + values[1] + values[2])
        };
        let below = max_and_sum(2 * row - 1);
        let middle = max_and_sum(2 * row);
        let above = max_and_sum(2 * row + 1);
        if (below.1 + middle.1 + above.1).is_nan() {
            return Self::from_any_squares(heights, index);
        }
        Self::new(fast_max(fast_max(below.0, middle.0), above.0), false)
    }

    /// Returns a block of the finest level that may have holes, or lie on the grid's edge.
    #[inline(never)]
    fn from_any_squares(heights: &Heights, index: [usize; 2]) -> Self {
        let [columns, rows] = index.map(|index| 2 * index as isize - 1..=2 * index as isize + 1);
        let vertices = rows.flat_map(|row| columns.clone().map(move |column| [column, row]));
        let mut highest = f64::NEG_INFINITY;
        let mut has_hole = false;
        let mut has_edge = false;
        for [column, row] in vertices.clone() {
            match heights.value(column, row) {
                None => has_edge = true,
                Some(height) if height.is_nan() => has_hole = true,
                Some(height) => highest = highest.max(height),
            }
        }

        // Beside a no-data cell or the grid's edge, the ground is extrapolated, so it can be higher
        // than any vertex.
        if (has_hole || has_edge) && highest.is_finite() {
            highest += vertices
                .map(|vertex| heights.overshoot(vertex))
                .fold(0.0, f64::max);
        }
        Self::new(highest, has_hole)
    }

    #[inline]
    fn new(highest: f64, has_hole: bool) -> Self {
        // Round up, so that the bound stays conservative in `f32`.
        let rounded = highest as f32;
        let max_height = if f64::from(rounded) < highest {
            rounded.next_up()
        } else {
            rounded
        };
        Self {
            max_height,
            has_hole,
        }
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self {
            max_height: fast_max(self.max_height, other.max_height),
            has_hole: self.has_hole | other.has_hole,
        }
    }
}
