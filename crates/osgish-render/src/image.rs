//! A rendered image.

use std::io::{self, BufWriter};
use std::path::Path;

use image::RgbImage;
use osgish_io::WriteError;
use osgish_io::internal::AtomicFile;

use crate::output::{has_extension, unsupported, write_png};

/// An 8-bit sRGB image made by a [`Renderer`](crate::Renderer).
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub(crate) buffer: RgbImage,
    pub(crate) is_blank: bool,
}

impl Image {
    /// Returns the width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.buffer.dimensions().into()
    }

    /// Returns the pixels as sRGB red, green and blue, row by row from the top.
    pub fn pixels(&self) -> &[[u8; 3]] {
        self.buffer.as_raw().as_chunks().0
    }

    /// Returns whether the image shows nothing but the sky.
    pub fn is_blank(&self) -> bool {
        self.is_blank
    }

    /// Saves the image as a `.png` file.
    ///
    /// # Errors
    /// Fails if the extension is not `.png` or the file cannot be written. An existing file is then
    /// left unchanged.
    #[doc(alias = "writeImageFile")]
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), WriteError> {
        let path = path.as_ref();
        self.save_png(path)
            .map_err(|error| WriteError::new(path, error))
    }

    fn save_png(&self, path: &Path) -> io::Result<()> {
        if !has_extension(path, "png") {
            return Err(unsupported("an image can be written only as .png"));
        }
        let mut file = BufWriter::new(AtomicFile::create(path)?);
        write_png(&self.buffer, &mut file)?;
        file.into_inner()?.finish()
    }
}
