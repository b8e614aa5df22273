//! The settings of a [`Material`](super::Material), with OSG's rules for inheriting them.
//!
//! Each setting is inherited on its own, as the modes and attributes of a `StateSet` are. What a
//! drawable shows is decided only from the inherited whole, so a shared drawable or a linked file
//! can look different under each parent.

use super::{Alpha, Culling, Lighting, Mapping, Texture, TextureMode};

const WHITE: [f64; 4] = [1.0; 4];

/// All that a material sets. Each field is `None` where it is inherited.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// `osg::Material`.
    pub color: Option<Setting<Color>>,
    /// The single colour in an OSG drawable's colour array, or white if it has one for each vertex.
    pub array_color: Option<[f64; 4]>,
    /// `osg::Texture2D`.
    pub texture: Option<Setting<Texture>>,
    /// `GL_TEXTURE_2D`. Unset counts as on, since files that use shaders leave it out.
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
    /// The faces that the test removes. Unset counts as the back.
    pub culled_faces: Option<Setting<Culling>>,
    /// The winding that [`CullTest::ByWinding`] takes for the front.
    pub front_face: Option<Setting<Winding>>,
}

/// A value, and its rank against the same setting above and below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting<T> {
    /// The value that is set.
    pub value: T,
    /// Its rank.
    pub priority: Priority,
}

/// OSG's `OVERRIDE` and `PROTECTED` bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Priority {
    /// Whether it beats the settings below it.
    pub overrides: bool,
    /// Whether it withstands an override from above.
    pub is_protected: bool,
}

/// A material's colour, and its relation to the colours of the vertices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// The diffuse colour and the alpha.
    pub rgba: [f64; 4],
    /// The way that it combines with a drawable's own colours.
    pub mode: ColorMode,
}

/// The ways in which a material's colour and a drawable's own colours combine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ColorMode {
    /// They multiply, as in glTF.
    #[default]
    Multiply,
    /// The drawable's win if it has any, as with `GL_COLOR_MATERIAL`.
    Tracking,
    /// The material's wins under lighting, and otherwise the drawable's. This is OSG's default.
    Off,
}

/// The ways to tell a face's front from its back, for culling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CullTest {
    /// Nothing is culled.
    Off,
    /// By the winding in the geometry's own frame, as in glTF. A mirror changes nothing.
    BySide,
    /// By the winding on the screen, as in OpenGL. A mirror swaps the sides.
    ByWinding,
}

/// The direction in which a triangle's corners go round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Winding {
    /// OpenGL's default for the front.
    CounterClockwise,
    /// The opposite.
    Clockwise,
}

impl State {
    /// Returns this state with the rest taken from `above`, and with what that overrides.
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

    /// Returns the culled faces of an instance whose matrix has this determinant.
    pub fn culling(&self, determinant: f64) -> Option<Culling> {
        let is_clockwise = self
            .front_face
            .is_some_and(|front| front.value == Winding::Clockwise);
        let swaps_sides = match self.cull_test?.value {
            CullTest::Off => return Some(Culling::None),
            CullTest::BySide => false,
            CullTest::ByWinding => is_clockwise != (determinant < 0.0),
        };
        Some(
            match self.culled_faces.map_or(Culling::Back, |faces| faces.value) {
                Culling::Back if swaps_sides => Culling::Front,
                Culling::Front if swaps_sides => Culling::Back,
                faces => faces,
            },
        )
    }
}

impl<T> Setting<T> {
    /// Returns a setting that neither overrides nor is protected.
    pub fn new(value: T) -> Self {
        Priority::default().setting(value)
    }
}

impl Priority {
    /// Returns a setting of this priority.
    pub fn setting<T>(self, value: T) -> Setting<T> {
        Setting {
            value,
            priority: self,
        }
    }
}

fn inherit<T: Clone>(own: &Option<Setting<T>>, above: &Option<Setting<T>>) -> Option<Setting<T>> {
    match (own, above) {
        (Some(own), Some(above)) if above.priority.overrides && !own.priority.is_protected => {
            Some(above.clone())
        }
        _ => own.as_ref().or(above.as_ref()).cloned(),
    }
}
