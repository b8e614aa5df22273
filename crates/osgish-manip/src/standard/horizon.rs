//! Camera rotations that keep the horizon level.

use std::f64::consts::PI;

use nalgebra::{Isometry3, Unit, UnitQuaternion, Vector2, Vector3};

use crate::placement::Placement;
use crate::world::CollisionWorld;

type Rotation = UnitQuaternion<f64>;

/// The maximum number of pitch angles that `rotate_yaw_pitch` tries. If they all turn the camera
/// upside down, only the yaw is applied.
const MAX_PITCH_ATTEMPTS: i32 = 20;

/// Returns the placement's pose, made [`upright`] for the world's up direction at the eye.
pub(super) fn upright_pose(placement: &Placement, world: &dyn CollisionWorld) -> Isometry3<f64> {
    let eye = placement.eye();
    let rotation = upright(placement.pose().rotation, world.up_at(eye));
    Isometry3::from_parts(eye.into(), rotation)
}

/// Removes a camera's roll, and turns the camera the right way up if it is upside down.
#[doc(alias = "fixVerticalAxis")]
pub(super) fn upright(rotation: Rotation, up: Unit<Vector3<f64>>) -> Rotation {
    let level = remove_roll(rotation, up);
    let right = level * Vector3::x();
    let forward = rotation * -Vector3::z();
    let is_upside_down = right.cross(&forward).dot(&up) < 0.0;
    if is_upside_down {
        level * Rotation::from_axis_angle(&Vector3::z_axis(), PI)
    } else {
        level
    }
}

/// Turns a camera to the right by `angles.x` and upward by `angles.y`, in radians.
///
/// If the pitch would turn the camera upside down, the pitch is halved repeatedly until the camera
/// stays the right way up.
#[doc(alias = "rotateYawPitch")]
pub(super) fn rotate_yaw_pitch(
    rotation: Rotation,
    angles: Vector2<f64>,
    up: Unit<Vector3<f64>>,
) -> Rotation {
    let rotation = upright(rotation, up);
    let yawed = Rotation::from_axis_angle(&up, -angles.x) * rotation;

    // As OSG does, pitch about the camera's right-hand axis as it was before the yaw, and then
    // remove the resulting roll.
    let right = rotation * Vector3::x();
    let mut result = (0..MAX_PITCH_ATTEMPTS)
        .map(|halvings| angles.y * 0.5_f64.powi(halvings))
        .map(|pitch| remove_roll(Rotation::new(right * pitch) * yawed, up))
        .find(|pitched| (pitched * Vector3::y()).dot(&up) > 0.0)
        .unwrap_or(yawed);
    result.renormalize();
    result
}

/// Returns the shortest rotation from one direction to another, or the identity if the directions
/// are opposite.
pub(super) fn shortest_arc(from: Vector3<f64>, to: Vector3<f64>) -> Rotation {
    // This avoids nalgebra's `rotation_between`, whose `acos` loses half the digits of a small
    // angle.
    let axis = from.cross(&to);
    let angle = axis.norm().atan2(from.dot(&to));
    Rotation::new(axis.try_normalize(0.0).unwrap_or_default() * angle)
}

/// Rotates a camera so that its right-hand axis is horizontal. An upside-down camera stays upside
/// down.
fn remove_roll(rotation: Rotation, up: Unit<Vector3<f64>>) -> Rotation {
    // There are two ways to get a horizontal vector: cross the world's `up` with the camera's
    // forward axis, or with the camera's up axis. The longer result is the more accurate.
    let from_forward = (rotation * -Vector3::z()).cross(&up);
    let from_top = (rotation * Vector3::y()).cross(&up);
    let horizontal = if from_forward.norm() > from_top.norm() {
        from_forward
    } else {
        from_top
    };

    let right = rotation * Vector3::x();
    let level_right = horizontal * horizontal.dot(&right).signum();
    shortest_arc(right, level_right) * rotation
}
