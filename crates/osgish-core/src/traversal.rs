//! [`Traversal`], the settings that decide which nodes a visitor enters.

use std::sync::Arc;

use nalgebra::{Matrix4, Point3, Vector3};

use crate::camera::Camera;
use crate::mask::NodeMask;
use crate::math::InverseAffine;

/// The settings that decide which nodes a visitor enters: direction, mask, eye point and level of
/// detail.
///
/// The default is the traversal that intersection queries use. It enters [active
/// children](TraversalMode::ActiveChildren), has every mask bit set, selects the highest level of
/// detail, and visits a shared node once for each path. (OSG's default mode is `TRAVERSE_NONE`.)
///
/// ```
/// # use osgish_core::{Group, Node, Scene, Traversal};
/// let mut scene = Scene::new();
/// scene.add(scene.root(), Node::new(Group::new()).with_name("ground").with_mask(0b01))?;
/// scene.add(scene.root(), Node::new(Group::new()).with_name("water").with_mask(0b10))?;
///
/// let visited = scene.root_node().instances(Traversal::default().with_mask(0b10));
/// let names: Vec<&str> = visited.filter_map(|(node, _)| node.name()).collect();
/// assert_eq!(names, ["water"]);
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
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

/// The links that a traversal follows from each node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum TraversalMode {
    /// Follows no links, so only the start node is visited.
    #[doc(alias = "TRAVERSE_NONE")]
    None,
    /// Goes up to every parent.
    #[doc(alias = "TRAVERSE_PARENTS")]
    Parents,
    /// Goes down to every child.
    #[doc(alias = "TRAVERSE_ALL_CHILDREN")]
    AllChildren,
    /// Goes down to the children that switches, LODs and sequences select. Skips the children of a
    /// [`CameraNode`](crate::CameraNode) that starts a layer (a separate view, such as a head-up
    /// display).
    #[default]
    #[doc(alias = "TRAVERSE_ACTIVE_CHILDREN")]
    ActiveChildren,
}

/// The rule by which an [`Lod`](crate::Lod) selects its active children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[doc(alias = "LODSelectionMode")]
#[non_exhaustive]
pub enum LodSelection {
    /// Selects the highest detail. An LOD with distance ranges acts as if the distance were 0. An
    /// LOD with pixel size ranges finds the highest lower limit of any range, and acts as if its
    /// size on screen equalled that limit. A paged LOD has slightly different rules (see
    /// `Lod::paged`).
    #[default]
    #[doc(alias = "USE_HIGHEST_LEVEL_OF_DETAIL")]
    HighestDetail,
    /// Selects by the distance from the eye, or by the size on screen. The size on screen needs a
    /// camera.
    #[doc(alias = "USE_EYE_POINT_FOR_LOD_LEVEL_SELECTION")]
    FromEye,
}

impl Traversal {
    /// Creates a traversal with the given mode and otherwise default settings.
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

    /// Creates a traversal that visits the start node and each descendant exactly once, including
    /// masked and inactive nodes.
    pub fn every_node() -> Self {
        Self::new(TraversalMode::AllChildren)
            .with_mask_override(NodeMask::ALL)
            .once_per_node()
    }

    /// Sets the traversal mask. A node whose mask shares no bit with `mask` is skipped, and the
    /// traversal does not continue through that node.
    #[doc(alias = "setTraversalMask")]
    pub fn with_mask(self, mask: impl Into<NodeMask>) -> Self {
        Self {
            mask: mask.into(),
            ..self
        }
    }

    /// Sets the bits that are treated as set in every node's mask.
    #[doc(alias = "setNodeMaskOverride")]
    pub fn with_mask_override(self, bits: impl Into<NodeMask>) -> Self {
        Self {
            mask_override: bits.into(),
            ..self
        }
    }

    /// Sets the eye point in world space. The default is the origin.
    ///
    /// Billboards face the eye. With [`LodSelection::FromEye`], LODs measure their distance from
    /// it.
    #[inline]
    pub fn with_eye(self, eye: impl Into<Point3<f64>>) -> Self {
        let eye = eye.into();
        Self { eye, ..self }
    }

    /// Sets the camera. Billboards face it, and LODs use it to select their children.
    ///
    /// This also moves the eye to the camera's position, and selects [`LodSelection::FromEye`].
    pub fn with_camera(self, camera: &Camera) -> Self {
        Self {
            eye: camera.eye(),
            lod_selection: LodSelection::FromEye,
            camera: Some(Arc::new(camera.clone())),
            ..self
        }
    }

    /// Sets how LODs select their children.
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

    /// Returns the mode, which decides the links to follow from each node.
    #[doc(alias = "getTraversalMode")]
    pub fn mode(&self) -> TraversalMode {
        self.mode
    }

    /// Returns the traversal mask. A node is entered only if its own mask shares a bit with this
    /// mask.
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

    /// Returns the eye point in world space.
    #[doc(alias = "getEyePoint")]
    pub fn eye(&self) -> Point3<f64> {
        self.eye
    }

    /// Returns the camera, if one has been set.
    pub fn camera(&self) -> Option<&Camera> {
        self.camera.as_deref()
    }

    /// Returns the screen's up direction in world space, or +y if there is no camera.
    pub(crate) fn screen_up(&self) -> Vector3<f64> {
        self.camera().map_or(Vector3::y(), |camera| camera.axis(1))
    }

    /// Converts the eye to a node's local frame, given the node's `world` matrix. If that matrix
    /// cannot be inverted, the eye is returned in world space.
    pub(crate) fn local_eye(&self, world: &Matrix4<f64>) -> Point3<f64> {
        InverseAffine::new(world).map_or(self.eye, |to_local| to_local.point(self.eye))
    }

    /// Returns how LODs select their children.
    pub fn lod_selection(&self) -> LodSelection {
        self.lod_selection
    }

    /// Returns whether the traversal may enter a node that has the given mask.
    #[doc(alias = "validNodeMask", alias = "accepts_mask")]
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
