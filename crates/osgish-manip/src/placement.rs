//! A camera placement in look-at form.

use nalgebra::{Isometry3, Point3, Vector3};

use crate::error::SettingError;
use crate::pose::look_at;

/// A validated look-at camera placement: an eye, a point to look at, and an up vector.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(try_from = "serialize::Fields", into = "serialize::Fields")
)]
#[doc(alias = "lookAt")]
pub struct Placement {
    center: Point3<f64>,
    up: Vector3<f64>,
    pose: Isometry3<f64>,
}

impl Placement {
    /// Creates the placement of a camera that is at `eye` and looks at `center`.
    ///
    /// # Errors
    /// Fails if `eye` equals `center`, if the view direction is parallel to `up`, or if a
    /// coordinate is not finite.
    pub fn new(
        eye: impl Into<Point3<f64>>,
        center: impl Into<Point3<f64>>,
        up: impl Into<Vector3<f64>>,
    ) -> Result<Self, SettingError> {
        let eye = eye.into();
        let center = center.into();
        let up = up.into();
        let pose = look_at(eye, center - eye, up)?;
        Ok(Self { center, up, pose })
    }

    /// Returns the camera's position.
    pub fn eye(&self) -> Point3<f64> {
        self.pose.translation.vector.into()
    }

    /// Returns the point that the camera looks at.
    pub fn center(&self) -> Point3<f64> {
        self.center
    }

    /// Returns the up vector that was passed to [`new`](Self::new).
    pub fn up(&self) -> Vector3<f64> {
        self.up
    }

    /// Returns the camera-to-world transform.
    pub fn pose(&self) -> Isometry3<f64> {
        self.pose
    }
}

#[cfg(feature = "serde")]
mod serialize {
    use nalgebra::{Point3, Vector3};
    use serde::{Deserialize, Serialize};

    use super::{Placement, SettingError};

    /// The arguments of [`Placement::new`].
    #[derive(Serialize, Deserialize)]
    pub(super) struct Fields {
        eye: Point3<f64>,
        center: Point3<f64>,
        up: Vector3<f64>,
    }

    impl From<Placement> for Fields {
        fn from(placement: Placement) -> Self {
            Self {
                eye: placement.eye(),
                center: placement.center,
                up: placement.up,
            }
        }
    }

    impl TryFrom<Fields> for Placement {
        type Error = SettingError;

        fn try_from(fields: Fields) -> Result<Self, SettingError> {
            Self::new(fields.eye, fields.center, fields.up)
        }
    }
}
