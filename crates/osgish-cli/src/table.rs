//! Rows of results: CSV for a pipe or a file, and a short aligned excerpt for a terminal.

use std::path::{Path, PathBuf};
use std::{io, iter};

use crate::failure::{Failure, Result};
use crate::output::Output;
use crate::terminal::printable;

/// The most rows that a terminal is shown.
const SHOWN_ROWS: usize = 20;

#[derive(Clone, Copy)]
pub(crate) enum Cell<'a> {
    Count(usize),
    Number(f64),
    Text(&'a str),
    Empty,
}

/// Which rows a terminal is shown.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Excerpt {
    First,
    EvenlySpread,
}

pub(crate) enum Table {
    Csv(Box<csv::Writer<Output>>, PathBuf),
    Aligned(Aligned, Output),
}

impl Table {
    /// `header` has the columns' names between commas.
    pub(crate) fn create(path: &Path, header: &str, excerpt: Excerpt) -> Result<Self> {
        let output = Output::create(path)?;
        if output.is_terminal {
            return Ok(Self::Aligned(Aligned::new(header, excerpt), output));
        }
        let name = output.name.clone();
        let writer = csv::WriterBuilder::new()
            .buffer_capacity(1 << 16)
            .from_writer(output);
        let mut table = Self::Csv(Box::new(writer), name);
        table.row(header.split(',').map(Cell::Text))?;
        Ok(table)
    }

    pub(crate) fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<()> {
        match self {
            Self::Csv(writer, name) => write_row(writer, cells).map_err(|error| {
                Failure::of(name)(match error.into_kind() {
                    csv::ErrorKind::Io(error) => error,
                    _ => io::Error::other("a row does not fit its table"),
                })
            }),
            Self::Aligned(aligned, _) => {
                aligned.push(cells);
                Ok(())
            }
        }
    }

    /// Only a terminal is shown the summary.
    pub(crate) fn finish(self, summary: &str) -> Result<()> {
        match self {
            Self::Csv(writer, name) => writer
                .into_inner()
                .map_err(|error| Failure::of(&name)(error.into_error()))?
                .finish(),
            Self::Aligned(aligned, output) => output.finish_with(&aligned.text(summary)),
        }
    }
}

fn write_row<'a>(
    writer: &mut csv::Writer<Output>,
    cells: impl IntoIterator<Item = Cell<'a>>,
) -> csv::Result<()> {
    let mut digits = zmij::Buffer::new();
    for cell in cells {
        match cell {
            Cell::Count(count) => writer.write_field(count.to_string()),
            // Adding 0 clears a minus zero.
            Cell::Number(number) => writer.write_field(digits.format(number + 0.0)),
            // A spreadsheet would run such a name as a formula.
            Cell::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
                writer.write_field(format!("'{text}"))
            }
            Cell::Text(text) => writer.write_field(text),
            Cell::Empty => writer.write_field(""),
        }?;
    }
    writer.write_record(None::<&[u8]>)
}

pub(crate) struct Aligned {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    excerpt: Excerpt,
    /// How many rows have come, and one in how many is kept.
    count: usize,
    stride: usize,
}

impl Aligned {
    fn new(header: &str, excerpt: Excerpt) -> Self {
        let header = header.split(',').map(String::from).collect();
        Self {
            header,
            rows: Vec::new(),
            excerpt,
            count: 0,
            stride: 1,
        }
    }

    fn push<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) {
        if self.rows.len() == SHOWN_ROWS
            && self.excerpt == Excerpt::EvenlySpread
            && self.count.is_multiple_of(self.stride)
        {
            self.rows = self.rows.drain(..).step_by(2).collect();
            self.stride *= 2;
        }
        if self.rows.len() < SHOWN_ROWS && self.count.is_multiple_of(self.stride) {
            let text = |cell| match cell {
                Cell::Count(count) => count.to_string(),
                Cell::Number(number) => format!("{number:.2}").replace("-0.00", "0.00"),
                Cell::Text(text) => printable(text),
                Cell::Empty => String::new(),
            };
            self.rows.push(cells.into_iter().map(text).collect());
        }
        self.count += 1;
    }

    fn text(&self, summary: &str) -> String {
        let lines = || iter::once(&self.header).chain(&self.rows);
        let last = self.header.len() - 1;
        let width = |column: usize| lines().map(|line| line[column].len()).max().unwrap_or(0);
        let mut text = String::new();
        for line in lines() {
            for (column, cell) in line[..last].iter().enumerate() {
                text += &format!("{cell:>0$} ", width(column));
            }
            text += &format!(" {}\n", line[last]);
        }
        let (shown, count) = (self.rows.len(), self.count);
        if shown < count {
            text +=
                &format!("({shown} of {count} rows; a pipe or -o FILE gets all of them, as CSV)\n");
        }
        text + summary + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(excerpt: Excerpt) -> String {
        let mut table = Aligned::new("row,half,name", excerpt);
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
    fn a_spread_excerpt_covers_the_whole_run_at_even_steps() {
        let text = shown(Excerpt::EvenlySpread);
        let rows = text
            .lines()
            .filter_map(|line| line.split_whitespace().next()?.parse::<usize>().ok());
        assert!(rows.eq((0..100).step_by(8)));
    }
}
