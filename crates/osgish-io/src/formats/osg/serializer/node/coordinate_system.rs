//! The fields of `osg::CoordinateSystemNode` and `osg::EllipsoidModel`.

use crate::formats::osg::objects::Object;
use crate::formats::osg::serializer::Reader;
use crate::formats::osg::serializer::field::{FieldList, field, store};

#[rustfmt::skip]
pub(crate) const COORDINATE_SYSTEM: FieldList = &[
    field("Format", store!(node.coordinate_system.format, Reader::read_string)),
    field("CoordinateSystem", store!(node.coordinate_system.definition, Reader::read_string)),
    field("EllipsoidModel", |reader, builder| {
        if let Object::Ellipsoid(ellipsoid) = reader.read_optional_object()? {
            builder.node.coordinate_system.ellipsoid = Some(ellipsoid);
        }
        Ok(())
    }),
];

#[rustfmt::skip]
pub(crate) const ELLIPSOID_MODEL: FieldList = &[
    field("RadiusEquator", store!(ellipsoid.equator_radius, Reader::read_f64)),
    field("RadiusPolar", store!(ellipsoid.polar_radius, Reader::read_f64)),
];
