//! Hillshading, which shows the relief of the ground on a map of what an observer can see (a
//! viewshed).

use nalgebra::{Matrix2, Vector2, Vector3};
use osgish_intersect::terrain::Viewshed;

/// The direction towards the light, which is in the north-west as on a printed map.
const LIGHT_DIRECTION: Vector3<f64> = Vector3::new(-0.5, 0.5, std::f64::consts::FRAC_1_SQRT_2);

/// The smallest mean slope at which the relief shows well. Flatter ground has its slopes
/// exaggerated.
const MIN_MEAN_SLOPE: f64 = 0.3;
/// The largest factor by which slopes are exaggerated.
const MAX_EXAGGERATION: f64 = 30.0;

/// The difference in brightness between the highest and the lowest ground. Without this difference,
/// a flat roof would look the same as a street.
const HEIGHT_BRIGHTNESS_RANGE: f64 = 0.5;

/// The maximum number of cells that are sampled along each axis to estimate the mean slope and the
/// range of heights.
const MAX_SAMPLES_PER_AXIS: usize = 200;

/// Computes the brightness of each cell of a viewshed, from its slope and its height.
pub(crate) struct Hillshade<'a> {
    viewshed: &'a Viewshed,
    /// The matrix that converts two height differences, from one column to the next and from one
    /// row to the next, into slopes along x and y.
    differences_to_gradient: Matrix2<f64>,
    min_height: f64,
    max_height: f64,
}

impl<'a> Hillshade<'a> {
    pub(crate) fn new(viewshed: &'a Viewshed) -> Self {
        let raster = viewshed.raster();
        let ground_steps = Matrix2::from_diagonal(&viewshed.unit_lengths()) * raster.steps();

        // Estimate the range of heights from a regular sample of the cells.
        let [columns, rows] = raster
            .size()
            .map(|count| (0..count).step_by(count / MAX_SAMPLES_PER_AXIS + 1));
        let cells = rows.flat_map(|row| columns.clone().map(move |column| (column, row)));
        let heights = cells
            .clone()
            .filter_map(|(column, row)| viewshed.height(column, row));
        let mut hillshade = Self {
            viewshed,
            differences_to_gradient: ground_steps.transpose().try_inverse().unwrap_or_default(),
            min_height: heights.clone().fold(f64::MAX, f64::min),
            max_height: heights.fold(f64::MIN, f64::max),
        };

        // Exaggerate the slopes if the ground is nearly flat.
        let slopes: Vec<f64> = cells
            .filter_map(|(column, row)| hillshade.gradient(column, row))
            .map(|gradient| gradient.norm())
            .collect();
        let mean_slope = slopes.iter().sum::<f64>() / slopes.len() as f64;
        if mean_slope < MIN_MEAN_SLOPE {
            let exaggeration = (MIN_MEAN_SLOPE / mean_slope).min(MAX_EXAGGERATION);
            hillshade.differences_to_gradient *= exaggeration;
        }
        hillshade
    }

    /// Returns a cell's brightness: about 1 on level ground, more on a slope that faces the light,
    /// and 0 on a slope that the light does not reach.
    pub(crate) fn brightness(&self, column: usize, row: usize) -> f64 {
        let gradient = self.gradient(column, row).unwrap_or_default();
        let normal = (-gradient).push(1.0).normalize();
        let diffuse = (normal.dot(&LIGHT_DIRECTION) / LIGHT_DIRECTION.z).max(0.0);

        match self.viewshed.height(column, row) {
            Some(height) if self.max_height > self.min_height => {
                let fraction = (height - self.min_height) / (self.max_height - self.min_height);
                diffuse * (1.0 + HEIGHT_BRIGHTNESS_RANGE * (fraction.clamp(0.0, 1.0) - 0.5))
            }
            _ => diffuse,
        }
    }

    /// Returns the height gradient at a cell, or `None` if the cell has no height.
    ///
    /// It uses central differences, or a one-sided difference where a neighbour has no height.
    fn gradient(&self, column: usize, row: usize) -> Option<Vector2<f64>> {
        let height = self.viewshed.height(column, row)?;
        let difference = |column_step: usize, row_step: usize| {
            // An index that wraps below zero is outside the raster, and so has no height.
            let before = self
                .viewshed
                .height(column.wrapping_sub(column_step), row.wrapping_sub(row_step));
            let after = self.viewshed.height(column + column_step, row + row_step);
            match (before, after) {
                (Some(before), Some(after)) => (after - before) / 2.0,
                _ => after.unwrap_or(height) - before.unwrap_or(height),
            }
        };
        Some(self.differences_to_gradient * Vector2::new(difference(1, 0), difference(0, 1)))
    }
}
