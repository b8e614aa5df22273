//! Writes well-known text (WKT 1) for the systems that files describe in other ways.

pub(super) const WGS84_CODE: u16 = 4326;

/// An ellipsoid: its semi-major axis in metres, and its inverse flattening, which is 0 for a sphere.
pub(super) type Spheroid = [f64; 2];

pub(super) const WGS84: Spheroid = [6_378_137.0, 298.257_223_563];

/// A projection's name and its parameters, as GDAL's WKT 1 calls them.
pub(super) struct Projection {
    pub(super) name: String,
    pub(super) parameters: Vec<(&'static str, f64)>,
}

impl Projection {
    /// Returns one of which only the name is known, so that it is refused by that name.
    pub(super) fn unsupported(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            parameters: Vec::new(),
        }
    }

    /// Returns a zone of UTM. `unit` is the length in metres of a unit of x and y.
    pub(super) fn utm(zone: u16, is_southern: bool, unit: f64) -> Self {
        let false_northing = if is_southern { 10_000_000.0 } else { 0.0 };
        Self {
            name: "Transverse_Mercator".into(),
            parameters: vec![
                ("latitude_of_origin", 0.0),
                ("central_meridian", f64::from(zone) * 6.0 - 183.0),
                ("scale_factor", 0.9996),
                ("false_easting", 500_000.0 / unit),
                ("false_northing", false_northing / unit),
            ],
        }
    }
}

/// Returns a geographic system in degrees. `to_wgs84` is empty if no shift is known.
pub(super) fn geographic(
    datum: &str,
    [semi_major, inverse_flattening]: Spheroid,
    to_wgs84: &[f64],
    prime_meridian: f64,
) -> String {
    let datum = without_quotes(datum);
    let numbers: Vec<String> = to_wgs84.iter().map(f64::to_string).collect();
    let shift = match numbers.len() {
        0 => String::new(),
        _ => format!(",TOWGS84[{}]", numbers.join(",")),
    };
    let meridian = if prime_meridian == 0.0 {
        "Greenwich"
    } else {
        "unknown"
    };
    format!(
        "GEOGCS[\"{datum}\",DATUM[\"{datum}\",SPHEROID[\"unknown\",{semi_major},{inverse_flattening}]\
         {shift}],PRIMEM[\"{meridian}\",{prime_meridian}],UNIT[\"degree\",0.0174532925199433]]"
    )
}

/// Returns a projected system over the WKT of a geographic one.
pub(super) fn projected(geographic: &str, projection: &Projection, unit: f64) -> String {
    let name = without_quotes(&projection.name);
    let mut wkt = format!("PROJCS[\"unknown\",{geographic},PROJECTION[\"{name}\"]");
    for (parameter, value) in &projection.parameters {
        wkt += &format!(",PARAMETER[\"{parameter}\",{value}]");
    }
    wkt + &format!(",{}]", linear_unit(unit))
}

/// Returns a system that has a unit, but no place on a planet.
pub(super) fn local(unit: f64) -> String {
    format!("LOCAL_CS[\"unknown\",{}]", linear_unit(unit))
}

fn linear_unit(metres: f64) -> String {
    let name = if metres == 1.0 { "metre" } else { "unknown" };
    format!("UNIT[\"{name}\",{metres}]")
}

fn without_quotes(name: &str) -> String {
    name.replace('"', "")
}
