//! Computes a viewshed (a map of the ground that an observer can see), one batch of cells at a
//! time.

use nalgebra::Point3;

use super::layout::{checked_cell_count, trim_empty_border};
use super::{Cell, Lookout, Viewshed};
use crate::segment::LineSegment;
use crate::terrain::coordinates::{CoordinateMode, VerticalLine};
use crate::terrain::line_of_sight::ObstacleMode;
use crate::terrain::{Coordinates, Position, Raster, Terrain, TerrainError, Visibility};

/// The approximate fraction of a viewshed's time that is spent finding the ground. It is used for
/// progress reports.
const GROUND_PROGRESS_SHARE: f64 = 0.2;

/// The point from which all of a viewshed's sight lines start.
struct Eye {
    /// The position in world space.
    point: Point3<f64>,
    /// The height above the ground, or `None` if there is no ground.
    height: Option<f64>,
    /// Whether the position may be wrong because a terrain tile under the observer could not be
    /// loaded.
    is_incomplete: bool,
}

/// The inputs that all the batches of one viewshed share.
struct ViewshedJob<'a> {
    terrain: &'a Terrain<'a>,
    lookout: &'a Lookout,
    /// The kind of coordinates that `raster` uses: longitude and latitude on a globe, and world
    /// coordinates otherwise.
    mode: CoordinateMode,
    raster: Raster,
    eye: Eye,
    /// The vertical line through the eye.
    eye_vertical: VerticalLine,
}

impl Terrain<'_> {
    /// Computes a viewshed: a map of the cells that an observer can see. `lookout` describes the
    /// observer.
    ///
    /// Each cell is tested with one [sight line](Self::sights), from the observer to the highest
    /// ground at the cell's centre.
    ///
    /// A viewshed of an elevation grid uses the grid's own cells, as described by the [`Raster`] in
    /// the root node's user data. The viewshed uses square cells instead if there is no such
    /// raster, if `lookout` sets a cell size, or if the scene is a globe. The square cells cover
    /// all the ground within the lookout's radius, and the first cell is in the north-west.
    ///
    /// The result needs 8 bytes for each cell.
    ///
    /// # Errors
    /// Fails if [`check`](Self::check) rejects the observer's position, if the observer has no
    /// ground to stand on, if a setting is out of range, or if there would be more than 2²⁸ cells.
    pub fn viewshed(&self, lookout: &Lookout) -> Result<Viewshed, TerrainError> {
        lookout.check()?;
        self.check(lookout.position())?;
        let eye = self.locate_eye(lookout)?;

        // Locate the observer in the raster's coordinates.
        let mode = self
            .mode
            .globe()
            .map_or(CoordinateMode::Flat, CoordinateMode::Geodetic);
        let (observer, eye_vertical) = match self.mode {
            CoordinateMode::Geodetic(_) => {
                (lookout.place(), mode.vertical_line_at(lookout.place()))
            }
            _ => (
                mode.world_to_query(eye.point).xy(),
                mode.vertical_line_through(eye.point),
            ),
        };

        // Choose the cells, and compute them.
        let root = self.source.root_tile().scene().root_node();
        let scene_raster = root
            .data::<Raster>()
            .filter(|_| lookout.cell_size().is_none() && !mode.is_lonlat());
        let job = ViewshedJob {
            terrain: self,
            lookout,
            mode,
            raster: match scene_raster {
                Some(raster) => raster.clone(),
                None => self.square_cells(lookout, observer, &eye_vertical)?,
            },
            eye,
            eye_vertical,
        };
        let mut cells = job.compute_cells()?;

        let mut viewshed = Viewshed {
            lookout: lookout.clone(),
            raster: match scene_raster {
                Some(_) => job.raster,
                None => trim_empty_border(&job.raster, &mut cells),
            },
            coordinates: if job.mode.is_lonlat() {
                Coordinates::LonLat
            } else {
                Coordinates::Scene
            },
            observer,
            eye_height: job.eye.height,
            unit_lengths: self.unit_lengths(observer),
            cells,
        };

        // The cells were computed in world space. If the terrain's queries use map coordinates,
        // convert the result to those.
        if let Some(frame) = self.mode.map_frame() {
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

    /// Positions the observer's eye, either at a given z or above the ground.
    fn locate_eye(&self, lookout: &Lookout) -> Result<Eye, TerrainError> {
        let answer = &self.ground_heights(&self.mode, &[lookout.position()], 0.0)[0];
        let ground = answer.surface();
        if lookout.z().is_some() && lookout.height.is_none() {
            let point = self.mode.vertical_line(lookout.position()).raised(0.0);
            if !point.coords.sum().is_finite() {
                return Err(TerrainError::NoGround);
            }
            return Ok(Eye {
                point,
                height: ground.map(|ground| ground.distance),
                is_incomplete: false,
            });
        }

        let ground = ground.ok_or(TerrainError::NoGround)?;
        let height = lookout.height.unwrap_or(self.default_observer_height());
        Ok(Eye {
            point: self.mode.vertical_line(ground.point.into()).raised(height),
            height: Some(height),
            is_incomplete: answer.missing().is_some(),
        })
    }
}

impl ViewshedJob<'_> {
    /// Computes all the cells, in row-major order.
    fn compute_cells(&self) -> Result<Vec<Option<Cell>>, TerrainError> {
        let [columns, rows] = self.raster.size().map(|count| count as f64);
        let count = checked_cell_count(columns, rows)?;
        let mut cells = vec![None; count];
        let is_in_radius = |&cell: &usize| {
            let metric = &self.terrain.metric;
            let distance = || metric.distance(&self.eye_vertical, &self.cell_vertical(cell));
            self.lookout
                .radius()
                .is_none_or(|radius| distance() <= radius)
        };

        let mut cells_in_radius = (0..count).filter(is_in_radius).peekable();
        let mut done = 0;
        while done < count {
            let batch: Vec<usize> = cells_in_radius
                .by_ref()
                .take(self.terrain.sight_batch_len())
                .collect();
            let end = cells_in_radius.peek().copied().unwrap_or(count);
            self.compute_batch(&mut cells, batch, (end - done) as f64 / count as f64);
            done = end;
        }
        Ok(cells)
    }

    /// Returns the vertical line through a cell's centre.
    fn cell_vertical(&self, cell: usize) -> VerticalLine {
        self.mode.vertical_line_at(self.raster.center(cell))
    }

    /// Computes the cells whose indices are in `batch`.
    fn compute_batch(&self, cells: &mut [Option<Cell>], batch: Vec<usize>, progress_share: f64) {
        let terrain = self.terrain;

        // Find the ground at the centre of each cell.
        let centers: Vec<Position> = batch
            .iter()
            .map(|&cell| self.raster.center(cell).into())
            .collect();
        let grounds = terrain.raw_ground_heights(
            &self.mode,
            &centers,
            progress_share * GROUND_PROGRESS_SHARE,
        );
        drop(centers);

        // Set up a sight line to each cell that has ground.
        let frame = terrain.mode.map_frame();
        let mut targets = Vec::with_capacity(batch.len());
        let mut chords = Vec::with_capacity(batch.len());
        for (cell, answer) in batch.into_iter().zip(grounds) {
            let Some(ground) = answer.surface().map(|ground| ground.point) else {
                continue;
            };
            cells[cell] = Some(Cell {
                height: frame.map_or(ground, |frame| frame.to_map(ground)).z as f32,
                visibility: Visibility::Seen,
                is_incomplete: self.eye.is_incomplete || answer.missing().is_some(),
            });
            let target = self
                .cell_vertical(cell)
                .at(ground.z + self.lookout.target_height());
            targets.push(cell);
            chords.push(LineSegment::new(self.eye.point, target));
        }

        // Trace the sight lines.
        let answers = terrain.trace_sight_lines(
            chords,
            ObstacleMode::AnyObstacle,
            progress_share * (1.0 - GROUND_PROGRESS_SHARE),
        );
        for (cell, answer) in targets.into_iter().zip(answers) {
            let cell = cells[cell].as_mut().expect("each target's cell has ground");
            cell.is_incomplete |= answer.missing().is_some();
            cell.visibility = answer.visibility().unwrap_or(Visibility::Hidden);
        }
    }
}
