use nalgebra::{Matrix3, Matrix4, Point3, RowVector4, Vector3};

/// A determinant this small beside its own terms is what rounding leaves of a zero.
const SINGULAR: f64 = 1e-12;

/// The inverse of a local-to-world matrix.
///
/// It takes the translation off first, so that no digits are lost far from the world's origin.
#[derive(Clone, Debug)]
pub struct ToLocal {
    /// The inverse of the matrix's 3×3 part.
    pub linear: Matrix3<f64>,
    /// Where the local origin lies in the world.
    pub world_origin: Point3<f64>,
}

impl ToLocal {
    /// `None` unless `to_world` is finite, affine and invertible.
    pub fn new(to_world: &Matrix4<f64>) -> Option<Self> {
        let linear = linear_part(to_world);
        let is_affine = to_world.row(3) == RowVector4::new(0.0, 0.0, 0.0, 1.0);
        let is_regular = linear.determinant().abs() > SINGULAR * permanent(&linear.abs());
        let inverse = Self {
            linear: linear.try_inverse()?,
            world_origin: translation(to_world).into(),
        };
        let is_finite = to_world
            .iter()
            .chain(&inverse.linear)
            .all(|x| x.is_finite());
        (is_affine && is_regular && is_finite).then_some(inverse)
    }

    /// Carries a world point into the local frame.
    #[inline]
    pub fn point(&self, world: Point3<f64>) -> Point3<f64> {
        (self.linear * (world - self.world_origin)).into()
    }
}

/// The sum of a determinant's six terms, without their signs.
fn permanent(m: &Matrix3<f64>) -> f64 {
    m.m11 * (m.m22 * m.m33 + m.m23 * m.m32)
        + m.m12 * (m.m21 * m.m33 + m.m23 * m.m31)
        + m.m13 * (m.m21 * m.m32 + m.m22 * m.m31)
}

pub(crate) fn linear_part(matrix: &Matrix4<f64>) -> Matrix3<f64> {
    matrix.fixed_view::<3, 3>(0, 0).into()
}

fn translation(matrix: &Matrix4<f64>) -> Vector3<f64> {
    matrix.fixed_view::<3, 1>(0, 3).into()
}

/// Applies the affine part of `matrix`, with no perspective divide.
pub(crate) fn move_point(matrix: &Matrix4<f64>, point: Point3<f64>) -> Point3<f64> {
    linear_part(matrix) * point + translation(matrix)
}
