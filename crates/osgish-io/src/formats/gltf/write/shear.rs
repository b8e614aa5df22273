//! Factors a matrix with shear into two matrices without shear.
//!
//! A glTF node's matrix must decompose into translation, rotation and scale, so a sheared transform
//! needs two nested nodes. The singular value decomposition `M = U S Vᵀ` gives their matrices:
//! `U S` for the outer node and `Vᵀ` for the inner node. The one-sided Jacobi method finds `V`.

use nalgebra::{Matrix3, Matrix4};

/// Two axes count as orthogonal if the cosine of their angle is smaller than this. The tolerance
/// allows for a matrix that was once rounded to `f32`.
const MAX_ORTHOGONAL_COSINE: f64 = 1e-6;

/// The number of Jacobi sweeps (passes over all pairs of axes). This is ample, because the method
/// converges quadratically and needs only about four.
const SWEEP_COUNT: usize = 12;

const AXIS_PAIRS: [(usize, usize); 3] = [(0, 1), (0, 2), (1, 2)];

/// Returns `(outer, rotation)` such that `matrix = outer * rotation` and `outer` has orthogonal
/// axes. Returns `None` if `matrix` has no shear.
pub(super) fn factor_shear(matrix: &Matrix4<f64>) -> Option<(Matrix4<f64>, Matrix4<f64>)> {
    // Scale the entries to at most 1, so that their squares cannot overflow.
    let linear: Matrix3<f64> = matrix.fixed_view::<3, 3>(0, 0).into();
    let linear = linear / linear.amax();

    let unit_axis = |index| linear.column(index).normalize();
    let is_orthogonal = |(a, b)| unit_axis(a).dot(&unit_axis(b)).abs() < MAX_ORTHOGONAL_COSINE;
    if AXIS_PAIRS.into_iter().all(is_orthogonal) {
        return None;
    }

    let mut v = Matrix3::identity();
    for _ in 0..SWEEP_COUNT {
        for (a, b) in AXIS_PAIRS {
            v *= jacobi_rotation(&(linear * v), a, b);
        }
    }
    let v = v.to_homogeneous();
    Some((matrix * v, v.transpose()))
}

/// Returns a rotation `R` that makes columns `a` and `b` of `matrix * R` orthogonal. `R` rotates in
/// the plane of axes `a` and `b`.
fn jacobi_rotation(matrix: &Matrix3<f64>, a: usize, b: usize) -> Matrix3<f64> {
    let column_a = matrix.column(a);
    let column_b = matrix.column(b);
    let difference = column_a.norm_squared() - column_b.norm_squared();
    let angle = (2.0 * column_a.dot(&column_b)).atan2(difference) / 2.0;
    let (sin, cos) = angle.sin_cos();

    let mut rotation = Matrix3::identity();
    rotation[(a, a)] = cos;
    rotation[(a, b)] = -sin;
    rotation[(b, a)] = sin;
    rotation[(b, b)] = cos;
    rotation
}
