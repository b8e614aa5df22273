//! The directory of keys in which a GeoTIFF describes its coordinate system.

use std::ops::RangeInclusive;

use tiff_reader::Ifd;

const DIRECTORY_TAG: u16 = 34735;
const DOUBLES_TAG: u16 = 34736;
const TEXT_TAG: u16 = 34737;

pub(super) const PROJECTED: u16 = 1;
pub(super) const GEOGRAPHIC: u16 = 2;
pub(super) const GEOCENTRIC: u16 = 3;
pub(super) const USER_DEFINED: u16 = 32767;
const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;

/// ESRI's programs put a system's WKT in a citation, after these words.
pub(super) const ESRI_WKT_PREFIX: &str = "ESRI PE String = ";

/// Other codes say that a system is unknown or the file's own.
const EPSG_CODES: RangeInclusive<u16> = 1024..=32766;

/// The keys as the file has them. They stay with the scene's root, for a grid that is to lie on this one.
#[derive(Clone)]
pub(in crate::formats::elevation) struct Keys {
    /// A header and then the entries, each of four numbers.
    pub(in crate::formats::elevation) directory: Vec<u16>,
    pub(in crate::formats::elevation) doubles: Vec<f64>,
    pub(in crate::formats::elevation) text: String,
}

#[derive(Clone, Copy)]
pub(super) enum Key {
    ModelType = 1024,
    RasterType = 1025,
    Citation = 1026,
    GeographicSystem = 2048,
    GeographicCitation = 2049,
    Datum = 2050,
    AngularUnits = 2054,
    AngularUnitSize = 2055,
    Ellipsoid = 2056,
    SemiMajorAxis = 2057,
    SemiMinorAxis = 2058,
    InverseFlattening = 2059,
    PrimeMeridianLongitude = 2061,
    ToWgs84 = 2062,
    ProjectedSystem = 3072,
    ProjectedCitation = 3073,
    Projection = 3074,
    Method = 3075,
    LinearUnits = 3076,
    LinearUnitSize = 3077,
    StandardParallel1 = 3078,
    StandardParallel2 = 3079,
    NaturalOriginLongitude = 3080,
    NaturalOriginLatitude = 3081,
    FalseEasting = 3082,
    FalseNorthing = 3083,
    FalseOriginLongitude = 3084,
    FalseOriginLatitude = 3085,
    FalseOriginEasting = 3086,
    FalseOriginNorthing = 3087,
    CenterLongitude = 3088,
    CenterLatitude = 3089,
    CenterEasting = 3090,
    CenterNorthing = 3091,
    ScaleAtNaturalOrigin = 3092,
    ScaleAtCenter = 3093,
    Azimuth = 3094,
    PoleLongitude = 3095,
    RectifiedGridAngle = 3096,
    VerticalSystem = 4096,
    VerticalUnits = 4099,
}

impl Keys {
    pub(super) fn read(image: &Ifd) -> Self {
        let value = |tag| image.tag(tag).map(|tag| &tag.value);
        let directory = value(DIRECTORY_TAG).and_then(|value| value.as_u64_vec());
        Self {
            directory: directory
                .into_iter()
                .flatten()
                .map(|number| number as u16)
                .collect(),
            doubles: value(DOUBLES_TAG)
                .and_then(|value| value.as_f64_vec())
                .unwrap_or_default(),
            text: value(TEXT_TAG)
                .and_then(|value| value.as_str())
                .unwrap_or_default()
                .into(),
        }
    }

    /// Returns the keys of a geographic system that has an EPSG code.
    pub(in crate::formats::elevation) fn from_geographic_code(code: u16) -> Self {
        Self::from_entry(GEOGRAPHIC, [Key::GeographicSystem as u16, 0, 1, code])
    }

    /// Returns the keys of a projected system that has an EPSG code.
    pub(in crate::formats::elevation) fn from_projected_code(code: u16) -> Self {
        Self::from_entry(PROJECTED, [Key::ProjectedSystem as u16, 0, 1, code])
    }

    /// Returns keys that hold a system's WKT, or `None` if it is longer than a key can be.
    pub(in crate::formats::elevation) fn from_wkt(wkt: &str) -> Option<Self> {
        let one_line: String = wkt.lines().map(str::trim).collect();
        let text = format!("{ESRI_WKT_PREFIX}{one_line}|");
        let entry = [
            Key::ProjectedCitation as u16,
            TEXT_TAG,
            text.len().try_into().ok()?,
            0,
        ];
        Some(Self {
            text,
            ..Self::from_entry(USER_DEFINED, entry)
        })
    }

    fn from_entry(model: u16, entry: [u16; 4]) -> Self {
        let directory = [
            [1, 1, 0, 3],
            [Key::ModelType as u16, 0, 1, model],
            [Key::RasterType as u16, 0, 1, PIXEL_IS_AREA],
            entry,
        ];
        Self {
            directory: directory.concat(),
            doubles: Vec::new(),
            text: String::new(),
        }
    }

    /// Whether the tags place the centres of cells, and not their corners.
    pub(in crate::formats::elevation) fn is_of_points(&self) -> bool {
        self.short(Key::RasterType) == Some(PIXEL_IS_POINT)
    }

    pub(super) fn is_version_1_0(&self) -> bool {
        self.directory.starts_with(&[1, 1, 0])
    }

    /// Returns whether the keys say what kind of system the file is in.
    pub(super) fn has_model(&self) -> bool {
        self.short(Key::ModelType).is_some()
    }

    /// Returns each entry: its key, the tag that holds its values or 0, their count, and their offset.
    fn entries(&self) -> impl Iterator<Item = &[u16; 4]> {
        self.directory.as_chunks().0.iter().skip(1)
    }

    /// Whether there are keys, and all the values that they point to.
    pub(super) fn is_whole(&self) -> bool {
        let has_value = |&[_, tag, ..]: &[u16; 4]| match tag {
            DOUBLES_TAG => !self.doubles.is_empty(),
            TEXT_TAG => !self.text.is_empty(),
            _ => true,
        };
        self.entries().next().is_some() && self.entries().all(has_value)
    }

    /// Returns the count and the offset of a key's values in a tag.
    fn find(&self, key: Key, tag: u16) -> Option<[u16; 2]> {
        let entry = self
            .entries()
            .find(|entry| entry[..2] == [key as u16, tag])?;
        Some([entry[2], entry[3]])
    }

    /// Returns a value that stands in the directory itself. 0 means that it is undefined.
    pub(super) fn short(&self, key: Key) -> Option<u16> {
        let [_, value] = self.find(key, 0)?;
        (value != 0).then_some(value)
    }

    pub(super) fn epsg_code(&self, key: Key) -> Option<u16> {
        self.short(key).filter(|code| EPSG_CODES.contains(code))
    }

    pub(super) fn doubles(&self, key: Key) -> &[f64] {
        let [count, offset] = self
            .find(key, DOUBLES_TAG)
            .unwrap_or_default()
            .map(usize::from);
        self.doubles.get(offset..offset + count).unwrap_or_default()
    }

    pub(super) fn double(&self, key: Key) -> Option<f64> {
        self.doubles(key)
            .first()
            .copied()
            .filter(|number| number.is_finite())
    }

    /// Returns a text without the bar that ends it.
    pub(super) fn text(&self, key: Key) -> &str {
        let [count, offset] = self
            .find(key, TEXT_TAG)
            .unwrap_or_default()
            .map(usize::from);
        let text = self.text.get(offset..self.text.len().min(offset + count));
        text.unwrap_or_default().trim_end_matches('|')
    }
}
