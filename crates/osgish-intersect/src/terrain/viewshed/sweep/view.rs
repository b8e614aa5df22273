//! An elevation grid as one eye sees it, and the bounds on the sweep's errors.

use nalgebra::{Matrix2, Point2, Point3, Vector2, Vector3};

use crate::segment::LineSegment;
use crate::terrain::grid::GridInstance;
use crate::terrain::sight_line::{RELATIVE_TOLERANCE, SightLine};
use crate::terrain::viewshed::cells::CellOrder;
use crate::terrain::viewshed::job::ViewshedJob;

/// The depth of the projection's near plane. The sweep ignores nearer ground.
pub(super) const NEAR_DEPTH: f64 = 1e-7;

/// The greatest factor by which a true squared distance may differ from
/// [`GridView::squared_length`]. A map that is more distorted is not swept.
pub(super) const MAX_STRETCH: f64 = 1.5;

/// The farthest that the centre of a raster's cell may be from its vertex, in cells.
const MAX_CELL_MISFIT: f64 = 1e-5;

/// The farthest that the eye may be from the grid's first vertex, as a multiple of the grid's size.
const MAX_EYE_DISTANCE: f64 = 16.0;

/// A grid and an eye.
pub(super) struct GridView<'a> {
    pub(super) job: &'a ViewshedJob<'a>,
    pub(super) grid: &'a GridInstance,
    pub(super) order: CellOrder,
    /// The eye's column and row in the grid, and its world z.
    pub(super) eye: Point3<f64>,
    /// The world vectors to the next column and to the next row.
    steps: Matrix2<f64>,
    /// The quadratic form that gives the squared ground length of a vector near the eye.
    pub(super) metric: Matrix2<f64>,
    /// The drop of the ground for each unit of squared distance.
    pub(super) curvature: f64,
    /// A bound, in cells, on how far rounding moves a sight line from where the sweep assumes it.
    position_error: f64,
}

/// The margins that make the sweep's decisions certain.
pub(super) struct Margins {
    /// The height, in the unit of z, that the sweep adds to the ground. A target that clears the
    /// lifted ground is visible.
    pub(super) lift: f64,
    /// A target is hidden if its line passes this far below the lifted ground, in the unit of z.
    pub(super) hiding_margin: f64,
    /// The depth, in cells, within which rounding could exceed a sight line's tolerance, and so
    /// hide a target behind its own ground.
    pub(super) min_target_depth: f64,
    /// Whether the eye is over the ground, and so far above it that every sight line is still above
    /// it at the near plane.
    pub(super) is_eye_clear: bool,
}

impl<'a> GridView<'a> {
    /// Returns `None` unless the scene is a single grid, and the job's raster has the same cells.
    pub(super) fn new(job: &'a ViewshedJob<'a>) -> Option<Self> {
        let terrain = job.terrain;
        let grid = terrain.grids.single()?;
        let size = grid.size();
        if terrain.mode.globe().is_some() || job.raster.size() != size {
            return None;
        }

        // Compare the raster's corners with the grid's. No line may cross the map's seam.
        let first_row = grid.locate(job.raster.place(0.0, 0.0)).y;
        let order = CellOrder {
            size,
            reverses_rows: first_row > 0.5,
        };
        let mut misfit = 0.0_f64;
        for [column, row] in corners(size) {
            let xy = job.raster.place(column as f64, row as f64);
            let corner = Point3::new(xy.x, xy.y, 0.0);
            let frame = terrain.georeference.frame;
            let vertex = Point2::new(column, order.row(row)).cast();
            let error = grid.max_location_error(xy, vertex);
            let fits = error <= MAX_CELL_MISFIT;
            if !fits || frame.nearest_copy(corner, job.eye.point) != corner {
                return None;
            }
            misfit = misfit.max(error);
        }

        let eye_xy = job.eye.point.xy();
        let eye = grid.locate(eye_xy);
        let extent = size[0].max(size[1]) as f64;
        let is_near = |coordinate: &f64| coordinate.abs() <= MAX_EYE_DISTANCE * extent;
        if !eye.iter().all(is_near) {
            return None;
        }

        let steps = grid.steps()?;
        let ground_steps = terrain.metric.local_scale(eye_xy) * steps;
        Some(Self {
            job,
            grid,
            order,
            eye: eye.coords.push(job.eye.point.z).into(),
            steps,
            metric: ground_steps.tr_mul(&ground_steps),
            curvature: 4.0 * terrain.metric.sag(1.0, terrain.refraction().unwrap_or(0.0)),
            position_error: misfit + 4.0 * f64::EPSILON * (extent + eye.coords.amax()),
        })
    }

    /// Returns the squared ground length of a vector in grid space, at the eye's map scale.
    #[inline]
    pub(super) fn squared_length(&self, [x, y]: [f64; 2]) -> f64 {
        (self.metric.m11 * x + 2.0 * self.metric.m12 * y) * x + self.metric.m22 * y * y
    }

    /// Returns the squared length of a cell's longer diagonal.
    pub(super) fn squared_diagonal(&self) -> f64 {
        self.metric.trace() + 2.0 * self.metric.m12.abs()
    }

    /// Returns whether a circle in grid space becomes, on the ground, an ellipse whose axes differ
    /// by at most a given factor.
    pub(super) fn has_aspect_within(&self, max_aspect: f64) -> bool {
        self.metric.trace() <= (max_aspect + max_aspect.recip()) * self.metric.determinant().sqrt()
    }

    /// Returns the ratio of the true squared length of a vector from the eye to its
    /// [`squared_length`](Self::squared_length).
    pub(super) fn stretch(&self, vector: [f64; 2]) -> f64 {
        let job = self.job;
        let xy = job.eye.point.xy() + self.steps * Vector2::from(vector);
        job.distance_to(xy).powi(2) / self.squared_length(vector)
    }

    /// Returns the index in the raster of a vertex of the grid.
    #[inline]
    pub(super) fn cell(&self, [column, row]: [isize; 2]) -> u32 {
        (self.order.row(row as usize) * self.order.size[0] + column as usize) as u32
    }

    /// Returns the index in the raster of the cell that the eye is over.
    pub(super) fn eye_cell(&self) -> Option<u32> {
        let vertex = [self.eye.x, self.eye.y].map(|coordinate| coordinate.round() as isize);
        let is_inside = |axis: usize| (0..self.order.size[axis] as isize).contains(&vertex[axis]);
        (0..2).all(is_inside).then(|| self.cell(vertex))
    }

    /// Returns the margins for a grid with the given range of values, or `None` if the ground
    /// nearer than the near plane could hide a target.
    pub(super) fn margins(&self, value_range: [f64; 2]) -> Option<Margins> {
        let job = self.job;
        let max_curvature = MAX_STRETCH * self.curvature.abs();
        let to_corners = corners(self.order.size)
            .map(|corner| Vector2::from(corner).cast::<f64>() - self.eye.xy().coords);
        let squared_lengths = to_corners.map(|vector| self.squared_length(vector.into()));
        let squared_reach = squared_lengths.into_iter().fold(0.0, f64::max);

        // Bound the rise of the ground or of a sight line across one cell, and from that the effect
        // of rounding on a height.
        let [lowest, highest] = value_range.map(|value| self.grid.world_z(value));
        let top = self.eye.z.max(highest + job.lookout.target_height());
        let relief = top - self.eye.z.min(lowest) + max_curvature * squared_reach;
        let max_rise = 8.0 * relief;
        let magnitude = self.eye.z.abs() + relief + self.grid.world_z(0.0).abs();
        let rounding = max_rise * self.position_error + 64.0 * f64::EPSILON * magnitude;

        // An eye that is almost on the ground must not be just beside an edge.
        let mut is_eye_clear = false;
        if let Some(ground) = self.grid.ground_at(job.eye.point.xy()) {
            let clearance = self.eye.z - ground.point.z;
            is_eye_clear = clearance > max_rise * NEAR_DEPTH;
            let edge_distances = [self.eye.x, self.eye.y, self.eye.x - self.eye.y]
                .map(|coordinate| (coordinate - coordinate.round()).abs());
            let is_beside = |&distance: &f64| 0.0 < distance && distance < 4.0 * NEAR_DEPTH;
            let is_beside_edge = edge_distances.iter().any(is_beside);
            if clearance < 0.0 || is_beside_edge && !is_eye_clear {
                return None;
            }
        }

        // Curvature bends the lowered ground between two vertices by up to a quarter of `bend`. A
        // line that ends on the ground must also enter its last triangle `bend` above the ground.
        let bend = max_curvature * self.squared_diagonal();
        let lift = 1.25 * bend + rounding;

        let metric = &job.terrain.metric;
        let reach = metric.to_metres((MAX_STRETCH * squared_reach).sqrt()) / metric.height_unit;
        let tolerances = to_corners.map(|vector| {
            let rise = relief.copysign(self.eye.z);
            let end = job.eye.point + (self.steps * vector).push(rise);
            SightLine::new(
                LineSegment::new(job.eye.point, end),
                Vector3::zeros(),
                reach,
            )
            .tolerance
        });
        let max_tolerance = tolerances.into_iter().fold(0.0, f64::max);
        let min_step = self.steps.determinant().abs() / self.steps.norm();
        let margins = Margins {
            lift,
            hiding_margin: lift + 0.25 * bend + 2.0 * rounding + max_tolerance,
            min_target_depth: rounding / (RELATIVE_TOLERANCE * min_step),
            is_eye_clear,
        };
        (margins.hiding_margin.is_finite() && lowest <= highest).then_some(margins)
    }
}

/// Returns the columns and rows of a grid's four corners.
fn corners(size: [usize; 2]) -> [[usize; 2]; 4] {
    let [right, top] = size.map(|count| count - 1);
    [[0, 0], [right, 0], [0, top], [right, top]]
}
