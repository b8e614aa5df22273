//! What a grid's map coordinates mean.

use nalgebra::Vector2;
use osgish_core::{CoordinateSystem, Ellipsoid};

use crate::Place;
use crate::error::Result;

pub(super) const NOT_METRES: &str = "lengths are not all in metres, and are kept as they are";

/// The latitude of the north pole.
pub(super) const POLE: f64 = 90.0;

#[derive(Default)]
pub(super) struct System {
    pub(super) units: Units,
    pub(super) definition: Option<Definition>,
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
        definition: Some(Definition::Epsg(4326)),
    };

    pub(super) fn node(&self) -> CoordinateSystem {
        let node = CoordinateSystem::new();
        match &self.definition {
            Some(Definition::Epsg(code)) => node.with_definition("EPSG", format!("EPSG:{code}")),
            Some(Definition::Wkt(text)) => node.with_definition("WKT", text),
            None => node,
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
    let node = node.with_origin(center.push(0.0).into());
    Ok((node.with_scale(metres.map(f64::recip).push(1.0)), metres))
}
