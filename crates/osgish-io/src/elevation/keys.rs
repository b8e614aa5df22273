//! The keys that name a GeoTIFF's coordinate system.

use std::ops::RangeInclusive;

use tiff::tags::Tag;

use super::geotiff::Tiff;
use super::system::{Definition, NOT_METRES, System, Units};
use crate::Place;
use crate::error::Result;
use crate::import::Import;

/// As the file has them. They stay with the scene's root, for a grid that is to lie on this one.
#[derive(Clone)]
pub(super) struct Keys {
    /// A header and then the entries, each of four numbers.
    pub(super) directory: Vec<u16>,
    pub(super) doubles: Vec<f64>,
    pub(super) text: String,
}

#[derive(Clone, Copy)]
enum Key {
    ModelType = 1024,
    RasterType = 1025,
    GeographicSystem = 2048,
    AngularUnits = 2054,
    ProjectedSystem = 3072,
    ProjectedCitation = 3073,
    LinearUnits = 3076,
    VerticalUnits = 4099,
}

const PROJECTED: u16 = 1;
const GEOGRAPHIC: u16 = 2;
const GEOCENTRIC: u16 = 3;
const USER_DEFINED: u16 = 32767;
const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;
const METRE: u16 = 9001;
const DEGREES: [u16; 2] = [9102, 9122];

/// Other codes say that a system is unknown or the file's own.
const EPSG_CODES: RangeInclusive<u16> = 1024..=32766;

impl Keys {
    pub(super) fn read(tiff: &mut Tiff) -> Result<Self> {
        let directory = tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?;
        // The heights are read without these, so damage to them is no error.
        let doubles = tiff.get_tag_f64_vec(Tag::GeoDoubleParamsTag);
        let text = tiff.get_tag_ascii_string(Tag::GeoAsciiParamsTag);
        Ok(Self {
            directory: directory.unwrap_or_default(),
            doubles: doubles.unwrap_or_default(),
            text: text.unwrap_or_default(),
        })
    }

    /// `None` if the system is not defined, or at more length than a key can have.
    pub(super) fn of(system: &System) -> Option<Self> {
        let short = |key: Key, value| [key as u16, 0, 1, value];
        let mut text = String::new();
        let (model, entry) = match (system.definition.as_ref()?, system.units) {
            (&Definition::Epsg(code), Units::Degrees) => {
                (GEOGRAPHIC, short(Key::GeographicSystem, code))
            }
            (&Definition::Epsg(code), Units::Lengths) => {
                (PROJECTED, short(Key::ProjectedSystem, code))
            }
            // Not by its authority's code, which surveys keep when they move the meridian.
            (Definition::Wkt(wkt), _) => {
                let wkt = String::from_iter(wkt.lines().map(str::trim));
                text = format!("ESRI PE String = {wkt}|");
                let (tag, len) = (Tag::GeoAsciiParamsTag.to_u16(), text.len().try_into().ok()?);
                (USER_DEFINED, [Key::ProjectedCitation as u16, tag, len, 0])
            }
        };
        let model = short(Key::ModelType, model);
        let directory = [
            [1, 1, 0, 3],
            model,
            short(Key::RasterType, PIXEL_IS_AREA),
            entry,
        ];
        Some(Self {
            directory: directory.concat(),
            doubles: Vec::new(),
            text,
        })
    }

    /// Whether the tags place the centres of cells, and not their corners.
    pub(super) fn is_of_points(&self) -> bool {
        self.get(Key::RasterType) == Some(PIXEL_IS_POINT)
    }

    fn entries(&self) -> impl Iterator<Item = &[u16; 4]> {
        self.directory.as_chunks().0.iter().skip(1)
    }

    /// Whether there are keys, and all the values that they point to.
    fn is_whole(&self) -> bool {
        let has_value = |&[_, tag, ..]: &[u16; 4]| match Tag::from_u16_exhaustive(tag) {
            Tag::GeoDoubleParamsTag => !self.doubles.is_empty(),
            Tag::GeoAsciiParamsTag => !self.text.is_empty(),
            _ => true,
        };
        self.entries().next().is_some() && self.entries().all(has_value)
    }

    /// Only those whose values stand in the directory itself.
    fn get(&self, key: Key) -> Option<u16> {
        self.entries()
            .find(|entry| entry[..2] == [key as u16, 0])
            .map(|entry| entry[3])
    }

    pub(super) fn system(self, import: &mut Import) -> Result<System> {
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
        Ok(System {
            units,
            definition: epsg.map(Definition::Epsg),
            keys: Some(self).filter(Self::is_whole),
        })
    }
}
