//! PNG pictures whose grey levels are heights.

use std::io::Cursor;

use image::codecs::png::PngDecoder;
use image::{ColorType, ImageDecoder, ImageError, Limits};
use osgish_core::NodeId;

use super::grid::Grid;
use super::layout::{HOLE, Placement, Size};
use super::side_files;
use crate::error::{ParseError, Result};
use crate::files::{Source, read_all};
use crate::import::Import;
use crate::{Place, limits};

/// Where the bit depth is in the file. The colour type follows it.
const DEPTH_OFFSET: usize = 24;
const GREY: u8 = 0;

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let file = read_all(source)?;
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(limits::max_inflated_bytes(file.len() as u64));
    let decoder = PngDecoder::with_limits(Cursor::new(&file), limits).map_err(fault)?;
    // The decoder would stretch such levels to 8 bits.
    if let Some([depth @ ..8, GREY, ..]) = file.get(DEPTH_OFFSET..) {
        let cause = format!("a height map must have 8 or 16 bits, and this has {depth}");
        return Err(Place::Byte(DEPTH_OFFSET as u64).unsupported(cause));
    }
    let ((columns, rows), color) = (decoder.dimensions(), decoder.color_type());
    let size = Size::new(columns.into(), rows.into(), &Place::File)?;
    size.check_unpacking(decoder.total_bytes(), import)?;
    let mut pixels = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut pixels).map_err(fault)?;
    let mut heights = heights(pixels, color, size)?;

    let metadata = side_files::auxiliary_metadata(import)?;
    for height in &mut heights {
        if Some(*height) == metadata.no_data {
            *height = HOLE;
        }
    }
    let placement = match metadata.placement {
        Some(placement) => Some(placement),
        None => side_files::world_file(&["pgw", "pngw", "wld"], import)?,
    };
    let system = placement.and_then(|placement| {
        let guess = || placement.guess_system(size, "it names no coordinate system", import);
        metadata.system.or_else(guess)
    });
    let grid = Grid {
        size,
        heights,
        scaling: metadata.scaling,
        placement: placement.unwrap_or(Placement::of_pixels(size)),
        system: system.unwrap_or_default(),
    };
    grid.into_scene(import)
}

fn heights(pixels: Vec<u8>, color: ColorType, size: Size) -> Result<Vec<f64>> {
    let channels = usize::from(color.channel_count());
    let height = |(at, pixel): (usize, &[u8])| {
        let level = |channel: usize| match pixel.len() / channels {
            1 => pixel[channel].into(),
            _ => u16::from_ne_bytes(pixel.as_chunks().0[channel]),
        };
        if color.has_alpha() && level(channels - 1) == 0 {
            return Ok(HOLE);
        }
        if color.has_color() && [level(1), level(2)] != [level(0); 2] {
            let (x, y) = (at % size.columns, at / size.columns);
            let cause = format!("a height map must be grey, and the pixel at {x},{y} has a colour");
            return Err(Place::File.unsupported(cause));
        }
        Ok(level(0).into())
    };
    let pixels = pixels.chunks(color.bytes_per_pixel().into());
    pixels.enumerate().map(height).collect()
}

fn fault(error: ImageError) -> ParseError {
    let cause = format!("the PNG is not read: {}", error.to_string().escape_debug());
    match error {
        ImageError::Limits(_) => Place::File.too_large(cause),
        _ => Place::File.malformed(cause),
    }
}
