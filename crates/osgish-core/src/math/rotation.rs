//! Directions and turns that have an answer for every input.

use std::f64::consts::PI;

use nalgebra::{Rotation3, Unit, Vector3};

/// The vector at unit length, however long or short; `None` if it is zero or not finite.
#[inline]
pub fn direction(vector: Vector3<f64>) -> Option<Unit<Vector3<f64>>> {
    if (1e-200..1e200).contains(&vector.norm_squared()) {
        return Some(Unit::new_normalize(vector));
    }
    let unit = Unit::new_normalize(vector / vector.amax());
    unit.sum().is_finite().then_some(unit)
}

/// The turn that takes z to `back`, and y as near to `up` as it can.
pub(crate) fn look_rotation(back: Vector3<f64>, up: Vector3<f64>) -> Rotation3<f64> {
    let back = direction(back).unwrap_or(Vector3::z_axis());
    // Rounding leaves something of a cross product that should be zero, so cross once more.
    let right = direction(up.cross(&back)).and_then(|right| direction(back.cross(&right)));
    let right = right.map_or_else(|| *any_perpendicular(back), |up| up.cross(&back));
    Rotation3::from_basis_unchecked(&[right, back.cross(&right), *back])
}

pub(crate) fn shortest_rotation(
    from: Unit<Vector3<f64>>,
    to: Unit<Vector3<f64>>,
) -> Rotation3<f64> {
    let axis = from.cross(&to);
    let angle = axis.norm().atan2(from.dot(&to));
    match direction(axis).filter(|_| angle < PI - 1e-8) {
        Some(axis) => Rotation3::from_axis_angle(&axis, angle),
        None => Rotation3::from_axis_angle(&any_perpendicular(from), angle),
    }
}

/// The turn about `axis` that brings `normal` nearest to `target`.
pub(crate) fn rotation_about_axis(
    axis: Unit<Vector3<f64>>,
    normal: Unit<Vector3<f64>>,
    target: Vector3<f64>,
) -> Rotation3<f64> {
    let side = axis.cross(&normal).try_normalize(0.0).unwrap_or_default();
    // Adding 0 clears a minus zero, which would mean half a turn for a target on the axis.
    Rotation3::from_axis_angle(&axis, target.dot(&side).atan2(target.dot(&normal) + 0.0))
}

/// Some direction at right angles to another: x, if that is.
fn any_perpendicular(along: Unit<Vector3<f64>>) -> Unit<Vector3<f64>> {
    let other = Vector3::ith(along.iamin(), 1.0);
    Unit::new_normalize(other - *along * other.dot(&along))
}
