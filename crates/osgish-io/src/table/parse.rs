//! Parses one *chunk* of a CSV table (a run of whole rows) into values.
//!
//! A *total row* is a row whose first non-empty cell is `Total` or `Grand Total`. Spreadsheets
//! often add one. It is skipped if it is the table's last row, and is read as data otherwise. When
//! a chunk ends with a total row, the parser does not know whether more chunks follow. So it
//! returns that row separately, and `stream.rs` decides whether to skip it.

use std::io::{self, Read};

use super::cells::csv_reader;
use super::layout::Layout;
use super::quotes::{count_line_feeds, first_unclosed_row, normalize_line_endings};
use super::row::Row;
use super::spaces;
use crate::error::{ParseError, Result};
use crate::{Place, ReadErrorKind};

/// The result of parsing one chunk. Line numbers count from 1 at the start of the chunk, until
/// [`offset_by_lines`](Self::offset_by_lines) adds the lines of the earlier chunks.
pub(super) struct ParsedChunk<T> {
    pub(super) values: Vec<T>,
    /// The line numbers of the total rows that were read as data into `values`.
    pub(super) inner_total_lines: Vec<u64>,
    /// The chunk's last row, if that is a total row.
    pub(super) trailing_total: Option<TotalRow<T>>,
    /// The number of line breaks up to the chunk's end, or the error from the first invalid row.
    /// After an error, `values` holds the rows before the invalid one.
    pub(super) line_breaks: Result<u64>,
}

/// A total row that may be the table's last row.
pub(super) struct TotalRow<T> {
    pub(super) line: u64,
    /// The result of parsing the row as data.
    value: Result<T>,
}

impl<T> ParsedChunk<T> {
    /// Calls `parse_row` on each data row of a chunk, and stops at the first error.
    ///
    /// If `layout` has not been detected yet, it is first detected from this chunk.
    pub(super) fn parse(
        chunk: io::Result<Vec<u8>>,
        layout: &mut Layout,
        parse_row: impl FnMut(&Row) -> Result<T>,
    ) -> Self {
        let mut parsed = Self {
            values: Vec::new(),
            inner_total_lines: Vec::new(),
            trailing_total: None,
            line_breaks: Ok(0),
        };
        parsed.line_breaks = parsed.push_rows(chunk, layout, parse_row);
        parsed
    }

    /// Adds a chunk's rows to `self`, and returns the number of line breaks in the chunk.
    fn push_rows(
        &mut self,
        chunk: io::Result<Vec<u8>>,
        layout: &mut Layout,
        mut parse_row: impl FnMut(&Row) -> Result<T>,
    ) -> Result<u64> {
        // If the layout has already been detected, this is not the first chunk. Every later chunk
        // starts with a line break, which puts the first row on line 2 of the chunk.
        let first_line = Place::Line(1 + u64::from(layout.is_detected));
        let chunk = chunk.map_err(|error| first_line.error(ReadErrorKind::Io(error)))?;
        let mut text = normalize_line_endings(&chunk, layout.possible_delimiters());
        if !layout.is_detected {
            text = layout.detect(&text)?.into();
        } else if layout.is_space_separated {
            text = spaces::with_tabs(&text).into();
        }

        // Parse the rows, but stop at the first row with an unclosed quote. `Row::advance` needs a
        // line feed after every row, so one is appended.
        let unclosed_row = first_unclosed_row(&text, layout.delimiter);
        let valid_text = &text[..unclosed_row.as_ref().map_or(text.len(), |row| row.start)];
        let mut reader = csv_reader(valid_text.chain(&b"\n"[..]), layout.delimiter);
        let mut row = Row::new(layout.clone());
        while let Some(used_width) = row.advance(&mut reader) {
            if let Some(total) = self.trailing_total.take() {
                self.values.push(total.value?);
                self.inner_total_lines.push(total.line);
            }
            let value = row.check_width(used_width).and_then(|()| parse_row(&row));
            if row.is_total() {
                let line = row.line();
                self.trailing_total = Some(TotalRow { line, value });
            } else {
                self.values.push(value?);
            }
        }

        if let Some(unclosed_row) = unclosed_row {
            let line = count_line_feeds(&text[..unclosed_row.end]) as u64 + 1;
            return Err(Place::Line(line).malformed("a quote on this line is not closed"));
        }
        // Subtract 1 because the reader's line numbers start at 1, and 1 more for the appended line
        // feed.
        Ok(reader.position().line() - 2)
    }

    /// Adds `lines` to every line number, to account for the chunks before this one.
    pub(super) fn offset_by_lines(mut self, lines: u64) -> Self {
        let offset_error = |error: ParseError| error.offset_by_lines(lines);
        for line in &mut self.inner_total_lines {
            *line += lines;
        }
        self.trailing_total = self.trailing_total.map(|total| TotalRow {
            line: total.line + lines,
            value: total.value.map_err(offset_error),
        });
        self.line_breaks = self
            .line_breaks
            .map(|count| count + lines)
            .map_err(offset_error);
        self
    }

    /// Returns whether the chunk had any non-blank row, valid or not.
    pub(super) fn has_rows(&self) -> bool {
        !self.values.is_empty() || self.trailing_total.is_some() || self.line_breaks.is_err()
    }

    /// Inserts an earlier chunk's trailing total row as this chunk's first row of data. If the
    /// total row is not valid data, its error replaces this chunk's values.
    pub(super) fn prepend_total(&mut self, total: TotalRow<T>) {
        match total.value {
            Ok(value) => {
                self.values.insert(0, value);
                self.inner_total_lines.insert(0, total.line);
            }
            Err(error) => {
                self.values.clear();
                self.inner_total_lines.clear();
                self.line_breaks = Err(error);
            }
        }
    }
}
