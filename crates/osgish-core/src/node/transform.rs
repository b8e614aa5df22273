use nalgebra::{Matrix4, Point3, UnitQuaternion, Vector3};

/// What arithmetic in `f32` can leave where a matrix should have a zero.
const LAST_ROW_NOISE: f64 = 1e-6;

/// A group that moves its children, by a matrix or by a [`PositionAttitude`].
///
/// Nothing is hit below a matrix that is not finite, affine and invertible.
#[derive(Clone, Debug)]
#[doc(alias = "MatrixTransform", alias = "PositionAttitudeTransform")]
pub struct Transform {
    matrix: Matrix4<f64>,
    parts: Option<Box<PositionAttitude>>,
}

impl Transform {
    /// A transform by `matrix`, which takes the children's coordinates to the parent's.
    ///
    /// A last row that is `0 0 0 1` but for rounding, as an inverse's often is, is made exactly that.
    #[inline]
    pub fn new(mut matrix: Matrix4<f64>) -> Self {
        let weight = matrix.m44;
        let is_noise = |x: f64| x.abs() < LAST_ROW_NOISE * weight.abs();
        let last_row = [matrix.m41, matrix.m42, matrix.m43];
        if last_row.into_iter().all(is_noise) {
            (matrix.m41, matrix.m42, matrix.m43) = (0.0, 0.0, 0.0);
            if weight != 1.0 {
                matrix /= weight;
            }
        }
        Self {
            matrix,
            parts: None,
        }
    }

    /// A transform that only shifts.
    #[doc(alias = "translate")]
    pub fn from_translation(offset: impl Into<Vector3<f64>>) -> Self {
        Self::new(Matrix4::new_translation(&offset.into()))
    }

    /// A transform that remembers its parts.
    pub fn from_position_attitude(parts: PositionAttitude) -> Self {
        Self {
            matrix: parts.matrix(),
            parts: Some(Box::new(parts)),
        }
    }

    /// The matrix, whichever way it was given.
    #[doc(alias = "getMatrix")]
    #[inline]
    pub fn matrix(&self) -> Matrix4<f64> {
        self.matrix
    }

    /// Replaces the matrix, and forgets any parts.
    #[doc(alias = "setMatrix")]
    #[inline]
    pub fn set_matrix(&mut self, matrix: Matrix4<f64>) {
        *self = Self::new(matrix);
    }

    /// The parts, if the transform was last given as such.
    #[doc(alias = "getPosition", alias = "getAttitude")]
    pub fn position_attitude(&self) -> Option<PositionAttitude> {
        self.parts.as_deref().copied()
    }

    /// Replaces the parts, and the matrix with them.
    #[doc(alias = "setPosition", alias = "setAttitude")]
    pub fn set_position_attitude(&mut self, parts: PositionAttitude) {
        self.matrix = parts.matrix();
        **self.parts.get_or_insert_default() = parts;
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::new(Matrix4::identity())
    }
}

/// Scales and then turns about the pivot, and puts the pivot at the position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PositionAttitude {
    /// Where the pivot ends up, in the parent's frame.
    pub position: Point3<f64>,
    /// The turn.
    pub attitude: UnitQuaternion<f64>,
    /// The factor along each of the children's axes.
    pub scale: Vector3<f64>,
    /// The pivot, in the children's frame.
    #[doc(alias = "PivotPoint")]
    pub pivot: Point3<f64>,
}

impl PositionAttitude {
    fn matrix(&self) -> Matrix4<f64> {
        (self.attitude.to_homogeneous())
            .prepend_nonuniform_scaling(&self.scale)
            .prepend_translation(&-self.pivot.coords)
            .append_translation(&self.position.coords)
    }
}

impl Default for PositionAttitude {
    fn default() -> Self {
        Self {
            position: Point3::origin(),
            attitude: UnitQuaternion::identity(),
            scale: Vector3::repeat(1.0),
            pivot: Point3::origin(),
        }
    }
}
