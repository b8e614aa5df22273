use nalgebra::Matrix4;

use super::behavior::remove_child_value;
use super::{NodeBehavior, SceneNode};
use crate::traversal::Traversal;

/// A group that shows one child at a time, like the frames of a film.
///
/// As in OSG it shows none until it is first advanced while playing, which an [`Update`](crate::Update) does.
/// Durations go by the child's index, and follow it when an earlier child is removed.
///
/// ```
/// # use osgish_core::Sequence;
/// let mut blink = Sequence::new([0.9, 0.1]);
/// blink.advance(0.95, 2);
/// assert_eq!(blink.current(), Some(1));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sequence {
    durations: Vec<f64>,
    timing: Timing,
    playback: Playback,
    current: Option<usize>,
    /// `None` if it will play from the start.
    position: Option<PlaybackPosition>,
}

/// Counted from the current child, so that an edit makes no jump.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct PlaybackPosition {
    /// A round is one pass, or two if it swings.
    rounds: f64,
    is_returning: bool,
    seconds_shown: f64,
}

/// The order and pace of a [`Sequence`]. Change the fields of the default.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The child that a pass starts with, or the last child if there are fewer. At first 0.
    #[doc(alias = "setBegin", alias = "setInterval")]
    pub first: usize,
    /// The child that it ends with, likewise; before `first` to run backward. At first the last.
    #[doc(alias = "setEnd")]
    pub last: usize,
    /// What follows a pass.
    pub loop_mode: LoopMode,
    /// How many passes there are; at first `None`, for ever.
    #[doc(alias = "setNumRepeats")]
    pub passes: Option<u32>,
    /// What every duration is multiplied by; at first 1.
    #[doc(alias = "setSpeed", alias = "setDuration")]
    pub time_scale: f64,
    /// For a child that has none of its own; at first one second.
    #[doc(alias = "setDefaultTime")]
    pub default_duration: f64,
    /// Whether nothing is shown once it has stopped.
    #[doc(alias = "setClearOnStop")]
    pub clears_on_stop: bool,
}

/// What follows a pass of a [`Sequence`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LoopMode {
    /// The same again.
    #[default]
    Loop,
    /// A pass the other way.
    Swing,
}

/// Whether time moves a [`Sequence`] on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "SequenceMode")]
#[non_exhaustive]
pub enum Playback {
    /// It does.
    #[default]
    #[doc(alias = "START", alias = "RESUME")]
    Playing,
    /// Not for now; it will play on from where it is.
    Paused,
    /// No; it will play from the start.
    Stopped,
}

impl Sequence {
    /// A playing sequence, with seconds for its first children to come.
    #[doc(alias = "setTimeList")]
    pub fn new(durations: impl IntoIterator<Item = f64>) -> Self {
        Self {
            durations: durations.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Sets the order and pace.
    #[must_use]
    pub fn with_timing(self, timing: Timing) -> Self {
        Self { timing, ..self }
    }

    /// The order and pace.
    pub fn timing(&self) -> &Timing {
        &self.timing
    }

    /// Changes the order and pace from here on.
    #[doc(alias = "setSpeed", alias = "setInterval")]
    pub fn set_timing(&mut self, timing: Timing) {
        self.timing = timing;
    }

    /// How long a child is shown, before the time scale.
    #[doc(alias = "getTime")]
    pub fn duration(&self, child: usize) -> f64 {
        let own = self.durations.get(child).copied();
        own.unwrap_or(self.timing.default_duration)
    }

    /// Returns the durations given to [`new`](Self::new), less those of removed children.
    /// There may be more or fewer durations than children.
    #[doc(alias = "getTimeList")]
    pub fn durations(&self) -> impl ExactSizeIterator<Item = f64> {
        self.durations.iter().copied()
    }

    /// Whether it is playing.
    #[doc(alias = "getMode")]
    pub fn playback(&self) -> Playback {
        self.playback
    }

    /// Plays, pauses or stops it.
    #[doc(alias = "setMode")]
    pub fn set_playback(&mut self, playback: Playback) {
        self.playback = playback;
        if playback == Playback::Stopped {
            self.position = None;
            self.current = self.current.filter(|_| !self.timing.clears_on_stop);
        }
    }

    /// The index of the active child.
    #[doc(alias = "getValue")]
    pub fn current(&self) -> Option<usize> {
        self.current
    }

    /// Shows a child now. It plays on from there.
    #[doc(alias = "setValue")]
    pub fn set_current(&mut self, child: usize) {
        self.current = Some(child);
        self.position.get_or_insert_default().seconds_shown = 0.0;
    }

    /// Lets time pass, given how many children it has. The cost does not depend on the time.
    pub fn advance(&mut self, seconds: f64, children: usize) {
        let Some(last_child) = children.checked_sub(1) else {
            return;
        };
        let ends = [self.timing.first, self.timing.last].map(|end| end.min(last_child));
        if self.playback == Playback::Playing && seconds.is_finite() {
            self.play(seconds.max(0.0), ends);
        }
    }

    fn play(&mut self, seconds: f64, [first, last]: [usize; 2]) {
        let (steps, swings) = (
            first.abs_diff(last),
            self.timing.loop_mode == LoopMode::Swing,
        );
        // The children at the turns of a swing are shown once.
        let round_len = if swings {
            (2 * steps).max(1)
        } else {
            steps + 1
        };
        let child_at = |step: usize| {
            let offset = step.min(2 * steps - step);
            if first <= last {
                first + offset
            } else {
                first - offset
            }
        };
        let time_at = |step| (self.duration(child_at(step)) * self.timing.time_scale).max(0.0);
        let time_of = |len: usize| (0..len).map(time_at).sum::<f64>();
        let mut position = self.position.unwrap_or_default();
        let step = self.position.and(self.current).map_or(0, |child| {
            let offset = child
                .clamp(first.min(last), first.max(last))
                .abs_diff(first);
            let is_returning = swings && position.is_returning;
            if is_returning {
                (2 * steps - offset) % round_len
            } else {
                offset
            }
        });

        let (round, time) = (
            time_of(round_len),
            time_of(step) + position.seconds_shown + seconds,
        );
        position.rounds += (time / round).floor().max(0.0);
        let time = (time % round).max(0.0);
        let end = self.timing.passes.map(|passes| match (swings, passes % 2) {
            _ if passes == 0 => ((0.0, 0.0), first),
            (false, _) => ((passes.into(), 0.0), last),
            (true, 0) => (((passes / 2).into(), time_of(1)), first),
            (true, _) => (((passes / 2).into(), time_of(steps + 1)), last),
        });
        if let Some((_, child)) = end.filter(|&(end, _)| (position.rounds, time) >= end) {
            self.current = Some(child);
            return self.set_playback(Playback::Stopped);
        }
        let mut sum = 0.0;
        let step = (0..round_len).find(|&step| {
            sum += time_at(step);
            time < sum
        });
        let step = step.unwrap_or(0);
        (position.is_returning, position.seconds_shown) = (step > steps, time - time_of(step));
        (self.current, self.position) = (Some(child_at(step)), Some(position));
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

    fn child_removed(&mut self, child: usize) {
        remove_child_value(&mut self.durations, child);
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
