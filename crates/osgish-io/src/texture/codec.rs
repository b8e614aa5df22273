//! Between image files and pixels.

use std::io::Cursor;

use image::codecs::png::PngEncoder;
use image::imageops::flip_vertical_in_place;
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageError, ImageFormat,
    ImageReader,
};
use image_extras::sgi::SgiDecoder;
use osgish_core::Texture;

use super::dds::{self, Dds, Layout};
use crate::error::{ParseError, Result};
use crate::memory::can_allocate;
use crate::{Place, limits};

/// The peak while decoding: 16-bit RGBA as it is stored, and its 8-bit copy.
const MAX_BYTES_PER_PIXEL: u64 = 12;

const SGI_MAGIC: [u8; 2] = [0x01, 0xDA];

pub(super) fn decode(bytes: &[u8]) -> Result<Texture> {
    let texture = if bytes.starts_with(dds::MAGIC) {
        from_dds(&Dds::parse(bytes)?)?
    } else if bytes.starts_with(&SGI_MAGIC) {
        from_picture(SgiDecoder::new(Cursor::new(bytes))?, bytes)?
    } else {
        // TGA alone has no mark.
        let reader = ImageReader::with_format(Cursor::new(bytes), ImageFormat::Tga);
        from_picture(reader.with_guessed_format()?.into_decoder()?, bytes)?
    };
    texture.ok_or_else(no_pixels)
}

fn no_pixels() -> ParseError {
    Place::File.malformed("the image has no pixels")
}

pub(super) fn png(texture: &Texture) -> Result<Vec<u8>> {
    let (width, pixels) = texture.pixels().expect("it has been decoded");
    let from_the_top = Vec::from_iter(pixels.rchunks(width).flatten().flatten().copied());
    let (mut file, height) = (Vec::new(), pixels.len() / width);
    let color = ExtendedColorType::Rgba8;
    PngEncoder::new(&mut file).write_image(&from_the_top, width as u32, height as u32, color)?;
    Ok(file)
}

fn check_file_size(width: u32, height: u32, file_bytes: usize) -> Result<()> {
    // Billions of empty rows would pass the limit, and still take time.
    if width == 0 || height == 0 {
        return Err(no_pixels());
    }
    let most = limits::MAX_PIXELS.min(limits::max_inflated_bytes(file_bytes as u64));
    if u64::from(width) * u64::from(height) > most {
        let cause = format!("{width} by {height} pixels exceed the limit of {most}");
        return Err(Place::File.too_large(cause));
    }
    if !can_allocate(u64::from(width) * u64::from(height) * MAX_BYTES_PER_PIXEL) {
        let cause = format!("there is not enough memory for {width} by {height} pixels");
        return Err(Place::File.too_large(cause));
    }
    Ok(())
}

fn from_picture(decoder: impl ImageDecoder, file: &[u8]) -> Result<Option<Texture>> {
    let (width, height) = decoder.dimensions();
    check_file_size(width, height, file.len())?;
    let mut image = DynamicImage::from_decoder(decoder)?.into_rgba8();
    flip_vertical_in_place(&mut image);
    let (pixels, _) = image.as_chunks();
    Ok(Texture::from_pixels(width as usize, pixels.iter().copied()))
}

/// As OSG does, this takes the rows in the order in which they are stored.
fn from_dds(dds: &Dds<'_>) -> Result<Option<Texture>> {
    check_file_size(dds.width, dds.height, dds.data.len())?;
    let width = dds.width as usize;
    let decode_block = match dds.layout {
        Layout::Dxt1 => bcdec_rs::bc1,
        Layout::Dxt3 => bcdec_rs::bc2,
        Layout::Dxt5 => bcdec_rs::bc3,
        Layout::Masked { bytes, masks } => {
            let pixels = dds.data.chunks(bytes.into()).map(|it| unmasked(it, masks));
            return Ok(Texture::from_pixels(width, pixels));
        }
    };
    let blocks_across = width.div_ceil(4);
    let mut blocks = vec![[[0; 4]; 16]; dds.data.len() / dds.layout.block_bytes()];
    for (block, bytes) in (blocks.iter_mut()).zip(dds.data.chunks(dds.layout.block_bytes())) {
        decode_block(bytes, block.as_flattened_mut(), 4 * 4);
    }
    let pixel = |x: usize, y: usize| blocks[y / 4 * blocks_across + x / 4][y % 4 * 4 + x % 4];
    let pixels = (0..dds.height as usize).flat_map(|y| (0..width).map(move |x| pixel(x, y)));
    Ok(Texture::from_pixels(width, pixels))
}

/// A channel that has no bits is full.
fn unmasked(pixel: &[u8], masks: [u32; 4]) -> [u8; 4] {
    let bits = pixel
        .iter()
        .rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
    let share = |mask: u32| (u64::from(bits & mask) * 255).checked_div(mask.into());
    masks.map(|mask| share(mask).map_or(u8::MAX, |level| level as u8))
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
