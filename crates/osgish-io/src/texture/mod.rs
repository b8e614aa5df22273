//! Images, which are decoded only when asked for.

#[cfg(feature = "textures")]
mod codec;
pub(crate) mod dds;

use std::borrow::Cow;
use std::path::Path;

use osgish_core::Texture;

use crate::ReadError;
use crate::error::Result;
use crate::files::{open_regular_file, read_all};

/// The same texture as [pixels](Texture::pixels), from PNG, JPEG, SGI, DDS, BMP or TGA.
///
/// Readers leave images as they find them, so call this once for each texture that is drawn.
///
/// # Errors
/// If its file cannot be opened, or the image is damaged, of another format or past a limit.
#[doc(alias = "readImageFile")]
pub fn decode_texture(texture: &Texture) -> Result<Texture, ReadError> {
    let decoded = || match image_bytes(texture)? {
        Some(bytes) => Ok(codec::decode(&bytes)?
            .with_wrap(texture.wrap())
            .with_outside_file(texture.outside_file().cloned())),
        None => Ok(texture.clone()),
    };
    of_texture(texture, decoded())
}

/// The whole of an image file that every program can open.
pub(crate) struct ImageFile<'a> {
    pub(crate) kind: ImageKind,
    pub(crate) bytes: Cow<'a, [u8]>,
}

#[derive(Clone, Copy)]
pub(crate) enum ImageKind {
    Png,
    Jpeg,
}

impl ImageKind {
    /// Both a file's extension and the end of its media type.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpeg",
        }
    }
}

/// A PNG or JPEG as it is, and any other image as a PNG.
pub(crate) fn to_png_or_jpeg(texture: &Texture) -> Result<ImageFile<'_>, ReadError> {
    let image = || {
        let (kind, bytes) = match image_bytes(texture)? {
            Some(bytes) if bytes.starts_with(b"\x89PNG") => (ImageKind::Png, bytes),
            Some(bytes) if bytes.starts_with(b"\xFF\xD8") => (ImageKind::Jpeg, bytes),
            Some(bytes) => (ImageKind::Png, codec::png(&codec::decode(&bytes)?)?.into()),
            None => (ImageKind::Png, codec::png(texture)?.into()),
        };
        Ok(ImageFile { kind, bytes })
    };
    of_texture(texture, image())
}

/// `None` for a texture that is pixels.
fn image_bytes(texture: &Texture) -> Result<Option<Cow<'_, [u8]>>> {
    Ok(match texture.file() {
        Some(file) => Some(read_all(open_regular_file(file)?)?.into()),
        None => texture.bytes().map(Cow::Borrowed),
    })
}

fn of_texture<T>(texture: &Texture, result: Result<T>) -> Result<T, ReadError> {
    let file = texture.file().unwrap_or(Path::new("an embedded image"));
    result.map_err(|error| error.in_file(file))
}

#[cfg(not(feature = "textures"))]
mod codec {
    use osgish_core::Texture;

    use crate::Place;
    use crate::error::{Result, disabled_feature_message};

    pub(super) fn decode(_: &[u8]) -> Result<Texture> {
        Err(Place::File.unsupported(disabled_feature_message("textures")))
    }

    pub(super) fn png(_: &Texture) -> Result<Vec<u8>> {
        Err(Place::File.unsupported(disabled_feature_message("textures")))
    }
}
