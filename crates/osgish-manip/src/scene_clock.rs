//! The scene's time, which follows the events' time except during a pause.

/// A clock that can be paused. Until its first pause, it equals the events' time to the last bit.
#[derive(Clone, Debug, Default)]
pub(crate) struct SceneClock {
    pub(crate) is_paused: bool,
    /// The events' time at the latest pause or resumption.
    event_time_at_change: f64,
    /// The scene's time at that moment.
    scene_time_at_change: f64,
}

impl SceneClock {
    pub(crate) fn time_at(&self, event_time: f64) -> f64 {
        if self.is_paused {
            self.scene_time_at_change
        } else {
            self.scene_time_at_change + (event_time - self.event_time_at_change)
        }
    }

    pub(crate) fn set_paused(&mut self, is_paused: bool, event_time: f64) {
        if event_time.is_finite() {
            *self = Self {
                is_paused,
                event_time_at_change: event_time,
                scene_time_at_change: self.time_at(event_time),
            };
        }
    }
}
