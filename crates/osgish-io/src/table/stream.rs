//! From a source of any length to a value for each row, in order and in bounded memory.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::{fmt, iter};

use rayon::prelude::*;

use super::columns::Columns;
use super::layout::Layout;
use super::pieces::Pieces;
use super::rows::{Parsed, Row};
use crate::error::Result;
use crate::text::decode_bom;
use crate::{Place, ReadError, Warning};

/// How many pieces are read ahead for each thread.
const PIECES_PER_THREAD: usize = 4;

/// An iterator over the rows of a table, which reads them as they are asked for. The first error
/// ends them.
pub struct TableRows<I> {
    pub(super) rows: I,
    pub(super) warnings: Warnings,
}

impl<I> TableRows<I> {
    /// Returns what has been passed over since the last call, such as a last row of totals.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings.lock().expect("no thread has panicked"))
    }
}

pub(super) type Warnings = Arc<Mutex<Vec<Warning>>>;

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

/// What `parse` makes of each row of data, up to and including the first error.
pub(super) fn parse_in_turn<T>(
    source: impl Read,
    name: PathBuf,
    columns: &'static Columns,
    mut parse: impl FnMut(&Row) -> Result<T>,
) -> TableRows<impl Iterator<Item = Result<T, ReadError>>> {
    let mut layout = Layout::new(columns);
    let mut pieces = Pieces::new(decode_bom(source));
    let next = move || {
        let piece = pieces.next(layout.separators())?;
        Some(layout.parse(piece, &mut parse))
    };
    join(iter::from_fn(next), name)
}

/// The same on all cores, for rows that do not depend on each other. It reads as far as the header
/// at once, since that says how to read the rest.
pub(super) fn parse_apart<T: Send>(
    source: impl Read,
    name: PathBuf,
    columns: &'static Columns,
    parse: impl Fn(&Row) -> Result<T> + Sync,
) -> (
    Layout,
    TableRows<impl Iterator<Item = Result<T, ReadError>>>,
) {
    let mut layout = Layout::new(columns);
    let mut pieces = Pieces::new(decode_bom(source));
    let mut start = None;
    let mut blank_lines = 0;
    while let Some(piece) = pieces.next(layout.separators()) {
        let parsed = start.insert(layout.parse(piece, &parse).offset_by_lines(blank_lines));
        match parsed.breaks {
            Ok(lines) if !layout.is_settled => blank_lines = lines,
            _ => break,
        }
    }
    let settled = layout.clone();
    let next = move || {
        let count = PIECES_PER_THREAD * rayon::current_num_threads();
        let ahead = iter::from_fn(|| pieces.next(layout.separators())).take(count);
        let ahead: Vec<io::Result<_>> = ahead.collect();
        let parsed: Vec<Parsed<T>> = ahead
            .into_par_iter()
            .map(|piece| layout.clone().parse(piece, &parse))
            .collect();
        (!parsed.is_empty()).then_some(parsed)
    };
    let parsed = start.into_iter().chain(iter::from_fn(next).flatten());
    (settled, join(parsed, name))
}

/// Strings the pieces' values together. A row of totals is held back until it shows whether it is the last.
fn join<T>(
    mut pieces: impl Iterator<Item = Parsed<T>>,
    name: PathBuf,
) -> TableRows<impl Iterator<Item = Result<T, ReadError>>> {
    let warnings = Warnings::default();
    let shared = warnings.clone();
    // How many lines have gone by; `None` after an error.
    let mut lines_before = Some(0);
    let mut held = None;
    let next = move || {
        let warn = |line, message| {
            let mut warnings = shared.lock().expect("no thread has panicked");
            crate::warning::add_message(&mut warnings, &name, Place::Line(line), message);
        };
        let before = lines_before?;
        let Some(piece) = pieces.next() else {
            let (line, _) = held.take()?;
            warn(line, "the last row is a total, and is passed over");
            return None;
        };
        let mut piece = piece.offset_by_lines(before);
        if piece.has_rows()
            && let Some((line, value)) = held.take()
        {
            piece.put_total_first(line, value);
        }
        for &line in &piece.inner_totals {
            warn(
                line,
                "a row that starts with Total is read as data, since it is not the last",
            );
        }
        held = piece.last_total.or(held.take());
        lines_before = piece.breaks.as_ref().ok().copied();
        let error = piece.breaks.err().map(|fault| fault.in_file(&name));
        Some(piece.values.into_iter().map(Ok).chain(error.map(Err)))
    };
    TableRows {
        rows: iter::from_fn(next).flatten(),
        warnings,
    }
}
