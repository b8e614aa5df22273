//! Reads the cells of one data row as text or numbers, and builds the errors for invalid rows.

use std::io::Read;

use csv::{ByteRecord, Reader};

use super::cells::{is_error_value, is_total_row, used_width};
use super::decimal::{self, DecimalSeparator};
use super::layout::Layout;
use super::quotes::count_line_feeds;
use crate::Place;
use crate::error::{ParseError, Result, quoted};
use crate::limits::MAX_TABLE_MAGNITUDE;
use crate::text::parse_token;

/// The current data row in a chunk of a CSV table. One `Row` is reused for all the chunk's rows.
///
/// The columns have a standard order, such as `x,y,z`, although a table may list them in another.
/// Each `column` argument is an index into the standard order.
pub(super) struct Row {
    layout: Layout,
    record: ByteRecord,
    line: u64,
}

impl Row {
    /// Returns an empty row. Call [`advance`](Self::advance) to fill it.
    pub(super) fn new(layout: Layout) -> Self {
        Self {
            layout,
            record: ByteRecord::new(),
            line: 0,
        }
    }

    /// Reads the next non-blank row, and returns its number of cells, not counting empty cells at
    /// its end. Returns `None` at the end of the text. Every row, including the last, must end with
    /// a line feed.
    pub(super) fn advance(&mut self, reader: &mut Reader<impl Read>) -> Option<usize> {
        loop {
            let line_before = reader.position().line();
            let has_row = reader
                .read_byte_record(&mut self.record)
                .expect("a flexible CSV reader cannot fail on bytes in memory");
            if !has_row {
                return None;
            }

            // The reader is on the line after the row. Step back over any line breaks inside
            // quoted cells to find the row's first line.
            self.line = reader.position().line() - 1;
            if self.line > line_before {
                self.line -= count_line_feeds(self.record.as_slice()) as u64;
            }

            let width = used_width(&self.record);
            if width > 0 {
                return Some(width);
            }
        }
    }

    /// Returns the number of the row's first line, counted from 1 at the start of the chunk.
    pub(super) fn line(&self) -> u64 {
        self.line
    }

    #[inline]
    pub(super) fn is_total(&self) -> bool {
        is_total_row(&self.record)
    }

    /// Returns a column's cell without surrounding whitespace. A missing cell is returned as empty.
    pub(super) fn text(&self, column: usize) -> &[u8] {
        self.layout.cell_indices[column]
            .and_then(|index| self.record.get(index))
            .unwrap_or_default()
            .trim_ascii()
    }

    /// Returns the untrimmed cell of each extra column, such as a point's name.
    pub(super) fn extra_cells(&self) -> impl Iterator<Item = &[u8]> {
        self.layout
            .extra_columns
            .iter()
            .map(|column| self.record.get(column.cell_index).unwrap_or_default())
    }

    /// Parses a column's cell as a finite number.
    pub(super) fn number(&self, column: usize) -> Result<f64> {
        const FINITE_NUMBER: &str = "a finite number within ±1e100";
        let text = self.text(column);
        let separator = self.layout.decimal_separator;
        let is_in_range = |number: &f64| number.abs() <= MAX_TABLE_MAGNITUDE;

        // The common case needs no allocation.
        if separator == DecimalSeparator::Point
            && let Some(number) = parse_token(text).filter(is_in_range)
        {
            return Ok(number);
        }

        let expected = match decimal::parse(text) {
            Some(number) if !is_in_range(&number) => FINITE_NUMBER,
            Some(number) if !separator.is_ambiguous(text) => return Ok(number),
            Some(_) => "an unambiguous number (write 1234 for thousands, or 1.2340 for a decimal)",
            None if decimal::parses_without_separators(text) => {
                "a number with no thousands separators"
            }
            None if is_error_value(text) => "a number, and not a spreadsheet's error value",
            None => FINITE_NUMBER,
        };
        Err(self.cell_error(column, expected))
    }

    /// Returns the error for a cell that does not hold what was `expected`.
    pub(super) fn cell_error(&self, column: usize, expected: &str) -> ParseError {
        let name = &self.layout.names[column];
        let found = quoted(self.text(column));
        let cause = format!("column {name}: expected {expected}, found {found}");
        Place::Line(self.line).malformed(cause)
    }

    /// Fails if the row has too few cells, or has a non-empty cell beyond the table's width.
    pub(super) fn check_width(&self, used_width: usize) -> Result<()> {
        let layout = &self.layout;
        // In a row of two points (`x0,y0,z0,x1,y1,z1`), `z1` may be an empty cell. But if the cell
        // is missing altogether, the row has been truncated. Spaces cannot mark an empty cell, so
        // there a missing cell would shift the others.
        let min_cells = if layout.is_space_separated {
            layout.width
        } else if layout.schema.has_two_points() {
            layout.cell_indices.iter().flatten().count()
        } else {
            layout.names.len() - layout.schema.optional.len()
        };
        if self.record.len() < min_cells || used_width > layout.width {
            return Err(self.width_error(used_width));
        }
        Ok(())
    }

    /// Returns the error for a row with the wrong number of cells, with a hint at the likely cause.
    fn width_error(&self, used_width: usize) -> ParseError {
        let layout = &self.layout;
        let width = layout.width;
        let found = self.record.len();
        let names: Vec<&str> = layout
            .names
            .iter()
            .zip(&layout.cell_indices)
            .filter(|(_, index)| index.is_some())
            .map(|(name, _)| name.as_str())
            .collect();
        let names = names.join(",");
        let delimiters = match layout.delimiter {
            _ if layout.is_space_separated => "spaces".into(),
            b',' => "commas".into(),
            b';' => "semicolons".into(),
            b'\t' => "tabs".into(),
            other => quoted([other]),
        };
        let hint = match self.record.as_slice() {
            text if text.contains(&0) => "; the text is not UTF-8",
            [b'#' | b'A'..=u8::MAX, ..] if used_width == 1 => {
                "; a title is skipped only above a header"
            }
            text if found == 1 && text.iter().any(|byte| b",;\t".contains(byte)) => {
                "; every row must have the same delimiter"
            }
            _ => "",
        };
        Place::Line(self.line).malformed(format!(
            "expected {width} columns ({names}) separated by {delimiters}, found {found}{hint}"
        ))
    }
}
