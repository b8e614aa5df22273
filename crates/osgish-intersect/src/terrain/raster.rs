//! The size and geotransform of a grid of cells.

use nalgebra::{Matrix2, Point2, Vector2};

/// The size of a grid and its *geotransform*, which is the affine map from columns and rows to x
/// and y.
///
/// When a scene is read from an elevation grid, its root node has a `Raster` as user data.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "GeoTransform")]
pub struct Raster {
    /// The position from which all the cells are measured.
    anchor: Point2<f64>,
    /// The offset from `anchor` to the first cell, in columns and rows. [`Self::window`] changes
    /// this offset and keeps the anchor, so cropping leaves each cell's position bit-identical.
    offset: Vector2<f64>,
    steps: Matrix2<f64>,
    columns: usize,
    rows: usize,
}

impl Raster {
    /// Creates a raster whose first cell is centred on `first`.
    ///
    /// The matrix `steps` holds two column vectors. The first leads from a cell to the next cell in
    /// its row, and the second leads to the next row.
    pub fn new(first: Point2<f64>, steps: Matrix2<f64>, [columns, rows]: [usize; 2]) -> Self {
        Self {
            anchor: first,
            offset: Vector2::zeros(),
            steps,
            columns,
            rows,
        }
    }

    /// Returns the number of columns and the number of rows.
    #[inline]
    pub fn size(&self) -> [usize; 2] {
        [self.columns, self.rows]
    }

    /// Returns a matrix of two column vectors. The first leads from a cell to the next cell in its
    /// row, and the second leads to the next row.
    pub fn steps(&self) -> Matrix2<f64> {
        self.steps
    }

    /// Returns the x and y at a column and row, which may be fractional. Whole numbers give the
    /// centres of cells.
    #[inline]
    pub fn place(&self, column: f64, row: f64) -> Point2<f64> {
        self.anchor + self.steps * (self.offset + Vector2::new(column, row))
    }

    /// Returns the raster with each point moved to `origin + scale * point`.
    #[doc(hidden)]
    pub fn transformed(&self, origin: Point2<f64>, scale: Vector2<f64>) -> Self {
        Self {
            anchor: origin + self.anchor.coords.component_mul(&scale),
            steps: Matrix2::from_diagonal(&scale) * self.steps,
            ..*self
        }
    }

    /// Returns a rectangular part of this raster. `first` is the column and row at which that part
    /// starts.
    #[doc(hidden)]
    pub fn window(&self, first: Vector2<f64>, [columns, rows]: [usize; 2]) -> Self {
        Self {
            offset: self.offset + first,
            columns,
            rows,
            ..*self
        }
    }

    /// Returns whether the raster could be in degrees, judging by the size and the position of its
    /// cells.
    #[doc(hidden)]
    pub fn may_be_in_degrees(&self) -> bool {
        const MAX_CELL_DEGREES: f64 = 0.1;
        let last = self.place(self.columns as f64 - 1.0, self.rows as f64 - 1.0);
        let is_on_globe =
            |point: &Point2<f64>| (-180.0..=360.0).contains(&point.x) && point.y.abs() <= 90.0;
        self.steps.amax() < MAX_CELL_DEGREES && [self.place(0.0, 0.0), last].iter().all(is_on_globe)
    }

    /// Returns the centre of a cell, given its row-major index.
    pub(super) fn center(&self, cell: usize) -> Point2<f64> {
        self.place((cell % self.columns) as f64, (cell / self.columns) as f64)
    }
}
