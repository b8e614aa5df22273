//! Parses each row of a CSV table into a value, in order. Memory use stays bounded, however long
//! the table is.
//!
//! The text is read in *chunks*: runs of whole rows that can be parsed separately.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::{fmt, iter, mem};

use rayon::prelude::*;

use super::chunks::Chunks;
use super::layout::Layout;
use super::parse::{ParsedChunk, TotalRow};
use super::row::Row;
use super::schema::Schema;
use crate::error::Result;
use crate::text::decode_bom;
use crate::warning::add_message;
use crate::{Place, ReadError, Warning};

/// The number of chunks that are read ahead for each thread.
const CHUNKS_PER_THREAD: usize = 4;

/// An iterator over the rows of a CSV table. It reads the table on demand, and ends after the first
/// error.
pub struct TableRows<I> {
    pub(super) rows: I,
    pub(super) warnings: SharedWarnings,
}

/// A list of warnings that the row iterator adds to, and that [`TableRows`] drains.
pub(super) type SharedWarnings = Arc<Mutex<Vec<Warning>>>;

impl<I> TableRows<I> {
    /// Returns the warnings that have arisen since the last call. For example, a final row of
    /// totals is skipped with a warning.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        mem::take(&mut lock(&self.warnings))
    }
}

impl<I: Iterator> Iterator for TableRows<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        self.rows.next()
    }
}

impl<I> fmt::Debug for TableRows<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TableRows").finish_non_exhaustive()
    }
}

/// Parses a table's rows in order on the calling thread, so `parse_row` may keep state between
/// rows.
pub(super) fn parse_sequential<T>(
    source: impl Read,
    file: PathBuf,
    schema: &'static Schema,
    mut parse_row: impl FnMut(&Row) -> Result<T>,
) -> TableRows<impl Iterator<Item = Result<T, ReadError>>> {
    let mut layout = Layout::new(schema);
    let mut chunks = Chunks::new(decode_bom(source));
    let parsed_chunks = iter::from_fn(move || {
        let chunk = chunks.next(layout.possible_delimiters())?;
        Some(ParsedChunk::parse(chunk, &mut layout, &mut parse_row))
    });
    join_chunks(parsed_chunks, file)
}

/// Parses a table's chunks in parallel on the current rayon pool. Returns the table's layout (its
/// delimiter and column order), and its rows in file order.
///
/// The first non-blank chunk is parsed before this function returns, because the other chunks need
/// the layout that is detected from it.
pub(super) fn parse_parallel<T: Send>(
    source: impl Read,
    file: PathBuf,
    schema: &'static Schema,
    parse_row: impl Fn(&Row) -> Result<T> + Sync,
) -> (
    Layout,
    TableRows<impl Iterator<Item = Result<T, ReadError>>>,
) {
    let mut layout = Layout::new(schema);
    let mut chunks = Chunks::new(decode_bom(source));

    // Detect the layout, skipping any chunks that are entirely blank.
    let mut first_chunk = None;
    let mut blank_lines = 0;
    while let Some(chunk) = chunks.next(layout.possible_delimiters()) {
        let parsed = ParsedChunk::parse(chunk, &mut layout, &parse_row);
        let parsed = first_chunk.insert(parsed.offset_by_lines(blank_lines));
        match parsed.line_breaks {
            Ok(count) if !layout.is_detected => blank_lines = count,
            _ => break,
        }
    }
    let detected_layout = layout.clone();

    // Parse the remaining chunks on demand, one batch at a time.
    let batches = iter::from_fn(move || {
        let batch_size = CHUNKS_PER_THREAD * rayon::current_num_threads();
        let batch: Vec<io::Result<_>> = iter::from_fn(|| chunks.next(layout.possible_delimiters()))
            .take(batch_size)
            .collect();
        let parsed: Vec<ParsedChunk<T>> = batch
            .into_par_iter()
            .map(|chunk| ParsedChunk::parse(chunk, &mut layout.clone(), &parse_row))
            .collect();
        (!parsed.is_empty()).then_some(parsed)
    });
    let parsed_chunks = first_chunk.into_iter().chain(batches.flatten());
    (detected_layout, join_chunks(parsed_chunks, file))
}

/// Joins the chunks' values into one iterator, and makes their line numbers relative to the file.
///
/// A spreadsheet's last row is often labelled `Total`, and must be skipped. So if a chunk ends with
/// such a row, the row is held back until it is known to be the table's last. If another row
/// follows, the held row is read as data.
fn join_chunks<T>(
    mut chunks: impl Iterator<Item = ParsedChunk<T>>,
    file: PathBuf,
) -> TableRows<impl Iterator<Item = Result<T, ReadError>>> {
    let warnings = SharedWarnings::default();
    let shared_warnings = warnings.clone();
    // The number of line breaks in the chunks so far, or `None` after an error.
    let mut line_offset = Some(0);
    let mut held_total: Option<TotalRow<T>> = None;

    let rows_by_chunk = iter::from_fn(move || {
        let warn = |line, message| {
            add_message(
                &mut lock(&shared_warnings),
                &file,
                Place::Line(line),
                message,
            );
        };
        let offset = line_offset?;
        let Some(chunk) = chunks.next() else {
            if let Some(total) = held_total.take() {
                warn(total.line, "the last row is a total, and is skipped");
            }
            return None;
        };

        let mut chunk = chunk.offset_by_lines(offset);
        if chunk.has_rows()
            && let Some(total) = held_total.take()
        {
            chunk.prepend_total(total);
        }
        for &line in &chunk.inner_total_lines {
            let message = "a row that starts with Total is read as data, since it is not the last";
            warn(line, message);
        }
        held_total = chunk.trailing_total.or(held_total.take());

        line_offset = chunk.line_breaks.as_ref().ok().copied();
        let error = chunk.line_breaks.err().map(|error| error.in_file(&file));
        Some(chunk.values.into_iter().map(Ok).chain(error.map(Err)))
    });
    TableRows {
        rows: rows_by_chunk.flatten(),
        warnings,
    }
}

fn lock(warnings: &SharedWarnings) -> MutexGuard<'_, Vec<Warning>> {
    warnings
        .lock()
        .expect("nothing panics while the warnings are locked")
}
