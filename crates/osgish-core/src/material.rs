use std::path::{Path, PathBuf};
use std::sync::Arc;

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
    alpha: Option<Alpha>,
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

    /// Sets what alpha does.
    pub fn with_alpha(mut self, alpha: Alpha) -> Self {
        self.alpha = Some(alpha);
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

    /// What alpha does, if that is set.
    pub fn alpha(&self) -> Option<Alpha> {
        self.alpha
    }

    /// This material, with what it leaves unset taken from the one above it.
    #[doc(alias = "merge")]
    pub fn inheriting(&self, above: &Self) -> Self {
        Self {
            color: self.color.or(above.color),
            texture: self.texture().or(above.texture()).cloned(),
            alpha: self.alpha.or(above.alpha),
        }
    }
}

/// An image for a [`Material`], cheap to clone. It equals only its clones, so a renderer can
/// key its own copies by it.
#[derive(Clone)]
#[doc(alias = "Texture2D", alias = "Image")]
pub struct Texture(Arc<Source>);

enum Source {
    File(PathBuf),
    Pixels(usize, Vec<[u8; 4]>),
}

impl Texture {
    /// The image in a file, which is not opened.
    pub fn from_file(file: impl Into<PathBuf>) -> Self {
        Self(Arc::new(Source::File(file.into())))
    }

    /// Rows of red, green, blue and alpha, from the one at `v = 0`.
    /// `None` unless they make one or more whole rows.
    pub fn from_pixels(width: usize, pixels: impl IntoIterator<Item = [u8; 4]>) -> Option<Self> {
        let pixels = Vec::from_iter(pixels);
        let is_whole = !pixels.is_empty() && pixels.len().is_multiple_of(width);
        is_whole.then(|| Self(Arc::new(Source::Pixels(width, pixels))))
    }

    /// The file, if it was given as one.
    #[doc(alias = "getFileName")]
    pub fn file(&self) -> Option<&Path> {
        match &*self.0 {
            Source::File(file) => Some(file),
            Source::Pixels(..) => None,
        }
    }

    /// The width and the pixels, if it was given as those.
    #[doc(alias = "data")]
    pub fn pixels(&self) -> Option<(usize, &[[u8; 4]])> {
        match &*self.0 {
            Source::File(_) => None,
            Source::Pixels(width, pixels) => Some((*width, pixels)),
        }
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Texture {}

impl std::hash::Hash for Texture {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &*self.0 {
            Source::File(file) => write!(f, "Texture({file:?})"),
            Source::Pixels(width, pixels) => write!(f, "Texture({width}×{})", pixels.len() / width),
        }
    }
}
