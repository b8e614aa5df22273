//! Generates the primary rays of a camera.

use nalgebra::{Matrix4, Point2, Vector4};
use osgish_core::{Camera, Viewport};
use osgish_intersect::LineSegment;

/// A ray generator. It works like [`Camera::unproject`], but inverts the matrices only once.
pub(super) struct CameraRays {
    viewport: Viewport,
    clip_to_camera: Matrix4<f64>,
    camera_to_world: Matrix4<f64>,
}

impl CameraRays {
    pub(super) fn new(camera: &Camera) -> Self {
        Self {
            viewport: camera.viewport(),
            clip_to_camera: camera.projection().try_inverse().unwrap_or_default(),
            camera_to_world: camera.view().try_inverse().unwrap_or_default(),
        }
    }

    /// Returns the world-space ray through a window position, or `None` outside the viewport.
    ///
    /// The ray starts on the near plane and ends on the far plane. It is cut short if a shorter ray
    /// is enough to reach everything within `max_distance` of the eye.
    pub(super) fn through(&self, position: Point2<f64>, max_distance: f64) -> Option<LineSegment> {
        let fraction = (position - self.viewport.corner).component_div(&self.viewport.size);
        let [near, far] = [-1.0, 1.0].map(|depth| {
            let clip = Vector4::new(2.0 * fraction.x - 1.0, 2.0 * fraction.y - 1.0, depth, 1.0);
            self.clip_to_camera * clip
        });

        // The far point may be at infinity, where its w is 0, so it is never divided by its w.
        // Instead, the near point is multiplied by `far.w` before it is subtracted. This makes
        // `direction` the vector from the near point to the far point, times `far.w`.
        let direction = self
            .camera_to_world
            .transform_vector(&(far.xyz() - near.xyz() * (far.w / near.w)));
        let near_point = near.xyz() / near.w;
        let start = self.camera_to_world.transform_point(&near_point.into());
        let max_length = max_distance + near_point.norm();
        let t_max = (max_length / direction.norm()).min(far.w.abs().recip());

        let is_in_viewport = fraction.min() >= 0.0 && fraction.max() <= 1.0;
        is_in_viewport.then(|| LineSegment::new(start, start + direction * t_max))
    }
}
