//! The tags and keys that put a GeoTIFF on the map.

use std::ops::RangeInclusive;

use nalgebra::{Matrix2, Vector2};
use tiff::tags::Tag;

use super::geotiff::Tiff;
use super::grid::{Placement, Size};
use super::system::{Definition, NOT_METRES, System, Units};
use crate::Place;
use crate::error::Result;
use crate::import::Import;

#[derive(Clone, Copy)]
enum Key {
    ModelType = 1024,
    RasterType = 1025,
    GeographicSystem = 2048,
    AngularUnits = 2054,
    ProjectedSystem = 3072,
    LinearUnits = 3076,
    VerticalUnits = 4099,
}

const GEOGRAPHIC: u16 = 2;
const GEOCENTRIC: u16 = 3;
const PIXEL_IS_POINT: u16 = 2;
const METRE: u16 = 9001;
const DEGREES: [u16; 2] = [9102, 9122];

/// Other codes say that a system is unknown or the file's own.
const EPSG_CODES: RangeInclusive<u16> = 1024..=32766;

/// The key directory: a header and then the entries, each of four numbers.
struct Keys(Vec<u16>);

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
    let keys = Keys(
        tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?
            .unwrap_or_default(),
    );
    if keys.get(Key::RasterType) != Some(PIXEL_IS_POINT) {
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

impl Keys {
    /// Only those whose values stand in the directory itself.
    fn get(&self, key: Key) -> Option<u16> {
        let mut entries = self.0.as_chunks::<4>().0.iter().skip(1);
        entries
            .find(|entry| entry[..2] == [key as u16, 0])
            .map(|entry| entry[3])
    }

    fn system(&self, import: &mut Import) -> Result<System> {
        let (projected, geographic) = (
            self.get(Key::ProjectedSystem),
            self.get(Key::GeographicSystem),
        );
        let (units, code) = match (self.get(Key::ModelType), projected, geographic) {
            (Some(GEOCENTRIC), ..) => {
                return Err(Place::File.unsupported("a geocentric grid is not read"));
            }
            (Some(GEOGRAPHIC), ..) | (None, None, Some(_)) => (Units::Degrees, geographic),
            (None, None, None) => {
                import.warn(
                    Place::File,
                    "it names no coordinate system, and is taken to be in metres",
                );
                (Units::Lengths, None)
            }
            _ => (Units::Lengths, projected),
        };
        let is_other = |key, usual: &[u16]| self.get(key).is_some_and(|it| !usual.contains(&it));
        if matches!(units, Units::Degrees) && is_other(Key::AngularUnits, &DEGREES) {
            return Err(Place::File.unsupported("its angles are not in degrees"));
        }
        if is_other(Key::LinearUnits, &[METRE]) || is_other(Key::VerticalUnits, &[METRE]) {
            import.warn(Place::File, NOT_METRES);
        }
        let epsg = code.filter(|code| EPSG_CODES.contains(code));
        if code != epsg {
            import.warn(
                Place::File,
                "a coordinate system that has no EPSG code is skipped",
            );
        }
        let definition = epsg.map(Definition::Epsg);
        Ok(System { units, definition })
    }
}
