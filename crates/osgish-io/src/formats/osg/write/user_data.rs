//! Writes a coordinate system's origin, scale and height unit as *user values*: the named values
//! that an application can attach to any OSG object.
//!
//! `osg::CoordinateSystemNode` has no fields for these settings. OSG keeps the user values without
//! interpreting them, and osgish's reader restores the settings from them.

use osgish_core::CoordinateSystem;

use super::Writer;
use super::output_stream::Serialize;
use crate::formats::osg::objects::user_data::{HEIGHT_UNIT_NAME, ORIGIN_NAME, SCALE_NAME};
use crate::formats::osg::stream::Bracket::Block;

/// The settings of a coordinate system that differ from their defaults.
struct UserValues {
    origin: Option<[f64; 3]>,
    scale: Option<[f64; 3]>,
    height_unit: Option<f64>,
}

impl UserValues {
    fn from_system(system: &CoordinateSystem) -> Self {
        let default = CoordinateSystem::new();
        Self {
            origin: (system.origin() != default.origin()).then(|| system.origin().into()),
            scale: (system.scale() != default.scale()).then(|| system.scale().into()),
            height_unit: system.height_unit(),
        }
    }

    fn count(&self) -> u32 {
        u32::from(self.origin.is_some())
            + u32::from(self.scale.is_some())
            + u32::from(self.height_unit.is_some())
    }
}

impl Writer<'_> {
    /// Writes the `UserDataContainer` field that every object has. `system` is `Some` if the object
    /// is a coordinate system node. The field is empty unless that node has settings to store.
    pub(super) fn write_user_data(&mut self, system: Option<&CoordinateSystem>) {
        let values = system
            .map(UserValues::from_system)
            .filter(|values| values.count() > 0);
        self.write_object_field("UserDataContainer", values, Self::write_user_data_container);
    }

    fn write_user_data_container(&mut self, values: UserValues) {
        self.write_object("osg::DefaultUserDataContainer", None, |writer| {
            writer
                .stream
                .absent_fields("UDC_UserData UDC_Descriptions")
                .begin_optional("UDC_UserObjects")
                .write(values.count())
                .open(Block);
            writer.write_user_value("osg::Vec3dValueObject", ORIGIN_NAME, values.origin);
            writer.write_user_value("osg::Vec3dValueObject", SCALE_NAME, values.scale);
            writer.write_user_value(
                "osg::DoubleValueObject",
                HEIGHT_UNIT_NAME,
                values.height_unit,
            );
            writer.stream.close();
        });
    }

    /// Writes a named value object, or nothing if `value` is `None`.
    fn write_user_value(&mut self, class: &str, name: &str, value: Option<impl Serialize>) {
        if let Some(value) = value
            && self.begin_object(class, None)
        {
            self.write_object_fields(Some(name), None);
            self.stream.field("Value", value).close();
        }
    }
}
