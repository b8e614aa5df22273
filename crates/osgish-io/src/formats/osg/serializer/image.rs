//! Reads an `osg::Image`, which names an image file, embeds one, or holds raw pixels.
//!
//! Unlike other classes, an image has a special layout rather than a table of fields. No image is
//! decoded here.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use osgish_core::Texture;

use super::Reader;
use crate::error::Result;
use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::array::Scalar::I32;
use crate::formats::osg::objects::image::RawImage;
use crate::formats::osg::stream::Bracket::{Block, Braces};
use crate::formats::osg::stream::{Syntax, UniqueId};

/// The storage code for an image whose raw pixels follow in the stream.
pub(crate) const IMAGE_INLINE_DATA: i32 = 0;
/// The storage code for an embedded image file, whose bytes follow in the stream.
pub(crate) const IMAGE_INLINE_FILE: i32 = 1;
/// The storage code for an image that is in a separate file.
pub(crate) const IMAGE_EXTERNAL: i32 = 2;

/// The header before raw pixels: each keyword of the text syntax, and how many integers follow it.
pub(crate) const INLINE_DATA_HEADER: [(&str, usize); 7] = [
    ("Origin", 1),
    ("Size", 3),
    ("InternalTextureFormat", 1),
    ("PixelFormat", 1),
    ("DataType", 1),
    ("Packing", 1),
    ("AllocationMode", 1),
];

/// The first version in which an image starts with its class name.
const FIRST_VERSION_WITH_CLASS_NAME: u32 = 95;

/// Reads an image, with the braces around it. Returns `None` if the image has no usable pixels.
pub(super) fn read_image(reader: &mut Reader<'_>) -> Result<Option<Texture>> {
    reader.stream.open(Braces)?;
    if reader.stream.version() >= FIRST_VERSION_WITH_CLASS_NAME {
        reader.stream.expect_keyword("ClassName")?;
        reader.stream.read_bytes()?;
    }
    reader.stream.expect_keyword("UniqueID")?;
    let id = UniqueId::Object(reader.read_u32()?);
    let image = reader.read_shared(id, |reader| {
        reader.has_assumed_definition = true;
        let texture = read_contents(reader)?;
        reader.skip_base_object_fields()?;
        Ok(texture.map_or(Object::Null, Object::Image))
    })?;
    reader.stream.close(Braces)?;

    match image {
        Object::Image(texture) => Ok(Some(texture)),
        _ => Ok(None),
    }
}

/// Reads an image's file name and any inline data. Without inline data, the named file is used.
fn read_contents(reader: &mut Reader<'_>) -> Result<Option<Texture>> {
    reader.stream.expect_keyword("FileName")?;
    let file_name = reader.stream.read_bytes()?;
    let place = reader.stream.place();
    let [_write_hint, storage] = reader.read_numbers_after("WriteHint", I32)?;

    let is_binary = reader.stream.syntax() != Syntax::Text;
    match storage as i32 {
        IMAGE_INLINE_DATA if is_binary || reader.stream.peek()? == b"Origin" => {
            return read_raw_image(reader);
        }
        IMAGE_INLINE_FILE if is_binary => {
            let file = reader.stream.read_bytes()?;
            if !file.is_empty() {
                return Ok(Some(Texture::from_bytes(file)));
            }
        }
        _ => {}
    }

    if file_name.is_empty() {
        return Ok(None);
    }
    let import = &mut *reader.graph.import;
    let file_name = import.decode_name(place.clone(), &file_name);
    Ok(Some(import.named_texture(place, &file_name)))
}

fn read_raw_image(reader: &mut Reader<'_>) -> Result<Option<Texture>> {
    let mut header = Vec::new();
    for (keyword, count) in INLINE_DATA_HEADER {
        reader.stream.expect_keyword(keyword)?;
        for _ in 0..count {
            header.push(reader.read_i32()?);
        }
    }
    let [_, width, height, _, _, pixel_format, data_type, packing, _] = header[..] else {
        unreachable!("`INLINE_DATA_HEADER` lists nine integers");
    };
    let image = RawImage {
        width,
        height,
        pixel_format,
        data_type,
        packing,
    };

    let pixels = read_raw_pixels(reader)?;
    let texture = image.to_texture(&pixels);
    if texture.is_none() && !pixels.is_empty() {
        reader.warn(
            "an image is skipped, since its pixel format is unknown or it has too few pixels",
        );
    }
    Ok(texture)
}

/// Reads raw pixels. The result starts with the largest mipmap level.
fn read_raw_pixels(reader: &mut Reader<'_>) -> Result<Vec<u8>> {
    // A binary file has all the levels in one string, followed by the offsets of the smaller
    // levels.
    if reader.stream.syntax() != Syntax::Text {
        let pixels = reader.stream.read_bytes()?;
        reader.read_list(Braces, Reader::read_u32)?;
        return Ok(pixels);
    }

    // A text file has one Base64 string for each level.
    reader.stream.expect_keyword("Data")?;
    let levels = reader.read_list(Block, |reader| reader.stream.read_bytes())?;
    let mut base64 = levels.into_iter().next().unwrap_or_default();
    base64.retain(|byte| !byte.is_ascii_whitespace());
    match STANDARD_PAD_INDIFFERENT.decode(base64) {
        Ok(pixels) => Ok(pixels),
        Err(error) => {
            reader.warn(format!("an image with bad Base64 is skipped: {error}"));
            Ok(Vec::new())
        }
    }
}
