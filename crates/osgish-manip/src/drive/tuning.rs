use crate::settings::DriveProfile;
use crate::{CollisionWorld, SettingError};

/// All that differs between the profiles.
pub(super) struct Tuning {
    /// `S`, the listing's `_modelScale`.
    pub(super) model_scale: f64,
    /// `b`, the gap kept to obstacles.
    pub(super) buffer: f64,
    /// `a`, while a button is held.
    pub(super) acceleration: f64,
    /// `V`, with the pointer at the window's edge.
    pub(super) full_speed: f64,
    /// Turns the room behind the camera into travel along its forward, so it should be −1.
    pub(super) reverse_sign: f64,
}

impl DriveProfile {
    /// Whether it can move in a world.
    pub(crate) fn check_world(self, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        match (self, world.as_solid()) {
            (Self::Solid, None) => Err(SettingError::NoSweeps),
            _ => Ok(()),
        }
    }

    pub(super) fn tuning(self, height: f64, model_scale: Option<f64>) -> Tuning {
        match self {
            Self::Osg2 => {
                let model_scale = model_scale.unwrap_or(0.01);
                Tuning {
                    model_scale,
                    buffer: 1.3 * height,
                    acceleration: 0.01 * model_scale,
                    full_speed: 0.2 * model_scale,
                    // The listing's bug, kept on purpose.
                    reverse_sign: 1.0,
                }
            }
            Self::Osg3 | Self::Solid => Tuning {
                model_scale: model_scale.unwrap_or(1.0),
                buffer: 2.5 * height,
                acceleration: 10.0 * height,
                full_speed: height,
                reverse_sign: -1.0,
            },
        }
    }
}
