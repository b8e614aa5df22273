//! What is seen from a mast: a true sight line to the ground in each cell.

mod job;
mod layout;
mod observer;

use nalgebra::{Point2, Vector2};

pub use observer::Lookout;

use super::{Coordinates, Raster, Visibility};

/// A raster of the cells that are visible from a [`Lookout`], made by
/// [`Terrain::viewshed`](super::Terrain::viewshed).
#[derive(Clone, Debug, PartialEq)]
pub struct Viewshed {
    lookout: Lookout,
    raster: Raster,
    coordinates: Coordinates,
    observer: Point2<f64>,
    eye_height: Option<f64>,
    unit_lengths: Vector2<f64>,
    /// Row by row.
    cells: Vec<Option<Cell>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Cell {
    height: f32,
    visibility: Visibility,
    is_doubtful: bool,
}

impl Viewshed {
    /// What was asked.
    pub fn lookout(&self) -> &Lookout {
        &self.lookout
    }

    /// Returns the layout of the cells, in the viewshed's [`coordinates`](Self::coordinates).
    pub fn raster(&self) -> &Raster {
        &self.raster
    }

    /// Returns what the raster's x and y are. They are the terrain's coordinates, except that a
    /// projected scene has its cells on its map, and a globe in degrees, however it was asked.
    pub fn coordinates(&self) -> Coordinates {
        self.coordinates
    }

    /// Whether those are longitude and latitude.
    pub fn is_lonlat(&self) -> bool {
        self.coordinates == Coordinates::LonLat
    }

    /// Returns where the observer stands, in the raster's coordinates.
    pub fn observer(&self) -> Point2<f64> {
        self.observer
    }

    /// Returns the eye's height above the ground, in the unit of z. It is negative for an eye that
    /// was put under the ground, and `None` for one that was put where there is none.
    pub fn eye_height(&self) -> Option<f64> {
        self.eye_height
    }

    /// Returns the ground lengths of one unit of the raster's x and y, at the observer.
    pub fn unit_lengths(&self) -> Vector2<f64> {
        self.unit_lengths
    }

    /// `None` if the cell has no ground, is beyond the radius or is not in the raster.
    pub fn visibility(&self, column: usize, row: usize) -> Option<Visibility> {
        Some(self.cell(column, row)?.visibility)
    }

    /// The height of the ground in a cell that has a visibility, to seven digits.
    pub fn height(&self, column: usize, row: usize) -> Option<f64> {
        Some(self.cell(column, row)?.height.into())
    }

    /// Whether a [missing](super::Answer::missing) file could change a cell's visibility.
    pub fn is_doubtful(&self, column: usize, row: usize) -> bool {
        self.cell(column, row).is_some_and(|cell| cell.is_doubtful)
    }

    /// How many cells have a visibility.
    pub fn count(&self, visibility: Visibility) -> usize {
        let cells = self.cells.iter().flatten();
        cells.filter(|it| it.visibility == visibility).count()
    }

    /// How many cells are [doubtful](Self::is_doubtful).
    pub fn doubtful_count(&self) -> usize {
        self.cells
            .iter()
            .flatten()
            .filter(|it| it.is_doubtful)
            .count()
    }

    fn cell(&self, column: usize, row: usize) -> Option<Cell> {
        let [columns, rows] = self.raster.size();
        (column < columns && row < rows).then(|| self.cells[row * columns + column])?
    }
}
