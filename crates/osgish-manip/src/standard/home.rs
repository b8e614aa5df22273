//! The default home (starting) position of the orbit, first-person and flight manipulators: south
//! of the world, facing its centre.

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingSphere;

use crate::manipulator::{Manipulator, Response};
use crate::placement::Placement;
use crate::world::CollisionWorld;

/// The distance from the world's centre to the eye, in radii of the world's bounding sphere.
const HOME_DISTANCE_RADII: f64 = 3.5;
/// The radius that is used for an empty or tiny world, so that the eye differs from the centre.
const MIN_RADIUS: f64 = 1e-6;

/// Returns the placement that looks at the sphere's centre from the south (−y), with +z up.
pub(super) fn south_of(sphere: Option<BoundingSphere>) -> Option<Placement> {
    let BoundingSphere { center, radius } = sphere.unwrap_or(BoundingSphere {
        center: Point3::origin(),
        radius: 0.0,
    });
    let eye = center - Vector3::y() * (HOME_DISTANCE_RADII * radius.max(MIN_RADIUS));
    Placement::new(eye, center, Vector3::z()).ok()
}

/// Adapts the manipulator to the world's size, moves it to `home` if there is one, and stops it.
pub(super) fn go_home(
    manipulator: &mut impl Manipulator,
    home: Option<Placement>,
    world: &dyn CollisionWorld,
) -> Response {
    manipulator.attach(world);
    if let Some(home) = home {
        manipulator
            .place(&home, world)
            .expect("a standard manipulator can be placed in any world");
    }
    Response {
        redraw: true,
        ..manipulator.init(world)
    }
}
