//! PNG encoding and atomic file output, shared by images, films and plots.

use std::io::{self, Write};
use std::path::Path;

use image::RgbImage;
use osgish_io::WriteError;
use osgish_io::internal::AtomicFile;

/// Returns whether a path has the given extension, ignoring ASCII case.
pub(crate) fn has_extension(path: &Path, expected: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(expected))
}

/// Returns the error for output that cannot be written as requested, such as an unknown format.
pub(crate) fn unsupported(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, cause)
}

/// Encodes an image as PNG in memory.
pub(crate) fn encode_png(image: &RgbImage) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write_png(image, &mut bytes)?;
    Ok(bytes)
}

/// Writes an image as PNG. The rows are streamed, so a large image is never held in memory twice.
pub(crate) fn write_png(image: &RgbImage, output: &mut impl Write) -> io::Result<()> {
    let mut encoder = png::Encoder::new(output, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let mut rows = writer.stream_writer()?;
    rows.write_all(image.as_raw())?;
    rows.finish()?;
    Ok(writer.finish()?)
}

/// Writes the result of an encoder to a file, replacing any existing file atomically.
///
/// An encoding error is reported as a failure to write `path`.
pub(crate) fn save_encoded(path: &Path, encoded: io::Result<Vec<u8>>) -> Result<(), WriteError> {
    encoded
        .and_then(|bytes| {
            let mut file = AtomicFile::create(path)?;
            file.write_all(&bytes)?;
            file.finish()
        })
        .map_err(|error| WriteError::new(path, error))
}
