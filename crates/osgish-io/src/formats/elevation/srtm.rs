//! Reads the `.hgt` elevation tiles of the Shuttle Radar Topography Mission (SRTM).
//!
//! A tile covers one degree of longitude by one of latitude, and is a square grid of *samples*:
//! big-endian 16-bit heights in metres. It has no header: the file's name gives its position, and
//! the file's length gives its number of samples.

use std::ops::Range;

use nalgebra::Vector2;
use osgish_core::NodeId;

use super::crs::GridCrs;
use super::geotransform::GeoTransform;
use super::grid::Grid;
use super::size::GridSize;
use super::{NO_DATA, pam};
use crate::Place;
use crate::error::Result;
use crate::files::{Source, read_all};
use crate::import::Import;

/// The sample that marks a cell with no data.
const VOID: i16 = i16::MIN;

/// The number of samples along each side of a standard tile, for spacings of 3 arc-seconds and 1
/// arc-second.
const STANDARD_SIDE_LENGTHS: [u64; 2] = [1201, 3601];

const ARC_SECONDS_PER_DEGREE: u64 = 3600;

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let file_name = import
        .file
        .file_name()
        .unwrap_or_default()
        .to_ascii_uppercase();
    let mut name_windows = file_name.as_encoded_bytes().array_windows();
    let Some(south_west) = name_windows.find_map(parse_tile_name) else {
        let cause = "an SRTM tile's file name must give its position, as in N44W072.hgt";
        return Err(Place::File.unsupported(cause));
    };

    let bytes = read_all(source)?;
    let size = size_from_length(bytes.len() as u64, import)?;
    let (samples, _) = bytes.as_chunks();
    let decode = |&sample| match i16::from_be_bytes(sample) {
        VOID => NO_DATA,
        meters => meters.into(),
    };
    let cell_size = size.last_cell().map(f64::recip);
    let grid = Grid {
        size,
        values: samples.iter().map(decode).collect(),
        scaling: pam::read(import)?.scaling,
        geotransform: GeoTransform::north_up(south_west, cell_size, size),
        crs: GridCrs::wgs84(),
    };

    // Free the file's bytes before the mesh is allocated.
    drop(bytes);
    grid.into_scene(import)
}

/// Returns the longitude and latitude of a tile's south-west sample, from a name such as `N44W072`.
fn parse_tile_name(name: &[u8; 7]) -> Option<Vector2<f64>> {
    let (latitude, longitude) = name.split_at(3);
    Some(Vector2::new(
        parse_angle(longitude, *b"EW", -180..180)?,
        parse_angle(latitude, *b"NS", -90..90)?,
    ))
}

/// Parses a hemisphere's letter followed by whole degrees, such as `W072`.
fn parse_angle(text: &[u8], [positive, negative]: [u8; 2], range: Range<i32>) -> Option<f64> {
    let (&hemisphere, digits) = text.split_first()?;
    let mut degrees = 0;
    for &digit in digits {
        degrees = degrees * 10 + char::from(digit).to_digit(10)? as i32;
    }
    if hemisphere == negative {
        degrees = -degrees;
    } else if hemisphere != positive {
        return None;
    }
    range.contains(&degrees).then_some(f64::from(degrees))
}

/// Returns a tile's number of columns and rows, given the length of its file.
///
/// A tile has no header, so the only way to detect a truncated file is to check its length. The
/// length must match a square grid whose samples are a whole number of arc-seconds apart.
fn size_from_length(byte_count: u64, import: &mut Import) -> Result<GridSize> {
    let side = (byte_count / 2).isqrt();
    let is_square = 2 * side * side == byte_count;
    if side < 2 || !is_square || !ARC_SECONDS_PER_DEGREE.is_multiple_of(side - 1) {
        let cause = "the file ends here, but a tile has 1201 by 1201 or 3601 by 3601 heights";
        return Err(Place::Byte(byte_count).malformed(cause));
    }
    if !STANDARD_SIDE_LENGTHS.contains(&side) {
        let message = format!("{side} by {side} is an unusual grid size; is the file cut short?");
        import.warn(Place::File, message);
    }
    GridSize::new(side, side, &Place::File)
}
