use std::io::{self, Cursor, Write};
use std::path::Path;

use image::{ImageFormat, RgbImage};
use osgish_io::{Replacement, WriteError};

/// A picture that a [`Renderer`](crate::Renderer) has made.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub(crate) colors: RgbImage,
    pub(crate) is_blank: bool,
}

impl Image {
    /// The width and the height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.colors.dimensions().into()
    }

    /// Red, green and blue in sRGB, row by row from the top.
    pub fn pixels(&self) -> &[[u8; 3]] {
        self.colors.as_raw().as_chunks().0
    }

    /// Whether it shows nothing but the sky.
    pub fn is_blank(&self) -> bool {
        self.is_blank
    }

    /// Writes it as `.png`.
    ///
    /// # Errors
    /// If the extension is another or the file cannot be written. One that was there is then left as it was.
    #[doc(alias = "writeImageFile")]
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), WriteError> {
        let bytes = match path.as_ref() {
            path if has_extension(path, "png") => png_bytes(&self.colors),
            _ => unsupported("an image is written only as .png"),
        };
        save(path.as_ref(), bytes)
    }
}

pub(crate) fn has_extension(file: &Path, extension: &str) -> bool {
    (file.extension()).is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

pub(crate) fn unsupported<T>(cause: &str) -> io::Result<T> {
    Err(io::Error::new(io::ErrorKind::Unsupported, cause))
}

pub(crate) fn png_bytes(image: &RgbImage) -> io::Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    (image.write_to(&mut bytes, ImageFormat::Png)).map_err(io::Error::other)?;
    Ok(bytes.into_inner())
}

pub(crate) fn save(file: &Path, bytes: io::Result<Vec<u8>>) -> Result<(), WriteError> {
    let saved = bytes.and_then(|bytes| {
        let mut new = Replacement::create(file)?;
        new.write_all(&bytes)?;
        new.finish()
    });
    saved.map_err(|error| WriteError::new(file, error))
}
