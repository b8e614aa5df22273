mod state;
mod texture;

pub use state::{Color, ColorMode, CullTest, Priority, Setting, State, Winding};
pub use texture::{Texture, Wrap};

/// The look of the drawables at and below a node. What it leaves unset comes from above.
///
/// A material from one of OSG's files also keeps that file's `OVERRIDE` and `PROTECTED` bits and
/// its colour mode. The getters of an [inherited](Self::inheriting) material take them into account.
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

/// The faces of triangles that are not drawn. Queries hit them all the same.
///
/// A triangle's front is the side from which its corners run counter-clockwise in its geometry's
/// own frame, and to which a hit's normal points.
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
    /// They multiply.
    #[default]
    Modulate,
    /// The texel shows as it is, without lighting.
    Replace,
    /// The texel covers the surface as far as the texel's alpha says.
    Decal,
    /// The texel's red, green and blue fade the surface toward this colour.
    Blend([f64; 3]),
    /// They add up.
    Add,
}

/// Which part of a texture a point shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "TexGen")]
#[non_exhaustive]
pub enum Mapping {
    /// The one at its geometry's UVs.
    #[default]
    Uv,
    /// The one that it would mirror, if the texture were a picture of a shiny ball.
    #[doc(alias = "SPHERE_MAP")]
    Sphere,
}

/// What a colour's fourth number does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Nothing.
    #[default]
    Opaque,
    /// The less it is, the more shows through.
    #[doc(alias = "GL_BLEND")]
    Blend,
    /// Where it is less than this, nothing is drawn.
    #[doc(alias = "AlphaFunc")]
    Cutout(f64),
}

/// Whether light and shade fall on a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "GL_LIGHTING")]
#[non_exhaustive]
pub enum Lighting {
    /// They do.
    #[default]
    Lit,
    /// It is drawn as it is, as suits a photograph.
    Unlit,
}

impl Material {
    /// A material that sets nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets red, green, blue and alpha, each from 0 to 1.
    #[doc(alias = "setDiffuse")]
    pub fn with_color(mut self, color: [f64; 4]) -> Self {
        let old = self.0.color.map(|old| old.value.mode);
        let mode = old.unwrap_or_default();
        self.0.color = Some(Setting::new(Color { rgba: color, mode }));
        self.0.array_color = None;
        self
    }

    /// Sets the image, which by default multiplies the colour.
    #[doc(alias = "setTextureAttributeAndModes")]
    pub fn with_texture(mut self, texture: Texture) -> Self {
        self.0.texture = Some(Setting::new(texture));
        self.0.texturing = Some(Setting::new(true));
        self
    }

    /// Sets how the texture is laid on.
    pub fn with_mapping(mut self, mapping: Mapping) -> Self {
        self.0.mapping = Some(Setting::new(mapping));
        self
    }

    /// Sets how the texture combines with the colour.
    pub fn with_texture_mode(mut self, mode: TextureMode) -> Self {
        self.0.texture_mode = Some(Setting::new(mode));
        self
    }

    /// Sets what alpha does.
    pub fn with_alpha(mut self, alpha: Alpha) -> Self {
        self.0.alpha = Some(Setting::new(alpha));
        self
    }

    /// Sets whether it is lit.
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

    /// Returns whether the colours of a geometry's vertices multiply the [colour](Self::color).
    /// They do, except under a lit material from OSG whose colour mode is off.
    #[doc(alias = "getColorMode")]
    pub fn uses_vertex_colors(&self) -> bool {
        self.0.uses_vertex_colors()
    }

    /// Returns the texture, if it is set and not switched off.
    pub fn texture(&self) -> Option<&Texture> {
        self.0.shown_texture()
    }

    /// Returns how the texture is laid on, if that is set.
    pub fn mapping(&self) -> Option<Mapping> {
        Some(self.0.mapping?.value)
    }

    /// Returns how the texture combines with the colour, if that is set.
    pub fn texture_mode(&self) -> Option<TextureMode> {
        Some(self.0.texture_mode?.value)
    }

    /// Returns what alpha does, if that is set.
    pub fn alpha(&self) -> Option<Alpha> {
        Some(self.0.alpha?.value)
    }

    /// Returns whether it is lit, if that is set.
    pub fn lighting(&self) -> Option<Lighting> {
        Some(self.0.lighting?.value)
    }

    /// Returns the faces that are not drawn, if that is set.
    ///
    /// In OSG's files a mirroring transform swaps them, which [`Draw::culling`](crate::Draw::culling)
    /// takes into account.
    pub fn culling(&self) -> Option<Culling> {
        self.0.culling(1.0)
    }

    /// Returns this material, with what it leaves unset taken from the one above it.
    #[doc(alias = "merge")]
    pub fn inheriting(&self, above: &Self) -> Self {
        Self(self.0.inheriting(&above.0))
    }
}

/// For the readers and writers of OSG's formats, which keep each setting as it is.
#[doc(hidden)]
impl Material {
    pub fn from_state(state: State) -> Self {
        Self(state)
    }

    pub fn state(&self) -> &State {
        &self.0
    }
}
