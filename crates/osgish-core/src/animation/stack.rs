//! A transform as a *stack*: a product of translations, rotations and scales that channels can
//! drive one by one.

use nalgebra::{Matrix3, Matrix4, Point3, Rotation3, Unit, UnitQuaternion, Vector3};

use super::{Animatable, Curve};
use crate::math::linear_part;
use crate::node::{PositionAttitude, Transform};

/// The largest shear that counts as rounding error. It allows for `f32` arithmetic.
const MAX_SHEAR_NOISE: f64 = 1e-6;

/// One factor of an animated transform's matrix. See [`Animator::stack`](crate::Animator::stack).
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "StackedTransformElement")]
#[non_exhaustive]
pub enum TransformElement {
    /// A translation, which a [`Curve::Vector`] can drive.
    #[doc(alias = "StackedTranslateElement")]
    Translation(Vector3<f64>),
    /// A rotation, which a [`Curve::Rotation`] can drive.
    #[doc(alias = "StackedQuaternionElement")]
    Rotation(UnitQuaternion<f64>),
    /// A scale along each axis, which a [`Curve::Vector`] can drive.
    #[doc(alias = "StackedScaleElement")]
    Scale(Vector3<f64>),
    /// A fixed axis and an angle in radians. A [`Curve::Scalar`] can drive the angle.
    #[doc(alias = "StackedRotateAxisElement")]
    AxisAngle(Unit<Vector3<f64>>, f64),
    /// Any matrix, which a [`Curve::Matrix`] can drive.
    #[doc(alias = "StackedMatrixElement")]
    Matrix(Matrix4<f64>),
}

impl TransformElement {
    /// Returns the element's matrix.
    #[doc(alias = "getAsMatrix")]
    pub fn matrix(&self) -> Matrix4<f64> {
        match self {
            Self::Translation(offset) => Matrix4::new_translation(offset),
            Self::Rotation(rotation) => rotation.to_homogeneous(),
            Self::Scale(factors) => Matrix4::new_nonuniform_scaling(factors),
            Self::AxisAngle(axis, angle) => Matrix4::from_axis_angle(axis, *angle),
            Self::Matrix(matrix) => *matrix,
        }
    }

    /// Returns the element with a curve's value at `time`, or `None` if the curve's type does not
    /// fit.
    pub fn driven_by(&self, curve: &Curve, time: f64) -> Option<Self> {
        Some(match (self, curve) {
            (Self::Translation(_), Curve::Vector(keys)) => Self::Translation(keys.value_at(time)),
            (Self::Rotation(_), Curve::Rotation(keys)) => Self::Rotation(keys.value_at(time)),
            (Self::Scale(_), Curve::Vector(keys)) => Self::Scale(keys.value_at(time)),
            (Self::AxisAngle(axis, _), Curve::Scalar(keys)) => {
                Self::AxisAngle(*axis, keys.value_at(time))
            }
            (Self::Matrix(_), Curve::Matrix(keys)) => Self::Matrix(keys.value_at(time)),
            _ => return None,
        })
    }

    /// Returns the element that lies `fraction` of the way to another element of the same kind.
    pub(super) fn interpolate(self, other: Self, fraction: f64) -> Self {
        match (self, other) {
            (Self::Translation(a), Self::Translation(b)) => {
                Self::Translation(a.interpolate(b, fraction))
            }
            (Self::Rotation(a), Self::Rotation(b)) => Self::Rotation(a.interpolate(b, fraction)),
            (Self::Scale(a), Self::Scale(b)) => Self::Scale(a.interpolate(b, fraction)),
            (Self::AxisAngle(axis, a), Self::AxisAngle(_, b)) => {
                Self::AxisAngle(axis, a.interpolate(b, fraction))
            }
            (Self::Matrix(a), Self::Matrix(b)) => Self::Matrix(a.interpolate(b, fraction)),
            _ => self,
        }
    }
}

/// Returns a stack with a transform's matrix: a translation, a rotation and a scale, and then any
/// pivot or shear.
pub(super) fn default_stack(transform: &Transform) -> Vec<TransformElement> {
    use TransformElement::{Matrix, Rotation, Scale, Translation};

    let (offset, rotation, scale, last) = match transform.position_attitude() {
        Some(parts) => {
            let pivot = Some(-parts.pivot.coords).filter(|offset| *offset != Vector3::zeros());
            (
                parts.position.coords,
                parts.attitude,
                parts.scale,
                pivot.map(Translation),
            )
        }
        None => {
            let matrix = transform.matrix();
            let (rotation, scale, shear) = decompose(&matrix);
            (matrix.column(3).xyz(), rotation, scale, shear.map(Matrix))
        }
    };
    let parts = [Translation(offset), Rotation(rotation), Scale(scale)];
    parts.into_iter().chain(last).collect()
}

/// Returns `transform` with the matrix of a stack. It keeps its [`PositionAttitude`] form if the
/// stack fits that form.
pub(super) fn apply_stack(transform: &Transform, stack: &[TransformElement]) -> Transform {
    let mut result = transform.clone();
    match transform
        .position_attitude()
        .and(to_position_attitude(stack))
    {
        Some(parts) => result.set_position_attitude(parts),
        None => result.set_matrix(stack.iter().map(TransformElement::matrix).product()),
    }
    result
}

fn to_position_attitude(stack: &[TransformElement]) -> Option<PositionAttitude> {
    use TransformElement::{Rotation, Scale, Translation};

    let &[
        Translation(offset),
        Rotation(attitude),
        Scale(scale),
        ref rest @ ..,
    ] = stack
    else {
        return None;
    };
    let pivot = match rest {
        [] => Point3::origin(),
        [Translation(offset)] => Point3::from(-offset),
        _ => return None,
    };
    Some(PositionAttitude {
        position: offset.into(),
        attitude,
        scale,
        pivot,
    })
}

/// Splits a matrix's 3×3 part into `rotation * scale * shear`, by Gram–Schmidt orthogonalisation.
/// A mirror gets three negative scale factors. A singular matrix is returned whole as the shear.
pub(super) fn decompose(
    matrix: &Matrix4<f64>,
) -> (UnitQuaternion<f64>, Vector3<f64>, Option<Matrix4<f64>>) {
    let linear = linear_part(matrix);
    let determinant = linear.determinant();
    if !determinant.is_normal() {
        let shear = Some(linear.to_homogeneous());
        return (UnitQuaternion::identity(), Vector3::repeat(1.0), shear);
    }

    let proper = linear * determinant.signum();
    let x = proper.column(0).normalize();
    let z = x.cross(&proper.column(1)).normalize();
    let rotation = Matrix3::from_columns(&[x, z.cross(&x), z]);
    let triangular = rotation.tr_mul(&linear);
    let scale = triangular.diagonal();
    let shear = Matrix3::from_diagonal(&scale.map(f64::recip)) * triangular;
    let shear = (!shear.is_identity(MAX_SHEAR_NOISE)).then(|| shear.to_homogeneous());
    (
        Rotation3::from_matrix_unchecked(rotation).into(),
        scale,
        shear,
    )
}
