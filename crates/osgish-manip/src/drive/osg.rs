//! The drive manipulator's position and rotation in `Osg2` and `Osg3`, the two profiles that
//! reproduce OSG's behaviour.
//!
//! `step.rs` updates the position and rotation at each frame or pointer event, and `home.rs`
//! chooses their starting values.

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};

use crate::pose::{PARALLEL_EPSILON, rotation_from_axes};
use crate::record::StepRecord;

/// The *body* of OSG's drive: a point with an orientation, and no size.
///
/// The camera is the body tilted up or down by the pitch. Pitch changes only the view, never the
/// direction of travel.
#[derive(Clone, Debug, Default)]
pub(super) struct OsgMotion {
    pub(super) eye: Point3<f64>,
    pub(super) rotation: UnitQuaternion<f64>,
    pub(super) last_step: StepRecord,
}

impl OsgMotion {
    pub(super) fn pose(&self) -> Isometry3<f64> {
        Isometry3::from_parts(self.eye.into(), self.rotation)
    }

    pub(super) fn set_pose(&mut self, pose: Isometry3<f64>) {
        self.eye = pose.translation.vector.into();
        self.rotation = pose.rotation;
    }

    pub(super) fn forward(&self) -> Vector3<f64> {
        self.rotation * -Vector3::z()
    }

    pub(super) fn up(&self) -> Vector3<f64> {
        self.rotation * Vector3::y()
    }

    pub(super) fn right(&self) -> Vector3<f64> {
        self.rotation * Vector3::x()
    }

    /// Turns the body to the left about its own up axis, by an angle in radians.
    pub(super) fn turn(&mut self, angle: f64) {
        self.rotation = UnitQuaternion::from_scaled_axis(self.up() * angle) * self.rotation;
    }

    /// Puts the body at `eye`, with the unit vector `up` as its up axis and with its right-hand
    /// axis as close to `right` as possible. Does nothing if the resulting pose would not be
    /// finite.
    pub(super) fn stand_at(&mut self, eye: Point3<f64>, up: Vector3<f64>, right: Vector3<f64>) {
        let forward_from = |right: Vector3<f64>| up.cross(&right).try_normalize(PARALLEL_EPSILON);

        // If `up` is parallel to `right`, OSG computes a meaningless pose. The two fallbacks keep
        // the current heading instead.
        let forward = forward_from(right)
            .or_else(|| forward_from(self.forward().cross(&up)))
            .or_else(|| forward_from(self.right()));

        if let Some(forward) = forward
            && (eye + forward).iter().all(|x| x.is_finite())
        {
            self.eye = eye;
            self.rotation = rotation_from_axes(forward, forward.cross(&up));
        }
    }
}
