//! Operations on affine 4×4 matrices: inversion, multiplication and transforming points.

use nalgebra::{Matrix3, Matrix4, Point3, Vector3};

/// The threshold at or below which a 3×3 determinant is only rounding error, so that the matrix
/// counts as singular.
///
/// The determinant is a sum of six terms. Its magnitude is compared with this constant times the
/// total magnitude of those terms.
const MIN_RELATIVE_DETERMINANT: f64 = 1e-12;

/// The tolerance for the zeros in an affine matrix's last row, `0 0 0 w`, as a fraction of `w`. It
/// allows for the rounding error of `f32` arithmetic.
const MAX_LAST_ROW_NOISE: f64 = 1e-6;

/// The inverse of a local-to-world matrix.
///
/// To transform a point, it subtracts the translation before it applies the 3×3 part. This avoids
/// losing precision far from the world's origin.
#[derive(Clone, Debug)]
pub struct InverseAffine {
    /// The inverse of the matrix's 3×3 part.
    pub linear: Matrix3<f64>,
    /// The position of the local origin in world space.
    pub world_origin: Point3<f64>,
}

impl InverseAffine {
    /// Inverts `to_world`. Returns `None` unless the matrix is finite, affine and invertible.
    #[inline]
    pub fn new(to_world: &Matrix4<f64>) -> Option<Self> {
        let column = |i: usize| Vector3::new(to_world[(0, i)], to_world[(1, i)], to_world[(2, i)]);
        let [x, y, z, origin] = [column(0), column(1), column(2), column(3)];

        // Cramer's rule: each row of the inverse is a cross product of two columns, divided by the
        // determinant.
        let rows = [y.cross(&z), z.cross(&x), x.cross(&y)];
        let determinant = x.dot(&rows[0]);
        let [a, b, c] = rows.map(|row| row / determinant);
        let linear = Matrix3::new(a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z);

        let is_affine =
            (to_world.m41, to_world.m42, to_world.m43, to_world.m44) == (0.0, 0.0, 0.0, 1.0);
        // This test also fails if any of the three columns is not finite.
        let is_invertible =
            determinant.abs() > MIN_RELATIVE_DETERMINANT * permanent(x.abs(), y.abs(), z.abs());
        let is_finite = (a + b + c + origin).sum().is_finite();
        (is_affine && is_invertible && is_finite).then_some(Self {
            linear,
            world_origin: origin.into(),
        })
    }

    /// Transforms a world point into the local frame.
    #[inline]
    pub fn point(&self, world: Point3<f64>) -> Point3<f64> {
        (self.linear * (world - self.world_origin)).into()
    }

    /// Returns the inverse as a world-to-local matrix.
    pub(crate) fn matrix(&self) -> Matrix4<f64> {
        self.linear
            .to_homogeneous()
            .prepend_translation(&-self.world_origin.coords)
    }
}

/// Returns the permanent of the matrix with the columns `a`, `b` and `c`: the sum of the
/// determinant's six terms without their alternating signs.
#[inline]
fn permanent(a: Vector3<f64>, b: Vector3<f64>, c: Vector3<f64>) -> f64 {
    a.x * (b.y * c.z + b.z * c.y) + a.y * (b.z * c.x + b.x * c.z) + a.z * (b.x * c.y + b.y * c.x)
}

/// Makes a nearly affine matrix exactly affine. If the last row is `0 0 0 w` apart from rounding
/// error, the zeros are made exact and the matrix is divided by `w`. Inverting a matrix often
/// causes such rounding error.
#[inline]
pub(crate) fn snap_to_affine(mut matrix: Matrix4<f64>) -> Matrix4<f64> {
    // Nearly every matrix has the exact row already, which a test of the bits finds soonest.
    let last_element = matrix.m44;
    let zero_bits = matrix.m41.to_bits() | matrix.m42.to_bits() | matrix.m43.to_bits();
    if zero_bits == 0 && last_element.to_bits() == 1.0_f64.to_bits() {
        return matrix;
    }
    std::hint::cold_path();
    let is_noise = |x: f64| x.abs() < MAX_LAST_ROW_NOISE * last_element.abs();
    let last_row = [matrix.m41, matrix.m42, matrix.m43];
    if last_row.into_iter().all(is_noise) {
        matrix.m41 = 0.0;
        matrix.m42 = 0.0;
        matrix.m43 = 0.0;
        if last_element != 1.0 {
            matrix /= last_element;
        }
    }
    matrix
}

/// Returns the upper left 3×3 block of the matrix, which omits the translation.
#[inline]
pub fn linear_part(matrix: &Matrix4<f64>) -> Matrix3<f64> {
    matrix.fixed_view::<3, 3>(0, 0).into()
}

/// Returns the length of the longest transformed axis, which OSG uses as a matrix's scale.
pub(crate) fn max_axis_scale(matrix: &Matrix4<f64>) -> f64 {
    let lengths = (0..3).map(|axis| matrix.column(axis).xyz().norm());
    lengths.fold(0.0, f64::max)
}

#[inline]
fn translation(matrix: &Matrix4<f64>) -> Vector3<f64> {
    matrix.fixed_view::<3, 1>(0, 3).into()
}

/// Applies the affine part of `matrix`, with no perspective divide.
#[inline]
pub fn transform_point(matrix: &Matrix4<f64>, point: Point3<f64>) -> Point3<f64> {
    linear_part(matrix) * point + translation(matrix)
}

/// Returns `a * b`, computed column by column so that it compiles to SIMD instructions.
#[inline(always)]
pub(crate) fn mul_matrix(a: &Matrix4<f64>, b: &Matrix4<f64>) -> Matrix4<f64> {
    let [x, y, z, w] = b.data.0;
    Matrix4::from([
        mul_vector(a, x),
        mul_vector(a, y),
        mul_vector(a, z),
        mul_vector(a, w),
    ])
}

/// Returns `matrix * weights`, computed as a weighted sum of columns so that it compiles to SIMD
/// instructions.
#[inline(always)]
pub(crate) fn mul_vector(matrix: &Matrix4<f64>, weights: [f64; 4]) -> [f64; 4] {
    let [x, y, z, w] = &matrix.data.0;
    let [a, b, c, d] = weights;
    let row = |i: usize| x[i] * a + y[i] * b + z[i] * c + w[i] * d;
    [row(0), row(1), row(2), row(3)]
}
