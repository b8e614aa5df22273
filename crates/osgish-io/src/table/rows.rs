use std::io;

use csv::ByteRecord;

use super::decimal::{self, Mark};
use super::layout::Layout;
use super::line::{filled_width, reader};
use super::pieces::with_line_feeds;
use crate::error::{Fault, Result, quoted};
use crate::text::{decoded, parsed};
use crate::{Place, ReadErrorKind, limits};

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

impl<T> Parsed<T> {
    /// As if the piece had so many more lines at its start.
    pub(super) fn after_lines(self, lines: u64) -> Self {
        let breaks = (self.breaks.map(|own| lines + own)).map_err(|fault| fault.after_lines(lines));
        Self { breaks, ..self }
    }
}

impl Layout {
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
            let mut text = with_line_feeds(&piece);
            if !row.layout.is_settled {
                text = row.layout.settle(&text)?.into();
            }
            let mut reader = reader(io::Read::chain(&text[..], &b"\n"[..]), row.layout.separator);
            while let Some(filled_width) = row.advance(&mut reader)? {
                row.check_width(filled_width)?;
                values.push(parse(&row)?);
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

    /// The further cells, each with a line feed after it.
    pub(super) fn further(&self) -> String {
        let cell =
            |(at, _): &(usize, _)| decoded(self.record.get(*at).unwrap_or_default()).0 + "\n";
        self.layout.further.iter().map(cell).collect()
    }

    pub(super) fn number(&self, column: usize) -> Result<f64> {
        const FINITE: &str = "a finite number within ±1e100";
        let (text, mark) = (self.text(column), self.layout.mark);
        let is_sound = |number: &f64| number.abs() <= limits::TABLE_NUMBER;
        if mark == Mark::Point
            && let Some(number) = parsed(text).filter(is_sound)
        {
            return Ok(number);
        }
        let wanted = match decimal::number(text) {
            Some(number) if !is_sound(&number) => FINITE,
            Some(number) if !mark.finds_ambiguous(text) => return Ok(number),
            Some(_) => "a number whose mark cannot be one between thousands (drop it, or add a 0)",
            None if decimal::is_grouped(text) => "a number with no marks between its thousands",
            None => FINITE,
        };
        Err(self.expected(column, wanted))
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
            if let width @ 1.. = filled_width(&self.record) {
                return Ok(Some(width));
            }
        }
    }

    fn check_width(&self, filled_width: usize) -> Result<()> {
        if self.record.len() >= self.layout.columns.required && filled_width <= self.layout.width {
            return Ok(());
        }
        let (names, found) = (self.layout.columns.names.join(","), self.record.len());
        let between = match self.layout.separator {
            b',' => "commas".into(),
            b';' => "semicolons".into(),
            b'\t' => "tabs".into(),
            other => quoted([other]),
        };
        let hint = match self.record.as_slice() {
            text if text.contains(&0) => "; the text is not UTF-8",
            [b'#' | b'A'..=u8::MAX, ..] if filled_width == 1 => {
                "; a title is passed over only above a header"
            }
            text if found == 1 && text.iter().any(|byte| b",;\t".contains(byte)) => {
                "; every row must have the same separator"
            }
            _ => "",
        };
        let width = self.layout.width;
        Err(self.place.malformed(format!(
            "expected {width} columns ({names}) between {between}, found {found}{hint}"
        )))
    }
}
