//! The coordinate system node and its ellipsoid.

use osgish_core::{CoordinateSystem, Ellipsoid};

use crate::Place;
use crate::error::Result;
use crate::formats::osg::draft::Object;
use crate::formats::osg::field::{Part, field};
use crate::formats::osg::place::PlaceValues;
use crate::formats::osg::stream::Scalar::F64;

pub(crate) const COORDINATE_SYSTEM: Part = &[
    field("Format", |r, d| {
        r.string()
            .map(|text| d.node.coordinate_system.format = text)
    }),
    field("CoordinateSystem", |r, d| {
        r.string()
            .map(|text| d.node.coordinate_system.definition = text)
    }),
    field("EllipsoidModel", |r, d| {
        if let Object::Ellipsoid(ellipsoid) = r.reference()? {
            d.node.coordinate_system.ellipsoid = Some(ellipsoid);
        }
        Ok(())
    }),
];

pub(crate) const ELLIPSOID: Part = &[
    field("RadiusEquator", |r, d| {
        r.stream
            .number(F64)
            .map(|a| d.node.coordinate_system.equator = Some(a))
    }),
    field("RadiusPolar", |r, d| {
        r.stream
            .number(F64)
            .map(|b| d.node.coordinate_system.polar = Some(b))
    }),
];

#[derive(Default)]
pub(crate) struct CoordinateSystemDraft {
    format: String,
    definition: String,
    pub(crate) ellipsoid: Option<Ellipsoid>,
    pub(in crate::formats::osg) place: PlaceValues,
    equator: Option<f64>,
    polar: Option<f64>,
}

impl CoordinateSystemDraft {
    pub(super) fn system(&self) -> CoordinateSystem {
        let system = CoordinateSystem::new().with_definition(&self.format, &self.definition);
        let mut system = self.place.apply(system);
        if let Some(ellipsoid) = self.ellipsoid {
            system = system.with_ellipsoid(ellipsoid);
        }
        system
    }

    pub(crate) fn ellipsoid(&self, place: &Place) -> Result<Ellipsoid> {
        let equator = self.equator.unwrap_or(Ellipsoid::WGS84.equator_radius());
        let polar = self.polar.unwrap_or(Ellipsoid::WGS84.polar_radius());
        Ellipsoid::new(equator, polar)
            .ok_or_else(|| place.malformed("a radius is not a positive number"))
    }
}
