//! The settings of a [`Material`](super::Material), with OSG's rules for inheriting them.
//!
//! Each setting is inherited separately, like the modes and attributes of a `StateSet`. The final
//! appearance is decided only after inheritance, so a shared drawable or an external file can look
//! different under each parent.

use super::{Alpha, Culling, Lighting, Mapping, Texture, TextureMode};

const WHITE: [f64; 4] = [1.0; 4];

/// The raw settings of a material. A field is `None` if the setting is inherited.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// `osg::Material`.
    pub color: Option<Setting<Color>>,
    /// An OSG drawable's overall colour. If the drawable's colour array has one entry, this is that
    /// entry. If the array has a colour for each vertex, this is white.
    pub array_color: Option<[f64; 4]>,
    /// `osg::Texture2D`.
    pub texture: Option<Setting<Texture>>,
    /// `GL_TEXTURE_2D`. If unset, texturing is on, because files that use shaders omit this mode.
    pub texturing: Option<Setting<bool>>,
    /// `osg::TexGen`.
    pub mapping: Option<Setting<Mapping>>,
    /// `osg::TexEnv`.
    pub texture_mode: Option<Setting<TextureMode>>,
    /// `GL_BLEND`, or `GL_ALPHA_TEST` with `osg::AlphaFunc`.
    pub alpha: Option<Setting<Alpha>>,
    /// `GL_LIGHTING`.
    pub lighting: Option<Setting<Lighting>>,
    /// `GL_CULL_FACE`.
    pub cull_test: Option<Setting<CullTest>>,
    /// The faces that culling removes. If unset, back faces are removed.
    pub culled_faces: Option<Setting<Culling>>,
    /// The winding that [`CullTest::ByWinding`] treats as the front.
    pub front_face: Option<Setting<Winding>>,
}

/// The value of a setting, together with its priority during inheritance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting<T> {
    /// The value that is set.
    pub value: T,
    /// The priority, which decides whether this value wins if an ancestor or a descendant has the
    /// same setting.
    pub priority: Priority,
}

/// OSG's `OVERRIDE` and `PROTECTED` bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Priority {
    /// Whether the setting overrides the same setting on descendants.
    pub overrides: bool,
    /// Whether the setting ignores an override from an ancestor.
    pub is_protected: bool,
}

/// A material's colour, and how that colour combines with a drawable's own colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// The diffuse colour and the alpha.
    pub rgba: [f64; 4],
    /// The rule for combining the colour with a drawable's own colours.
    pub mode: ColorMode,
}

/// The ways in which a material's colour and a drawable's own colours combine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ColorMode {
    /// The material's colour multiplies the vertex colours, as in glTF. If an OSG drawable has an
    /// overall colour other than white, that colour replaces the material's.
    #[default]
    Multiply,
    /// The drawable's colours are used if it has any, as with `GL_COLOR_MATERIAL`.
    Tracking,
    /// The material's colour is used on lit surfaces, and the drawable's colours on unlit surfaces.
    /// This is OSG's default.
    Off,
}

/// The rule by which face culling decides which side of a triangle is the front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CullTest {
    /// Nothing is culled.
    Off,
    /// Uses the winding in the geometry's own frame, as in glTF. A mirroring transform has no
    /// effect.
    BySide,
    /// Uses the winding on the screen, as in OpenGL. A mirroring transform swaps the sides.
    ByWinding,
}

/// The order in which a triangle's corners run, as seen by the viewer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Winding {
    /// Counter-clockwise, which is OpenGL's default for the front.
    CounterClockwise,
    /// Clockwise.
    Clockwise,
}

impl State {
    /// Returns this state combined with the inherited state `above`. A setting comes from `above`
    /// if `self` leaves it unset. It also comes from `above` if it has `OVERRIDE` in `above` and
    /// does not have `PROTECTED` in `self`.
    #[must_use]
    pub fn inheriting(&self, above: &Self) -> Self {
        Self {
            color: inherit(&self.color, &above.color),
            array_color: self.array_color.or(above.array_color),
            texture: inherit(&self.texture, &above.texture),
            texturing: inherit(&self.texturing, &above.texturing),
            mapping: inherit(&self.mapping, &above.mapping),
            texture_mode: inherit(&self.texture_mode, &above.texture_mode),
            alpha: inherit(&self.alpha, &above.alpha),
            lighting: inherit(&self.lighting, &above.lighting),
            cull_test: inherit(&self.cull_test, &above.cull_test),
            culled_faces: inherit(&self.culled_faces, &above.culled_faces),
            front_face: inherit(&self.front_face, &above.front_face),
        }
    }

    /// Returns the texture, unless texturing is off.
    pub fn shown_texture(&self) -> Option<&Texture> {
        let is_on = self.texturing.is_none_or(|texturing| texturing.value);
        Some(&self.texture.as_ref().filter(|_| is_on)?.value)
    }

    /// Returns the colour to draw with: the material's colour or the drawable's overall colour,
    /// depending on the [`ColorMode`].
    pub(super) fn shown_color(&self) -> Option<[f64; 4]> {
        let Some(Setting { value: color, .. }) = self.color else {
            return self.array_color;
        };
        let array_color = match color.mode {
            ColorMode::Multiply => self.array_color.filter(|&array_color| array_color != WHITE),
            _ => self.array_color.filter(|_| self.uses_vertex_colors()),
        };
        array_color.or(Some(color.rgba))
    }

    pub(super) fn uses_vertex_colors(&self) -> bool {
        let is_unlit = self
            .lighting
            .is_some_and(|lighting| lighting.value == Lighting::Unlit);
        is_unlit
            || self
                .color
                .is_none_or(|color| color.value.mode != ColorMode::Off)
    }

    /// Returns the culled faces for an instance whose world matrix has the given determinant.
    pub fn culling(&self, determinant: f64) -> Option<Culling> {
        let is_clockwise = self
            .front_face
            .is_some_and(|front| front.value == Winding::Clockwise);
        let swaps_sides = match self.cull_test?.value {
            CullTest::Off => return Some(Culling::None),
            CullTest::BySide => false,
            CullTest::ByWinding => is_clockwise != (determinant < 0.0),
        };
        let faces = self.culled_faces.map_or(Culling::Back, |faces| faces.value);
        Some(match faces {
            Culling::Back if swaps_sides => Culling::Front,
            Culling::Front if swaps_sides => Culling::Back,
            _ => faces,
        })
    }
}

impl<T> Setting<T> {
    /// Creates a setting with neither `OVERRIDE` nor `PROTECTED`.
    pub fn new(value: T) -> Self {
        Priority::default().setting(value)
    }
}

impl Priority {
    /// Creates a setting with this priority.
    pub fn setting<T>(self, value: T) -> Setting<T> {
        Setting {
            value,
            priority: self,
        }
    }
}

/// Chooses between a node's own setting and the inherited setting.
fn inherit<T: Clone>(own: &Option<Setting<T>>, above: &Option<Setting<T>>) -> Option<Setting<T>> {
    match (own, above) {
        (Some(own), Some(above)) if above.priority.overrides && !own.priority.is_protected => {
            Some(above.clone())
        }
        _ => own.as_ref().or(above.as_ref()).cloned(),
    }
}
