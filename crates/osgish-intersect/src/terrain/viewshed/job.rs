//! Computes a viewshed (a map of the ground that an observer can see), with a sight line to each
//! cell that the sweep in `sweep/` cannot decide.

use nalgebra::{Point2, Point3};

use super::cells::{CellHeights, CellState, Cells};
use super::layout::{checked_cell_count, trim_empty_border};
use super::sweep::{SWEEP_PROGRESS_SHARE, sweep};
use super::{Lookout, Viewshed};
use crate::segment::LineSegment;
use crate::terrain::coordinates::{CoordinateMode, VerticalLine};
use crate::terrain::line_of_sight::ObstacleMode;
use crate::terrain::{Coordinates, Position, Raster, Terrain, TerrainError, Visibility};

/// The approximate fraction of a viewshed's time that is spent finding the ground. It is used for
/// progress reports.
const GROUND_PROGRESS_SHARE: f64 = 0.2;

/// The point from which all of a viewshed's sight lines start.
pub(super) struct Eye {
    /// The position in world space.
    pub(super) point: Point3<f64>,
    /// The height above the ground, or `None` if there is no ground.
    height: Option<f64>,
    /// Whether the position may be wrong because a terrain tile under the observer could not be
    /// loaded.
    is_incomplete: bool,
}

/// The inputs that all the batches of one viewshed share.
pub(super) struct ViewshedJob<'a> {
    pub(super) terrain: &'a Terrain<'a>,
    pub(super) lookout: &'a Lookout,
    /// The kind of coordinates that `raster` uses: longitude and latitude on a globe, and world
    /// coordinates otherwise.
    mode: CoordinateMode,
    pub(super) raster: Raster,
    pub(super) eye: Eye,
    /// The vertical line through the eye.
    eye_vertical: VerticalLine,
}

impl Terrain<'_> {
    /// Computes a viewshed: a map of the cells that an observer can see. `lookout` describes the
    /// observer.
    ///
    /// Each cell has the answer of one [sight line](Self::sights), from the observer to the highest
    /// ground at the cell's centre. On the cells of a single elevation grid, a sweep finds those
    /// answers without casting most of the lines.
    ///
    /// A viewshed of an elevation grid uses the grid's own cells, as described by the [`Raster`] in
    /// the root node's user data. The viewshed uses square cells instead if there is no such
    /// raster, if `lookout` sets a cell size, or if the scene is a globe. The square cells cover
    /// all the ground within the lookout's radius, and the first cell is in the north-west.
    ///
    /// The result allocates at most 5 bytes for each cell. A swept result also shares the grid's
    /// heights, and so keeps their 8 bytes for each cell alive after the scene drops or edits them.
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
    /// Computes all the cells.
    fn compute_cells(&self) -> Result<Cells, TerrainError> {
        let [columns, rows] = self.raster.size().map(|count| count as f64);
        let count = checked_cell_count(columns, rows)?;
        let Some((mut cells, undecided)) = sweep(self) else {
            return Ok(self.trace_all_cells(count));
        };

        let progress_share = 1.0 - SWEEP_PROGRESS_SHARE;
        if undecided.is_empty() {
            (self.terrain.progress)(progress_share);
        }
        for batch in undecided.chunks(self.terrain.sight_batch_len()) {
            let batch: Vec<usize> = batch.iter().map(|&cell| cell as usize).collect();
            let share = progress_share * batch.len() as f64 / undecided.len() as f64;
            self.trace_batch(batch, share, |cell, state, _| {
                cells.states[cell] = Some(state)
            });
        }
        Ok(cells)
    }

    /// Computes all the cells with a sight line to each.
    fn trace_all_cells(&self, count: usize) -> Cells {
        let mut states = vec![None; count];
        let mut heights = vec![0.0; count];
        let mut cells_in_radius = (0..count)
            .filter(|&cell| self.is_in_radius(cell))
            .peekable();
        let mut done = 0;
        while done < count {
            let batch: Vec<usize> = cells_in_radius
                .by_ref()
                .take(self.terrain.sight_batch_len())
                .collect();
            let end = cells_in_radius.peek().copied().unwrap_or(count);
            let share = (end - done) as f64 / count as f64;
            self.trace_batch(batch, share, |cell, state, height| {
                states[cell] = Some(state);
                heights[cell] = height;
            });
            done = end;
        }
        Cells {
            states,
            heights: CellHeights::Listed(heights),
        }
    }

    /// Returns whether a cell's centre is within the lookout's radius.
    pub(super) fn is_in_radius(&self, cell: usize) -> bool {
        let is_within = |radius| self.distance_to(self.raster.center(cell)) <= radius;
        self.lookout.radius().is_none_or(is_within)
    }

    /// Returns the distance on the ground from the eye to a position in the raster's coordinates.
    pub(super) fn distance_to(&self, xy: Point2<f64>) -> f64 {
        let vertical = self.mode.vertical_line_at(xy);
        self.terrain.metric.distance(&self.eye_vertical, &vertical)
    }

    /// Traces a sight line to each cell of a batch that has ground. `record` receives the cell's
    /// index, its state and the ground's height.
    fn trace_batch(
        &self,
        batch: Vec<usize>,
        progress_share: f64,
        mut record: impl FnMut(usize, CellState, f32),
    ) {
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
            let height = frame.map_or(ground, |frame| frame.to_map(ground)).z as f32;
            let is_incomplete = self.eye.is_incomplete || answer.missing().is_some();
            targets.push((cell, height, is_incomplete));
            let vertical = self.mode.vertical_line_at(self.raster.center(cell));
            let target = vertical.at(ground.z + self.lookout.target_height());
            chords.push(LineSegment::new(self.eye.point, target));
        }

        // Trace the sight lines.
        let answers = terrain.trace_sight_lines(
            chords,
            ObstacleMode::AnyObstacle,
            progress_share * (1.0 - GROUND_PROGRESS_SHARE),
        );
        for ((cell, height, is_incomplete), answer) in targets.into_iter().zip(answers) {
            let visibility = answer.visibility().unwrap_or(Visibility::Hidden);
            let is_incomplete = is_incomplete || answer.missing().is_some();
            record(cell, CellState::new(visibility, is_incomplete), height);
        }
    }
}
