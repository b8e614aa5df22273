//! A glTF node can scale, turn and shift, but not shear. Two nodes can.

use nalgebra::{Matrix3, Matrix4};

/// Axes with a smaller cosine between them are square but for the rounding of an `f32`.
const SQUARE: f64 = 1e-6;

/// Jacobi's method converges quadratically, and needs about four.
const SWEEPS: usize = 12;

const PAIRS: [(usize, usize); 3] = [(0, 1), (0, 2), (1, 2)];

/// If `matrix` shears: one with square axes, and a turn, whose product it is.
pub(super) fn factors(matrix: &Matrix4<f64>) -> Option<(Matrix4<f64>, Matrix4<f64>)> {
    let linear: Matrix3<f64> = matrix.fixed_view::<3, 3>(0, 0).into();
    let linear = linear / linear.amax();
    let axis = |at| linear.column(at).normalize();
    if PAIRS
        .iter()
        .all(|&(a, b)| axis(a).dot(&axis(b)).abs() < SQUARE)
    {
        return None;
    }
    let mut turn = Matrix3::identity();
    for &(a, b) in PAIRS.iter().cycle().take(SWEEPS * PAIRS.len()) {
        turn *= squaring_turn(&(linear * turn), a, b);
    }
    let turn = turn.to_homogeneous();
    Some((matrix * turn, turn.transpose()))
}

/// The turn in the plane of two axes that makes their columns square to each other.
fn squaring_turn(matrix: &Matrix3<f64>, a: usize, b: usize) -> Matrix3<f64> {
    let (first, second) = (matrix.column(a), matrix.column(b));
    let difference = first.norm_squared() - second.norm_squared();
    let (sin, cos) = ((2.0 * first.dot(&second)).atan2(difference) / 2.0).sin_cos();
    let mut turn = Matrix3::identity();
    [turn[(a, a)], turn[(a, b)], turn[(b, a)], turn[(b, b)]] = [cos, -sin, sin, cos];
    turn
}
