use nalgebra::{Isometry3, Point3, Vector3};

use crate::SettingError;
use crate::pose::look_at;

/// An eye, the point that it looks at and an up vector, which are known to make a pose.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "lookAt")]
pub struct Placement {
    center: Point3<f64>,
    up: Vector3<f64>,
    pose: Isometry3<f64>,
}

impl Placement {
    /// A camera at `eye`, with `center` in the middle of its view.
    ///
    /// # Errors
    /// If the two are one point, the view lies along `up`, or a number is not finite.
    pub fn new(
        eye: impl Into<Point3<f64>>,
        center: impl Into<Point3<f64>>,
        up: impl Into<Vector3<f64>>,
    ) -> Result<Self, SettingError> {
        let (eye, center, up) = (eye.into(), center.into(), up.into());
        look_at(eye, center - eye, up).map(|pose| Self { center, up, pose })
    }

    /// Where the camera is.
    pub fn eye(&self) -> Point3<f64> {
        self.pose.translation.vector.into()
    }

    /// The point that it looks at.
    pub fn center(&self) -> Point3<f64> {
        self.center
    }

    /// The up vector, as it was given.
    pub fn up(&self) -> Vector3<f64> {
        self.up
    }

    /// From the camera's frame to the world.
    pub fn pose(&self) -> Isometry3<f64> {
        self.pose
    }
}
