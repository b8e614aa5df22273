//! Builds a node's metadata from a user data container.
//!
//! `osg::CoordinateSystemNode` has no fields for an origin, a scale or a height unit, so osgish
//! stores these three as named values, which OSG preserves when it rewrites a file. On a coordinate
//! system they are settings, and not part of the metadata.

use std::rc::Rc;

use osgish_core::{CoordinateSystem, Metadata, Value};

use crate::Place;
use crate::error::Result;
use crate::import::Import;

pub(crate) const ORIGIN_NAME: &str = "SRSOrigin";
pub(crate) const SCALE_NAME: &str = "SRSScale";
pub(crate) const HEIGHT_UNIT_NAME: &str = "SRSHeightUnit";

pub(crate) const USER_DATA_SKIPPED_WARNING: &str =
    "user data other than a node's descriptions and named values is skipped";

/// A value object, such as an `osg::IntValueObject`.
pub(crate) struct NamedValue {
    pub(crate) name: String,
    pub(crate) value: Value,
}

/// A user data container, which several nodes may share.
pub(crate) struct UserData {
    pub(crate) metadata: Metadata,
    /// The settings that a coordinate system takes from the container, and the remaining metadata.
    pub(crate) for_coordinate_system: (Georeference, Metadata),
}

/// The origin, scale and height unit that have been found in user data. Each is a separate user
/// value, so any of them may be missing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Georeference {
    origin: Option<[f64; 3]>,
    scale: Option<[f64; 3]>,
    /// The length of one unit of height, in metres.
    height_unit: Option<f64>,
}

impl NamedValue {
    /// Adds the value to `metadata`, unless that has a value with the same name.
    pub(crate) fn add_to(
        &self,
        metadata: &mut Metadata,
        place: &Place,
        import: &mut Import,
    ) -> Result<()> {
        // Many containers can refer to one long string, and each gets a copy.
        let text = self.value.as_str().unwrap_or_default();
        import.charge_elements(place, self.name.len() + text.len())?;
        if metadata.value(&self.name).is_none() {
            metadata.set_value(&*self.name, self.value.clone());
        }
        Ok(())
    }
}

impl UserData {
    pub(crate) fn new(metadata: Metadata) -> Rc<Self> {
        let vector = |name, is_valid: fn(f64) -> bool| match metadata.value(name)? {
            Value::Vec3d(vector) if vector.iter().copied().all(is_valid) => Some((*vector).into()),
            _ => None,
        };
        let georeference = Georeference {
            origin: vector(ORIGIN_NAME, f64::is_finite),
            scale: vector(SCALE_NAME, f64::is_normal),
            height_unit: match metadata.value(HEIGHT_UNIT_NAME) {
                Some(&Value::F64(meters)) if meters.is_normal() => Some(meters),
                _ => None,
            },
        };

        let mut rest = metadata.clone();
        for (name, is_setting) in [
            (ORIGIN_NAME, georeference.origin.is_some()),
            (SCALE_NAME, georeference.scale.is_some()),
            (HEIGHT_UNIT_NAME, georeference.height_unit.is_some()),
        ] {
            if is_setting {
                rest.remove_value(name);
            }
        }
        Rc::new(Self {
            metadata,
            for_coordinate_system: (georeference, rest),
        })
    }
}

impl Georeference {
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
