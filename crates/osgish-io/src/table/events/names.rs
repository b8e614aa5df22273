//! The words of an events file, for its reader and its writer alike.

use osgish_intersect::LocalUp;
use osgish_manip::{Buttons, EventKind, Key, PitchMode, ScrollDirection, Setting};

pub(super) type Names<T> = [(&'static str, T)];

/// Those that have nothing in the column `key`.
pub(super) const PLAIN_KINDS: &Names<EventKind> = &[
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

pub(super) const KEYS: &Names<Key> = &[
    ("space", Key::Char(' ')),
    ("up", Key::Up),
    ("down", Key::Down),
    ("left", Key::Left),
    ("right", Key::Right),
];

pub(super) const SCROLLS: &Names<ScrollDirection> =
    &[("up", ScrollDirection::Up), ("down", ScrollDirection::Down)];

pub(super) const MEASURES: &Names<fn(f64) -> Setting> = &[
    ("height", Setting::Height),
    ("radius", Setting::Radius),
    ("step", Setting::StepHeight),
    ("slope", Setting::SlopeDegrees),
    ("gravity", Setting::Gravity),
    ("max-speed", Setting::MaxSpeed),
];

pub(super) const MODES: &Names<Setting> = &[
    ("pitch keyboard", Setting::Pitch(PitchMode::Keyboard)),
    ("pitch absolute", Setting::Pitch(PitchMode::Absolute)),
    ("pitch incremental", Setting::Pitch(PitchMode::Incremental)),
    ("local-up z", Setting::LocalUp(LocalUp::Z)),
    ("local-up scene", Setting::LocalUp(LocalUp::Scene)),
];

pub(super) fn named<T: Clone>(names: &Names<T>, word: &[u8]) -> Option<T> {
    let found = (names.iter()).find(|it| word.eq_ignore_ascii_case(it.0.as_bytes()));
    found.map(|it| it.1.clone())
}

pub(super) fn name_of<T: PartialEq>(names: &Names<T>, value: &T) -> Option<String> {
    names.iter().find(|it| it.1 == *value).map(|it| it.0.into())
}
