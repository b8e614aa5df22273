use nalgebra::{Matrix2, Point2, Vector2};

/// Where the cells of a grid lie. That of an elevation grid is the user data of its scene's root.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    anchor: Point2<f64>,
    /// From there to the first cell, in columns and rows. A window of the raster changes only this,
    /// so its cells keep their places to the bit.
    offset: Vector2<f64>,
    steps: Matrix2<f64>,
    columns: usize,
    rows: usize,
}

impl Raster {
    /// So many columns and rows, from the centre of the first cell. The columns of `steps` are the
    /// ways to the next column and to the next row.
    pub fn new(first: Point2<f64>, steps: Matrix2<f64>, [columns, rows]: [usize; 2]) -> Self {
        Self {
            anchor: first,
            offset: Vector2::zeros(),
            steps,
            columns,
            rows,
        }
    }

    /// How many columns and rows there are.
    pub fn size(&self) -> [usize; 2] {
        [self.columns, self.rows]
    }

    /// The ways to the next column and to the next row, as its columns.
    pub fn steps(&self) -> Matrix2<f64> {
        self.steps
    }

    /// The place of a column and a row. Whole numbers give the centres of cells.
    pub fn place(&self, column: f64, row: f64) -> Point2<f64> {
        self.anchor + self.steps * (self.offset + Vector2::new(column, row))
    }

    /// The same cells where a point is at `origin + scale * point`.
    #[doc(hidden)]
    pub fn transformed(&self, origin: Point2<f64>, scale: Vector2<f64>) -> Self {
        Self {
            anchor: origin + self.anchor.coords.component_mul(&scale),
            steps: Matrix2::from_diagonal(&scale) * self.steps,
            ..*self
        }
    }

    /// So many cells from another column and row.
    #[doc(hidden)]
    pub fn window(&self, first: Vector2<f64>, [columns, rows]: [usize; 2]) -> Self {
        Self {
            offset: self.offset + first,
            columns,
            rows,
            ..*self
        }
    }

    /// Returns whether the cells are small enough, and near enough to 0, to be in degrees.
    #[doc(hidden)]
    pub fn may_be_in_degrees(&self) -> bool {
        const MAX_CELL_DEGREES: f64 = 0.1;
        let last = self.place(self.columns as f64 - 1.0, self.rows as f64 - 1.0);
        let is_on_globe = |at: &Point2<f64>| (-180.0..=360.0).contains(&at.x) && at.y.abs() <= 90.0;
        self.steps.amax() < MAX_CELL_DEGREES && [self.place(0.0, 0.0), last].iter().all(is_on_globe)
    }

    /// The centre of a cell, counted row by row.
    pub(super) fn center(&self, cell: usize) -> Point2<f64> {
        self.place((cell % self.columns) as f64, (cell / self.columns) as f64)
    }
}
