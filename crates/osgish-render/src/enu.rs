//! The local east-north-up (ENU) frame.

use nalgebra::{Matrix3, Unit, Vector3};

/// Returns the east-north-up frame for an up vector, as the three columns of a matrix.
///
/// If `up` is along the z axis, as at a pole or anywhere on a flat world, east is the x axis.
pub fn enu_frame(up: Unit<Vector3<f64>>) -> Matrix3<f64> {
    let east = Vector3::z()
        .cross(&up)
        .try_normalize(1e-12)
        .unwrap_or(Vector3::x());
    let north = up.cross(&east);
    Matrix3::from_columns(&[east, north, *up])
}
