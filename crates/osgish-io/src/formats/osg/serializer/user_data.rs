//! The fields of user data containers, and of the named values inside them.
//!
//! The only values that are kept are those of a *georeference*: a coordinate system's origin, scale
//! and height unit.

use super::field::{FieldList, SKIP_OBJECT_IN_BLOCK, SKIP_STRINGS, field, optional};
use super::{Class, ObjectBuilder, Reader};
use crate::error::Result;
use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::node::NodeClass;
use crate::formats::osg::objects::user_data::{
    HEIGHT_UNIT_NAME, ORIGIN_NAME, SCALE_NAME, USER_DATA_SKIPPED_WARNING,
};
use crate::formats::osg::stream::Bracket::Block;

pub(super) const CONTAINER: FieldList = &[
    optional("UDC_UserData", |reader, builder| {
        SKIP_OBJECT_IN_BLOCK(reader, builder)?;
        warn_of_skipped_data(reader, builder);
        Ok(())
    }),
    optional("UDC_Descriptions", |reader, builder| {
        SKIP_STRINGS(reader, builder)?;
        warn_of_skipped_data(reader, builder);
        Ok(())
    }),
    optional("UDC_UserObjects", |reader, builder| {
        reader.for_each_item(Block, |reader| {
            if let Object::Georeference(value) = reader.read_object()? {
                builder.georeference = value.or(builder.georeference);
            }
            Ok(())
        })
    }),
];

pub(super) const VEC3D_VALUE: FieldList = &[field("Value", |reader, builder| {
    let value = reader.read_vec3d()?;
    match builder.node.name.as_str() {
        ORIGIN_NAME => builder.georeference.origin = Some(value),
        SCALE_NAME => builder.georeference.scale = Some(value),
        _ => {}
    }
    Ok(())
})];

pub(super) const DOUBLE_VALUE: FieldList = &[field("Value", |reader, builder| {
    let value = reader.read_f64()?;
    builder.georeference.height_unit = (builder.node.name == HEIGHT_UNIT_NAME).then_some(value);
    Ok(())
})];

/// Reads an object's user data container. A georeference in the container is kept if the object is
/// a coordinate system or a terrain, and is otherwise skipped with a warning.
pub(super) fn read_container(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    let Object::Georeference(georeference) = reader.read_optional_object()? else {
        return Ok(());
    };
    match builder.class {
        Class::Node(NodeClass::CoordinateSystem | NodeClass::Terrain) => {
            builder.node.coordinate_system.georeference = *georeference;
        }
        _ => reader.warn(USER_DATA_SKIPPED_WARNING),
    }
    Ok(())
}

fn warn_of_skipped_data(reader: &mut Reader<'_>, container: &ObjectBuilder) {
    reader
        .graph
        .import
        .warn(container.place.clone(), USER_DATA_SKIPPED_WARNING);
}
