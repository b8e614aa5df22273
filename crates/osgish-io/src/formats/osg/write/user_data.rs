//! Writes a node's descriptions and named values, as its user data container.
//!
//! A coordinate system's origin, scale and height unit are written as values too, because
//! `osg::CoordinateSystemNode` has no fields for them. OSG keeps those values without interpreting
//! them, and osgish's reader restores the settings from them.

use osgish_core::{CoordinateSystem, Metadata, NodeRef, Value};

use super::output_stream::Serialize;
use super::{ObjectKey, Writer};
use crate::formats::osg::objects::user_data::{HEIGHT_UNIT_NAME, ORIGIN_NAME, SCALE_NAME};

impl Writer<'_> {
    /// Writes the `UserDataContainer` field of a node.
    pub(super) fn write_user_data(&mut self, node: NodeRef<'_>) {
        let mut metadata = node.metadata().clone();
        if let Some(system) = node.coordinate_system() {
            add_georeference(&mut metadata, system);
        }
        // Share containers by address only if the metadata is unchanged. A modified copy is freed
        // after this call, so its address could be reused.
        let identity = node.metadata().identity();
        let key = (metadata.identity() == identity).then_some(ObjectKey::UserData(identity));

        let metadata = Some(metadata).filter(|metadata| !metadata.is_empty());
        self.write_object_field("UserDataContainer", metadata, |writer, metadata| {
            writer.write_object("osg::DefaultUserDataContainer", key, |writer| {
                writer.stream.absent_fields("UDC_UserData");
                writer.write_list(
                    "UDC_Descriptions",
                    metadata.descriptions(),
                    |writer, text| {
                        writer.stream.new_line().write(text);
                    },
                );
                writer.write_list(
                    "UDC_UserObjects",
                    metadata.values(),
                    |writer, (name, value)| {
                        writer.write_value(name, value);
                    },
                );
            });
        });
    }

    fn write_value(&mut self, name: &str, value: &Value) {
        match value {
            Value::Bool(flag) => self.write_value_object("Bool", name, *flag),
            Value::I8(number) => self.write_value_object("Char", name, *number),
            Value::U8(number) => self.write_value_object("UChar", name, *number),
            Value::I16(number) => self.write_value_object("Short", name, *number),
            Value::U16(number) => self.write_value_object("UShort", name, *number),
            Value::I32(number) => self.write_value_object("Int", name, *number),
            Value::U32(number) => self.write_value_object("UInt", name, *number),
            Value::F32(number) => self.write_value_object("Float", name, *number),
            Value::F64(number) => self.write_value_object("Double", name, *number),
            Value::String(text) | Value::Json(text) => {
                self.write_value_object("String", name, &**text);
            }
            Value::Vec2f(vector) => self.write_value_object("Vec2f", name, vector.data.0),
            Value::Vec3f(vector) => self.write_value_object("Vec3f", name, vector.data.0),
            Value::Vec4f(vector) => self.write_value_object("Vec4f", name, vector.data.0),
            Value::Vec2d(vector) => self.write_value_object("Vec2d", name, vector.data.0),
            Value::Vec3d(vector) => self.write_value_object("Vec3d", name, vector.data.0),
            Value::Vec4d(vector) => self.write_value_object("Vec4d", name, vector.data.0),
            Value::Plane(coefficients) => self.write_value_object("Plane", name, *coefficients),
            Value::Quat(rotation) => self.write_value_object("Quat", name, rotation.coords.data.0),
            Value::Matrixf(matrix) => {
                self.write_value_object("Matrixf", name, matrix.cast::<f64>())
            }
            Value::Matrixd(matrix) => self.write_value_object("Matrixd", name, **matrix),
            _ => {
                self.export
                    .warn("a value that OSG has no class for is written as a string");
                self.write_value_object("String", name, &*format!("{value:?}"));
            }
        }
    }

    /// Writes an object of a class such as `osg::IntValueObject`, for which `value_type` is `Int`.
    fn write_value_object(&mut self, value_type: &str, name: &str, value: impl Serialize) {
        let class = format!("osg::{value_type}ValueObject");
        self.write_named_object(&class, Some(name), None, |writer| {
            writer.stream.field("Value", value);
        });
    }
}

/// Adds the settings of a coordinate system that differ from their defaults.
fn add_georeference(metadata: &mut Metadata, system: &CoordinateSystem) {
    let default = CoordinateSystem::new();
    if system.origin() != default.origin() {
        metadata.set_value(ORIGIN_NAME, system.origin().coords);
    }
    if system.scale() != default.scale() {
        metadata.set_value(SCALE_NAME, system.scale());
    }
    if let Some(meters) = system.height_unit() {
        metadata.set_value(HEIGHT_UNIT_NAME, meters);
    }
}
