//! Builds the definition of a coordinate reference system (CRS) in well-known text (WKT 1), for
//! files that describe their CRS in some other form.

/// The EPSG code of longitude and latitude on WGS84.
pub(super) const WGS84_CODE: u16 = 4326;

/// An ellipsoid, as WKT's `SPHEROID` describes it.
#[derive(Clone, Copy)]
pub(super) struct Spheroid {
    /// The equatorial radius, in metres.
    pub(super) semi_major_axis: f64,
    /// The reciprocal of the flattening. By WKT's convention, this is 0 for a sphere.
    pub(super) inverse_flattening: f64,
}

impl Spheroid {
    pub(super) const WGS84: Self = Self {
        semi_major_axis: 6_378_137.0,
        inverse_flattening: 298.257_223_563,
    };
}

/// A map projection, with the names that GDAL uses in WKT 1 for the method and its parameters.
pub(super) struct Projection {
    pub(super) name: String,
    pub(super) parameters: Vec<(&'static str, f64)>,
}

#[derive(Clone, Copy)]
pub(super) enum Hemisphere {
    North,
    South,
}

impl Projection {
    /// Returns a placeholder for a projection that is not supported. The grid still loads, and a
    /// query that needs the projection fails with an error that quotes `name`.
    pub(super) fn unsupported(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            parameters: Vec::new(),
        }
    }

    /// Returns the projection of a UTM zone. `meters_per_unit` is the length of a unit of x and y.
    pub(super) fn utm(zone: u16, hemisphere: Hemisphere, meters_per_unit: f64) -> Self {
        let false_northing = match hemisphere {
            Hemisphere::North => 0.0,
            Hemisphere::South => 10_000_000.0,
        };
        Self {
            name: "Transverse_Mercator".into(),
            parameters: vec![
                ("latitude_of_origin", 0.0),
                ("central_meridian", f64::from(zone) * 6.0 - 183.0),
                ("scale_factor", 0.9996),
                ("false_easting", 500_000.0 / meters_per_unit),
                ("false_northing", false_northing / meters_per_unit),
            ],
        }
    }
}

/// Returns the WKT of a geographic CRS in degrees.
///
/// `to_wgs84` holds the parameters of the datum shift to WGS84, and is empty if they are unknown.
/// `prime_meridian` is in degrees east of Greenwich.
pub(super) fn geographic(
    datum: &str,
    spheroid: Spheroid,
    to_wgs84: &[f64],
    prime_meridian: f64,
) -> String {
    let datum = without_quotes(datum);
    let Spheroid {
        semi_major_axis,
        inverse_flattening,
    } = spheroid;
    let datum_shift = if to_wgs84.is_empty() {
        String::new()
    } else {
        let parameters: Vec<String> = to_wgs84.iter().map(f64::to_string).collect();
        format!(",TOWGS84[{}]", parameters.join(","))
    };
    let meridian_name = if prime_meridian == 0.0 {
        "Greenwich"
    } else {
        "unknown"
    };
    format!(
        "GEOGCS[\"{datum}\",\
         DATUM[\"{datum}\",\
         SPHEROID[\"unknown\",{semi_major_axis},{inverse_flattening}]{datum_shift}],\
         PRIMEM[\"{meridian_name}\",{prime_meridian}],\
         UNIT[\"degree\",0.0174532925199433]]"
    )
}

/// Returns the WKT of a projected CRS, given the WKT of the geographic CRS that it is based on.
pub(super) fn projected(base_wkt: &str, projection: &Projection, meters_per_unit: f64) -> String {
    let name = without_quotes(&projection.name);
    let mut wkt = format!("PROJCS[\"unknown\",{base_wkt},PROJECTION[\"{name}\"]");
    for (parameter, value) in &projection.parameters {
        wkt += &format!(",PARAMETER[\"{parameter}\",{value}]");
    }
    wkt + &format!(",{}]", linear_unit(meters_per_unit))
}

/// Returns the WKT of a local CRS, which has a unit of length but no position on a planet.
pub(super) fn local(meters_per_unit: f64) -> String {
    format!("LOCAL_CS[\"unknown\",{}]", linear_unit(meters_per_unit))
}

fn linear_unit(meters: f64) -> String {
    let name = if meters == 1.0 { "metre" } else { "unknown" };
    format!("UNIT[\"{name}\",{meters}]")
}

fn without_quotes(name: &str) -> String {
    name.replace('"', "")
}
