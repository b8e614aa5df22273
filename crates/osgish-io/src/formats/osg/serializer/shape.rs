//! The fields of shapes, of `osg::ShapeDrawable` and of `osg::TessellationHints`.

use osgish_core::ShapeParts;

use super::field::{
    Field, FieldList, SKIP_BOOL, SKIP_ENUM, SKIP_OBJECT, SKIP_U32, field, optional, store,
};
use super::{ObjectBuilder, Reader};
use crate::error::Result;
use crate::formats::osg::objects::Object;
use crate::formats::osg::stream::Bracket::Block;

const CENTER: Field = field("Center", store!(shape.pose.translation, Reader::read_vec3f));
const RADIUS: Field = field("Radius", store!(shape.radius, Reader::read_f32));
const HEIGHT: Field = field("Height", store!(shape.height, Reader::read_f32));
const ROTATION: Field = field(
    "Rotation",
    store!(shape.pose.rotation, Reader::read_quaternion),
);

pub(super) const SPHERE: FieldList = &[CENTER, RADIUS];

/// The fields of a cone, a cylinder or a capsule.
pub(super) const AXIAL_SHAPE: FieldList = &[CENTER, RADIUS, HEIGHT, ROTATION];

#[rustfmt::skip]
pub(super) const BOX: FieldList = &[
    CENTER,
    field("HalfLengths", store!(shape.half_lengths, Reader::read_vec3f)),
    ROTATION,
];

pub(super) const HEIGHT_FIELD: FieldList = &[
    optional("Area", |reader, builder| {
        builder.shape.grid_size = [reader.read_u32()? as usize, reader.read_u32()? as usize];
        Ok(())
    }),
    field("Origin", store!(shape.pose.translation, Reader::read_vec3f)),
    field("XInterval", store!(shape.spacing.x, Reader::read_f32)),
    field("YInterval", store!(shape.spacing.y, Reader::read_f32)),
    field("SkirtHeight", store!(shape.skirt_height, Reader::read_f32)),
    field("BorderWidth", SKIP_U32),
    ROTATION,
    optional("Heights", |reader, builder| {
        let heights = reader.read_inline_array()?;
        builder.shape.heights = heights.map(|array| array.elements).unwrap_or_default();
        Ok(())
    }),
];

pub(super) const COMPOSITE_SHAPE: FieldList = &[
    // This shape only bounds the children, and is not drawn.
    field("Shape", SKIP_OBJECT),
    optional("Children", |reader, builder| {
        reader.for_each_item(Block, |reader| {
            let member = reader.read_object()?;
            builder
                .shape
                .add_member(member, &builder.place, reader.graph.import)
        })
    }),
];

pub(super) const SHAPE_DRAWABLE: FieldList = &[
    field("Color", store!(node.array_color, Reader::read_vec4f)),
    field("TessellationHints", |reader, builder| {
        if let Object::TessellationHints(hints) = reader.read_optional_object()? {
            builder.shape.hints = hints;
        }
        Ok(())
    }),
];

#[rustfmt::skip]
pub(super) const TESSELLATION_HINTS: FieldList = &[
    field("TessellationMode", SKIP_ENUM),
    field("DetailRatio", store!(shape.hints.detail_ratio, Reader::read_f32)),
    field("TargetNumFaces", SKIP_U32),
    field("CreateFrontFace", SKIP_BOOL),
    field("CreateBackFace", |reader, _| {
        if reader.read_bool()? {
            reader.warn("a shape's extra back faces (CreateBackFace) are skipped");
        }
        Ok(())
    }),
    field("CreateNormals CreateTextureCoords", SKIP_BOOL),
    field("CreateTop", |reader, builder| read_part_flag(reader, builder, ShapeParts::TOP)),
    field("CreateBody", |reader, builder| read_part_flag(reader, builder, ShapeParts::BODY)),
    field("CreateBottom", |reader, builder| read_part_flag(reader, builder, ShapeParts::BOTTOM)),
];

/// Reads whether one part of a shape is tessellated.
fn read_part_flag(
    reader: &mut Reader<'_>,
    builder: &mut ObjectBuilder,
    part: ShapeParts,
) -> Result<()> {
    builder.shape.hints.parts.set(part, reader.read_bool()?);
    Ok(())
}
