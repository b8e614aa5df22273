use std::io::{self, Read};
use std::path::PathBuf;
use std::{iter, mem};

use csv::ByteRecord;

use super::lines::PlainLines;
use crate::error::{Fault, Result, quoted};
use crate::format::{parsed, without_byte_order_mark};
use crate::{Place, ReadError, ReadErrorKind, limits};

/// The columns of a kind of table, in their order when there is no header.
pub(super) struct Columns {
    pub(super) names: [&'static str; 6],
    /// The later ones may be left out.
    pub(super) required: usize,
}

/// One row of data, and where its table has each column.
pub(super) struct Row {
    columns: &'static Columns,
    record: ByteRecord,
    place: Place,
    positions: [Option<usize>; 6],
    width: usize,
}

/// What `parse` makes of each row of data, up to and including the first error.
pub(super) fn parse_rows<T>(
    source: impl Read,
    name: PathBuf,
    columns: &'static Columns,
    mut parse: impl FnMut(&Row) -> Result<T>,
) -> impl Iterator<Item = Result<T, ReadError>> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(PlainLines::new(source));
    let positions = [0, 1, 2, 3, 4, 5].map(Some);
    let mut row = Row {
        columns,
        record: ByteRecord::new(),
        place: Place::File,
        positions,
        width: 6,
    };
    let mut is_first = true;
    let mut next = move || {
        while row.advance(&mut reader)? {
            if !(mem::take(&mut is_first) && row.take_header()?) {
                row.check_width()?;
                return parse(&row).map(Some);
            }
        }
        Ok(None)
    };
    let mut has_failed = false;
    iter::from_fn(move || {
        let item = if has_failed { None } else { next().transpose() }?;
        has_failed = item.is_err();
        Some(item.map_err(|fault: Fault| fault.in_file(&name)))
    })
}

impl Row {
    /// A cell without the spaces around it; empty if the row has none there.
    pub(super) fn text(&self, column: usize) -> &[u8] {
        self.positions[column]
            .and_then(|at| self.record.get(at))
            .unwrap_or_default()
            .trim_ascii()
    }

    pub(super) fn number(&self, column: usize) -> Result<f64> {
        let number = parsed::<f64>(self.text(column)).filter(|n| n.abs() <= limits::TABLE_NUMBER);
        number.ok_or_else(|| self.expected(column, "a finite number within ±1e100"))
    }

    pub(super) fn expected(&self, column: usize, wanted: &str) -> Fault {
        let (name, found) = (self.columns.names[column], quoted(self.text(column)));
        self.place
            .malformed(format!("column {name}: expected {wanted}, found {found}"))
    }

    /// Moves to the next row that is not blank, if there is one.
    fn advance(&mut self, reader: &mut csv::Reader<impl Read>) -> Result<bool> {
        loop {
            let has_row = reader.read_byte_record(&mut self.record).map_err(|error| {
                match error.into_kind() {
                    csv::ErrorKind::Io(error) => error,
                    _ => io::Error::other("the CSV reader failed"),
                }
            });
            let after = reader.position().line();
            if !has_row.map_err(|error| Place::Line(after).fault(ReadErrorKind::Io(error)))? {
                return Ok(false);
            }
            let text = self.record.as_slice();
            without_byte_order_mark(text)?;
            // A stray quote takes in the rows after it, which must not be lost in silence.
            if text.contains(&b'\n') {
                let breaks = text.iter().filter(|&&byte| byte == b'\n').count() as u64;
                let line = after.saturating_sub(breaks + u64::from(!text.ends_with(b"\n")));
                return Err(Place::Line(line).malformed("a quote is not closed on its line"));
            }
            self.place = Place::Line(after - 1);
            if self.filled_width() > 0 {
                return Ok(true);
            }
        }
    }

    /// Up to the last cell that has something in it.
    fn filled_width(&self) -> usize {
        let empty_tail = self
            .record
            .iter()
            .rev()
            .take_while(|cell| cell.trim_ascii().is_empty());
        self.record.len() - empty_tail.count()
    }

    /// Whether this is a header. One that has our names may have them in any order, among others.
    fn take_header(&mut self) -> Result<bool> {
        let (names, required) = (self.columns.names, self.columns.required);
        let cells = || self.record.iter().map(<[u8]>::trim_ascii);
        if cells().any(|cell| parsed::<f64>(cell).is_some()) {
            return Ok(false);
        }
        let is_named = |cell: &[u8], name: &str| cell.eq_ignore_ascii_case(name.as_bytes());
        let positions = names.map(|name| cells().position(|cell| is_named(cell, name)));
        if positions.iter().all(Option::is_none) {
            let is_word = |cell: &[u8]| cell.first().is_some_and(|c| !b"0123456789+-.".contains(c));
            return Ok(self.filled_width() == names.len() && cells().take(names.len()).all(is_word));
        }
        for (column, name) in names.into_iter().enumerate() {
            let count = cells().filter(|cell| is_named(cell, name)).count();
            if count > 1 || (count == 0 && column < required) {
                return Err(self
                    .place
                    .malformed(format!("the header must have one column named {name}")));
            }
        }
        (self.positions, self.width) = (positions, self.record.len());
        Ok(true)
    }

    fn check_width(&self) -> Result<()> {
        if self.record.len() >= self.columns.required && self.filled_width() <= self.width {
            return Ok(());
        }
        let (names, found) = (self.columns.names.join(","), self.record.len());
        let hint = match self
            .record
            .as_slice()
            .iter()
            .find(|byte| b";\t\0".contains(byte))
        {
            Some(b';') => "; semicolons do not separate columns",
            Some(b'\t') => "; tabs do not separate columns",
            Some(_) => "; the text is not UTF-8",
            None => "",
        };
        let width = self.width;
        Err(self.place.malformed(format!(
            "expected {width} columns ({names}) between commas, found {found}{hint}"
        )))
    }
}
