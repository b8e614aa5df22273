//! Decodes image files to RGBA pixels, and encodes pixels as PNG.
//!
//! A texture stores its bottom row first, as OpenGL does.

use std::io::Cursor;

use image::codecs::png::PngEncoder;
use image::imageops::flip_vertical_in_place;
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageError, ImageFormat,
    ImageReader,
};
use image_extras::sgi::SgiDecoder;
use osgish_core::Texture;

use super::dds::{self, BLOCK_SIDE, Dds, Layout};
use crate::error::{ParseError, Result};
use crate::memory::can_allocate;
use crate::{Place, limits};

/// The most memory that decoding needs for one pixel: 8 bytes for RGBA with 16-bit channels, plus 4
/// bytes for the copy with 8-bit channels.
const MAX_BYTES_PER_PIXEL: u64 = 12;

const SGI_MAGIC: [u8; 2] = [0x01, 0xDA];

/// Decodes an image file, whose format is detected from its first bytes.
pub(super) fn decode(file: &[u8]) -> Result<Texture> {
    let texture = if file.starts_with(dds::MAGIC) {
        decode_dds(&Dds::parse(file)?)?
    } else if file.starts_with(&SGI_MAGIC) {
        decode_with(SgiDecoder::new(Cursor::new(file))?, file.len())?
    } else {
        // TGA is the fallback, because it is the only supported format with no magic number.
        let reader = ImageReader::with_format(Cursor::new(file), ImageFormat::Tga);
        decode_with(reader.with_guessed_format()?.into_decoder()?, file.len())?
    };
    texture.ok_or_else(no_pixels_error)
}

/// Encodes a decoded texture as a PNG file.
pub(super) fn encode_png(texture: &Texture) -> Result<Vec<u8>> {
    let (width, pixels) = texture.pixels().expect("the texture has been decoded");
    let height = pixels.len() / width;
    let top_down: Vec<u8> = pixels.rchunks(width).flatten().flatten().copied().collect();
    let mut file = Vec::new();
    let color_type = ExtendedColorType::Rgba8;
    PngEncoder::new(&mut file).write_image(&top_down, width as u32, height as u32, color_type)?;
    Ok(file)
}

fn no_pixels_error() -> ParseError {
    Place::File.malformed("the image has no pixels")
}

/// Checks an image's dimensions against the size limits and the available memory.
fn check_dimensions(width: u32, height: u32, file_bytes: usize) -> Result<()> {
    // An image with billions of zero-width rows would pass the pixel limit, but take a long time to
    // decode.
    if width == 0 || height == 0 {
        return Err(no_pixels_error());
    }
    let pixel_count = u64::from(width) * u64::from(height);
    let max_pixels = limits::MAX_PIXELS.min(limits::max_inflated_bytes(file_bytes as u64));
    if pixel_count > max_pixels {
        let cause = format!("{width} by {height} pixels exceed the limit of {max_pixels}");
        return Err(Place::File.too_large(cause));
    }
    if !can_allocate(pixel_count * MAX_BYTES_PER_PIXEL) {
        let cause = format!("there is not enough memory for {width} by {height} pixels");
        return Err(Place::File.too_large(cause));
    }
    Ok(())
}

/// Runs a decoder of the `image` crate. Returns `None` if the image is empty.
fn decode_with(decoder: impl ImageDecoder, file_bytes: usize) -> Result<Option<Texture>> {
    let (width, height) = decoder.dimensions();
    check_dimensions(width, height, file_bytes)?;
    let mut image = DynamicImage::from_decoder(decoder)?.into_rgba8();
    flip_vertical_in_place(&mut image);
    let (pixels, _) = image.as_chunks();
    Ok(Texture::from_pixels(width as usize, pixels.iter().copied()))
}

/// Decodes a DDS image. The rows are deliberately not flipped, because OSG does not flip them.
fn decode_dds(dds: &Dds<'_>) -> Result<Option<Texture>> {
    check_dimensions(dds.width, dds.height, dds.data.len())?;
    let width = dds.width as usize;
    let decode_block = match dds.layout {
        Layout::Dxt1 => bcdec_rs::bc1,
        Layout::Dxt3 => bcdec_rs::bc2,
        Layout::Dxt5 => bcdec_rs::bc3,
        Layout::Masked { bytes, masks } => {
            let pixels = dds
                .data
                .chunks(bytes.into())
                .map(|pixel| unpack_pixel(pixel, masks));
            return Ok(Texture::from_pixels(width, pixels));
        }
    };

    // Decompress each block to RGBA pixels.
    let block_bytes = dds.layout.block_bytes();
    let row_pitch = BLOCK_SIDE * size_of::<[u8; 4]>();
    let mut blocks = vec![[[0; 4]; BLOCK_SIDE * BLOCK_SIDE]; dds.data.len() / block_bytes];
    for (block, compressed) in blocks.iter_mut().zip(dds.data.chunks(block_bytes)) {
        decode_block(compressed, block.as_flattened_mut(), row_pitch);
    }

    // Rearrange the blocks' pixels into rows.
    let blocks_per_row = width.div_ceil(BLOCK_SIDE);
    let pixel_at = |x: usize, y: usize| {
        let block = &blocks[y / BLOCK_SIDE * blocks_per_row + x / BLOCK_SIDE];
        block[y % BLOCK_SIDE * BLOCK_SIDE + x % BLOCK_SIDE]
    };
    let pixels = (0..dds.height as usize).flat_map(|y| (0..width).map(move |x| pixel_at(x, y)));
    Ok(Texture::from_pixels(width, pixels))
}

/// Converts a little-endian packed pixel to 8-bit RGBA. A channel whose mask is zero becomes 255.
fn unpack_pixel(pixel: &[u8], masks: [u32; 4]) -> [u8; 4] {
    let bits = pixel
        .iter()
        .rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
    masks.map(|mask| {
        let level = (u64::from(bits & mask) * 255).checked_div(mask.into());
        level.map_or(u8::MAX, |level| level as u8)
    })
}

impl From<ImageError> for ParseError {
    fn from(error: ImageError) -> Self {
        let cause = error.to_string();
        match error {
            ImageError::Limits(_) => Place::File.too_large(cause),
            ImageError::Unsupported(_) => Place::File.unsupported(cause.escape_debug()),
            _ => Place::File.malformed(format!("the image is damaged: {}", cause.escape_debug())),
        }
    }
}
