//! Camera poses from directions. A camera looks along its own −z, with +y up and +x to the right.

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};

use crate::SettingError;

/// Two unit vectors whose cross product is shorter than this are parallel but for rounding.
pub(crate) const PARALLEL_EPSILON: f64 = 1e-12;

/// The pose at `eye` that looks along `forward`, with its up as near to `up` as that allows.
pub(crate) fn look_at(
    eye: Point3<f64>,
    forward: Vector3<f64>,
    up: Vector3<f64>,
) -> Result<Isometry3<f64>, SettingError> {
    let forward = forward.normalize();
    let right = forward.cross(&up.normalize());
    // A direction of zero has become NaN, which fails this too.
    if right.norm() > PARALLEL_EPSILON && eye.iter().all(|x| x.is_finite()) {
        let mut rotation = rotation_from_axes(forward, right.normalize());
        rotation.renormalize();
        Ok(Isometry3::from_parts(eye.into(), rotation))
    } else {
        Err(SettingError::NoDirection)
    }
}

/// The rotation for two unit vectors at right angles.
#[inline]
pub(crate) fn rotation_from_axes(
    forward: Vector3<f64>,
    right: Vector3<f64>,
) -> UnitQuaternion<f64> {
    UnitQuaternion::from_basis_unchecked(&[right, right.cross(&forward), -forward])
}

/// `normal` or its opposite, whichever points more along `side`.
pub(crate) fn flip_toward(normal: Vector3<f64>, side: Vector3<f64>) -> Vector3<f64> {
    if normal.dot(&side) > 0.0 {
        normal
    } else {
        -normal
    }
}

pub(crate) fn is_finite(pose: &Isometry3<f64>) -> bool {
    (pose.translation.vector.sum() + pose.rotation.coords.sum()).is_finite()
}
