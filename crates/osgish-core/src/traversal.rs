use std::sync::Arc;

use nalgebra::{Matrix4, Point3, Vector3};

use crate::camera::Camera;
use crate::mask::NodeMask;
use crate::math::InverseAffine;

/// Which nodes a visitor is taken to.
///
/// The default is what intersection sees: active children under every mask bit, once for each
/// path, at the highest detail. (OSG's default goes nowhere.)
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Traversal {
    mode: TraversalMode,
    mask: NodeMask,
    mask_override: NodeMask,
    eye: Point3<f64>,
    lod_selection: LodSelection,
    camera: Option<Arc<Camera>>,
    once_per_node: bool,
}

/// Where a visit goes on to from each node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TraversalMode {
    /// Nowhere.
    #[doc(alias = "TRAVERSE_NONE")]
    None,
    /// To every parent.
    #[doc(alias = "TRAVERSE_PARENTS")]
    Parents,
    /// To every child.
    #[doc(alias = "TRAVERSE_ALL_CHILDREN")]
    AllChildren,
    /// To the children that switches, LODs and sequences select, and not into a camera's layer.
    #[default]
    #[doc(alias = "TRAVERSE_ACTIVE_CHILDREN")]
    ActiveChildren,
}

/// How an [`Lod`](crate::Lod) picks its children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "LODSelectionMode")]
#[non_exhaustive]
pub enum LodSelection {
    /// As if the distance were 0, or the size as large as any range starts.
    #[default]
    #[doc(alias = "USE_HIGHEST_LEVEL_OF_DETAIL")]
    HighestDetail,
    /// By the distance from the eye, or by the size on screen if there is a camera.
    #[doc(alias = "USE_EYE_POINT_FOR_LOD_LEVEL_SELECTION")]
    FromEye,
}

impl Traversal {
    /// A traversal in `mode`, and otherwise the default.
    #[doc(alias = "setTraversalMode")]
    pub fn new(mode: TraversalMode) -> Self {
        Self {
            mode,
            mask: NodeMask::ALL,
            mask_override: NodeMask::empty(),
            eye: Point3::origin(),
            lod_selection: LodSelection::default(),
            camera: None,
            once_per_node: false,
        }
    }

    /// Each node below the start exactly once, whatever its mask and whether or not it is active.
    pub fn every_node() -> Self {
        Self::new(TraversalMode::AllChildren)
            .with_mask_override(NodeMask::ALL)
            .once_per_node()
    }

    /// Skips, with all beyond it, a node whose mask shares no bit with this one.
    #[doc(alias = "setTraversalMask")]
    pub fn with_mask(self, mask: impl Into<NodeMask>) -> Self {
        Self {
            mask: mask.into(),
            ..self
        }
    }

    /// Takes these bits as set in every node's mask.
    #[doc(alias = "setNodeMaskOverride")]
    pub fn with_mask_override(self, bits: impl Into<NodeMask>) -> Self {
        Self {
            mask_override: bits.into(),
            ..self
        }
    }

    /// Sets the world point that billboards face and LODs measure from; at first the origin.
    #[inline]
    pub fn with_eye(self, eye: impl Into<Point3<f64>>) -> Self {
        let eye = eye.into();
        Self { eye, ..self }
    }

    /// Visits what a camera would draw: billboards face it, and LODs go by it.
    pub fn with_camera(self, camera: &Camera) -> Self {
        Self {
            eye: camera.eye(),
            lod_selection: LodSelection::FromEye,
            camera: Some(Arc::new(camera.clone())),
            ..self
        }
    }

    /// Sets how LODs pick their children.
    #[doc(alias = "setLODSelectionMode")]
    pub fn with_lod_selection(self, lod_selection: LodSelection) -> Self {
        Self {
            lod_selection,
            ..self
        }
    }

    /// Visits a shared node only by the first path that reaches it.
    pub fn once_per_node(self) -> Self {
        Self {
            once_per_node: true,
            ..self
        }
    }

    /// Where the visit goes on to from each node.
    #[doc(alias = "getTraversalMode")]
    pub fn mode(&self) -> TraversalMode {
        self.mode
    }

    /// Returns the traversal mask. A node is entered only if its mask shares a bit with it.
    #[doc(alias = "getTraversalMask")]
    pub fn mask(&self) -> NodeMask {
        self.mask
    }

    /// Returns the bits that are treated as set in every node's mask.
    #[doc(alias = "getNodeMaskOverride")]
    pub fn mask_override(&self) -> NodeMask {
        self.mask_override
    }

    /// Returns whether a shared node is visited only by the first path that reaches it.
    pub fn is_once_per_node(&self) -> bool {
        self.once_per_node
    }

    /// The world point that billboards face and LODs measure from.
    #[doc(alias = "getEyePoint")]
    pub fn eye(&self) -> Point3<f64> {
        self.eye
    }

    /// The camera, if it has been given one.
    pub fn camera(&self) -> Option<&Camera> {
        self.camera.as_deref()
    }

    pub(crate) fn screen_up(&self) -> Vector3<f64> {
        self.camera().map_or(Vector3::y(), |camera| camera.axis(1))
    }

    /// Returns the eye in the local frame of the matrix `world`, or in world space if that matrix
    /// cannot be inverted.
    pub(crate) fn local_eye(&self, world: &Matrix4<f64>) -> Point3<f64> {
        InverseAffine::new(world).map_or(self.eye, |to_local| to_local.point(self.eye))
    }

    /// How LODs pick their children.
    pub fn lod_selection(&self) -> LodSelection {
        self.lod_selection
    }

    /// Whether a node with this mask is entered.
    #[doc(alias = "validNodeMask")]
    #[inline]
    pub fn admits(&self, node_mask: NodeMask) -> bool {
        self.mask.intersects(node_mask | self.mask_override)
    }
}

impl Default for Traversal {
    fn default() -> Self {
        Self::new(TraversalMode::default())
    }
}
