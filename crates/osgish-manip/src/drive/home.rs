//! Finds ground for the drive manipulator to start on, as OSG's `computeHomePosition` and `init`
//! do.
//!
//! *Home* is the camera's starting position. The *body* is the camera's position and orientation,
//! before the view is pitched up or down. The *model scale* is the radius of the world's bounding
//! sphere.

use nalgebra::{Point3, Vector3};
use osgish_intersect::LineSegment;

use super::osg::OsgMotion;
use super::tuning::Tuning;
use crate::pose::flip_toward;
use crate::world::CollisionWorld;

/// The depth below the world's centre at which the search for home starts, in model scales.
const HOME_START_MODEL_SCALES: f64 = 1e-4;
/// The distance south (−y) from the world's centre to home if no ground is found, in model scales.
const HOME_DISTANCE_MODEL_SCALES: f64 = 2.0;

impl OsgMotion {
    /// Moves the body onto the first surface below the centre of the world's bounding sphere. If
    /// there is none, the first surface above the centre is used.
    ///
    /// As in OSG, that surface may be a roof, or the ground under a bridge. If there is no surface
    /// either way, the camera looks at the centre from the south.
    pub(super) fn compute_home_position(&mut self, tuning: &Tuning, world: &dyn CollisionWorld) {
        let scale = tuning.model_scale;
        let center = world
            .bounding_sphere()
            .map(|sphere| sphere.center)
            .unwrap_or_default();
        let up = *world.up_at(center);
        let start = center - up * (HOME_START_MODEL_SCALES * scale);
        let ends = [center - up * scale, start + up * scale];

        match find_ground(start, ends, up, world) {
            // OSG raises the eye along the world's up direction here, although everywhere else it
            // uses the ground's normal.
            Some((point, normal)) => {
                self.stand_at(point + up * tuning.height, normal, Vector3::x());
            }
            None => {
                let eye = center - Vector3::y() * (HOME_DISTANCE_MODEL_SCALES * scale);
                self.stand_at(eye, Vector3::z(), Vector3::x());
            }
        }
    }

    /// Moves the body onto the first surface below the eye. If there is none, the first surface
    /// above the eye is used. The body stays where it is if no surface is within one model scale.
    pub(super) fn move_onto_ground(&mut self, tuning: &Tuning, world: &dyn CollisionWorld) {
        let up = *world.up_at(self.eye);
        let offset = up * tuning.model_scale;
        let ends = [self.eye - offset, self.eye + offset];
        if let Some((point, normal)) = find_ground(self.eye, ends, up, world) {
            self.stand_at(point + normal * tuning.height, normal, self.right());
        }
    }
}

/// Casts from `start` to each of `ends` in turn. Returns the first hit's point and normal. The
/// normal is flipped, if necessary, to point towards `up`.
fn find_ground(
    start: Point3<f64>,
    ends: [Point3<f64>; 2],
    up: Vector3<f64>,
    world: &dyn CollisionWorld,
) -> Option<(Point3<f64>, Vector3<f64>)> {
    let ground = ends
        .into_iter()
        .find_map(|end| world.cast(LineSegment::new(start, end)))?;
    Some((ground.point, flip_toward(*ground.normal, up)))
}
