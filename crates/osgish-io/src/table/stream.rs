//! From a source of any length to a value for each row, in order and in bounded memory.

use std::io::{self, Read};
use std::iter;
use std::path::PathBuf;

use rayon::prelude::*;

use super::layout::{Columns, Layout};
use super::pieces::Pieces;
use super::rows::{Parsed, Row};
use crate::ReadError;
use crate::error::Result;
use crate::text::without_mark;

/// How many pieces are read ahead for each thread.
const PIECES_PER_THREAD: usize = 4;

/// What `parse` makes of each row of data, up to and including the first error.
pub(super) fn parse_in_turn<T>(
    source: impl Read,
    name: PathBuf,
    columns: &'static Columns,
    mut parse: impl FnMut(&Row) -> Result<T>,
) -> impl Iterator<Item = Result<T, ReadError>> {
    let mut layout = Layout::new(columns);
    join(
        Pieces::new(without_mark(source)).map(move |piece| layout.parse(piece, &mut parse)),
        name,
    )
}

/// The same on all cores, for rows that do not depend on each other. It reads as far as the header
/// at once, since that says how to read the rest.
pub(super) fn parse_apart<T: Send>(
    source: impl Read,
    name: PathBuf,
    columns: &'static Columns,
    parse: impl Fn(&Row) -> Result<T> + Sync,
) -> (Layout, impl Iterator<Item = Result<T, ReadError>>) {
    let (mut layout, mut pieces) = (Layout::new(columns), Pieces::new(without_mark(source)));
    let (mut start, mut lines) = (None, 0);
    for piece in pieces.by_ref() {
        let parsed = layout.parse(piece, &parse).after_lines(lines);
        let blank_lines = parsed
            .breaks
            .as_ref()
            .ok()
            .filter(|_| !layout.is_settled)
            .copied();
        start = Some(parsed);
        let Some(blank_lines) = blank_lines else {
            break;
        };
        lines = blank_lines;
    }
    let settled = layout.clone();
    let next = move || {
        let first = pieces.next()?;
        let count = PIECES_PER_THREAD * rayon::current_num_threads();
        let pieces: Vec<io::Result<_>> = iter::once(first).chain(&mut pieces).take(count).collect();
        Some(
            pieces
                .into_par_iter()
                .map(|piece| layout.clone().parse(piece, &parse))
                .collect::<Vec<_>>(),
        )
    };
    let parsed = start.into_iter().chain(iter::from_fn(next).flatten());
    (settled, join(parsed, name))
}

fn join<T>(
    mut pieces: impl Iterator<Item = Parsed<T>>,
    name: PathBuf,
) -> impl Iterator<Item = Result<T, ReadError>> {
    // How many lines have gone by; `None` after an error.
    let mut lines_before = Some(0);
    let next = move || {
        let (before, piece) = (lines_before?, pieces.next()?);
        let piece = piece.after_lines(before);
        lines_before = piece.breaks.as_ref().ok().copied();
        let error = piece.breaks.err().map(|fault| fault.in_file(&name));
        Some(piece.values.into_iter().map(Ok).chain(error.map(Err)))
    };
    iter::from_fn(next).flatten()
}
