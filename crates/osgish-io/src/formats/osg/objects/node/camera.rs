//! Builds a camera node from an `osg::Camera` in the scene graph. Only the fields that position the
//! camera's children are used.

use nalgebra::Matrix4;
use osgish_core::{CameraNode, Nesting, ReferenceFrame, Viewport};

use crate::formats::osg::objects::EnumTable;

/// `osg::Camera::TransformOrder`.
pub(crate) const TRANSFORM_ORDERS: &EnumTable<Nesting> = &[
    ("PRE_MULTIPLY", 0, Nesting::Inside),
    ("POST_MULTIPLY", 1, Nesting::Outside),
];

/// The fields of a `Camera`. A missing matrix defaults to the identity.
#[derive(Default)]
pub(crate) struct CameraBuilder {
    pub(crate) transform_order: Nesting,
    pub(crate) view: Option<Matrix4<f64>>,
    pub(crate) projection: Option<Matrix4<f64>>,
    pub(crate) viewport: Option<Viewport>,
}

impl CameraBuilder {
    pub(super) fn build(&self, reference_frame: ReferenceFrame) -> CameraNode {
        let nesting = if reference_frame == ReferenceFrame::Absolute {
            Nesting::Absolute
        } else {
            self.transform_order
        };
        let view = self.view.unwrap_or(Matrix4::identity());
        let projection = self.projection.unwrap_or(Matrix4::identity());

        let camera = CameraNode::new(nesting, view, projection);
        match self.viewport {
            Some(viewport) => camera.with_viewport(viewport),
            None => camera,
        }
    }
}
