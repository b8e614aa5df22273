//! One *substep*: a short slice of the walker's update. The capsule first moves along the ground,
//! and is then lowered onto it.
//!
//! Each of these moves is a sweep (a shape cast), so it cannot take the capsule across a surface.

use nalgebra::{Point3, Vector3};

use super::move_and_slide::Blockers;
use super::{Walker, horizontal};
use crate::world::{SolidWorld, SurfacePoint};

// Substeps are limited in distance (measured in body radii) and in duration, so that the path
// hardly depends on the frame rate.
pub(super) const MAX_SUBSTEP_RADII: f64 = 0.5;
const MAX_SUBSTEP_SECONDS: f64 = 1.0 / 30.0;
/// The last substep may exceed the limits by this factor, so that rounding error does not add an
/// extra substep.
const MAX_SUBSTEP_OVERRUN: f64 = 1.001;

/// The motion that one substep should attempt.
pub(crate) struct MoveRequest {
    /// The desired horizontal velocity.
    pub(crate) velocity: Vector3<f64>,
    pub(crate) seconds: f64,
    /// A speed limit that applies after the velocity has been deflected along walls.
    pub(crate) max_speed: f64,
}

/// The motion that one substep achieved.
pub(crate) struct MoveResult {
    /// The time that the substep used. It is infinite after a respawn, so that no more substeps run
    /// in this update.
    pub(crate) seconds: f64,
    /// The horizontal distance covered.
    pub(crate) distance: f64,
    /// The speed at the end of the substep, which is 0 after a head-on stop.
    pub(crate) speed: f64,
    /// The last wall that the capsule hit.
    pub(crate) obstacle: Option<SurfacePoint>,
}

impl Walker {
    /// Returns the duration of the next substep at the given speed.
    ///
    /// The last two substeps share the remaining time equally, so that neither is very short.
    pub(crate) fn substep_seconds(&self, speed: f64, seconds_left: f64) -> f64 {
        let max_seconds = MAX_SUBSTEP_SECONDS.min(MAX_SUBSTEP_RADII * self.body.radius() / speed);
        if seconds_left <= max_seconds * MAX_SUBSTEP_OVERRUN {
            seconds_left
        } else {
            max_seconds.min(seconds_left / 2.0)
        }
    }

    /// Runs one substep.
    pub(crate) fn substep(&mut self, request: &MoveRequest, world: &dyn SolidWorld) -> MoveResult {
        if self.is_held() {
            return MoveResult {
                seconds: request.seconds,
                distance: 0.0,
                speed: 0.0,
                obstacle: None,
            };
        }

        let start = self.feet;
        let start_support = self.support;
        let was_grounded = start_support.is_some();

        // Move along the ground, and then down.
        let mut blockers = Blockers::default();
        let mut speed = self.move_and_slide(request, &mut blockers, world);
        self.move_down(start, request, world);

        // In a corner with uneven surfaces, the walker could climb and slip back for ever. So undo
        // a failed climb, and report the obstacle as a wall.
        let hit_something = blockers.wall.is_some() || blockers.climbed.is_some();
        if was_grounded && hit_something && self.is_failed_climb(self.feet - start, request) {
            blockers.wall = blockers.wall.or(blockers.climbed);
            self.feet = start;
            self.support = start_support;
            self.fall_speed = 0.0;
            speed = 0.0;
            self.move_down(start, request, world);
        }

        let displacement = self.feet - start;
        self.smooth_eye(displacement, start_support, request.seconds, world);

        let mut result = MoveResult {
            seconds: request.seconds,
            distance: horizontal(displacement, self.up).norm(),
            speed,
            obstacle: blockers.wall,
        };
        if self.has_fallen_out_of_world(world) {
            self.respawn(world);
            result.seconds = f64::INFINITY;
            result.speed = 0.0;
        }
        self.align_with_up(world);
        result
    }

    /// Snaps a standing walker down onto the ground, or applies gravity if there is no ground close
    /// below. `start` is the position of the feet at the start of the substep.
    fn move_down(&mut self, start: Point3<f64>, request: &MoveRequest, world: &dyn SolidWorld) {
        if self.support.is_some() {
            self.snap_to_ground(start, request, world);
        }
        // If the walker has gone off a ledge, `snap_to_ground` has cleared `support` (the walker's
        // contact with the ground).
        if self.support.is_none() {
            self.apply_gravity(request, world);
        }
    }

    /// Returns whether the walker has slipped backward, or has risen to a place where it cannot
    /// stand.
    fn is_failed_climb(&self, displacement: Vector3<f64>, request: &MoveRequest) -> bool {
        match self.support {
            Some(_) => displacement.dot(&request.velocity) < 0.0,
            None => displacement.dot(&self.up) > self.tolerances.distance,
        }
    }
}
