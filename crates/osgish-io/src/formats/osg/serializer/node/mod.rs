//! The fields of OSG's node classes, as `.osgt` and `.osgb` files store them. This file covers
//! `Node`, `Group`, `Geode` and `LightSource`, and the submodules cover the rest.

pub(super) mod billboard;
pub(super) mod camera;
pub(super) mod coordinate_system;
pub(crate) mod lod;
pub(super) mod sequence;
pub(super) mod switch;
pub(super) mod transform;

use osgish_core::{BoundingBox, BoundingSphere, UserBound};

use super::Reader;
use super::animation::{read_update_callback, skip_callback};
use super::field::{
    Field, FieldList, SKIP_BOOL, SKIP_ENUM, SKIP_OBJECT, children, field, optional, store,
};
use super::user_data::READ_DESCRIPTIONS;
use crate::error::Result;
use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::array::Scalar::F64;
use crate::formats::osg::stream::Bracket::Block;

#[rustfmt::skip]
pub(super) const NODE: FieldList = &[
    optional("InitialBound", store!(node.initial_bound, read_initial_bound)),
    field("ComputeBoundingSphereCallback", SKIP_OBJECT),
    field("UpdateCallback", read_update_callback),
    field("EventCallback CullCallback", skip_callback),
    field("CullingActive", SKIP_BOOL),
    NODE_MASK,
    optional("Descriptions", READ_DESCRIPTIONS).until(76),
    STATE_SET,
];

pub(super) const GROUP: FieldList = &[children("Children", Block)];

pub(super) const GEODE: FieldList = &[children("Drawables", Block)];

pub(super) const LIGHT_SOURCE: FieldList = &[
    field("Light", SKIP_OBJECT),
    field("ReferenceFrame", SKIP_ENUM),
];

pub(super) const NODE_MASK: Field = field("NodeMask", store!(node.mask, read_node_mask));

pub(super) const STATE_SET: Field = field("StateSet", |reader, builder| {
    if let Object::StateSet(set) = reader.read_optional_object()? {
        builder.node.state_set = Some(set);
    }
    Ok(())
});

fn read_node_mask(reader: &mut Reader<'_>) -> Result<u32> {
    // Hand-written files use -1 for a mask with all bits set.
    if reader.accept_keyword("-1")? {
        return Ok(u32::MAX);
    }
    reader.read_u32()
}

/// Reads a field named `InitialBound`, which holds either a sphere or a box.
///
/// The field is a sphere in `osg::Node`, and a box in `osg::Drawable`. A drawable is also a node,
/// so it can have both fields. In a text file, only the value's first keyword tells them apart.
fn read_initial_bound(reader: &mut Reader<'_>) -> Result<UserBound> {
    reader.bracketed(Block, |reader| {
        if reader.stream.peek()? == b"Minimum" {
            return read_initial_box(reader);
        }
        let center = reader.read_numbers_after("Center", F64)?.into();
        let [radius] = reader.read_numbers_after("Radius", F64)?;
        Ok(UserBound::AtLeast(BoundingSphere { center, radius }))
    })
}

pub(super) fn read_initial_box(reader: &mut Reader<'_>) -> Result<UserBound> {
    let min = reader.read_numbers_after("Minimum", F64)?.into();
    let max = reader.read_numbers_after("Maximum", F64)?.into();
    Ok(UserBound::AtLeastBox(BoundingBox { min, max }))
}
