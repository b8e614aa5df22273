//! The update callback that turns a node at a steady rate.

use std::f64::consts::TAU;

use nalgebra::{Isometry3, Matrix4, Point3, Unit, UnitQuaternion, Vector3};

use super::stack::decompose;
use super::{AnimationPath, AnimationPathCallback, UpdateCallback, UpdateContext};
use crate::error::SceneError;
use crate::math::transform_point;
use crate::node::Transform;
use crate::visit::Flow;

/// The number of spans in a path that stands for one turn. Each must be less than half a turn, or
/// slerp would go the other way.
const SPANS_PER_TURN: u8 = 4;

/// The largest relative difference between scale factors that still counts as a uniform scale.
const MAX_UNIFORM_SCALE_ERROR: f64 = 1e-6;

/// An update callback that turns a transform's children about an axis, starting from the matrix
/// that the transform has at the first update. If you edit that matrix, it turns on from there.
///
/// ```
/// # use osgish_core::{Node, Scene, Spin, Transform, Update, Vector3};
/// let spin = Spin::new([1.0, 0.0, 0.0], Vector3::z_axis(), std::f64::consts::PI);
/// let mut scene = Scene::with_root(Node::new(Transform::default()).with_update_callback(spin));
///
/// // Half a turn takes the origin to the far side of the pivot.
/// scene.accept_mut(&mut Update::at(1.0))?;
/// assert_eq!(scene.root_node().transform().map(|wheel| wheel.matrix().m14), Some(2.0));
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "TransformCallback")]
pub struct Spin {
    pivot: Point3<f64>,
    axis: Unit<Vector3<f64>>,
    radians_per_second: f64,
    start_time: Option<f64>,
    /// The transform's matrix at `start_time`.
    start_matrix: Matrix4<f64>,
    /// The matrix that the latest update gave the transform, or `None` if the next update must
    /// start afresh.
    applied_matrix: Option<Matrix4<f64>>,
}

impl Spin {
    /// Creates a spin about the line through `pivot` along `axis`, both in the children's frame.
    pub fn new(
        pivot: impl Into<Point3<f64>>,
        axis: Unit<Vector3<f64>>,
        radians_per_second: f64,
    ) -> Self {
        Self {
            pivot: pivot.into(),
            axis,
            radians_per_second,
            start_time: None,
            start_matrix: Matrix4::identity(),
            applied_matrix: None,
        }
    }

    /// Returns the rate of turning.
    pub fn radians_per_second(&self) -> f64 {
        self.radians_per_second
    }

    /// Changes the rate of turning, without making the node jump.
    pub fn set_radians_per_second(&mut self, radians_per_second: f64) {
        self.radians_per_second = radians_per_second;
        self.applied_matrix = None;
    }

    /// Returns a path that moves a transform in the same way, for files, which cannot hold a spin.
    /// `matrix` is the transform's current matrix.
    ///
    /// Returns `None` if that matrix has an uneven scale or a shear, which a path cannot apply
    /// after its rotation.
    #[doc(hidden)]
    pub fn to_path(&self, matrix: &Matrix4<f64>) -> Option<AnimationPathCallback> {
        let start_matrix = if self.applied_matrix == Some(*matrix) {
            self.start_matrix
        } else {
            *matrix
        };
        let (rotation, scale, shear) = decompose(&start_matrix);
        let unevenness = scale.max() - scale.min();
        if shear.is_some() || unevenness > MAX_UNIFORM_SCALE_ERROR * scale.amax() {
            return None;
        }

        // A rate of 0 makes the later keyframes' times infinite. The path drops them, and is still.
        let position = transform_point(&start_matrix, self.pivot);
        let keys = (0..=SPANS_PER_TURN).map(|index| {
            let angle = TAU * f64::from(index) / f64::from(SPANS_PER_TURN);
            let time = (angle / self.radians_per_second.abs()).max(0.0);
            let turn = self.rotation(angle.copysign(self.radians_per_second));
            (
                time,
                Isometry3::from_parts(position.into(), rotation * turn),
                scale,
            )
        });
        let mut callback = AnimationPathCallback::new(AnimationPath::from_scaled_keys(keys));
        callback.pivot = self.pivot;
        Some(callback)
    }

    fn rotation(&self, angle: f64) -> UnitQuaternion<f64> {
        UnitQuaternion::from_axis_angle(&self.axis, angle)
    }
}

impl UpdateCallback for Spin {
    fn enter(&mut self, update: &mut UpdateContext<'_>) -> Result<Flow, SceneError> {
        let Some(matrix) = update.node()?.transform().map(Transform::matrix) else {
            return Ok(Flow::Continue);
        };
        if self.applied_matrix != Some(matrix) {
            self.start_time = None;
            self.start_matrix = matrix;
        }

        let angle = self.radians_per_second * update.elapsed_since(&mut self.start_time);
        let turn = Isometry3::rotation_wrt_point(self.rotation(angle), self.pivot);
        let transform = update.node_mut()?.transform_mut()?;
        transform.set_matrix(self.start_matrix * turn.to_homogeneous());
        self.applied_matrix = Some(transform.matrix());
        Ok(Flow::Continue)
    }

    fn shift_time(&mut self, seconds: f64) {
        self.start_time = self.start_time.map(|time| time + seconds);
    }
}
