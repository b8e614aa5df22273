use nalgebra::Matrix4;

use super::sphere::group_sphere;
use super::{Aabbs, NodeBehavior, SceneNode};
use crate::camera::{Camera, Viewport};
use crate::math::{BoundingSphere, snap_to_affine};
use crate::traversal::Traversal;

/// A camera inside a scene, such as that of a head-up display.
///
/// One that is [inside](Nesting::Inside) the view in force and changes nothing else is a transform
/// by its view matrix. Any other starts a *layer*: its children are in a world of their own, which
/// culling and picking see and other queries do not.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "Camera")]
pub struct CameraNode(Box<Settings>);

#[derive(Clone, Debug, PartialEq)]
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

    fn starts_layer(&self) -> bool {
        let own = &self.0;
        (own.nesting, own.projection, own.viewport) != (Nesting::Inside, Matrix4::identity(), None)
    }
}

impl NodeBehavior for CameraNode {
    #[inline(always)]
    fn has_matrix(&self) -> bool {
        true
    }

    /// A layer has its own world space, so its matrices start from the identity.
    // Camera nodes are rare, so their code is kept out of the inlined dispatch.
    #[cold]
    fn world_matrix(&self, inherited: &Matrix4<f64>) -> Matrix4<f64> {
        if self.starts_layer() {
            Matrix4::identity()
        } else {
            inherited * self.view()
        }
    }

    fn is_absolute(&self) -> bool {
        self.starts_layer()
    }

    #[inline(always)]
    fn selects_children(&self) -> bool {
        true
    }

    fn is_child_active(
        &self,
        _node: impl SceneNode,
        _child: usize,
        _world: &Matrix4<f64>,
        _traversal: &Traversal,
    ) -> bool {
        !self.starts_layer()
    }

    fn aabbs(&self, _node: impl SceneNode, content: Aabbs) -> Aabbs {
        if self.starts_layer() {
            Aabbs::default()
        } else {
            content.transformed(&self.view())
        }
    }

    fn is_unbounded(&self, _node: impl SceneNode) -> bool {
        self.starts_layer()
    }

    /// An edit can make any camera node start a layer.
    #[inline]
    fn may_be_unbounded(&self, _node: impl SceneNode) -> bool {
        true
    }

    fn bounding_sphere(&self, node: impl SceneNode) -> Option<BoundingSphere> {
        group_sphere(node)?.transformed(&self.view())
    }

    fn counts_in_parent_sphere(&self) -> bool {
        self.nesting() != Nesting::Absolute
    }
}
