//! Finding ground to start from: OSG's `computeHomePosition` and `init`.

use nalgebra::{Point3, Vector3};
use osgish_intersect::LineSegment;

use super::DriveManipulator;
use crate::pose::flip_toward;
use crate::{CollisionWorld, Response};

/// Home looks for ground from this many model scales below the middle of the world.
const HOME_START_MODEL_SCALES: f64 = 1e-4;
/// With no ground, home looks at the middle from this many model scales to the south.
const HOME_DISTANCE_MODEL_SCALES: f64 = 2.0;

impl DriveManipulator {
    /// The middle of the sphere may well be over a roof or under a bridge; OSG takes what it finds.
    pub(super) fn compute_home_position(&mut self, world: &dyn CollisionWorld) {
        let scale = self.tuning().model_scale;
        let middle = world
            .bounding_sphere()
            .map(|sphere| sphere.center)
            .unwrap_or_default();
        let up = *world.up_at(middle);
        let start = middle - up * (HOME_START_MODEL_SCALES * scale);
        match find_ground(start, [middle - up * scale, start + up * scale], up, world) {
            // Home alone lifts the eye along the world's up, and not along the normal.
            Some((point, normal)) => self.stand(point + up * self.height(), normal, Vector3::x()),
            None => {
                let eye = middle - Vector3::y() * (HOME_DISTANCE_MODEL_SCALES * scale);
                self.stand(eye, Vector3::z(), Vector3::x());
            }
        }
    }

    pub(super) fn settle_on_the_ground(&mut self, world: &dyn CollisionWorld) {
        let up = *world.up_at(self.eye);
        let reach = up * self.tuning().model_scale;
        let ends = [self.eye - reach, self.eye + reach];
        if let Some((point, normal)) = find_ground(self.eye, ends, up, world) {
            self.stand(point + normal * self.height(), normal, self.right());
        }
    }

    pub(crate) fn stop_and_reset_pitch(&mut self) -> Response {
        self.pitch = 0.0;
        self.stop()
    }

    pub(super) fn stop(&mut self) -> Response {
        self.speed = 0.0;
        self.last_sample = None;
        self.last_step.clear();
        if let Some(solid) = &mut self.solid {
            solid.stop();
        }
        Response::stopped()
    }
}

/// The first surface toward one end or else toward the other, and its normal on the upper side.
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
