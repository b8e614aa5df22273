//! Reads and writes recordings of input events, as CSV rows of `time,event,x,y,buttons,key`.

mod command;
mod names;
mod write;

use std::io::Read;
use std::path::Path;

use osgish_manip::{Buttons, Command, Event, EventKind, Input, Key};

use names::find_value;
pub use write::EventWriter;

use super::row::Row;
use super::schema::{ExtraColumns, Schema};
use super::stream::{TableRows, parse_sequential};
use crate::ReadError;
use crate::error::Result;
use crate::text::parse_token;

const EVENT_SCHEMA: Schema = Schema {
    names: &["time", "event", "x", "y", "buttons", "key"],
    optional: &[X_COLUMN, Y_COLUMN, BUTTONS_COLUMN, KEY_COLUMN],
    point_suffixes: &[],
    extra_columns: ExtraColumns::Skip,
};

const TIME_COLUMN: usize = 0;
const EVENT_COLUMN: usize = 1;
const X_COLUMN: usize = 2;
const Y_COLUMN: usize = 3;
const BUTTONS_COLUMN: usize = 4;
const KEY_COLUMN: usize = 5;

/// Reads input events from CSV rows of `time,event,x,y,buttons,key`. The header row is optional.
///
/// An empty `x`, `y` or `buttons` cell repeats the previous value. The events `place`, `profile`,
/// `manipulator`, `set`, `walk`, `pause` and `resume` are [commands](Command).
///
/// The table is read on demand, and the iterator ends after the first error. Errors and warnings
/// use `name` as the file's name.
///
/// ```
/// # use osgish_manip::{Buttons, EventKind};
/// let text = "0,push,0.5,0,L,\n0.1,frame,,,,\n";
/// let rows = osgish_io::read_events(text.as_bytes(), "lap.csv");
/// let events: Vec<_> = rows.collect::<Result<_, _>>()?;
/// assert_eq!(events[1].kind(), EventKind::Frame);
/// assert_eq!(events[1].buttons(), Buttons::LEFT);
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
pub fn read_events(
    source: impl Read,
    name: impl AsRef<Path>,
) -> TableRows<impl Iterator<Item = Result<Event, ReadError>>> {
    let mut parser = EventParser::default();
    parse_sequential(source, name.as_ref().into(), &EVENT_SCHEMA, move |row| {
        parser.parse_row(row)
    })
}

/// The values from earlier rows, which fill in the empty cells of later rows.
#[derive(Default)]
struct EventParser {
    input: Input,
    pointer: [f64; 2],
    /// The argument of the latest `walk` command.
    walk_velocity: [f64; 2],
}

impl EventParser {
    fn parse_row(&mut self, row: &Row) -> Result<Event> {
        let time = row.number(TIME_COLUMN)?;
        let event_name = row.text(EVENT_COLUMN).to_ascii_lowercase();

        // In a `walk` row, x and y are a velocity. In other rows they are the pointer's position.
        let xy = if event_name == b"walk" {
            &mut self.walk_velocity
        } else {
            &mut self.pointer
        };
        for (value, column) in xy.iter_mut().zip([X_COLUMN, Y_COLUMN]) {
            if !row.text(column).is_empty() {
                *value = row.number(column)?;
            }
        }
        self.input.set_pointer(self.pointer[0], self.pointer[1]);
        if !row.text(BUTTONS_COLUMN).is_empty() {
            self.input.set_buttons(parse_buttons(row)?);
        }

        let command = match &event_name[..] {
            b"place" => Command::Place(command::parse_placement(row)?),
            b"profile" => Command::Profile(command::parse_profile(row)?),
            b"manipulator" => Command::Manipulator(command::parse_manipulator(row)?),
            b"set" => Command::Set(command::parse_setting(row)?),
            b"walk" => Command::Walk(self.walk_velocity.into()),
            b"pause" => Command::Pause,
            b"resume" => Command::Resume,
            _ => return Ok(self.input.event(time, parse_kind(&event_name, row)?)),
        };
        Ok(self.input.command(time, command))
    }
}

/// Parses the kind of an event that is not a command. `event_name` must be in lower case.
fn parse_kind(event_name: &[u8], row: &Row) -> Result<EventKind> {
    const ALL_EVENTS: &str = "frame, move, drag, push, release, scroll, keydown, keyup, resize, \
        place, profile, manipulator, set, walk, pause or resume";
    match event_name {
        b"keydown" => parse_key(row).map(EventKind::KeyDown),
        b"keyup" => parse_key(row).map(EventKind::KeyUp),
        b"scroll" => find_value(names::SCROLL_DIRECTIONS, row.text(KEY_COLUMN))
            .map(EventKind::Scroll)
            .ok_or_else(|| row.cell_error(KEY_COLUMN, "up or down")),
        _ => find_value(names::KINDS_WITHOUT_KEY, event_name)
            .ok_or_else(|| row.cell_error(EVENT_COLUMN, ALL_EVENTS)),
    }
}

fn parse_key(row: &Row) -> Result<Key> {
    let text = row.text(KEY_COLUMN);
    find_value(names::KEYS, text)
        .or_else(|| parse_token(text).map(Key::Char))
        .ok_or_else(|| row.cell_error(KEY_COLUMN, "one character, space, up, down, left or right"))
}

fn parse_buttons(row: &Row) -> Result<Buttons> {
    let buttons: Option<Buttons> = row
        .text(BUTTONS_COLUMN)
        .chunks(1)
        .filter(|&letter| letter != b"-")
        .map(|letter| find_value(names::BUTTONS, letter))
        .collect();
    buttons.ok_or_else(|| row.cell_error(BUTTONS_COLUMN, "any of L, M and R, or - for none"))
}
