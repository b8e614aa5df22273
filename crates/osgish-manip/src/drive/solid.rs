//! The drive manipulator's *solid profile*: the mode (`DriveProfile::Solid`) in which the user's
//! controls move a [`Walker`], a capsule that collides with the world.
//!
//! The *commanded speed* is the speed that the controls have set. A wall can make the walker's
//! actual speed lower. The walker divides each update into short *substeps*.

use nalgebra::{Isometry3, Vector3};

use super::controls::Controls;
use super::tuning::Tuning;
use crate::event::Event;
use crate::record::{Contact, Outcome};
use crate::walker::{MoveRequest, Walker};
use crate::world::CollisionWorld;

/// The largest pitch. It keeps the view just short of straight up or down.
const MAX_PITCH_RADIANS: f64 = 89.0_f64.to_radians();

/// The state of the solid profile.
#[derive(Clone, Debug, Default)]
pub(super) struct SolidMotion {
    pub(super) walker: Walker,
    /// A temporary speed limit, set while the walker slides along a wall.
    ///
    /// The limit rises at the drive's usual acceleration until it reaches the commanded speed.
    /// Without the limit, the walker would jump back to full speed at the end of the wall.
    speed_limit: Option<f64>,
    is_reversing: bool,
}

impl SolidMotion {
    /// Moves the walker for the time between two consecutive events, `old` and `new`.
    pub(super) fn step(
        &mut self,
        controls: &mut Controls,
        tuning: &Tuning,
        old: &Event,
        new: &Event,
        world: &dyn CollisionWorld,
    ) {
        let Some(world) = world.as_solid() else {
            self.walker.set_outcome(Outcome {
                contact: Contact::NoSweeps,
                obstacle: None,
                is_crushed: false,
            });
            return;
        };
        let dt = (new.time() - old.time()).clamp(0.0, f64::MAX);
        controls.pitch = clamp_pitch(controls.pitch_after(dt, new));

        let max_speed = self.walker.body().max_speed();
        let speed_after = |controls: &Controls, seconds| {
            let speed = controls.speed_after(seconds, tuning, old, new);
            speed.clamp(-max_speed, max_speed)
        };
        // Apply the inputs that act instantly: the stop button, and a speed set by the pointer.
        controls.speed = speed_after(controls, 0.0);

        let velocity = self.walker.forward() * controls.speed;
        let walker = &mut self.walker;
        walker.time_step(dt, velocity, world, |walker, seconds_left, world| {
            // Base the substep's duration on the highest speed that the walker could reach during
            // the substep.
            let longest_substep = walker.substep_seconds(0.0, seconds_left);
            let end_speed = speed_after(controls, longest_substep);
            let peak_speed = controls.speed.abs().max(end_speed.abs());
            let seconds = walker.substep_seconds(peak_speed, seconds_left);

            // Move with the speed and the heading of the substep's midpoint (the midpoint method).
            let speed = speed_after(controls, seconds / 2.0);
            let half_turn = controls.yaw_during(seconds / 2.0, new);
            let speed_limit = self
                .speed_limit
                .map(|limit| limit + tuning.acceleration * seconds);
            walker.turn(half_turn);
            let request = MoveRequest {
                velocity: walker.forward() * speed,
                seconds,
                max_speed: speed_limit.unwrap_or(max_speed),
            };
            let result = walker.substep(&request, world);
            walker.turn(half_turn);

            // If an obstacle stops the walker completely, reset the commanded speed to zero.
            // Sliding along a wall does not reset it.
            let was_stopped = result.speed == 0.0 && speed != 0.0;
            controls.speed = if was_stopped {
                0.0
            } else {
                speed_after(controls, seconds)
            };
            self.is_reversing = speed < 0.0;
            self.speed_limit = match result.obstacle {
                Some(_) => Some(result.speed.max(tuning.pointer_speed)),
                None => speed_limit.filter(|limit| *limit < controls.speed.abs()),
            };
            result
        });
    }

    /// Returns the speed that the walker achieved in its last step, negated if it was reversing.
    pub(super) fn achieved_speed(&self) -> f64 {
        let speed = self.walker.speed();
        if self.is_reversing {
            // Unlike `-speed`, the subtraction never gives −0.
            0.0 - speed
        } else {
            speed
        }
    }

    pub(super) fn stop(&mut self) {
        self.walker.clear_last_step();
        self.speed_limit = None;
    }

    pub(super) fn home(&mut self, world: &dyn CollisionWorld) {
        if let Some(world) = world.as_solid() {
            self.walker.home(world);
        }
    }

    /// Gives the pose's position and heading to the walker, and the pose's pitch to `controls`.
    /// Changes nothing if the walker cannot be placed.
    pub(super) fn set_pose(
        &mut self,
        pose: Isometry3<f64>,
        controls: &mut Controls,
        world: &dyn CollisionWorld,
    ) {
        let Some(world) = world.as_solid() else {
            return;
        };
        let eye = pose.translation.vector.into();
        let up = *world.up_at(eye);
        let forward = pose * -Vector3::z();
        let sin_pitch = forward.dot(&up).clamp(-1.0, 1.0);

        // A view straight down or up has no heading of its own. When it looks down, use the
        // direction toward the top of the picture. When it looks up, use the direction toward the
        // bottom.
        let fallback_heading = pose * Vector3::y() * -sin_pitch;
        let placed = self
            .walker
            .place(eye, forward, world)
            .or_else(|_| self.walker.place(eye, fallback_heading, world));
        if placed.is_ok() {
            controls.pitch = clamp_pitch(sin_pitch.asin());
        }
    }
}

fn clamp_pitch(pitch: f64) -> f64 {
    pitch.clamp(-MAX_PITCH_RADIANS, MAX_PITCH_RADIANS)
}
