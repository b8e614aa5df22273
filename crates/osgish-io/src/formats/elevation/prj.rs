//! Reads an ESRI ASCII grid's coordinate reference system (CRS) from the `.prj` file beside it.
//!
//! The file may contain well-known text (WKT), a PROJ string, an EPSG code, or ArcInfo's older
//! keyword format.

use std::ops::RangeInclusive;

use osgish_intersect::internal::crs::registry;

use super::crs::{GridCrs, HorizontalUnits, NOT_DEGREES_MESSAGE};
use super::sidecar::SidecarFile;
use super::units;
use super::wkt::{self, Hemisphere, Projection, Spheroid};
use crate::Place;
use crate::error::Result;
use crate::import::Import;

/// ArcInfo's names for datums, each with the EPSG code of the geographic CRS on that datum.
const ARC_INFO_DATUMS: [(&str, u16); 6] = [
    ("WGS84", 4326),
    ("WGS72", 4322),
    ("NAD83", 4269),
    ("NAD27", 4267),
    ("EUR_M", 4230),
    ("GDA94", 4283),
];

const UTM_ZONES: RangeInclusive<f64> = 1.0..=60.0;

/// Returns the CRS in the grid's `.prj` file, or `None` if there is no such file. A file in an
/// unknown format gives `None` and a warning.
pub(super) fn read(import: &mut Import) -> Result<Option<GridCrs>> {
    let Some(file) = SidecarFile::find_by_extension("prj", import) else {
        return Ok(None);
    };
    let text = file.read_text(import)?;
    let uppercase = text.to_ascii_uppercase();
    if uppercase.starts_with("PROJECTION") {
        return file
            .parse(import, |_| ArcInfoPrj(&uppercase).to_crs())
            .map(Some);
    }
    if text.contains('[') || text.starts_with('+') || uppercase.starts_with("EPSG:") {
        return file
            .parse(import, |_| GridCrs::from_definition(text))
            .map(Some);
    }
    import.warn(
        Place::File,
        format!("{} is not understood", file.quoted_name()),
    );
    Ok(None)
}

/// The upper-case text of a file in ArcInfo's format. Each line has a keyword and a value, such as
/// `PROJECTION UTM` or `ZONE 32`.
struct ArcInfoPrj<'a>(&'a str);

impl ArcInfoPrj<'_> {
    fn to_crs(&self) -> Result<GridCrs> {
        let geographic_wkt = self.geographic_wkt();
        let projection_name = self.value("PROJECTION").unwrap_or_default();
        let mut crs = if projection_name == "GEOGRAPHIC" {
            let is_degrees = |unit: &str| unit == "DD" || unit.starts_with("DEG");
            if !self.value("UNITS").is_none_or(is_degrees) {
                return Err(Place::File.unsupported(NOT_DEGREES_MESSAGE));
            }
            GridCrs {
                definition: geographic_wkt,
                ..GridCrs::from_units(HorizontalUnits::Degrees)
            }
        } else {
            let meters_per_unit = self.value("UNITS").and_then(parse_unit).unwrap_or(1.0);
            let projection = self.projection(projection_name, meters_per_unit);
            GridCrs::from_definition(wkt::projected(
                &geographic_wkt,
                &projection,
                meters_per_unit,
            ))?
        };
        crs.height_unit = self.value("ZUNITS").and_then(parse_unit);
        Ok(crs)
    }

    /// Returns the WKT of the geographic CRS. An unknown datum gets the WGS84 ellipsoid.
    fn geographic_wkt(&self) -> String {
        let datum = self
            .value("DATUM")
            .or(self.value("SPHEROID"))
            .unwrap_or("WGS84");
        let known_datum = ARC_INFO_DATUMS.iter().find(|(name, _)| *name == datum);
        match known_datum.and_then(|&(_, code)| registry::wkt1(code)) {
            Some(wkt) => wkt.to_owned(),
            None => wkt::geographic(datum, Spheroid::WGS84, &[], 0.0),
        }
    }

    /// Returns the named projection. Only UTM is supported.
    fn projection(&self, name: &str, meters_per_unit: f64) -> Projection {
        let zone = self.number_or_zero("ZONE");
        if name != "UTM" || !UTM_ZONES.contains(&zone.abs()) {
            return Projection::unsupported(format!("ArcInfo {name}"));
        }
        // A southern zone is marked by a negative zone number, or by a non-zero `YSHIFT`. That
        // keyword gives the false northing, an offset that is added to every y coordinate.
        let hemisphere = if zone < 0.0 || self.number_or_zero("YSHIFT") != 0.0 {
            Hemisphere::South
        } else {
            Hemisphere::North
        };
        Projection::utm(zone.abs() as u16, hemisphere, meters_per_unit)
    }

    fn value(&self, keyword: &str) -> Option<&str> {
        self.0
            .lines()
            .filter_map(|line| line.trim().split_once(char::is_whitespace))
            .find(|&(line_keyword, _)| line_keyword == keyword)
            .map(|(_, value)| value.trim())
    }

    fn number_or_zero(&self, keyword: &str) -> f64 {
        self.value(keyword)
            .and_then(|text| text.parse().ok())
            .unwrap_or(0.0)
    }
}

/// Returns the length in metres of an ArcInfo unit. `text` is either the unit's name or the number
/// of such units in one metre.
fn parse_unit(text: &str) -> Option<f64> {
    // ArcInfo's feet are US survey feet.
    if text == "FEET" {
        return Some(units::US_SURVEY_FOOT);
    }
    units::meters_by_name(text).or_else(|| {
        let units_per_meter: f64 = text.parse().ok()?;
        let meters = units_per_meter.recip();
        meters.is_normal().then_some(meters)
    })
}
