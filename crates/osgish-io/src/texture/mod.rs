//! Decodes and converts texture images. Scene readers leave images encoded until they are needed.

#[cfg(feature = "textures")]
mod codec;
pub(crate) mod dds;

use std::borrow::Cow;
use std::path::Path;

use osgish_core::Texture;

use crate::ReadError;
use crate::error::{ParseError, Result};
use crate::files::{open_regular_file, read_all};

const PNG_MAGIC: &[u8] = b"\x89PNG";
const JPEG_MAGIC: &[u8] = b"\xFF\xD8";

/// Decodes a texture's image to [pixels](Texture::pixels), and returns the result as a new texture.
///
/// The image may be PNG, JPEG, SGI, DDS, BMP or TGA. Scene readers do not decode images, so call
/// this once for each texture that you draw.
///
/// # Errors
/// If the image file cannot be opened, is damaged, has an unsupported format or exceeds a size
/// limit.
#[doc(alias = "readImageFile")]
pub fn decode_texture(texture: &Texture) -> Result<Texture, ReadError> {
    let to_read_error = |error: ParseError| error.in_file(image_name(texture));
    let Some(bytes) = encoded_bytes(texture).map_err(to_read_error)? else {
        return Ok(texture.clone());
    };
    let decoded = codec::decode(&bytes).map_err(to_read_error)?;
    Ok(decoded
        .with_wrap(texture.wrap())
        .with_outside_file(texture.outside_file().cloned()))
}

/// The content of a PNG or JPEG file. Nearly every program can open these two formats.
pub(crate) struct ImageFile<'a> {
    pub(crate) kind: ImageKind,
    pub(crate) bytes: Cow<'a, [u8]>,
}

/// The format of an [`ImageFile`].
#[derive(Clone, Copy)]
pub(crate) enum ImageKind {
    Png,
    Jpeg,
}

impl ImageKind {
    /// Returns the file extension, which is also the last part of the media type, as in
    /// `image/png`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpeg",
        }
    }
}

/// Returns a texture's image unchanged if it is PNG or JPEG, and otherwise converts it to PNG.
pub(crate) fn to_png_or_jpeg(texture: &Texture) -> Result<ImageFile<'_>, ReadError> {
    let convert = || -> Result<ImageFile<'_>> {
        let (kind, bytes) = match encoded_bytes(texture)? {
            Some(bytes) if bytes.starts_with(PNG_MAGIC) => (ImageKind::Png, bytes),
            Some(bytes) if bytes.starts_with(JPEG_MAGIC) => (ImageKind::Jpeg, bytes),
            Some(bytes) => {
                let decoded = codec::decode(&bytes)?;
                (ImageKind::Png, codec::encode_png(&decoded)?.into())
            }
            None => (ImageKind::Png, codec::encode_png(texture)?.into()),
        };
        Ok(ImageFile { kind, bytes })
    };
    convert().map_err(|error| error.in_file(image_name(texture)))
}

/// Returns the bytes of a texture's image file, or `None` if the texture is already decoded.
fn encoded_bytes(texture: &Texture) -> Result<Option<Cow<'_, [u8]>>> {
    Ok(match texture.file() {
        Some(file) => Some(read_all(open_regular_file(file)?)?.into()),
        None => texture.bytes().map(Cow::Borrowed),
    })
}

/// Returns the name that error messages use for a texture's image.
fn image_name(texture: &Texture) -> &Path {
    texture.file().unwrap_or(Path::new("an embedded image"))
}

/// A stub codec, which reports that the feature `textures` is off.
#[cfg(not(feature = "textures"))]
mod codec {
    use osgish_core::Texture;

    use crate::Place;
    use crate::error::{Result, disabled_feature_message};

    pub(super) fn decode(_: &[u8]) -> Result<Texture> {
        Err(Place::File.unsupported(disabled_feature_message("textures")))
    }

    pub(super) fn encode_png(_: &Texture) -> Result<Vec<u8>> {
        Err(Place::File.unsupported(disabled_feature_message("textures")))
    }
}
