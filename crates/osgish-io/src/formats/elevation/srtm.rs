//! SRTM `.hgt` tiles: a square degree of big-endian heights, which only the file's name places.

use nalgebra::Vector2;
use osgish_core::NodeId;

use super::grid::Grid;
use super::layout::{HOLE, Placement, Size};
use super::side_files;
use super::system::System;
use crate::Place;
use crate::error::Result;
use crate::files::{Source, read_all};
use crate::import::Import;

const VOID: i16 = i16::MIN;
const USUAL_SIDES: [u64; 2] = [1201, 3601];
const SECONDS_PER_DEGREE: u64 = 3600;

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let name = import
        .file
        .file_name()
        .unwrap_or_default()
        .to_ascii_uppercase();
    let Some(south_west) = name.as_encoded_bytes().array_windows().find_map(position) else {
        let cause = "an SRTM tile's position is in its name, which must be like N44W072.hgt";
        return Err(Place::File.unsupported(cause));
    };
    let bytes = read_all(source)?;
    let size = size(bytes.len() as u64, import)?;
    let height = |&pair| match i16::from_be_bytes(pair) {
        VOID => HOLE,
        metres => metres.into(),
    };
    let grid = Grid {
        size,
        heights: bytes.as_chunks().0.iter().map(height).collect(),
        scaling: side_files::auxiliary_metadata(import)?.scaling,
        placement: Placement::north_up(south_west, size.last().map(f64::recip), size),
        system: System::wgs84(),
    };
    drop(bytes);
    grid.into_scene(import)
}

/// The longitude and latitude in a name such as `N44W072`.
fn position(name: &[u8; 7]) -> Option<Vector2<f64>> {
    let angle = |text: &[u8], [plus, minus]: [u8; 2], range: std::ops::Range<i32>| {
        let push = |sum, &digit| Some(sum * 10 + char::from(digit).to_digit(10)? as i32);
        let degrees = text[1..].iter().try_fold(0, push)?;
        let signed = match text[0] {
            side if side == plus => degrees,
            side if side == minus => -degrees,
            _ => return None,
        };
        range.contains(&signed).then_some(f64::from(signed))
    };
    let (latitude, longitude) = name.split_at(3);
    Some(Vector2::new(
        angle(longitude, *b"EW", -180..180)?,
        angle(latitude, *b"NS", -90..90)?,
    ))
}

/// With no header, only its length can show that a tile is cut short.
fn size(bytes: u64, import: &mut Import) -> Result<Size> {
    let side = (bytes / 2).isqrt();
    if side < 2 || 2 * side * side != bytes || !SECONDS_PER_DEGREE.is_multiple_of(side - 1) {
        let cause = "the file ends here, which is not after 1201 by 1201 or 3601 by 3601 heights";
        return Err(Place::Byte(bytes).malformed(cause));
    }
    if !USUAL_SIDES.contains(&side) {
        let message = format!("{side} by {side} heights are unusual; is the file cut short?");
        import.warn(Place::File, message);
    }
    Size::new(side, side, &Place::File)
}
