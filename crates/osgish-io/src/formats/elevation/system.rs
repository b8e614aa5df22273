//! What a grid's map coordinates mean.

use nalgebra::Vector2;
use osgish_core::CoordinateSystem;
use osgish_intersect::internal::crs::{Crs, CrsKind};

use super::wkt::WGS84_CODE;
use crate::Place;
use crate::error::Result;

/// The latitude of the north pole.
const POLE: f64 = 90.0;

/// A grid's coordinate system. The default has plain lengths and no definition.
#[derive(Default)]
pub(super) struct System {
    pub(super) units: Units,
    /// `EPSG:` and a code, WKT or a PROJ string. It is empty if there is none.
    pub(super) definition: String,
    /// The length in metres of a unit of z, if the file gives it apart from the definition.
    pub(super) height_unit: Option<f64>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Units {
    #[default]
    Lengths,
    Degrees,
}

impl System {
    /// Returns longitude and latitude on WGS84.
    pub(super) fn wgs84() -> Self {
        Self {
            definition: format!("EPSG:{WGS84_CODE}"),
            ..Self::unnamed(Units::Degrees)
        }
    }

    pub(super) fn unnamed(units: Units) -> Self {
        Self {
            units,
            ..Self::default()
        }
    }

    /// Returns the system that a definition describes, if a grid can be in it.
    pub(super) fn new(definition: String) -> Result<Self> {
        let units = match Crs::new(&definition).kind {
            CrsKind::Geographic => Units::Degrees,
            CrsKind::GeographicInOtherUnit => return Err(Place::File.unsupported(NOT_DEGREES)),
            CrsKind::Geocentric => return Err(Place::File.unsupported(GEOCENTRIC)),
            CrsKind::Local | CrsKind::Projected | CrsKind::Topocentric(_) => Units::Lengths,
        };
        Ok(Self {
            definition,
            ..Self::unnamed(units)
        })
    }

    pub(super) fn node(&self) -> CoordinateSystem {
        let node = crate::import::coordinate_system::from_definition(&self.definition);
        let crs = Crs::new(&self.definition);
        let implied = crs.height_unit.unwrap_or(crs.linear_unit);
        match self.height_unit {
            Some(metres) if (metres / implied - 1.0).abs() > 1e-12 => node.with_height_unit(metres),
            _ => node,
        }
    }

    /// Returns the node of an equirectangular map in metres around a longitude and latitude, and
    /// the metres in a degree of each.
    pub(super) fn flattened(
        &self,
        center: Vector2<f64>,
    ) -> Result<(CoordinateSystem, Vector2<f64>)> {
        if center.y.abs() >= POLE {
            let cause = format!(
                "it is in degrees, but its centre is at latitude {:?}",
                center.y
            );
            return Err(Place::File.malformed(cause));
        }
        let ellipsoid = Crs::new(&self.definition).ellipsoid;
        let metres = ellipsoid.degree_lengths(center.y.to_radians());
        let node = self.node().with_origin(center.push(0.0));
        Ok((node.with_scale(metres.map(f64::recip).push(1.0)), metres))
    }
}

pub(super) const NOT_DEGREES: &str =
    "its angles are not in degrees but in grads or another unit; `gdalwarp -t_srs` converts them";
pub(super) const GEOCENTRIC: &str = "a geocentric grid is not read";
