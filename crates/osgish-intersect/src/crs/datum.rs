//! Finds the Helmert transformation from a definition's datum to WGS84.

use std::ops::Range;

use super::registry;
use super::wkt::WktNode;

/// A datum whose centre is within this many metres of WGS84's needs no shift.
const MAX_NEGLIGIBLE_SHIFT_METRES: f64 = 2.0;

/// The classic geographic systems, among which a datum with no code is looked up by its name.
const GEOGRAPHIC_CODES: Range<u16> = 4000..5000;

/// Parts of the [`normalized`] names of datums that agree with WGS84 to 2 m.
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
    /// They agree to 2 m.
    Negligible,
    /// The three or seven parameters of PROJ's `+towgs84`.
    Helmert(Vec<f64>),
    Unknown,
}

impl DatumShift {
    /// Takes the system's own `TOWGS84`, or else the registry's for its datum.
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
        // Files keep a code or a name when they change the ellipsoid.
        let registered = registered.filter(|known| radius(known) == radius(horizontal));
        match registered.as_ref().and_then(helmert_parameters) {
            Some(parameters) => Self::from_parameters(parameters),
            // The registry gives a shift for the few datums on GRS80 that are not geocentric.
            None if code.is_some() && radius(horizontal) == Some(6_378_137.0) => Self::Negligible,
            None => Self::Unknown,
        }
    }

    pub(super) fn from_parameters(parameters: Vec<f64>) -> Self {
        let squares = parameters.iter().take(3).map(|metres| metres * metres);
        let translation = squares.sum::<f64>().sqrt();
        // A tenth of an arc-second turns the surface by 3 m.
        let is_rotated = parameters
            .iter()
            .skip(3)
            .take(3)
            .any(|turn| turn.abs() > 0.1);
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
    // PROJ names a datum of its own "Unknown based on … ellipsoid using towgs84=…".
    let name = normalized(datum_name);
    if name.contains("towgs84") {
        return false;
    }
    NAMES_NEAR_WGS84.iter().any(|part| name.contains(part))
}

fn helmert_parameters(system: &WktNode) -> Option<Vec<f64>> {
    let node = system.find(&["TOWGS84"])?;
    Some((0..).map_while(|index| node.number(index)).collect())
}

/// Returns the semi-major axis, to the metre.
fn radius(system: &WktNode) -> Option<f64> {
    Some(system.find(ELLIPSOID)?.number(1)?.round())
}

fn find_by_name(name: &str) -> Option<WktNode> {
    let wanted = normalized(name);
    GEOGRAPHIC_CODES
        .filter_map(registry::wkt1)
        .filter(|wkt| wkt.starts_with("GEOGCS"))
        .filter_map(WktNode::parse)
        .find(|root| {
            // ESRI calls some datums as EPSG calls their geographic systems.
            let system_name = root.find(GEOGRAPHIC).map_or("", WktNode::name);
            [datum_name(root), system_name]
                .map(normalized)
                .contains(&wanted)
        })
}

/// Makes ESRI's `D_European_1950` and EPSG's `European Datum 1950` the same.
fn normalized(name: &str) -> String {
    let name = name.strip_prefix("D_").unwrap_or(name);
    let is_dropped = |letter: char| !letter.is_ascii_alphanumeric() && letter != '+';
    let letters = name.replace(is_dropped, "").to_ascii_lowercase();
    letters.replace("datum", "")
}
