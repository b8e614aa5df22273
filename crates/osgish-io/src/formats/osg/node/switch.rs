//! Switches, multi-switches and sequences.

use osgish_core::{LoopMode, Playback, Sequence, Switch, Timing};

use super::Children;
use crate::error::Result;
use crate::formats::osg::field::{FLAG, Field, Part, field, optional};
use crate::formats::osg::layout::EnumTable;
use crate::formats::osg::reader::Reader;
use crate::formats::osg::stream::Bracket::{Block, Braces};
use crate::formats::osg::stream::Scalar::{F32, F64, I32};
use crate::formats::osg::stream::Symbol;

const DEFAULT: Field = field("NewChildDefaultValue", |r, d| {
    r.stream.boolean().map(|on| d.node.switch.default = on)
});

pub(crate) const SWITCH: Part = &[
    DEFAULT,
    field("ValueList", |r, d| {
        r.list(Braces, |r| r.stream.boolean())
            .map(|set| d.node.switch.sets = vec![set])
    }),
];

pub(crate) const MULTI_SWITCH: Part = &[
    DEFAULT,
    field("ActiveSwitchSet", |r, d| {
        r.unsigned().map(|set| d.node.switch.active_set = set)
    }),
    optional("Values", |r, d| {
        let set = |r: &mut Reader<'_>| {
            r.stream.keyword("SwitchSet")?;
            r.list(Block, |r| r.stream.boolean())
        };
        r.list(Block, set).map(|sets| d.node.switch.sets = sets)
    }),
    optional("ValueNames", |r, _| {
        r.warn("the names of a multi-switch's sets are skipped");
        r.list(Block, |r| r.string()).map(drop)
    })
    .since(200),
];

pub(crate) const SEQUENCE_MODES: &EnumTable<Playback> = &[
    ("START", 0, Playback::Playing),
    ("STOP", 1, Playback::Stopped),
    ("PAUSE", 2, Playback::Paused),
    ("RESUME", 3, Playback::Playing),
];

pub(crate) const LOOP_MODES: &EnumTable<LoopMode> =
    &[("LOOP", 0, LoopMode::Loop), ("SWING", 1, LoopMode::Swing)];

pub(crate) const SEQUENCE: Part = &[
    field("TimeList", |r, d| {
        r.list(Braces, |r| r.stream.number(F64))
            .map(|list| d.node.switch.durations = list)
    }),
    field("LoopMode", |r, d| {
        r.setting(LOOP_MODES, |mode| d.node.switch.timing.loop_mode = mode)
    }),
    field("Begin", |r, d| {
        child_or_last(r).map(|child| d.node.switch.timing.first = child)
    }),
    field("End", |r, d| {
        child_or_last(r).map(|child| d.node.switch.timing.last = child)
    }),
    field("Speed", |r, d| {
        r.stream
            .number(F32)
            .map(|speed| d.node.switch.speed = speed)
    }),
    field("NumRepeats", |r, d| {
        unless_negative(r).map(|count| d.node.switch.timing.passes = count)
    }),
    field("DefaultTime", |r, d| {
        r.stream
            .number(F64)
            .map(|seconds| d.node.switch.timing.default_duration = seconds)
    }),
    field("LastFrameTime", |r, _| {
        if r.stream.number(F64)? > 0.0 {
            r.warn("the extra time for a sequence's last child is skipped");
        }
        Ok(())
    }),
    field("Mode", |r, d| {
        r.setting(SEQUENCE_MODES, |mode| d.node.switch.playback = mode)
    }),
    field("Sync", FLAG),
    field("ClearOnStop", |r, d| {
        r.stream
            .boolean()
            .map(|on| d.node.switch.timing.clears_on_stop = on)
    }),
];

/// Of a switch or a multi-switch in `.osg`.
pub(crate) const LEGACY: Part = &[
    field("ValueList", |r, d| {
        r.list(Block, |r| r.stream.boolean())
            .map(|set| d.node.switch.sets.push(set))
    }),
    field("value", |r, d| {
        d.node.switch.only = match r.stream.symbol()? {
            Symbol::Value(-1) | Symbol::Name(b"ALL_CHILDREN_ON") => None,
            Symbol::Value(child) => Some(child as usize),
            Symbol::Name(_) => Some(usize::MAX),
        };
        Ok(())
    }),
];

fn unless_negative(reader: &mut Reader<'_>) -> Result<Option<u32>> {
    Ok((reader.stream.number(I32)? as i32).try_into().ok())
}

fn child_or_last(reader: &mut Reader<'_>) -> Result<usize> {
    Ok(unless_negative(reader)?.map_or(usize::MAX, |child| child as usize))
}

pub(super) struct SwitchDraft {
    default: bool,
    sets: Vec<Vec<bool>>,
    /// The one child that is on, in the earliest files.
    only: Option<usize>,
    active_set: u32,
    durations: Vec<f64>,
    timing: Timing,
    speed: f64,
    playback: Playback,
}

impl Default for SwitchDraft {
    fn default() -> Self {
        Self {
            default: true,
            sets: Vec::new(),
            only: None,
            active_set: 0,
            durations: Vec::new(),
            timing: Timing::default(),
            speed: 0.0,
            playback: Playback::Stopped,
        }
    }
}

impl SwitchDraft {
    pub(super) fn switch(&self, children: &Children) -> Switch {
        // The children were added, and so turned on, before the default was read.
        let mut flags = self.sets.concat();
        let rest = flags.len()..children.0.len();
        flags.extend(rest.map(|child| self.only.is_none_or(|only| only == child)));
        Switch::new(children.kept(&flags)).with_default_value(self.default)
    }

    pub(super) fn multi_switch(&self, children: &Children) -> Switch {
        let mut switch = Switch::from_sets(self.sets.iter().map(|set| children.kept(set)));
        switch.set_active_set(self.active_set as usize);
        switch.with_default_value(self.default)
    }

    pub(super) fn sequence(&self, children: &Children) -> Sequence {
        let mut timing = self.timing.clone();
        // At a speed that was never set, OSG shows each child for one frame.
        if self.speed != 0.0 {
            timing.time_scale = self.speed.abs();
        }
        if self.speed < 0.0 {
            (timing.first, timing.last) = (timing.last, timing.first);
        }
        let mut sequence = Sequence::new(children.kept(&self.durations)).with_timing(timing);
        sequence.set_playback(self.playback);
        sequence
    }
}
