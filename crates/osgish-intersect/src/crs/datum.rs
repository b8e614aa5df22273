//! Finds the *shift* of a coordinate system's datum: the Helmert transformation from that datum to
//! WGS84.

use std::ops::Range;

use super::registry;
use super::wkt::WktNode;

/// The largest distance between a datum's centre and the centre of WGS84 that can be ignored.
const MAX_NEGLIGIBLE_SHIFT_METRES: f64 = 2.0;

/// The largest rotation from WGS84 that can be ignored. This angle moves a point on the Earth's
/// surface by 3 m.
const MAX_NEGLIGIBLE_ROTATION_ARCSECONDS: f64 = 0.1;

const GRS80_SEMI_MAJOR_AXIS: f64 = 6_378_137.0;

/// The range of EPSG codes that holds the older geographic systems. A datum without a code is
/// looked up by name among these systems.
const GEOGRAPHIC_CODES: Range<u16> = 4000..5000;

/// A datum agrees with WGS84 to within 2 m if its [`normalized`] name contains one of these
/// strings.
const NAMES_NEAR_WGS84: &[&str] = &[
    "wgs84",
    "wgs1984",
    "worldgeodeticsystem1984",
    "nad83",
    "nad1983",
    "northamerican1983",
    "etrs",
    "etrf",
    "europeanterrestrialreference",
    "itrf",
    "internationalterrestrialreference",
    "sirgas",
    "china2000",
    "cgcs2000",
    "gda1994",
    "gda2020",
    "jgd2000",
    "jgd2011",
    "nzgd2000",
    "rgf1993",
    "rgf93",
    "magna",
    "basedongrs80",
    "basedongrs1980",
];

// The keywords of each kind of WKT node, in all dialects.
pub(super) const GEOGRAPHIC: &[&str] = &[
    "GEOGCS",
    "GEOGCRS",
    "GEOGRAPHICCRS",
    "GEODCRS",
    "GEODETICCRS",
    "BASEGEOGCRS",
    "BASEGEODCRS",
];
pub(super) const ELLIPSOID: &[&str] = &["SPHEROID", "ELLIPSOID"];
const DATUM: &[&str] = &["DATUM", "GEODETICDATUM", "ENSEMBLE", "TRF"];

/// The transformation between a datum and WGS84.
pub(super) enum DatumShift {
    /// The datum agrees with WGS84 to within a few metres.
    Negligible,
    /// The three or seven parameters of PROJ's `+towgs84`.
    Helmert(Vec<f64>),
    /// No transformation is known.
    Unknown,
}

impl DatumShift {
    /// Returns the shift of a horizontal coordinate system. The shift comes from the system's
    /// `TOWGS84` node if it has one. Otherwise, a datum that matches `NAMES_NEAR_WGS84` has a
    /// negligible shift, and any other datum is looked up in the EPSG registry.
    pub(super) fn from_wkt(horizontal: &WktNode) -> Self {
        if let Some(parameters) = helmert_parameters(horizontal) {
            return Self::from_parameters(parameters);
        }
        if is_near_wgs84(datum_name(horizontal)) {
            return Self::Negligible;
        }
        let code = horizontal.find(GEOGRAPHIC).and_then(WktNode::epsg_code);
        let registered = match code {
            Some(code) => registry::wkt1(code).and_then(WktNode::parse),
            None => find_by_name(datum_name(horizontal)),
        };
        // Some files use a standard code or name with a different ellipsoid. Use the registry's
        // entry only if its ellipsoid matches the file's.
        let registered =
            registered.filter(|system| semi_major_axis(system) == semi_major_axis(horizontal));
        match registered.as_ref().and_then(helmert_parameters) {
            Some(parameters) => Self::from_parameters(parameters),
            // A datum on the GRS80 ellipsoid usually has the same centre as WGS84. If it does not,
            // the registry lists a shift. The registry has no shift for this datum, so no shift is
            // needed.
            None if code.is_some()
                && semi_major_axis(horizontal) == Some(GRS80_SEMI_MAJOR_AXIS) =>
            {
                Self::Negligible
            }
            None => Self::Unknown,
        }
    }

    /// Classifies Helmert parameters: three translations in metres, optionally followed by three
    /// rotations in arc-seconds and a scale.
    pub(super) fn from_parameters(parameters: Vec<f64>) -> Self {
        let squares = parameters.iter().take(3).map(|metres| metres * metres);
        let translation = squares.sum::<f64>().sqrt();
        let is_rotated = parameters
            .iter()
            .skip(3)
            .take(3)
            .any(|angle| angle.abs() > MAX_NEGLIGIBLE_ROTATION_ARCSECONDS);
        match parameters.len() {
            3 | 7 if translation > MAX_NEGLIGIBLE_SHIFT_METRES || is_rotated => {
                Self::Helmert(parameters)
            }
            3 | 7 => Self::Negligible,
            _ => Self::Unknown,
        }
    }
}

pub(super) fn datum_name(horizontal: &WktNode) -> &str {
    horizontal.find(DATUM).map_or("", WktNode::name)
}

pub(super) fn is_near_wgs84(datum_name: &str) -> bool {
    // PROJ calls a custom datum "Unknown based on … ellipsoid using towgs84=…". Such a name may
    // mention WGS84 even though the datum is shifted.
    let name = normalized(datum_name);
    if name.contains("towgs84") {
        return false;
    }
    NAMES_NEAR_WGS84
        .iter()
        .any(|substring| name.contains(substring))
}

fn helmert_parameters(system: &WktNode) -> Option<Vec<f64>> {
    let node = system.find(&["TOWGS84"])?;
    Some((0..).map_while(|index| node.number(index)).collect())
}

/// Returns the semi-major axis, rounded to whole metres.
fn semi_major_axis(system: &WktNode) -> Option<f64> {
    Some(system.find(ELLIPSOID)?.number(1)?.round())
}

/// Returns the registry's geographic system for the datum with this name.
fn find_by_name(name: &str) -> Option<WktNode> {
    let wanted = normalized(name);
    GEOGRAPHIC_CODES
        .filter_map(registry::wkt1)
        .filter(|wkt| wkt.starts_with("GEOGCS"))
        .filter_map(WktNode::parse)
        .find(|root| {
            // ESRI's name for a datum is sometimes EPSG's name for the geographic system. So
            // compare it with both EPSG's datum name and EPSG's system name.
            let system_name = root.find(GEOGRAPHIC).map_or("", WktNode::name);
            [datum_name(root), system_name]
                .map(normalized)
                .contains(&wanted)
        })
}

/// Normalises a datum's name, so that ESRI's `D_European_1950` equals EPSG's `European Datum 1950`.
fn normalized(name: &str) -> String {
    let name = name.strip_prefix("D_").unwrap_or(name);
    let is_dropped = |letter: char| !letter.is_ascii_alphanumeric() && letter != '+';
    let letters = name.replace(is_dropped, "").to_ascii_lowercase();
    letters.replace("datum", "")
}
