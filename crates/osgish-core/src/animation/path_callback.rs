//! The update callback that moves a node along a path.

use nalgebra::{Matrix4, Point3};

use super::{AnimationPath, UpdateCallback, UpdateContext};
use crate::error::SceneError;
use crate::node::{NodeKind, PositionAttitude};
use crate::visit::Flow;

/// An update callback that replaces its node's transform with the pose of an [`AnimationPath`].
///
/// It sets the matrix of a [`Transform`](crate::Transform), or the view matrix of a
/// [`CameraNode`](crate::CameraNode). It leaves joints, auto transforms and other nodes alone. The
/// path is read at `(t − time_offset) × time_multiplier`, where `t` is the scene's time since the
/// callback was added.
///
/// ```
/// # use osgish_core::{AnimationPath, AnimationPathCallback, Isometry3, Node, Scene};
/// # use osgish_core::{Transform, Update};
/// let keys = [(0.0, Isometry3::identity()), (4.0, Isometry3::translation(8.0, 0.0, 0.0))];
/// let crossing = AnimationPathCallback::new(AnimationPath::from_iter(keys));
/// let ferry = Node::new(Transform::default()).with_update_callback(crossing);
/// let mut scene = Scene::with_root(ferry);
///
/// scene.accept_mut(&mut Update::at(3.0))?;
/// assert_eq!(scene.root_node().transform().map(|ferry| ferry.matrix().m14), Some(6.0));
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct AnimationPathCallback {
    /// The path.
    #[doc(alias = "setAnimationPath")]
    pub path: AnimationPath,
    /// The point, in the children's frame, that follows the path. The default is the origin.
    #[doc(alias = "setPivotPoint")]
    pub pivot: Point3<f64>,
    /// Whether the node gets the inverse of the path's pose, as a view matrix needs.
    #[doc(alias = "setUseInverseMatrix")]
    pub is_inverse: bool,
    /// The delay in seconds. The default is 0.
    #[doc(alias = "setTimeOffset")]
    pub time_offset: f64,
    /// The playback speed. The default is 1.
    #[doc(alias = "setTimeMultiplier")]
    pub time_multiplier: f64,
    /// Whether the node is left alone. The time that is spent paused does not count.
    #[doc(alias = "setPause")]
    pub is_paused: bool,
    start_time: Option<f64>,
}

impl AnimationPathCallback {
    /// Creates a callback that plays `path` at its own speed.
    pub fn new(path: AnimationPath) -> Self {
        Self {
            path,
            pivot: Point3::origin(),
            is_inverse: false,
            time_offset: 0.0,
            time_multiplier: 1.0,
            is_paused: false,
            start_time: None,
        }
    }

    /// Returns the matrix that the callback gives a node of this kind after `seconds`, or `None` if
    /// it leaves the node alone.
    pub fn matrix_at(&self, kind: &NodeKind, seconds: f64) -> Option<Matrix4<f64>> {
        let parts = self.parts_at(seconds).filter(|_| !self.is_paused)?;
        let has_parts = match kind {
            NodeKind::Transform(own) if own.dof().is_none() && own.auto().is_none() => {
                own.position_attitude().is_some()
            }
            NodeKind::CameraNode(_) => false,
            _ => return None,
        };
        if has_parts || !self.is_inverse {
            return Some(parts.matrix());
        }

        // The exact inverse scales after it rotates, which a `PositionAttitude` cannot express.
        let rotation = parts.attitude.to_homogeneous();
        let inverse = rotation
            .append_nonuniform_scaling(&parts.scale)
            .append_translation(&parts.position.coords);
        Some(inverse.prepend_translation(&-self.pivot.coords))
    }

    /// Returns the path's pose after `seconds`. For an inverse, each part is inverted separately,
    /// as OSG does it for a `PositionAttitudeTransform`.
    fn parts_at(&self, seconds: f64) -> Option<PositionAttitude> {
        let time = self.path_time(seconds);
        let mut pose = self.path.pose_at(time)?;
        let mut scale = self.path.scale_at(time)?;
        if self.is_inverse {
            pose = pose.inverse();
            scale = scale.map(f64::recip);
            pose.translation.vector.component_mul_assign(&scale);
        }
        Some(PositionAttitude {
            position: pose.translation.vector.into(),
            attitude: pose.rotation,
            scale,
            pivot: self.pivot,
        })
    }

    fn path_time(&self, seconds: f64) -> f64 {
        (seconds - self.time_offset) * self.time_multiplier
    }
}

impl UpdateCallback for AnimationPathCallback {
    fn enter(&mut self, update: &mut UpdateContext<'_>) -> Result<Flow, SceneError> {
        let is_first_update = self.start_time.is_none();
        let seconds = update.elapsed_since(&mut self.start_time);
        if self.is_paused {
            self.start_time = self.start_time.map(|start| start + update.step());
        }

        let node = update.node()?;
        let Some(matrix) = self.matrix_at(node.kind(), seconds) else {
            return Ok(Flow::Continue);
        };
        match node.transform() {
            None => update.node_mut()?.camera_node_mut()?.set_view(matrix),
            // Borrowing a transform mutably makes the next query refit, so skip one at rest.
            Some(transform) if transform.matrix() == matrix => return Ok(Flow::Continue),
            Some(transform) => {
                let parts = transform
                    .position_attitude()
                    .and_then(|_| self.parts_at(seconds));
                let transform = update.node_mut()?.transform_mut()?;
                match parts {
                    Some(parts) => transform.set_position_attitude(parts),
                    None => transform.set_matrix(matrix),
                }
            }
        }

        let previous_time = self.path_time(seconds - update.step());
        if is_first_update
            || self
                .path
                .jumps_between(previous_time, self.path_time(seconds))
        {
            update.node_mut()?.mark_teleported();
        }
        Ok(Flow::Continue)
    }

    fn shift_time(&mut self, seconds: f64) {
        self.start_time = self.start_time.map(|time| time + seconds);
    }
}
