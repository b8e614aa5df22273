//! Writes a coordinate system's place as user data, where `osg/place.rs` reads it.

use osgish_core::CoordinateSystem;

use super::Writer;
use super::pen::Put;
use crate::formats::osg::objects::user_data::{HEIGHT_UNIT_NAME, ORIGIN_NAME, SCALE_NAME};
use crate::formats::osg::stream::Bracket::Block;

impl Writer<'_> {
    /// Writes the field `UserDataContainer` of an object, which may be a coordinate system.
    pub(super) fn user_data(&mut self, system: Option<&CoordinateSystem>) {
        let blank = CoordinateSystem::new();
        let system = system.unwrap_or(&blank);
        let origin = (system.origin() != blank.origin()).then(|| <[f64; 3]>::from(system.origin()));
        let scale = (system.scale() != blank.scale()).then(|| <[f64; 3]>::from(system.scale()));
        let count = origin.iter().len() + scale.iter().len() + system.height_unit().iter().len();
        self.reference(
            "UserDataContainer",
            (count > 0).then_some(()),
            |writer, ()| {
                writer.object("osg::DefaultUserDataContainer", None, |writer| {
                    writer.pen.absent("UDC_UserData UDC_Descriptions");
                    writer
                        .pen
                        .present("UDC_UserObjects")
                        .put(count as u32)
                        .open(Block);
                    writer.value("osg::Vec3dValueObject", ORIGIN_NAME, origin);
                    writer.value("osg::Vec3dValueObject", SCALE_NAME, scale);
                    writer.value(
                        "osg::DoubleValueObject",
                        HEIGHT_UNIT_NAME,
                        system.height_unit(),
                    );
                    writer.pen.close();
                });
            },
        );
    }

    fn value(&mut self, class: &str, name: &str, value: Option<impl Put>) {
        if let Some(value) = value
            && self.open_object(class, None, Some(name))
        {
            self.pen.field("Value", value).close();
        }
    }
}
