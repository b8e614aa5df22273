//! Maps an elevation grid's cells to map coordinates.

use nalgebra::{Matrix2, Vector2};
use osgish_intersect::terrain::Raster;

use super::size::GridSize;

/// The affine transform from a cell's column and row to the map coordinates of the cell's centre.
///
/// GDAL's own geotransform starts from the first cell's outer corner instead. Use
/// [`from_corner`](Self::from_corner) to convert a GDAL geotransform.
#[derive(Clone, Copy)]
pub(super) struct GeoTransform {
    /// The centre of the cell in column 0 and row 0.
    pub(super) first_center: Vector2<f64>,
    /// The offsets between neighbouring cells. `steps * (1, 0)` leads to the grid's next column,
    /// and `steps * (0, 1)` to its next row.
    pub(super) steps: Matrix2<f64>,
}

impl GeoTransform {
    /// Returns the geotransform of a grid whose rows are stored from north to south.
    pub(super) fn north_up(
        south_west_center: Vector2<f64>,
        cell_size: Vector2<f64>,
        size: GridSize,
    ) -> Self {
        Self {
            first_center: south_west_center + Vector2::y() * cell_size.y * size.last_cell().y,
            steps: Matrix2::new(cell_size.x, 0.0, 0.0, -cell_size.y),
        }
    }

    /// Returns the geotransform of a grid whose first cell has its outer corner at `corner`.
    pub(super) fn from_corner(corner: Vector2<f64>, steps: Matrix2<f64>) -> Self {
        Self {
            first_center: corner + steps * Vector2::repeat(0.5),
            steps,
        }
    }

    /// Returns the geotransform for an image that is not georeferenced. The pixels are 1 apart,
    /// and the bottom-left pixel is at the origin.
    pub(super) fn unit_pixels(size: GridSize) -> Self {
        Self::north_up(Vector2::zeros(), Vector2::repeat(1.0), size)
    }

    /// Returns the map coordinates of a column and row, which may be fractional.
    pub(super) fn apply(&self, cell: Vector2<f64>) -> Vector2<f64> {
        self.first_center + self.steps * cell
    }

    pub(super) fn to_raster(self, size: GridSize) -> Raster {
        Raster::new(self.first_center.into(), self.steps, size.to_array())
    }
}
