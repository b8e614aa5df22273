//! The fields of `osg::Camera` and `osg::Viewport`.

use osgish_core::Viewport;

use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::array::Scalar::F64;
use crate::formats::osg::objects::node::camera::TRANSFORM_ORDERS;
use crate::formats::osg::serializer::Reader;
use crate::formats::osg::serializer::field::{
    FieldList, SKIP_BOOL, SKIP_ENUM, SKIP_F64, SKIP_OBJECT, SKIP_VEC4F, field, optional, store,
    store_enum,
};

/// A camera's fields, up to `RenderOrder`. The fields that follow `RenderOrder` in a file are
/// skipped, because they affect only rendering.
#[rustfmt::skip]
pub(crate) const CAMERA: FieldList = &[
    field("AllowEventFocus", SKIP_BOOL),
    optional("ClearMask", SKIP_ENUM).until(122),
    field("ClearMask", SKIP_ENUM).since(123),
    field("ClearColor ClearAccum", SKIP_VEC4F),
    field("ClearDepth", SKIP_F64),
    field("ClearStencil", SKIP_ENUM),
    field("ColorMask", SKIP_OBJECT),
    field("Viewport", |reader, builder| {
        if let Object::Viewport(viewport) = reader.read_optional_object()? {
            builder.node.camera.viewport = Some(viewport);
        }
        Ok(())
    }),
    field("TransformOrder", store_enum!(node.camera.transform_order, TRANSFORM_ORDERS)),
    field("ProjectionResizePolicy", SKIP_ENUM),
    field("ProjectionMatrix", store!(node.camera.projection, Reader::read_matrix)),
    field("ViewMatrix", store!(node.camera.view, Reader::read_matrix)),
    optional("RenderOrder", |reader, _| {
        let _order = reader.stream.read_symbol()?;
        let _order_number = reader.stream.read_symbol()?;
        Ok(())
    }),
];

pub(crate) const VIEWPORT: FieldList = &[
    field("UpdateCallback EventCallback", SKIP_OBJECT),
    optional("Area", |reader, builder| {
        let [x, y, width, height] = reader.read_numbers(F64)?;
        builder.viewport = Some(Viewport {
            corner: [x, y].into(),
            size: [width, height].into(),
        });
        Ok(())
    }),
];
