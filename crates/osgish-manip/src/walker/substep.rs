//! One stride: across, over whatever is low enough, and then down by `descend.rs`.
//!
//! Every move of the body is a sweep, so it cannot cross a surface.

use nalgebra::Vector3;

use super::contact::{Ground, Touched};
use super::slide::{MOST_TURNS, Walls};
use super::{Walker, level};
use crate::pose::PARALLEL;
use crate::{ProbeKind, SolidWorld, SurfacePoint};

/// Walls that leave less than this much of a motion stop it: the sine of 5°.
const HEAD_ON: f64 = 0.087;

/// What is asked of one stride.
pub(crate) struct Wish {
    /// Level.
    pub(crate) velocity: Vector3<f64>,
    pub(crate) seconds: f64,
    /// Holds for what the walls leave of the velocity.
    pub(crate) top_speed: f64,
}

/// What became of a [`Wish`].
pub(crate) struct Progress {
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
struct Met {
    wall: Option<SurfacePoint>,
    mounted: Option<SurfacePoint>,
}

impl Walker {
    pub(crate) fn stride(&mut self, wish: &Wish, world: &dyn SolidWorld) -> Progress {
        let (start, footing) = (self.feet, self.footing);
        let (was_standing, mut met) = (footing.is_some(), Met::default());
        let mut speed = self.go_across(wish, &mut met, world);
        self.go_down(start, wish, world);
        let has_met = met.wall.is_some() || met.mounted.is_some();
        if was_standing && has_met && self.is_futile(self.feet - start, wish) {
            met.wall = met.wall.or(met.mounted);
            (self.feet, self.footing, self.fall_speed, speed) = (start, footing, 0.0, 0.0);
            self.go_down(start, wish, world);
        }
        let way = self.feet - start;
        self.follow_with_the_eye(way, was_standing, wish.seconds, world);

        let mut progress = Progress {
            seconds: wish.seconds,
            distance: level(way, self.up).norm(),
            speed,
            obstacle: met.wall,
        };
        if self.is_out_of_the_world(world) {
            self.go_back_to_safety(world);
            (progress.seconds, progress.speed) = (f64::INFINITY, 0.0);
        }
        self.stand_upright(world);
        progress
    }

    /// Whether it has slipped back, or has climbed to where it cannot stand. In a rough corner it
    /// would do that over and over, and never come to rest.
    fn is_futile(&self, way: Vector3<f64>, wish: &Wish) -> bool {
        match self.footing {
            Some(_) => way.dot(&wish.velocity) < 0.0,
            None => way.dot(&self.up) > self.gauge.tolerance,
        }
    }

    /// Returns the speed that is left.
    fn go_across(&mut self, wish: &Wish, met: &mut Met, world: &dyn SolidWorld) -> f64 {
        let (mut slope, mut walls) = (self.ground(), Walls::default());
        let (mut seconds, mut speed) = (wish.seconds, 0.0);
        for _ in 0..MOST_TURNS {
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
            let velocity = velocity.cap_magnitude(wish.top_speed);
            speed = velocity.norm();

            let motion = slope.along(velocity * seconds, self.up);
            let Some(hit) = self.advance(ProbeKind::Forward, motion, world) else {
                break;
            };
            if motion.norm() * hit.ratio > self.gauge.tolerance {
                walls.forget();
            }
            seconds *= 1.0 - hit.ratio;
            let touching = self.feet;
            match self.mount(&hit.surface, velocity * seconds, slope, world) {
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
    fn mount(
        &mut self,
        touch: &SurfacePoint,
        onward: Vector3<f64>,
        slope: Ground,
        world: &dyn SolidWorld,
    ) -> Option<Ground> {
        let (up, normal, start) = (self.up, *touch.normal, self.feet);
        let goes_in =
            |slope: Ground| slope.along(onward, up).dot(&normal) < -PARALLEL * onward.norm();
        let to_touch = (touch.point - start).dot(&up);
        let to_top = match self.judge(touch, world) {
            Touched::Wall => return None,
            Touched::Ground(next) if goes_in(slope) && !goes_in(next) => return Some(next),
            Touched::Ground(_) => to_touch,
            Touched::Bump => to_touch.max(self.highest_step() - self.ground().height_of(start, up)),
        };
        let to_tangent = -onward.dot(&normal) / normal.dot(&up).abs();
        // Even an edge that is flush with the floor is grazed.
        let lift = to_tangent.min(to_top).max(self.gauge.tolerance);
        self.slide(ProbeKind::Step, up * lift, world);
        let has_risen = (self.feet - start).dot(&up) > self.gauge.tolerance / 2.0;
        has_risen.then(|| Ground::flat(start))
    }
}
