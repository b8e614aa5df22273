//! The cells of a viewshed that does not use an elevation grid's own.

use nalgebra::{Matrix2, Point2, Vector2};

use super::Lookout;
use crate::terrain::coordinates::Plumb;
use crate::terrain::{Raster, Terrain, TerrainError};

const MAX_CELLS: usize = 1 << 28;

/// Unless it is told their size, a viewshed has at most so many cells from side to side.
const DEFAULT_CELLS_ACROSS: f64 = 1000.0;

/// The room that is left around the radius on a map whose scale varies.
const SCALE_MARGIN: f64 = 1.25;

impl Terrain<'_> {
    /// Returns the length on the ground of a unit of x and of y, at a place in the coordinates of
    /// a viewshed's cells: the world's x and y, or on a globe degrees.
    pub(super) fn unit_lengths(&self, place: Point2<f64>) -> Vector2<f64> {
        match self.chart.globe() {
            Some(globe) => {
                // At a pole itself, a degree of longitude has no length.
                let latitude = place.y.clamp(-89.0, 89.0);
                globe.ellipsoid.degree_lengths(latitude.to_radians())
            }
            None => {
                let stretch = self.metric.stretch(place);
                Vector2::from_fn(|axis, _| stretch.column(axis).norm())
            }
        }
    }

    /// Returns cells whose edges are at multiples of their size, over all that may be within the
    /// radius. The observer is at `place` in their coordinates, and at `stand` in the world.
    pub(super) fn squares(
        &self,
        lookout: &Lookout,
        place: Point2<f64>,
        stand: &Plumb,
    ) -> Result<Raster, TerrainError> {
        let bounds = self.bounds.ok_or(TerrainError::NoGround)?;
        let sphere = self.sphere().unwrap_or(bounds.sphere());
        let radius = lookout.radius().unwrap_or(f64::INFINITY);
        let unit_lengths = self.unit_lengths(place);
        let scene_radius = if self.metric.is_distorted() {
            bounds.half_size().xy().component_mul(&unit_lengths).norm()
        } else {
            sphere.radius
        };
        let usual = || round_up(2.0 * radius.min(scene_radius) / DEFAULT_CELLS_ACROSS);
        let size =
            Vector2::repeat(lookout.cell_size().unwrap_or_else(usual)).component_div(&unit_lengths);
        let [min, max] = if let Some(globe) = self.chart.globe() {
            let farthest = ((bounds.center() - stand.foot).abs() + bounds.half_size()).norm();
            let least = globe
                .ellipsoid
                .polar_radius()
                .min(globe.ellipsoid.equator_radius());
            // A hundredth more covers the flattening, and ground below the ellipsoid.
            let to_farthest = 2.0 * (farthest / (2.0 * least)).min(1.0).asin();
            around_on_globe(place, 1.01 * to_farthest.min(radius / least))
        } else {
            let reach = self.reach_on_map(place, radius);
            [
                bounds.min.xy().sup(&(place - reach)),
                bounds.max.xy().inf(&(place + reach)),
            ]
        };
        let first = min.coords.component_div(&size).map(f64::floor);
        let last = max.coords.component_div(&size).map(f64::ceil);
        let counts = (last - first).sup(&Vector2::repeat(1.0));
        cell_count(counts.x, counts.y)?;
        let north_west = Vector2::new(first.x + 0.5, 0.5 - last.y);
        let steps = Matrix2::new(size.x, 0.0, 0.0, -size.y);
        let counts = [counts.x as usize, counts.y as usize];
        Ok(Raster::new(Point2::origin(), steps, counts).window(north_west, counts))
    }

    /// Returns how far a radius on the ground can reach in the world's x and y.
    fn reach_on_map(&self, place: Point2<f64>, radius: f64) -> Vector2<f64> {
        if !self.metric.is_distorted() || radius.is_infinite() {
            return Vector2::repeat(radius);
        }
        let reach_at = |place| Vector2::repeat(radius).component_div(&self.unit_lengths(place));
        let reach = reach_at(place);
        let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]
            .map(|side| reach_at(place + reach.component_mul(&Vector2::from(side))));
        corners.iter().fold(reach, |most, corner| most.sup(corner)) * SCALE_MARGIN
    }
}

/// The corners, in degrees, around all that is within an angle of a place.
fn around_on_globe(place: Point2<f64>, angle: f64) -> [Point2<f64>; 2] {
    let north = angle.to_degrees();
    let east = match place.y.abs() + north {
        ..90.0 => (angle.sin() / place.y.to_radians().cos())
            .asin()
            .to_degrees(),
        _ => 180.0,
    };
    [-1.0, 1.0].map(|way| {
        Point2::new(
            place.x + way * east,
            (place.y + way * north).clamp(-90.0, 90.0),
        )
    })
}

/// To 1, 2 or 5 times a power of ten.
fn round_up(length: f64) -> f64 {
    let power = 10_f64.powf(length.log10().floor());
    let mut round = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter();
    round
        .find(|&candidate| candidate >= length)
        .unwrap_or(10.0 * power)
}

pub(super) fn cell_count(columns: f64, rows: f64) -> Result<usize, TerrainError> {
    let count = Some(columns * rows).filter(|&count| count <= MAX_CELLS as f64);
    (count.map(|count| count as usize)).ok_or(TerrainError::TooManyCells { limit: MAX_CELLS })
}

/// Drops the empty rows and columns at the edges, whose number depends on what a file declares.
pub(super) fn trim<T>(raster: &Raster, cells: &mut Vec<Option<T>>) -> Raster {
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
