//! Viewsheds: the cells that are visible from an observer.

mod cells;
mod job;
mod layout;
mod observer;
mod sweep;

use nalgebra::{Point2, Vector2};

pub use observer::Lookout;

use super::{Coordinates, Raster, Visibility};
use cells::{CellState, Cells};

/// A raster that records which cells are visible from an observer (a [`Lookout`]). It is made by
/// [`Terrain::viewshed`](super::Terrain::viewshed).
#[derive(Clone, Debug, PartialEq)]
pub struct Viewshed {
    lookout: Lookout,
    raster: Raster,
    coordinates: Coordinates,
    observer: Point2<f64>,
    eye_height: Option<f64>,
    unit_lengths: Vector2<f64>,
    cells: Cells,
}

impl Viewshed {
    /// Returns the observer and the settings that the viewshed was computed for.
    pub fn lookout(&self) -> &Lookout {
        &self.lookout
    }

    /// Returns the layout of the cells, in the viewshed's [`coordinates`](Self::coordinates).
    pub fn raster(&self) -> &Raster {
        &self.raster
    }

    /// Returns the kind of coordinates that the raster uses.
    ///
    /// The first of these rules that applies decides the result:
    ///
    /// - On a globe, the raster is in longitude and latitude.
    /// - If the terrain uses [`Coordinates::Scene`], so does the raster.
    /// - If the scene's coordinate system is in degrees, the raster is in longitude and latitude.
    /// - Otherwise, the raster is in map coordinates.
    pub fn coordinates(&self) -> Coordinates {
        self.coordinates
    }

    /// Returns whether the raster's x and y are longitude and latitude.
    pub fn is_lonlat(&self) -> bool {
        self.coordinates == Coordinates::LonLat
    }

    /// Returns where the observer stands, in the raster's coordinates.
    pub fn observer(&self) -> Point2<f64> {
        self.observer
    }

    /// Returns the observer's height above the ground, in the unit of z.
    ///
    /// The height is negative if the observer is underground, and `None` if there is no ground at
    /// the observer's position.
    pub fn eye_height(&self) -> Option<f64> {
        self.eye_height
    }

    /// Returns the raster's scale at the observer's position: the distances on the ground that one
    /// unit of x and one unit of y cover.
    pub fn unit_lengths(&self) -> Vector2<f64> {
        self.unit_lengths
    }

    /// Returns a cell's visibility, or `None` if the cell has no ground, is beyond the lookout's
    /// radius, or is outside the raster.
    #[inline]
    pub fn visibility(&self, column: usize, row: usize) -> Option<Visibility> {
        self.state(column, row).map(CellState::visibility)
    }

    /// Returns the height of the ground in a cell, with `f32` precision. Returns `None` in the same
    /// cases as [`visibility`](Self::visibility).
    pub fn height(&self, column: usize, row: usize) -> Option<f64> {
        self.cells.height(self.index(column, row)?).map(f64::from)
    }

    /// Returns whether a cell's result is incomplete, because the scene links to a
    /// [missing](super::Answer::missing) file whose contents could change the cell's visibility.
    #[doc(alias = "is_incomplete")]
    pub fn is_doubtful(&self, column: usize, row: usize) -> bool {
        self.state(column, row)
            .is_some_and(CellState::is_incomplete)
    }

    /// Returns the number of cells with the given visibility.
    pub fn count(&self, visibility: Visibility) -> usize {
        self.cells.count(|state| state.visibility() == visibility)
    }

    /// Returns the number of cells whose result is [incomplete](Self::is_doubtful).
    pub fn doubtful_count(&self) -> usize {
        self.cells.count(CellState::is_incomplete)
    }

    #[inline]
    fn state(&self, column: usize, row: usize) -> Option<CellState> {
        self.cells.states[self.index(column, row)?]
    }

    #[inline]
    fn index(&self, column: usize, row: usize) -> Option<usize> {
        let [columns, rows] = self.raster.size();
        (column < columns && row < rows).then(|| row * columns + column)
    }
}
