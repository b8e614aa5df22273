//! Cuts a table's text into pieces that threads can parse apart.

use std::io::{self, Read};
use std::mem;

use super::quotes::{Quotes, is_break, rows};
use crate::limits;

/// About so many bytes make a piece.
const PIECE_BYTES: usize = 1 << 17;

/// Text cut into pieces of whole rows. The first error ends them.
///
/// A row's line break goes with the next piece, so only the first can start with a byte-order mark.
pub(super) struct Pieces<R> {
    /// `None` once it has ended or failed.
    source: Option<R>,
    rest: Vec<u8>,
}

impl<R: Read> Pieces<R> {
    pub(super) fn new(source: R) -> Self {
        Self {
            source: Some(source),
            rest: Vec::new(),
        }
    }

    /// Returns the next piece. A quote opens a cell only after one of the `separators`.
    pub(super) fn next(&mut self, separators: &[u8]) -> Option<io::Result<Vec<u8>>> {
        let mut source = self.source.take()?;
        let mut piece = mem::take(&mut self.rest);
        loop {
            piece.reserve(PIECE_BYTES);
            let read = source
                .by_ref()
                .take(PIECE_BYTES as u64)
                .read_to_end(&mut piece);
            if let Err(error) = check_length(&piece, separators) {
                return Some(Err(error));
            }
            if !matches!(read, Ok(PIECE_BYTES)) {
                return Some(read.map(|_| piece));
            }
            if let Some(cut) = end_of_whole_rows(&piece, separators).filter(|&cut| cut > 0) {
                self.rest = piece.split_off(cut);
                self.source = Some(source);
                return Some(Ok(piece));
            }
        }
    }
}

/// Returns where the last row that is sure to be whole ends.
fn end_of_whole_rows(text: &[u8], separators: &[u8]) -> Option<usize> {
    if !text.contains(&b'"') {
        let at = text.iter().rposition(is_break)?;
        return Some(at - usize::from(text[..=at].ends_with(b"\r\n")));
    }
    rows(text, separators)
        .take_while(|row| row.quotes != Quotes::Open && row.bytes.end < text.len())
        .last()
        .map(|row| row.bytes.end)
}

fn check_length(text: &[u8], separators: &[u8]) -> io::Result<()> {
    if text.len() <= limits::MAX_ROW_BYTES {
        return Ok(());
    }
    for row in rows(text, separators) {
        let fault = match row.quotes {
            Quotes::Open if text.len() - row.bytes.start > limits::MAX_ROW_BYTES => {
                "a quote is not closed within"
            }
            _ if row.bytes.len() > limits::MAX_ROW_BYTES => "a row is longer than",
            _ => continue,
        };
        let cause = format!("{fault} the limit of {} bytes", limits::MAX_ROW_BYTES);
        return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    }
    Ok(())
}
