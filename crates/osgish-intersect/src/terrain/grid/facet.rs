//! The plane that the ground has at each place of a grid.
//!
//! A square with four heights has the grid's two triangles. In any other square, each vertex that
//! has a height covers its own quarter with two triangles, which run to the middles of the sides and
//! to the square's centre. Toward a missing vertex the ground goes on at the slope that it has on the
//! other side. So it is continuous, a plane stays a plane, and it ends where the cells with data end.

use nalgebra::{Point2, Vector2};

use super::Heights;

/// The square whose first vertex has this column and row. Those around the edge start at -1.
pub(super) type Square = [isize; 2];

/// The heights of a square's vertices, by row and then by column. A missing one is NaN.
pub(super) type Corners = [[f64; 2]; 2];

/// A flat piece of ground, in grid space.
#[derive(Clone, Copy)]
pub(super) struct Facet {
    /// The nearest vertex. Heights are measured from there, so that one at a vertex is exact.
    vertex: Point2<f64>,
    height: f64,
    /// The rise for each column and for each row.
    pub(super) gradient: Vector2<f64>,
    square: Square,
    /// Whether it is on the side of the diagonal that has the square's second triangle.
    is_second: bool,
}

impl Facet {
    #[inline]
    pub(super) fn height_at(&self, place: Point2<f64>) -> f64 {
        self.height + self.gradient.dot(&(place - self.vertex))
    }

    /// Returns the facet at a place in a square, or `None` in a cell that has no data.
    #[inline]
    pub(super) fn new(
        heights: &Heights,
        square: Square,
        corners: &Corners,
        place: Point2<f64>,
    ) -> Option<Self> {
        let first = Point2::new(square[0] as f64, square[1] as f64);
        let within = place - first;
        // On the border between two cells, either one will do.
        let cells = |offset: f64| usize::from(offset > 0.5)..=usize::from(offset >= 0.5);
        let [column, row] = cells(within.y)
            .flat_map(|row| cells(within.x).map(move |column| [column, row]))
            .find(|&[column, row]| !corners[row][column].is_nan())?;
        let is_second = within.x > within.y;
        let gradient = if !is_complete(corners) {
            heights.quarter_gradient(square, corners, [column, row], within)
        } else if is_second {
            Vector2::new(corners[0][1] - corners[0][0], corners[1][1] - corners[0][1])
        } else {
            Vector2::new(corners[1][1] - corners[1][0], corners[1][0] - corners[0][0])
        };
        Some(Self {
            vertex: first + Vector2::new(column as f64, row as f64),
            height: corners[row][column],
            gradient,
            square,
            is_second,
        })
    }
}

#[inline]
pub(super) fn is_complete(corners: &Corners) -> bool {
    corners.as_flattened().iter().all(|height| !height.is_nan())
}

impl Heights {
    /// Returns the gradient at `within`, in the quarter of an incomplete square that belongs to a vertex.
    fn quarter_gradient(
        &self,
        square: Square,
        corners: &Corners,
        [column, row]: [usize; 2],
        within: Vector2<f64>,
    ) -> Vector2<f64> {
        // The steps from a corner into the square, and the slopes along them.
        let inward = |side: usize| 1 - 2 * side as isize;
        let slopes = |[column, row]: [usize; 2]| {
            let vertex = [square[0] + column as isize, square[1] + row as isize];
            Vector2::new(
                self.slope(vertex, [inward(column), 0]),
                self.slope(vertex, [0, inward(row)]),
            )
        };
        // The centre has the mean of the heights that the vertices' slopes lead to.
        let own = corners[row][column];
        let known = [[0, 0], [1, 0], [0, 1], [1, 1]]
            .into_iter()
            .filter(|&[column, row]| !corners[row][column].is_nan());
        let rises = known
            .clone()
            .map(|corner @ [column, row]| corners[row][column] - own + slopes(corner).sum() / 2.0);
        let rise_to_center = rises.sum::<f64>() / known.count() as f64;

        let slope = slopes([column, row]);
        let offset = (within - Vector2::new(column as f64, row as f64)).abs();
        let gradient = if offset.x > offset.y {
            Vector2::new(slope.x, 2.0 * rise_to_center - slope.x)
        } else {
            Vector2::new(2.0 * rise_to_center - slope.y, slope.y)
        };
        gradient.component_mul(&Vector2::new(inward(column) as f64, inward(row) as f64))
    }

    /// Returns the rise from a vertex to the next in a direction.
    ///
    /// If the next has no height, it is the gentler of the two slopes that lead up to the vertex, or 0
    /// if they disagree. That is the minmod limiter, and it keeps a cliff from being continued.
    fn slope(&self, [column, row]: [isize; 2], step: [isize; 2]) -> f64 {
        let [ahead, own, behind, far_behind] = [1, 0, -1, -2].map(|steps| {
            let height = self.value(column + steps * step[0], row + steps * step[1]);
            height.unwrap_or(f64::NAN)
        });
        let last = own - behind;
        let earlier = behind - far_behind;
        if !ahead.is_nan() {
            ahead - own
        } else if last.is_nan() || last * earlier <= 0.0 {
            0.0
        } else if earlier.abs() < last.abs() {
            earlier
        } else {
            last
        }
    }

    /// Returns the most that continuing the surface from a vertex can add to the heights around it.
    pub(super) fn overshoot(&self, vertex @ [column, row]: [isize; 2]) -> f64 {
        let is_missing =
            |[right, up]: [isize; 2]| self.value(column + right, row + up).is_none_or(f64::is_nan);
        [[1, 0], [-1, 0], [0, 1], [0, -1]]
            .into_iter()
            .filter(|&step| !is_missing([0, 0]) && is_missing(step))
            .map(|step| self.slope(vertex, step).max(0.0) / 2.0)
            .sum()
    }

    /// Returns `None` beyond the edge, and NaN in a hole.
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

    /// Returns whether a place is within a cell, with or without data.
    pub(super) fn covers(&self, place: Point2<f64>) -> bool {
        (0..2).all(|axis| (-0.5..=self.size[axis] as f64 - 0.5).contains(&place[axis]))
    }

    /// Returns the facet at a place. On an edge or a vertex it is the first of the grid's triangles
    /// there, as a ray would find it.
    pub(super) fn facet_at(&self, place: Point2<f64>) -> Option<Facet> {
        if !self.covers(place) {
            return None;
        }
        let squares = |at: f64| at.ceil() as isize - 1..=at.floor() as isize;
        let complete = squares(place.y)
            .flat_map(|row| squares(place.x).map(move |column| [column, row]))
            .find(|&square| is_complete(&self.corners(square)));
        let square = complete.unwrap_or([place.x.floor() as isize, place.y.floor() as isize]);
        Facet::new(self, square, &self.corners(square), place)
    }

    /// Returns the index of a facet's triangle, or of the next one if its square has none.
    pub(super) fn primitive(&self, facet: &Facet) -> u32 {
        let [column, row] = facet.square.map(|index| index.max(0) as usize);
        let columns = self.size[0];
        let count = self.geometry.triangle_count();
        let mut low = 0;
        if self.has_holes {
            // A binary search, since each square's triangles start at a later vertex than the last's.
            let mut high = count / 2;
            while low < high {
                let middle = low.midpoint(high);
                let vertices = self.geometry.triangle(2 * middle).into_iter().flatten();
                if vertices.min() < Some((row * columns + column) as u32) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
        } else {
            low = row * (columns - 1) + column.min(columns - 2);
        }
        (2 * low + usize::from(facet.is_second)).min(count.saturating_sub(1)) as u32
    }
}
