//! Normalisation and rotations that handle degenerate input, such as zero or parallel vectors.

use std::f64::consts::PI;

use nalgebra::{Rotation3, Unit, Vector3};

/// Two directions count as opposite if the angle between them is within this many radians of π.
const OPPOSITE_TOLERANCE: f64 = 1e-8;

/// Normalises a vector of any length. Returns `None` if the vector is zero or not finite.
#[inline]
pub fn direction(vector: Vector3<f64>) -> Option<Unit<Vector3<f64>>> {
    if (1e-200..1e200).contains(&vector.norm_squared()) {
        return Some(Unit::new_normalize(vector));
    }

    // The squared length may have overflowed or underflowed, so rescale the vector first.
    let unit = Unit::new_normalize(vector / vector.amax());
    unit.sum().is_finite().then_some(unit)
}

/// Returns the rotation that maps z to `back`, and maps y as close to `up` as possible.
pub(crate) fn look_rotation(back: Vector3<f64>, up: Vector3<f64>) -> Rotation3<f64> {
    let back = direction(back).unwrap_or(Vector3::z_axis());
    // `up × back` would normally point to the viewer's right. But if `up` and `back` are parallel,
    // their cross product is only rounding noise, and might not be perpendicular to `back`. So
    // cross that product with `back` to get `true_up`, which is always perpendicular to `back`.
    // Then compute `right` from `true_up`.
    let true_up = direction(up.cross(&back)).and_then(|right| direction(back.cross(&right)));
    let right = true_up.map_or_else(|| *any_perpendicular(back), |up| up.cross(&back));
    Rotation3::from_basis_unchecked(&[right, back.cross(&right), *back])
}

/// Returns the smallest rotation that maps `from` to `to`. If the two are opposite, the axis is an
/// arbitrary perpendicular.
pub(crate) fn shortest_rotation(
    from: Unit<Vector3<f64>>,
    to: Unit<Vector3<f64>>,
) -> Rotation3<f64> {
    let axis = from.cross(&to);
    let angle = axis.norm().atan2(from.dot(&to));
    match direction(axis).filter(|_| angle < PI - OPPOSITE_TOLERANCE) {
        Some(axis) => Rotation3::from_axis_angle(&axis, angle),
        None => Rotation3::from_axis_angle(&any_perpendicular(from), angle),
    }
}

/// Returns the rotation about `axis` that brings `normal` closest to `target`.
pub(crate) fn rotation_about_axis(
    axis: Unit<Vector3<f64>>,
    normal: Unit<Vector3<f64>>,
    target: Vector3<f64>,
) -> Rotation3<f64> {
    let side = axis.cross(&normal).try_normalize(0.0).unwrap_or_default();
    // Adding 0 turns −0 into +0. Otherwise `atan2` could return π for a target on the axis.
    Rotation3::from_axis_angle(&axis, target.dot(&side).atan2(target.dot(&normal) + 0.0))
}

/// Returns a direction perpendicular to `along`. If the x axis is perpendicular, it is chosen.
fn any_perpendicular(along: Unit<Vector3<f64>>) -> Unit<Vector3<f64>> {
    let other = Vector3::ith(along.iamin(), 1.0);
    Unit::new_normalize(other - *along * other.dot(&along))
}
