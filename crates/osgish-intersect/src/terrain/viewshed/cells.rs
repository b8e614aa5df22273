//! Storage for the cells of a viewshed.

use std::sync::Arc;

use crate::terrain::Visibility;

/// The cells of a viewshed, in row-major order.
#[derive(Clone, Debug)]
pub(super) struct Cells {
    /// The result for each cell, or `None` if it has no ground or is beyond the lookout's radius.
    pub(super) states: Vec<Option<CellState>>,
    pub(super) heights: CellHeights,
}

/// A cell's visibility, and whether a missing file could change it. It fits in one byte.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CellState {
    Hidden,
    Seen,
    HiddenButIncomplete,
    SeenButIncomplete,
}

/// The height of the ground in each cell that has a state.
#[derive(Clone, Debug)]
pub(super) enum CellHeights {
    Listed(Vec<f32>),
    /// The heights of the elevation grid whose cells these are. They are shared, not copied.
    Grid {
        values: Arc<Vec<f64>>,
        order: CellOrder,
        /// The offsets and scales that lead from a value to a world z, and from that to the
        /// viewshed's coordinates.
        conversions: [[f64; 2]; 2],
    },
}

/// The correspondence between a raster's cells and the vertices of the same elevation grid.
#[derive(Clone, Copy, Debug)]
pub(super) struct CellOrder {
    pub(super) size: [usize; 2],
    /// Whether the grid lists the raster's rows in reverse, as it does if north is at the top.
    pub(super) reverses_rows: bool,
}

impl Cells {
    /// Returns the height of the ground in a cell, if the cell has a state.
    pub(super) fn height(&self, cell: usize) -> Option<f32> {
        self.states[cell]?;
        Some(match &self.heights {
            CellHeights::Listed(heights) => heights[cell],
            CellHeights::Grid {
                values,
                order,
                conversions,
            } => {
                let columns = order.size[0];
                let value = values[order.row(cell / columns) * columns + cell % columns];
                let convert = |z: f64, &[offset, scale]: &[f64; 2]| offset + scale * z;
                conversions.iter().fold(value, convert) as f32
            }
        })
    }

    /// Returns a copy of the cells with the given indices.
    pub(super) fn select(&self, cells: impl Iterator<Item = usize>) -> Self {
        let (states, heights) = cells
            .map(|cell| (self.states[cell], self.height(cell).unwrap_or_default()))
            .collect();
        Self {
            states,
            heights: CellHeights::Listed(heights),
        }
    }

    /// Returns the number of cells whose state passes a test.
    pub(super) fn count(&self, passes: impl Fn(CellState) -> bool) -> usize {
        // Counting in bytes lets the compiler test a whole SIMD register of cells at once.
        let count_few = |states: &[Option<CellState>]| -> u8 {
            let results = states.iter().map(|state| state.is_some_and(&passes));
            results.map(u8::from).sum()
        };
        let counts = self.states.chunks(128).map(count_few);
        counts.map(usize::from).sum()
    }
}

impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        self.states == other.states
            && (0..self.states.len()).all(|cell| self.height(cell) == other.height(cell))
    }
}

impl CellState {
    pub(super) fn new(visibility: Visibility, is_incomplete: bool) -> Self {
        match (visibility, is_incomplete) {
            (Visibility::Hidden, false) => Self::Hidden,
            (Visibility::Seen, false) => Self::Seen,
            (Visibility::Hidden, true) => Self::HiddenButIncomplete,
            (Visibility::Seen, true) => Self::SeenButIncomplete,
        }
    }

    #[inline]
    pub(super) fn visibility(self) -> Visibility {
        match self {
            Self::Hidden | Self::HiddenButIncomplete => Visibility::Hidden,
            Self::Seen | Self::SeenButIncomplete => Visibility::Seen,
        }
    }

    #[inline]
    pub(super) fn is_incomplete(self) -> bool {
        matches!(self, Self::HiddenButIncomplete | Self::SeenButIncomplete)
    }
}

impl CellOrder {
    /// Converts a row of the raster to a row of the grid, or the other way.
    #[inline]
    pub(super) fn row(self, row: usize) -> usize {
        if self.reverses_rows {
            self.size[1] - 1 - row
        } else {
            row
        }
    }
}
