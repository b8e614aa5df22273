use crate::{CollisionWorld, SettingError};

/// How the drive moves: as one of two versions of OSG does, or as a solid body.
///
/// With `h` the eye height and `S` the radius of the world's sphere:
///
/// | | `Osg3` | `Osg2` |
/// | --- | --- | --- |
/// | gap kept to obstacles | 2.5 h | 1.3 h |
/// | acceleration | 10 h | 0.01 S |
/// | speed with the pointer at the top | h | 0.2 S |
/// | reversing into a wall | stops | hops away from it, or is pulled through |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DriveProfile {
    /// OSG 2.4, whose `DriveManipulator.cpp` these pages call *the listing*.
    Osg2,
    /// OSG 3.6.5.
    #[default]
    Osg3,
    /// The controls of `Osg3` on a [`Walker`](crate::Walker), which slides along walls, climbs stairs
    /// and falls under gravity.
    ///
    /// Sliding keeps the speed that was commanded, and a head-on stop clears it. The view is level,
    /// and its pitch stops a degree short of straight up and down. Init stops it where it is.
    Solid,
}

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
    /// All of them, the oldest first.
    pub const ALL: &[Self] = &[Self::Osg2, Self::Osg3, Self::Solid];

    /// Its name in lower case, as the `osgish` command takes it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Osg2 => "osg2",
            Self::Osg3 => "osg3",
            Self::Solid => "solid",
        }
    }

    /// Whether it can move in a world.
    pub(crate) fn check(self, world: &dyn CollisionWorld) -> Result<(), SettingError> {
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
