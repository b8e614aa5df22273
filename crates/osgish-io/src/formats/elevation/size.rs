//! Checks an elevation grid's dimensions against the readers' limits and the available memory.

use nalgebra::Vector2;

use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::limits::{MAX_PIXELS, max_inflated_bytes};
use crate::memory::can_allocate;

/// The memory that a cell needs while a grid is read: its height, its vertex and two triangles.
const BYTES_PER_CELL: u64 = 8 + 24 + 24;

/// The dimensions of a grid, which has at least 2 by 2 cells and at most [`MAX_PIXELS`].
#[derive(Clone, Copy)]
pub(super) struct GridSize {
    pub(super) columns: usize,
    pub(super) rows: usize,
}

impl GridSize {
    /// Validates the dimensions that a file states at `place`.
    pub(super) fn new(columns: u64, rows: u64, place: &Place) -> Result<Self> {
        let cells = format!("{columns} by {rows} cells");
        if columns < 2 || rows < 2 {
            let cause = format!("{cells} are too few for a surface; the minimum is 2 by 2");
            return Err(place.unsupported(cause));
        }
        if columns.saturating_mul(rows) > MAX_PIXELS {
            return Err(place.too_large(format!("{cells} exceed the limit of {MAX_PIXELS}")));
        }
        Ok(Self {
            columns: columns as usize,
            rows: rows as usize,
        })
    }

    /// Checks that it is safe to decompress the grid to `decoded_bytes` and to build its mesh.
    ///
    /// Call this after the whole file has been read, because the limits depend on the file's size.
    pub(super) fn check_decoding_limits(
        self,
        decoded_bytes: u64,
        import: &mut Import,
    ) -> Result<()> {
        let max_bytes = max_inflated_bytes(import.byte_counter.stored_bytes());
        if decoded_bytes > max_bytes {
            let cause = format!("the file unpacks to more than {max_bytes} bytes");
            return Err(Place::File.too_large(cause));
        }
        import.charge_elements(&Place::File, self.cell_count())?;

        let mesh_bytes = self.cell_count() as u64 * BYTES_PER_CELL;
        if !can_allocate(decoded_bytes.saturating_add(mesh_bytes)) {
            let Self { columns, rows } = self;
            let cause = format!("there is not enough memory for {columns} by {rows} cells");
            return Err(Place::File.too_large(cause));
        }
        Ok(())
    }

    pub(super) fn cell_count(self) -> usize {
        self.columns * self.rows
    }

    /// Returns the column and row of the last cell.
    pub(super) fn last_cell(self) -> Vector2<f64> {
        Vector2::new(self.columns - 1, self.rows - 1).cast()
    }

    pub(super) fn to_array(self) -> [usize; 2] {
        [self.columns, self.rows]
    }
}
