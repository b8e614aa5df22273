use crate::Texture;

/// How the drawables at and below a node look. What it leaves unset comes from above.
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
pub struct Material {
    color: Option<[f64; 4]>,
    texture: Option<Texture>,
    mapping: Option<Mapping>,
    alpha: Option<Alpha>,
    lighting: Option<Lighting>,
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
        self.color = Some(color);
        self
    }

    /// Sets the image that multiplies the colour.
    #[doc(alias = "setTextureAttributeAndModes")]
    pub fn with_texture(mut self, texture: Texture) -> Self {
        self.texture = Some(texture);
        self
    }

    /// Sets how the texture is laid on.
    pub fn with_mapping(mut self, mapping: Mapping) -> Self {
        self.mapping = Some(mapping);
        self
    }

    /// Sets what alpha does.
    pub fn with_alpha(mut self, alpha: Alpha) -> Self {
        self.alpha = Some(alpha);
        self
    }

    /// Sets whether it is lit.
    pub fn with_lighting(mut self, lighting: Lighting) -> Self {
        self.lighting = Some(lighting);
        self
    }

    /// The colour, if it is set.
    #[doc(alias = "getDiffuse")]
    pub fn color(&self) -> Option<[f64; 4]> {
        self.color
    }

    /// The texture, if it is set.
    pub fn texture(&self) -> Option<&Texture> {
        self.texture.as_ref()
    }

    /// How the texture is laid on, if that is set.
    pub fn mapping(&self) -> Option<Mapping> {
        self.mapping
    }

    /// What alpha does, if that is set.
    pub fn alpha(&self) -> Option<Alpha> {
        self.alpha
    }

    /// Whether it is lit, if that is set.
    pub fn lighting(&self) -> Option<Lighting> {
        self.lighting
    }

    /// This material, with what it leaves unset taken from the one above it.
    #[doc(alias = "merge")]
    pub fn inheriting(&self, above: &Self) -> Self {
        Self {
            color: self.color.or(above.color),
            texture: self.texture().or(above.texture()).cloned(),
            mapping: self.mapping.or(above.mapping),
            alpha: self.alpha.or(above.alpha),
            lighting: self.lighting.or(above.lighting),
        }
    }
}
