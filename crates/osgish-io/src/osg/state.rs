//! State sets, as far as they give a colour, a texture, alpha and lighting.

use std::rc::Rc;

use osgish_core::{Alpha, Lighting, Mapping, Material, Texture, Wrap};

use super::draft::{Draft, Object};
use super::field::{
    FLAG, FLOAT, FOUR_DOUBLES, Part, REFERENCE, SIGNED, STRING, SYMBOL, field, optional, pass,
};
use super::layout::Choices;
use super::reader::Reader;
use super::stream::Bracket::{Block, BlockUnlessEmpty, Braces};
use super::stream::Scalar::{F32, I32, U8, U32};
use super::stream::Symbol;
use crate::error::Result;
use crate::import::SHINE_SKIPPED;
use crate::optional::WithSome;

const WHITE: [f64; 4] = [1.0; 4];

#[derive(Clone, Copy)]
pub(super) enum StateClass {
    StateSet,
    Material,
    AlphaFunc,
    Texture,
    TexGen,
}

impl StateClass {
    pub(super) fn parts(self) -> &'static [Part] {
        match self {
            Self::StateSet => &[STATE_SET],
            Self::Material => &[STATE_ATTRIBUTE, MATERIAL],
            Self::AlphaFunc => &[STATE_ATTRIBUTE, ALPHA_FUNC],
            Self::Texture => &[STATE_ATTRIBUTE, TEXTURE],
            Self::TexGen => &[STATE_ATTRIBUTE, TEX_GEN],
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

pub(super) const STATE_ATTRIBUTE: Part = &[field("UpdateCallback EventCallback", REFERENCE)];

/// Whether the colours of vertices take the place of a material's.
pub(super) const COLOR_MODES: &Choices<bool> = &[
    ("OFF", 0x1603, false),
    ("AMBIENT_AND_DIFFUSE", 0x1602, true),
    ("DIFFUSE", 0x1201, true),
    ("AMBIENT", 0x1200, false),
    ("SPECULAR", 0x1202, false),
    ("EMISSION", 0x1600, false),
];

const MATERIAL: Part = &[
    field("ColorMode", |r, d| {
        r.choice(COLOR_MODES).map(|on| d.state.takes_colors = on)
    }),
    optional("Ambient", |r, _| front::<4>(r).map(drop)),
    optional("Diffuse", |r, d| {
        front(r).map(|color| d.state.diffuse = Some(color))
    }),
    optional("Specular Emission", |r, _| {
        front(r).map(|color| skip_shine(r, color))
    }),
    optional("Shininess", |r, _| front::<1>(r).map(drop)),
];

const ALPHA_FUNC: Part = &[
    field("Function", |r, d| {
        let function = r.stream.symbol()?;
        d.state.cuts_out = function.is("GEQUAL", 0x206) || function.is("GREATER", 0x204);
        Ok(())
    }),
    field("ReferenceValue", |r, d| {
        r.stream.number(F32).map(|it| d.state.cutoff = Some(it))
    }),
];

const TEX_GEN: Part = &[
    field("Mode", |r, d| {
        let is_sphere = r.stream.symbol()?.is("SPHERE_MAP", 0x2402);
        d.state.mapping = is_sphere.then_some(Mapping::Sphere);
        Ok(())
    }),
    optional("PlaneS PlaneT PlaneR PlaneQ", FOUR_DOUBLES),
];

pub(super) const WRAPS: &Choices<Wrap> = &[
    ("REPEAT", 0x2901, Wrap::Repeat),
    ("CLAMP_TO_EDGE", 0x812F, Wrap::Clamp),
    ("CLAMP", 0x2900, Wrap::Clamp),
    ("CLAMP_TO_BORDER", 0x812D, Wrap::Clamp),
    ("MIRROR", 0x8370, Wrap::Mirror),
    ("MIRRORED_REPEAT", 0x8370, Wrap::Mirror),
];

const TEXTURE: Part = &[
    optional("WRAP_S", |r, d| {
        r.choice(WRAPS).map(|wrap| d.state.wrap[0] = Some(wrap))
    }),
    optional("WRAP_T", |r, d| {
        r.choice(WRAPS).map(|wrap| d.state.wrap[1] = Some(wrap))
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
            d.state.texture = r.within(Braces, Reader::image)?;
        }
        Ok(())
    }),
    field("TextureWidth TextureHeight", SIGNED),
];

/// The OpenGL switches that matter to us.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Lighting,
    Blend,
    AlphaTest,
}

pub(super) const GL_MODES: &Choices<Mode> = &[
    ("GL_LIGHTING", 0x0B50, Mode::Lighting),
    ("GL_BLEND", 0x0BE2, Mode::Blend),
    ("GL_ALPHA_TEST", 0x0BC0, Mode::AlphaTest),
];

/// What a state attribute says.
#[derive(Clone)]
pub(super) enum Setting {
    /// `None` leaves the colour to the vertices.
    Color(Option<[f64; 4]>),
    Cutoff(f64),
    Texture(Texture),
    /// `None` is one that we lack.
    Mapping(Option<Mapping>),
}

/// What a state set says.
#[derive(Clone, Default)]
pub(super) struct Look {
    pub(super) material: Material,
    has_own_color: bool,
}

impl Look {
    pub(super) fn ignores_colors(&self) -> bool {
        self.has_own_color
    }

    /// Takes the one colour of a whole drawable, unless OSG would not show it.
    pub(super) fn tint(&mut self, color: [f64; 4]) {
        if color != WHITE && !self.has_own_color {
            self.material = self.material.clone().with_color(color);
        }
    }
}

#[derive(Default)]
pub(super) struct StateDraft {
    /// By [`Mode`].
    modes: [Option<bool>; 3],
    pub(super) diffuse: Option<[f64; 4]>,
    takes_colors: bool,
    cuts_out: bool,
    cutoff: Option<f64>,
    pub(super) texture: Option<Texture>,
    has_skipped_texture: bool,
    mapping: Option<Mapping>,
    wrap: [Option<Wrap>; 2],
}

impl StateDraft {
    /// Takes an attribute into a state set.
    pub(super) fn add(&mut self, reader: &mut Reader<'_>, setting: Setting) {
        match setting {
            Setting::Color(color) => (self.diffuse, self.takes_colors) = (color, color.is_none()),
            Setting::Cutoff(cutoff) => self.cutoff = Some(cutoff),
            Setting::Texture(texture) if self.texture.is_none() => self.texture = Some(texture),
            Setting::Texture(_) => {
                self.has_skipped_texture = true;
                reader.warn("of several textures, all but the first are skipped");
            }
            // It follows its own texture.
            Setting::Mapping(_) if self.has_skipped_texture => {}
            Setting::Mapping(None) => reader.warn("generated UVs are skipped, but for sphere maps"),
            Setting::Mapping(mapping) => self.mapping = mapping,
        }
    }

    /// Reads a switch and its state.
    pub(super) fn read_mode(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let symbol = reader.stream.symbol()?;
        let mode = GL_MODES.iter().find(|mode| symbol.is(mode.0, mode.1));
        if let (Some(&(.., mode)), on) = (mode, is_on(reader)?) {
            self.modes[mode as usize] = on;
        }
        Ok(())
    }

    pub(super) fn finish(self, class: StateClass) -> Object {
        let setting = match class {
            StateClass::StateSet => return Object::State(Rc::new(self.look())),
            StateClass::Material => {
                let diffuse = self.diffuse.unwrap_or([0.8, 0.8, 0.8, 1.0]);
                Some(Setting::Color((!self.takes_colors).then_some(diffuse)))
            }
            StateClass::AlphaFunc => self
                .cuts_out
                .then(|| Setting::Cutoff(self.cutoff.unwrap_or(1.0))),
            StateClass::TexGen => Some(Setting::Mapping(self.mapping)),
            StateClass::Texture => {
                let wrap = self.wrap.map(|wrap| wrap.unwrap_or(Wrap::Clamp));
                self.texture
                    .map(|texture| Setting::Texture(texture.with_wrap(wrap)))
            }
        };
        setting.map_or(Object::Nothing, Object::Attribute)
    }

    fn look(self) -> Look {
        let [is_lit, blends, tests] = self.modes;
        let alpha = match (self.cutoff.filter(|_| tests == Some(true)), blends) {
            (Some(cutoff), _) => Some(Alpha::Cutout(cutoff)),
            (None, blends) => blends.map(|on| if on { Alpha::Blend } else { Alpha::Opaque }),
        };
        let lighting = is_lit.map(|on| if on { Lighting::Lit } else { Lighting::Unlit });
        let color = self.diffuse.or(self.takes_colors.then_some(WHITE));
        Look {
            material: Material::new()
                .with_some(color, Material::with_color)
                .with_some(self.texture, Material::with_texture)
                .with_some(self.mapping, Material::with_mapping)
                .with_some(alpha, Material::with_alpha)
                .with_some(lighting, Material::with_lighting),
            // With no lighting, OpenGL shows the vertices' colours whatever the material.
            has_own_color: self.diffuse.is_some() && is_lit != Some(false),
        }
    }
}

fn modes(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    reader
        .list(BlockUnlessEmpty, |r| draft.state.read_mode(r))
        .map(drop)
}

fn attributes(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    let attribute = |reader: &mut Reader<'_>| {
        if let Object::Attribute(setting) = reader.object()? {
            draft.state.add(reader, setting);
        }
        value(reader)
    };
    reader.list(BlockUnlessEmpty, attribute).map(drop)
}

fn for_each_unit(
    reader: &mut Reader<'_>,
    draft: &mut Draft,
    read: fn(&mut Reader<'_>, &mut Draft) -> Result<()>,
) -> Result<()> {
    let unit = |r: &mut Reader<'_>| r.stream.keyword("Data").and_then(|()| read(r, draft));
    reader.list(Block, unit).map(drop)
}

fn value(reader: &mut Reader<'_>) -> Result<()> {
    reader.stream.keyword("Value")?;
    is_on(reader).map(drop)
}

/// `None` for a state that is inherited.
fn is_on(reader: &mut Reader<'_>) -> Result<Option<bool>> {
    let symbol = reader.stream.symbol()?;
    let [on, overrides, inherits] =
        [("ON", 1), ("OVERRIDE", 2), ("INHERIT", 8)].map(|(name, bit)| match symbol {
            Symbol::Value(bits) => bits & bit != 0,
            Symbol::Name(names) => {
                (names.split(|byte| b"|_".contains(byte))).any(|it| it == name.as_bytes())
            }
        });
    if overrides {
        reader.warn("state that overrides what is below it is read as if it did not");
    }
    Ok((!inherits).then_some(on))
}

pub(super) fn skip_shine(reader: &mut Reader<'_>, [color @ .., _]: [f64; 4]) {
    if color != [0.0; 3] {
        reader.warn(SHINE_SKIPPED);
    }
}

/// The value for the front of a surface, of two.
fn front<const N: usize>(reader: &mut Reader<'_>) -> Result<[f64; N]> {
    reader.stream.boolean()?;
    let front = reader.named("Front", F32)?;
    reader.named::<N>("Back", F32).map(|_| front)
}
