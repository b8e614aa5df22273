//! Computes the plane of the ground at any position on a grid.
//!
//! The grid has a vertex at the centre of each cell. A cell with no data has no height. A *square*
//! is the area between four neighbouring vertices, and its *first vertex* is the one with the
//! lowest column and row.
//!
//! A *complete* square has heights at all four vertices, and consists of two of the grid's
//! triangles. In an incomplete square, each vertex that has a height gets two triangles that cover
//! its quarter of the square. These triangles connect the vertex to the square's centre and to the
//! midpoints of the two adjacent sides.
//!
//! If a vertex's neighbour has no height, the ground is extrapolated towards that neighbour,
//! using the slope on the vertex's other side. So the surface is continuous, a planar grid stays
//! planar, and the ground ends exactly where the cells with data end.

use nalgebra::{Point2, Vector2};
use osgish_core::Geometry;

use super::Heights;

/// A square, identified by the column and row of its first vertex. The indices start at -1, because
/// the cells extend beyond the outermost vertices.
pub(super) type Square = [isize; 2];

/// The heights of a square's vertices, indexed by row and then by column. A missing height is NaN.
pub(super) type Corners = [[f64; 2]; 2];

/// A planar piece of ground in *grid space*, where x is the column and y is the row.
#[derive(Clone, Copy)]
pub(super) struct Facet {
    /// The nearest vertex. Heights are computed relative to it, so the height at a vertex is exact.
    vertex: Point2<f64>,
    /// The height at `vertex`.
    height: f64,
    /// The change in height per column and per row.
    pub(super) gradient: Vector2<f64>,
    square: Square,
    /// Whether the facet is in the half of its square where x > y, with x and y measured from the
    /// square's first vertex. The diagonal through that vertex separates the two halves. In a
    /// complete square, the half where x > y is the second of the two triangles.
    is_second_triangle: bool,
}

impl Facet {
    #[inline]
    pub(super) fn height_at(&self, position: Point2<f64>) -> f64 {
        self.height + self.gradient.dot(&(position - self.vertex))
    }

    /// Returns the facet at a position inside a square, or `None` if the position is in a no-data
    /// cell.
    #[inline]
    pub(super) fn new(
        heights: &Heights,
        square: Square,
        corners: &Corners,
        position: Point2<f64>,
    ) -> Option<Self> {
        let first = Point2::new(square[0] as f64, square[1] as f64);
        let local = position - first;
        // A position on the border between two cells can use either cell.
        let cells = |offset: f64| usize::from(offset > 0.5)..=usize::from(offset >= 0.5);
        let [column, row] = cells(local.y)
            .flat_map(|row| cells(local.x).map(move |column| [column, row]))
            .find(|&[column, row]| !corners[row][column].is_nan())?;
        let is_second_triangle = local.x > local.y;
        let gradient = if !is_complete(corners) {
            heights.quarter_gradient(square, corners, [column, row], local)
        } else if is_second_triangle {
            Vector2::new(corners[0][1] - corners[0][0], corners[1][1] - corners[0][1])
        } else {
            Vector2::new(corners[1][1] - corners[1][0], corners[1][0] - corners[0][0])
        };
        Some(Self {
            vertex: first + Vector2::new(column as f64, row as f64),
            height: corners[row][column],
            gradient,
            square,
            is_second_triangle,
        })
    }
}

#[inline]
pub(super) fn is_complete(corners: &Corners) -> bool {
    corners.as_flattened().iter().all(|height| !height.is_nan())
}

impl Heights {
    /// Returns the gradient in the quarter of an incomplete square that belongs to the corner
    /// `[column, row]`. `local` is the position relative to the square's first vertex.
    fn quarter_gradient(
        &self,
        square: Square,
        corners: &Corners,
        [column, row]: [usize; 2],
        local: Vector2<f64>,
    ) -> Vector2<f64> {
        // Each corner has two slopes: along its row and along its column, both pointing into the
        // square.
        let inward = |side: usize| 1 - 2 * side as isize;
        let slopes = |[column, row]: [usize; 2]| {
            let vertex = [square[0] + column as isize, square[1] + row as isize];
            Vector2::new(
                self.slope(vertex, [inward(column), 0]),
                self.slope(vertex, [0, inward(row)]),
            )
        };

        // Extrapolate each known corner to the square's centre, and average the results.
        let own_height = corners[row][column];
        let known = [[0, 0], [1, 0], [0, 1], [1, 1]]
            .into_iter()
            .filter(|&[column, row]| !corners[row][column].is_nan());
        let rises = known.clone().map(|corner @ [column, row]| {
            corners[row][column] - own_height + slopes(corner).sum() / 2.0
        });
        let rise_to_center = rises.sum::<f64>() / known.count() as f64;

        // Choose between the quarter's two triangles.
        let slope = slopes([column, row]);
        let offset = (local - Vector2::new(column as f64, row as f64)).abs();
        let gradient = if offset.x > offset.y {
            Vector2::new(slope.x, 2.0 * rise_to_center - slope.x)
        } else {
            Vector2::new(2.0 * rise_to_center - slope.y, slope.y)
        };
        gradient.component_mul(&Vector2::new(inward(column) as f64, inward(row) as f64))
    }

    /// Returns the change in height from a vertex to its neighbour in the direction `step`.
    ///
    /// If the neighbour has no height, the slope is extrapolated from the vertex's other side. Take
    /// the slopes of the two nearest intervals on that side. The result is the gentler of the two,
    /// or 0 if their signs differ. This rule, the minmod limiter, prevents a cliff from being
    /// extrapolated.
    fn slope(&self, [column, row]: [isize; 2], step: [isize; 2]) -> f64 {
        let [ahead, own_height, behind, far_behind] = [1, 0, -1, -2].map(|steps| {
            let height = self.value(column + steps * step[0], row + steps * step[1]);
            height.unwrap_or(f64::NAN)
        });
        let last_slope = own_height - behind;
        let earlier_slope = behind - far_behind;
        if !ahead.is_nan() {
            ahead - own_height
        } else if last_slope.is_nan() || last_slope * earlier_slope <= 0.0 {
            0.0
        } else if earlier_slope.abs() < last_slope.abs() {
            earlier_slope
        } else {
            last_slope
        }
    }

    /// Returns an upper bound on how far the extrapolated ground around a vertex rises above that
    /// vertex.
    pub(super) fn overshoot(&self, vertex @ [column, row]: [isize; 2]) -> f64 {
        let is_missing =
            |[right, up]: [isize; 2]| self.value(column + right, row + up).is_none_or(f64::is_nan);
        [[1, 0], [-1, 0], [0, 1], [0, -1]]
            .into_iter()
            .filter(|&step| !is_missing([0, 0]) && is_missing(step))
            .map(|step| self.slope(vertex, step).max(0.0) / 2.0)
            .sum()
    }

    /// Returns the height at a vertex. The result is NaN in a no-data cell, and `None` outside the
    /// grid.
    #[inline]
    pub(super) fn value(&self, column: isize, row: isize) -> Option<f64> {
        let [columns, rows] = self.size;
        let column = usize::try_from(column)
            .ok()
            .filter(|&column| column < columns)?;
        let row = usize::try_from(row).ok().filter(|&row| row < rows)?;
        Some(self.values[row * columns + column])
    }

    #[inline]
    pub(super) fn corners(&self, [column, row]: Square) -> Corners {
        let height = |column, row| self.value(column, row).unwrap_or(f64::NAN);
        [
            [height(column, row), height(column + 1, row)],
            [height(column, row + 1), height(column + 1, row + 1)],
        ]
    }

    /// Returns whether a position is inside any cell, with or without data.
    pub(super) fn covers(&self, position: Point2<f64>) -> bool {
        (0..2).all(|axis| (-0.5..=self.size[axis] as f64 - 0.5).contains(&position[axis]))
    }

    /// Returns the facet at a position. If the position is on an edge or vertex that several
    /// triangles share, the triangle with the lowest index is chosen, as it is in a ray cast.
    pub(super) fn facet_at(&self, position: Point2<f64>) -> Option<Facet> {
        if !self.covers(position) {
            return None;
        }
        let squares =
            |coordinate: f64| coordinate.ceil() as isize - 1..=coordinate.floor() as isize;
        let complete = squares(position.y)
            .flat_map(|row| squares(position.x).map(move |column| [column, row]))
            .find(|&square| is_complete(&self.corners(square)));
        let square = complete.unwrap_or([position.x.floor() as isize, position.y.floor() as isize]);
        Facet::new(self, square, &self.corners(square), position)
    }

    /// Returns the index of a facet's triangle in the grid's geometry. The geometry holds only the
    /// triangles of complete squares, so a facet in an incomplete square gets the index of a
    /// triangle in the next complete square.
    pub(super) fn primitive(&self, geometry: &Geometry, facet: &Facet) -> u32 {
        let [column, row] = facet.square.map(|index| index.max(0) as usize);
        let columns = self.size[0];
        let squares_before = if self.has_holes {
            complete_squares_before(geometry, (row * columns + column) as u32)
        } else {
            row * (columns - 1) + column.min(columns - 2)
        };
        let last_triangle = geometry.triangle_count().saturating_sub(1);
        (2 * squares_before + usize::from(facet.is_second_triangle)).min(last_triangle) as u32
    }
}

/// Returns the number of complete squares whose first vertex has an index below `vertex`.
///
/// The geometry's triangles are sorted by that index, so a binary search finds the number.
fn complete_squares_before(geometry: &Geometry, vertex: u32) -> usize {
    let mut low = 0;
    let mut high = geometry.triangle_count() / 2;
    while low < high {
        let middle = low.midpoint(high);
        let vertices = geometry.triangle(2 * middle).into_iter().flatten();
        if vertices.min() < Some(vertex) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}
