//! What is seen from a mast: a true sight line to the ground in each cell.

mod lookout;

use nalgebra::{Point2, Point3, Vector2};

pub use lookout::Lookout;

use super::chart::{Chart, Plumb};
use super::sight::{Sights, tolerance};
use super::{Answer, Position, Raster, Terrain, TerrainError};
use crate::{HitLimit, LineSegment};

/// About what finding the ground takes of the time.
const GROUND_SHARE: f64 = 0.2;

/// An eye is at least so many tolerances above the ground, or else it would see through the hill it is on.
const LEAST_CLEARANCE: f64 = 8.0;

/// Which cells of a grid are seen from a [`Lookout`], from [`Terrain::viewshed`].
#[derive(Clone, Debug, PartialEq)]
pub struct Viewshed {
    lookout: Lookout,
    raster: Raster,
    is_lonlat: bool,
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

/// Whether the target in a cell is seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// Nothing is in the way.
    Seen,
    /// Something is.
    Hidden,
}

impl Viewshed {
    /// What was asked.
    pub fn lookout(&self) -> &Lookout {
        &self.lookout
    }

    /// Where its cells are, in the terrain's coordinates.
    pub fn raster(&self) -> &Raster {
        &self.raster
    }

    /// Whether those are longitude and latitude.
    pub fn is_lonlat(&self) -> bool {
        self.is_lonlat
    }

    /// How long a unit of x and of y is in the world, at the observer.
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

    /// Whether a [missing](Answer::missing) file could change a cell's visibility.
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

/// The work on one viewshed.
struct Outlook<'a> {
    terrain: &'a Terrain<'a>,
    lookout: &'a Lookout,
    /// That of the raster.
    chart: Chart,
    raster: Raster,
    stand: Plumb,
    eye: Point3<f64>,
    is_eye_doubtful: bool,
}

impl Terrain<'_> {
    /// Casts a [sight line](Self::sights) to the highest ground at the centre of each cell.
    ///
    /// The cells are those of the [`Raster`] that is the root's user data, as in an elevation grid.
    /// With none, or with a size of the lookout's own, they are squares over all the ground within
    /// its radius, from the north-west. The answer takes 8 bytes for each.
    ///
    /// # Errors
    /// If [`check`](Self::check) refuses the place or there is no ground there, a measure is out of
    /// range, or there would be more than 2²⁸ cells.
    pub fn viewshed(&self, lookout: &Lookout) -> Result<Viewshed, TerrainError> {
        lookout.check()?;
        self.check(lookout.place())?;
        let below = &self.heights_on(self.chart, &[lookout.place().into()], 0.0)[0];
        let ground = below.surface().ok_or(TerrainError::NoGround)?.point.z;
        let stand = self.chart.plumb_at(lookout.place());
        // Degrees would round a cell at a grid's edge off it.
        let chart = self.chart.ellipsoid().map_or(Chart::Flat, Chart::Geodetic);
        let top = self.world.top().scene().root_node();
        let given = top
            .data()
            .filter(|_| lookout.cell_size().is_none() && !chart.is_lonlat());
        let outlook = Outlook {
            terrain: self,
            lookout,
            chart,
            raster: given.cloned().map_or_else(|| self.squares(lookout), Ok)?,
            stand,
            eye: stand.at(ground + lookout.height()),
            is_eye_doubtful: below.missing().is_some(),
        };
        let (mut cells, mut raster) = (outlook.cells()?, outlook.raster);
        if given.is_none() {
            raster = trim(&raster, &mut cells);
        }
        if let Chart::Degrees { origin, scale } = self.chart {
            raster = raster.mapped(origin.xy(), scale.xy());
        }
        Ok(Viewshed {
            lookout: lookout.clone(),
            raster,
            is_lonlat: self.chart.is_lonlat(),
            unit_lengths: self.chart.unit_lengths(lookout.place()),
            cells,
        })
    }
}

impl Outlook<'_> {
    fn cells(&self) -> Result<Vec<Option<Cell>>, TerrainError> {
        let [columns, rows] = self.raster.size().map(|count| count as f64);
        let mut cells = vec![None; lookout::cell_count(columns, rows)?];
        let radius = self.lookout.radius().unwrap_or(f64::INFINITY);
        let is_near = |&cell: &usize| self.stand.distance_to(&self.plumb(cell)) <= radius;
        let (count, mut done) = (cells.len(), 0);
        let mut near = (0..count).filter(is_near).peekable();
        while done < count {
            let band = Vec::from_iter(near.by_ref().take(self.terrain.batch_len()));
            let end = near.peek().copied().unwrap_or(count);
            self.fill(&mut cells, band, (end - done) as f64 / count as f64);
            done = end;
        }
        Ok(cells)
    }

    fn plumb(&self, cell: usize) -> Plumb {
        self.chart.plumb_at(self.raster.center(cell))
    }

    fn line_to(&self, target: Point3<f64>) -> LineSegment {
        let least = LEAST_CLEARANCE * tolerance(&LineSegment::new(self.eye, target));
        let lift = (least - self.lookout.height()).max(0.0);
        LineSegment::new(self.eye + self.stand.up * lift, target)
    }

    fn fill(&self, cells: &mut [Option<Cell>], band: Vec<usize>, share: f64) {
        let center = |&cell: &usize| Position::from(self.raster.center(cell));
        let places = Vec::from_iter(band.iter().map(center));
        let grounds = (self.terrain).heights_on(self.chart, &places, share * GROUND_SHARE);
        drop(places);
        let target = |(cell, ground): (usize, &Answer)| {
            let height = ground.surface()?.point.z;
            cells[cell] = Some(Cell {
                height: height as f32,
                visibility: Visibility::Seen,
                is_doubtful: self.is_eye_doubtful || ground.missing().is_some(),
            });
            let lift = self.lookout.target_height();
            Some((cell, self.plumb(cell).at(height + lift)))
        };
        let targets = Vec::from_iter(band.into_iter().zip(&grounds).filter_map(target));
        drop(grounds);

        let sights = Sights(|question: usize| self.line_to(targets[question].1));
        let share = share * (1.0 - GROUND_SHARE);
        let answers = (self.terrain).search(&sights, targets.len(), HitLimit::Nearest, share);
        for (&(cell, _), answer) in targets.iter().zip(answers) {
            let cell = cells[cell].as_mut().expect("it has ground");
            cell.is_doubtful |= answer.missing().is_some();
            if answer.surface().is_some() {
                cell.visibility = Visibility::Hidden;
            }
        }
    }
}

/// Drops the empty rows and columns at the edges, whose number depends on what a file declares.
fn trim(raster: &Raster, cells: &mut Vec<Option<Cell>>) -> Raster {
    let [columns, _] = raster.size();
    let place = |cell: usize| Point2::new(cell % columns, cell / columns);
    let filled = (0..cells.len()).filter(|&cell| cells[cell].is_some());
    let corners = (filled.map(|cell| [place(cell); 2]))
        .reduce(|[min, max], [at, _]| [min.inf(&at), max.sup(&at)]);
    let Some([min, max]) = corners else {
        return raster.clone();
    };
    let mut places = (0..).map(place);
    cells.retain(|_| places.next().is_some_and(|at| min <= at && at <= max));
    raster.window(min.coords.cast(), (max - min).add_scalar(1).into())
}
