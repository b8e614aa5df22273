//! The `.prj` file beside an ESRI grid, in WKT or in ArcInfo's older form.

use osgish_intersect::internal::crs::registry;

use super::side_files::SideFile;
use super::system::{self, System, Units};
use super::units;
use super::wkt::{self, Projection};
use crate::Place;
use crate::error::Result;
use crate::import::Import;

/// The datums that ArcInfo's form names, and the EPSG codes of their geographic systems.
const DATUMS: [(&str, u16); 6] = [
    ("WGS84", 4326),
    ("WGS72", 4322),
    ("NAD83", 4269),
    ("NAD27", 4267),
    ("EUR_M", 4230),
    ("GDA94", 4283),
];

/// Returns the system in the `.prj` file, if there is one that can be understood.
pub(super) fn read(import: &mut Import) -> Result<Option<System>> {
    let Some(file) = SideFile::with_extension("prj", import) else {
        return Ok(None);
    };
    let text = file.text(import)?;
    let upper = text.to_ascii_uppercase();
    if upper.starts_with("PROJECTION") {
        return file.parse(import, |_| from_arc_info(&upper)).map(Some);
    }
    if text.contains('[') || text.starts_with('+') || upper.starts_with("EPSG:") {
        return file.parse(import, |_| System::new(text)).map(Some);
    }
    import.warn(Place::File, format!("{} is not understood", file.name()));
    Ok(None)
}

/// Reads lines such as `PROJECTION UTM` and `ZONE 32`. Of the projections, only UTM is known.
fn from_arc_info(text: &str) -> Result<System> {
    let value = |key: &str| {
        let mut pairs = text
            .lines()
            .filter_map(|line| line.trim().split_once(char::is_whitespace));
        pairs
            .find(|&(own_key, _)| own_key == key)
            .map(|(_, value)| value.trim())
    };
    // ArcInfo's feet are US survey feet, and a number is how many units make a metre.
    let unit_named = |name: &str| match name {
        "FEET" => Some(units::US_SURVEY_FOOT),
        _ => units::by_name(name).or_else(|| {
            name.parse()
                .ok()
                .map(f64::recip)
                .filter(|unit| unit.is_normal())
        }),
    };
    let datum = value("DATUM").or(value("SPHEROID")).unwrap_or("WGS84");
    let code = DATUMS.iter().find(|(name, _)| *name == datum);
    let geographic = match code.and_then(|&(_, code)| registry::wkt1(code)) {
        Some(wkt) => wkt.to_owned(),
        None => wkt::geographic(datum, wkt::WGS84, &[], 0.0),
    };

    let name = value("PROJECTION").unwrap_or_default();
    let mut system = if name == "GEOGRAPHIC" {
        if value("UNITS").is_some_and(|unit| unit != "DD" && !unit.starts_with("DEG")) {
            return Err(Place::File.unsupported(system::NOT_DEGREES));
        }
        System {
            definition: geographic,
            ..System::unnamed(Units::Degrees)
        }
    } else {
        let unit = value("UNITS").and_then(unit_named).unwrap_or(1.0);
        let number = |key| {
            value(key)
                .and_then(|text| text.parse::<f64>().ok())
                .unwrap_or(0.0)
        };
        let zone = number("ZONE");
        let projection = if name == "UTM" && (1.0..=60.0).contains(&zone.abs()) {
            Projection::utm(
                zone.abs() as u16,
                zone < 0.0 || number("YSHIFT") != 0.0,
                unit,
            )
        } else {
            Projection::unsupported(format!("ArcInfo {name}"))
        };
        System::new(wkt::projected(&geographic, &projection, unit))?
    };
    system.height_unit = value("ZUNITS").and_then(unit_named);
    Ok(system)
}
