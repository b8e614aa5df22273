//! A terrain tile's elevation layer, and its resampling.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::Locator;
use crate::formats::osg::shape::Grid;
use crate::import::mesh::Array;

/// OSG gives a tile with no elevation layer this many samples each way.
const FLAT_SAMPLES: usize = 20;

/// A sample ratio leaves at least this many each way, and applies only to tiles with more.
const MIN_SAMPLES: usize = 16;

/// An elevation layer: rows of at least two samples, from the south.
#[derive(Clone)]
pub(crate) struct Heights {
    pub(super) columns: usize,
    pub(super) skirt: f64,
    pub(super) locator: Option<Rc<Locator>>,
    samples: Array,
    validity: Validity,
}

/// The test that tells heights from no-data values.
#[derive(Clone)]
pub(super) enum Validity {
    All,
    AllBut(f64),
    Within(RangeInclusive<f64>),
}

impl Heights {
    pub(super) fn new(grid: Grid, validity: Validity, locator: Option<Rc<Locator>>) -> Self {
        Self {
            columns: grid.columns,
            skirt: grid.skirt,
            locator,
            samples: grid.heights,
            validity,
        }
    }

    /// Returns the level ground of a tile that has only imagery.
    pub(super) fn flat() -> Self {
        Self {
            columns: FLAT_SAMPLES,
            skirt: 0.0,
            locator: None,
            samples: Array::from_f32(1, vec![0.0; FLAT_SAMPLES * FLAT_SAMPLES]),
            validity: Validity::All,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.samples.len()
    }

    /// Returns the numbers of columns and rows.
    pub(super) fn size(&self) -> [usize; 2] {
        [self.columns, self.len() / self.columns]
    }

    /// Returns a sample's height, or `None` where there is no data.
    pub(super) fn get(&self, sample: usize) -> Option<f64> {
        let height = self.samples.point(sample).x;
        let is_valid = match &self.validity {
            Validity::All => true,
            Validity::AllBut(no_data) => height != *no_data,
            Validity::Within(range) => range.contains(&height),
        };
        (is_valid && height.is_finite()).then_some(height)
    }

    /// Returns the numbers of columns and rows under a terrain's sample ratio.
    pub(super) fn size_at(&self, sample_ratio: f64) -> [usize; 2] {
        let size = self.size();
        if sample_ratio == 1.0 || size.iter().any(|&count| count <= MIN_SAMPLES) {
            return size;
        }
        // In `f32` as in OSG, since the product is rounded down.
        size.map(|count| ((count as f32 * (sample_ratio as f32).sqrt()) as usize).max(MIN_SAMPLES))
    }

    /// Returns the layer at another size, by bilinear interpolation over the samples that have data.
    pub(super) fn resampled(&self, [columns, rows]: [usize; 2]) -> Self {
        let [old_columns, old_rows] = self.size();
        let neighbors = |index: usize, count: usize, old_count: usize| {
            let position = index as f64 / (count - 1) as f64 * (old_count - 1) as f64;
            [
                (position as usize, 1.0 - position.fract()),
                (position as usize + 1, position.fract()),
            ]
        };
        let interpolate = |sample: usize| {
            let mut sum = 0.0;
            let mut total_weight = 0.0;
            for (row, row_weight) in neighbors(sample / columns, rows, old_rows) {
                for (column, column_weight) in neighbors(sample % columns, columns, old_columns) {
                    let weight = row_weight * column_weight;
                    if weight > 0.0
                        && let Some(height) = self.get(row * old_columns + column)
                    {
                        sum += weight * height;
                        total_weight += weight;
                    }
                }
            }
            // This is NaN, and so no data, if no neighbour has any.
            (sum / total_weight) as f32
        };
        Self {
            columns,
            samples: Array::from_f32(1, (0..columns * rows).map(interpolate).collect()),
            validity: Validity::All,
            ..self.clone()
        }
    }
}
