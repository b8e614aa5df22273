//! Keeps an orbit's centre on the ground, as OSG's terrain manipulator does.
//!
//! An *orbit* is a camera that circles a point, its *centre*. The *model scale* is the radius of
//! the world's bounding sphere.

use nalgebra::{Isometry3, Point3, Vector2, Vector3};
use osgish_intersect::LineSegment;

use super::horizon::shortest_arc;
use super::orbit::Orbit;
use crate::placement::Placement;
use crate::pose::look_at;
use crate::world::CollisionWorld;

/// The range of the search for the ground after a pan, in model scales. The search goes this far
/// above and below the centre.
const GROUND_SEARCH_MODEL_SCALES: f64 = 0.25;
/// The smallest distance that zooming can reach, in model scales.
const MIN_DISTANCE_MODEL_SCALES: f64 = 0.001;

/// Returns the smallest distance that zooming can reach. It is clamped to the same range as in OSG.
pub(super) fn min_distance(model_scale: f64) -> f64 {
    (MIN_DISTANCE_MODEL_SCALES * model_scale).clamp(1e-5, 1.0)
}

/// Returns the first surface on a camera placement's line of sight, even if that surface is beyond
/// the placement's look-at point.
pub(super) fn ground_in_view(
    placement: &Placement,
    world: &dyn CollisionWorld,
) -> Option<Point3<f64>> {
    let eye = placement.eye();
    let to_center = placement.center() - eye;
    let extra_length = 2.0 * (eye - world.bounding_sphere()?.center).norm();
    cast(eye, to_center, world)
        .or_else(|| cast(eye, to_center + to_center.normalize() * extra_length, world))
}

/// Returns the orbit around the surface point that the pose looks at.
///
/// If the view misses the world, the orbit instead looks straight down. Its centre is then the
/// highest surface directly below or above the eye.
pub(super) fn orbit_from_pose(pose: Isometry3<f64>, world: &dyn CollisionWorld) -> Option<Orbit> {
    let eye = pose * Point3::origin();
    let sphere = world.bounding_sphere()?;
    let ray_length = (eye - sphere.center).norm() + sphere.radius;
    if let Some(hit) = cast(eye, pose * -Vector3::z() * ray_length, world) {
        return Some(Orbit::from_pose(pose, (hit - eye).norm()));
    }

    let up = *world.up_at(eye);
    let center = cast(eye + up * ray_length, up * (-2.0 * ray_length), world)?;
    // Put north at the top of the picture. North is toward +z on a globe, and +y in a flat world.
    let looking_down = [Vector3::z(), Vector3::y()]
        .into_iter()
        .find_map(|north| look_at(eye, -up, north).ok())?;
    Some(Orbit {
        center,
        rotation: looking_down.rotation,
        distance: (center - eye).norm(),
    })
}

impl Orbit {
    /// Pans the centre horizontally, and then moves it up or down onto the nearest ground.
    ///
    /// The offset's x is to the camera's right, and its y is forward.
    pub(super) fn pan_over_ground(
        &mut self,
        offset: Vector2<f64>,
        model_scale: f64,
        world: &dyn CollisionWorld,
    ) {
        let up = *world.up_at(self.center);
        let forward = up.cross(&(self.rotation * Vector3::x())).normalize();
        let panned = self.center + forward.cross(&up) * offset.x + forward * offset.y;

        let upward = *world.up_at(panned) * (GROUND_SEARCH_MODEL_SCALES * model_scale);
        let distance_to = |ground: &Point3<f64>| (ground - panned).norm();
        self.center = [upward, -upward]
            .into_iter()
            .filter_map(|direction| cast(panned, direction, world))
            .min_by(|a, b| distance_to(a).total_cmp(&distance_to(b)))
            .unwrap_or(panned);

        // On a globe, the up direction changes as the centre moves. Rotate the camera to match.
        self.rotation = shortest_arc(up, *world.up_at(self.center)) * self.rotation;
    }
}

/// Returns the first hit on the segment from `start` to `start + offset`.
fn cast(
    start: Point3<f64>,
    offset: Vector3<f64>,
    world: &dyn CollisionWorld,
) -> Option<Point3<f64>> {
    let hit = world.cast(LineSegment::new(start, start + offset))?;
    Some(hit.point)
}
