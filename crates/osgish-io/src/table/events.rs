use std::io::Read;
use std::path::PathBuf;

use osgish_manip::{Buttons, Event, EventKind, Input, Key, ScrollDirection};

use super::layout::{Columns, Further};
use super::rows::Row;
use super::stream::parse_in_turn;
use crate::ReadError;
use crate::error::Result;
use crate::text::parsed;

const COLUMNS: Columns = Columns {
    names: &["time", "event", "x", "y", "buttons", "key"],
    other_names: &[],
    required: 2,
    further: Further::Skipped,
};
const TIME: usize = 0;
const EVENT: usize = 1;
const POINTER: [usize; 2] = [2, 3];
const BUTTONS: usize = 4;
const KEY: usize = 5;

/// Reads rows of `time,event,x,y,buttons,key`, with or without a header, as they are asked for.
///
/// An empty `x`, `y` or `buttons` keeps its last value. Errors call the source `name`,
/// and the first one ends the rows.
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
    name: impl Into<PathBuf>,
) -> impl Iterator<Item = Result<Event, ReadError>> {
    let (mut input, mut pointer) = (Input::default(), [0.0; 2]);
    parse_in_turn(source, name.into(), &COLUMNS, move |row| {
        let (time, kind) = (row.number(TIME)?, kind(row)?);
        for (value, column) in pointer.iter_mut().zip(POINTER) {
            if !row.text(column).is_empty() {
                *value = row.number(column)?;
            }
        }
        input.set_pointer(pointer[0], pointer[1]);
        if !row.text(BUTTONS).is_empty() {
            input.set_buttons(buttons(row)?);
        }
        Ok(input.event(time, kind))
    })
}

fn kind(row: &Row) -> Result<EventKind> {
    const KINDS: &str = "frame, move, drag, push, release, scroll, keydown, keyup or resize";
    Ok(match &row.text(EVENT).to_ascii_lowercase()[..] {
        b"frame" => EventKind::Frame,
        b"move" => EventKind::Move,
        b"drag" => EventKind::Drag,
        b"push" => EventKind::Push,
        b"release" => EventKind::Release,
        b"resize" => EventKind::Resize,
        b"keydown" => EventKind::KeyDown(key(row)?),
        b"keyup" => EventKind::KeyUp(key(row)?),
        b"scroll" => EventKind::Scroll(match key(row) {
            Ok(Key::Up) => ScrollDirection::Up,
            Ok(Key::Down) => ScrollDirection::Down,
            _ => return Err(row.expected(KEY, "up or down")),
        }),
        _ => return Err(row.expected(EVENT, KINDS)),
    })
}

fn key(row: &Row) -> Result<Key> {
    let text = row.text(KEY);
    let key = match &text.to_ascii_lowercase()[..] {
        b"space" => Some(Key::Char(' ')),
        b"up" => Some(Key::Up),
        b"down" => Some(Key::Down),
        b"left" => Some(Key::Left),
        b"right" => Some(Key::Right),
        _ => parsed(text).map(Key::Char),
    };
    key.ok_or_else(|| row.expected(KEY, "one character, space, up, down, left or right"))
}

fn buttons(row: &Row) -> Result<Buttons> {
    let button = |letter: &u8| match letter.to_ascii_uppercase() {
        b'L' => Ok(Buttons::LEFT),
        b'M' => Ok(Buttons::MIDDLE),
        b'R' => Ok(Buttons::RIGHT),
        b'-' => Ok(Buttons::empty()),
        _ => Err(row.expected(BUTTONS, "any of L, M and R, or - for none")),
    };
    row.text(BUTTONS).iter().map(button).collect()
}
