//! The mesh of an elevation grid, whose vertices and triangles are computed from its heights.
//!
//! Arrays of vertices and indices would take up to 48 bytes for each cell, and filling them would
//! take several times as long as reading the file. A *square* is the area between four neighbouring
//! vertices, and its *first vertex* is the one with the lowest index.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use nalgebra::{Point2, Point3};

use super::{GeometryBuilder, Indices, Vertices};
use crate::math::BoundingBox;

/// A function from a vertex's column and row to its x and y.
type Placement = dyn Fn(u32, u32) -> Point2<f64> + Send + Sync + RefUnwindSafe;

/// The vertices of a grid, in row-major order.
pub(super) struct GridVertices {
    columns: u32,
    /// The height of each vertex, or NaN if it has none.
    heights: Arc<Vec<f64>>,
    placement: Box<Placement>,
    /// The lowest and the highest height, or infinities if there are no heights.
    height_range: [f64; 2],
}

/// The triangles of a grid: two for each square whose four vertices have heights.
#[derive(Debug)]
#[doc(hidden)]
pub struct GridTriangles {
    columns: u32,
    square_count: usize,
    /// The first vertex of each square that has triangles, or `None` if every square has them.
    first_vertices: Option<Vec<u32>>,
}

#[doc(hidden)]
impl GeometryBuilder {
    /// Starts the geometry of an elevation grid, from its heights in row-major order.
    ///
    /// `placement` must be an affine map from a column and a row to x and y. A vertex whose height
    /// is NaN gets z = 0, and has no triangles. The diagonals are those of a `HeightField`.
    ///
    /// # Panics
    /// Panics unless the heights form whole rows of a grid of at least 2 by 2, and number fewer
    /// than 2³².
    pub fn from_grid(
        columns: usize,
        heights: Arc<Vec<f64>>,
        placement: impl Fn(u32, u32) -> Point2<f64> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        let count = heights.len();
        assert!(columns >= 2 && count / columns >= 2 && count.is_multiple_of(columns));
        assert!(u32::try_from(count).is_ok());

        let (height_range, has_holes) = range_and_holes(&heights);
        let first_vertices = has_holes.then(|| complete_squares(columns, &heights));
        let triangles = GridTriangles {
            columns: columns as u32,
            square_count: match &first_vertices {
                Some(first_vertices) => first_vertices.len(),
                None => (columns - 1) * (count / columns - 1),
            },
            first_vertices,
        };
        let vertices = GridVertices {
            columns: columns as u32,
            heights,
            placement: Box::new(placement),
            height_range,
        };
        Self::new(Vertices::Grid(vertices.into()))
            .with_shared_triangles(Indices::Grid(triangles.into()))
    }
}

/// Returns the range of the heights that are not NaN, and whether any height is NaN.
pub fn range_and_holes(heights: &[f64]) -> ([f64; 2], bool) {
    // The lanes are independent, so the compiler vectorises the loop.
    const LANES: usize = 8;
    let mut min = [f64::INFINITY; LANES];
    let mut max = [f64::NEG_INFINITY; LANES];
    let mut sums = [0.0; LANES];
    let mut add = |group: &[f64]| {
        for (lane, &z) in group.iter().enumerate() {
            min[lane] = if z < min[lane] { z } else { min[lane] };
            max[lane] = if z > max[lane] { z } else { max[lane] };
            sums[lane] += z.abs();
        }
    };
    let (groups, rest) = heights.as_chunks::<LANES>();
    for group in groups {
        add(group);
    }
    add(rest);

    let lowest = min.into_iter().fold(f64::INFINITY, f64::min);
    let highest = max.into_iter().fold(f64::NEG_INFINITY, f64::max);
    ([lowest, highest], sums.iter().any(|sum| sum.is_nan()))
}

/// Returns the first vertex of each square whose four vertices have heights.
fn complete_squares(columns: usize, heights: &[f64]) -> Vec<u32> {
    let mut first_vertices = Vec::with_capacity(heights.len());
    let rows = heights.chunks(columns);
    for (row, (lower, upper)) in rows.clone().zip(rows.skip(1)).enumerate() {
        let squares = lower.array_windows().zip(upper.array_windows());
        for (first, ([a, b], [c, d])) in (row * columns..).zip(squares) {
            if !(a.is_nan() || b.is_nan() || c.is_nan() || d.is_nan()) {
                first_vertices.push(first as u32);
            }
        }
    }
    first_vertices.shrink_to_fit();
    first_vertices
}

impl GridVertices {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.heights.len()
    }

    #[inline(never)]
    pub(super) fn get(&self, index: usize) -> Point3<f64> {
        let height = self.heights[index];
        let index = index as u32;
        let xy = (self.placement)(index % self.columns, index / self.columns);
        Point3::new(xy.x, xy.y, if height.is_nan() { 0.0 } else { height })
    }

    /// Returns the corners of the grid at its lowest and highest heights. Every vertex that has a
    /// height lies between them.
    pub(super) fn extremes(&self) -> impl Iterator<Item = Point3<f64>> {
        let columns = self.columns as usize;
        let corners = [0, columns - 1, self.len() - columns, self.len() - 1];
        let heights = self.height_range;
        corners.into_iter().flat_map(move |corner| {
            let xy = self.get(corner).xy();
            heights.map(|z| Point3::new(xy.x, xy.y, z))
        })
    }

    /// Returns the AABB of the vertices that the triangles use.
    pub(super) fn used_box(&self, triangles: &GridTriangles) -> Option<BoundingBox> {
        let Some(first_vertices) = &triangles.first_vertices else {
            return BoundingBox::around(self.extremes());
        };
        // A run of adjacent squares uses two lines of vertices. Their ends bound its x and y.
        let runs = first_vertices.chunk_by(|first, next| first + 1 == *next);
        let lines = runs.flat_map(|run| {
            [run[0], run[0] + self.columns].map(|start| [0, run.len()].map(|i| start as usize + i))
        });
        BoundingBox::union_of(lines.map(|[start, end]| {
            let mut aabb = BoundingBox::around([self.get(start), self.get(end)])?;
            [aabb.min.z, aabb.max.z] = range_and_holes(&self.heights[start..=end]).0;
            Some(aabb)
        }))
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.heights[..])
    }
}

impl fmt::Debug for GridVertices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut grid = f.debug_struct("GridVertices");
        grid.field("columns", &self.columns).finish_non_exhaustive()
    }
}

impl GridTriangles {
    #[inline]
    pub(super) fn count(&self) -> usize {
        2 * self.square_count
    }

    #[inline(never)]
    pub(super) fn get(&self, triangle: usize) -> Option<[u32; 3]> {
        let square = Some(triangle / 2).filter(|&square| square < self.square_count)?;
        let first = match &self.first_vertices {
            Some(first_vertices) => first_vertices[square],
            None => square as u32 + square as u32 / (self.columns - 1),
        };
        let above = first + self.columns;
        Some(match triangle % 2 {
            0 => [above, first, above + 1],
            _ => [first, first + 1, above + 1],
        })
    }

    pub(super) fn indices(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.count()).flat_map(|triangle| self.get(triangle).unwrap_or_default())
    }

    pub(super) fn bytes(&self) -> usize {
        self.first_vertices.as_deref().map_or(0, size_of_val)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Geometry;

    #[test]
    fn a_grid_equals_the_mesh_that_lists_its_vertices_and_triangles() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let [columns, rows] = [rng.u32(2..14), rng.u32(2..14)];
            let hole_share = [0.0, 0.1, 0.5, 1.0][rng.usize(..4)];
            let heights: Vec<f64> = (0..columns * rows)
                .map(|_| Some(rng.f64() + 1.0).filter(|_| rng.f64() >= hole_share))
                .map(|height| height.unwrap_or(f64::NAN))
                .collect();
            let turn = rng.f64() - 0.5;
            let place = move |column: u32, row: u32| {
                let [x, y] = [column, row].map(f64::from);
                Point2::new(x + turn * y, y - turn * x)
            };

            let vertices = (0..columns * rows).zip(&heights).map(|(index, z)| {
                let xy = place(index % columns, index / columns);
                [xy.x, xy.y, z.max(0.0)]
            });
            let triangles = (0..columns * (rows - 1))
                .filter(|first| first % columns < columns - 1)
                .map(|first| [first, first + 1, first + columns, first + columns + 1])
                .filter(|square| square.iter().all(|&i| !heights[i as usize].is_nan()))
                .flat_map(|[a, b, c, d]| [[c, a, d], [a, b, d]]);
            let mut listed = Geometry::new(vertices, triangles).unwrap();
            let grid = GeometryBuilder::from_grid(columns as usize, heights.into(), place);
            let mut grid = grid.build().unwrap();

            for _ in 0..2 {
                assert!(grid.vertices().eq(listed.vertices()), "seed {seed}");
                assert!(grid.triangles().eq(listed.triangles()), "seed {seed}");
                assert_eq!(grid.bounding_box(), listed.bounding_box(), "seed {seed}");
                for geometry in [&mut grid, &mut listed] {
                    geometry.move_vertices([(1, [1.0, 0.0, -5.0])]).unwrap();
                }
            }
        }
    }
}
