//! The tags that put a GeoTIFF on the map. `keys.rs` says which map.

use nalgebra::{Matrix2, Vector2};
use tiff::tags::Tag;

use super::geotiff::Tiff;
use super::grid::{Placement, Size};
use super::keys::Keys;
use super::system::System;
use crate::Place;
use crate::error::Result;
use crate::import::Import;

pub(super) fn read(
    tiff: &mut Tiff,
    size: Size,
    import: &mut Import,
) -> Result<(Placement, System)> {
    let Some(mut placement) = raster_to_map(tiff)? else {
        import.warn(
            Place::File,
            "it has no georeference, so its cells are put 1 apart",
        );
        return Ok((Placement::of_pixels(size), System::default()));
    };
    let keys = Keys::read(tiff)?;
    if !keys.is_of_points() {
        placement.first = placement.at(Vector2::repeat(0.5));
    }
    Ok((placement, keys.system(import)?))
}

fn raster_to_map(tiff: &mut Tiff) -> Result<Option<Placement>> {
    let mut numbers = |tag| match tiff.find_tag(tag)? {
        Some(value) => value.into_f64_vec(),
        None => Ok(Vec::new()),
    };
    let matrix = numbers(Tag::ModelTransformationTag)?;
    let (tiepoints, scale) = (
        numbers(Tag::ModelTiepointTag)?,
        numbers(Tag::ModelPixelScaleTag)?,
    );
    Ok(match (&tiepoints[..], &scale[..], &matrix[..]) {
        (&[column, row, _, x, y, ..], &[width, height, ..], _) => {
            let steps = Matrix2::new(width, 0.0, 0.0, -height);
            let first = Vector2::new(x, y) - steps * Vector2::new(column, row);
            Some(Placement { first, steps })
        }
        (_, _, &[a, b, _, x, c, d, _, y, ..]) => Some(Placement {
            first: Vector2::new(x, y),
            steps: Matrix2::new(a, b, c, d),
        }),
        _ => None,
    })
}
