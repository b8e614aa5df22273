use std::io;

use csv::ByteRecord;

use super::decimal::{self, Mark};
use super::headerless::is_error_value;
use super::layout::Layout;
use super::line::{filled_width, is_total, reader};
use super::quotes::{count_line_feeds, first_unclosed, with_line_feeds};
use crate::error::{ParseError, Result, quoted};
use crate::text::parse_token;
use crate::{Place, ReadErrorKind, limits};

/// One row of data.
pub(super) struct Row {
    layout: Layout,
    record: ByteRecord,
    /// Its first line, within its piece of the text.
    line: u64,
}

/// What a piece of the text gave.
pub(super) struct Parsed<T> {
    pub(super) values: Vec<T>,
    /// The lines of those among them that start with `Total`.
    pub(super) inner_totals: Vec<u64>,
    /// Its last row, if that starts with `Total`: the line, and what the row gives as data.
    pub(super) last_total: Option<(u64, Result<T>)>,
    /// How many line breaks it had, or what went wrong after those values.
    pub(super) breaks: Result<u64>,
}

impl<T> Parsed<T> {
    /// As if the piece had so many more lines at its start.
    pub(super) fn offset_by_lines(self, lines: u64) -> Self {
        let moved = |fault: ParseError| fault.offset_by_lines(lines);
        Self {
            values: self.values,
            inner_totals: self.inner_totals.iter().map(|line| line + lines).collect(),
            last_total: self
                .last_total
                .map(|(line, value)| (line + lines, value.map_err(moved))),
            breaks: self.breaks.map(|own| lines + own).map_err(moved),
        }
    }

    pub(super) fn has_rows(&self) -> bool {
        !self.values.is_empty() || self.last_total.is_some() || self.breaks.is_err()
    }

    /// Takes the last row of the piece before, which has turned out not to be the table's last.
    pub(super) fn put_total_first(&mut self, line: u64, value: Result<T>) {
        match value {
            Ok(value) => {
                self.values.insert(0, value);
                self.inner_totals.insert(0, line);
            }
            Err(fault) => {
                self.values.clear();
                self.inner_totals.clear();
                self.breaks = Err(fault);
            }
        }
    }
}

impl Layout {
    pub(super) fn parse<T>(
        &mut self,
        piece: io::Result<Vec<u8>>,
        parse: impl FnMut(&Row) -> Result<T>,
    ) -> Parsed<T> {
        let mut parsed = Parsed {
            values: Vec::new(),
            inner_totals: Vec::new(),
            last_total: None,
            breaks: Ok(0),
        };
        parsed.breaks = self.parse_into(&mut parsed, piece, parse);
        parsed
    }

    /// Returns the number of line breaks in the piece.
    fn parse_into<T>(
        &mut self,
        parsed: &mut Parsed<T>,
        piece: io::Result<Vec<u8>>,
        mut parse: impl FnMut(&Row) -> Result<T>,
    ) -> Result<u64> {
        // A piece starts at the end of the line before its first.
        let first_line = Place::Line(1 + u64::from(self.is_settled));
        let piece = piece.map_err(|error| first_line.error(ReadErrorKind::Io(error)))?;
        let mut text = with_line_feeds(&piece, self.separators());
        if !self.is_settled {
            text = self.settle(&text)?.into();
        }
        let unclosed = first_unclosed(&text, self.separator);
        let sound = &text[..unclosed.as_ref().map_or(text.len(), |row| row.start)];

        let mut reader = reader(io::Read::chain(sound, &b"\n"[..]), self.separator);
        let mut row = Row {
            layout: self.clone(),
            record: ByteRecord::new(),
            line: 0,
        };
        while let Some(filled_width) = row.advance(&mut reader) {
            if let Some((line, value)) = parsed.last_total.take() {
                parsed.values.push(value?);
                parsed.inner_totals.push(line);
            }
            let value = row.check_width(filled_width).and_then(|()| parse(&row));
            if is_total(&row.record) {
                parsed.last_total = Some((row.line, value));
            } else {
                parsed.values.push(value?);
            }
        }
        if let Some(row) = unclosed {
            let line = count_line_feeds(&text[..row.end]) as u64 + 1;
            return Err(Place::Line(line).malformed("a quote on this line is not closed"));
        }
        Ok(reader.position().line() - 2)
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

    /// Returns the bytes of each further cell.
    pub(super) fn further(&self) -> impl Iterator<Item = &[u8]> {
        let further = self.layout.further.iter();
        further.map(|&(at, _)| self.record.get(at).unwrap_or_default())
    }

    pub(super) fn number(&self, column: usize) -> Result<f64> {
        const FINITE: &str = "a finite number within ±1e100";
        let (text, mark) = (self.text(column), self.layout.mark);
        let is_valid = |number: &f64| number.abs() <= limits::MAX_TABLE_MAGNITUDE;
        if mark == Mark::Point
            && let Some(number) = parse_token(text).filter(is_valid)
        {
            return Ok(number);
        }
        let wanted = match decimal::number(text) {
            Some(number) if !is_valid(&number) => FINITE,
            Some(number) if !mark.finds_ambiguous(text) => return Ok(number),
            Some(_) => "a number whose mark cannot be one between thousands (drop it, or add a 0)",
            None if decimal::is_grouped(text) => "a number with no marks between its thousands",
            None if is_error_value(text) => "a number, and not a spreadsheet's error value",
            None => FINITE,
        };
        Err(self.expected(column, wanted))
    }

    pub(super) fn expected(&self, column: usize, wanted: &str) -> ParseError {
        let name = &self.layout.names[column];
        let found = quoted(self.text(column));
        Place::Line(self.line).malformed(format!("column {name}: expected {wanted}, found {found}"))
    }

    /// Moves to the next row that is not blank, if there is one, and returns its filled width.
    fn advance(&mut self, reader: &mut csv::Reader<impl io::Read>) -> Option<usize> {
        loop {
            let before = reader.position().line();
            let has_row = reader.read_byte_record(&mut self.record);
            if !has_row.expect("bytes in memory are always rows of some width") {
                return None;
            }
            self.line = reader.position().line() - 1;
            if self.line > before {
                self.line -= count_line_feeds(self.record.as_slice()) as u64;
            }
            if let width @ 1.. = filled_width(&self.record) {
                return Some(width);
            }
        }
    }

    fn check_width(&self, filled_width: usize) -> Result<()> {
        let Layout {
            columns,
            positions,
            names,
            width,
            ..
        } = &self.layout;
        let found = self.record.len();
        // A segment's last z may be empty, but a row that ends before it has been cut short.
        let least = if columns.has_two_points() {
            positions.iter().flatten().count()
        } else {
            names.len() - columns.optional.len()
        };
        if found >= least && filled_width <= *width {
            return Ok(());
        }
        let present = names.iter().zip(positions).filter(|(_, at)| at.is_some());
        let names: Vec<&str> = present.map(|(name, _)| name.as_str()).collect();
        let names = names.join(",");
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
        Err(Place::Line(self.line).malformed(format!(
            "expected {width} columns ({names}) between {between}, found {found}{hint}"
        )))
    }
}
