//! Interprets the definition of a coordinate reference system (CRS) in a [`CoordinateSystem`] node.
//!
//! This module is shared with the other osgish crates, and is not public API. With the feature
//! `crs`, it reads EPSG codes, well-known text (WKT) and PROJ strings, and uses the proj4rs crate
//! for map projections. Without the feature, it reads only local systems and the form
//! `ENU:latitude,longitude`, which the photogrammetry program ContextCapture writes. Any other
//! definition is then reported in [`Crs::problem`].

#[cfg(feature = "crs")]
mod datum;
#[cfg(feature = "crs")]
mod parse;
#[cfg(feature = "crs")]
mod proj;
#[cfg(feature = "crs")]
pub mod registry;
#[cfg(feature = "crs")]
mod wkt;

use std::fmt::Debug;
use std::sync::Arc;

use nalgebra::{Point2, Vector3};
use osgish_core::{CoordinateSystem, Ellipsoid, Geodetic};

#[cfg(feature = "crs")]
use parse::parse;

/// A planet counts as the Earth if its radius differs from WGS84's by at most this fraction.
const EARTH_RADIUS_TOLERANCE: f64 = 0.05;

/// The properties of a coordinate reference system that terrain queries need.
#[derive(Clone, Debug)]
pub struct Crs {
    /// The meaning of x and y.
    pub kind: CrsKind,
    /// The ellipsoid of the system's datum. It is WGS84 if the definition gives no ellipsoid.
    pub ellipsoid: Ellipsoid,
    /// The length in metres of a unit of x and y. It is 1 in a geographic system.
    pub linear_unit: f64,
    /// The length in metres of a unit of z, if the definition includes a vertical coordinate
    /// system.
    pub height_unit: Option<f64>,
    /// The EPSG code of the horizontal system, if the definition is a code.
    pub epsg_code: Option<u16>,
    /// A message that describes a fault in the definition, and the assumption made instead.
    pub problem: Option<String>,
    /// The projection from WGS84 longitude and latitude to x and y. It is `Ok(None)` if no
    /// projection is needed, and an error message if the projection is not supported.
    pub(crate) projection: Result<Option<Arc<dyn Projection>>, String>,
    /// The system's datum, or `None` if the datum is known to be within 2 m of WGS84.
    pub(crate) foreign_datum: Option<ForeignDatum>,
}

/// The kind of a [`Crs`], which gives its x and y their meaning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrsKind {
    /// Cartesian coordinates that are not tied to a planet.
    Local,
    /// Longitude and latitude, in degrees.
    Geographic,
    /// Longitude and latitude in another unit, such as grads. These are not supported.
    GeographicInOtherUnit,
    /// Easting and northing on a map.
    Projected,
    /// East, north and up (ENU), in the ellipsoid's tangent plane at a geodetic position.
    Topocentric(Geodetic),
    /// Earth-centred, Earth-fixed (ECEF).
    Geocentric,
}

/// A datum that differs from WGS84, so that the same longitude and latitude refer to a different
/// point.
#[derive(Clone, Debug)]
pub(crate) struct ForeignDatum {
    pub(crate) name: String,
    /// Whether the [`Projection`] corrects for the difference, with a Helmert transformation.
    pub(crate) is_shifted: bool,
}

/// A map projection between degrees and a system's x and y. Points off the map give NaN.
pub(crate) trait Projection: Debug + Send + Sync {
    /// Converts a WGS84 longitude and latitude to x and y.
    fn project(&self, lonlat: Point2<f64>) -> Point2<f64>;

    /// Converts x and y to a WGS84 longitude and latitude.
    fn unproject(&self, xy: Point2<f64>) -> Point2<f64>;

    /// Converts x and y to a longitude and latitude on the system's own datum and ellipsoid.
    fn unproject_on_own_datum(&self, xy: Point2<f64>) -> Point2<f64>;
}

impl Crs {
    /// Returns the CRS of a node.
    ///
    /// A node's *scale* converts its children's coordinates to CRS units, and is only ever used to
    /// convert metres to degrees. A node whose scale is not 1 is therefore always geographic,
    /// whatever its definition says.
    pub fn from_node(node: &CoordinateSystem) -> Self {
        let crs = Self::new(node.definition());
        if node.scale() == Vector3::repeat(1.0) || crs.kind == CrsKind::Geographic {
            return crs;
        }
        Self {
            problem: crs.problem,
            ..Self::from_kind(CrsKind::Geographic)
        }
    }

    /// Parses a definition. If parsing fails, the result is a guess, and [`problem`](Self::problem)
    /// says why.
    pub fn new(definition: &str) -> Self {
        let definition = definition.trim();
        let uppercase = definition.to_ascii_uppercase();
        let crs = if uppercase.is_empty() || uppercase == "LOCAL" || uppercase.starts_with("LOCAL:")
        {
            Ok(Self::from_kind(CrsKind::Local))
        } else if let Some(origin) = uppercase.strip_prefix("ENU:") {
            parse_enu(origin)
        } else {
            parse(definition)
        };
        crs.unwrap_or_else(|cause| Self::guess(&uppercase, cause))
    }

    /// Returns whether two systems give x and y the same meaning around `xy`, to about 1 mm. This
    /// recognises one system in different spellings, such as an EPSG code and its WKT.
    pub fn agrees_with(&self, other: &Self, xy: Point2<f64>) -> bool {
        const TOLERANCE_DEGREES: f64 = 1e-8;
        let is_near = |a: f64, b: f64| (a / b - 1.0).abs() < 1e-9;
        let datum = |crs: &Self| {
            let name = crs.foreign_datum.as_ref()?.name.to_ascii_lowercase();
            let name = name.trim_start_matches("d_");
            Some(name.replace(|c: char| !c.is_ascii_alphanumeric(), ""))
        };
        let lonlat = |crs: &Self, xy| match crs.projection.as_ref().ok()? {
            Some(projection) => Some(projection.unproject_on_own_datum(xy)),
            None => Some(xy),
        };
        let agrees_at = |xy| {
            let both = lonlat(self, xy).zip(lonlat(other, xy));
            both.is_some_and(|(a, b)| (a - b).norm() < TOLERANCE_DEGREES)
        };
        let step = if self.kind == CrsKind::Projected {
            1000.0
        } else {
            0.01
        };
        self.kind == other.kind
            && is_near(self.linear_unit, other.linear_unit)
            && is_near(
                self.ellipsoid.equator_radius(),
                other.ellipsoid.equator_radius(),
            )
            && datum(self) == datum(other)
            && [xy, xy.map(|value| value + step)]
                .into_iter()
                .all(agrees_at)
    }

    /// Returns a system in metres on WGS84 that needs no projection.
    pub(crate) fn from_kind(kind: CrsKind) -> Self {
        Self {
            kind,
            ellipsoid: Ellipsoid::WGS84,
            linear_unit: 1.0,
            height_unit: None,
            epsg_code: None,
            problem: None,
            projection: Ok(None),
            foreign_datum: None,
        }
    }

    /// Guesses the system from the first word of a definition that could not be parsed.
    fn guess(definition: &str, cause: String) -> Self {
        let starts_with = |words: &[&str]| words.iter().any(|word| definition.starts_with(word));
        if definition == "EPSG:4326" || starts_with(&["GEOG", "+PROJ=LONGLAT", "+PROJ=LATLONG"]) {
            return Self {
                problem: Some(format!(
                    "{cause}, so the scene is taken to be in degrees on WGS84"
                )),
                ..Self::from_kind(CrsKind::Geographic)
            };
        }
        let (kind, assumption) = if starts_with(&["PROJ", "COMP", "EPSG", "ESRI", "+PROJ"]) {
            (CrsKind::Projected, "a map of the Earth in metres")
        } else {
            (CrsKind::Local, "flat and in metres")
        };
        Self {
            problem: Some(format!("{cause}, so the scene is taken to be {assumption}")),
            projection: Err(cause),
            ..Self::from_kind(kind)
        }
    }
}

/// Returns whether a planet with this equatorial radius in metres is the Earth.
pub fn is_earth(radius: f64) -> bool {
    (radius / Ellipsoid::WGS84.equator_radius() - 1.0).abs() <= EARTH_RADIUS_TOLERANCE
}

/// Parses the `latitude,longitude` that follows `ENU:`.
fn parse_enu(origin: &str) -> Result<Crs, String> {
    let numbers: Result<Vec<f64>, _> = origin.split(',').map(|text| text.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[latitude, longitude]) if latitude.abs() <= 90.0 && longitude.abs() <= 360.0 => {
            Ok(Crs::from_kind(CrsKind::Topocentric(Geodetic {
                latitude: latitude.to_radians(),
                longitude: longitude.to_radians(),
                height: 0.0,
            })))
        }
        _ => Err("the coordinate system is not of the form ENU:latitude,longitude".into()),
    }
}

#[cfg(not(feature = "crs"))]
fn parse(_definition: &str) -> Result<Crs, String> {
    Err("reading the coordinate system needs osgish's cargo feature `crs`, which is off".into())
}
