use nalgebra::Matrix4;

use crate::camera::{Camera, Viewport};
use crate::math::snap_to_affine;

/// A camera inside a scene, such as that of a head-up display.
///
/// One that is [inside](Nesting::Inside) the view in force and changes nothing else is a transform
/// by its view matrix. Any other starts a *layer*: its children are in a world of their own, which
/// culling and picking see and other queries do not.
#[derive(Clone, Debug)]
#[doc(alias = "Camera")]
pub struct CameraNode(Box<Settings>);

#[derive(Clone, Debug)]
struct Settings {
    nesting: Nesting,
    view: Matrix4<f64>,
    projection: Matrix4<f64>,
    viewport: Option<Viewport>,
}

/// How the matrices of a [`CameraNode`] mul_vector with those in force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "TransformOrder")]
#[non_exhaustive]
pub enum Nesting {
    /// The node's matrices apply to its children first, and then those in force.
    #[default]
    #[doc(alias = "PRE_MULTIPLY")]
    Inside,
    /// Those in force apply first, and then the node's.
    #[doc(alias = "POST_MULTIPLY")]
    Outside,
    /// Only the node's apply.
    #[doc(alias = "ABSOLUTE_RF")]
    Absolute,
}

impl CameraNode {
    /// A camera that fills the viewport in force.
    pub fn new(nesting: Nesting, view: Matrix4<f64>, projection: Matrix4<f64>) -> Self {
        Self(Box::new(Settings {
            nesting,
            view: snap_to_affine(view),
            projection,
            viewport: None,
        }))
    }

    /// Gives it a viewport of its own.
    #[doc(alias = "setViewport")]
    #[must_use]
    pub fn with_viewport(mut self, viewport: Viewport) -> Self {
        self.0.viewport = Some(viewport);
        self
    }

    /// How its matrices combine with those in force.
    #[doc(alias = "getTransformOrder", alias = "getReferenceFrame")]
    pub fn nesting(&self) -> Nesting {
        self.0.nesting
    }

    /// Its own view matrix.
    #[doc(alias = "getViewMatrix")]
    pub fn view(&self) -> Matrix4<f64> {
        self.0.view
    }

    /// Its own projection.
    #[doc(alias = "getProjectionMatrix")]
    pub fn projection(&self) -> Matrix4<f64> {
        self.0.projection
    }

    /// Its own viewport.
    #[doc(alias = "getViewport")]
    pub fn viewport(&self) -> Option<Viewport> {
        self.0.viewport
    }

    /// What shows its layer, given the camera in force and the matrix that the node inherits.
    /// `None` if it starts no layer.
    pub fn layer_camera(&self, outer: &Camera, inherited: &Matrix4<f64>) -> Option<Camera> {
        let (own, outer_view) = (&self.0, outer.view() * inherited);
        let (view, projection) = match own.nesting {
            _ if !self.starts_layer() => return None,
            Nesting::Inside => (outer_view * own.view, outer.projection() * own.projection),
            Nesting::Outside => (own.view * outer_view, own.projection * outer.projection()),
            Nesting::Absolute => (own.view, own.projection),
        };
        Some(Camera::new(own.viewport.unwrap_or(outer.viewport()), projection).with_view(view))
    }

    pub(crate) fn starts_layer(&self) -> bool {
        let own = &self.0;
        (own.nesting, own.projection, own.viewport) != (Nesting::Inside, Matrix4::identity(), None)
    }
}
