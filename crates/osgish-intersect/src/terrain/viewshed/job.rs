//! Computes a viewshed, a batch of cells at a time.

use nalgebra::Point3;

use super::layout::{cell_count, trim};
use super::{Cell, Lookout, Viewshed};
use crate::segment::LineSegment;
use crate::terrain::coordinates::{Chart, Plumb};
use crate::terrain::line_of_sight::Detail;
use crate::terrain::{Coordinates, Position, Raster, Terrain, TerrainError, Visibility};

/// The approximate share of a viewshed's time that goes to finding the ground.
const GROUND_SHARE: f64 = 0.2;

/// The observer's eye.
struct Eye {
    /// In world space.
    point: Point3<f64>,
    /// Above the ground, if there is any.
    height: Option<f64>,
    /// Whether a missing file could move it.
    is_doubtful: bool,
}

struct ViewshedJob<'a> {
    terrain: &'a Terrain<'a>,
    lookout: &'a Lookout,
    /// The raster's coordinates: the world's, or on a globe degrees.
    chart: Chart,
    raster: Raster,
    eye: Eye,
    /// The vertical line through the eye.
    stand: Plumb,
}

impl Terrain<'_> {
    /// Casts a [sight line](Self::sights) to the highest ground at the centre of each cell.
    ///
    /// The cells are those of the [`Raster`] that is the root's user data, as in an elevation grid.
    /// With none, or with a size of the lookout's own, they are squares over all the ground within
    /// its radius, from the north-west. The answer takes 8 bytes for each.
    ///
    /// # Errors
    /// If [`check`](Self::check) refuses the place, the observer needs ground and has none, a measure
    /// is out of range, or there would be more than 2²⁸ cells.
    pub fn viewshed(&self, lookout: &Lookout) -> Result<Viewshed, TerrainError> {
        lookout.check()?;
        self.check(lookout.position())?;
        let eye = self.eye(lookout)?;
        let chart = self.chart.globe().map_or(Chart::Flat, Chart::Geodetic);
        let (place, stand) = match self.chart {
            Chart::Geodetic(_) => (lookout.place(), chart.plumb_at(lookout.place())),
            _ => (
                chart.position_of(eye.point).xy(),
                chart.plumb_through(eye.point),
            ),
        };
        let root = self.world.root_tile().scene().root_node();
        let own_cells = root
            .data::<Raster>()
            .filter(|_| lookout.cell_size().is_none() && !chart.is_lonlat());
        let job = ViewshedJob {
            terrain: self,
            lookout,
            chart,
            raster: match own_cells {
                Some(raster) => raster.clone(),
                None => self.squares(lookout, place, &stand)?,
            },
            eye,
            stand,
        };
        let mut cells = job.cells()?;

        let mut viewshed = Viewshed {
            lookout: lookout.clone(),
            raster: match own_cells {
                Some(_) => job.raster,
                None => trim(&job.raster, &mut cells),
            },
            coordinates: if job.chart.is_lonlat() {
                Coordinates::LonLat
            } else {
                Coordinates::Scene
            },
            observer: place,
            eye_height: job.eye.height,
            unit_lengths: self.unit_lengths(place),
            cells,
        };
        if let Some(frame) = self.chart.map_frame() {
            viewshed.raster = viewshed
                .raster
                .transformed(frame.origin.xy(), frame.scale.xy());
            viewshed.observer = frame.to_map(job.eye.point).xy();
            viewshed
                .unit_lengths
                .component_div_assign(&frame.scale.xy().abs());
            viewshed.coordinates = if frame.is_in_degrees {
                Coordinates::LonLat
            } else {
                Coordinates::Map
            };
        }
        Ok(viewshed)
    }

    fn eye(&self, lookout: &Lookout) -> Result<Eye, TerrainError> {
        let answer = &self.grounds(&self.chart, &[lookout.position()], 0.0)[0];
        let ground = answer.surface();
        if lookout.z().is_some() && lookout.height.is_none() {
            let point = self.chart.plumb(lookout.position()).raised(0.0);
            if !point.coords.sum().is_finite() {
                return Err(TerrainError::NoGround);
            }
            return Ok(Eye {
                point,
                height: ground.map(|ground| ground.distance),
                is_doubtful: false,
            });
        }
        let ground = ground.ok_or(TerrainError::NoGround)?;
        let height = lookout.height.unwrap_or(self.eye_height());
        Ok(Eye {
            point: self.chart.plumb(ground.point.into()).raised(height),
            height: Some(height),
            is_doubtful: answer.missing().is_some(),
        })
    }
}

impl ViewshedJob<'_> {
    fn cells(&self) -> Result<Vec<Option<Cell>>, TerrainError> {
        let [columns, rows] = self.raster.size().map(|count| count as f64);
        let count = cell_count(columns, rows)?;
        let mut cells = vec![None; count];
        let is_near = |&cell: &usize| {
            let distance = || self.terrain.metric.distance(&self.stand, &self.plumb(cell));
            self.lookout
                .radius()
                .is_none_or(|radius| distance() <= radius)
        };
        let mut near = (0..count).filter(is_near).peekable();
        let mut done = 0;
        while done < count {
            let batch: Vec<usize> = near.by_ref().take(self.terrain.sight_batch_len()).collect();
            let end = near.peek().copied().unwrap_or(count);
            self.fill(&mut cells, batch, (end - done) as f64 / count as f64);
            done = end;
        }
        Ok(cells)
    }

    fn plumb(&self, cell: usize) -> Plumb {
        self.chart.plumb_at(self.raster.center(cell))
    }

    fn fill(&self, cells: &mut [Option<Cell>], batch: Vec<usize>, share: f64) {
        let terrain = self.terrain;
        let centers: Vec<Position> = batch
            .iter()
            .map(|&cell| self.raster.center(cell).into())
            .collect();
        let grounds = terrain.find_grounds(&self.chart, &centers, share * GROUND_SHARE);
        drop(centers);

        let frame = terrain.chart.map_frame();
        let mut targets = Vec::with_capacity(batch.len());
        let mut chords = Vec::with_capacity(batch.len());
        for (cell, answer) in batch.into_iter().zip(grounds) {
            let Some(ground) = answer.surface().map(|ground| ground.point) else {
                continue;
            };
            cells[cell] = Some(Cell {
                height: frame.map_or(ground, |frame| frame.to_map(ground)).z as f32,
                visibility: Visibility::Seen,
                is_doubtful: self.eye.is_doubtful || answer.missing().is_some(),
            });
            let target = self.plumb(cell).at(ground.z + self.lookout.target_height());
            targets.push(cell);
            chords.push(LineSegment::new(self.eye.point, target));
        }

        let answers = terrain.look(chords, Detail::AnyObstacle, share * (1.0 - GROUND_SHARE));
        for (cell, answer) in targets.into_iter().zip(answers) {
            let cell = cells[cell].as_mut().expect("each target's cell has ground");
            cell.is_doubtful |= answer.missing().is_some();
            cell.visibility = answer.visibility().unwrap_or(Visibility::Hidden);
        }
    }
}
