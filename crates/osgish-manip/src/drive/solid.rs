//! The solid profile: the drive's controls, on a [`Walker`].

use nalgebra::{Isometry3, Vector3};

use super::DriveManipulator;
use crate::walker::MoveRequest;
use crate::{CollisionWorld, Contact, Event, Walker};

const STEEPEST_PITCH_RADIANS: f64 = 89.0_f64.to_radians();

#[derive(Clone, Debug, Default)]
pub(super) struct Solid {
    pub(super) walker: Walker,
    /// What a wall has slowed it to. It regains the commanded speed by accelerating, or it would be
    /// flung from the wall's end.
    pace: Option<f64>,
    is_reversing: bool,
}

impl Solid {
    pub(super) fn speed(&self) -> f64 {
        let speed = self.walker.speed();
        if self.is_reversing {
            0.0 - speed
        } else {
            speed
        }
    }

    pub(super) fn stop(&mut self) {
        self.walker.clear_last_step();
        self.pace = None;
    }

    pub(super) fn home(&mut self, world: &dyn CollisionWorld) {
        if let Some(world) = world.as_solid() {
            self.walker.home(world);
        }
    }

    /// Returns the pose's pitch, if it could be taken.
    pub(super) fn set_pose(
        &mut self,
        pose: Isometry3<f64>,
        world: &dyn CollisionWorld,
    ) -> Option<f64> {
        let (eye, world) = (pose.translation.vector.into(), world.as_solid()?);
        let (up, forward) = (*world.up_at(eye), pose * -Vector3::z());
        let rise = forward.dot(&up).clamp(-1.0, 1.0);
        // Looking straight down, the top of the picture is ahead.
        let top = pose * Vector3::y() * -rise;
        (self.walker.place(eye, forward, world))
            .or_else(|_| self.walker.place(eye, top, world))
            .ok()?;
        Some(limited(rise.asin()))
    }
}

impl DriveManipulator {
    pub(super) fn solid_step(&mut self, old: &Event, new: &Event, world: &dyn CollisionWorld) {
        let (tuning, controls, top) = (self.tuning(), &self.controls, self.body.max_speed());
        let Some(solid) = self.solid.as_deref_mut() else {
            return;
        };
        let Some(world) = world.as_solid() else {
            return solid.walker.set_outcome(Contact::NoSweeps, None);
        };
        let seconds = (new.time() - old.time()).clamp(0.0, f64::MAX);
        self.pitch = limited(controls.pitch(self.pitch, new, seconds));
        let speed_after = |speed, seconds| {
            controls
                .speed(speed, &tuning, old, new, seconds)
                .clamp(-top, top)
        };

        self.speed = speed_after(self.speed, 0.0);
        solid
            .walker
            .time_step(seconds, world, |walker, seconds_left| {
                let soon = speed_after(self.speed, walker.substep_seconds(0.0, seconds_left));
                let seconds =
                    walker.substep_seconds(self.speed.abs().max(soon.abs()), seconds_left);

                // The speed and the heading are those of the stride's middle.
                let (speed, half_turn) = (
                    speed_after(self.speed, seconds / 2.0),
                    controls.yaw(new, seconds / 2.0),
                );
                let pace = solid.pace.map(|pace| pace + tuning.acceleration * seconds);
                walker.turn(half_turn);
                let wish = MoveRequest {
                    velocity: walker.forward() * speed,
                    seconds,
                    max_speed: pace.unwrap_or(top),
                };
                let progress = walker.substep(&wish, world);
                walker.turn(half_turn);

                let is_stopped = progress.speed == 0.0 && speed != 0.0;
                self.speed = if is_stopped {
                    0.0
                } else {
                    speed_after(self.speed, seconds)
                };
                solid.is_reversing = speed < 0.0;
                solid.pace = match progress.obstacle {
                    Some(_) => Some(progress.speed.max(tuning.full_speed)),
                    None => pace.filter(|pace| *pace < self.speed.abs()),
                };
                progress
            });
    }
}

fn limited(pitch: f64) -> f64 {
    pitch.clamp(-STEEPEST_PITCH_RADIANS, STEEPEST_PITCH_RADIANS)
}
