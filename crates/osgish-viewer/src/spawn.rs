//! Finds a starting placement for a manipulator that takes over the camera. A *placement* is an
//! eye position, a point to look at, and an up vector.
//!
//! In each function, `pose` is the camera's pose before the manipulator takes over. The result is
//! `None` if the world has no suitable surface.

use osgish_core::{Isometry3, Point3, Vector3};
use osgish_intersect::LineSegment;
use osgish_manip::{CollisionWorld, Placement, SurfacePoint};

/// A surface counts as a wall if the upward component of its normal is less than this. The value
/// corresponds to a slope of 60°.
const MIN_GROUND_NORMAL_UP: f64 = 0.5;
/// The distance in front of a wall at which the camera is placed, in multiples of the eye's height.
const WALL_DISTANCE_EYE_HEIGHTS: f64 = 3.0;

/// Returns a placement that stands on a surface or, if the surface is a wall, in front of it.
pub(crate) fn stand_at(
    surface: &SurfacePoint,
    pose: Isometry3<f64>,
    eye_height: f64,
    world: &dyn CollisionWorld,
) -> Option<Placement> {
    let up = *world.up_at(surface.point);
    let to_eye = pose * Point3::origin() - surface.point;
    let normal_toward_eye = *surface.normal * surface.normal.dot(&to_eye).signum();
    let is_wall = normal_toward_eye.dot(&up) < MIN_GROUND_NORMAL_UP;
    let offset = if is_wall {
        normal_toward_eye * (WALL_DISTANCE_EYE_HEIGHTS * eye_height)
    } else {
        up * (eye_height / 2.0)
    };

    // `surface` may belong to a coarse level of detail, but the camera stands on the finest level,
    // which may be higher. So if there is no ground below `start`, search upwards.
    let start = surface.point + offset;
    let ground = cast_ray(start, -up, world).or_else(|| cast_ray(start, up, world))?;
    stand_on(ground.point, pose, eye_height, world)
}

/// Returns a placement that stands on the ground below the camera.
///
/// If there is no ground below, the placement stands at the surface in the centre of the view.
pub(crate) fn stand_near_camera(
    pose: Isometry3<f64>,
    eye_height: f64,
    world: &dyn CollisionWorld,
) -> Option<Placement> {
    let eye = pose * Point3::origin();
    if let Some(ground) = cast_ray(eye, -*world.up_at(eye), world) {
        return stand_on(ground.point, pose, eye_height, world);
    }
    let target = cast_ray(eye, pose * -Vector3::z(), world)?;
    stand_at(&target, pose, eye_height, world)
}

/// Returns a placement that keeps the camera's pose. Its point to look at is on the surface in the
/// centre of the view, so the manipulator orbits that point.
pub(crate) fn orbit_view_target(
    pose: Isometry3<f64>,
    world: &dyn CollisionWorld,
) -> Option<Placement> {
    let eye = pose * Point3::origin();
    let target = cast_ray(eye, pose * -Vector3::z(), world)?;
    Placement::new(eye, target.point, pose * Vector3::y()).ok()
}

/// Returns a placement that keeps the camera's pose, and casts no ray. Its point to look at is as
/// far away as the world's centre, or as the world's radius if that is more.
pub(crate) fn at_pose(pose: Isometry3<f64>, world: &dyn CollisionWorld) -> Option<Placement> {
    let eye = pose * Point3::origin();
    let distance = world
        .bounding_sphere()
        .map(|sphere| (sphere.center - eye).norm().max(sphere.radius))
        .filter(|distance| distance.is_normal())
        .unwrap_or(1.0);
    let target = pose * Point3::new(0.0, 0.0, -distance);
    Placement::new(eye, target, pose * Vector3::y()).ok()
}

/// Returns a placement at eye height above a point on the ground, with the camera's heading.
fn stand_on(
    ground: Point3<f64>,
    pose: Isometry3<f64>,
    eye_height: f64,
    world: &dyn CollisionWorld,
) -> Option<Placement> {
    let up = *world.up_at(ground);
    let eye = ground + up * eye_height;
    let look_along = |heading: Vector3<f64>| Placement::new(eye, eye + heading * eye_height, up);

    // Derive the heading from the camera's right-hand axis, which works even if the camera looks
    // straight down. If the camera is rolled on to its side, use the view direction instead.
    look_along(up.cross(&(pose * Vector3::x())))
        .or_else(|_| look_along(pose * -Vector3::z()))
        .ok()
}

/// Returns the first hit of a ray that is long enough to cross the whole world.
fn cast_ray(
    start: Point3<f64>,
    unit_direction: Vector3<f64>,
    world: &dyn CollisionWorld,
) -> Option<SurfacePoint> {
    let sphere = world.bounding_sphere()?;
    let length = (sphere.center - start).norm() + sphere.radius;
    world.cast(LineSegment::new(start, start + unit_direction * length))
}
