//! The user data that osgish reads: a coordinate system's origin, scale and height unit.
//!
//! `osg::CoordinateSystemNode` has no fields for these three, so they are stored as named user
//! values, which OSG preserves when it rewrites a file. All other user data is skipped.

use osgish_core::CoordinateSystem;

pub(crate) const ORIGIN_NAME: &str = "SRSOrigin";
pub(crate) const SCALE_NAME: &str = "SRSScale";
pub(crate) const HEIGHT_UNIT_NAME: &str = "SRSHeightUnit";

pub(crate) const USER_DATA_SKIPPED_WARNING: &str = "user data and descriptions are skipped";

/// The origin, scale and height unit that have been found in user data. Each is a separate user
/// value, so any of them may be missing.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Georeference {
    pub(crate) origin: Option<[f64; 3]>,
    pub(crate) scale: Option<[f64; 3]>,
    /// The length of one unit of height, in metres.
    pub(crate) height_unit: Option<f64>,
}

impl Georeference {
    /// Returns these values, with each missing value taken from `fallback`.
    pub(crate) fn or(self, fallback: Self) -> Self {
        Self {
            origin: self.origin.or(fallback.origin),
            scale: self.scale.or(fallback.scale),
            height_unit: self.height_unit.or(fallback.height_unit),
        }
    }

    /// Returns whether at least one value is set, all values are finite, and neither the scale nor
    /// the height unit is zero.
    pub(crate) fn is_usable(&self) -> bool {
        let mut factors = self.scale.iter().flatten().chain(&self.height_unit);
        *self != Self::default()
            && factors.all(|factor| factor.is_normal())
            && self
                .origin
                .iter()
                .flatten()
                .all(|coordinate| coordinate.is_finite())
    }

    pub(super) fn apply_to(self, mut system: CoordinateSystem) -> CoordinateSystem {
        if let Some(origin) = self.origin {
            system = system.with_origin(origin);
        }
        if let Some(scale) = self.scale {
            system = system.with_scale(scale);
        }
        if let Some(meters) = self.height_unit {
            system = system.with_height_unit(meters);
        }
        system
    }
}
