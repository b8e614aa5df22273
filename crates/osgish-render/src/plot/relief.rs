use nalgebra::{Matrix2, Vector2, Vector3};
use osgish_intersect::terrain::Viewshed;

/// From the north-west, as on a printed map.
const TO_THE_SUN: Vector3<f64> = Vector3::new(-0.5, 0.5, std::f64::consts::FRAC_1_SQRT_2);

/// Flatter ground is shaded as if its mean slope were this, or else it would not show…
const LEAST_MEAN_SLOPE: f64 = 0.3;
/// …but as at most so many times as steep as it is.
const MOST_GAIN: f64 = 30.0;

/// How much lighter the highest ground is than the lowest, so that a roof differs from a street.
const HEIGHT_LIGHT: f64 = 0.5;

/// So many columns, and rows, are enough to find the mean slope and the range of heights.
const SAMPLES: usize = 200;

/// The light and shade of a viewshed's ground.
pub(crate) struct Relief<'a> {
    viewshed: &'a Viewshed,
    /// From the rises to the next column and row, to those per length along x and y.
    to_slope: Matrix2<f64>,
    lowest: f64,
    highest: f64,
}

impl<'a> Relief<'a> {
    pub(crate) fn new(viewshed: &'a Viewshed) -> Self {
        let steps = Matrix2::from_diagonal(&viewshed.unit_lengths()) * viewshed.raster().steps();
        let to_slope = steps.transpose().try_inverse().unwrap_or_default();
        let size = viewshed.raster().size();
        let [columns, rows] = size.map(|count| (0..count).step_by(count / SAMPLES + 1));
        let cells = rows.flat_map(|row| columns.clone().map(move |column| (column, row)));
        let heights = (cells.clone()).filter_map(|(column, row)| viewshed.height(column, row));
        let mut relief = Self {
            viewshed,
            to_slope,
            lowest: heights.clone().fold(f64::MAX, f64::min),
            highest: heights.fold(f64::MIN, f64::max),
        };
        let slopes = Vec::from_iter(cells.filter_map(|(column, row)| relief.slope(column, row)));
        let mean = slopes.iter().map(|it| it.norm()).sum::<f64>() / slopes.len() as f64;
        if mean < LEAST_MEAN_SLOPE {
            relief.to_slope *= (LEAST_MEAN_SLOPE / mean).min(MOST_GAIN);
        }
        relief
    }

    /// About 1 on level ground, more where it faces the sun, and 0 where that does not reach.
    pub(crate) fn light(&self, column: usize, row: usize) -> f64 {
        let slope = self.slope(column, row).unwrap_or_default();
        let normal = (-slope).push(1.0).normalize();
        let sunlight = (normal.dot(&TO_THE_SUN) / TO_THE_SUN.z).max(0.0);
        let height = self.viewshed.height(column, row);
        let Some(height) = height.filter(|_| self.highest > self.lowest) else {
            return sunlight;
        };
        let share = ((height - self.lowest) / (self.highest - self.lowest)).clamp(0.0, 1.0);
        sunlight * (1.0 + HEIGHT_LIGHT * (share - 0.5))
    }

    fn slope(&self, column: usize, row: usize) -> Option<Vector2<f64>> {
        let here = self.viewshed.height(column, row)?;
        let rise = |[right, down]: [usize; 2]| {
            let before = (self.viewshed).height(column.wrapping_sub(right), row.wrapping_sub(down));
            match (before, self.viewshed.height(column + right, row + down)) {
                (Some(before), Some(after)) => (after - before) / 2.0,
                (before, after) => after.unwrap_or(here) - before.unwrap_or(here),
            }
        };
        Some(self.to_slope * Vector2::new(rise([1, 0]), rise([0, 1])))
    }
}
