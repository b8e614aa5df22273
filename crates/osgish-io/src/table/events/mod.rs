//! Input as a table. `command.rs` reads the viewer's own rows, and `write.rs` records.

mod command;
mod names;
mod write;

use std::io::Read;
use std::path::Path;

use osgish_manip::{Buttons, Command, Event, EventKind, Input, Key};

use names::named;
pub use write::EventWriter;

use super::columns::{Columns, Further};
use super::rows::Row;
use super::stream::{TableRows, parse_in_turn};
use crate::ReadError;
use crate::error::Result;
use crate::text::parse_token;

const COLUMNS: Columns = Columns {
    names: &["time", "event", "x", "y", "buttons", "key"],
    optional: &[2, 3, 4, 5],
    suffixes: &[],
    further: Further::Skipped,
};
const TIME: usize = 0;
const EVENT: usize = 1;
const POINTER: [usize; 2] = [2, 3];
const BUTTONS: usize = 4;
const KEY: usize = 5;

/// Reads rows of `time,event,x,y,buttons,key`, with or without a header, as they are asked for.
///
/// An empty `x`, `y` or `buttons` keeps its last value. The events `place`, `profile`,
/// `manipulator`, `set` and `walk` are [commands](Command). Errors call the source `name`, and the
/// first one ends the rows.
///
/// ```
/// # use osgish_manip::{Buttons, EventKind};
/// let text = "0,push,0.5,0,L,\n0.1,frame,,,,\n";
/// let events: Vec<_> = osgish_io::read_events(text.as_bytes(), "lap.csv").collect::<Result<_, _>>()?;
/// assert_eq!((events[1].kind(), events[1].buttons()), (EventKind::Frame, Buttons::LEFT));
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
pub fn read_events(
    source: impl Read,
    name: impl AsRef<Path>,
) -> TableRows<impl Iterator<Item = Result<Event, ReadError>>> {
    let (mut input, mut pointer, mut wish) = (Input::default(), [0.0; 2], [0.0; 2]);
    parse_in_turn(source, name.as_ref().into(), &COLUMNS, move |row| {
        let (time, name) = (row.number(TIME)?, row.text(EVENT).to_ascii_lowercase());
        let place = if name == b"walk" {
            &mut wish
        } else {
            &mut pointer
        };
        for (value, column) in place.iter_mut().zip(POINTER) {
            if !row.text(column).is_empty() {
                *value = row.number(column)?;
            }
        }
        input.set_pointer(pointer[0], pointer[1]);
        if !row.text(BUTTONS).is_empty() {
            input.set_buttons(buttons(row)?);
        }
        let command = match &name[..] {
            b"place" => Command::Place(command::placement(row)?),
            b"profile" => Command::Profile(command::profile(row)?),
            b"manipulator" => Command::Manipulator(command::manipulator(row)?),
            b"set" => Command::Set(command::setting(row)?),
            b"walk" => Command::Walk(wish.into()),
            _ => return Ok(input.event(time, kind(&name, row)?)),
        };
        Ok(input.command(time, command))
    })
}

fn kind(name: &[u8], row: &Row) -> Result<EventKind> {
    const KINDS: &str = "frame, move, drag, push, release, scroll, keydown, keyup, resize, \
        place, profile, manipulator, set or walk";
    match name {
        b"keydown" => key(row).map(EventKind::KeyDown),
        b"keyup" => key(row).map(EventKind::KeyUp),
        b"scroll" => (named(names::SCROLLS, row.text(KEY)).map(EventKind::Scroll))
            .ok_or_else(|| row.expected(KEY, "up or down")),
        _ => named(names::PLAIN_KINDS, name).ok_or_else(|| row.expected(EVENT, KINDS)),
    }
}

fn key(row: &Row) -> Result<Key> {
    let text = row.text(KEY);
    let key = named(names::KEYS, text).or_else(|| parse_token(text).map(Key::Char));
    key.ok_or_else(|| row.expected(KEY, "one character, space, up, down, left or right"))
}

fn buttons(row: &Row) -> Result<Buttons> {
    let letters = row.text(BUTTONS).chunks(1).filter(|&letter| letter != b"-");
    let buttons: Option<_> = letters.map(|it| named(names::BUTTONS, it)).collect();
    buttons.ok_or_else(|| row.expected(BUTTONS, "any of L, M and R, or - for none"))
}
