//! Turning a camera while its horizon stays level.

use std::f64::consts::PI;

use nalgebra::{Unit, UnitQuaternion, Vector2, Vector3};

type Rotation = UnitQuaternion<f64>;

/// A pitch that would go over the top is halved, and given up after so many tries.
const PITCH_TRIES: i32 = 20;

/// Takes the roll out, and turns a camera that is upside down the right way up.
#[doc(alias = "fixVerticalAxis")]
pub(super) fn upright(rotation: Rotation, up: Unit<Vector3<f64>>) -> Rotation {
    let level = level(rotation, up);
    let top = (level * Vector3::x()).cross(&(rotation * -Vector3::z()));
    if top.dot(&up) < 0.0 {
        level * Rotation::from_axis_angle(&Vector3::z_axis(), PI)
    } else {
        level
    }
}

/// Turns right by `angles.x` and up by `angles.y`, in radians.
#[doc(alias = "rotateYawPitch")]
pub(super) fn turned(rotation: Rotation, angles: Vector2<f64>, up: Unit<Vector3<f64>>) -> Rotation {
    let rotation = upright(rotation, up);
    let yawed = Rotation::from_axis_angle(&up, -angles.x) * rotation;
    // OSG pitches about the right from before the yaw, and levels what that rolls.
    let right = rotation * Vector3::x();
    let pitches = (0..PITCH_TRIES).map(|halvings| angles.y * 0.5_f64.powi(halvings));
    let mut tries = pitches.map(|pitch| level(Rotation::new(right * pitch) * yawed, up));
    let mut turned = (tries.find(|it| (it * Vector3::y()).dot(&up) > 0.0)).unwrap_or(yawed);
    turned.renormalize();
    turned
}

/// The shortest turn from one direction to another; none if they are opposite.
pub(super) fn arc(from: Vector3<f64>, to: Vector3<f64>) -> Rotation {
    // nalgebra's own goes by the cosine, which loses half the digits of a small angle.
    let axis = from.cross(&to);
    let angle = axis.norm().atan2(from.dot(&to));
    Rotation::new(axis.try_normalize(0.0).unwrap_or_default() * angle)
}

fn level(rotation: Rotation, up: Unit<Vector3<f64>>) -> Rotation {
    let right = rotation * Vector3::x();
    let [by_forward, by_top] = [-Vector3::z(), Vector3::y()].map(|it| (rotation * it).cross(&up));
    let level = if by_forward.norm() > by_top.norm() {
        by_forward
    } else {
        by_top
    };
    arc(right, level * level.dot(&right).signum()) * rotation
}
