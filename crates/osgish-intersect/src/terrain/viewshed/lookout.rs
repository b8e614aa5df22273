//! What a viewshed is asked, and the cells that follow from that.

use nalgebra::{Matrix2, Point2, Vector2};

use crate::terrain::{Raster, Terrain, TerrainError};

const MOST_CELLS: usize = 1 << 28;

/// Unless it is told their size, a viewshed has at most so many cells from side to side.
const USUAL_CELLS: f64 = 1000.0;

/// Where a [viewshed](Terrain::viewshed) is seen from, and what is looked for. Lengths are the world's.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Lookout {
    place: Point2<f64>,
    height: f64,
    target_height: f64,
    radius: Option<f64>,
    cell: Option<f64>,
}

impl Lookout {
    /// An eye 2 above the highest ground at a place, which looks at the ground as far as there is any.
    pub fn new(place: impl Into<Point2<f64>>) -> Self {
        Self {
            place: place.into(),
            height: 2.0,
            target_height: 0.0,
            radius: None,
            cell: None,
        }
    }

    /// Sets the eye's height above the ground.
    pub fn with_height(self, height: f64) -> Self {
        Self { height, ..self }
    }

    /// Sets the height above the ground of what is looked at in each cell.
    pub fn with_target_height(self, target_height: f64) -> Self {
        Self {
            target_height,
            ..self
        }
    }

    /// Leaves out the cells that are farther off than this.
    pub fn with_radius(self, radius: f64) -> Self {
        let radius = Some(radius);
        Self { radius, ..self }
    }

    /// Sets the size of a cell.
    pub fn with_cell_size(self, size: f64) -> Self {
        let cell = Some(size);
        Self { cell, ..self }
    }

    /// Where the observer stands, in the terrain's coordinates.
    pub fn place(&self) -> Point2<f64> {
        self.place
    }

    /// The eye's height above the ground.
    pub fn height(&self) -> f64 {
        self.height
    }

    /// The target's height above the ground.
    pub fn target_height(&self) -> f64 {
        self.target_height
    }

    /// How far it looks, if that was set.
    pub fn radius(&self) -> Option<f64> {
        self.radius
    }

    /// The size of a cell, if that was set.
    pub fn cell_size(&self) -> Option<f64> {
        self.cell
    }

    pub(super) fn check(&self) -> Result<(), TerrainError> {
        let height = |name, it: f64| (name, it, it >= 0.0, "finite and not negative");
        let length = |name, it: f64| (name, it, it > 0.0, "finite and positive");
        let measures = [
            height("the observer's height", self.height),
            height("the target's height", self.target_height),
            length("the radius", self.radius.unwrap_or(1.0)),
            length("a cell's size", self.cell.unwrap_or(1.0)),
        ];
        let wrong = (measures.iter()).find(|(_, it, is_sound, _)| !(*is_sound && it.is_finite()));
        wrong.map_or(Ok(()), |&(setting, value, _, range)| {
            Err(TerrainError::OutOfRange {
                setting,
                range,
                value,
            })
        })
    }
}

impl Terrain<'_> {
    /// Cells whose edges are at multiples of their size, over all that may be within the radius.
    /// They are in the world's x and y, or on a globe in degrees.
    pub(super) fn squares(&self, lookout: &Lookout) -> Result<Raster, TerrainError> {
        let (sphere, bounds) =
            (self.world.sphere().zip(self.world.bounds())).ok_or(TerrainError::NoGround)?;
        let radius = lookout.radius.unwrap_or(f64::INFINITY);
        let usual = || round_up(2.0 * radius.min(sphere.radius) / USUAL_CELLS);
        let mut size = Vector2::repeat(lookout.cell.unwrap_or_else(usual));
        let foot = self.chart.plumb_at(lookout.place).foot;
        let [min, max] = if let Some(ellipsoid) = self.chart.ellipsoid() {
            size.component_div_assign(&self.chart.unit_lengths(lookout.place));
            let farthest = ((bounds.center() - foot).abs() + bounds.half_size()).norm();
            let least = ellipsoid.polar_radius().min(ellipsoid.equator_radius());
            // A hundredth more covers the flattening, and ground below the ellipsoid.
            let to_farthest = 2.0 * (farthest / (2.0 * least)).min(1.0).asin();
            around_on_globe(lookout.place, 1.01 * to_farthest.min(radius / least))
        } else {
            let (place, reach) = (foot.xy(), Vector2::repeat(radius));
            let (min, max) = (bounds.min.xy(), bounds.max.xy());
            [min.sup(&(place - reach)), max.inf(&(place + reach))]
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
    round.find(|&it| it >= length).unwrap_or(10.0 * power)
}

pub(super) fn cell_count(columns: f64, rows: f64) -> Result<usize, TerrainError> {
    let count = Some(columns * rows).filter(|&count| count <= MOST_CELLS as f64);
    (count.map(|count| count as usize)).ok_or(TerrainError::TooManyCells { limit: MOST_CELLS })
}
