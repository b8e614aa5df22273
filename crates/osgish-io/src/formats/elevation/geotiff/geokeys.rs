//! Reads and builds the GeoKey directory, the list of key-value pairs in which a GeoTIFF describes
//! its coordinate reference system (CRS).
//!
//! The directory is a list of `u16`: a header of four numbers, and then four numbers for each key.
//! A key's entry is `[key id, location, count, offset]`. The location is the id of the TIFF tag
//! that holds the key's values, and `count` and `offset` select the values within that tag. If the
//! location is 0, the entry's last number is the value itself.

use std::ops::{Range, RangeInclusive};

use tiff_reader::Ifd;

const DIRECTORY_TAG: u16 = 34735;
const DOUBLE_PARAMS_TAG: u16 = 34736;
const ASCII_PARAMS_TAG: u16 = 34737;

/// The `location` that means "the value is in the directory entry itself".
const INLINE: u16 = 0;

/// The first three numbers of the directory's header in GeoTIFF 1.0. The fourth is the key count.
const VERSION_1_0: [u16; 3] = [1, 1, 0];

// Values of `GeoKey::ModelType`.
pub(super) const MODEL_PROJECTED: u16 = 1;
pub(super) const MODEL_GEOGRAPHIC: u16 = 2;
pub(super) const MODEL_GEOCENTRIC: u16 = 3;

// Values of `GeoKey::RasterType`.
const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;

/// The value that means "no standard code applies". Other keys then give the details.
const USER_DEFINED: u16 = 32767;

/// The key values that are EPSG codes. The others are reserved, user-defined or private.
const EPSG_CODES: RangeInclusive<u16> = 1024..=32766;

/// The two EPSG codes for the degree as a unit.
const DEGREE_UNIT_CODES: [u16; 2] = [9102, 9122];

/// The prefix that marks well-known text (WKT) in a *citation*, a key that holds free text. ESRI's
/// programs store the CRS in this way.
pub(super) const ESRI_WKT_PREFIX: &str = "ESRI PE String = ";

/// A GeoTIFF's GeoKeys, kept as the contents of their three TIFF tags so that they can be written
/// back unchanged.
#[derive(Clone)]
pub(crate) struct GeoKeys {
    pub(crate) directory: Vec<u16>,
    pub(crate) double_params: Vec<f64>,
    pub(crate) ascii_params: String,
}

/// The GeoKeys that osgish uses, with their ids.
#[derive(Clone, Copy)]
pub(super) enum GeoKey {
    ModelType = 1024,
    RasterType = 1025,
    Citation = 1026,
    GeographicCrs = 2048,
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
    ProjectedCrs = 3072,
    ProjectedCitation = 3073,
    Projection = 3074,
    ProjectionMethod = 3075,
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
    VerticalCrs = 4096,
    VerticalUnits = 4099,
}

impl GeoKeys {
    /// Reads an image's GeoKeys. A missing tag is treated as empty.
    pub(super) fn read(image: &Ifd) -> Self {
        let tag_value = |tag| image.tag(tag).map(|tag| &tag.value);
        Self {
            directory: tag_value(DIRECTORY_TAG)
                .and_then(|value| value.as_u64_vec())
                .unwrap_or_default()
                .into_iter()
                .map(|number| number as u16)
                .collect(),
            double_params: tag_value(DOUBLE_PARAMS_TAG)
                .and_then(|value| value.as_f64_vec())
                .unwrap_or_default(),
            ascii_params: tag_value(ASCII_PARAMS_TAG)
                .and_then(|value| value.as_str())
                .unwrap_or_default()
                .into(),
        }
    }

    /// Returns the GeoKeys for a geographic CRS that has an EPSG code.
    pub(crate) fn from_geographic_code(code: u16) -> Self {
        Self::from_crs_entry(MODEL_GEOGRAPHIC, inline_entry(GeoKey::GeographicCrs, code))
    }

    /// Returns the GeoKeys for a projected CRS that has an EPSG code.
    pub(crate) fn from_projected_code(code: u16) -> Self {
        Self::from_crs_entry(MODEL_PROJECTED, inline_entry(GeoKey::ProjectedCrs, code))
    }

    /// Returns GeoKeys that hold a CRS's WKT in a citation, as ESRI's programs write it. Returns
    /// `None` if the WKT is too long for a key.
    pub(crate) fn from_wkt(wkt: &str) -> Option<Self> {
        let one_line: String = wkt.lines().map(str::trim).collect();
        let citation = format!("{ESRI_WKT_PREFIX}{one_line}|");
        let length = citation.len().try_into().ok()?;
        let entry = [
            GeoKey::ProjectedCitation as u16,
            ASCII_PARAMS_TAG,
            length,
            0,
        ];
        Some(Self {
            ascii_params: citation,
            ..Self::from_crs_entry(USER_DEFINED, entry)
        })
    }

    /// Returns a directory of three keys: the model type, the raster type and `crs_entry`.
    fn from_crs_entry(model_type: u16, crs_entry: [u16; 4]) -> Self {
        let entries = [
            inline_entry(GeoKey::ModelType, model_type),
            inline_entry(GeoKey::RasterType, PIXEL_IS_AREA),
            crs_entry,
        ];
        let mut directory = VERSION_1_0.to_vec();
        directory.push(entries.len() as u16);
        directory.extend(entries.as_flattened());
        Self {
            directory,
            double_params: Vec::new(),
            ascii_params: String::new(),
        }
    }

    /// Returns whether the raster type is `PixelIsPoint`, which means that the georeferencing tags
    /// refer to the centres of cells. Otherwise those tags refer to the corners of cells.
    pub(crate) fn refers_to_cell_centers(&self) -> bool {
        self.short(GeoKey::RasterType) == Some(PIXEL_IS_POINT)
    }

    pub(super) fn is_version_1_0(&self) -> bool {
        self.directory.starts_with(&VERSION_1_0)
    }

    pub(super) fn has_model_type(&self) -> bool {
        self.has(GeoKey::ModelType)
    }

    /// Returns whether angles are in degrees, which is the default if no key gives their unit.
    pub(super) fn has_angles_in_degrees(&self) -> bool {
        let is_one_degree = |radians: f64| (radians.to_degrees() - 1.0).abs() < 1e-6;
        match self.short(GeoKey::AngularUnits) {
            Some(USER_DEFINED) | None => self
                .double(GeoKey::AngularUnitSize)
                .is_none_or(is_one_degree),
            Some(code) => DEGREE_UNIT_CODES.contains(&code),
        }
    }

    /// Returns whether there is at least one key, and every tag that a key refers to is present.
    pub(super) fn is_complete(&self) -> bool {
        let has_values = |&[_, location, ..]: &[u16; 4]| match location {
            DOUBLE_PARAMS_TAG => !self.double_params.is_empty(),
            ASCII_PARAMS_TAG => !self.ascii_params.is_empty(),
            _ => true,
        };
        self.entries().next().is_some() && self.entries().all(has_values)
    }

    /// Returns whether a key has a [`short`](Self::short) value.
    pub(super) fn has(&self, key: GeoKey) -> bool {
        self.short(key).is_some()
    }

    /// Returns a key's value of TIFF type `SHORT`. Returns `None` if the key is missing, or if its
    /// value is 0 ("undefined").
    pub(super) fn short(&self, key: GeoKey) -> Option<u16> {
        let &[.., value] = self.find_entry(key, INLINE)?;
        (value != 0).then_some(value)
    }

    pub(super) fn epsg_code(&self, key: GeoKey) -> Option<u16> {
        self.short(key).filter(|code| EPSG_CODES.contains(code))
    }

    /// Returns a key's floating-point values, or an empty slice if the key is missing.
    pub(super) fn doubles(&self, key: GeoKey) -> &[f64] {
        self.value_range(key, DOUBLE_PARAMS_TAG)
            .and_then(|range| self.double_params.get(range))
            .unwrap_or_default()
    }

    /// Returns a key's first floating-point value, if that is finite.
    pub(super) fn double(&self, key: GeoKey) -> Option<f64> {
        self.doubles(key)
            .first()
            .copied()
            .filter(|number| number.is_finite())
    }

    /// Returns a key's text without its terminating `|`, or an empty string if the key is missing.
    pub(super) fn text(&self, key: GeoKey) -> &str {
        let params = &self.ascii_params;
        self.value_range(key, ASCII_PARAMS_TAG)
            .and_then(|range| params.get(range.start..range.end.min(params.len())))
            .unwrap_or_default()
            .trim_end_matches('|')
    }

    /// Returns the indices of a key's values within the tag `location`.
    fn value_range(&self, key: GeoKey, location: u16) -> Option<Range<usize>> {
        let [.., count, offset] = self.find_entry(key, location)?.map(usize::from);
        Some(offset..offset + count)
    }

    fn find_entry(&self, key: GeoKey, location: u16) -> Option<&[u16; 4]> {
        self.entries()
            .find(|entry| entry.starts_with(&[key as u16, location]))
    }

    /// Returns the directory's entries, without its header.
    fn entries(&self) -> impl Iterator<Item = &[u16; 4]> {
        let (header_and_entries, _) = self.directory.as_chunks();
        header_and_entries.iter().skip(1)
    }
}

fn inline_entry(key: GeoKey, value: u16) -> [u16; 4] {
    [key as u16, INLINE, 1, value]
}
