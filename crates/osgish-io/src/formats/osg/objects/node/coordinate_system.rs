//! Builds `osg::CoordinateSystemNode` and its `EllipsoidModel`.

use osgish_core::{CoordinateSystem, Ellipsoid};

use crate::Place;
use crate::error::Result;
use crate::formats::osg::objects::user_data::Georeference;

/// The fields of a `CoordinateSystemNode`.
#[derive(Default)]
pub(crate) struct CoordinateSystemBuilder {
    /// The syntax of `definition`, such as `WKT` or `PROJ4`.
    pub(crate) format: String,
    pub(crate) definition: String,
    pub(crate) ellipsoid: Option<Ellipsoid>,
    pub(crate) georeference: Georeference,
}

impl CoordinateSystemBuilder {
    pub(super) fn build(&self) -> CoordinateSystem {
        let system = CoordinateSystem::new().with_definition(&self.format, &self.definition);
        let system = self.georeference.apply_to(system);
        match self.ellipsoid {
            Some(ellipsoid) => system.with_ellipsoid(ellipsoid),
            None => system,
        }
    }
}

/// The fields of an `EllipsoidModel`. A missing radius defaults to that of WGS 84.
#[derive(Default)]
pub(crate) struct EllipsoidBuilder {
    pub(crate) equator_radius: Option<f64>,
    pub(crate) polar_radius: Option<f64>,
}

impl EllipsoidBuilder {
    pub(crate) fn finish(self, place: &Place) -> Result<Ellipsoid> {
        let equator_radius = self
            .equator_radius
            .unwrap_or(Ellipsoid::WGS84.equator_radius());
        let polar_radius = self.polar_radius.unwrap_or(Ellipsoid::WGS84.polar_radius());
        Ellipsoid::new(equator_radius, polar_radius)
            .ok_or_else(|| place.malformed("a radius is not a positive number"))
    }
}
