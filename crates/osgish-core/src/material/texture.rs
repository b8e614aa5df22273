use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// An image for a [`Material`](crate::Material), cheap to clone. It equals only its clones,
/// so a renderer can key its own copies by it.
///
/// It is a file, the bytes of one, or pixels; `osgish_io::decode_texture` makes pixels of any.
/// A picture's bottom row is at `v = 0`, as in OSG.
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
    Pixels(usize, Vec<[u8; 4]>),
}

/// What a [`Texture`] shows beyond 0 and 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "WrapMode")]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// Its edge.
    Clamp,
    /// The image again, every other time mirrored.
    Mirror,
}

impl Texture {
    /// The image in a file, which is not opened.
    pub fn from_file(file: impl Into<PathBuf>) -> Self {
        Self::new(Source::File(file.into()))
    }

    /// The whole of an image file such as a PNG, which is not decoded.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(Source::Bytes(bytes.into()))
    }

    /// Rows of red, green, blue and alpha, from the one at `v = 0`.
    /// `None` unless they make one or more whole rows.
    pub fn from_pixels(width: usize, pixels: impl IntoIterator<Item = [u8; 4]>) -> Option<Self> {
        let pixels = Vec::from_iter(pixels);
        let is_whole = !pixels.is_empty() && pixels.len().is_multiple_of(width);
        is_whole.then(|| Self::new(Source::Pixels(width, pixels)))
    }

    /// Sets how it goes on along `u` and along `v`.
    #[doc(alias = "setWrap")]
    #[must_use]
    pub fn with_wrap(self, wrap: [Wrap; 2]) -> Self {
        Self { wrap, ..self }
    }

    /// How it goes on along `u` and along `v`.
    #[doc(alias = "getWrap")]
    pub fn wrap(&self) -> [Wrap; 2] {
        self.wrap
    }

    /// The file, if it was given as one.
    #[doc(alias = "getFileName")]
    pub fn file(&self) -> Option<&Path> {
        match &*self.source {
            Source::File(file) => Some(file),
            _ => None,
        }
    }

    /// The bytes of an image file, if it was given as those.
    pub fn bytes(&self) -> Option<&[u8]> {
        match &*self.source {
            Source::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The width and the pixels, if it was given as those.
    #[doc(alias = "data")]
    pub fn pixels(&self) -> Option<(usize, &[[u8; 4]])> {
        match &*self.source {
            Source::Pixels(width, pixels) => Some((*width, pixels)),
            _ => None,
        }
    }

    /// Whether a copy that is kept with this handle is of no more use.
    #[doc(hidden)]
    pub fn is_last_handle(&self) -> bool {
        Arc::strong_count(&self.source) == 1
    }

    /// Records that the image comes from a file outside its scene's folder, which no writer may copy.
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
