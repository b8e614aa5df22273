//! The fields of `osg::Drawable` and `osg::Geometry`, as `.osgt` and `.osgb` files store them.

use std::collections::BTreeMap;

use super::field::{FieldList, SKIP_BOOL, SKIP_OBJECT, field, optional, store};
use super::node::{NODE_MASK, STATE_SET, read_initial_box};
use super::primitive_set::read_inline_primitive_set;
use super::{ObjectBuilder, Reader};
use crate::error::Result;
use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::array::{BINDINGS, Scalar};
use crate::formats::osg::objects::geometry::ARRAYS_SKIPPED_WARNING;
use crate::formats::osg::objects::vertex_attribute::VertexAttribute;
use crate::formats::osg::stream::Bracket::{Block, Braces};

pub(super) const DRAWABLE: FieldList = &[
    STATE_SET.until(155),
    optional("InitialBound", |reader, builder| {
        builder.node.initial_bound = Some(reader.bracketed(Block, read_initial_box)?);
        Ok(())
    }),
    field("ComputeBoundingBoxCallback", SKIP_OBJECT),
    field("Shape", |reader, builder| {
        let shape = reader.read_optional_object()?;
        builder
            .shape
            .add_member(shape, &builder.place, reader.graph.import)
    }),
    field("SupportsDisplayList UseDisplayList", SKIP_BOOL),
    field("UseVertexBufferObjects", SKIP_BOOL),
    field("UpdateCallback EventCallback", SKIP_OBJECT).until(155),
    field("CullCallback DrawCallback", SKIP_OBJECT).until(155),
    NODE_MASK.since(142),
    field("CullingActive", SKIP_BOOL).since(145),
];

/// The fields of a geometry since file version 112. Each array and PrimitiveSet is stored as an
/// object of its own.
#[rustfmt::skip]
pub(super) const GEOMETRY: FieldList = &[
    field("PrimitiveSetList", |reader, builder| {
        read_primitive_sets(reader, builder, |reader| reader.read_object())
    }),
    field("VertexArray", store!(geometry.vertices, read_attribute)),
    field("NormalArray", store!(geometry.normals, read_attribute)),
    field("ColorArray", store!(geometry.colors, read_attribute)),
    field("SecondaryColorArray FogCoordArray", |reader, _| {
        let attribute = read_attribute(reader)?;
        warn_of_unused_attributes(reader, &[attribute]);
        Ok(())
    }),
    field("TexCoordArrayList", |reader, builder| {
        builder.geometry.uvs = by_texture_unit(read_attributes(reader)?);
        Ok(())
    }),
    field("VertexAttribArrayList", |reader, _| {
        let attributes = read_attributes(reader)?;
        warn_of_unused_attributes(reader, &attributes);
        Ok(())
    }),
];

/// The fields of a geometry before file version 112. Arrays and PrimitiveSets are stored *inline*,
/// without a class name.
#[rustfmt::skip]
pub(super) const INLINE_GEOMETRY: FieldList = &[
    field("PrimitiveSetList", |reader, builder| {
        read_primitive_sets(reader, builder, read_inline_primitive_set)
    }),
    optional("VertexData", store!(geometry.vertices, read_inline_attribute)),
    optional("NormalData", store!(geometry.normals, read_inline_attribute)),
    optional("ColorData", store!(geometry.colors, read_inline_attribute)),
    optional("SecondaryColorData FogCoordData", |reader, _| {
        let attribute = read_inline_attribute(reader)?;
        warn_of_unused_attributes(reader, &[attribute]);
        Ok(())
    }),
    optional("TexCoordData", |reader, builder| {
        builder.geometry.uvs = by_texture_unit(read_inline_attributes(reader)?);
        Ok(())
    }),
    optional("VertexAttribData", |reader, _| {
        let attributes = read_inline_attributes(reader)?;
        warn_of_unused_attributes(reader, &attributes);
        Ok(())
    }),
    field("FastPathHint", SKIP_BOOL),
];

/// Reads a geometry's list of PrimitiveSets, using `read_set` for each.
pub(crate) fn read_primitive_sets(
    reader: &mut Reader<'_>,
    builder: &mut ObjectBuilder,
    read_set: fn(&mut Reader<'_>) -> Result<Object>,
) -> Result<()> {
    for object in reader.read_list(Braces, read_set)? {
        if let Object::PrimitiveSet(set) = object {
            builder.geometry.primitive_sets.push(set);
        }
    }
    Ok(())
}

/// Warns that vertex attributes are discarded, unless they are all empty.
pub(crate) fn warn_of_unused_attributes(reader: &mut Reader<'_>, attributes: &[VertexAttribute]) {
    if attributes.iter().any(VertexAttribute::has_elements) {
        reader.warn(ARRAYS_SKIPPED_WARNING);
    }
}

/// Returns the non-empty UV attributes, keyed by texture unit, which is their index in `uvs`.
fn by_texture_unit(uvs: Vec<VertexAttribute>) -> BTreeMap<u32, VertexAttribute> {
    (0..)
        .zip(uvs)
        .filter(|(_, attribute)| attribute.has_elements())
        .collect()
}

fn read_attribute(reader: &mut Reader<'_>) -> Result<VertexAttribute> {
    reader
        .read_optional_object()
        .map(VertexAttribute::from_object)
}

fn read_attributes(reader: &mut Reader<'_>) -> Result<Vec<VertexAttribute>> {
    reader.read_list(Braces, |reader| {
        reader.read_object().map(VertexAttribute::from_object)
    })
}

fn read_inline_attribute(reader: &mut Reader<'_>) -> Result<VertexAttribute> {
    reader.bracketed(Block, |reader| {
        reader.stream.expect_keyword("Array")?;
        let array = reader.read_optional_inline_array()?;
        reader.stream.expect_keyword("Indices")?;
        let indices = reader.read_optional_inline_array()?;
        reader.stream.expect_keyword("Binding")?;
        let binding = reader.read_enum_or_warn(BINDINGS)?;
        reader.read_numbers_after::<1>("Normalize", Scalar::I32)?;
        Ok(VertexAttribute {
            array,
            indices,
            binding,
        })
    })
}

fn read_inline_attributes(reader: &mut Reader<'_>) -> Result<Vec<VertexAttribute>> {
    reader.read_list(Block, |reader| {
        reader.stream.expect_keyword("Data")?;
        read_inline_attribute(reader)
    })
}
