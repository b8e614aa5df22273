//! From a picture to a file's bytes, and those to the disk.

use std::io::{self, Cursor, Write};
use std::path::Path;

use image::{ImageFormat, RgbImage, imageops};
use osgish_io::{Replacement, WriteError};
use plotters::prelude::*;

use crate::figure::{Picture, ZOOM, draw};

pub(crate) fn has_extension(file: &Path, extension: &str) -> bool {
    (file.extension()).is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

pub(crate) fn unsupported(cause: &str) -> io::Result<Vec<u8>> {
    Err(io::Error::new(io::ErrorKind::Unsupported, cause))
}

pub(crate) fn png(picture: &impl Picture) -> io::Result<Vec<u8>> {
    let (width, height) = picture.figure().size();
    let mut large = RgbImage::new(width, height);
    draw(
        picture,
        BitMapBackend::with_buffer(&mut large, (width, height)),
    )?;
    let image = imageops::thumbnail(&large, width / ZOOM as u32, height / ZOOM as u32);
    let mut bytes = Cursor::new(Vec::new());
    (image.write_to(&mut bytes, ImageFormat::Png)).map_err(io::Error::other)?;
    Ok(bytes.into_inner())
}

pub(crate) fn svg(picture: &impl Picture) -> io::Result<Vec<u8>> {
    let (width, height) = picture.figure().size();
    let mut text = String::new();
    draw(picture, SVGBackend::with_string(&mut text, (width, height)))?;
    let size = |zoom| format!(r#"width="{}" height="{}""#, width / zoom, height / zoom);
    Ok(text.replacen(&size(1), &size(ZOOM as u32), 1).into())
}

pub(crate) fn save(file: &Path, bytes: io::Result<Vec<u8>>) -> Result<(), WriteError> {
    let saved = bytes.and_then(|bytes| {
        let mut new = Replacement::create(file)?;
        new.write_all(&bytes)?;
        new.finish()
    });
    saved.map_err(|error| WriteError::new(file, error))
}
