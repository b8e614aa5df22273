//! Builds `osg::Sequence`.

use std::mem;

use osgish_core::{LoopMode, Playback, Sequence, Timing};

use super::ChildList;
use crate::formats::osg::objects::EnumTable;

/// `osg::Sequence::SequenceMode`.
pub(crate) const SEQUENCE_MODES: &EnumTable<Playback> = &[
    ("START", 0, Playback::Playing),
    ("STOP", 1, Playback::Stopped),
    ("PAUSE", 2, Playback::Paused),
    // OSG resumes only a paused sequence, and one that is being read is stopped.
    ("RESUME", 3, Playback::Stopped),
];

/// `osg::Sequence::LoopMode`.
pub(crate) const LOOP_MODES: &EnumTable<LoopMode> =
    &[("LOOP", 0, LoopMode::Loop), ("SWING", 1, LoopMode::Swing)];

/// The fields of a `Sequence`.
pub(crate) struct SequenceBuilder {
    /// The time for which each child is shown, in seconds.
    pub(crate) durations: Vec<f64>,
    pub(crate) timing: Timing,
    /// OSG's "speed", which is really a factor on the durations. A negative value plays the
    /// sequence backwards, and 0 means that the file sets no speed.
    pub(crate) speed: f64,
    pub(crate) playback: Playback,
}

impl Default for SequenceBuilder {
    fn default() -> Self {
        Self {
            durations: Vec::new(),
            timing: Timing::default(),
            speed: 0.0,
            playback: Playback::Stopped,
        }
    }
}

impl SequenceBuilder {
    pub(super) fn build(&self, children: &ChildList) -> Sequence {
        let mut timing = self.timing.clone();
        // If the file sets no speed, OSG shows each child for only one frame. osgish deliberately
        // uses the unscaled durations instead.
        if self.speed != 0.0 {
            timing.time_scale = self.speed.abs();
        }
        if self.speed < 0.0 {
            mem::swap(&mut timing.first, &mut timing.last);
        }

        let mut sequence =
            Sequence::new(children.without_skipped(&self.durations)).with_timing(timing);
        sequence.set_playback(self.playback);
        sequence
    }
}
