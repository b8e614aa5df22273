//! Moves the walker along the ground by the collide-and-slide method. This is the first half of
//! each *substep*, a short slice of the walker's update.
//!
//! The walker's capsule is swept until it hits something. If the obstacle is low enough,
//! `step_up.rs` lifts the capsule. Otherwise the velocity is clipped to slide along the obstacle.
//! The capsule is then swept again for the time that remains.

use nalgebra::Vector3;

use super::ground_plane::GroundPlane;
use super::slide::{ClipPlanes, MAX_SLIDE_ITERATIONS};
use super::substep::MoveRequest;
use super::{Walker, horizontal};
use crate::record::ProbeKind;
use crate::world::{SolidWorld, SurfacePoint};

/// The walker stops instead of sliding if it would keep no more than this fraction of its speed.
/// The value is the sine of 5°, so the walker stops when it hits a wall within 5° of head-on.
const HEAD_ON_SPEED_FRACTION: f64 = 0.087;

/// The obstacles that the capsule hit during one substep.
#[derive(Default)]
pub(super) struct Blockers {
    /// The last obstacle that the capsule could not climb.
    pub(super) wall: Option<SurfacePoint>,
    /// The last obstacle that the capsule started to climb.
    pub(super) climbed: Option<SurfacePoint>,
}

impl Walker {
    /// Moves the capsule as requested, climbing steps and sliding along walls. Returns the speed at
    /// the end of the move.
    pub(super) fn move_and_slide(
        &mut self,
        request: &MoveRequest,
        blockers: &mut Blockers,
        world: &dyn SolidWorld,
    ) -> f64 {
        let mut ground = self.ground_plane();
        let mut walls = ClipPlanes::default();
        let mut seconds_left = request.seconds;
        let mut speed = 0.0;

        for _ in 0..MAX_SLIDE_ITERATIONS {
            // Clip the velocity against the walls that the capsule is touching.
            let velocity = walls
                .filter_map(|normal| self.horizontal_clip_normal(*normal, ground))
                .clip(request.velocity);
            if velocity.norm() <= HEAD_ON_SPEED_FRACTION * request.velocity.norm() {
                if ground.gradient.dot(&request.velocity) >= 0.0 {
                    return 0.0;
                }
                // The walker is heading downhill. Perhaps only the downward part of its motion is
                // blocked, as in a gully that narrows. Try again with a horizontal motion.
                ground = GroundPlane::flat(self.feet);
                continue;
            }
            let velocity = velocity.cap_magnitude(request.max_speed);
            speed = velocity.norm();

            // Sweep along the ground, as far as the first hit.
            let motion = ground.follow(velocity * seconds_left, self.up);
            let Some(hit) = self.sweep_and_move(ProbeKind::Forward, motion, world) else {
                break;
            };
            if motion.norm() * hit.ratio > self.tolerances.distance {
                walls.clear();
            }
            seconds_left *= 1.0 - hit.ratio;

            // Climb the obstacle if possible. Otherwise slide along it in the next iteration.
            let before_lift = self.feet;
            match self.step_up(&hit.surface, velocity * seconds_left, ground, world) {
                Some(next_ground) => {
                    // A sloping ceiling can push the capsule forward during the lift. Deduct the
                    // time that the walker would have needed to cover that distance.
                    let seconds_gained = (self.feet - before_lift).dot(&velocity) / (speed * speed);
                    seconds_left -= seconds_gained.clamp(0.0, seconds_left);
                    ground = next_ground;
                    blockers.climbed = Some(hit.surface);
                }
                None => {
                    walls.add(*hit.surface.normal);
                    blockers.wall = Some(hit.surface);
                }
            }
        }
        speed
    }

    /// Converts a wall's normal into a horizontal normal for clipping horizontal velocities.
    ///
    /// The capsule follows the ground, so on a slope a horizontal velocity also makes it rise or
    /// drop. If the wall leans, that vertical motion moves the capsule towards or away from the
    /// wall. The returned normal allows for this.
    fn horizontal_clip_normal(
        &self,
        wall_normal: Vector3<f64>,
        ground: GroundPlane,
    ) -> Option<Vector3<f64>> {
        let normal = horizontal(wall_normal, self.up) + ground.gradient * wall_normal.dot(&self.up);
        normal.try_normalize(0.0)
    }
}
