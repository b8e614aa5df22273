//! The fields of StateSets, and of the StateAttributes that osgish supports.

use osgish_core::internal::Priority;

use super::field::{
    FieldList, ReadField, SKIP_BOOL, SKIP_ENUM, SKIP_F32, SKIP_I32, SKIP_OBJECT, SKIP_STRING,
    SKIP_VEC4D, field, optional, store, store_enum,
};
use super::image::read_image;
use super::{ObjectBuilder, Reader};
use crate::error::Result;
use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::array::Scalar::{F32, I32, U8, U32};
use crate::formats::osg::objects::state::{
    COLOR_MODES, CULLED_FACES, GL_MODES, TEXTURE_MODES, WINDINGS, WRAP_MODES,
};
use crate::formats::osg::stream::Bracket::{Block, BlockUnlessEmpty};
use crate::formats::osg::stream::Symbol;
use crate::import::SPECULAR_SKIPPED_WARNING;

const GL_GREATER: i32 = 0x0204;
const GL_GEQUAL: i32 = 0x0206;
const GL_SPHERE_MAP: i32 = 0x2402;

pub(super) const STATE_SET: FieldList = &[
    optional("ModeList", read_modes),
    optional("AttributeList", read_attributes),
    optional("TextureModeList", |reader, builder| {
        read_each_unit(reader, builder, read_modes)
    }),
    optional("TextureAttributeList", |reader, builder| {
        read_each_unit(reader, builder, read_attributes)
    }),
    optional("UniformList", skip_uniforms),
    field("RenderingHint", SKIP_I32),
    field("RenderBinMode", SKIP_ENUM),
    field("BinNumber", SKIP_I32),
    field("BinName", SKIP_STRING),
    field("NestRenderBins", SKIP_BOOL),
    field("UpdateCallback EventCallback", SKIP_OBJECT),
    optional("DefineList", skip_shader_defines).since(151),
];

pub(super) const STATE_ATTRIBUTE: FieldList = &[field("UpdateCallback EventCallback", SKIP_OBJECT)];

#[rustfmt::skip]
pub(super) const MATERIAL: FieldList = &[
    field("ColorMode", store_enum!(attribute.color_mode, COLOR_MODES)),
    optional("Ambient", |reader, _| read_front_value::<4>(reader).map(drop)),
    optional("Diffuse", store!(attribute.diffuse, read_front_value::<4>)),
    optional("Specular Emission", |reader, _| {
        let color = read_front_value(reader)?;
        warn_unless_black(reader, color);
        Ok(())
    }),
    optional("Shininess", |reader, _| read_front_value::<1>(reader).map(drop)),
];

#[rustfmt::skip]
pub(super) const ALPHA_FUNC: FieldList = &[
    field("Function", |reader, builder| {
        let function = reader.stream.read_symbol()?;
        builder.attribute.is_cutout =
            function.matches("GEQUAL", GL_GEQUAL) || function.matches("GREATER", GL_GREATER);
        Ok(())
    }),
    field("ReferenceValue", store!(attribute.alpha_cutoff, Reader::read_f32)),
];

pub(super) const TEX_GEN: FieldList = &[
    field("Mode", |reader, builder| {
        let mode = reader.stream.read_symbol()?;
        builder.attribute.is_sphere_map = mode.matches("SPHERE_MAP", GL_SPHERE_MAP);
        Ok(())
    }),
    optional("PlaneS PlaneT PlaneR PlaneQ", SKIP_VEC4D),
];

pub(super) const TEX_ENV: FieldList = &[
    field("Mode", store_enum!(attribute.texture_mode, TEXTURE_MODES)),
    field("Color", store!(attribute.blend_color, Reader::read_vec4f)),
];

#[rustfmt::skip]
pub(super) const CULL_FACE: FieldList = &[
    field("Mode", store_enum!(attribute.culled_faces, CULLED_FACES)),
];

pub(super) const FRONT_FACE: FieldList =
    &[field("Mode", store_enum!(attribute.front_face, WINDINGS))];

/// The fields of `osg::Texture`, followed by those of `osg::Texture2D`.
#[rustfmt::skip]
pub(super) const TEXTURE_2D: FieldList = &[
    optional("WRAP_S", store_enum!(attribute.wrap_s, WRAP_MODES)),
    optional("WRAP_T", store_enum!(attribute.wrap_t, WRAP_MODES)),
    optional("WRAP_R MIN_FILTER MAG_FILTER", SKIP_ENUM),
    field("MaxAnisotropy", SKIP_F32),
    field("UseHardwareMipMapGeneration UnRefImageDataAfterApply", SKIP_BOOL),
    field("ClientStorageHint ResizeNonPowerOfTwoHint", SKIP_BOOL),
    field("BorderColor", SKIP_VEC4D),
    field("BorderWidth", SKIP_I32),
    field("InternalFormatMode", SKIP_ENUM),
    optional("InternalFormat SourceFormat SourceType", SKIP_ENUM),
    field("ShadowComparison", SKIP_BOOL),
    field("ShadowCompareFunc ShadowTextureMode", SKIP_ENUM),
    field("ShadowAmbient", SKIP_F32),
    optional("ImageAttachment", |reader, _| reader.skip_numbers(&[U32, I32, U8, I32, U32, U32]))
        .since(95)
        .until(153),
    optional("Swizzle", SKIP_STRING).since(98),
    field("MinLOD MaxLOD LODBias", SKIP_F32).since(155),
    field("Image", |reader, builder| {
        if reader.read_bool()? {
            builder.attribute.texture = read_image(reader)?;
        }
        Ok(())
    }),
    field("TextureWidth TextureHeight", SKIP_I32),
];

/// Reads one OpenGL mode and its value into a StateSet. An unsupported mode is skipped without a
/// warning.
pub(crate) fn read_mode(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    let mode = reader.try_read_enum(GL_MODES)?;
    let flags = StateFlags::read(reader)?;
    if let Ok(mode) = mode
        && !flags.inherits
    {
        builder
            .state_set
            .set_mode(mode, flags.priority.setting(flags.is_on));
    }
    Ok(())
}

fn read_modes(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    reader.for_each_item(BlockUnlessEmpty, |reader| read_mode(reader, builder))
}

fn read_attributes(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    reader.for_each_item(BlockUnlessEmpty, |reader| {
        let object = reader.read_object()?;
        // As in OSG, an attribute applies even if the flags that follow it say `OFF`.
        let flags = StateFlags::read_after_keyword(reader)?;
        if let Object::StateAttribute(attribute) = object {
            builder.state_set.add_attribute(attribute, flags.priority);
        }
        Ok(())
    })
}

/// Reads a list with one item for each texture unit, starting at unit 0.
fn read_each_unit(
    reader: &mut Reader<'_>,
    builder: &mut ObjectBuilder,
    read_unit: ReadField,
) -> Result<()> {
    reader.for_each_item(Block, |reader| {
        reader.stream.expect_keyword("Data")?;
        read_unit(reader, builder)?;
        builder.state_set.current_unit += 1;
        Ok(())
    })?;
    builder.state_set.current_unit = 0;
    Ok(())
}

fn skip_uniforms(reader: &mut Reader<'_>, _: &mut ObjectBuilder) -> Result<()> {
    reader.for_each_item(Block, |reader| {
        reader.read_object()?;
        StateFlags::read_after_keyword(reader)?;
        Ok(())
    })
}

fn skip_shader_defines(reader: &mut Reader<'_>, _: &mut ObjectBuilder) -> Result<()> {
    reader.for_each_item(Block, |reader| {
        let _name = reader.stream.read_bytes()?;
        let _replacement = reader.stream.read_bytes()?;
        StateFlags::read_after_keyword(reader)?;
        Ok(())
    })
}

/// Reads a material property for the front and back faces, and returns the front's value.
fn read_front_value<const N: usize>(reader: &mut Reader<'_>) -> Result<[f64; N]> {
    let _is_same_on_both_faces = reader.read_bool()?;
    let front = reader.read_numbers_after("Front", F32)?;
    reader.read_numbers_after::<N>("Back", F32)?;
    Ok(front)
}

/// Warns that a specular or emissive colour is discarded, unless the colour is black.
pub(crate) fn warn_unless_black(reader: &mut Reader<'_>, [rgb @ .., _]: [f64; 4]) {
    if rgb != [0.0; 3] {
        reader.warn(SPECULAR_SKIPPED_WARNING);
    }
}

/// The flags that a StateSet stores with each mode and attribute: OSG's `StateAttribute::Values`.
struct StateFlags {
    is_on: bool,
    inherits: bool,
    priority: Priority,
}

impl StateFlags {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let symbol = reader.stream.read_symbol()?;
        let has_flag = |name: &str, bit: i32| match symbol {
            Symbol::Number(bits) => bits & bit != 0,
            // The names are joined by `|`, or by `_` in old files.
            Symbol::Name(names) => names
                .split(|byte| b"|_".contains(byte))
                .any(|flag| flag == name.as_bytes()),
        };
        Ok(Self {
            is_on: has_flag("ON", 1),
            inherits: has_flag("INHERIT", 8),
            priority: Priority {
                overrides: has_flag("OVERRIDE", 2),
                is_protected: has_flag("PROTECTED", 4),
            },
        })
    }

    fn read_after_keyword(reader: &mut Reader<'_>) -> Result<Self> {
        reader.stream.expect_keyword("Value")?;
        Self::read(reader)
    }
}
