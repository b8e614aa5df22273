//! Builds OSG's `StateAttribute` objects. Only the classes that affect osgish's `Material` are
//! built. Unlike `osg::Material`, osgish's `Material` also covers state such as textures and face
//! culling.

use osgish_core::internal::{Color, ColorMode, Winding};
use osgish_core::{Culling, Mapping, Texture, TextureMode, Wrap};

use crate::Place;
use crate::formats::osg::objects::EnumTable;
use crate::import::Import;

/// OpenGL's default diffuse colour.
const DEFAULT_DIFFUSE: [f64; 4] = [0.8, 0.8, 0.8, 1.0];

/// `osg::Material::ColorMode`: which of the material's colours is replaced by the vertex colours.
///
/// osgish draws only the diffuse colour, so `EMISSION` is treated as `DIFFUSE` to keep the vertex
/// colours visible.
pub(crate) const COLOR_MODES: &EnumTable<ColorMode> = &[
    ("OFF", 0x1603, ColorMode::Off),
    ("AMBIENT_AND_DIFFUSE", 0x1602, ColorMode::Tracking),
    ("DIFFUSE", 0x1201, ColorMode::Tracking),
    ("EMISSION", 0x1600, ColorMode::Tracking),
    ("AMBIENT", 0x1200, ColorMode::Off),
    ("SPECULAR", 0x1202, ColorMode::Off),
];

/// `osg::TexEnv::Mode`. The colour in `Blend` is a placeholder, because the file stores the real
/// colour in a separate field.
pub(crate) const TEXTURE_MODES: &EnumTable<TextureMode> = &[
    ("MODULATE", 0x2100, TextureMode::Modulate),
    ("DECAL", 0x2101, TextureMode::Decal),
    ("REPLACE", 0x1E01, TextureMode::Replace),
    ("BLEND", 0x0BE2, TextureMode::Blend([0.0; 3])),
    ("ADD", 0x0104, TextureMode::Add),
];

/// `osg::CullFace::Mode`.
pub(crate) const CULLED_FACES: &EnumTable<Culling> = &[
    ("BACK", 0x405, Culling::Back),
    ("FRONT", 0x404, Culling::Front),
    ("FRONT_AND_BACK", 0x408, Culling::Both),
];

/// `osg::FrontFace::Mode`.
pub(crate) const WINDINGS: &EnumTable<Winding> = &[
    ("COUNTER_CLOCKWISE", 0x901, Winding::CounterClockwise),
    ("CLOCKWISE", 0x900, Winding::Clockwise),
];

/// `osg::Texture::WrapMode`.
pub(crate) const WRAP_MODES: &EnumTable<Wrap> = &[
    ("REPEAT", 0x2901, Wrap::Repeat),
    ("CLAMP_TO_EDGE", 0x812F, Wrap::Clamp),
    ("CLAMP", 0x2900, Wrap::Clamp),
    ("CLAMP_TO_BORDER", 0x812D, Wrap::Clamp),
    ("MIRROR", 0x8370, Wrap::Mirror),
    ("MIRRORED_REPEAT", 0x8370, Wrap::Mirror),
];

/// The subclasses of `osg::StateAttribute` that osgish uses.
#[derive(Clone, Copy)]
pub(crate) enum StateAttributeClass {
    Material,
    AlphaFunc,
    Texture,
    TexGen,
    TexEnv,
    CullFace,
    FrontFace,
}

/// A finished StateAttribute.
#[derive(Clone)]
pub(crate) enum StateAttribute {
    Material(Color),
    AlphaFunc { cutoff: f64 },
    Texture(Texture),
    TexGen(Mapping),
    TexEnv(TextureMode),
    CullFace(Culling),
    FrontFace(Winding),
}

/// The fields of a StateAttribute of any class. A field that is `None` takes OSG's default.
#[derive(Default)]
pub(crate) struct StateAttributeBuilder {
    pub(crate) diffuse: Option<[f64; 4]>,
    pub(crate) color_mode: Option<ColorMode>,
    /// Whether an `AlphaFunc` discards the fragments whose alpha is below its cutoff. An
    /// `AlphaFunc` that makes any other comparison is ignored.
    pub(crate) is_cutout: bool,
    pub(crate) alpha_cutoff: Option<f64>,
    pub(crate) texture: Option<Texture>,
    pub(crate) wrap_s: Option<Wrap>,
    pub(crate) wrap_t: Option<Wrap>,
    /// Whether a `TexGen` generates a sphere map, the only mode that is supported.
    pub(crate) is_sphere_map: bool,
    pub(crate) texture_mode: TextureMode,
    pub(crate) blend_color: [f64; 4],
    pub(crate) culled_faces: Option<Culling>,
    pub(crate) front_face: Option<Winding>,
}

impl StateAttributeBuilder {
    /// Returns the attribute, or `None` if osgish's `Material` cannot express it.
    pub(crate) fn finish(
        self,
        class: StateAttributeClass,
        place: &Place,
        import: &mut Import,
    ) -> Option<StateAttribute> {
        Some(match class {
            StateAttributeClass::Material => StateAttribute::Material(Color {
                rgba: self.diffuse.unwrap_or(DEFAULT_DIFFUSE),
                mode: self.color_mode.unwrap_or(ColorMode::Off),
            }),
            StateAttributeClass::AlphaFunc if self.is_cutout => StateAttribute::AlphaFunc {
                cutoff: self.alpha_cutoff.unwrap_or(1.0),
            },
            StateAttributeClass::AlphaFunc => return None,
            StateAttributeClass::TexGen if self.is_sphere_map => {
                StateAttribute::TexGen(Mapping::Sphere)
            }
            StateAttributeClass::TexGen => {
                import.warn(
                    place.clone(),
                    "generated texture coordinates are skipped; only sphere maps are supported",
                );
                return None;
            }
            StateAttributeClass::Texture => {
                let wrap = [self.wrap_s, self.wrap_t].map(|wrap| wrap.unwrap_or(Wrap::Clamp));
                StateAttribute::Texture(self.texture?.with_wrap(wrap))
            }
            StateAttributeClass::TexEnv => {
                let [rgb @ .., _] = self.blend_color;
                StateAttribute::TexEnv(match self.texture_mode {
                    TextureMode::Blend(_) => TextureMode::Blend(rgb),
                    mode => mode,
                })
            }
            StateAttributeClass::CullFace => {
                StateAttribute::CullFace(self.culled_faces.unwrap_or(Culling::Back))
            }
            StateAttributeClass::FrontFace => {
                StateAttribute::FrontFace(self.front_face.unwrap_or(Winding::CounterClockwise))
            }
        })
    }
}
