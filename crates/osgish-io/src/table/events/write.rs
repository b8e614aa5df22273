use std::io::{self, Write};

use osgish_manip::{Command, Event, EventKind, Key, Setting};

use super::COLUMNS;
use super::names::{BUTTONS, KEYS, MEASURES, MODES, PLAIN_KINDS, SCROLLS, name_of};

/// Writes events as rows that [`read_events`](crate::read_events) gives back, to the last digit.
///
/// ```
/// # use osgish_manip::{EventKind, Input};
/// let mut recording = osgish_io::EventWriter::new(Vec::new())?;
/// recording.write(&Input::default().event(0.5, EventKind::Frame))?;
/// assert_eq!(recording.finish()?, b"time,event,x,y,buttons,key\n0.5,frame,0.0,0.0,-,\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
#[doc(alias = "RecordCameraPathHandler")]
pub struct EventWriter<W: Write>(csv::Writer<W>);

impl<W: Write> EventWriter<W> {
    /// Starts with the header. It keeps a buffer of its own.
    ///
    /// # Errors
    /// If `sink` fails.
    pub fn new(sink: W) -> io::Result<Self> {
        let mut rows = csv::Writer::from_writer(sink);
        rows.write_record(COLUMNS.names)?;
        Ok(Self(rows))
    }

    /// Adds a row, unless the event is one that manipulators ignore because it was consumed.
    ///
    /// # Errors
    /// If the sink fails, or a row cannot say it, as with the tab key.
    pub fn write(&mut self, event: &Event) -> io::Result<()> {
        use EventKind::{Command as Told, Frame, Resize};
        if event.is_consumed() && !matches!(event.kind(), Frame | Resize | Told) {
            return Ok(());
        }
        let refusal = || io::Error::other(format!("no row can say {:?}", event.kind()));
        let (name, key) = words(event).ok_or_else(refusal)?;
        let place = match event.command() {
            Some(&Command::Walk(wish)) => wish,
            _ => event.pointer().coords,
        };
        let held = BUTTONS.iter().filter(|it| event.buttons().contains(it.1));
        let held = Some(String::from_iter(held.map(|it| it.0))).filter(|it| !it.is_empty());
        let [time, x, y] = [event.time(), place.x, place.y].map(|number| format!("{number:?}"));
        Ok((self.0).write_record([time, name, x, y, held.unwrap_or("-".into()), key])?)
    }

    /// Writes out what is left, and gives the sink back.
    ///
    /// # Errors
    /// If the sink fails.
    pub fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(|error| error.into_error())
    }
}

/// The columns `event` and `key`.
fn words(event: &Event) -> Option<(String, String)> {
    let (name, key) = match (event.kind(), event.command()) {
        (EventKind::KeyDown(key), _) => ("keydown", key_name(key)?),
        (EventKind::KeyUp(key), _) => ("keyup", key_name(key)?),
        (EventKind::Scroll(direction), _) => ("scroll", name_of(SCROLLS, &direction)?),
        (_, Some(Command::Place(at))) => {
            let numbers = [at.eye().coords, at.center().coords, at.up()];
            let numbers = numbers.iter().flatten().map(|it| format!("{it:?}"));
            ("place", Vec::from_iter(numbers).join(" "))
        }
        (_, Some(Command::Manipulator(kind))) => ("manipulator", kind.label().into()),
        (_, Some(Command::Profile(profile))) => ("profile", profile.label().into()),
        (_, Some(Command::Set(it))) => ("set", setting(it)?),
        (_, Some(Command::Walk(_))) => ("walk", String::new()),
        (kind, _) => return Some((name_of(PLAIN_KINDS, &kind)?, String::new())),
    };
    Some((name.into(), key))
}

fn key_name(key: Key) -> Option<String> {
    match key {
        Key::Char(character) if !character.is_ascii_whitespace() => Some(character.into()),
        _ => name_of(KEYS, &key),
    }
}

fn setting(setting: &Setting) -> Option<String> {
    use Setting::{Gravity, Height, Mask, MaxSpeed, Radius, SlopeDegrees, StepHeight};
    match *setting {
        Height(it) | Radius(it) | StepHeight(it) | SlopeDegrees(it) | Gravity(it)
        | MaxSpeed(it) => {
            let (name, _) = MEASURES.iter().find(|measure| measure.1(it) == *setting)?;
            Some(format!("{name} {it:?}"))
        }
        Mask(mask) => Some(format!("mask {:#x}", mask.bits())),
        _ => name_of(MODES, setting),
    }
}
