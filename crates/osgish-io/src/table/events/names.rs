//! Maps the names in a CSV table of input events to values, and values back to names. The reader
//! and the writer both use these lists.

use osgish_intersect::LocalUp;
use osgish_manip::{Buttons, EventKind, Key, PitchMode, ScrollDirection, Setting};

/// A list of names, each paired with the value that it stands for.
pub(super) type Names<T> = [(&'static str, T)];

/// The kinds of event whose `key` column is empty.
pub(super) const KINDS_WITHOUT_KEY: &Names<EventKind> = &[
    ("frame", EventKind::Frame),
    ("move", EventKind::Move),
    ("drag", EventKind::Drag),
    ("push", EventKind::Push),
    ("release", EventKind::Release),
    ("resize", EventKind::Resize),
];

pub(super) const BUTTONS: &Names<Buttons> = &[
    ("L", Buttons::LEFT),
    ("M", Buttons::MIDDLE),
    ("R", Buttons::RIGHT),
];

/// The keys that have a name. Any other key is written as its character.
pub(super) const KEYS: &Names<Key> = &[
    ("space", Key::Char(' ')),
    ("up", Key::Up),
    ("down", Key::Down),
    ("left", Key::Left),
    ("right", Key::Right),
];

pub(super) const SCROLL_DIRECTIONS: &Names<ScrollDirection> =
    &[("up", ScrollDirection::Up), ("down", ScrollDirection::Down)];

/// The settings that take a number, each with its constructor.
pub(super) const NUMERIC_SETTINGS: &Names<fn(f64) -> Setting> = &[
    ("height", Setting::Height),
    ("radius", Setting::Radius),
    ("step", Setting::StepHeight),
    ("slope", Setting::SlopeDegrees),
    ("gravity", Setting::Gravity),
    ("max-speed", Setting::MaxSpeed),
];

/// The settings that select a mode. Each entry is the setting's name, a space and the mode's name.
pub(super) const MODE_SETTINGS: &Names<Setting> = &[
    ("pitch keyboard", Setting::Pitch(PitchMode::Keyboard)),
    ("pitch absolute", Setting::Pitch(PitchMode::Absolute)),
    ("pitch incremental", Setting::Pitch(PitchMode::Incremental)),
    ("local-up z", Setting::LocalUp(LocalUp::Z)),
    ("local-up scene", Setting::LocalUp(LocalUp::Scene)),
];

/// Returns the value with this name, ignoring letter case.
pub(super) fn find_value<T: Clone>(names: &Names<T>, name: &[u8]) -> Option<T> {
    names
        .iter()
        .find(|(candidate, _)| name.eq_ignore_ascii_case(candidate.as_bytes()))
        .map(|(_, value)| value.clone())
}

/// Returns the name of a value.
pub(super) fn find_name<T: PartialEq>(names: &Names<T>, value: &T) -> Option<&'static str> {
    names
        .iter()
        .find(|(_, candidate)| candidate == value)
        .map(|&(name, _)| name)
}
