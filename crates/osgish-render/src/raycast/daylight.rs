//! The sky and its light. The viewer's shader has the same sums.

use nalgebra::{Unit, Vector3};

use crate::shading::*;

pub(super) struct Daylight {
    up: Vector3<f64>,
    pub(super) to_sun: Vector3<f64>,
}

impl Daylight {
    /// The way to the sun is given as east, north and up.
    pub(super) fn new(up: Unit<Vector3<f64>>, to_sun: Vector3<f64>) -> Self {
        Self {
            up: *up,
            to_sun: (enu_frame(up) * to_sun).normalize(),
        }
    }

    pub(super) fn sky(&self, toward: Vector3<f64>) -> Rgb {
        let rise = toward.normalize().dot(&self.up);
        let pole = if rise > 0.0 { ZENITH } else { NADIR };
        HORIZON.lerp(&pole, rise.abs().sqrt())
    }

    /// What a colour is multiplied by, where a share of the sun gets through.
    pub(super) fn light(&self, normal: Vector3<f64>, to_eye: Vector3<f64>, sun: f64) -> Rgb {
        let light = LIGHT_FROM_BELOW.lerp(&LIGHT_FROM_ABOVE, 0.5 + 0.5 * normal.dot(&self.up))
            + LIGHT_FROM_THE_EYE * normal.dot(&to_eye).max(0.0)
            + LIGHT_FROM_THE_SUNS_SIDE * (0.5 + 0.5 * normal.dot(&self.to_sun))
            + SUNLIGHT * (sun * normal.dot(&self.to_sun).max(0.0));
        light.map(|part| part.powf(1.0 / GAMMA))
    }
}
