use nalgebra::{Matrix3, Matrix4, Point3, Vector3};

/// A determinant this small beside its own terms is what rounding leaves of a zero.
const MIN_RELATIVE_DETERMINANT: f64 = 1e-12;

/// What arithmetic in `f32` can leave where a matrix should have a zero.
const MAX_LAST_ROW_NOISE: f64 = 1e-6;

/// The inverse of a local-to-world matrix.
///
/// It takes the translation off first, so that no digits are lost far from the world's origin.
#[derive(Clone, Debug)]
pub struct InverseAffine {
    /// The inverse of the matrix's 3×3 part.
    pub linear: Matrix3<f64>,
    /// Where the local origin lies in the world.
    pub world_origin: Point3<f64>,
}

impl InverseAffine {
    /// `None` unless `to_world` is finite, affine and invertible.
    #[inline]
    pub fn new(to_world: &Matrix4<f64>) -> Option<Self> {
        let column = |i: usize| Vector3::new(to_world[(0, i)], to_world[(1, i)], to_world[(2, i)]);
        let (x, y, z, origin) = (column(0), column(1), column(2), column(3));
        let rows = [y.cross(&z), z.cross(&x), x.cross(&y)];
        let determinant = x.dot(&rows[0]);
        let [a, b, c] = rows.map(|row| row / determinant);
        let linear = Matrix3::new(a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z);

        let is_affine =
            (to_world.m41, to_world.m42, to_world.m43, to_world.m44) == (0.0, 0.0, 0.0, 1.0);
        // This fails too unless the three columns are finite.
        let is_regular =
            determinant.abs() > MIN_RELATIVE_DETERMINANT * permanent(x.abs(), y.abs(), z.abs());
        let is_finite = (a + b + c + origin).sum().is_finite();
        (is_affine && is_regular && is_finite).then_some(Self {
            linear,
            world_origin: origin.into(),
        })
    }

    /// Carries a world point into the local frame.
    #[inline]
    pub fn point(&self, world: Point3<f64>) -> Point3<f64> {
        (self.linear * (world - self.world_origin)).into()
    }

    pub(crate) fn matrix(&self) -> Matrix4<f64> {
        (self.linear.to_homogeneous()).prepend_translation(&-self.world_origin.coords)
    }
}

/// The sum of a determinant's six terms, without their signs.
#[inline]
fn permanent(a: Vector3<f64>, b: Vector3<f64>, c: Vector3<f64>) -> f64 {
    a.x * (b.y * c.z + b.z * c.y) + a.y * (b.z * c.x + b.x * c.z) + a.z * (b.x * c.y + b.y * c.x)
}

/// Makes a last row `0 0 0 1` if it is that but for rounding, as an inverse's often is.
#[inline]
pub(crate) fn snap_to_affine(mut matrix: Matrix4<f64>) -> Matrix4<f64> {
    let weight = matrix.m44;
    let is_noise = |x: f64| x.abs() < MAX_LAST_ROW_NOISE * weight.abs();
    let last_row = [matrix.m41, matrix.m42, matrix.m43];
    if last_row.into_iter().all(is_noise) {
        (matrix.m41, matrix.m42, matrix.m43) = (0.0, 0.0, 0.0);
        if weight != 1.0 {
            matrix /= weight;
        }
    }
    matrix
}

/// The matrix without its translation.
#[inline]
pub fn linear_part(matrix: &Matrix4<f64>) -> Matrix3<f64> {
    matrix.fixed_view::<3, 3>(0, 0).into()
}

/// What OSG takes for a matrix's scale.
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

/// `a * b`, written by columns so that it compiles to vector instructions.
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

/// `matrix * weights`, likewise.
#[inline(always)]
pub(crate) fn mul_vector(matrix: &Matrix4<f64>, weights: [f64; 4]) -> [f64; 4] {
    let ([x, y, z, w], [a, b, c, d]) = (&matrix.data.0, weights);
    let row = |i: usize| x[i] * a + y[i] * b + z[i] * c + w[i] * d;
    [row(0), row(1), row(2), row(3)]
}
