//! Represents an elevation grid's coordinate reference system (CRS), and turns it into a scene
//! node.

use nalgebra::Vector2;
use osgish_core::CoordinateSystem;
use osgish_intersect::internal::crs::{Crs, CrsKind};

use super::geotransform::GeoTransform;
use super::size::GridSize;
use super::wkt::WGS84_CODE;
use crate::Place;
use crate::error::Result;
use crate::import::{Import, coordinate_system};

pub(super) const NOT_DEGREES_MESSAGE: &str =
    "its angles are not in degrees but in grads or another unit; `gdalwarp -t_srs` converts them";
pub(super) const GEOCENTRIC_MESSAGE: &str = "geocentric grids are not supported";

const POLE_LATITUDE: f64 = 90.0;

/// The CRS of a grid. The default is an unknown CRS whose x and y are lengths.
#[derive(Default)]
pub(super) struct GridCrs {
    pub(super) horizontal_units: HorizontalUnits,
    /// Well-known text (WKT), a PROJ string, or a code such as `EPSG:4326`. It is empty if the CRS
    /// is unknown.
    pub(super) definition: String,
    /// The length of one unit of z in metres, if the file states it separately from the definition.
    pub(super) height_unit: Option<f64>,
}

/// The kind of unit that a grid's map coordinates are in.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum HorizontalUnits {
    /// A length, such as metres or feet.
    #[default]
    Linear,
    /// Degrees of longitude and latitude.
    Degrees,
}

impl GridCrs {
    /// Parses a definition. Fails if the CRS is geocentric, or if its angles are not in degrees.
    pub(super) fn from_definition(definition: String) -> Result<Self> {
        let units = match Crs::new(&definition).kind {
            CrsKind::Geographic => HorizontalUnits::Degrees,
            CrsKind::Local | CrsKind::Projected | CrsKind::Topocentric(_) => {
                HorizontalUnits::Linear
            }
            CrsKind::GeographicInOtherUnit => {
                return Err(Place::File.unsupported(NOT_DEGREES_MESSAGE));
            }
            CrsKind::Geocentric => return Err(Place::File.unsupported(GEOCENTRIC_MESSAGE)),
        };
        Ok(Self {
            definition,
            ..Self::from_units(units)
        })
    }

    /// Returns a CRS that has no definition.
    pub(super) fn from_units(horizontal_units: HorizontalUnits) -> Self {
        Self {
            horizontal_units,
            ..Self::default()
        }
    }

    /// Returns the CRS of longitude and latitude on WGS84.
    pub(super) fn wgs84() -> Self {
        Self {
            definition: format!("EPSG:{WGS84_CODE}"),
            ..Self::from_units(HorizontalUnits::Degrees)
        }
    }

    /// Guesses whether a grid with no CRS is in degrees or in linear units, and warns about the
    /// guess. The warning starts with `cause`, which says why the CRS is unknown.
    ///
    /// Returns `None`, with no warning, if the grid's position or cell size rules out degrees.
    pub(super) fn guess(
        geotransform: GeoTransform,
        size: GridSize,
        cause: &str,
        import: &mut Import,
    ) -> Option<Self> {
        if !geotransform.to_raster(size).may_be_in_degrees() {
            return None;
        }

        // A cell size such as 1/1200 or 1/3600 is a whole number of arc-seconds, which suggests
        // degrees. A round size (a multiple of 0.001, such as 0.05) could just as well be metres in
        // a fine laser scan, so it is taken as a length.
        let has_round_cell_size = geotransform.steps.column_iter().all(|step| {
            let thousandths = step.norm() * 1000.0;
            (thousandths - thousandths.round()).abs() < 1e-6 * thousandths
        });
        let units = if has_round_cell_size {
            HorizontalUnits::Linear
        } else {
            HorizontalUnits::Degrees
        };

        let description = match units {
            HorizontalUnits::Linear => {
                "linear units such as metres, unless it is queried in longitude and latitude"
            }
            HorizontalUnits::Degrees => "degrees",
        };
        let message = format!("{cause}, so the grid is taken to be in {description}");
        import.warn(Place::File, message);
        Some(Self::from_units(units))
    }

    /// Returns the root node for a scene that uses this CRS's coordinates unchanged.
    pub(super) fn to_node(&self) -> CoordinateSystem {
        let node = coordinate_system::from_definition(&self.definition);
        let crs = Crs::new(&self.definition);
        let defined_unit = crs.height_unit.unwrap_or(crs.linear_unit);
        match self.height_unit {
            Some(unit) if (unit / defined_unit - 1.0).abs() > 1e-12 => node.with_height_unit(unit),
            _ => node,
        }
    }

    /// Returns the root node for a grid in degrees. Also returns the lengths in metres of one
    /// degree of longitude and one degree of latitude.
    ///
    /// The scene's x and y are metres in an equirectangular projection. The projection's origin is
    /// `center`, which is a longitude and a latitude in degrees.
    pub(super) fn to_equirectangular_node(
        &self,
        center: Vector2<f64>,
    ) -> Result<(CoordinateSystem, Vector2<f64>)> {
        let latitude = center.y;
        if latitude.abs() >= POLE_LATITUDE {
            let cause = format!("it is in degrees, but its centre is at latitude {latitude:?}");
            return Err(Place::File.malformed(cause));
        }
        let ellipsoid = Crs::new(&self.definition).ellipsoid;
        let meters_per_degree = ellipsoid.degree_lengths(latitude.to_radians());
        let node = self
            .to_node()
            .with_origin(center.push(0.0))
            .with_scale(meters_per_degree.map(f64::recip).push(1.0));
        Ok((node, meters_per_degree))
    }
}
