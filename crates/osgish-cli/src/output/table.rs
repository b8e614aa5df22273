//! Rows of results: CSV for a pipe or a file, and a short aligned excerpt for a terminal.

use std::io::Write;
use std::mem;
use std::ops::Range;
use std::path::Path;

use osgish::Vector3;
use rayon::prelude::*;

use super::aligned::AlignedTable;
pub(crate) use super::aligned::Excerpt;
use crate::error::{CliError, Result};
use crate::output::Output;

/// Single rows of CSV are written out when there is this much, so a run that fails early prints nothing.
const MAX_BUFFERED_BYTES: usize = 1 << 16;

/// The rows of this many items are worth handing to another thread.
const ITEMS_PER_TASK: usize = 512;

/// So many tasks' text is held at once.
const TASKS_PER_THREAD: usize = 16;

/// The column that names a file for want of which a row may be wrong.
pub(crate) const MISSING_COLUMN: &str = "missing";

#[derive(Clone, Copy)]
pub(crate) enum Cell<'a> {
    Count(usize),
    Number(f64),
    Text(&'a str),
    /// A cell copied from the user's table, in that table's encoding. It may be a number.
    Copied(&'a [u8]),
    File(Option<&'a Path>),
    Empty,
}

impl Cell<'_> {
    pub(crate) fn xyz(vector: impl Into<Option<Vector3<f64>>>) -> [Self; 3] {
        let numbers = vector.into().map(<[f64; 3]>::from);
        numbers.map_or([Self::Empty; 3], |all| all.map(Self::Number))
    }
}

pub(crate) struct Table {
    rows: Rows,
    output: Output,
}

/// Rows that have yet to be written out.
pub(crate) struct Rows(Style);

enum Style {
    Csv(Box<csv::Writer<Vec<u8>>>),
    Aligned(AlignedTable),
}

impl Table {
    pub(crate) fn new<'a>(
        output: Output,
        header: impl Iterator<Item = &'a (impl AsRef<[u8]> + ?Sized + 'a)>,
        excerpt: Excerpt,
    ) -> Self {
        let header = header.map(AsRef::as_ref);
        let mut rows = Rows::csv();
        if output.is_terminal {
            rows.0 = Style::Aligned(AlignedTable::new(header, excerpt));
        } else {
            rows.push(header.map(Cell::Copied));
        }
        Self { rows, output }
    }

    /// Sets how many a terminal is shown.
    pub(crate) fn with_decimals(mut self, decimals: usize) -> Self {
        if let Style::Aligned(aligned) = &mut self.rows.0 {
            aligned.decimals = decimals;
        }
        self
    }

    pub(crate) fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<()> {
        self.rows.push(cells);
        match &self.rows.0 {
            Style::Csv(writer) if writer.get_ref().len() >= MAX_BUFFERED_BYTES => {
                self.write_out(Vec::new())
            }
            _ => Ok(()),
        }
    }

    /// Adds the rows of so many items, in order. `print` is given runs of them on all cores.
    pub(crate) fn rows(
        &mut self,
        count: usize,
        print: impl Fn(Range<usize>, &mut Rows) + Sync,
    ) -> Result<()> {
        if let Style::Aligned(_) = self.rows.0 {
            print(0..count, &mut self.rows);
            return Ok(());
        }
        let text = |&first: &usize| {
            let mut rows = Rows::csv();
            print(first..count.min(first + ITEMS_PER_TASK), &mut rows);
            rows.into_text("")
        };
        let firsts: Vec<_> = (0..count).step_by(ITEMS_PER_TASK).collect();
        let mut rounds = firsts.chunks(TASKS_PER_THREAD * rayon::current_num_threads());
        rounds.try_for_each(|firsts| self.write_out(firsts.par_iter().map(text).collect()))
    }

    /// Only a terminal is shown the summary.
    pub(crate) fn finish(self, summary: &str) -> Result<()> {
        self.output.finish_with(self.rows.into_text(summary))
    }

    /// Writes the CSV that is held, and then some more.
    fn write_out(&mut self, more: Vec<Vec<u8>>) -> Result<()> {
        let held = mem::replace(&mut self.rows, Rows::csv()).into_text("");
        let written = [held]
            .iter()
            .chain(&more)
            .try_for_each(|text| self.output.write_all(text));
        written.map_err(CliError::from_io(&self.output.name))
    }
}

impl Rows {
    pub(crate) fn push<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) {
        match &mut self.0 {
            Style::Csv(writer) => {
                write_row(writer, cells).expect("a table's rows are of one width")
            }
            Style::Aligned(aligned) => aligned.push(cells),
        }
    }

    fn csv() -> Self {
        Self(Style::Csv(Box::new(csv::Writer::from_writer(Vec::new()))))
    }

    fn into_text(self, summary: &str) -> Vec<u8> {
        match self.0 {
            Style::Csv(writer) => writer.into_inner().expect("memory takes any text"),
            Style::Aligned(aligned) => aligned.text(summary).into(),
        }
    }
}

fn write_row<'a>(
    writer: &mut csv::Writer<Vec<u8>>,
    cells: impl IntoIterator<Item = Cell<'a>>,
) -> csv::Result<()> {
    let mut whole = itoa::Buffer::new();
    let mut digits = zmij::Buffer::new();
    for cell in cells {
        match cell {
            Cell::Count(count) => writer.write_field(whole.format(count)),
            // Adding 0 clears a minus zero.
            Cell::Number(number) => writer.write_field(digits.format(number + 0.0)),
            Cell::Copied(text) if is_number(text) => writer.write_field(text),
            Cell::Copied(text) => write_text(writer, text),
            Cell::Text(text) => write_text(writer, text.as_bytes()),
            Cell::File(Some(file)) => write_text(writer, file.to_string_lossy().as_bytes()),
            Cell::File(None) | Cell::Empty => writer.write_field(""),
        }?;
    }
    writer.write_record(None::<&[u8]>)
}

fn write_text(writer: &mut csv::Writer<Vec<u8>>, text: &[u8]) -> csv::Result<()> {
    // A spreadsheet would run such a name as a formula.
    let start = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    if start.trim_start().starts_with(['=', '+', '-', '@']) {
        writer.write_field([b"'", text].concat())
    } else {
        writer.write_field(text)
    }
}

/// With either decimal mark.
fn is_number(text: &[u8]) -> bool {
    let text = str::from_utf8(text).unwrap_or_default();
    text.trim()
        .replace(',', ".")
        .parse()
        .is_ok_and(f64::is_finite)
}
