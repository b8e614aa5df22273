//! Coordinate reference systems (CRS): what the definition of a [`CoordinateSystem`] node means.
//!
//! This module is shared with `osgish-io`, and is no part of the public API. With the feature `crs`
//! it reads EPSG codes, WKT and PROJ strings, and proj4rs does the projecting. Without the feature
//! it knows only local systems and ContextCapture's `ENU:`, and says so of any other.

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

/// A planet whose radius is within this fraction of WGS84's is the Earth.
const EARTH_RADIUS_TOLERANCE: f64 = 0.05;

/// A coordinate reference system, as far as terrain queries need it.
#[derive(Clone, Debug)]
pub struct Crs {
    pub kind: CrsKind,
    pub ellipsoid: Ellipsoid,
    /// The length in metres of a unit of x and y. It is 1 in a geographic system.
    pub linear_unit: f64,
    /// The length in metres of a unit of z, if there is a vertical system.
    pub height_unit: Option<f64>,
    /// The EPSG code of the horizontal system, if the definition is a code.
    pub epsg_code: Option<u16>,
    /// A message that names a fault in the definition and the assumption made in its place.
    pub problem: Option<String>,
    /// The projection from WGS84's longitude and latitude to x and y: `None` if they are the same, and
    /// the reason if there is none.
    pub(crate) projection: Result<Option<Arc<dyn Projection>>, String>,
    /// The datum, unless it is known to be within 2 m of WGS84.
    pub(crate) foreign_datum: Option<ForeignDatum>,
}

/// The kind of a [`Crs`], which gives its x and y their meaning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrsKind {
    /// Lengths on a plane that has no place on a planet.
    Local,
    /// Longitude and latitude, in degrees.
    Geographic,
    /// Longitude and latitude in another unit, such as grads. These are not supported.
    GeographicInOtherUnit,
    /// Easting and northing on a map.
    Projected,
    /// East, north and up (ENU) on the plane that touches the ellipsoid at a place.
    Topocentric(Geodetic),
    /// Earth-centred, Earth-fixed (ECEF).
    Geocentric,
}

/// A datum on which the same longitude and latitude are another place than on WGS84.
#[derive(Clone, Debug)]
pub(crate) struct ForeignDatum {
    pub(crate) name: String,
    /// Whether the [`Projection`] includes a Helmert transformation from WGS84.
    pub(crate) is_shifted: bool,
}

/// Converts between degrees and a system's x and y. A place that is off the map gives NaN.
pub(crate) trait Projection: Debug + Send + Sync {
    /// Returns the x and y of a longitude and latitude on WGS84.
    fn project(&self, lonlat: Point2<f64>) -> Point2<f64>;

    /// Returns the longitude and latitude on WGS84 of an x and y.
    fn unproject(&self, place: Point2<f64>) -> Point2<f64>;

    /// Returns the longitude and latitude on the system's own datum and ellipsoid.
    fn unproject_on_own_datum(&self, place: Point2<f64>) -> Point2<f64>;
}

impl Crs {
    /// Returns the CRS of a node. A node that has a scale is in degrees, whatever its definition.
    pub fn from_node(node: &CoordinateSystem) -> Self {
        let crs = Self::new(node.definition());
        if node.scale() == Vector3::repeat(1.0) || crs.kind == CrsKind::Geographic {
            return crs;
        }
        Self {
            problem: crs.problem,
            ..Self::plain(CrsKind::Geographic)
        }
    }

    /// Reads a definition. One that is not understood gives a guess, and a [`problem`](Self::problem).
    pub fn new(definition: &str) -> Self {
        let definition = definition.trim();
        let upper = definition.to_ascii_uppercase();
        let crs = if upper.is_empty() || upper == "LOCAL" || upper.starts_with("LOCAL:") {
            Ok(Self::plain(CrsKind::Local))
        } else if let Some(place) = upper.strip_prefix("ENU:") {
            topocentric(place)
        } else {
            parse(definition)
        };
        crs.unwrap_or_else(|cause| Self::guess(&upper, cause))
    }

    /// Returns a system in metres on WGS84 that needs no projection.
    pub(crate) fn plain(kind: CrsKind) -> Self {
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

    /// Goes by the first word of a definition that could not be read.
    fn guess(definition: &str, cause: String) -> Self {
        let starts_with = |words: &[&str]| words.iter().any(|word| definition.starts_with(word));
        if definition == "EPSG:4326" || starts_with(&["GEOG", "+PROJ=LONGLAT", "+PROJ=LATLONG"]) {
            return Self {
                problem: Some(format!("{cause}, so it is taken to be degrees on WGS84")),
                ..Self::plain(CrsKind::Geographic)
            };
        }
        let (kind, assumption) = if starts_with(&["PROJ", "COMP", "EPSG", "ESRI", "+PROJ"]) {
            (CrsKind::Projected, "a map of the Earth in metres")
        } else {
            (CrsKind::Local, "flat and in metres")
        };
        Self {
            problem: Some(format!("{cause}, so it is taken to be {assumption}")),
            projection: Err(cause),
            ..Self::plain(kind)
        }
    }
}

/// Returns whether a planet with this equatorial radius in metres is the Earth.
pub fn is_earth(radius: f64) -> bool {
    (radius / Ellipsoid::WGS84.equator_radius() - 1.0).abs() <= EARTH_RADIUS_TOLERANCE
}

/// Reads the `latitude,longitude` that follows `ENU:`.
fn topocentric(place: &str) -> Result<Crs, String> {
    let numbers: Result<Vec<f64>, _> = place.split(',').map(|text| text.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[latitude, longitude]) if latitude.abs() <= 90.0 && longitude.abs() <= 360.0 => {
            Ok(Crs::plain(CrsKind::Topocentric(Geodetic {
                latitude: latitude.to_radians(),
                longitude: longitude.to_radians(),
                height: 0.0,
            })))
        }
        _ => Err("the coordinate system is not of the form ENU:latitude,longitude".into()),
    }
}

#[cfg(feature = "crs")]
use parse::parse;

#[cfg(not(feature = "crs"))]
fn parse(_definition: &str) -> Result<Crs, String> {
    Err("reading the coordinate system needs osgish's cargo feature `crs`, which is off".into())
}
