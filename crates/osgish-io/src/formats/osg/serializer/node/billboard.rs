//! The fields of `osg::Billboard`.

use nalgebra::{Point3, Unit, Vector3};
use osgish_core::internal::direction;

use crate::error::Result;
use crate::formats::osg::objects::node::billboard::BILLBOARD_MODES;
use crate::formats::osg::serializer::Reader;
use crate::formats::osg::serializer::field::{FieldList, field, optional, store, store_enum};
use crate::formats::osg::stream::Bracket::Block;

#[rustfmt::skip]
pub(crate) const BILLBOARD: FieldList = &[
    field("Mode", store_enum!(node.billboard.mode, BILLBOARD_MODES)),
    field("Axis", store!(node.billboard.axis, read_direction)),
    field("Normal", store!(node.billboard.normal, read_direction)),
    optional("PositionList", store!(node.billboard.positions, read_positions)),
];

/// Reads and normalises a vector. If the vector is zero or not finite, warns and returns `None`.
fn read_direction(reader: &mut Reader<'_>) -> Result<Option<Unit<Vector3<f64>>>> {
    let unit_vector = direction(reader.read_vec3f()?.into());
    if unit_vector.is_none() {
        reader.warn(
            "a billboard's direction (axis or normal) is skipped, since it is zero or not finite",
        );
    }
    Ok(unit_vector)
}

fn read_positions(reader: &mut Reader<'_>) -> Result<Vec<Point3<f64>>> {
    reader.read_list(Block, |reader| reader.read_vec3d().map(Point3::from))
}
