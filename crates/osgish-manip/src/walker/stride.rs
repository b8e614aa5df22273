//! One stride: across, over whatever is low enough, and then down by `descent.rs`.
//!
//! Every move of the body is a sweep, so it cannot cross a surface.

use nalgebra::Vector3;

use super::footing::{Ground, Surface};
use super::slide::{MOST_TURNS, Walls};
use super::{Walker, level};
use crate::aim::PARALLEL;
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

impl Walker {
    pub(crate) fn stride(&mut self, wish: &Wish, world: &dyn SolidWorld) -> Progress {
        let (start, was_standing) = (self.feet, self.footing.is_some());
        let (speed, obstacle) = self.go_across(wish, world);
        if !(was_standing && self.keep_to_the_ground(start, wish, world)) {
            self.fall(wish, world);
        }
        let way = self.feet - start;
        self.follow_with_the_eye(way, was_standing, wish.seconds, world);

        let mut progress = Progress {
            seconds: wish.seconds,
            distance: level(way, self.up).norm(),
            speed,
            obstacle,
        };
        if self.is_out_of_the_world(world) {
            self.go_back_to_safety(world);
            (progress.seconds, progress.speed) = (f64::INFINITY, 0.0);
        }
        self.stand_upright(world);
        progress
    }

    /// Returns the speed that is left, and the last wall.
    fn go_across(&mut self, wish: &Wish, world: &dyn SolidWorld) -> (f64, Option<SurfacePoint>) {
        let (mut slope, mut walls) = (self.ground(), Walls::default());
        let (mut seconds, mut speed, mut obstacle) = (wish.seconds, 0.0, None);
        for _ in 0..MOST_TURNS {
            // What a leaning wall blocks depends on how the ground rises toward it.
            let on_the_map = |wall: &Vector3<f64>| {
                (level(*wall, self.up) + slope.gradient * wall.dot(&self.up)).try_normalize(0.0)
            };
            let velocity = walls.map(on_the_map).allow(wish.velocity);
            if velocity.norm() <= HEAD_ON * wish.velocity.norm() {
                return (0.0, obstacle);
            }
            let velocity = velocity.cap_magnitude(wish.top_speed);
            speed = velocity.norm();

            let motion = slope.along(velocity * seconds, self.up);
            let Some(hit) = self.advance(ProbeKind::Forward, motion, |body, way| {
                world.sweep(body, way)
            }) else {
                break;
            };
            if motion.norm() * hit.ratio > self.gauge.tolerance {
                walls.forget();
            }
            seconds *= 1.0 - hit.ratio;
            match self.mount(&hit.surface, velocity * seconds, slope, world) {
                Some(onto) => slope = onto,
                None => {
                    walls.add(*hit.surface.normal);
                    obstacle = Some(hit.surface);
                }
            }
        }
        (speed, obstacle)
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
        let (up, normal, flat) = (self.up, *touch.normal, Ground::flat(self.feet));
        let goes_in =
            |slope: Ground| slope.along(onward, up).dot(&normal) < -PARALLEL * onward.norm();
        let to_touch = (touch.point - self.feet).dot(&up);
        let (slope, lift) = match self.judge(touch, world) {
            Surface::Wall => return None,
            Surface::Ground(next) if goes_in(slope) && !goes_in(next) => return Some(next),
            Surface::Ground(next) if next.gradient.dot(&onward) > 0.0 => (next, to_touch),
            Surface::Ground(_) => (flat, to_touch),
            Surface::Bump => {
                let to_clear = -onward.dot(&normal) / normal.dot(&up).abs();
                let to_step = self.highest_step() - self.ground().height_of(self.feet, up);
                (flat, to_clear.min(to_step).max(to_touch))
            }
        };
        // Even an edge that is flush with the floor is grazed.
        let (start, lift) = (self.feet, lift.max(self.gauge.tolerance));
        self.slide(ProbeKind::Step, up * lift, |body, way| {
            world.sweep(body, way)
        });
        ((self.feet - start).dot(&up) > self.gauge.tolerance / 2.0).then_some(slope)
    }
}
