use std::io;

use csv::ByteRecord;

use super::pieces::with_line_feeds;
use crate::error::{Fault, Result, quoted};
use crate::text::parsed;
use crate::{Place, ReadErrorKind, limits};

/// The columns of a kind of table, in their order when there is no header.
pub(super) struct Columns {
    pub(super) names: [&'static str; 6],
    /// The later ones may be left out.
    pub(super) required: usize,
}

/// Where one table has each column.
#[derive(Clone)]
pub(super) struct Layout {
    columns: &'static Columns,
    positions: [Option<usize>; 6],
    width: usize,
    /// Whether the first row, which may be a header, has gone by.
    is_settled: bool,
}

/// One row of data.
pub(super) struct Row {
    layout: Layout,
    record: ByteRecord,
    /// Within its piece of the text.
    place: Place,
}

/// What a piece of the text gave.
pub(super) struct Parsed<T> {
    pub(super) values: Vec<T>,
    /// How many line breaks it had, or what went wrong after those values.
    pub(super) breaks: Result<u64>,
}

impl Layout {
    pub(super) fn new(columns: &'static Columns) -> Self {
        Self {
            columns,
            positions: [0, 1, 2, 3, 4, 5].map(Some),
            width: 6,
            is_settled: false,
        }
    }

    pub(super) fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub(super) fn parse<T>(
        &mut self,
        piece: io::Result<Vec<u8>>,
        mut parse: impl FnMut(&Row) -> Result<T>,
    ) -> Parsed<T> {
        let mut row = Row {
            layout: self.clone(),
            record: ByteRecord::new(),
            place: Place::File,
        };
        let mut values = Vec::new();
        let read = || {
            // A piece starts at the end of the line before its first.
            let line = Place::Line(1 + u64::from(self.is_settled));
            let piece = piece.map_err(|error| line.fault(ReadErrorKind::Io(error)))?;
            let text = with_line_feeds(&piece);
            let mut builder = csv::ReaderBuilder::new();
            let mut reader = (builder.has_headers(false).flexible(true))
                .from_reader(io::Read::chain(&text[..], &b"\n"[..]));
            while let Some(filled_width) = row.advance(&mut reader)? {
                if std::mem::replace(&mut row.layout.is_settled, true)
                    || !row.take_header(filled_width)?
                {
                    row.check_width(filled_width)?;
                    values.push(parse(&row)?);
                }
            }
            Ok(reader.position().line() - 2)
        };
        let breaks = { read }();
        *self = row.layout;
        Parsed { values, breaks }
    }
}

impl Row {
    /// A cell without the spaces around it; empty if the row has none there.
    pub(super) fn text(&self, column: usize) -> &[u8] {
        self.layout.positions[column]
            .and_then(|at| self.record.get(at))
            .unwrap_or_default()
            .trim_ascii()
    }

    pub(super) fn number(&self, column: usize) -> Result<f64> {
        let number = parsed::<f64>(self.text(column)).filter(|n| n.abs() <= limits::TABLE_NUMBER);
        number.ok_or_else(|| self.expected(column, "a finite number within ±1e100"))
    }

    pub(super) fn expected(&self, column: usize, wanted: &str) -> Fault {
        let (name, found) = (self.layout.columns.names[column], quoted(self.text(column)));
        self.place
            .malformed(format!("column {name}: expected {wanted}, found {found}"))
    }

    /// Moves to the next row that is not blank, if there is one, and returns its filled width.
    fn advance(&mut self, reader: &mut csv::Reader<impl io::Read>) -> Result<Option<usize>> {
        loop {
            let has_row = reader.read_byte_record(&mut self.record);
            if !has_row.expect("bytes in memory are always rows of some width") {
                return Ok(None);
            }
            let after = reader.position().line();
            let text = self.record.as_slice();
            // A stray quote takes in the rows after it, which must not be lost in silence.
            if text.contains(&b'\n') {
                let breaks = text.iter().filter(|&&byte| byte == b'\n').count() as u64;
                let line = after.saturating_sub(breaks + u64::from(!text.ends_with(b"\n")));
                return Err(Place::Line(line).malformed("a quote is not closed on its line"));
            }
            self.place = Place::Line(after - 1);
            if let width @ 1.. = self.filled_width() {
                return Ok(Some(width));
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
    fn take_header(&mut self, filled_width: usize) -> Result<bool> {
        let (names, required) = (self.layout.columns.names, self.layout.columns.required);
        let cells = || self.record.iter().map(<[u8]>::trim_ascii);
        if cells().any(|cell| parsed::<f64>(cell).is_some()) {
            return Ok(false);
        }
        let is_named = |cell: &[u8], name: &str| cell.eq_ignore_ascii_case(name.as_bytes());
        let positions = names.map(|name| cells().position(|cell| is_named(cell, name)));
        if positions.iter().all(Option::is_none) {
            let is_word = |cell: &[u8]| cell.first().is_some_and(|c| !b"0123456789+-.".contains(c));
            return Ok(filled_width == names.len() && cells().take(names.len()).all(is_word));
        }
        for (column, name) in names.into_iter().enumerate() {
            let count = cells().filter(|cell| is_named(cell, name)).count();
            if count > 1 || (count == 0 && column < required) {
                return Err(self
                    .place
                    .malformed(format!("the header must have one column named {name}")));
            }
        }
        (self.layout.positions, self.layout.width) = (positions, self.record.len());
        Ok(true)
    }

    fn check_width(&self, filled_width: usize) -> Result<()> {
        if self.record.len() >= self.layout.columns.required && filled_width <= self.layout.width {
            return Ok(());
        }
        let (names, found) = (self.layout.columns.names.join(","), self.record.len());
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
        let width = self.layout.width;
        Err(self.place.malformed(format!(
            "expected {width} columns ({names}) between commas, found {found}{hint}"
        )))
    }
}
