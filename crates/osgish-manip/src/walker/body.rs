//! The walker's size and limits, and their validation.

use nalgebra::{Point3, Vector3};
use osgish_intersect::Capsule;

use crate::error::SettingError;

const DEFAULT_HEIGHT: f64 = 1.5;
const DEFAULT_SLOPE_DEGREES: f64 = 45.0;
const MAX_SLOPE_DEGREES: f64 = 89.0;

// These four defaults apply at `DEFAULT_HEIGHT`. They scale in proportion to the body's height.
const DEFAULT_RADIUS: f64 = 0.3;
const DEFAULT_STEP_HEIGHT: f64 = 0.4;
const DEFAULT_GRAVITY: f64 = 9.81;
const DEFAULT_MAX_SPEED: f64 = 50.0;

/// The size of a [`Walker`](crate::Walker), and the limits of its movement.
///
/// The body is an upright capsule with the eye at the centre of its upper cap, so its total height
/// is [`height`](Self::height) plus [`radius`](Self::radius). Lengths are in world units, and times
/// are in seconds.
///
/// The default radius, step height, gravity and maximum speed scale with `height`. The numbers
/// given below are for the default height. A value that you set yourself does not scale.
///
/// ```
/// # use osgish_manip::Body;
/// let in_centimetres = Body::default().with_height(150.0)?.with_step_height(20.0)?;
/// assert_eq!(in_centimetres.radius(), 30.0);
/// assert!(in_centimetres.with_step_height(151.0).is_err());
/// # Ok::<(), osgish_manip::SettingError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "serialize::Fields"))]
#[doc(alias = "CharacterSettings")]
pub struct Body {
    height: f64,
    radius: Option<f64>,
    step_height: Option<f64>,
    slope_degrees: f64,
    gravity: Option<f64>,
    max_speed: Option<f64>,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            height: DEFAULT_HEIGHT,
            radius: None,
            step_height: None,
            slope_degrees: DEFAULT_SLOPE_DEGREES,
            gravity: None,
            max_speed: None,
        }
    }
}

impl Body {
    /// Returns the eye's height above the ground. The default is 1.5.
    pub fn height(&self) -> f64 {
        self.height
    }

    /// Returns the capsule's radius. The default is 0.3.
    pub fn radius(&self) -> f64 {
        self.radius.unwrap_or(self.scaled(DEFAULT_RADIUS))
    }

    /// Returns the height of the highest step that the walker climbs. The default is 0.4.
    pub fn step_height(&self) -> f64 {
        self.step_height.unwrap_or(self.scaled(DEFAULT_STEP_HEIGHT))
    }

    /// Returns the steepest slope that the walker can stand on, in degrees. The default is 45.
    pub fn slope_degrees(&self) -> f64 {
        self.slope_degrees
    }

    /// Returns the acceleration of a fall. The default is 9.81.
    pub fn gravity(&self) -> f64 {
        self.gravity.unwrap_or(self.scaled(DEFAULT_GRAVITY))
    }

    /// Returns the highest walking speed. A fall or a moving platform can be faster. The default is
    /// 50.
    pub fn max_speed(&self) -> f64 {
        self.max_speed.unwrap_or(self.scaled(DEFAULT_MAX_SPEED))
    }

    /// Sets the [`height`](Self::height).
    ///
    /// # Errors
    /// Fails unless the height is above 0 and at most 3.4e38. Also fails if you have set a radius
    /// or a step height that exceeds the new height.
    pub fn with_height(mut self, height: f64) -> Result<Self, SettingError> {
        self.height = require_positive("height", height)?;
        self.check_against_height()
    }

    /// Sets the [`radius`](Self::radius).
    ///
    /// # Errors
    /// Fails unless the radius is above 0 and at most the height.
    pub fn with_radius(mut self, radius: f64) -> Result<Self, SettingError> {
        self.radius = Some(require_positive("radius", radius)?);
        self.check_against_height()
    }

    /// Sets the [`step_height`](Self::step_height).
    ///
    /// # Errors
    /// Fails unless the step height is between 0 and the height, inclusive.
    pub fn with_step_height(mut self, step: f64) -> Result<Self, SettingError> {
        self.step_height = Some(require(step >= 0.0, "step height", "of 0 or more", step)?);
        self.check_against_height()
    }

    /// Sets the [steepest slope](Self::slope_degrees).
    ///
    /// # Errors
    /// Fails unless the slope is between 0 and 89 degrees, inclusive.
    pub fn with_slope_degrees(mut self, slope: f64) -> Result<Self, SettingError> {
        let is_valid = (0.0..=MAX_SLOPE_DEGREES).contains(&slope);
        self.slope_degrees = require(is_valid, "slope", "of degrees from 0 to 89", slope)?;
        Ok(self)
    }

    /// Sets the [`gravity`](Self::gravity).
    ///
    /// # Errors
    /// Fails unless the gravity is above 0 and at most 3.4e38.
    pub fn with_gravity(mut self, gravity: f64) -> Result<Self, SettingError> {
        self.gravity = Some(require_positive("gravity", gravity)?);
        Ok(self)
    }

    /// Sets the [`max_speed`](Self::max_speed).
    ///
    /// # Errors
    /// Fails unless the speed is above 0 and at most 3.4e38.
    pub fn with_max_speed(mut self, speed: f64) -> Result<Self, SettingError> {
        self.max_speed = Some(require_positive("top speed", speed)?);
        Ok(self)
    }

    /// Returns the body's capsule, standing along `up` with its lowest point at `feet`.
    pub(super) fn capsule_at(&self, feet: Point3<f64>, up: Vector3<f64>) -> Capsule {
        let radius = self.radius();
        Capsule::new(feet + up * radius, feet + up * self.height, radius)
    }

    /// Scales a default value from the default height to this body's height.
    fn scaled(&self, default: f64) -> f64 {
        default * (self.height / DEFAULT_HEIGHT)
    }

    /// Returns the body if neither its radius nor its step height exceeds its height.
    fn check_against_height(self) -> Result<Self, SettingError> {
        for (setting, value) in [
            ("radius", self.radius()),
            ("step height", self.step_height()),
        ] {
            if value > self.height {
                return Err(SettingError::AboveTheEye {
                    setting,
                    value,
                    height: self.height,
                });
            }
        }
        Ok(self)
    }
}

/// Checks that `value` is positive and fits in an `f32`, which keeps its square finite in `f64`.
fn require_positive(setting: &'static str, value: f64) -> Result<f64, SettingError> {
    let is_valid = value > 0.0 && value <= f32::MAX.into();
    require(is_valid, setting, "above 0 and at most 3.4e38", value)
}

/// Returns `value` if it is valid, and otherwise an error that names the setting and its range.
fn require(
    is_valid: bool,
    setting: &'static str,
    range: &'static str,
    value: f64,
) -> Result<f64, SettingError> {
    if is_valid {
        Ok(value)
    } else {
        Err(SettingError::OutOfRange {
            setting,
            range,
            value,
        })
    }
}

#[cfg(feature = "serde")]
mod serialize {
    use serde::Deserialize;

    use super::{Body, DEFAULT_HEIGHT, DEFAULT_SLOPE_DEGREES, SettingError};

    /// A body that has not been validated. Any setting may be left out.
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    pub(super) struct Fields {
        #[serde(default = "default_height")]
        height: f64,
        radius: Option<f64>,
        step_height: Option<f64>,
        #[serde(default = "default_slope")]
        slope_degrees: f64,
        gravity: Option<f64>,
        max_speed: Option<f64>,
    }

    fn default_height() -> f64 {
        DEFAULT_HEIGHT
    }

    fn default_slope() -> f64 {
        DEFAULT_SLOPE_DEGREES
    }

    impl TryFrom<Fields> for Body {
        type Error = SettingError;

        fn try_from(fields: Fields) -> Result<Self, SettingError> {
            let mut body = Self::default()
                .with_height(fields.height)?
                .with_slope_degrees(fields.slope_degrees)?;
            if let Some(radius) = fields.radius {
                body = body.with_radius(radius)?;
            }
            if let Some(step) = fields.step_height {
                body = body.with_step_height(step)?;
            }
            if let Some(gravity) = fields.gravity {
                body = body.with_gravity(gravity)?;
            }
            if let Some(speed) = fields.max_speed {
                body = body.with_max_speed(speed)?;
            }
            Ok(body)
        }
    }
}
