//! What a grid's map coordinates mean.

use nalgebra::Vector2;
use osgish_core::{CoordinateSystem, Ellipsoid};

use super::keys::Keys;
use crate::Place;
use crate::error::Result;

pub(super) const NOT_METRES: &str = "lengths are not all in metres, and are kept as they are";

/// The latitude of the north pole.
pub(super) const POLE: f64 = 90.0;

const WGS84_CODE: u16 = 4326;
const WGS84_WKT: &str = r#"GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]]"#;

#[derive(Default)]
pub(super) struct System {
    pub(super) units: Units,
    pub(super) definition: Option<Definition>,
    pub(super) keys: Option<Keys>,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Units {
    #[default]
    Lengths,
    Degrees,
}

pub(super) enum Definition {
    Epsg(u16),
    Wkt(String),
}

impl System {
    /// Longitude and latitude on WGS84.
    pub(super) const WGS84: Self = Self {
        units: Units::Degrees,
        definition: Some(Definition::Epsg(WGS84_CODE)),
        keys: None,
    };

    pub(super) fn new(units: Units, definition: Option<Definition>) -> Self {
        Self {
            units,
            definition,
            keys: None,
        }
    }

    pub(super) fn node(&self) -> CoordinateSystem {
        let node = CoordinateSystem::new();
        match &self.definition {
            Some(Definition::Epsg(code)) => node.with_definition("EPSG", format!("EPSG:{code}")),
            Some(Definition::Wkt(text)) => node.with_definition("WKT", text),
            None => node,
        }
    }
}

impl Definition {
    pub(super) fn of(node: &CoordinateSystem) -> Option<Self> {
        let text = node.definition().trim();
        match text.strip_prefix("EPSG:") {
            // After a plus comes the system of the heights.
            Some(codes) => codes.split('+').next()?.parse().ok().map(Self::Epsg),
            None => text.contains('[').then(|| Self::Wkt(text.into())),
        }
    }

    pub(super) fn wkt(&self) -> Option<&str> {
        match self {
            Self::Wkt(text) => Some(text),
            Self::Epsg(code) => (*code == WGS84_CODE).then_some(WGS84_WKT),
        }
    }
}

/// An equirectangular map about a longitude and latitude, and its metres for a degree of each.
pub(super) fn flattened(
    node: CoordinateSystem,
    center: Vector2<f64>,
) -> Result<(CoordinateSystem, Vector2<f64>)> {
    if center.y.abs() >= POLE {
        let cause = format!(
            "it is in degrees, but its centre is at latitude {:?}",
            center.y
        );
        return Err(Place::File.malformed(cause));
    }
    let metres = Ellipsoid::WGS84.degree_lengths(center.y.to_radians());
    let node = node.with_origin(center.push(0.0));
    Ok((node.with_scale(metres.map(f64::recip).push(1.0)), metres))
}
