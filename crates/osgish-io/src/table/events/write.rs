//! Records input events as CSV rows.

use std::io::{self, Write};

use osgish_manip::{Buttons, Command, Event, EventKind, Key, Placement, Setting};

use super::EVENT_SCHEMA;
use super::names::{self, find_name};

/// A writer that records input events as CSV rows.
///
/// Numbers are written at full precision, so [`read_events`](crate::read_events) reads them back
/// exactly.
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
    /// Creates a writer and writes the header row. The writer buffers its output, so `sink` does
    /// not need to be buffered.
    ///
    /// # Errors
    /// Fails if writing to `sink` fails.
    pub fn new(sink: W) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(sink);
        writer.write_record(EVENT_SCHEMA.names)?;
        Ok(Self(writer))
    }

    /// Writes one event as a row.
    ///
    /// An event that is marked as [consumed](Event::is_consumed) is skipped, because manipulators
    /// ignore it. The exceptions are frames, resizes and commands, which are always written.
    ///
    /// # Errors
    /// Fails if writing to the sink fails, or if the format cannot represent the event. For
    /// example, the format has no name for the tab key.
    pub fn write(&mut self, event: &Event) -> io::Result<()> {
        let is_always_written = matches!(
            event.kind(),
            EventKind::Frame | EventKind::Resize | EventKind::Command
        );
        if event.is_consumed() && !is_always_written {
            return Ok(());
        }

        let Some((name, key)) = event_and_key_cells(event) else {
            let cause = format!("{:?} cannot be written as a row", event.kind());
            return Err(io::Error::other(cause));
        };
        let xy = match event.command() {
            Some(&Command::Walk(velocity)) => velocity,
            _ => event.pointer().coords,
        };
        let [time, x, y] = [event.time(), xy.x, xy.y].map(|number| format!("{number:?}"));
        let buttons = format_buttons(event.buttons());
        self.0
            .write_record([time, name.into(), x, y, buttons, key])?;
        Ok(())
    }

    /// Flushes the buffered rows, and returns the sink.
    ///
    /// # Errors
    /// Fails if writing to the sink fails.
    pub fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(|error| error.into_error())
    }
}

/// Returns the text of the `event` and `key` columns, or `None` if the format cannot represent the
/// event.
fn event_and_key_cells(event: &Event) -> Option<(&'static str, String)> {
    Some(match (event.kind(), event.command()) {
        (EventKind::KeyDown(key), _) => ("keydown", format_key(key)?),
        (EventKind::KeyUp(key), _) => ("keyup", format_key(key)?),
        (EventKind::Scroll(direction), _) => {
            let direction_name = find_name(names::SCROLL_DIRECTIONS, &direction)?;
            ("scroll", direction_name.into())
        }
        (_, Some(Command::Place(placement))) => ("place", format_placement(placement)),
        (_, Some(Command::Manipulator(kind))) => ("manipulator", kind.label().into()),
        (_, Some(Command::Profile(profile))) => ("profile", profile.label().into()),
        (_, Some(Command::Set(setting))) => ("set", format_setting(setting)?),
        (_, Some(Command::Walk(_))) => ("walk", String::new()),
        (_, Some(Command::Pause)) => ("pause", String::new()),
        (_, Some(Command::Resume)) => ("resume", String::new()),
        (kind, _) => (find_name(names::KINDS_WITHOUT_KEY, &kind)?, String::new()),
    })
}

/// Returns one letter for each pressed button, or `-` if no button is pressed.
fn format_buttons(pressed: Buttons) -> String {
    let letters: String = names::BUTTONS
        .iter()
        .filter(|&&(_, button)| pressed.contains(button))
        .map(|&(letter, _)| letter)
        .collect();
    if letters.is_empty() {
        "-".into()
    } else {
        letters
    }
}

fn format_key(key: Key) -> Option<String> {
    match key {
        Key::Char(character) if !character.is_ascii_whitespace() => Some(character.into()),
        _ => find_name(names::KEYS, &key).map(String::from),
    }
}

fn format_placement(placement: &Placement) -> String {
    let vectors = [
        placement.eye().coords,
        placement.center().coords,
        placement.up(),
    ];
    let numbers: Vec<String> = vectors
        .iter()
        .flatten()
        .map(|number| format!("{number:?}"))
        .collect();
    numbers.join(" ")
}

fn format_setting(setting: &Setting) -> Option<String> {
    match *setting {
        Setting::Height(value)
        | Setting::Radius(value)
        | Setting::StepHeight(value)
        | Setting::SlopeDegrees(value)
        | Setting::Gravity(value)
        | Setting::MaxSpeed(value) => {
            let (name, _) = names::NUMERIC_SETTINGS
                .iter()
                .find(|(_, make_setting)| make_setting(value) == *setting)?;
            Some(format!("{name} {value:?}"))
        }
        Setting::Mask(mask) => Some(format!("mask {:#x}", mask.bits())),
        _ => find_name(names::MODE_SETTINGS, setting).map(String::from),
    }
}
