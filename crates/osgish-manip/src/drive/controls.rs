//! Converts keys, buttons and the pointer into the drive's speed, pitch and turn.

use nalgebra::Vector2;

use super::tuning::Tuning;
use crate::event::{Buttons, Event, EventKind, Key};
use crate::settings::{PitchMode, SpeedMode};

/// The turn rate with the pointer at the window's edge.
const FULL_TURN_DEGREES_PER_SECOND: f64 = 50.0;
/// The pitch rate while a pitch key is held.
const KEY_PITCH_RADIANS_PER_SECOND: f64 = 0.5;
/// The pitch in [`PitchMode::Absolute`] with the pointer at the window's edge.
const FULL_PITCH_RADIANS: f64 = 0.5;
/// The pitch rate in [`PitchMode::Incremental`] with the pointer at the window's edge.
const FULL_PITCH_RADIANS_PER_SECOND: f64 = 1.0;

/// The state of the user's controls, which is the same in every `DriveProfile`.
#[derive(Clone, Debug, Default)]
pub(super) struct Controls {
    /// The forward speed that the user has set, which is negative in reverse.
    pub(super) speed: f64,
    /// The view's tilt relative to the direction of travel, in radians. A positive pitch looks up.
    pub(super) pitch: f64,
    pub(super) speed_mode: SpeedMode,
    pub(super) pitch_mode: PitchMode,
    /// The velocity from `DriveManipulator::set_walk`, or `None` if the camera is not walking. Its
    /// x points right and its y points forward. Both are multiples of the walking speed.
    pub(super) walk: Option<Vector2<f64>>,
    is_pitch_up_held: bool,
    is_pitch_down_held: bool,
}

impl Controls {
    /// Handles the keys that choose the speed mode or change the pitch. Returns `false` for any
    /// other event.
    pub(super) fn handle_key(&mut self, event: EventKind) -> bool {
        let (key, is_down) = match event {
            EventKind::KeyDown(key) => (key, true),
            EventKind::KeyUp(key) => (key, false),
            _ => return false,
        };
        match key {
            Key::Char('q') if is_down => self.speed_mode = SpeedMode::Pointer,
            Key::Char('a') if is_down => self.speed_mode = SpeedMode::Buttons,
            Key::Up | Key::Char('9') => self.is_pitch_up_held = is_down,
            Key::Down | Key::Char('6') => self.is_pitch_down_held = is_down,
            _ => return false,
        }
        true
    }

    /// Returns the speed after the `dt` seconds between the events `old` and `new`. There is no
    /// friction and no speed limit.
    pub(super) fn speed_after(&self, dt: f64, tuning: &Tuning, old: &Event, new: &Event) -> f64 {
        // During a walk, `keyboard_walk.rs` sets the speed, and the buttons and pointer do not.
        if self.walk.is_some() {
            return self.speed;
        }
        match self.speed_mode {
            SpeedMode::Pointer => tuning.pointer_speed * new.pointer().y,
            // OSG reads the buttons from the older event, so they take effect one event late.
            SpeedMode::Buttons => match old.buttons() {
                Buttons::LEFT => self.speed + tuning.acceleration * dt,
                Buttons::RIGHT => self.speed - tuning.acceleration * dt,
                Buttons::MIDDLE | Buttons::LEFT_AND_RIGHT => 0.0,
                _ => self.speed,
            },
        }
    }

    /// Returns the pitch after `dt` seconds. The pitch is not limited.
    pub(super) fn pitch_after(&self, dt: f64, new: &Event) -> f64 {
        match self.pitch_mode {
            PitchMode::Keyboard => {
                let sign = f64::from(self.is_pitch_up_held) - f64::from(self.is_pitch_down_held);
                self.pitch + KEY_PITCH_RADIANS_PER_SECOND * sign * dt
            }
            PitchMode::Absolute => -FULL_PITCH_RADIANS * new.pointer().y,
            PitchMode::Incremental => {
                self.pitch + FULL_PITCH_RADIANS_PER_SECOND * new.pointer().y * dt
            }
        }
    }

    /// Returns how far the camera turns to the left in `dt` seconds, in radians.
    pub(super) fn yaw_during(&self, dt: f64, new: &Event) -> f64 {
        (-FULL_TURN_DEGREES_PER_SECOND * new.pointer().x * dt).to_radians()
    }
}
