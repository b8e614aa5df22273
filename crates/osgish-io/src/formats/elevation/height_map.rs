//! Reads PNG height maps, in which each pixel's grey level is a *sample*: a height before any scale
//! and offset.

use std::io::Cursor;

use image::codecs::png::PngDecoder;
use image::{ColorType, ImageDecoder, ImageError, Limits};
use osgish_core::NodeId;

use super::crs::GridCrs;
use super::geotransform::GeoTransform;
use super::grid::Grid;
use super::size::GridSize;
use super::{NO_DATA, pam, sidecar};
use crate::Place;
use crate::error::{ParseError, Result};
use crate::files::{Source, read_all};
use crate::import::Import;
use crate::limits::max_inflated_bytes;

/// The offset of the bit depth in a PNG file. The next byte is the colour type.
const BIT_DEPTH_OFFSET: usize = 24;
const COLOR_TYPE_GRAYSCALE: u8 = 0;

const WORLD_FILE_EXTENSIONS: [&str; 3] = ["pgw", "pngw", "wld"];

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let (size, mut samples) = decode(&read_all(source)?, import)?;

    // A PNG does not store its position on the map, so all its metadata comes from files beside it:
    // an `.aux.xml` file and a world file (such as `.pgw`).
    let metadata = pam::read(import)?;
    for sample in &mut samples {
        if Some(*sample) == metadata.no_data {
            *sample = NO_DATA;
        }
    }
    let geotransform = match metadata.geotransform {
        Some(geotransform) => Some(geotransform),
        None => sidecar::read_world_file(&WORLD_FILE_EXTENSIONS, import)?,
    };
    // A coordinate system is meaningless without a geotransform, which places the pixels on the
    // map.
    let crs = geotransform.and_then(|geotransform| {
        let cause = "it names no coordinate system";
        metadata
            .crs
            .or_else(|| GridCrs::guess(geotransform, size, cause, import))
    });

    let grid = Grid {
        size,
        values: samples,
        scaling: metadata.scaling,
        geotransform: geotransform.unwrap_or(GeoTransform::unit_pixels(size)),
        crs: crs.unwrap_or_default(),
    };
    grid.into_scene(import)
}

/// Decodes a PNG file, and returns its size and its samples.
fn decode(file: &[u8], import: &mut Import) -> Result<(GridSize, Vec<f64>)> {
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(max_inflated_bytes(file.len() as u64));
    let decoder = PngDecoder::with_limits(Cursor::new(file), limits).map_err(png_error)?;

    // Reject grey levels of fewer than 8 bits, because the decoder would rescale them and so change
    // the heights.
    if let Some([bit_depth @ ..8, COLOR_TYPE_GRAYSCALE, ..]) = file.get(BIT_DEPTH_OFFSET..) {
        let cause =
            format!("a height map must have 8 or 16 bits per sample, but this one has {bit_depth}");
        return Err(Place::Byte(BIT_DEPTH_OFFSET as u64).unsupported(cause));
    }
    let (columns, rows) = decoder.dimensions();
    let size = GridSize::new(columns.into(), rows.into(), &Place::File)?;
    size.check_decoding_limits(decoder.total_bytes(), import)?;

    let color_type = decoder.color_type();
    let mut pixels = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut pixels).map_err(png_error)?;
    Ok((size, gray_levels(&pixels, color_type, size)?))
}

/// Returns each pixel's grey level, or [`NO_DATA`] if the pixel is fully transparent. Fails if a
/// pixel is neither grey nor fully transparent.
fn gray_levels(pixels: &[u8], color_type: ColorType, size: GridSize) -> Result<Vec<f64>> {
    let channel_count = usize::from(color_type.channel_count());
    let gray_level = |(index, pixel): (usize, &[u8])| {
        let level = |channel: usize| match pixel.len() / channel_count {
            1 => pixel[channel].into(),
            _ => u16::from_ne_bytes(pixel.as_chunks().0[channel]),
        };
        if color_type.has_alpha() && level(channel_count - 1) == 0 {
            return Ok(NO_DATA);
        }
        if color_type.has_color() && (level(1) != level(0) || level(2) != level(0)) {
            let x = index % size.columns;
            let y = index / size.columns;
            let cause = format!("a height map must be grey, but the pixel at {x},{y} has a colour");
            return Err(Place::File.unsupported(cause));
        }
        Ok(level(0).into())
    };
    pixels
        .chunks(color_type.bytes_per_pixel().into())
        .enumerate()
        .map(gray_level)
        .collect()
}

fn png_error(error: ImageError) -> ParseError {
    let cause = format!(
        "the PNG cannot be read: {}",
        error.to_string().escape_debug()
    );
    match error {
        ImageError::Limits(_) => Place::File.too_large(cause),
        _ => Place::File.malformed(cause),
    }
}
