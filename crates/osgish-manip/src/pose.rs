//! Builds camera poses from direction vectors.
//!
//! A *pose* is a camera-to-world transform. A camera looks along its own −z, with +y up and +x to
//! the right.

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};

use crate::error::SettingError;

/// Two unit vectors count as parallel if their cross product is shorter than this.
pub(crate) const PARALLEL_EPSILON: f64 = 1e-12;

/// Returns the pose at `eye` that looks along `forward`, with its up axis as close to `up` as
/// possible.
pub(crate) fn look_at(
    eye: Point3<f64>,
    forward: Vector3<f64>,
    up: Vector3<f64>,
) -> Result<Isometry3<f64>, SettingError> {
    let forward = forward.normalize();
    let right = forward.cross(&up.normalize());

    // Normalising a zero vector gives NaN, which also fails this comparison.
    let is_valid = right.norm() > PARALLEL_EPSILON && eye.iter().all(|x| x.is_finite());
    if !is_valid {
        return Err(SettingError::NoDirection);
    }

    let mut rotation = rotation_from_axes(forward, right.normalize());
    rotation.renormalize();
    Ok(Isometry3::from_parts(eye.into(), rotation))
}

/// Returns the rotation of a camera with these axes, which must be unit vectors at right angles.
#[inline]
pub(crate) fn rotation_from_axes(
    forward: Vector3<f64>,
    right: Vector3<f64>,
) -> UnitQuaternion<f64> {
    UnitQuaternion::from_basis_unchecked(&[right, right.cross(&forward), -forward])
}

/// Returns `normal` if it points to the same side as `side`, and `-normal` otherwise.
pub(crate) fn flip_toward(normal: Vector3<f64>, side: Vector3<f64>) -> Vector3<f64> {
    if normal.dot(&side) > 0.0 {
        normal
    } else {
        -normal
    }
}

/// Returns whether every component of the pose is finite.
pub(crate) fn is_finite(pose: &Isometry3<f64>) -> bool {
    (pose.translation.vector.sum() + pose.rotation.coords.sum()).is_finite()
}
