//! Writes a table of results: as CSV to a pipe or a file, or as an aligned excerpt to a terminal.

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

/// The amount of CSV that [`Table::write_row`] buffers before writing. If the command fails before
/// the buffer is full, none of the table is printed.
const MAX_BUFFERED_BYTES: usize = 1 << 16;

/// The number of items that one parallel task formats in [`Table::write_rows`]. A smaller task
/// would not be worth sending to another thread.
const ITEMS_PER_TASK: usize = 512;

/// The number of tasks per thread in one batch of [`Table::write_rows`]. Each batch's text is
/// written out before the next batch starts, which limits memory use.
const TASKS_PER_THREAD: usize = 16;

/// The heading of the column for missing files. Each cell names a file that was not loaded, and
/// that could have changed the row's result.
pub(crate) const MISSING_COLUMN: &str = "missing";

/// One value in a row of results.
#[derive(Clone, Copy)]
pub(crate) enum Cell<'a> {
    Count(usize),
    Number(f64),
    Text(&'a str),
    /// A cell copied from the input table, in that table's encoding. It may be a number.
    Copied(&'a [u8]),
    /// A file's path, or an empty cell for `None`.
    File(Option<&'a Path>),
    Empty,
}

impl Cell<'_> {
    /// Returns a cell for each component of a vector, or three empty cells for `None`.
    pub(crate) fn xyz(vector: impl Into<Option<Vector3<f64>>>) -> [Self; 3] {
        match vector.into() {
            Some(vector) => [vector.x, vector.y, vector.z].map(Self::Number),
            None => [Self::Empty; 3],
        }
    }
}

/// A table of results that is being written to an [`Output`].
pub(crate) struct Table {
    buffer: RowBuffer,
    output: Output,
    /// The text buffers of the parallel tasks. They are reused, because freeing them would return
    /// their pages to the system, and every block of rows would fault those pages in again.
    task_texts: Vec<Vec<u8>>,
}

impl Table {
    /// Starts a table with the given column names. `excerpt` chooses which part of the table a
    /// terminal shows.
    pub(crate) fn new<'a>(
        output: Output,
        header: impl Iterator<Item = &'a (impl AsRef<[u8]> + ?Sized + 'a)>,
        excerpt: Excerpt,
    ) -> Self {
        let header = header.map(AsRef::as_ref);
        let buffer = if output.is_terminal {
            RowBuffer(Style::Aligned(AlignedTable::new(header, excerpt)))
        } else {
            let mut buffer = RowBuffer::new_csv(Vec::new());
            buffer.push(header.map(Cell::Copied));
            buffer
        };
        Self {
            buffer,
            output,
            task_texts: Vec::new(),
        }
    }

    /// Sets the number of decimal places shown on a terminal. CSV always has full precision.
    pub(crate) fn with_decimals(mut self, decimals: usize) -> Self {
        if let Style::Aligned(aligned) = &mut self.buffer.0 {
            aligned.decimals = decimals;
        }
        self
    }

    pub(crate) fn write_row<'a>(
        &mut self,
        cells: impl IntoIterator<Item = Cell<'a>>,
    ) -> Result<()> {
        self.buffer.push(cells);
        match &self.buffer.0 {
            Style::Csv(writer) if writer.get_ref().len() >= MAX_BUFFERED_BYTES => self.flush_csv(),
            _ => Ok(()),
        }
    }

    /// Writes the rows for the items `0..item_count`, in order. An item may have many rows or none.
    ///
    /// `format_items` must push the rows for the given range of items. For CSV, the ranges are
    /// formatted in parallel.
    pub(crate) fn write_rows(
        &mut self,
        item_count: usize,
        format_items: impl Fn(Range<usize>, &mut RowBuffer) + Sync,
    ) -> Result<()> {
        if let Style::Aligned(_) = self.buffer.0 {
            format_items(0..item_count, &mut self.buffer);
            return Ok(());
        }

        let run_task = |(&start, text): (&usize, &mut Vec<u8>)| {
            text.clear();
            let mut buffer = RowBuffer::new_csv(mem::take(text));
            format_items(start..item_count.min(start + ITEMS_PER_TASK), &mut buffer);
            *text = buffer.into_text("");
        };
        let mut texts = mem::take(&mut self.task_texts);
        texts.resize(TASKS_PER_THREAD * rayon::current_num_threads(), Vec::new());
        let task_starts: Vec<usize> = (0..item_count).step_by(ITEMS_PER_TASK).collect();
        for starts in task_starts.chunks(texts.len()) {
            starts.par_iter().zip(&mut texts).for_each(run_task);
            self.flush_csv()?;
            for text in &texts[..starts.len()] {
                self.write_text(text)?;
            }
        }
        self.task_texts = texts;
        Ok(())
    }

    /// Writes the remaining rows and finishes the output. `summary` is printed only on a terminal.
    pub(crate) fn finish(self, summary: &str) -> Result<()> {
        self.output.finish_with(self.buffer.into_text(summary))
    }

    /// Writes the buffered CSV to the output, and empties the buffer.
    fn flush_csv(&mut self) -> Result<()> {
        let text = mem::replace(&mut self.buffer, RowBuffer::new_csv(Vec::new())).into_text("");
        self.write_text(&text)
    }

    fn write_text(&mut self, text: &[u8]) -> Result<()> {
        self.output
            .write_all(text)
            .map_err(CliError::from_io(&self.output.name))
    }
}

/// Rows that have been formatted but not yet written.
pub(crate) struct RowBuffer(Style);

enum Style {
    Csv(Box<csv::Writer<Vec<u8>>>),
    Aligned(AlignedTable),
}

impl RowBuffer {
    fn new_csv(text: Vec<u8>) -> Self {
        Self(Style::Csv(Box::new(csv::Writer::from_writer(text))))
    }

    pub(crate) fn push<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) {
        match &mut self.0 {
            Style::Csv(writer) => {
                write_csv_row(writer, cells).expect("every row has the same number of cells");
            }
            Style::Aligned(aligned) => aligned.push(cells),
        }
    }

    /// Returns the rows as text. `summary` is appended to an aligned table, but not to CSV.
    fn into_text(self, summary: &str) -> Vec<u8> {
        match self.0 {
            Style::Csv(writer) => writer.into_inner().expect("writing to a `Vec` cannot fail"),
            Style::Aligned(aligned) => aligned.to_text(summary).into(),
        }
    }
}

fn write_csv_row<'a>(
    writer: &mut csv::Writer<Vec<u8>>,
    cells: impl IntoIterator<Item = Cell<'a>>,
) -> csv::Result<()> {
    let mut integer_buffer = itoa::Buffer::new();
    let mut float_buffer = zmij::Buffer::new();
    for cell in cells {
        match cell {
            Cell::Count(count) => writer.write_field(integer_buffer.format(count)),
            // Adding 0.0 turns -0.0 into 0.0.
            Cell::Number(number) => writer.write_field(float_buffer.format(number + 0.0)),
            Cell::Copied(text) if is_number(text) => writer.write_field(text),
            Cell::Copied(text) => write_text_field(writer, text),
            Cell::Text(text) => write_text_field(writer, text.as_bytes()),
            Cell::File(Some(file)) => write_text_field(writer, file.to_string_lossy().as_bytes()),
            Cell::File(None) | Cell::Empty => writer.write_field(""),
        }?;
    }
    // An empty record ends the row.
    writer.write_record(None::<&[u8]>)
}

/// Writes a text field, with a `'` in front if a spreadsheet would evaluate the text as a formula.
/// This prevents CSV injection.
fn write_text_field(writer: &mut csv::Writer<Vec<u8>>, text: &[u8]) -> csv::Result<()> {
    let utf8_prefix = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    if utf8_prefix.trim_start().starts_with(['=', '+', '-', '@']) {
        writer.write_field([b"'", text].concat())
    } else {
        writer.write_field(text)
    }
}

/// Returns whether `text` is a finite number, with either `.` or `,` as its decimal separator.
fn is_number(text: &[u8]) -> bool {
    let text = str::from_utf8(text).unwrap_or_default();
    text.trim()
        .replace(',', ".")
        .parse()
        .is_ok_and(f64::is_finite)
}
