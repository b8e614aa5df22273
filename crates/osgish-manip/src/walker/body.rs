use nalgebra::{Point3, Vector3};
use osgish_intersect::Capsule;

use crate::SettingError;

/// The height for which the other defaults are given.
const HEIGHT: f64 = 1.5;

/// The measures of a [`Walker`](crate::Walker), in the world's units and in seconds.
///
/// It is an upright capsule with the eye at the centre of its upper end, so it needs its height and
/// its radius for headroom. What has not been set scales with the height, but for the slope.
///
/// ```
/// # use osgish_manip::Body;
/// let in_centimetres = Body::default().with_height(150.0)?.with_step_height(20.0)?;
/// assert_eq!(in_centimetres.radius(), 30.0);
/// assert!(in_centimetres.with_step_height(151.0).is_err());
/// # Ok::<(), osgish_manip::SettingError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    height: f64,
    radius: Option<f64>,
    step: Option<f64>,
    slope_degrees: f64,
    gravity: Option<f64>,
    max_speed: Option<f64>,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            height: HEIGHT,
            radius: None,
            step: None,
            slope_degrees: 45.0,
            gravity: None,
            max_speed: None,
        }
    }
}

impl Body {
    /// From the ground to the eye; by default 1.5.
    pub fn height(&self) -> f64 {
        self.height
    }

    /// Half its width; by default 0.3.
    pub fn radius(&self) -> f64 {
        self.or_scaled(self.radius, 0.3)
    }

    /// The highest step that it climbs; by default 0.4.
    pub fn step_height(&self) -> f64 {
        self.or_scaled(self.step, 0.4)
    }

    /// The steepest ground that it stands on; by default 45.
    pub fn slope_degrees(&self) -> f64 {
        self.slope_degrees
    }

    /// The acceleration of a fall; by default 9.81.
    pub fn gravity(&self) -> f64 {
        self.or_scaled(self.gravity, 9.81)
    }

    /// The fastest that it goes by itself; by default 50.
    pub fn max_speed(&self) -> f64 {
        self.or_scaled(self.max_speed, 50.0)
    }

    /// Sets the [`height`](Self::height).
    ///
    /// # Errors
    /// Unless it is above 0, at most 3.4e38, and no less than a radius or a step that has been set.
    pub fn with_height(mut self, height: f64) -> Result<Self, SettingError> {
        self.height = positive("height", height)?;
        self.checked()
    }

    /// Sets the [`radius`](Self::radius).
    ///
    /// # Errors
    /// Unless it is above 0 and at most the height.
    pub fn with_radius(mut self, radius: f64) -> Result<Self, SettingError> {
        self.radius = Some(positive("radius", radius)?);
        self.checked()
    }

    /// Sets the [`step_height`](Self::step_height).
    ///
    /// # Errors
    /// Unless it is from 0 to the height.
    pub fn with_step_height(mut self, step: f64) -> Result<Self, SettingError> {
        self.step = Some(require(step >= 0.0, "step", "of 0 or more", step)?);
        self.checked()
    }

    /// Sets the [slope](Self::slope_degrees).
    ///
    /// # Errors
    /// Unless it is from 0 to 89.
    pub fn with_slope_degrees(mut self, slope: f64) -> Result<Self, SettingError> {
        let is_valid = (0.0..=89.0).contains(&slope);
        self.slope_degrees = require(is_valid, "slope", "of degrees from 0 to 89", slope)?;
        Ok(self)
    }

    /// Sets the [`gravity`](Self::gravity).
    ///
    /// # Errors
    /// Unless it is above 0 and at most 3.4e38.
    pub fn with_gravity(mut self, gravity: f64) -> Result<Self, SettingError> {
        self.gravity = Some(positive("gravity", gravity)?);
        Ok(self)
    }

    /// Sets the [`max_speed`](Self::max_speed).
    ///
    /// # Errors
    /// Unless it is above 0 and at most 3.4e38.
    pub fn with_max_speed(mut self, speed: f64) -> Result<Self, SettingError> {
        self.max_speed = Some(positive("top speed", speed)?);
        Ok(self)
    }

    pub(super) fn capsule_at(&self, feet: Point3<f64>, up: Vector3<f64>) -> Capsule {
        let radius = self.radius();
        Capsule::new(feet + up * radius, feet + up * self.height, radius)
    }

    fn or_scaled(&self, set: Option<f64>, default: f64) -> f64 {
        set.unwrap_or(default * (self.height / HEIGHT))
    }

    fn checked(self) -> Result<Self, SettingError> {
        let height = self.height;
        let lengths = [("radius", self.radius()), ("step", self.step_height())];
        match lengths.into_iter().find(|(_, value)| *value > height) {
            Some((setting, value)) => Err(SettingError::AboveTheEye {
                setting,
                value,
                height,
            }),
            None => Ok(self),
        }
    }
}

/// No larger than a vertex can be, so that its square is still a number.
fn positive(setting: &'static str, value: f64) -> Result<f64, SettingError> {
    let is_valid = value > 0.0 && value <= f32::MAX.into();
    require(is_valid, setting, "above 0 and at most 3.4e38", value)
}

fn require(
    is_valid: bool,
    setting: &'static str,
    range: &'static str,
    value: f64,
) -> Result<f64, SettingError> {
    is_valid.then_some(value).ok_or(SettingError::OutOfRange {
        setting,
        range,
        value,
    })
}
