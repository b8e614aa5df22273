//! [`Material`] and its settings, which describe how drawables are rendered.

mod state;
mod texture;

pub use state::{Color, ColorMode, CullTest, Priority, Setting, State, Winding};
pub use texture::{Texture, Wrap};

/// The appearance of the drawables at and below a node: colour, texture, transparency, lighting and
/// face culling.
///
/// A setting that is left unset is inherited from the node's ancestors. A material read from an OSG
/// file also keeps the file's `OVERRIDE` and `PROTECTED` bits and its *colour mode*, which chooses
/// between the material's colour and a drawable's own colours. [`inheriting`](Self::inheriting) and
/// the getters take the bits and the mode into account.
///
/// ```
/// # use osgish_core::{Alpha, Material};
/// let glass = Material::new().with_color([1.0, 1.0, 1.0, 0.3]).with_alpha(Alpha::Blend);
/// let red = Material::new().with_color([1.0, 0.0, 0.0, 0.3]);
/// assert_eq!(red.inheriting(&glass).alpha(), Some(Alpha::Blend));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "StateSet")]
#[must_use]
pub struct Material(State);

/// The choice of which triangle faces are culled, and so not drawn. Queries still hit culled faces.
///
/// A triangle's front is the side from which its corners run counter-clockwise, in the geometry's
/// own frame. A hit's normal points to the front.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "CullFace", alias = "GL_CULL_FACE", alias = "doubleSided")]
#[non_exhaustive]
pub enum Culling {
    /// Both faces are drawn.
    #[default]
    None,
    /// Only the front is drawn.
    Back,
    /// Only the back is drawn.
    Front,
    /// No triangle is drawn.
    #[doc(alias = "FRONT_AND_BACK")]
    Both,
}

/// The way in which a texel combines with the lit colour of the surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias = "TexEnv")]
#[non_exhaustive]
pub enum TextureMode {
    /// The texel is multiplied by the colour.
    #[default]
    Modulate,
    /// The texel replaces the colour, so lighting has no effect.
    Replace,
    /// The texel is blended over the colour by the texel's alpha.
    Decal,
    /// The texel is a blend weight for each RGB channel: 0 gives the surface's colour, and 1 gives
    /// the colour that this variant holds.
    Blend([f64; 3]),
    /// The texel is added to the colour.
    Add,
}

/// The source of a surface's texture coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "TexGen")]
#[non_exhaustive]
pub enum Mapping {
    /// The geometry's UVs.
    #[default]
    Uv,
    /// Sphere mapping: the coordinates come from the reflected view direction, and the texture is a
    /// picture of a mirrored ball.
    #[doc(alias = "SPHERE_MAP")]
    Sphere,
}

/// The alpha mode, which decides how a colour's alpha affects rendering.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias = "AlphaMode")]
#[non_exhaustive]
pub enum Alpha {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// The surface is blended with the background. A lower alpha is more transparent.
    #[doc(alias = "GL_BLEND")]
    Blend,
    /// The surface is not drawn where alpha is below the given threshold.
    #[doc(alias = "AlphaFunc")]
    Cutout(f64),
}

/// Whether a surface is shaded by lights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "GL_LIGHTING")]
#[non_exhaustive]
pub enum Lighting {
    /// The surface is shaded.
    #[default]
    Lit,
    /// The surface is drawn in its own colours. This suits photographic textures.
    Unlit,
}

impl Material {
    /// Creates a material in which every setting is inherited.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the RGBA colour, with components from 0 to 1.
    #[doc(alias = "setDiffuse")]
    pub fn with_color(mut self, color: [f64; 4]) -> Self {
        let old_mode = self.0.color.map(|old| old.value.mode);
        let mode = old_mode.unwrap_or_default();
        self.0.color = Some(Setting::new(Color { rgba: color, mode }));
        self.0.array_color = None;
        self
    }

    /// Sets the texture. By default, the texture is multiplied by the colour.
    #[doc(alias = "setTextureAttributeAndModes")]
    pub fn with_texture(mut self, texture: Texture) -> Self {
        self.0.texture = Some(Setting::new(texture));
        self.0.texturing = Some(Setting::new(true));
        self
    }

    /// Sets the source of the texture coordinates.
    pub fn with_mapping(mut self, mapping: Mapping) -> Self {
        self.0.mapping = Some(Setting::new(mapping));
        self
    }

    /// Sets how the texture combines with the colour.
    pub fn with_texture_mode(mut self, mode: TextureMode) -> Self {
        self.0.texture_mode = Some(Setting::new(mode));
        self
    }

    /// Sets the alpha mode.
    pub fn with_alpha(mut self, alpha: Alpha) -> Self {
        self.0.alpha = Some(Setting::new(alpha));
        self
    }

    /// Sets whether the surface is shaded by lights.
    pub fn with_lighting(mut self, lighting: Lighting) -> Self {
        self.0.lighting = Some(Setting::new(lighting));
        self
    }

    /// Sets the faces that are not drawn.
    pub fn with_culling(mut self, culling: Culling) -> Self {
        if culling == Culling::None {
            self.0.cull_test = Some(Setting::new(CullTest::Off));
        } else {
            self.0.cull_test = Some(Setting::new(CullTest::BySide));
            self.0.culled_faces = Some(Setting::new(culling));
        }
        self
    }

    /// Returns the colour, if it is set.
    #[doc(alias = "getDiffuse")]
    pub fn color(&self) -> Option<[f64; 4]> {
        self.0.shown_color()
    }

    /// Returns whether a geometry's vertex colours are used. If so, they are multiplied by the
    /// [colour](Self::color).
    ///
    /// This is `true` except for a lit material that was read from an OSG file with the colour mode
    /// `OFF`.
    #[doc(alias = "getColorMode")]
    pub fn uses_vertex_colors(&self) -> bool {
        self.0.uses_vertex_colors()
    }

    /// Returns the texture, if it is set and not switched off.
    pub fn texture(&self) -> Option<&Texture> {
        self.0.shown_texture()
    }

    /// Returns the source of the texture coordinates, if it is set.
    pub fn mapping(&self) -> Option<Mapping> {
        Some(self.0.mapping?.value)
    }

    /// Returns how the texture combines with the colour, if the mode is set.
    pub fn texture_mode(&self) -> Option<TextureMode> {
        Some(self.0.texture_mode?.value)
    }

    /// Returns the alpha mode, if it is set.
    pub fn alpha(&self) -> Option<Alpha> {
        Some(self.0.alpha?.value)
    }

    /// Returns whether the surface is shaded by lights, if lighting is set.
    pub fn lighting(&self) -> Option<Lighting> {
        Some(self.0.lighting?.value)
    }

    /// Returns the faces that are not drawn, if culling is set.
    ///
    /// If the material comes from an OSG file, a mirroring transform swaps which faces are culled.
    /// This method ignores transforms, but [`Draw::culling`](crate::Draw::culling) applies them.
    pub fn culling(&self) -> Option<Culling> {
        self.0.culling(1.0)
    }

    /// Returns this material with its unset settings filled in from `above`, the material that the
    /// node inherits.
    #[doc(alias = "merge")]
    pub fn inheriting(&self, above: &Self) -> Self {
        Self(self.0.inheriting(&above.0))
    }
}

/// Raw access for the readers and writers of OSG's formats, which preserve each setting exactly.
#[doc(hidden)]
impl Material {
    pub fn from_state(state: State) -> Self {
        Self(state)
    }

    pub fn state(&self) -> &State {
        &self.0
    }
}
