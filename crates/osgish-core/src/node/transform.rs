use nalgebra::{Matrix4, Point3, UnitQuaternion, Vector3};

use super::sphere::group_sphere;
use super::{Aabbs, Auto, Dof, NodeBehavior, SceneNode};
use crate::math::{BoundingSphere, mul_matrix, snap_to_affine};

/// A group that moves its children, by a matrix, a [`PositionAttitude`] or a [`Dof`].
///
/// Nothing is hit below a matrix that is not finite, affine and invertible.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "MatrixTransform", alias = "PositionAttitudeTransform")]
pub struct Transform {
    matrix: Matrix4<f64>,
    source: Option<Box<MatrixSource>>,
    frame: ReferenceFrame,
}

/// What a matrix was made from.
#[derive(Clone, Debug, PartialEq)]
enum MatrixSource {
    Parts(PositionAttitude, Option<Auto>),
    Dof(Box<Dof>),
}

/// What a [`Transform`] takes its children's coordinates to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReferenceFrame {
    /// Its parent's.
    #[default]
    #[doc(alias = "RELATIVE_RF")]
    Relative,
    /// The world's, whatever transforms are above it.
    #[doc(alias = "ABSOLUTE_RF")]
    Absolute,
}

impl Transform {
    /// A transform by `matrix`, which takes the children's coordinates to the parent's.
    ///
    /// A last row that is `0 0 0 1` but for rounding, as an inverse's often is, is made exactly that.
    #[inline]
    pub fn new(matrix: Matrix4<f64>) -> Self {
        Self {
            matrix: snap_to_affine(matrix),
            source: None,
            frame: ReferenceFrame::Relative,
        }
    }

    /// A transform that only shifts.
    #[doc(alias = "translate")]
    pub fn from_translation(offset: impl Into<Vector3<f64>>) -> Self {
        Self::new(Matrix4::new_translation(&offset.into()))
    }

    /// A transform that remembers its parts.
    pub fn from_position_attitude(parts: PositionAttitude) -> Self {
        Self::from_source(MatrixSource::Parts(parts, None))
    }

    /// A transform whose attitude or scale follows the camera, starting from `parts`.
    #[doc(alias = "AutoTransform")]
    pub fn from_auto(parts: PositionAttitude, auto: Auto) -> Self {
        Self::from_source(MatrixSource::Parts(parts, Some(auto)))
    }

    /// A joint.
    #[doc(alias = "DOFTransform")]
    pub fn from_dof(dof: Dof) -> Self {
        Self::from_source(MatrixSource::Dof(Box::new(dof)))
    }

    /// Says whether the transforms above it count.
    #[doc(alias = "setReferenceFrame")]
    #[must_use]
    pub fn with_frame(self, frame: ReferenceFrame) -> Self {
        Self { frame, ..self }
    }

    /// Whether the transforms above it count.
    #[doc(alias = "getReferenceFrame")]
    #[inline]
    pub fn frame(&self) -> ReferenceFrame {
        self.frame
    }

    /// The matrix, whichever way it was given.
    #[doc(alias = "getMatrix")]
    #[inline]
    pub fn matrix(&self) -> Matrix4<f64> {
        self.matrix
    }

    /// Replaces the matrix, and forgets what the old one was made from.
    #[doc(alias = "setMatrix")]
    #[inline]
    pub fn set_matrix(&mut self, matrix: Matrix4<f64>) {
        (self.matrix, self.source) = (snap_to_affine(matrix), None);
    }

    /// The parts, if the transform was last given as such.
    #[doc(alias = "getPosition", alias = "getAttitude")]
    pub fn position_attitude(&self) -> Option<PositionAttitude> {
        match self.source.as_deref()? {
            MatrixSource::Parts(parts, _) => Some(*parts),
            MatrixSource::Dof(_) => None,
        }
    }

    /// Replaces the parts, and the matrix with them.
    #[doc(alias = "setPosition", alias = "setAttitude")]
    pub fn set_position_attitude(&mut self, parts: PositionAttitude) {
        match self.source.as_deref_mut() {
            Some(MatrixSource::Parts(old, _)) => (*old, self.matrix) = (parts, parts.matrix()),
            _ => *self = Self::from_position_attitude(parts).with_frame(self.frame),
        }
    }

    /// How it follows the camera, if it does.
    pub fn auto(&self) -> Option<&Auto> {
        match self.source.as_deref()? {
            MatrixSource::Parts(_, auto) => auto.as_ref(),
            MatrixSource::Dof(_) => None,
        }
    }

    /// The joint, if the transform was last given as one.
    pub fn dof(&self) -> Option<&Dof> {
        match self.source.as_deref()? {
            MatrixSource::Dof(dof) => Some(dof),
            MatrixSource::Parts(..) => None,
        }
    }

    /// Replaces the joint, and the matrix with it.
    #[doc(alias = "setCurrentHPR", alias = "updateCurrentHPR")]
    pub fn set_dof(&mut self, dof: Dof) {
        *self = Self::from_dof(dof).with_frame(self.frame);
    }

    fn from_source(source: MatrixSource) -> Self {
        let matrix = match &source {
            MatrixSource::Parts(parts, _) => parts.matrix(),
            MatrixSource::Dof(dof) => dof.matrix(),
        };
        Self {
            source: Some(Box::new(source)),
            ..Self::new(matrix)
        }
    }
}

impl NodeBehavior for Transform {
    #[inline(always)]
    fn has_matrix(&self) -> bool {
        true
    }

    #[inline(always)]
    fn world_matrix(&self, inherited: &Matrix4<f64>) -> Matrix4<f64> {
        match self.frame {
            ReferenceFrame::Relative => mul_matrix(inherited, &self.matrix),
            ReferenceFrame::Absolute => self.matrix,
        }
    }

    #[inline]
    fn is_absolute(&self) -> bool {
        self.frame == ReferenceFrame::Absolute
    }

    fn aabbs(&self, _node: impl SceneNode, content: Aabbs) -> Aabbs {
        let transformed = content.transformed(&self.matrix);
        match self.frame {
            ReferenceFrame::Relative => transformed,
            ReferenceFrame::Absolute => Aabbs {
                relative: None,
                absolute: transformed.merged(),
            },
        }
    }

    fn bounding_sphere(&self, node: impl SceneNode) -> Option<BoundingSphere> {
        group_sphere(node)?.transformed(&self.matrix)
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
