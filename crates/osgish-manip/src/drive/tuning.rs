//! The parameters that differ between the drive manipulator's *profiles*: OSG 2.4's rules, OSG
//! 3.6's rules and a solid body. This file also checks that a world supports a profile.

use crate::error::SettingError;
use crate::settings::DriveProfile;
use crate::world::CollisionWorld;

/// The parameters of the drive's movement, derived from the profile, the eye height and the world's
/// size.
pub(super) struct Tuning {
    /// The eye's height above the ground: OSG's `_height`.
    pub(super) height: f64,
    /// The radius of the world's bounding sphere: OSG's `_modelScale`.
    pub(super) model_scale: f64,
    /// The gap that is kept between the eye and an obstacle: OSG's `_buffer`.
    pub(super) buffer: f64,
    /// The acceleration while the left or right button is held.
    pub(super) acceleration: f64,
    /// The speed in `SpeedMode::Pointer` with the pointer at the top of the window.
    pub(super) pointer_speed: f64,
    /// The sign that is given to the distance travelled when an obstacle cuts a backward move
    /// short. That distance is the clearance behind the camera multiplied by this sign. Backward
    /// distances are negative, so the correct value is −1.
    pub(super) reverse_sign: f64,
}

impl Tuning {
    /// Derives the parameters. If `model_scale` is `None`, the model scale defaults to the same
    /// value as in the OSG version that the profile follows.
    pub(super) fn new(profile: DriveProfile, height: f64, model_scale: Option<f64>) -> Self {
        match profile {
            DriveProfile::Osg2 => {
                let model_scale = model_scale.unwrap_or(0.01);
                Self {
                    height,
                    model_scale,
                    buffer: 1.3 * height,
                    acceleration: 0.01 * model_scale,
                    pointer_speed: 0.2 * model_scale,
                    // OSG 2.4 has the wrong sign here. The bug is reproduced on purpose.
                    reverse_sign: 1.0,
                }
            }
            DriveProfile::Osg3 | DriveProfile::Solid => Self {
                height,
                model_scale: model_scale.unwrap_or(1.0),
                buffer: 2.5 * height,
                acceleration: 10.0 * height,
                pointer_speed: height,
                reverse_sign: -1.0,
            },
        }
    }
}

impl DriveProfile {
    /// Checks that this profile can move in `world`. The solid profile needs a world that can sweep
    /// a capsule.
    pub(crate) fn check_world(self, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        match (self, world.as_solid()) {
            (Self::Solid, None) => Err(SettingError::NoSweeps),
            _ => Ok(()),
        }
    }
}
