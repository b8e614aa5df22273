//! The transform node, which applies a matrix to its children.

use nalgebra::{Isometry3, Matrix4, Point3, UnitQuaternion, Vector3};

use super::sphere::group_sphere;
use super::{Aabbs, Auto, Dof, NodeBehavior, SceneNode};
use crate::math::{BoundingSphere, mul_matrix, snap_to_affine};

/// A group that transforms its children by a matrix, a [`PositionAttitude`] or a [`Dof`].
///
/// The matrix should be finite, affine and invertible. If it is not, queries hit nothing below the
/// transform.
///
/// ```
/// # use osgish_core::{Scene, Shape, Transform};
/// let mut scene = Scene::with_root(Transform::from_translation([0.0, 0.0, 5.0]));
/// scene.add(scene.root(), Shape::cuboid([1.0, 1.0, 1.0]).build()?)?;
/// assert_eq!(scene.root_node().exact_bounds().map(|bounds| bounds.max.z), Some(6.0));
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "MatrixTransform", alias = "PositionAttitudeTransform")]
pub struct Transform {
    matrix: Matrix4<f64>,
    /// `None` if the matrix was given directly.
    source: Option<Box<MatrixSource>>,
    frame: ReferenceFrame,
}

/// The settings from which a transform's matrix was computed.
#[derive(Clone, Debug, PartialEq)]
enum MatrixSource {
    Parts(PositionAttitude, Option<Auto>),
    Dof(Box<Dof>),
}

/// The frame into which a [`Transform`] maps its children's coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReferenceFrame {
    /// The frame of the transform's parent.
    #[default]
    #[doc(alias = "RELATIVE_RF")]
    Relative,
    /// World space. The transforms of the ancestors are ignored.
    #[doc(alias = "ABSOLUTE_RF")]
    Absolute,
}

impl Transform {
    /// Creates a transform from a matrix that maps the children's coordinates to the parent's.
    ///
    /// If the last row differs from `0 0 0 1` only by rounding error, as it often does after an
    /// inversion, the row is made exact.
    #[inline]
    pub fn new(matrix: Matrix4<f64>) -> Self {
        Self {
            matrix: snap_to_affine(matrix),
            source: None,
            frame: ReferenceFrame::Relative,
        }
    }

    /// Creates a pure translation.
    #[doc(alias = "translate")]
    pub fn from_translation(offset: impl Into<Vector3<f64>>) -> Self {
        Self::new(Matrix4::new_translation(&offset.into()))
    }

    /// Creates a transform that rotates and then translates its children.
    ///
    /// ```
    /// # use osgish_core::{Isometry3, Transform};
    /// let lifted = Transform::from_pose(Isometry3::translation(0.0, 0.0, 2.0));
    /// assert_eq!(lifted, Transform::from_translation([0.0, 0.0, 2.0]));
    /// ```
    pub fn from_pose(pose: Isometry3<f64>) -> Self {
        Self::new(pose.to_homogeneous())
    }

    /// Creates a transform from a position, attitude, scale and pivot, which
    /// [`position_attitude`](Self::position_attitude) can return later.
    pub fn from_position_attitude(parts: PositionAttitude) -> Self {
        Self::from_source(MatrixSource::Parts(parts, None))
    }

    /// Creates a transform whose attitude or scale follows the camera. `parts` holds the initial
    /// values.
    #[doc(alias = "AutoTransform")]
    pub fn from_auto(parts: PositionAttitude, auto: Auto) -> Self {
        Self::from_source(MatrixSource::Parts(parts, Some(auto)))
    }

    /// Creates an articulated joint from its degrees of freedom.
    #[doc(alias = "DOFTransform")]
    pub fn from_dof(dof: Dof) -> Self {
        Self::from_source(MatrixSource::Dof(Box::new(dof)))
    }

    /// Sets whether the matrix is relative to the parent or absolute.
    #[doc(alias = "setReferenceFrame")]
    #[must_use]
    pub fn with_frame(self, frame: ReferenceFrame) -> Self {
        Self { frame, ..self }
    }

    /// Returns whether the matrix is relative to the parent or absolute.
    #[doc(alias = "getReferenceFrame")]
    #[inline]
    pub fn frame(&self) -> ReferenceFrame {
        self.frame
    }

    /// Returns the local matrix. For a transform that was created from a [`PositionAttitude`] or a
    /// [`Dof`], this is the matrix computed from those settings.
    #[doc(alias = "getMatrix")]
    #[inline]
    pub fn matrix(&self) -> Matrix4<f64> {
        self.matrix
    }

    /// Replaces the matrix, and discards any [`PositionAttitude`], [`Auto`] or [`Dof`] settings.
    #[doc(alias = "setMatrix")]
    #[inline]
    pub fn set_matrix(&mut self, matrix: Matrix4<f64>) {
        self.matrix = snap_to_affine(matrix);
        if self.source.is_some() {
            std::hint::cold_path();
            self.source = None;
        }
    }

    /// Returns the position, attitude, scale and pivot, or `None` if the transform was last set
    /// from a matrix or a joint.
    #[doc(alias = "getPosition", alias = "getAttitude")]
    pub fn position_attitude(&self) -> Option<PositionAttitude> {
        match self.source.as_deref()? {
            MatrixSource::Parts(parts, _) => Some(*parts),
            MatrixSource::Dof(_) => None,
        }
    }

    /// Sets the position, attitude, scale and pivot, and recomputes the matrix. Any [`Auto`]
    /// settings are kept.
    #[doc(alias = "setPosition", alias = "setAttitude")]
    pub fn set_position_attitude(&mut self, parts: PositionAttitude) {
        match self.source.as_deref_mut() {
            Some(MatrixSource::Parts(stored, _)) => {
                *stored = parts;
                self.matrix = parts.matrix();
            }
            _ => *self = Self::from_position_attitude(parts).with_frame(self.frame),
        }
    }

    /// Returns the settings for following the camera, or `None` if this is not an auto transform.
    #[inline]
    pub fn auto(&self) -> Option<&Auto> {
        match self.source.as_deref()? {
            MatrixSource::Parts(_, auto) => auto.as_ref(),
            MatrixSource::Dof(_) => None,
        }
    }

    /// Returns the joint's settings, or `None` if the transform is not a joint.
    #[inline]
    pub fn dof(&self) -> Option<&Dof> {
        match self.source.as_deref()? {
            MatrixSource::Dof(dof) => Some(dof),
            MatrixSource::Parts(..) => None,
        }
    }

    /// Sets the joint's settings, and recomputes the matrix.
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

/// A transform given as a position, an attitude, a scale and a pivot.
///
/// It scales about the pivot, then rotates about the pivot, then moves the pivot to the position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct PositionAttitude {
    /// The position of the pivot in the parent's frame.
    pub position: Point3<f64>,
    /// The rotation.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "serialize::attitude"))]
    pub attitude: UnitQuaternion<f64>,
    /// The scale factor along each of the children's axes.
    pub scale: Vector3<f64>,
    /// The pivot, in the children's frame.
    #[doc(alias = "PivotPoint")]
    pub pivot: Point3<f64>,
}

impl PositionAttitude {
    pub(crate) fn matrix(&self) -> Matrix4<f64> {
        self.attitude
            .to_homogeneous()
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

#[cfg(feature = "serde")]
mod serialize {
    use nalgebra::{Quaternion, UnitQuaternion};
    use serde::{Deserialize, Deserializer, de};

    /// Reads a quaternion and normalises it, which nalgebra does not do.
    pub(super) fn attitude<'de, D: Deserializer<'de>>(
        input: D,
    ) -> Result<UnitQuaternion<f64>, D::Error> {
        let quaternion = Quaternion::<f64>::deserialize(input)?;
        match quaternion.norm() {
            // Normalising a unit quaternion again could change its last bits.
            norm if (norm - 1.0).abs() <= 4.0 * f64::EPSILON => {
                Ok(UnitQuaternion::new_unchecked(quaternion))
            }
            norm if norm.is_normal() => Ok(UnitQuaternion::new_normalize(quaternion)),
            _ => Err(de::Error::custom("an attitude must be finite and not zero")),
        }
    }
}
