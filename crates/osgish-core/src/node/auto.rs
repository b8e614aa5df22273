use std::ops::RangeInclusive;

use nalgebra::{Matrix4, Vector3};

use super::PositionAttitude;
use crate::camera::Camera;
use crate::math::{
    InverseAffine, linear_part, look_rotation, max_axis_scale, rotation_about_axis, transform_point,
};

/// How a transform follows the camera, for [`Transform::from_auto`](crate::Transform::from_auto).
/// Change the fields of the default, which does nothing.
///
/// An [`Update`](crate::Update) with a camera overwrites the transform's attitude and scale.
/// Culling, queries and bounds use what is stored, so what is picked is what was drawn.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "AutoTransform")]
#[non_exhaustive]
pub struct Auto {
    /// How it turns.
    #[doc(alias = "setAutoRotateMode")]
    pub rotation: AutoRotation,
    /// If set, a unit of the children becomes a pixel, as far as a scale in this range can do that.
    #[doc(alias = "setAutoScaleToScreen", alias = "setMinimumScale")]
    pub scale: Option<RangeInclusive<f64>>,
}

/// How an [`Auto`] transform turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "AutoRotateMode")]
#[non_exhaustive]
pub enum AutoRotation {
    /// Not at all.
    #[default]
    #[doc(alias = "NO_ROTATION")]
    None,
    /// Its x and y become the screen's.
    #[doc(alias = "ROTATE_TO_SCREEN")]
    ToScreen,
    /// Its z points at the eye, and its y is upright on the screen.
    #[doc(alias = "ROTATE_TO_CAMERA")]
    ToEye,
    /// It turns about z to show the eye its −y side.
    #[doc(alias = "ROTATE_TO_AXIS")]
    AboutAxis,
}

impl Auto {
    /// The parts that suit a camera, given the present ones and the matrix that the node inherits.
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
            // A window of no size gives none.
            if scale.is_normal() {
                parts.scale = Vector3::repeat(scale.min(*limits.end()).max(*limits.start()));
            }
        }
        parts
    }
}
