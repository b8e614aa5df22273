//! Lays out the cells of a viewshed (a map of what an observer can see).
//!
//! A viewshed of an elevation grid can reuse that grid's cells. Any other viewshed needs a new
//! raster of square cells, which this module creates.

use nalgebra::{Matrix2, Point2, Vector2};

use super::Lookout;
use super::cells::Cells;
use crate::terrain::coordinates::VerticalLine;
use crate::terrain::{Raster, Terrain, TerrainError};

const MAX_CELLS: usize = 1 << 28;

/// The maximum number of cells across a viewshed whose cell size is chosen automatically.
const DEFAULT_CELLS_ACROSS: f64 = 1000.0;

/// A safety factor on the viewshed's radius, for a scene in a map projection whose scale varies
/// from place to place.
const SCALE_MARGIN: f64 = 1.25;

/// A safety factor on the viewshed's radius on a globe, where the radius is converted to an angle
/// at the planet's centre. The factor allows for the ellipsoid's flattening, and for ground below
/// the ellipsoid.
const ANGLE_MARGIN: f64 = 1.01;

/// The highest latitude at which the length of a degree is computed. At a pole, a degree of
/// longitude would have zero length.
const MAX_SCALE_LATITUDE_DEGREES: f64 = 89.0;

impl Terrain<'_> {
    /// Returns how long one unit of x and one unit of y are on the ground, near the position `xy`.
    ///
    /// `xy` is in the *raster's coordinates*. These are longitude and latitude on a globe, and the
    /// world's x and y otherwise.
    pub(super) fn unit_lengths(&self, xy: Point2<f64>) -> Vector2<f64> {
        match self.mode.globe() {
            Some(globe) => {
                let latitude =
                    xy.y.clamp(-MAX_SCALE_LATITUDE_DEGREES, MAX_SCALE_LATITUDE_DEGREES);
                globe.ellipsoid.degree_lengths(latitude.to_radians())
            }
            None => {
                let local_scale = self.metric.local_scale(xy);
                Vector2::from_fn(|axis, _| local_scale.column(axis).norm())
            }
        }
    }

    /// Returns a raster of square cells that covers everything within `lookout.radius()` of the
    /// observer. The cells' edges lie at multiples of the cell size.
    ///
    /// `xy` is the observer's position in the raster's coordinates, and `eye_vertical` is the
    /// vertical line through the observer in world space.
    pub(super) fn square_cells(
        &self,
        lookout: &Lookout,
        xy: Point2<f64>,
        eye_vertical: &VerticalLine,
    ) -> Result<Raster, TerrainError> {
        let bounds = self.bounds.ok_or(TerrainError::NoGround)?;
        let sphere = self.inlier_sphere().unwrap_or(bounds.sphere());
        let radius = lookout.radius().unwrap_or(f64::INFINITY);
        let unit_lengths = self.unit_lengths(xy);

        // Choose the cell size, in the raster's units.
        let scene_radius = if self.metric.is_distorted() {
            bounds.half_size().xy().component_mul(&unit_lengths).norm()
        } else {
            sphere.radius
        };
        let default_size = || round_up(2.0 * radius.min(scene_radius) / DEFAULT_CELLS_ACROSS);
        let ground_size = lookout.cell_size().unwrap_or_else(default_size);
        let size = Vector2::repeat(ground_size).component_div(&unit_lengths);

        // Find the area to cover. It is limited by the radius and by the scene's bounds.
        let [min, max] = if let Some(globe) = self.mode.globe() {
            let max_chord =
                ((bounds.center() - eye_vertical.foot).abs() + bounds.half_size()).norm();
            let ellipsoid = globe.ellipsoid;
            let min_radius = ellipsoid.polar_radius().min(ellipsoid.equator_radius());
            let max_angle = 2.0 * (max_chord / (2.0 * min_radius)).min(1.0).asin();
            spherical_cap_bounds(xy, ANGLE_MARGIN * max_angle.min(radius / min_radius))
        } else {
            let extent = self.extent_on_map(xy, radius);
            [
                bounds.min.xy().sup(&(xy - extent)),
                bounds.max.xy().inf(&(xy + extent)),
            ]
        };

        // Round the area outwards to whole cells.
        let first = min.coords.component_div(&size).map(f64::floor);
        let last = max.coords.component_div(&size).map(f64::ceil);
        let counts = (last - first).sup(&Vector2::repeat(1.0));
        checked_cell_count(counts.x, counts.y)?;
        let north_west = Vector2::new(first.x + 0.5, 0.5 - last.y);
        let steps = Matrix2::new(size.x, 0.0, 0.0, -size.y);
        let counts = [counts.x as usize, counts.y as usize];
        Ok(Raster::new(Point2::origin(), steps, counts).window(north_west, counts))
    }

    /// Returns the half-width and half-height, in world units, of a rectangle that covers a circle
    /// on the ground. The circle has its centre at `xy`, and `radius` is a length on the ground.
    fn extent_on_map(&self, xy: Point2<f64>, radius: f64) -> Vector2<f64> {
        if !self.metric.is_distorted() || radius.is_infinite() {
            return Vector2::repeat(radius);
        }
        let extent_at = |xy| Vector2::repeat(radius).component_div(&self.unit_lengths(xy));
        let extent = extent_at(xy);
        let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]
            .map(|side| extent_at(xy + extent.component_mul(&Vector2::from(side))));
        corners
            .iter()
            .fold(extent, |largest, corner| largest.sup(corner))
            * SCALE_MARGIN
    }
}

/// Returns the minimum and maximum longitude and latitude of the points within `angle` radians of
/// `center`. The centre and the result are in degrees.
fn spherical_cap_bounds(center: Point2<f64>, angle: f64) -> [Point2<f64>; 2] {
    let half_height = angle.to_degrees();
    let half_width = if center.y.abs() + half_height < 90.0 {
        (angle.sin() / center.y.to_radians().cos())
            .asin()
            .to_degrees()
    } else {
        // The cap contains a pole, so it covers every longitude.
        180.0
    };
    [-1.0, 1.0].map(|side| {
        let latitude = (center.y + side * half_height).clamp(-90.0, 90.0);
        Point2::new(center.x + side * half_width, latitude)
    })
}

/// Rounds a length up to 1, 2 or 5 times a power of ten.
fn round_up(length: f64) -> f64 {
    let power = 10_f64.powf(length.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&candidate| candidate >= length)
        .unwrap_or(10.0 * power)
}

/// Returns the number of cells in a raster, or an error if there are more than [`MAX_CELLS`].
pub(super) fn checked_cell_count(columns: f64, rows: f64) -> Result<usize, TerrainError> {
    let count = columns * rows;
    if count <= MAX_CELLS as f64 {
        Ok(count as usize)
    } else {
        Err(TerrainError::TooManyCells { limit: MAX_CELLS })
    }
}

/// Removes the empty rows and columns around the edge of `cells`, and returns the smaller raster.
///
/// The number of empty rows and columns depends on the scene's bounds. A paged scene knows only the
/// bounds that its files declare, which may be loose. Without trimming, a paged scene and a fully
/// loaded scene would give different rasters.
pub(super) fn trim_empty_border(raster: &Raster, cells: &mut Cells) -> Raster {
    let [columns, _] = raster.size();
    let column_and_row = |cell: usize| Point2::new(cell % columns, cell / columns);
    let filled_bounds = (0..cells.states.len())
        .filter(|&cell| cells.states[cell].is_some())
        .map(|cell| [column_and_row(cell); 2])
        .reduce(|[min, max], [position, _]| [min.inf(&position), max.sup(&position)]);
    let Some([min, max]) = filled_bounds else {
        return raster.clone();
    };

    let cells_of_row = |row: usize| row * columns + min.x..=row * columns + max.x;
    *cells = cells.select((min.y..=max.y).flat_map(cells_of_row));
    raster.window(min.coords.cast(), (max - min).add_scalar(1).into())
}
