//! What the keys, the buttons and the pointer ask for.

use nalgebra::Vector2;

use super::Tuning;
use crate::settings::{PitchMode, SpeedMode};
use crate::{Buttons, Event, EventKind, Key};

/// Turn rate with the pointer at the window's edge.
const FULL_TURN_DEGREES_PER_SECOND: f64 = 50.0;
const KEY_PITCH_RADIANS_PER_SECOND: f64 = 0.5;
/// The absolute mode's pitch with the pointer at the window's edge.
const FULL_PITCH_RADIANS: f64 = 0.5;
/// The incremental mode's pitch rate with the pointer at the window's edge.
const FULL_PITCH_RADIANS_PER_SECOND: f64 = 1.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Controls {
    pub(super) speed_mode: SpeedMode,
    pub(super) pitch_mode: PitchMode,
    /// In eye heights a second, to the right and forward.
    pub(super) walk: Option<Vector2<f64>>,
    is_pitch_up_held: bool,
    is_pitch_down_held: bool,
}

impl Controls {
    /// Whether the event was one of our keys.
    pub(super) fn take_key(&mut self, event: EventKind) -> bool {
        let (EventKind::KeyDown(key) | EventKind::KeyUp(key)) = event else {
            return false;
        };
        let is_down = matches!(event, EventKind::KeyDown(_));
        match key {
            Key::Char('q') if is_down => self.speed_mode = SpeedMode::Pointer,
            Key::Char('a') if is_down => self.speed_mode = SpeedMode::Buttons,
            Key::Up | Key::Char('9') => self.is_pitch_up_held = is_down,
            Key::Down | Key::Char('6') => self.is_pitch_down_held = is_down,
            _ => return false,
        }
        true
    }

    /// Step 1: the speed after `dt` seconds. There is no friction and no limit.
    pub(super) fn speed(
        &self,
        speed: f64,
        tuning: &Tuning,
        old: &Event,
        new: &Event,
        dt: f64,
    ) -> f64 {
        match self.speed_mode {
            _ if self.walk.is_some() => speed,
            SpeedMode::Pointer => tuning.full_speed * new.pointer().y,
            // OSG reads the buttons from the older sample, so they lag by one.
            SpeedMode::Buttons => match old.buttons() {
                Buttons::LEFT => speed + tuning.acceleration * dt,
                Buttons::RIGHT => speed - tuning.acceleration * dt,
                Buttons::MIDDLE | Buttons::LEFT_AND_RIGHT => 0.0,
                _ => speed,
            },
        }
    }

    /// Step 3: the pitch after `dt` seconds. It has no limit either.
    pub(super) fn pitch(&self, pitch: f64, new: &Event, dt: f64) -> f64 {
        match self.pitch_mode {
            PitchMode::Keyboard => {
                let held = f64::from(self.is_pitch_up_held) - f64::from(self.is_pitch_down_held);
                pitch + KEY_PITCH_RADIANS_PER_SECOND * held * dt
            }
            PitchMode::Absolute => -FULL_PITCH_RADIANS * new.pointer().y,
            PitchMode::Incremental => pitch + FULL_PITCH_RADIANS_PER_SECOND * new.pointer().y * dt,
        }
    }

    /// Step 4: the turn to the left over `dt` seconds, in radians.
    pub(super) fn yaw(&self, new: &Event, dt: f64) -> f64 {
        (-FULL_TURN_DEGREES_PER_SECOND * new.pointer().x * dt).to_radians()
    }
}
