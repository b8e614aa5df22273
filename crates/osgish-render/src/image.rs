use std::io::{self, BufWriter, Write};
use std::path::Path;

use image::RgbImage;
use osgish_io::WriteError;
use osgish_io::internal::AtomicFile;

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
        let path = path.as_ref();
        let save = || {
            if !has_extension(path, "png") {
                return unsupported("an image is written only as .png");
            }
            let mut sink = BufWriter::new(AtomicFile::create(path)?);
            write_png(&self.colors, &mut sink)?;
            sink.into_inner()?.finish()
        };
        save().map_err(|error| WriteError::new(path, error))
    }
}

pub(crate) fn has_extension(file: &Path, extension: &str) -> bool {
    (file.extension()).is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

pub(crate) fn unsupported<T>(cause: &str) -> io::Result<T> {
    Err(io::Error::new(io::ErrorKind::Unsupported, cause))
}

pub(crate) fn png_bytes(image: &RgbImage) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write_png(image, &mut bytes)?;
    Ok(bytes)
}

/// Encodes row by row, so that a large picture is not held twice.
fn write_png(image: &RgbImage, sink: &mut impl Write) -> io::Result<()> {
    let mut encoder = png::Encoder::new(sink, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let mut rows = writer.stream_writer()?;
    rows.write_all(image.as_raw())?;
    rows.finish()?;
    Ok(writer.finish()?)
}

pub(crate) fn save(file: &Path, bytes: io::Result<Vec<u8>>) -> Result<(), WriteError> {
    let saved = bytes.and_then(|bytes| {
        let mut new = AtomicFile::create(file)?;
        new.write_all(&bytes)?;
        new.finish()
    });
    saved.map_err(|error| WriteError::new(file, error))
}
