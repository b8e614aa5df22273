//! The camera node, which shows its children through a separate view and projection.

use nalgebra::Matrix4;

use super::sphere::group_sphere;
use super::{Aabbs, NodeBehavior, SceneNode};
use crate::camera::{Camera, Viewport};
use crate::math::{BoundingSphere, snap_to_affine};
use crate::traversal::Traversal;

/// A camera inside a scene, such as the camera of a head-up display.
///
/// The *outer camera* is the camera through which the node's parent is seen. Most camera nodes
/// start a *layer*, which means that their children are in a separate world space. Culling and
/// picking include layers, and other queries ignore them.
///
/// A camera node starts no layer if it has [`Nesting::Inside`], an identity projection and no
/// viewport. Such a node only transforms its children by its view matrix.
///
/// ```
/// # use osgish_core::{CameraNode, Matrix4, Nesting, Scene, Shape};
/// let projection = Matrix4::new_orthographic(0.0, 800.0, 0.0, 600.0, -1.0, 1.0);
/// let mut scene = Scene::new();
/// let hud = CameraNode::new(Nesting::Absolute, Matrix4::identity(), projection);
/// let hud = scene.add(scene.root(), hud)?;
/// scene.add(hud, Shape::cuboid([50.0, 20.0, 0.1]).build()?)?;
///
/// // The layer is not part of the world.
/// assert_eq!(scene.root_node().bounding_box(), None);
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "Camera")]
pub struct CameraNode(Box<Settings>);

/// The fields of a [`CameraNode`], which are boxed to keep every node small.
#[derive(Clone, Debug, PartialEq)]
struct Settings {
    nesting: Nesting,
    view: Matrix4<f64>,
    projection: Matrix4<f64>,
    viewport: Option<Viewport>,
}

/// The way in which the matrices of a [`CameraNode`] combine with the outer camera's matrices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "TransformOrder")]
#[non_exhaustive]
pub enum Nesting {
    /// The node's matrices are applied first, then the outer camera's matrices.
    #[default]
    #[doc(alias = "PRE_MULTIPLY")]
    Inside,
    /// The outer camera's matrices are applied first, then the node's matrices.
    #[doc(alias = "POST_MULTIPLY")]
    Outside,
    /// Only the node's matrices are applied.
    #[doc(alias = "ABSOLUTE_RF")]
    Absolute,
}

impl CameraNode {
    /// Creates a camera node that uses the outer camera's viewport.
    pub fn new(nesting: Nesting, view: Matrix4<f64>, projection: Matrix4<f64>) -> Self {
        Self(Box::new(Settings {
            nesting,
            view: snap_to_affine(view),
            projection,
            viewport: None,
        }))
    }

    /// Sets a viewport to use instead of the outer camera's viewport.
    #[doc(alias = "setViewport")]
    #[must_use]
    pub fn with_viewport(mut self, viewport: Viewport) -> Self {
        self.0.viewport = Some(viewport);
        self
    }

    /// Returns how the node's matrices combine with the outer camera's matrices.
    #[doc(alias = "getTransformOrder", alias = "getReferenceFrame")]
    pub fn nesting(&self) -> Nesting {
        self.0.nesting
    }

    /// Returns the node's own view matrix.
    #[doc(alias = "getViewMatrix")]
    pub fn view(&self) -> Matrix4<f64> {
        self.0.view
    }

    /// Replaces the node's own view matrix.
    #[doc(alias = "setViewMatrix")]
    pub fn set_view(&mut self, view: Matrix4<f64>) {
        self.0.view = snap_to_affine(view);
    }

    /// Returns the node's own projection matrix.
    #[doc(alias = "getProjectionMatrix")]
    pub fn projection(&self) -> Matrix4<f64> {
        self.0.projection
    }

    /// Returns the node's own viewport, or `None` if it uses the outer camera's viewport.
    #[doc(alias = "getViewport")]
    pub fn viewport(&self) -> Option<Viewport> {
        self.0.viewport
    }

    /// Returns the camera that shows the node's layer, or `None` if the node does not start a
    /// layer.
    ///
    /// `outer` is the outer camera, and `inherited` is the world matrix of the node's parent.
    pub fn layer_camera(&self, outer: &Camera, inherited: &Matrix4<f64>) -> Option<Camera> {
        if !self.starts_layer() {
            return None;
        }
        let own = &self.0;
        let outer_view = outer.view() * inherited;
        let (view, projection) = match own.nesting {
            Nesting::Inside => (outer_view * own.view, outer.projection() * own.projection),
            Nesting::Outside => (own.view * outer_view, own.projection * outer.projection()),
            Nesting::Absolute => (own.view, own.projection),
        };
        Some(Camera::new(own.viewport.unwrap_or(outer.viewport()), projection).with_view(view))
    }

    fn starts_layer(&self) -> bool {
        let own = &self.0;
        own.nesting != Nesting::Inside
            || own.projection != Matrix4::identity()
            || own.viewport.is_some()
    }
}

impl NodeBehavior for CameraNode {
    #[inline(always)]
    fn has_matrix(&self) -> bool {
        true
    }

    /// A layer has its own world space, so its matrices start from the identity.
    // Camera nodes are rare, so `#[cold]` keeps this code out of the inlined match on node kinds.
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

    /// Returns `true`, because the node's AABB does not cover a layer, and an edit can make any
    /// camera node start a layer.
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
