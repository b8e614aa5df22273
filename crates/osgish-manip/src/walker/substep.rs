//! One stride: across, over whatever is low enough, and then down by `descend.rs`.
//!
//! Every move of the body is a sweep, so it cannot cross a surface.

use nalgebra::Vector3;

use super::contact::{ContactKind, Ground};
use super::slide::{ClipPlanes, MAX_TURNS};
use super::{Walker, level};
use crate::pose::PARALLEL_EPSILON;
use crate::{ProbeKind, SolidWorld, SurfacePoint};

/// Walls that leave less than this much of a motion stop it: the sine of 5°.
const HEAD_ON: f64 = 0.087;

/// What is asked of one stride.
pub(crate) struct MoveRequest {
    /// Level.
    pub(crate) velocity: Vector3<f64>,
    pub(crate) seconds: f64,
    /// Holds for what the walls leave of the velocity.
    pub(crate) max_speed: f64,
}

/// What became of a [`Wish`].
pub(crate) struct MoveResult {
    /// How much of the step it used up.
    pub(crate) seconds: f64,
    /// Level.
    pub(crate) distance: f64,
    /// At the end. It is 0 after a head-on stop.
    pub(crate) speed: f64,
    pub(crate) obstacle: Option<SurfacePoint>,
}

/// The last of each that a stride ran into.
#[derive(Default)]
struct Blockers {
    wall: Option<SurfacePoint>,
    mounted: Option<SurfacePoint>,
}

impl Walker {
    pub(crate) fn substep(&mut self, wish: &MoveRequest, world: &dyn SolidWorld) -> MoveResult {
        let (start, footing) = (self.feet, self.footing);
        let (was_standing, mut met) = (footing.is_some(), Blockers::default());
        let mut speed = self.move_and_slide(wish, &mut met, world);
        self.go_down(start, wish, world);
        let has_met = met.wall.is_some() || met.mounted.is_some();
        if was_standing && has_met && self.is_futile(self.feet - start, wish) {
            met.wall = met.wall.or(met.mounted);
            (self.feet, self.footing, self.fall_speed, speed) = (start, footing, 0.0, 0.0);
            self.go_down(start, wish, world);
        }
        let way = self.feet - start;
        self.follow_with_the_eye(way, was_standing, wish.seconds, world);

        let mut progress = MoveResult {
            seconds: wish.seconds,
            distance: level(way, self.up).norm(),
            speed,
            obstacle: met.wall,
        };
        if self.is_out_of_the_world(world) {
            self.respawn(world);
            (progress.seconds, progress.speed) = (f64::INFINITY, 0.0);
        }
        self.stand_upright(world);
        progress
    }

    /// Whether it has slipped back, or has climbed to where it cannot stand. In a rough corner it
    /// would do that over and over, and never come to rest.
    fn is_futile(&self, way: Vector3<f64>, wish: &MoveRequest) -> bool {
        match self.footing {
            Some(_) => way.dot(&wish.velocity) < 0.0,
            None => way.dot(&self.up) > self.tolerances.tolerance,
        }
    }

    /// Returns the speed that is left.
    fn move_and_slide(
        &mut self,
        wish: &MoveRequest,
        met: &mut Blockers,
        world: &dyn SolidWorld,
    ) -> f64 {
        let (mut slope, mut walls) = (self.ground(), ClipPlanes::default());
        let (mut seconds, mut speed) = (wish.seconds, 0.0);
        for _ in 0..MAX_TURNS {
            // What a leaning wall blocks depends on how the ground rises toward it.
            let on_the_map = |wall: &Vector3<f64>| {
                (level(*wall, self.up) + slope.gradient * wall.dot(&self.up)).try_normalize(0.0)
            };
            let velocity = walls.map(on_the_map).allow(wish.velocity);
            if velocity.norm() <= HEAD_ON * wish.velocity.norm() {
                if slope.gradient.dot(&wish.velocity) >= 0.0 {
                    return 0.0;
                }
                // It may be only the way down a crease that is too narrow.
                slope = Ground::flat(self.feet);
                continue;
            }
            let velocity = velocity.cap_magnitude(wish.max_speed);
            speed = velocity.norm();

            let motion = slope.along(velocity * seconds, self.up);
            let Some(hit) = self.advance(ProbeKind::Forward, motion, world) else {
                break;
            };
            if motion.norm() * hit.ratio > self.tolerances.tolerance {
                walls.forget();
            }
            seconds *= 1.0 - hit.ratio;
            let touching = self.feet;
            match self.step_up(&hit.surface, velocity * seconds, slope, world) {
                Some(onto) => {
                    // A sloping ceiling turns the lift onward, and that way is not for free.
                    let gain = (self.feet - touching).dot(&velocity) / (speed * speed);
                    (slope, seconds) = (onto, seconds - gain.clamp(0.0, seconds));
                    met.mounted = Some(hit.surface);
                }
                None => {
                    walls.add(*hit.surface.normal);
                    met.wall = Some(hit.surface);
                }
            }
        }
        speed
    }

    /// Lifts the body over what it has touched, by no more than it needs, since there may be a lintel
    /// ahead. Returns the slope to go on along, or `None` for a wall.
    fn step_up(
        &mut self,
        touch: &SurfacePoint,
        onward: Vector3<f64>,
        slope: Ground,
        world: &dyn SolidWorld,
    ) -> Option<Ground> {
        let (up, normal, start) = (self.up, *touch.normal, self.feet);
        let goes_in = |slope: Ground| {
            slope.along(onward, up).dot(&normal) < -PARALLEL_EPSILON * onward.norm()
        };
        let to_touch = (touch.point - start).dot(&up);
        let to_top = match self.classify_contact(touch, world) {
            ContactKind::Wall => return None,
            ContactKind::Ground(next) if goes_in(slope) && !goes_in(next) => return Some(next),
            ContactKind::Ground(_) => to_touch,
            ContactKind::Bump => {
                to_touch.max(self.highest_step() - self.ground().height_of(start, up))
            }
        };
        let to_tangent = -onward.dot(&normal) / normal.dot(&up).abs();
        // Even an edge that is flush with the floor is grazed.
        let lift = to_tangent.min(to_top).max(self.tolerances.tolerance);
        self.slide(ProbeKind::Step, up * lift, world);
        let has_risen = (self.feet - start).dot(&up) > self.tolerances.tolerance / 2.0;
        has_risen.then(|| Ground::flat(start))
    }
}
