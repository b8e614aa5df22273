//! The viewer's clock, which leaves out the time that a stalled frame takes.
//!
//! Manipulators and animations take one step for the time between two frames, however long it is.
//! Limiting that time here, before the events get their times, keeps a recording's replay exact.

/// The time that a frame may always take, and so the time that a stall counts as.
const MIN_STEP_LIMIT_SECONDS: f64 = 0.1;
/// The longest step. Below two frames a second, time passes more slowly than in the real world.
const MAX_STEP_LIMIT_SECONDS: f64 = 0.5;
/// The factor by which a step may exceed the previous one. A slow but steady frame rate thus
/// reaches real time within a few frames.
const MAX_STEP_GROWTH: f64 = 2.0;

/// A mapping from real time to the viewer's time. Both are in seconds since the window opened.
#[derive(Default)]
pub(crate) struct Clock {
    real_time_at_frame: f64,
    time_at_frame: f64,
    /// The time between the last two frames.
    last_step: f64,
}

impl Clock {
    /// Returns the time of an event that arrives before the next frame.
    pub(crate) fn time_at(&self, real_time: f64) -> f64 {
        let limit = (MAX_STEP_GROWTH * self.last_step)
            .clamp(MIN_STEP_LIMIT_SECONDS, MAX_STEP_LIMIT_SECONDS);
        self.time_at_frame + (real_time - self.real_time_at_frame).min(limit)
    }

    /// Notes that a frame starts.
    pub(crate) fn start_frame(&mut self, real_time: f64) {
        let time = self.time_at(real_time);
        *self = Self {
            real_time_at_frame: real_time,
            time_at_frame: time,
            last_step: time - self.time_at_frame,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the clock's steps for frames of the given lengths. Both are in milliseconds.
    fn steps<const N: usize>(frames: [u32; N]) -> [u32; N] {
        let mut clock = Clock::default();
        let mut real_time = 0.0;
        frames.map(|milliseconds| {
            real_time += f64::from(milliseconds) / 1000.0;
            clock.start_frame(real_time);
            (clock.last_step * 1000.0).round() as u32
        })
    }

    #[test]
    fn a_stall_counts_as_one_short_frame() {
        assert_eq!(steps([16, 5000, 16, 9000, 40]), [16, 100, 16, 100, 40]);
    }

    #[test]
    fn a_slow_frame_rate_reaches_real_time() {
        assert_eq!(steps([300, 300, 300, 9000]), [100, 200, 300, 500]);
    }
}
