//! The keywords of a `Geometry` in `.osg`, and the arrays that follow them. In the table below,
//! several names separated by spaces are alternative keywords.

use super::read_label;
use crate::error::Result;
use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::array::{ARRAY_TYPES, ArrayType, BINDINGS, OsgArray};
use crate::formats::osg::objects::vertex_attribute::VertexAttribute;
use crate::formats::osg::serializer::field::{FieldList, field, store, store_enum};
use crate::formats::osg::serializer::geometry::{read_primitive_sets, warn_of_unused_attributes};
use crate::formats::osg::serializer::primitive_set::read_inline_primitive_set;
use crate::formats::osg::serializer::sharing::Lookup;
use crate::formats::osg::serializer::{ObjectBuilder, Reader};
use crate::formats::osg::stream::Bracket::Block;

#[rustfmt::skip]
pub(super) const GEOMETRY: FieldList = &[
    field("PrimitiveSets Primitives", |reader, builder| {
        read_primitive_sets(reader, builder, read_inline_primitive_set)
    }),
    field("VertexArray", store!(geometry.vertices.array, read_array)),
    field("VertexIndices", store!(geometry.vertices.indices, read_array)),
    field("NormalArray", store!(geometry.normals.array, read_array)),
    field("NormalIndices", store!(geometry.normals.indices, read_array)),
    field("NormalBinding", store_enum!(geometry.normals.binding, BINDINGS)),
    field("ColorArray", store!(geometry.colors.array, read_array)),
    field("ColorIndices", store!(geometry.colors.indices, read_array)),
    field("ColorBinding", store_enum!(geometry.colors.binding, BINDINGS)),
    field("TexCoordArray", read_uvs),
    field("TexCoordIndices", read_uv_indices),
    field("VertexAttribArray VertexAttribIndices", |reader, builder| {
        read_optional_index(reader)?;
        skip_array(reader, builder)
    }),
    field("SecondaryColorArray SecondaryColorIndices", skip_array),
    field("FogCoordArray FogCoordIndices", skip_array),
];

/// Reads the index of a texture unit, a vertex attribute or a layer, which defaults to 0.
pub(super) fn read_optional_index(reader: &mut Reader<'_>) -> Result<u32> {
    if reader.is_digit_next()? {
        reader.read_u32()
    } else {
        Ok(0)
    }
}

fn read_uvs(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    let unit = read_optional_index(reader)?;
    let uvs = read_attribute(reader)?;
    if uvs.has_elements() {
        builder.geometry.uvs.insert(unit, uvs);
    }
    Ok(())
}

fn read_uv_indices(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    let unit = read_optional_index(reader)?;
    let indices = read_array(reader)?;
    if let Some(uvs) = builder.geometry.uvs.get_mut(&unit) {
        uvs.indices = indices;
    }
    Ok(())
}

fn skip_array(reader: &mut Reader<'_>, _: &mut ObjectBuilder) -> Result<()> {
    let attribute = read_attribute(reader)?;
    warn_of_unused_attributes(reader, &[attribute]);
    Ok(())
}

fn read_attribute(reader: &mut Reader<'_>) -> Result<VertexAttribute> {
    Ok(VertexAttribute {
        array: read_array(reader)?,
        ..VertexAttribute::default()
    })
}

/// Reads an array, or the keyword `Use` and the label of an array that is defined elsewhere.
fn read_array(reader: &mut Reader<'_>) -> Result<Option<OsgArray>> {
    if !reader.accept_keyword("Use")? {
        return read_array_definition(reader).map(Object::into_array);
    }

    let label = read_label(reader)?;
    let object = match reader.look_up_reference(label)? {
        Lookup::Found(object) => object,
        Lookup::Unread(definition) => {
            let result = read_array_definition(reader);
            reader.end_definition(definition, result)?
        }
    };
    Ok(object.into_array())
}

/// Reads an array's optional label, its optional type and its elements.
fn read_array_definition(reader: &mut Reader<'_>) -> Result<Object> {
    let label = if reader.accept_keyword("UniqueID")? {
        Some(read_label(reader)?)
    } else {
        None
    };
    let array_type = match reader.stream.peek()? {
        // The earliest files do not name the type.
        [b'0'..=b'9' | b'{', ..] => ArrayType::VEC3,
        name if ArrayType::from_name(&String::from_utf8_lossy(name)).is_some() => {
            reader.read_enum(ARRAY_TYPES)?
        }
        // If `.osg` cannot express an array's type, OSG writes the field's keyword, such as
        // `ColorArray`, but leaves out the array.
        _ => {
            reader.warn("an array of an unknown type is skipped");
            return Ok(Object::Null);
        }
    };

    let elements = reader.read_elements(array_type, Block)?;
    let array = Object::Array(OsgArray::per_vertex(array_type, elements));
    if let Some(label) = label {
        reader.define(label, &array);
    }
    Ok(array)
}
