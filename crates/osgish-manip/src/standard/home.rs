//! Where they start: south of the world, looking at its middle.

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingSphere;

use crate::{CollisionWorld, Manipulator, Placement, Response};

const DISTANCE_IN_RADII: f64 = 3.5;
const MIN_RADIUS: f64 = 1e-6;

pub(super) fn south_of(sphere: Option<BoundingSphere>) -> Option<Placement> {
    let (center, radius) = sphere.map_or((Point3::origin(), 0.0), |it| (it.center, it.radius));
    let eye = center - Vector3::y() * (DISTANCE_IN_RADII * radius.max(MIN_RADIUS));
    Placement::new(eye, center, Vector3::z()).ok()
}

pub(super) fn go_to(
    home: Option<Placement>,
    manipulator: &mut impl Manipulator,
    world: &dyn CollisionWorld,
) -> Response {
    manipulator.attach(world);
    if let Some(home) = home {
        (manipulator.place(&home, world)).expect("these can work in any world");
    }
    Response {
        redraw: true,
        ..manipulator.init(world)
    }
}
