use nalgebra::{Isometry3, Vector2};
use osgish_core::{Camera, Viewport};
use osgish_manip::CollisionWorld;

use crate::RenderError;

pub(crate) const LONGEST_SIDE: f64 = 16_384.0;

/// The near plane is at so many of the world's radii…
const NEAR_RADII: f64 = 1e-5;
/// …or at this distance, if that is nearer.
const FARTHEST_NEAR: f64 = 0.01;

/// A picture's size and field of view: a camera that has yet to be put anywhere.
/// At first it is 1280 by 720 pixels, and sees 45° from bottom to top.
#[derive(Clone, Debug, PartialEq)]
pub struct Lens {
    size: [u32; 2],
    degrees: f64,
}

impl Default for Lens {
    fn default() -> Self {
        let (size, degrees) = ([1280, 720], 45.0);
        Self { size, degrees }
    }
}

impl Lens {
    /// Sets the width and the height in pixels.
    ///
    /// # Errors
    /// Unless each is from 1 to 16,384.
    pub fn with_size(self, size: [u32; 2]) -> Result<Self, RenderError> {
        checked_size(Vector2::from(size).cast()).map(|size| Self { size, ..self })
    }

    /// Sets the angle from the picture's bottom to its top.
    ///
    /// # Errors
    /// Unless it is from 0.001 to 179.
    pub fn with_fov_degrees(self, degrees: f64) -> Result<Self, RenderError> {
        match degrees {
            0.001..=179.0 => Ok(Self { degrees, ..self }),
            _ => Err(RenderError::FieldOfView { degrees }),
        }
    }

    /// The width and the height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The camera at a pose. It has no far plane, and a near one that suits the world.
    pub fn camera(&self, pose: Isometry3<f64>, world: &dyn CollisionWorld) -> Camera {
        let near = world.bounding_sphere().map(|it| NEAR_RADII * it.radius);
        let near =
            (near.filter(|it| it.is_normal())).map_or(FARTHEST_NEAR, |it| it.min(FARTHEST_NEAR));
        let viewport = Viewport::new(self.size[0].into(), self.size[1].into());
        Camera::perspective(viewport, self.degrees.to_radians(), near..f64::INFINITY)
            .with_view(pose.inverse().to_homogeneous())
    }

    /// How far the picture's top rises, for each unit ahead.
    pub(crate) fn half_slope(&self) -> f64 {
        (self.degrees.to_radians() / 2.0).tan()
    }
}

pub(crate) fn checked_size(size: Vector2<f64>) -> Result<[u32; 2], RenderError> {
    let [width, height] = size.into();
    match size.iter().all(|side| (1.0..=LONGEST_SIDE).contains(side)) {
        true => Ok([width as u32, height as u32]),
        false => Err(RenderError::Size { width, height }),
    }
}
