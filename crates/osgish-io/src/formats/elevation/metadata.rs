//! The metadata of an elevation grid. It is merged from the grid's own file and from the sidecar
//! files beside it, such as `.aux.xml`.

use super::crs::GridCrs;
use super::geotransform::GeoTransform;
use crate::Place;
use crate::error::{Result, quoted};
use crate::text::parse_float;

/// The metadata from one file. A field is `None` if the file does not state it.
#[derive(Default)]
pub(super) struct Metadata {
    pub(super) geotransform: Option<GeoTransform>,
    pub(super) crs: Option<GridCrs>,
    /// The value that marks a cell as having no data. It is compared with the stored numbers (the
    /// *samples*) before they are scaled.
    pub(super) no_data: Option<f64>,
    pub(super) scaling: Scaling,
}

/// The conversion from samples to heights: `height = sample * scale + offset`.
#[derive(Clone, Copy, Default)]
pub(super) struct Scaling {
    pub(super) scale: Option<f64>,
    pub(super) offset: Option<f64>,
    /// The length of one unit of height, in metres.
    pub(super) unit: Option<f64>,
}

impl Metadata {
    /// Fills in the missing fields from `fallback`.
    pub(super) fn or(self, fallback: Self) -> Self {
        Self {
            geotransform: self.geotransform.or(fallback.geotransform),
            crs: self.crs.or(fallback.crs),
            no_data: self.no_data.or(fallback.no_data),
            scaling: self.scaling.or(fallback.scaling),
        }
    }
}

impl Scaling {
    /// Fills in the missing fields from `fallback`.
    pub(super) fn or(self, fallback: Self) -> Self {
        Self {
            scale: self.scale.or(fallback.scale),
            offset: self.offset.or(fallback.offset),
            unit: self.unit.or(fallback.unit),
        }
    }

    /// Returns whether the merged scaling, [`self.or(other)`](Self::or), has a different scale or
    /// offset from `other`. There is no conflict if `other` states neither a scale nor an offset.
    pub(super) fn conflicts_with(self, other: Self) -> bool {
        let merged = self.or(other);
        let is_stated = other.scale.is_some() || other.offset.is_some();
        is_stated && (merged.scale != other.scale || merged.offset != other.offset)
    }
}

/// Parses a metadata value that is stored as text. `name` identifies the value in the error.
pub(super) fn parse_number(text: &str, name: &str) -> Result<f64> {
    parse_float(text.trim().as_bytes()).ok_or_else(|| {
        Place::File.malformed(format!("the {name} {} is not a number", quoted(text)))
    })
}
