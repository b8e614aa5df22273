//! [`Texture`], a shared handle to an image.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// An image for a [`Material`](crate::Material). Cloning is cheap, because clones share the image.
///
/// The image is held as a file path, as the bytes of an image file, or as pixels.
/// `osgish_io::decode_texture` converts any of these to pixels. As in OSG, the bottom row of the
/// image is at `v = 0`.
///
/// Two textures are equal if they are clones of the same texture and have the same wrap modes. The
/// pixels are not compared, so a texture is a cheap key for a renderer's cache of GPU textures.
///
/// ```
/// # use osgish_core::{Material, Texture, Wrap};
/// let [black, white] = [[0, 0, 0, 255], [255; 4]];
/// let checks = Texture::from_pixels(2, [black, white, white, black]).unwrap();
/// let floor = Material::new().with_texture(checks.with_wrap([Wrap::Mirror; 2]));
/// assert!(floor.texture().is_some());
/// ```
#[derive(Clone)]
#[doc(alias = "Texture2D", alias = "Image")]
pub struct Texture {
    source: Arc<Source>,
    wrap: [Wrap; 2],
    outside_file: Option<Arc<PathBuf>>,
}

enum Source {
    File(PathBuf),
    Bytes(Vec<u8>),
    /// The width and the RGBA pixels.
    Pixels(usize, Vec<[u8; 4]>),
}

/// The way in which a [`Texture`] is sampled at coordinates outside the range 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "WrapMode")]
#[non_exhaustive]
pub enum Wrap {
    /// The image repeats.
    #[default]
    Repeat,
    /// The texels at the image's edge are extended.
    Clamp,
    /// The image repeats, and every second copy is mirrored.
    Mirror,
}

impl Texture {
    /// Creates a texture that refers to an image file. The file is not opened.
    pub fn from_file(file: impl Into<PathBuf>) -> Self {
        Self::new(Source::File(file.into()))
    }

    /// Creates a texture from the contents of an image file, such as a PNG. The bytes are not
    /// decoded.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(Source::Bytes(bytes.into()))
    }

    /// Creates a texture from rows of RGBA pixels, starting with the row at `v = 0`.
    ///
    /// Returns `None` unless the pixels form one or more whole rows.
    pub fn from_pixels(width: usize, pixels: impl IntoIterator<Item = [u8; 4]>) -> Option<Self> {
        let pixels: Vec<[u8; 4]> = pixels.into_iter().collect();
        let is_whole = !pixels.is_empty() && pixels.len().is_multiple_of(width);
        is_whole.then(|| Self::new(Source::Pixels(width, pixels)))
    }

    /// Sets the wrap modes along `u` and `v`.
    #[doc(alias = "setWrap")]
    #[must_use]
    pub fn with_wrap(self, wrap: [Wrap; 2]) -> Self {
        Self { wrap, ..self }
    }

    /// Returns the wrap modes along `u` and `v`.
    #[doc(alias = "getWrap")]
    pub fn wrap(&self) -> [Wrap; 2] {
        self.wrap
    }

    /// Returns the path, if the texture was created by [`from_file`](Self::from_file).
    #[doc(alias = "getFileName")]
    pub fn file(&self) -> Option<&Path> {
        match &*self.source {
            Source::File(file) => Some(file),
            _ => None,
        }
    }

    /// Returns the encoded image, if the texture was created by [`from_bytes`](Self::from_bytes).
    pub fn bytes(&self) -> Option<&[u8]> {
        match &*self.source {
            Source::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// Returns the width and the pixels, if the texture was created by
    /// [`from_pixels`](Self::from_pixels).
    #[doc(alias = "data")]
    pub fn pixels(&self) -> Option<(usize, &[[u8; 4]])> {
        match &*self.source {
            Source::Pixels(width, pixels) => Some((*width, pixels)),
            _ => None,
        }
    }

    /// Returns whether no other clone of this texture exists. A cache that is keyed by this handle
    /// can then drop its entry.
    #[doc(hidden)]
    pub fn is_last_handle(&self) -> bool {
        Arc::strong_count(&self.source) == 1
    }

    /// Records that the image comes from a file outside the scene's folder. Scene writers must not
    /// copy such an image into their output, because an untrusted scene could refer to a private
    /// file.
    #[doc(hidden)]
    #[must_use]
    pub fn with_outside_file(mut self, file: Option<Arc<PathBuf>>) -> Self {
        self.outside_file = file;
        self
    }

    /// Returns the file that [`with_outside_file`](Self::with_outside_file) recorded.
    #[doc(hidden)]
    pub fn outside_file(&self) -> Option<&Arc<PathBuf>> {
        self.outside_file.as_ref()
    }

    fn new(source: Source) -> Self {
        Self {
            source: source.into(),
            wrap: Default::default(),
            outside_file: None,
        }
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.wrap == other.wrap
    }
}

impl Eq for Texture {}

impl Hash for Texture {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.source).hash(state);
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.source {
            Source::File(file) => write!(f, "Texture({file:?})"),
            Source::Bytes(bytes) => write!(f, "Texture({} bytes)", bytes.len()),
            Source::Pixels(width, pixels) => write!(f, "Texture({width}×{})", pixels.len() / width),
        }
    }
}
