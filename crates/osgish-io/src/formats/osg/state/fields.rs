//! The fields of state sets and of the attributes that are kept.

use osgish_core::internal::{ColorMode, Priority, Winding};
use osgish_core::{Culling, Mapping, TextureMode, Wrap};

use crate::error::Result;
use crate::formats::osg::draft::{Draft, Object};
use crate::formats::osg::field::{
    FLAG, FLOAT, FOUR_DOUBLES, Part, REFERENCE, SIGNED, STRING, SYMBOL, field, optional, pass,
};
use crate::formats::osg::layout::EnumTable;
use crate::formats::osg::reader::Reader;
use crate::formats::osg::stream::Bracket::{Block, BlockUnlessEmpty, Braces};
use crate::formats::osg::stream::Scalar::{F32, I32, U8, U32};
use crate::formats::osg::stream::Symbol;
use crate::import::SPECULAR_SKIPPED_WARNING;

#[derive(Clone, Copy)]
pub(crate) enum StateClass {
    StateSet,
    Material,
    AlphaFunc,
    Texture,
    TexGen,
    TexEnv,
    CullFace,
    FrontFace,
}

impl StateClass {
    pub(crate) fn parts(self) -> &'static [Part] {
        match self {
            Self::StateSet => &[STATE_SET],
            Self::Material => &[STATE_ATTRIBUTE, MATERIAL],
            Self::AlphaFunc => &[STATE_ATTRIBUTE, ALPHA_FUNC],
            Self::Texture => &[STATE_ATTRIBUTE, TEXTURE],
            Self::TexGen => &[STATE_ATTRIBUTE, TEX_GEN],
            Self::TexEnv => &[STATE_ATTRIBUTE, TEX_ENV],
            Self::CullFace => &[STATE_ATTRIBUTE, CULL_FACE],
            Self::FrontFace => &[STATE_ATTRIBUTE, FRONT_FACE],
        }
    }
}

const STATE_SET: Part = &[
    optional("ModeList", modes),
    optional("AttributeList", attributes),
    optional("TextureModeList", |r, d| for_each_unit(r, d, modes)),
    optional("TextureAttributeList", |r, d| {
        for_each_unit(r, d, attributes)
    }),
    optional("UniformList", |r, _| {
        r.list(Block, |r| r.object().and_then(|_| value(r)))
            .map(drop)
    }),
    field("RenderingHint", SIGNED),
    field("RenderBinMode", SYMBOL),
    field("BinNumber", SIGNED),
    field("BinName", STRING),
    field("NestRenderBins", FLAG),
    field("UpdateCallback EventCallback", REFERENCE),
    optional("DefineList", |r, d| {
        let define = |r: &mut Reader<'_>| {
            STRING(r, d)
                .and_then(|()| STRING(r, d))
                .and_then(|()| value(r))
        };
        r.list(Block, define).map(drop)
    })
    .since(151),
];

pub(crate) const STATE_ATTRIBUTE: Part = &[field("UpdateCallback EventCallback", REFERENCE)];

/// Only the diffuse colour is drawn, so colours that replace the emission are shown in its place.
pub(crate) const COLOR_MODES: &EnumTable<ColorMode> = &[
    ("OFF", 0x1603, ColorMode::Off),
    ("AMBIENT_AND_DIFFUSE", 0x1602, ColorMode::Tracking),
    ("DIFFUSE", 0x1201, ColorMode::Tracking),
    ("EMISSION", 0x1600, ColorMode::Tracking),
    ("AMBIENT", 0x1200, ColorMode::Off),
    ("SPECULAR", 0x1202, ColorMode::Off),
];

const MATERIAL: Part = &[
    field("ColorMode", |r, d| {
        r.setting(COLOR_MODES, |mode| d.attribute.color_mode = Some(mode))
    }),
    optional("Ambient", |r, _| front::<4>(r).map(drop)),
    optional("Diffuse", |r, d| {
        front(r).map(|color| d.attribute.diffuse = Some(color))
    }),
    optional("Specular Emission", |r, _| {
        front(r).map(|color| skip_shine(r, color))
    }),
    optional("Shininess", |r, _| front::<1>(r).map(drop)),
];

const ALPHA_FUNC: Part = &[
    field("Function", |r, d| {
        let function = r.stream.symbol()?;
        d.attribute.cuts_out = function.is("GEQUAL", 0x206) || function.is("GREATER", 0x204);
        Ok(())
    }),
    field("ReferenceValue", |r, d| {
        r.stream.number(F32).map(|it| d.attribute.cutoff = Some(it))
    }),
];

const TEX_GEN: Part = &[
    field("Mode", |r, d| {
        let is_sphere = r.stream.symbol()?.is("SPHERE_MAP", 0x2402);
        d.attribute.mapping = is_sphere.then_some(Mapping::Sphere);
        Ok(())
    }),
    optional("PlaneS PlaneT PlaneR PlaneQ", FOUR_DOUBLES),
];

pub(crate) const TEXTURE_MODES: &EnumTable<TextureMode> = &[
    ("MODULATE", 0x2100, TextureMode::Modulate),
    ("DECAL", 0x2101, TextureMode::Decal),
    ("REPLACE", 0x1E01, TextureMode::Replace),
    ("BLEND", 0x0BE2, TextureMode::Blend([0.0; 3])),
    ("ADD", 0x0104, TextureMode::Add),
];

const TEX_ENV: Part = &[
    field("Mode", |r, d| {
        r.setting(TEXTURE_MODES, |mode| d.attribute.texture_mode = mode)
    }),
    field("Color", |r, d| {
        r.numbers(F32).map(|color| d.attribute.blend_color = color)
    }),
];

pub(crate) const CULLED_FACES: &EnumTable<Culling> = &[
    ("BACK", 0x405, Culling::Back),
    ("FRONT", 0x404, Culling::Front),
    ("FRONT_AND_BACK", 0x408, Culling::Both),
];

const CULL_FACE: Part = &[field("Mode", |r, d| {
    r.setting(CULLED_FACES, |faces| d.attribute.culled_faces = Some(faces))
})];

pub(crate) const WINDINGS: &EnumTable<Winding> = &[
    ("COUNTER_CLOCKWISE", 0x901, Winding::CounterClockwise),
    ("CLOCKWISE", 0x900, Winding::Clockwise),
];

const FRONT_FACE: Part = &[field("Mode", |r, d| {
    r.setting(WINDINGS, |winding| d.attribute.front_face = Some(winding))
})];

pub(crate) const WRAP_MODES: &EnumTable<Wrap> = &[
    ("REPEAT", 0x2901, Wrap::Repeat),
    ("CLAMP_TO_EDGE", 0x812F, Wrap::Clamp),
    ("CLAMP", 0x2900, Wrap::Clamp),
    ("CLAMP_TO_BORDER", 0x812D, Wrap::Clamp),
    ("MIRROR", 0x8370, Wrap::Mirror),
    ("MIRRORED_REPEAT", 0x8370, Wrap::Mirror),
];

const TEXTURE: Part = &[
    optional("WRAP_S", |r, d| {
        r.setting(WRAP_MODES, |wrap| d.attribute.wrap[0] = Some(wrap))
    }),
    optional("WRAP_T", |r, d| {
        r.setting(WRAP_MODES, |wrap| d.attribute.wrap[1] = Some(wrap))
    }),
    optional("WRAP_R MIN_FILTER MAG_FILTER", SYMBOL),
    field("MaxAnisotropy", FLOAT),
    field("UseHardwareMipMapGeneration UnRefImageDataAfterApply", FLAG),
    field("ClientStorageHint ResizeNonPowerOfTwoHint", FLAG),
    field("BorderColor", FOUR_DOUBLES),
    field("BorderWidth", SIGNED),
    field("InternalFormatMode", SYMBOL),
    optional("InternalFormat SourceFormat SourceType", SYMBOL),
    field("ShadowComparison", FLAG),
    field("ShadowCompareFunc ShadowTextureMode", SYMBOL),
    field("ShadowAmbient", FLOAT),
    optional("ImageAttachment", |r, _| {
        pass(r, &[U32, I32, U8, I32, U32, U32])
    })
    .since(95)
    .until(153),
    optional("Swizzle", STRING).since(98),
    field("MinLOD MaxLOD LODBias", FLOAT).since(155),
    field("Image", |r, d| {
        if r.stream.boolean()? {
            d.attribute.texture = r.within(Braces, Reader::image)?;
        }
        Ok(())
    }),
    field("TextureWidth TextureHeight", SIGNED),
];

/// The OpenGL switches that are kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum GlMode {
    Lighting,
    Blend,
    AlphaTest,
    CullFace,
    Texture,
    GenerateS,
    GenerateT,
}

pub(crate) const GL_MODES: &EnumTable<GlMode> = &[
    ("GL_LIGHTING", 0x0B50, GlMode::Lighting),
    ("GL_BLEND", 0x0BE2, GlMode::Blend),
    ("GL_ALPHA_TEST", 0x0BC0, GlMode::AlphaTest),
    ("GL_CULL_FACE", 0x0B44, GlMode::CullFace),
    ("GL_TEXTURE_2D", 0x0DE1, GlMode::Texture),
    ("GL_TEXTURE_GEN_S", 0x0C60, GlMode::GenerateS),
    ("GL_TEXTURE_GEN_T", 0x0C61, GlMode::GenerateT),
];

/// Reads a switch and its state into a state set.
pub(crate) fn mode(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    let mode = reader.look_up(GL_MODES)?;
    let bits = StateBits::read(reader)?;
    if let Ok(mode) = mode
        && !bits.inherits
    {
        draft
            .state
            .set_mode(mode, bits.priority.setting(bits.is_on));
    }
    Ok(())
}

fn modes(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    reader
        .list(BlockUnlessEmpty, |reader| mode(reader, draft))
        .map(drop)
}

fn attributes(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    let attribute = |reader: &mut Reader<'_>| {
        let object = reader.object()?;
        // An attribute applies even if its value says `OFF`.
        let bits = value(reader)?;
        if let Object::Attribute(attribute) = object {
            draft.state.add(attribute, bits.priority);
        }
        Ok(())
    };
    reader.list(BlockUnlessEmpty, attribute).map(drop)
}

fn for_each_unit(
    reader: &mut Reader<'_>,
    draft: &mut Draft,
    read: fn(&mut Reader<'_>, &mut Draft) -> Result<()>,
) -> Result<()> {
    let unit = |reader: &mut Reader<'_>| {
        reader.stream.keyword("Data")?;
        read(reader, draft)?;
        draft.state.unit += 1;
        Ok(())
    };
    reader.list(Block, unit)?;
    draft.state.unit = 0;
    Ok(())
}

fn value(reader: &mut Reader<'_>) -> Result<StateBits> {
    reader.stream.keyword("Value")?;
    StateBits::read(reader)
}

/// The value that goes with each mode and attribute of a state set.
struct StateBits {
    is_on: bool,
    inherits: bool,
    priority: Priority,
}

impl StateBits {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let symbol = reader.stream.symbol()?;
        let has = |name: &str, bit: i32| match symbol {
            Symbol::Value(bits) => bits & bit != 0,
            // Old files join the names with an underscore.
            Symbol::Name(names) => names
                .split(|byte| b"|_".contains(byte))
                .any(|part| part == name.as_bytes()),
        };
        Ok(Self {
            is_on: has("ON", 1),
            inherits: has("INHERIT", 8),
            priority: Priority {
                overrides: has("OVERRIDE", 2),
                is_protected: has("PROTECTED", 4),
            },
        })
    }
}

pub(crate) fn skip_shine(reader: &mut Reader<'_>, [color @ .., _]: [f64; 4]) {
    if color != [0.0; 3] {
        reader.warn(SPECULAR_SKIPPED_WARNING);
    }
}

/// The value for the front of a surface, of two.
fn front<const N: usize>(reader: &mut Reader<'_>) -> Result<[f64; N]> {
    reader.stream.boolean()?;
    let front = reader.named("Front", F32)?;
    reader.named::<N>("Back", F32).map(|_| front)
}
