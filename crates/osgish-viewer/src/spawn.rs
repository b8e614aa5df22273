//! Good places for a camera that has just been handed over.

use osgish_core::{Isometry3, Point3, Vector3};
use osgish_intersect::LineSegment;
use osgish_manip::{CollisionWorld, Placement, SurfacePoint};

/// A surface whose normal rises less than this is a wall…
const LEAST_GROUND_RISE: f64 = 0.5;
/// …which the driver is put so many eye heights before.
const WALL_HEIGHTS: f64 = 3.0;

/// Standing on a surface or, if it is a wall, at its foot.
pub(crate) fn standing_at(
    surface: &SurfacePoint,
    pose: Isometry3<f64>,
    height: f64,
    world: &dyn CollisionWorld,
) -> Option<Placement> {
    let (point, up) = (surface.point, *world.up_at(surface.point));
    let toward_eye = surface.normal.dot(&(pose * Point3::origin() - point));
    let normal = *surface.normal * toward_eye.signum();
    let away = match normal.dot(&up) < LEAST_GROUND_RISE {
        true => normal * (WALL_HEIGHTS * height),
        false => up * (height / 2.0),
    };
    // What was drawn may be a coarser level, and lie under the finest.
    let ground = cast(point + away, -up, world).or_else(|| cast(point + away, up, world))?;
    standing_on(ground.point, pose, height, world)
}

/// Standing under the camera or, with no ground there, on what it looks at.
pub(crate) fn standing_near(
    pose: Isometry3<f64>,
    height: f64,
    world: &dyn CollisionWorld,
) -> Option<Placement> {
    let eye = pose * Point3::origin();
    match cast(eye, -*world.up_at(eye), world) {
        Some(ground) => standing_on(ground.point, pose, height, world),
        None => standing_at(
            &cast(eye, pose * -Vector3::z(), world)?,
            pose,
            height,
            world,
        ),
    }
}

/// The same pose, with what it looks at for a centre.
pub(crate) fn circling(pose: Isometry3<f64>, world: &dyn CollisionWorld) -> Option<Placement> {
    let eye = pose * Point3::origin();
    let seen = cast(eye, pose * -Vector3::z(), world)?;
    Placement::new(eye, seen.point, pose * Vector3::y()).ok()
}

fn standing_on(
    ground: Point3<f64>,
    pose: Isometry3<f64>,
    height: f64,
    world: &dyn CollisionWorld,
) -> Option<Placement> {
    let up = *world.up_at(ground);
    let eye = ground + up * height;
    let mut headings = [up.cross(&(pose * Vector3::x())), pose * -Vector3::z()].into_iter();
    headings.find_map(|heading| Placement::new(eye, eye + heading * height, up).ok())
}

fn cast(start: Point3<f64>, way: Vector3<f64>, world: &dyn CollisionWorld) -> Option<SurfacePoint> {
    let sphere = world.bounding_sphere()?;
    let reach = (sphere.center - start).norm() + sphere.radius;
    world.cast(LineSegment::new(start, start + way * reach))
}
