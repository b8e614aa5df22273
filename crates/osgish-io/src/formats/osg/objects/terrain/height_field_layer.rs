//! A terrain tile's elevation layer, and its resampling.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::Locator;
use crate::formats::osg::objects::shape::HeightGrid;
use crate::import::mesh::Array;

/// The number of columns and rows that OSG gives a tile without an elevation layer.
const FLAT_TILE_SAMPLES: usize = 20;

/// The minimum number of columns, and of rows, after resampling. A layer is not resampled at all if
/// it has this many or fewer on either axis.
const MIN_RESAMPLED_SAMPLES: usize = 16;

/// An `osgTerrain::HeightFieldLayer`: at least 2 by 2 heights, row by row from the south.
#[derive(Clone)]
pub(crate) struct HeightFieldLayer {
    pub(super) columns: usize,
    pub(super) skirt_height: f64,
    pub(super) locator: Option<Rc<Locator>>,
    heights: Array,
    valid_data: ValidData,
}

/// The values that count as heights rather than missing data: OSG's `ValidDataOperator`.
#[derive(Clone)]
pub(crate) enum ValidData {
    All,
    AllExcept(f64),
    Range(RangeInclusive<f64>),
}

impl HeightFieldLayer {
    pub(super) fn new(
        grid: HeightGrid,
        valid_data: ValidData,
        locator: Option<Rc<Locator>>,
    ) -> Self {
        Self {
            columns: grid.columns,
            skirt_height: grid.skirt_height,
            locator,
            heights: grid.heights,
            valid_data,
        }
    }

    /// Returns a layer of height 0, for a tile that has only a colour layer.
    pub(super) fn flat() -> Self {
        Self {
            columns: FLAT_TILE_SAMPLES,
            skirt_height: 0.0,
            locator: None,
            heights: Array::from_f32(1, vec![0.0; FLAT_TILE_SAMPLES * FLAT_TILE_SAMPLES]),
            valid_data: ValidData::All,
        }
    }

    pub(super) fn sample_count(&self) -> usize {
        self.heights.len()
    }

    /// Returns the numbers of columns and rows.
    pub(super) fn size(&self) -> [usize; 2] {
        [self.columns, self.sample_count() / self.columns]
    }

    /// Returns a sample's height, or `None` if the sample has no data.
    pub(super) fn height(&self, sample: usize) -> Option<f64> {
        let height = self.heights.point(sample).x;
        let is_valid = match &self.valid_data {
            ValidData::All => true,
            ValidData::AllExcept(no_data) => height != *no_data,
            ValidData::Range(range) => range.contains(&height),
        };
        (is_valid && height.is_finite()).then_some(height)
    }

    /// Returns the numbers of columns and rows after resampling. `sample_ratio` is the fraction of
    /// the samples to keep.
    pub(super) fn resampled_size(&self, sample_ratio: f64) -> [usize; 2] {
        let size = self.size();
        if sample_ratio == 1.0 || size.iter().any(|&count| count <= MIN_RESAMPLED_SAMPLES) {
            return size;
        }
        // OSG computes this in `f32`. The result is truncated to an integer, so `f64` could give a
        // different size.
        let factor = (sample_ratio as f32).sqrt();
        size.map(|count| ((count as f32 * factor) as usize).max(MIN_RESAMPLED_SAMPLES))
    }

    /// Returns a copy of the layer with the given numbers of columns and rows. The heights are
    /// interpolated bilinearly from the samples that have data.
    pub(super) fn resampled(&self, [columns, rows]: [usize; 2]) -> Self {
        let [old_columns, old_rows] = self.size();
        // Returns the two old indices around a new index along one axis, with their weights.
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
                        && let Some(height) = self.height(row * old_columns + column)
                    {
                        sum += weight * height;
                        total_weight += weight;
                    }
                }
            }
            // If no neighbour has data, this is NaN, which also means no data.
            (sum / total_weight) as f32
        };

        Self {
            columns,
            heights: Array::from_f32(1, (0..columns * rows).map(interpolate).collect()),
            valid_data: ValidData::All,
            ..self.clone()
        }
    }
}
