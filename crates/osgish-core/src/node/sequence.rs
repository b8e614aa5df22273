//! The sequence node, which shows its children one after another as a flip-book animation.
//!
//! A *pass* is one run through the children from [`Timing::first`] to [`Timing::last`], or one run
//! in the opposite direction. A *cycle* is the part of the animation that repeats: one pass when
//! looping, and two passes when swinging back and forth. A *step* is the part of a cycle that shows
//! one child. Steps are numbered from the start of the cycle.

use std::collections::VecDeque;

use nalgebra::Matrix4;

use super::behavior::insert_child_value;
use super::{NodeBehavior, SceneNode};
use crate::traversal::Traversal;

/// A group that shows one child at a time, like the frames of a film.
///
/// As in OSG, a new sequence shows no child until it has been [advanced](Self::advance). The
/// [`Update`](crate::Update) visitor advances every sequence in a scene.
///
/// Durations are stored by child index. Removing a child also removes its duration, so the other
/// children keep theirs.
///
/// ```
/// # use osgish_core::Sequence;
/// let mut blink = Sequence::new([0.9, 0.1]);
/// blink.advance(0.95, 2);
/// assert_eq!(blink.current(), Some(1));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sequence {
    durations: VecDeque<f64>,
    timing: Timing,
    playback: Playback,
    current: Option<usize>,
    /// `None` if the sequence is new or has been stopped, so that it will play from the beginning.
    position: Option<PlaybackPosition>,
}

/// The progress of playback. Time is measured from when the current child appeared, so that editing
/// the timing or the children does not make the animation jump.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct PlaybackPosition {
    /// The number of completed cycles.
    cycles: f64,
    /// Whether a swinging sequence is on its way back to the first child.
    is_returning: bool,
    /// The time for which the current child has been shown.
    seconds_shown: f64,
}

/// The order and speed of a [`Sequence`]. Start from the default and change its fields.
///
/// A *pass* shows each child from `first` to `last` once.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The index of the child that starts a pass. An index that is too large selects the node's
    /// final child. The default is 0.
    #[doc(alias = "setBegin", alias = "setInterval")]
    pub first: usize,
    /// The index of the child that ends a pass. An index that is too large selects the node's final
    /// child. The default is `usize::MAX`, so a pass ends at the final child. If `last` is less
    /// than `first`, the sequence runs backward.
    #[doc(alias = "setEnd")]
    pub last: usize,
    /// Whether the sequence restarts or reverses after each pass.
    pub loop_mode: LoopMode,
    /// The number of passes. The default, `None`, repeats for ever.
    #[doc(alias = "setNumRepeats")]
    pub passes: Option<u32>,
    /// The factor by which every duration is multiplied. The default is 1.
    #[doc(alias = "setSpeed", alias = "setDuration")]
    pub time_scale: f64,
    /// The duration in seconds of a child that has no duration of its own. The default is 1.
    #[doc(alias = "setDefaultTime")]
    pub default_duration: f64,
    /// Whether the sequence shows no child after it has stopped.
    #[doc(alias = "setClearOnStop")]
    pub clears_on_stop: bool,
}

/// The way in which a [`Sequence`] continues after each pass through its children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum LoopMode {
    /// The next pass runs in the same direction.
    #[default]
    Loop,
    /// The next pass runs in the opposite direction.
    Swing,
}

/// The playback state of a [`Sequence`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "SequenceMode")]
#[non_exhaustive]
pub enum Playback {
    /// The sequence advances with time.
    #[default]
    #[doc(alias = "START", alias = "RESUME")]
    Playing,
    /// The sequence does not advance. When played again, it resumes at the current position.
    Paused,
    /// The sequence does not advance. When played again, it restarts from the beginning.
    Stopped,
}

impl Sequence {
    /// Creates a sequence that is playing. `durations` gives the number of seconds for which each
    /// child is shown.
    #[doc(alias = "setTimeList")]
    pub fn new(durations: impl IntoIterator<Item = f64>) -> Self {
        Self {
            durations: durations.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Sets the order and speed.
    #[must_use]
    pub fn with_timing(self, timing: Timing) -> Self {
        Self { timing, ..self }
    }

    /// Returns the order and speed.
    pub fn timing(&self) -> &Timing {
        &self.timing
    }

    /// Changes the order and speed. Playback continues from the current child.
    #[doc(alias = "setSpeed", alias = "setInterval")]
    pub fn set_timing(&mut self, timing: Timing) {
        self.timing = timing;
    }

    /// Returns the number of seconds for which a child is shown, before [`Timing::time_scale`] is
    /// applied.
    #[doc(alias = "getTime")]
    pub fn duration(&self, child: usize) -> f64 {
        let own = self.durations.get(child).copied();
        own.unwrap_or(self.timing.default_duration)
    }

    /// Returns all the stored durations. There may be more or fewer durations than children.
    #[doc(alias = "getTimeList")]
    pub fn durations(&self) -> impl ExactSizeIterator<Item = f64> {
        self.durations.iter().copied()
    }

    /// Sets the number of seconds for which a child is shown.
    ///
    /// # Panics
    /// Panics if `child` is so large that a list of that many durations does not fit in memory.
    #[doc(alias = "setTime")]
    pub fn set_duration(&mut self, child: usize, seconds: f64) {
        if self.durations.len() <= child {
            let default = self.timing.default_duration;
            self.durations.resize(child + 1, default);
        }
        self.durations[child] = seconds;
    }

    /// Returns whether the sequence is playing, paused or stopped.
    #[doc(alias = "getMode")]
    pub fn playback(&self) -> Playback {
        self.playback
    }

    /// Plays, pauses or stops the sequence.
    #[doc(alias = "setMode")]
    pub fn set_playback(&mut self, playback: Playback) {
        self.playback = playback;
        if playback == Playback::Stopped {
            self.position = None;
            if self.timing.clears_on_stop {
                self.current = None;
            }
        }
    }

    /// Returns the index of the active child, or `None` if no child is shown.
    #[doc(alias = "getValue")]
    pub fn current(&self) -> Option<usize> {
        self.current
    }

    /// Jumps to the child at the given index. Playback continues from that child.
    #[doc(alias = "setValue")]
    pub fn set_current(&mut self, child: usize) {
        self.current = Some(child);
        self.position.get_or_insert_default().seconds_shown = 0.0;
    }

    /// Advances the sequence by `seconds`, unless it is paused or stopped. `children` is the node's
    /// number of children.
    ///
    /// The cost does not depend on `seconds`.
    pub fn advance(&mut self, seconds: f64, children: usize) {
        let Some(last_child) = children.checked_sub(1) else {
            return;
        };
        if self.playback != Playback::Playing || !seconds.is_finite() {
            return;
        }
        let cycle = Cycle {
            sequence: self,
            first: self.timing.first.min(last_child),
            last: self.timing.last.min(last_child),
        };

        // Find the new time within the cycle, and count the cycles that have been completed.
        let old = self.position.unwrap_or_default();
        let old_step = match (self.position, self.current) {
            (Some(_), Some(child)) => cycle.step_of(child, old.is_returning),
            _ => 0,
        };
        let period = cycle.start_time(cycle.step_count());
        let elapsed = cycle.start_time(old_step) + old.seconds_shown + seconds.max(0.0);
        let cycles = old.cycles + (elapsed / period).floor().max(0.0);
        let time = (elapsed % period).max(0.0);

        // Stop after the last pass.
        if let Some(end) = self.timing.passes.map(|passes| cycle.end_after(passes))
            && (cycles, time) >= (end.cycles, end.time)
        {
            self.current = Some(end.child);
            self.set_playback(Playback::Stopped);
            return;
        }

        let step = cycle.step_at(time);
        let position = PlaybackPosition {
            cycles,
            is_returning: step > cycle.last_step_of_pass(),
            seconds_shown: time - cycle.start_time(step),
        };
        self.current = Some(cycle.child_at(step));
        self.position = Some(position);
    }
}

/// The steps of one cycle of a sequence. `first` and `last` are indices of existing children.
struct Cycle<'a> {
    sequence: &'a Sequence,
    first: usize,
    last: usize,
}

/// The point at which a sequence with a limited number of passes stops.
struct PlaybackEnd {
    /// The number of completed cycles.
    cycles: f64,
    /// The time into the next cycle, in seconds.
    time: f64,
    /// The child that is shown last.
    child: usize,
}

impl Cycle<'_> {
    fn swings(&self) -> bool {
        self.sequence.timing.loop_mode == LoopMode::Swing
    }

    /// Returns the step that shows the child at index `self.last`.
    fn last_step_of_pass(&self) -> usize {
        self.first.abs_diff(self.last)
    }

    fn step_count(&self) -> usize {
        if self.swings() {
            // The children at the two ends of a swing are shown only once in each cycle.
            (2 * self.last_step_of_pass()).max(1)
        } else {
            self.last_step_of_pass() + 1
        }
    }

    /// Returns the index of the child that a step shows.
    fn child_at(&self, step: usize) -> usize {
        let offset = step.min(2 * self.last_step_of_pass() - step);
        if self.first <= self.last {
            self.first + offset
        } else {
            self.first - offset
        }
    }

    /// Returns the step that shows `child`. A child outside the pass is clamped to the nearer end.
    fn step_of(&self, child: usize, is_returning: bool) -> usize {
        let child = child.clamp(self.first.min(self.last), self.first.max(self.last));
        let offset = child.abs_diff(self.first);
        if self.swings() && is_returning {
            (2 * self.last_step_of_pass() - offset) % self.step_count()
        } else {
            offset
        }
    }

    /// Returns the length of a step in seconds.
    fn duration(&self, step: usize) -> f64 {
        let unscaled = self.sequence.duration(self.child_at(step));
        (unscaled * self.sequence.timing.time_scale).max(0.0)
    }

    /// Returns the time from the start of the cycle to the start of a step, in seconds.
    fn start_time(&self, step: usize) -> f64 {
        (0..step).map(|earlier| self.duration(earlier)).sum()
    }

    /// Returns the step that is showing `time` seconds into the cycle.
    fn step_at(&self, time: f64) -> usize {
        let mut end_time = 0.0;
        for step in 0..self.step_count() {
            end_time += self.duration(step);
            if time < end_time {
                return step;
            }
        }
        0
    }

    /// Returns the point at which the given number of passes is complete.
    fn end_after(&self, passes: u32) -> PlaybackEnd {
        let (cycles, time, child) = if passes == 0 {
            (0, 0.0, self.first)
        } else if !self.swings() {
            (passes, 0.0, self.last)
        } else if passes.is_multiple_of(2) {
            // A return pass ends by showing the child at index `first`. That child is shown in step
            // 0 of the next cycle, so the pass is complete when step 1 starts.
            (passes / 2, self.start_time(1), self.first)
        } else {
            let pass_duration = self.start_time(self.last_step_of_pass() + 1);
            (passes / 2, pass_duration, self.last)
        };
        PlaybackEnd {
            cycles: cycles.into(),
            time,
            child,
        }
    }
}

impl NodeBehavior for Sequence {
    #[inline(always)]
    fn selects_children(&self) -> bool {
        true
    }

    fn is_child_active(
        &self,
        _node: impl SceneNode,
        child: usize,
        _world: &Matrix4<f64>,
        _traversal: &Traversal,
    ) -> bool {
        self.current == Some(child)
    }

    /// A sequence's bounds cover all its children, whichever child is shown.
    #[inline(always)]
    fn settings_affect_bounds(&self) -> bool {
        false
    }

    fn has_per_child_values(&self) -> bool {
        true
    }

    fn child_inserted(&mut self, child: usize) {
        insert_child_value(&mut self.durations, child, self.timing.default_duration);
        if let Some(current) = &mut self.current
            && child <= *current
        {
            *current = current.saturating_add(1);
        }
    }

    fn child_removed(&mut self, child: usize) {
        self.durations.remove(child);
        if let Some(current) = &mut self.current
            && child < *current
        {
            *current -= 1;
        }
    }
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            first: 0,
            last: usize::MAX,
            loop_mode: LoopMode::Loop,
            passes: None,
            time_scale: 1.0,
            default_duration: 1.0,
            clears_on_stop: false,
        }
    }
}
