//! Settings for a transform that rotates or scales itself to follow the camera, like OSG's
//! `AutoTransform`.

use std::ops::RangeInclusive;

use nalgebra::{Matrix4, Vector3};

use super::PositionAttitude;
use crate::camera::Camera;
use crate::math::{
    InverseAffine, linear_part, look_rotation, max_axis_scale, rotation_about_axis, transform_point,
};

/// The settings of an auto transform, which rotates or scales its children to follow the camera.
///
/// Start from the default, which does nothing, and pass the result to
/// [`Transform::from_auto`](crate::Transform::from_auto). Each [`Update`](crate::Update) visitor
/// with a camera overwrites the transform's attitude (rotation) and scale. Culling, queries and
/// bounds all use the values from the latest update, so picking agrees with drawing.
///
/// ```
/// # use osgish_core::{Auto, AutoRotation, PositionAttitude, Transform};
/// let mut auto = Auto::default();
/// auto.rotation = AutoRotation::ToScreen;
/// let label = Transform::from_auto(PositionAttitude::default(), auto);
/// assert!(label.auto().is_some());
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "AutoTransform")]
#[non_exhaustive]
pub struct Auto {
    /// The transform's rotation mode.
    #[doc(alias = "setAutoRotateMode")]
    pub rotation: AutoRotation,
    /// If set, the transform is scaled so that one unit of length in its children's frame covers
    /// one pixel. The scale is clamped to this range.
    #[doc(alias = "setAutoScaleToScreen", alias = "setMinimumScale")]
    pub scale: Option<RangeInclusive<f64>>,
}

/// The way in which an [`Auto`] transform rotates to follow the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "AutoRotateMode")]
#[non_exhaustive]
pub enum AutoRotation {
    /// The rotation is left unchanged.
    #[default]
    #[doc(alias = "NO_ROTATION")]
    None,
    /// The local x and y axes are aligned with the screen's axes.
    #[doc(alias = "ROTATE_TO_SCREEN")]
    ToScreen,
    /// The local z axis points at the eye, and the local y axis is upright on the screen.
    #[doc(alias = "ROTATE_TO_CAMERA")]
    ToEye,
    /// The transform rotates about z so that its −y side faces the eye.
    #[doc(alias = "ROTATE_TO_AXIS")]
    AboutAxis,
}

impl Auto {
    /// Adjusts a transform's attitude and scale to follow `camera`. `parts` holds the transform's
    /// current position, attitude and scale, and the result is the adjusted copy.
    ///
    /// `inherited` is the world matrix of the transform's parent. If that matrix cannot be
    /// inverted, `parts` is returned unchanged.
    pub fn follow(
        &self,
        camera: &Camera,
        inherited: &Matrix4<f64>,
        mut parts: PositionAttitude,
    ) -> PositionAttitude {
        let Some(to_local) = InverseAffine::new(inherited) else {
            return parts;
        };
        let to_eye = to_local.point(camera.eye()) - parts.position;
        let up = to_local.linear * camera.axis(1);
        parts.attitude = match self.rotation {
            AutoRotation::None => parts.attitude,
            AutoRotation::ToScreen => {
                look_rotation(linear_part(inherited).tr_mul(&camera.axis(2)), up).into()
            }
            AutoRotation::ToEye => look_rotation(to_eye, up).into(),
            AutoRotation::AboutAxis => {
                rotation_about_axis(Vector3::z_axis(), -Vector3::y_axis(), to_eye).into()
            }
        };

        if let Some(limits) = &self.scale {
            let pixels = camera.pixels_per_unit(transform_point(inherited, parts.position));
            let scale = (pixels * max_axis_scale(inherited)).recip();
            // An empty viewport gives no usable scale, so the old scale is kept.
            if scale.is_normal() {
                parts.scale = Vector3::repeat(scale.min(*limits.end()).max(*limits.start()));
            }
        }
        parts
    }
}
