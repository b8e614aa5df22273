//! The image size and field of view of a perspective projection.

use nalgebra::{Isometry3, Vector2};
use osgish_core::{Camera, Viewport};
use osgish_manip::CollisionWorld;

use crate::error::RenderError;
use crate::limits::{MAX_FOV_DEGREES, MAX_SIDE_PIXELS, MIN_FOV_DEGREES};

/// The distance of the near plane, as a fraction of the world's bounding radius.
const NEAR_RADIUS_FRACTION: f64 = 1e-5;
/// The greatest distance of the near plane, however large the world is.
const MAX_NEAR_DISTANCE: f64 = 0.01;

/// A perspective projection: an image size and a vertical field of view.
///
/// A lens has no position; [`camera`](Self::camera) combines it with a pose. The default is 1280 by
/// 720 pixels, with a field of view of 45°.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "serialize::Fields"))]
#[doc(alias = "Projection")]
pub struct Lens {
    size: [u32; 2],
    fov_degrees: f64,
}

impl Default for Lens {
    fn default() -> Self {
        Self {
            size: [1280, 720],
            fov_degrees: 45.0,
        }
    }
}

impl Lens {
    /// Sets the width and height, in pixels.
    ///
    /// # Errors
    /// Returns [`RenderError::Size`] unless both are from 1 to 16,384.
    pub fn with_size(self, size: [u32; 2]) -> Result<Self, RenderError> {
        let size = checked_size(Vector2::from(size).cast())?;
        Ok(Self { size, ..self })
    }

    /// Sets the vertical field of view, which is the angle from the image's bottom to its top.
    ///
    /// # Errors
    /// Returns [`RenderError::FieldOfView`] unless the angle is from 0.001 to 179 degrees.
    pub fn with_fov_degrees(mut self, degrees: f64) -> Result<Self, RenderError> {
        if !(MIN_FOV_DEGREES..=MAX_FOV_DEGREES).contains(&degrees) {
            return Err(RenderError::FieldOfView { degrees });
        }
        self.fov_degrees = degrees;
        Ok(self)
    }

    /// Returns the width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Returns a camera with this projection at the given pose.
    ///
    /// The camera has no far plane. Its near plane is 0.01 units away, or closer in a small world.
    pub fn camera(&self, pose: Isometry3<f64>, world: &dyn CollisionWorld) -> Camera {
        let near = world
            .bounding_sphere()
            .map(|sphere| NEAR_RADIUS_FRACTION * sphere.radius)
            .filter(|near| near.is_normal())
            .map_or(MAX_NEAR_DISTANCE, |near| near.min(MAX_NEAR_DISTANCE));
        let [width, height] = self.size;
        let viewport = Viewport::new(width.into(), height.into());
        Camera::perspective(viewport, self.fov_degrees.to_radians(), near..f64::INFINITY)
            .with_view(pose.inverse().to_homogeneous())
    }

    /// Returns the tangent of half the vertical field of view.
    pub(crate) fn tan_half_fov(&self) -> f64 {
        (self.fov_degrees.to_radians() / 2.0).tan()
    }
}

/// Converts a size to whole pixels, after checking that it is within the limits.
pub(crate) fn checked_size(size: Vector2<f64>) -> Result<[u32; 2], RenderError> {
    let [width, height] = size.into();
    let allowed = 1.0..=MAX_SIDE_PIXELS;
    if !allowed.contains(&width) || !allowed.contains(&height) {
        return Err(RenderError::Size { width, height });
    }
    Ok([width as u32, height as u32])
}

#[cfg(feature = "serde")]
mod serialize {
    use serde::Deserialize;

    use super::{Lens, RenderError};

    /// A lens that has not been validated.
    #[derive(Deserialize)]
    pub(super) struct Fields {
        size: [u32; 2],
        fov_degrees: f64,
    }

    impl TryFrom<Fields> for Lens {
        type Error = RenderError;

        fn try_from(fields: Fields) -> Result<Self, RenderError> {
            Self::default()
                .with_size(fields.size)?
                .with_fov_degrees(fields.fov_degrees)
        }
    }
}
