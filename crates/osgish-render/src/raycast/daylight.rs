//! The sky gradient and the lighting model. The viewer's `shader.wgsl` uses the same formulas.

use nalgebra::{Unit, Vector3};

use crate::enu::enu_frame;
use crate::shading::{
    FILL_LIGHT, GAMMA, GROUND_AMBIENT, HEADLIGHT, HORIZON_COLOR, NADIR_COLOR, Rgb, SKY_AMBIENT,
    SUNLIGHT, ZENITH_COLOR,
};

/// The orientation of the sky and the sun, as unit vectors in world space.
pub(super) struct Daylight {
    up: Vector3<f64>,
    pub(super) to_sun: Vector3<f64>,
}

impl Daylight {
    /// Creates the daylight from the world's up vector and a sun direction in the east-north-up
    /// frame.
    pub(super) fn new(up: Unit<Vector3<f64>>, enu_sun_direction: Vector3<f64>) -> Self {
        Self {
            up: *up,
            to_sun: (enu_frame(up) * enu_sun_direction).normalize(),
        }
    }

    /// Returns the background colour in a direction.
    pub(super) fn sky_color(&self, direction: Vector3<f64>) -> Rgb {
        let sin_elevation = direction.normalize().dot(&self.up);
        let pole_color = if sin_elevation > 0.0 {
            ZENITH_COLOR
        } else {
            NADIR_COLOR
        };
        HORIZON_COLOR.lerp(&pole_color, sin_elevation.abs().sqrt())
    }

    /// Returns the gamma-encoded light on a surface, as a multiplier for its diffuse colour.
    ///
    /// The light is the sum of a hemisphere ambient term, a headlight, a half-Lambert fill light
    /// and the sun. `sun_visibility` runs from 0 in full shadow to 1 in full sun.
    pub(super) fn light(
        &self,
        normal: Vector3<f64>,
        to_eye: Vector3<f64>,
        sun_visibility: f64,
    ) -> Rgb {
        let light = GROUND_AMBIENT.lerp(&SKY_AMBIENT, 0.5 + 0.5 * normal.dot(&self.up))
            + HEADLIGHT * normal.dot(&to_eye).max(0.0)
            + FILL_LIGHT * (0.5 + 0.5 * normal.dot(&self.to_sun))
            + SUNLIGHT * (sun_visibility * normal.dot(&self.to_sun).max(0.0));
        light.map(|channel| channel.powf(1.0 / GAMMA))
    }
}
