//! The map from a glTF animation's seconds to the keyframe time of a clip or a path.
//!
//! A glTF sampler runs once, forwards and at its own speed. Delays, speeds, loops and swings are
//! therefore unrolled into *passes*, within each of which the map is linear.

use osgish_core::{AnimationPathCallback, Clip, LoopMode};

/// The way in which keyframe time follows the seconds of an animation.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Timeline {
    /// The keyframe time at 0 seconds, before it is wrapped.
    origin: f64,
    /// The keyframe time that passes in one second.
    rate: f64,
    /// The keyframe time at which a forward pass starts.
    start: f64,
    /// The keyframe time that one pass covers.
    period: f64,
    loop_mode: Option<LoopMode>,
}

impl Timeline {
    pub(super) fn from_clip(clip: &Clip) -> Self {
        Self {
            origin: 0.0,
            rate: clip.speed(),
            start: 0.0,
            period: clip.duration(),
            loop_mode: clip.loop_mode(),
        }
        .or_still()
    }

    pub(super) fn from_path(callback: &AnimationPathCallback) -> Self {
        let mut times = callback.path.keys().map(|(time, _)| time);
        let start = times.next().unwrap_or(0.0);
        Self {
            origin: -callback.time_offset * callback.time_multiplier,
            rate: callback.time_multiplier,
            start,
            period: times.next_back().unwrap_or(start) - start,
            loop_mode: callback.path.loop_mode(),
        }
        .or_still()
    }

    /// Returns a timeline that stays at its start, if this one is empty or a file cannot hold it.
    fn or_still(self) -> Self {
        let is_finite = (self.origin + self.rate + self.period).is_finite();
        if is_finite && self.period > 0.0 && self.length() <= f32::MAX.into() {
            return self;
        }
        Self {
            start: self.start,
            ..Self::default()
        }
    }

    /// Returns whether the motion repeats.
    pub(super) fn repeats(&self) -> bool {
        self.loop_mode.is_some()
    }

    /// Returns the seconds after which the motion repeats or ends.
    pub(super) fn length(&self) -> f64 {
        let to_start = self.start - self.origin;
        match self.loop_mode {
            _ if self.rate == 0.0 => 0.0,
            Some(LoopMode::Swing) => 2.0 * self.period / self.rate.abs(),
            Some(_) => self.period / self.rate.abs(),
            None => f64::max(to_start / self.rate, (to_start + self.period) / self.rate).max(0.0),
        }
    }

    /// Returns the keyframe times at both ends of a span of seconds that lies within one pass.
    pub(super) fn keyframe_times(&self, seconds: [f64; 2]) -> [f64; 2] {
        let pass = self.pass_at(seconds[0].midpoint(seconds[1]));
        seconds.map(|time| {
            let elapsed = (self.elapsed_at(time) - pass * self.period).clamp(0.0, self.period);
            self.start + self.mirror(elapsed, pass)
        })
    }

    /// Returns the seconds between 0 and `length` at which a pass ends or a keyframe is reached, in
    /// no particular order.
    pub(super) fn break_times(&self, key_times: &[f64], length: f64) -> Vec<f64> {
        if self.length() == 0.0 {
            return Vec::new();
        }
        let offsets = key_times.iter().map(|time| time - self.start);
        let inner = offsets.filter(|&offset| 0.0 < offset && offset < self.period);
        let offsets: Vec<f64> = inner.chain([0.0, self.period]).collect();

        let first_pass = self.pass_at(0.0);
        // The keyframe time can overflow, so the count is also bounded in seconds. A swing has two
        // passes in its length.
        let max_count = (2.0 * length / self.length()).ceil() + 1.0;
        let pass_count = (self.pass_at(length) - first_pass).abs().min(max_count) as usize;
        let mut times = Vec::new();
        for index in 0..=pass_count {
            let pass = first_pass + (index as f64).copysign(self.rate);
            times.extend(offsets.iter().map(|&offset| {
                let elapsed = pass * self.period + self.mirror(offset, pass);
                (elapsed - self.elapsed_at(0.0)) / self.rate
            }));
        }
        times.retain(|&time| 0.0 < time && time < length);
        times
    }

    /// Returns the keyframe time since the start of pass 0.
    fn elapsed_at(&self, seconds: f64) -> f64 {
        self.origin - self.start + self.rate * seconds
    }

    fn pass_at(&self, seconds: f64) -> f64 {
        match self.loop_mode {
            Some(_) => (self.elapsed_at(seconds) / self.period).floor(),
            None => 0.0,
        }
    }

    /// Mirrors a time within a pass, if that pass is the way back of a swing.
    fn mirror(&self, offset: f64, pass: f64) -> f64 {
        if self.loop_mode == Some(LoopMode::Swing) && pass % 2.0 != 0.0 {
            self.period - offset
        } else {
            offset
        }
    }
}
