//! The size of a grid, and its place on the map.

use nalgebra::{Matrix2, Vector2};
use osgish_intersect::terrain::Raster;

use super::system::{System, Units};
use crate::error::Result;
use crate::import::Import;
use crate::memory::can_allocate;
use crate::{Place, limits};

/// The memory that a cell takes while a grid is read: its height, its vertex and two triangles.
const BYTES_PER_CELL: u64 = 8 + 24 + 24;

/// The height of a cell that has no data.
pub(super) const HOLE: f64 = f64::NAN;

/// At least two by two, and within the limit.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub(super) columns: usize,
    pub(super) rows: usize,
}

/// The geotransform from a cell's indices to its centre on the map.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) first: Vector2<f64>,
    /// The matrix's columns are the offsets to the next grid column and to the next row.
    pub(super) steps: Matrix2<f64>,
}

impl Size {
    pub(super) fn new(columns: u64, rows: u64, place: &Place) -> Result<Self> {
        let cells = format!("{columns} by {rows} cells");
        if columns < 2 || rows < 2 {
            return Err(place.unsupported(format!("{cells} make no surface; 2 by 2 is the least")));
        }
        if columns.saturating_mul(rows) > limits::MAX_PIXELS {
            return Err(place.too_large(format!(
                "{cells} exceed the limit of {}",
                limits::MAX_PIXELS
            )));
        }
        Ok(Self {
            columns: columns as usize,
            rows: rows as usize,
        })
    }

    /// To be called before unpacking `bytes` for these cells, once the file has been read.
    pub(super) fn check_unpacking(self, bytes: u64, import: &mut Import) -> Result<()> {
        let most = limits::max_inflated_bytes(import.byte_counter.stored_bytes());
        if bytes > most {
            return Err(
                Place::File.too_large(format!("the file unpacks to more than {most} bytes"))
            );
        }
        import.charge_elements(&Place::File, self.cells())?;
        if !can_allocate(bytes.saturating_add(self.cells() as u64 * BYTES_PER_CELL)) {
            let Self { columns, rows } = self;
            let cause = format!("there is not enough memory for {columns} by {rows} cells");
            return Err(Place::File.too_large(cause));
        }
        Ok(())
    }

    pub(super) fn cells(self) -> usize {
        self.columns * self.rows
    }

    /// The column and the row of the last cell.
    pub(super) fn last(self) -> Vector2<f64> {
        Vector2::new(self.columns - 1, self.rows - 1).cast()
    }
}

impl Placement {
    /// Places a north-up grid, given the centre of its south-western cell.
    pub(super) fn north_up(south_west: Vector2<f64>, spacing: Vector2<f64>, size: Size) -> Self {
        Self {
            first: south_west + Vector2::y() * spacing.y * size.last().y,
            steps: Matrix2::new(spacing.x, 0.0, 0.0, -spacing.y),
        }
    }

    /// Places a grid by the outer corner of its first cell.
    pub(super) fn from_corner(corner: Vector2<f64>, steps: Matrix2<f64>) -> Self {
        Self {
            first: corner + steps * Vector2::repeat(0.5),
            steps,
        }
    }

    /// Places an image that has no georeference.
    pub(super) fn of_pixels(size: Size) -> Self {
        Self::north_up(Vector2::zeros(), Vector2::repeat(1.0), size)
    }

    pub(super) fn at(&self, cell: Vector2<f64>) -> Vector2<f64> {
        self.first + self.steps * cell
    }

    pub(super) fn raster(&self, size: Size) -> Raster {
        Raster::new(self.first.into(), self.steps, [size.columns, size.rows])
    }

    /// Returns the system of a grid that names none but could be in degrees, with a warning that
    /// starts with `cause`.
    ///
    /// Cells of 1/1200 or 1/3600 are arc-seconds. Cells of 0.05 or 0.01 may as well be a scan's.
    pub(super) fn guess_system(
        &self,
        size: Size,
        cause: &str,
        import: &mut Import,
    ) -> Option<System> {
        if !self.raster(size).may_be_in_degrees() {
            return None;
        }
        let is_round = self.steps.column_iter().all(|step| {
            let thousandths = step.norm() * 1000.0;
            (thousandths - thousandths.round()).abs() < 1e-6 * thousandths
        });
        let (units, guess) = if is_round {
            (
                Units::Lengths,
                "plain lengths, unless it is asked in longitude and latitude",
            )
        } else {
            (Units::Degrees, "degrees")
        };
        import.warn(
            Place::File,
            format!("{cause}, so the grid is taken to be in {guess}"),
        );
        Some(System::unnamed(units))
    }
}
