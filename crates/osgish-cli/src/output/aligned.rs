//! A short table for a person to read.

use std::iter;

use super::table::Cell;
use osgish_core::internal::escape_control;
use unicode_width::UnicodeWidthStr;

/// The most rows that a terminal is shown.
const MAX_TERMINAL_ROWS: usize = 20;

/// Which rows a terminal is shown.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Excerpt {
    First,
    EvenlySpread,
}

pub(super) struct AlignedTable {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    excerpt: Excerpt,
    pub(super) decimals: usize,
    /// How many rows have come, and one in how many is kept.
    count: usize,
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
            decimals: 2,
            count: 0,
            stride: 1,
        }
    }

    pub(super) fn push<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) {
        if self.rows.len() == MAX_TERMINAL_ROWS
            && self.excerpt == Excerpt::EvenlySpread
            && self.count.is_multiple_of(self.stride)
        {
            self.rows = self.rows.drain(..).step_by(2).collect();
            self.stride *= 2;
        }
        if self.rows.len() < MAX_TERMINAL_ROWS && self.count.is_multiple_of(self.stride) {
            let text = |cell| match cell {
                Cell::Count(count) => count.to_string(),
                Cell::Number(number) => fixed(number, self.decimals),
                Cell::Text(text) => escape_control(text),
                Cell::Copied(text) => escape_control(&String::from_utf8_lossy(text)),
                Cell::File(Some(file)) => escape_control(&file.to_string_lossy()),
                Cell::File(None) | Cell::Empty => String::new(),
            };
            self.rows.push(cells.into_iter().map(text).collect());
        }
        self.count += 1;
    }

    pub(super) fn text(&self, summary: &str) -> String {
        let lines = || iter::once(&self.header).chain(&self.rows);
        let last = self.header.len() - 1;
        let width = |column: usize| lines().map(|line| line[column].width()).max().unwrap_or(0);
        let mut text = String::new();
        for line in lines() {
            for (column, cell) in line[..last].iter().enumerate() {
                text.extend(iter::repeat_n(" ", width(column) - cell.width()).chain([cell, " "]));
            }
            text += &format!(" {}\n", line[last]);
        }
        let shown = self.rows.len();
        let count = self.count;
        if shown < count {
            text +=
                &format!("({shown} of {count} rows; a pipe or -o FILE gets all of them, as CSV)\n");
        }
        text + summary + "\n"
    }
}

/// With no minus sign on what rounds to 0.
fn fixed(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    match text.strip_prefix('-') {
        Some(size) if size.parse() == Ok(0.0) => size.into(),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(excerpt: Excerpt) -> String {
        let mut table = AlignedTable::new("row,half,name".split(',').map(str::as_bytes), excerpt);
        for row in 0..100 {
            table.push([
                Cell::Count(row),
                Cell::Number(row as f64 / -2.0),
                Cell::Text("a\x1b[2J"),
            ]);
        }
        table.text("done")
    }

    #[test]
    fn a_terminal_gets_the_first_rows_aligned_and_harmless() {
        let text = shown(Excerpt::First);
        let lines: Vec<_> = text.lines().collect();
        assert_eq!(lines[..2], ["row  half  name", r"  0  0.00  a\u{1b}[2J"]);
        assert!(lines[20].starts_with(" 19 -9.50") && lines[21].starts_with("(20 of 100 rows"));
        assert_eq!(lines[22], "done");
    }

    #[test]
    fn a_chinese_character_is_two_columns_wide() {
        let header = ["名称", "z", "path"].into_iter().map(str::as_bytes);
        let mut table = AlignedTable::new(header, Excerpt::First);
        table.push([Cell::Text("长江大桥"), Cell::Count(1), Cell::Text("a")]);
        table.push([Cell::Text("bridge"), Cell::Count(2), Cell::Text("b")]);

        let text = table.text("done");
        let lines: Vec<&str> = text.lines().collect();
        assert_eq!(lines[0], "    名称 z  path");
        assert_eq!(lines[1], "长江大桥 1  a");
        assert_eq!(lines[2], "  bridge 2  b");
    }

    #[test]
    fn only_what_rounds_to_zero_loses_its_sign() {
        assert_eq!([2, 6].map(|it| fixed(-0.004, it)), ["0.00", "-0.004000"]);
    }

    #[test]
    fn a_spread_excerpt_covers_the_whole_run_at_even_steps() {
        let text = shown(Excerpt::EvenlySpread);
        let rows = text
            .lines()
            .filter_map(|line| line.split_whitespace().next()?.parse::<usize>().ok());
        assert!(rows.eq((0..100).step_by(8)));
    }
}
