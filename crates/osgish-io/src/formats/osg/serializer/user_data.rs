//! The fields of user data containers, and of the named values inside them.

use nalgebra::{Matrix4, Quaternion, Vector2, Vector3, Vector4};
use osgish_core::Value;

use super::field::{FieldList, ReadField, SKIP_OBJECT_IN_BLOCK, field, optional};
use super::{Class, ObjectBuilder, Reader};
use crate::error::Result;
use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::array::Scalar::{F32, F64, I8, I16, U8, U16};
use crate::formats::osg::objects::node::NodeClass;
use crate::formats::osg::objects::user_data::USER_DATA_SKIPPED_WARNING;
use crate::formats::osg::stream::Bracket::Block;

pub(super) const CONTAINER: FieldList = &[
    optional("UDC_UserData", |reader, builder| {
        SKIP_OBJECT_IN_BLOCK(reader, builder)?;
        let import = &mut reader.graph.import;
        import.warn(builder.place.clone(), USER_DATA_SKIPPED_WARNING);
        Ok(())
    }),
    optional("UDC_Descriptions", READ_DESCRIPTIONS),
    optional("UDC_UserObjects", |reader, builder| {
        reader.for_each_item(Block, |reader| read_user_object(reader, builder))
    }),
];

pub(super) const VALUE: FieldList = &[field("Value", |reader, builder| {
    if let Class::UserValue(default) = builder.class {
        builder.value = Some(read_value_like(reader, &default())?);
    }
    Ok(())
})];

/// Reads a list of descriptions.
pub(crate) const READ_DESCRIPTIONS: ReadField = |reader, builder| {
    for description in reader.read_strings()? {
        builder.node.metadata.add_description(description);
    }
    Ok(())
};

/// Returns the function that gives the default value of a class such as `osg::IntValueObject`.
pub(super) fn value_class(name: &str) -> Option<fn() -> Value> {
    let value_type = name.strip_prefix("osg::")?.strip_suffix("ValueObject")?;
    Some(match value_type {
        "Bool" => || Value::Bool(false),
        "Char" => || Value::I8(0),
        "UChar" => || Value::U8(0),
        "Short" => || Value::I16(0),
        "UShort" => || Value::U16(0),
        "Int" => || Value::I32(0),
        "UInt" => || Value::U32(0),
        "Float" => || Value::F32(0.0),
        "Double" => || Value::F64(0.0),
        "String" => || Value::String(String::new()),
        "Vec2f" => || Value::Vec2f(Vector2::zeros()),
        "Vec3f" => || Value::Vec3f(Vector3::zeros()),
        "Vec4f" => || Value::Vec4f(Vector4::zeros()),
        "Vec2d" => || Value::Vec2d(Vector2::zeros()),
        "Vec3d" => || Value::Vec3d(Vector3::zeros()),
        "Vec4d" => || Value::Vec4d(Vector4::zeros()),
        "Plane" => || Value::Plane([0.0; 4]),
        "Quat" => || Value::Quat(Quaternion::identity()),
        "Matrixf" => || Value::Matrixf(Matrix4::identity().into()),
        "Matrixd" => || Value::Matrixd(Matrix4::identity().into()),
        _ => return None,
    })
}

/// Reads an object's user data container. Only nodes and drawables keep theirs.
pub(super) fn read_container(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    let Object::UserData(data) = reader.read_optional_object()? else {
        return Ok(());
    };
    let node = &mut builder.node;
    match builder.class {
        Class::Node(NodeClass::CoordinateSystem | NodeClass::Terrain) => {
            (node.coordinate_system.georeference, node.metadata) =
                data.for_coordinate_system.clone();
        }
        Class::Node(_) | Class::Geometry(_) | Class::ShapeDrawable => {
            node.metadata = data.metadata.clone();
        }
        _ if data.metadata.is_empty() => {}
        _ => reader.warn(USER_DATA_SKIPPED_WARNING),
    }
    Ok(())
}

fn read_user_object(reader: &mut Reader<'_>, container: &mut ObjectBuilder) -> Result<()> {
    match reader.read_object()? {
        Object::UserValue(value) => {
            let metadata = &mut container.node.metadata;
            value.add_to(metadata, &container.place, reader.graph.import)?;
        }
        // An object of a skipped class has already caused a warning.
        Object::Null => {}
        other => {
            reader.graph.use_as_part(other);
            reader.warn(USER_DATA_SKIPPED_WARNING);
        }
    }
    Ok(())
}

/// Reads a value of the same type as `example`.
fn read_value_like(reader: &mut Reader<'_>, example: &Value) -> Result<Value> {
    Ok(match example {
        Value::Bool(_) => Value::Bool(reader.read_bool()?),
        Value::I8(_) => Value::I8(reader.stream.read_number(I8)? as i8),
        Value::U8(_) => Value::U8(reader.stream.read_number(U8)? as u8),
        Value::I16(_) => Value::I16(reader.stream.read_number(I16)? as i16),
        Value::U16(_) => Value::U16(reader.stream.read_number(U16)? as u16),
        Value::I32(_) => Value::I32(reader.read_i32()?),
        Value::U32(_) => Value::U32(reader.read_u32()?),
        Value::F32(_) => Value::F32(reader.read_f32()? as f32),
        Value::F64(_) => Value::F64(reader.read_f64()?),
        Value::Vec2f(_) => Value::Vec2f(Vector2::from(reader.read_numbers::<2>(F32)?).cast()),
        Value::Vec3f(_) => Value::Vec3f(Vector3::from(reader.read_vec3f()?).cast()),
        Value::Vec4f(_) => Value::Vec4f(Vector4::from(reader.read_vec4f()?).cast()),
        Value::Vec2d(_) => Value::Vec2d(reader.read_numbers::<2>(F64)?.into()),
        Value::Vec3d(_) => Value::Vec3d(reader.read_vec3d()?.into()),
        Value::Vec4d(_) => Value::Vec4d(reader.read_numbers::<4>(F64)?.into()),
        Value::Plane(_) => Value::Plane(reader.read_numbers(F64)?),
        Value::Quat(_) => Value::Quat(reader.read_numbers::<4>(F64)?.into()),
        Value::Matrixf(_) => Value::Matrixf(reader.read_matrix()?.cast().into()),
        Value::Matrixd(_) => Value::Matrixd(reader.read_matrix()?.into()),
        _ => Value::String(reader.read_string()?),
    })
}
