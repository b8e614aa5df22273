//! A camera inside a scene, as far as it places its children.

use nalgebra::Matrix4;
use osgish_core::{CameraNode, Nesting, ReferenceFrame, Viewport};

use crate::formats::osg::draft::Object;
use crate::formats::osg::field::{COLOR, DOUBLE, FLAG, Part, REFERENCE, SYMBOL, field, optional};
use crate::formats::osg::layout::EnumTable;
use crate::formats::osg::stream::Scalar::F64;

pub(crate) const TRANSFORM_ORDERS: &EnumTable<Nesting> = &[
    ("PRE_MULTIPLY", 0, Nesting::Inside),
    ("POST_MULTIPLY", 1, Nesting::Outside),
];

/// The fields after these say how to render, and are skipped.
pub(crate) const CAMERA: Part = &[
    field("AllowEventFocus", FLAG),
    optional("ClearMask", SYMBOL).until(122),
    field("ClearMask", SYMBOL).since(123),
    field("ClearColor ClearAccum", COLOR),
    field("ClearDepth", DOUBLE),
    field("ClearStencil", SYMBOL),
    field("ColorMask", REFERENCE),
    field("Viewport", |r, d| {
        if let Object::Viewport(viewport) = r.reference()? {
            d.node.camera.viewport = Some(viewport);
        }
        Ok(())
    }),
    field("TransformOrder", |r, d| {
        r.setting(TRANSFORM_ORDERS, |order| d.node.camera.nesting = order)
    }),
    field("ProjectionResizePolicy", SYMBOL),
    field("ProjectionMatrix", |r, d| {
        r.matrix().map(|m| d.node.camera.projection = Some(m))
    }),
    field("ViewMatrix", |r, d| {
        r.matrix().map(|m| d.node.camera.view = Some(m))
    }),
    optional("RenderOrder", |r, d| {
        SYMBOL(r, d).and_then(|()| SYMBOL(r, d))
    }),
];

pub(crate) const VIEWPORT: Part = &[
    field("UpdateCallback EventCallback", REFERENCE),
    optional("Area", |r, d| {
        let (corner, size) = (r.numbers(F64)?.into(), r.numbers::<2>(F64)?.into());
        d.node.camera.viewport = Some(Viewport { corner, size });
        Ok(())
    }),
];

#[derive(Default)]
pub(crate) struct CameraDraft {
    nesting: Nesting,
    view: Option<Matrix4<f64>>,
    projection: Option<Matrix4<f64>>,
    pub(crate) viewport: Option<Viewport>,
}

impl CameraDraft {
    pub(super) fn finish(&self, frame: ReferenceFrame) -> CameraNode {
        let nesting = if frame == ReferenceFrame::Absolute {
            Nesting::Absolute
        } else {
            self.nesting
        };
        let [view, projection] =
            [self.view, self.projection].map(|m| m.unwrap_or(Matrix4::identity()));
        let mut camera = CameraNode::new(nesting, view, projection);
        if let Some(viewport) = self.viewport {
            camera = camera.with_viewport(viewport);
        }
        camera
    }
}
