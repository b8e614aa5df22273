//! Formats an excerpt of a table in aligned columns, for display on a terminal.

use std::iter;

use osgish_core::internal::escape_control;
use unicode_width::UnicodeWidthStr;

use super::table::Cell;

/// The maximum number of rows in an excerpt, not counting the header.
const MAX_TERMINAL_ROWS: usize = 20;

/// The default number of digits after the decimal point.
const DEFAULT_DECIMALS: usize = 2;

/// The rows of a long table to show on a terminal.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Excerpt {
    /// The first rows.
    First,
    /// Rows at equal intervals over the whole table.
    EvenlySpread,
}

/// A table that keeps only an excerpt of the rows pushed to it.
pub(super) struct AlignedTable {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    excerpt: Excerpt,
    /// The number of digits after the decimal point.
    pub(super) decimals: usize,
    /// The number of rows pushed so far, including those that were not kept.
    total_rows: usize,
    /// A row is kept only if its index is a multiple of this.
    stride: usize,
}

impl AlignedTable {
    pub(super) fn new<'a>(header: impl Iterator<Item = &'a [u8]>, excerpt: Excerpt) -> Self {
        let header = header
            .map(|name| escape_control(&String::from_utf8_lossy(name)))
            .collect();
        Self {
            header,
            rows: Vec::new(),
            excerpt,
            decimals: DEFAULT_DECIMALS,
            total_rows: 0,
            stride: 1,
        }
    }

    /// Counts a row, and keeps it if it belongs in the excerpt.
    pub(super) fn push<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) {
        // The final number of rows is unknown. So whenever an evenly spread excerpt would overflow,
        // drop every other row and double the stride.
        if self.rows.len() == MAX_TERMINAL_ROWS
            && self.excerpt == Excerpt::EvenlySpread
            && self.total_rows.is_multiple_of(self.stride)
        {
            self.rows = self.rows.drain(..).step_by(2).collect();
            self.stride *= 2;
        }

        if self.rows.len() < MAX_TERMINAL_ROWS && self.total_rows.is_multiple_of(self.stride) {
            let row = cells
                .into_iter()
                .map(|cell| format_cell(cell, self.decimals))
                .collect();
            self.rows.push(row);
        }
        self.total_rows += 1;
    }

    /// Returns the header and the kept rows as text, followed by `summary`.
    ///
    /// Every column but the last is right-aligned.
    pub(super) fn to_text(&self, summary: &str) -> String {
        let lines = || iter::once(&self.header).chain(&self.rows);
        let last_column = self.header.len() - 1;
        let widths: Vec<usize> = (0..last_column)
            .map(|column| lines().map(|line| line[column].width()).max().unwrap_or(0))
            .collect();

        let mut text = String::new();
        for line in lines() {
            for (cell, width) in line.iter().zip(&widths) {
                let padding = " ".repeat(width - cell.width());
                text += &format!("{padding}{cell} ");
            }
            text += &format!(" {}\n", line[last_column]);
        }

        let shown = self.rows.len();
        let total = self.total_rows;
        if shown < total {
            text += &format!(
                "({shown} of {total} rows; use a pipe or -o FILE to get all of them as CSV)\n"
            );
        }
        text + summary + "\n"
    }
}

/// Formats a cell. Control characters are escaped, so that a name cannot send terminal commands.
fn format_cell(cell: Cell<'_>, decimals: usize) -> String {
    match cell {
        Cell::Count(count) => count.to_string(),
        Cell::Number(number) => format_fixed(number, decimals),
        Cell::Text(text) => escape_control(text),
        Cell::Copied(text) => escape_control(&String::from_utf8_lossy(text)),
        Cell::File(Some(file)) => escape_control(&file.to_string_lossy()),
        Cell::File(None) | Cell::Empty => String::new(),
    }
}

/// Formats a number in fixed-point notation. A number that rounds to zero has no minus sign.
fn format_fixed(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    match text.strip_prefix('-') {
        Some(magnitude) if magnitude.parse() == Ok(0.0) => magnitude.into(),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the text of a table of 100 rows, whose names contain a terminal escape sequence.
    fn long_table_text(excerpt: Excerpt) -> String {
        let mut table = AlignedTable::new("row,half,name".split(',').map(str::as_bytes), excerpt);
        for row in 0..100 {
            table.push([
                Cell::Count(row),
                Cell::Number(row as f64 / -2.0),
                Cell::Text("a\x1b[2J"),
            ]);
        }
        table.to_text("done")
    }

    #[test]
    fn the_first_rows_are_aligned_and_their_control_characters_are_escaped() {
        let text = long_table_text(Excerpt::First);
        let lines: Vec<_> = text.lines().collect();
        assert_eq!(lines[..2], ["row  half  name", r"  0  0.00  a\u{1b}[2J"]);
        assert!(lines[20].starts_with(" 19 -9.50"));
        assert!(lines[21].starts_with("(20 of 100 rows"));
        assert_eq!(lines[22], "done");
    }

    #[test]
    fn a_chinese_character_is_two_columns_wide() {
        let header = ["名称", "z", "path"].into_iter().map(str::as_bytes);
        let mut table = AlignedTable::new(header, Excerpt::First);
        table.push([Cell::Text("长江大桥"), Cell::Count(1), Cell::Text("a")]);
        table.push([Cell::Text("bridge"), Cell::Count(2), Cell::Text("b")]);

        let text = table.to_text("done");
        let lines: Vec<&str> = text.lines().collect();
        assert_eq!(lines[0], "    名称 z  path");
        assert_eq!(lines[1], "长江大桥 1  a");
        assert_eq!(lines[2], "  bridge 2  b");
    }

    #[test]
    fn a_number_loses_its_minus_sign_only_if_it_rounds_to_zero() {
        assert_eq!(format_fixed(-0.004, 2), "0.00");
        assert_eq!(format_fixed(-0.004, 6), "-0.004000");
    }

    #[test]
    fn an_evenly_spread_excerpt_covers_the_whole_table() {
        let text = long_table_text(Excerpt::EvenlySpread);
        let rows = text
            .lines()
            .filter_map(|line| line.split_whitespace().next()?.parse::<usize>().ok());
        assert!(rows.eq((0..100).step_by(8)));
    }
}
