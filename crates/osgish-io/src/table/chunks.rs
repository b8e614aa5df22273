//! Splits a table's text into chunks of whole rows, which can be parsed in parallel.

use std::io::{self, Read};
use std::mem;

use super::quotes::{QuoteState, is_line_break, row_spans};
use crate::limits::MAX_ROW_BYTES;

/// The number of bytes read at a time, and so the approximate size of a chunk.
const CHUNK_BYTES: usize = 1 << 17;

/// A reader that returns its text in chunks of whole rows. It stops after the first error.
///
/// The line break after a chunk's last row becomes the first byte of the next chunk. Without that
/// byte, a chunk could start with text that looks like a byte-order mark, and the `csv` crate would
/// strip that text.
pub(super) struct Chunks<R> {
    /// `None` once the source has ended or failed.
    source: Option<R>,
    /// The bytes that were read past the end of the previous chunk.
    remainder: Vec<u8>,
}

impl<R: Read> Chunks<R> {
    pub(super) fn new(source: R) -> Self {
        Self {
            source: Some(source),
            remainder: Vec::new(),
        }
    }

    /// Returns the next chunk. The `delimiters` are needed to recognise quoted cells, which may
    /// contain line breaks.
    pub(super) fn next(&mut self, delimiters: &[u8]) -> Option<io::Result<Vec<u8>>> {
        let mut source = self.source.take()?;
        let mut chunk = mem::take(&mut self.remainder);
        loop {
            chunk.reserve(CHUNK_BYTES);
            let bytes_read = source
                .by_ref()
                .take(CHUNK_BYTES as u64)
                .read_to_end(&mut chunk);
            if let Err(error) = check_row_lengths(&chunk, delimiters) {
                return Some(Err(error));
            }

            let has_ended_or_failed = !matches!(bytes_read, Ok(CHUNK_BYTES));
            if has_ended_or_failed {
                return Some(bytes_read.map(|_| chunk));
            }

            if let Some(end) = end_of_complete_rows(&chunk, delimiters)
                && end > 0
            {
                self.remainder = chunk.split_off(end);
                self.source = Some(source);
                return Some(Ok(chunk));
            }
        }
    }
}

/// Returns the offset of the line break after the last row that is known to be complete.
fn end_of_complete_rows(text: &[u8], delimiters: &[u8]) -> Option<usize> {
    // Without quotes, every line break ends a row.
    if !text.contains(&b'"') {
        let last_break = text.iter().rposition(is_line_break)?;
        let is_crlf = text[..=last_break].ends_with(b"\r\n");
        return Some(last_break - usize::from(is_crlf));
    }
    row_spans(text, delimiters)
        .take_while(|row| row.quotes != QuoteState::Open && row.bytes.end < text.len())
        .last()
        .map(|row| row.bytes.end)
}

/// Fails if a row is longer than [`MAX_ROW_BYTES`]. This check bounds the size of a chunk.
fn check_row_lengths(text: &[u8], delimiters: &[u8]) -> io::Result<()> {
    if text.len() <= MAX_ROW_BYTES {
        return Ok(());
    }
    for row in row_spans(text, delimiters) {
        let problem = match row.quotes {
            QuoteState::Open if text.len() - row.bytes.start > MAX_ROW_BYTES => {
                "a quote is not closed within"
            }
            _ if row.bytes.len() > MAX_ROW_BYTES => "a row is longer than",
            _ => continue,
        };
        let cause = format!("{problem} the limit of {MAX_ROW_BYTES} bytes");
        return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    }
    Ok(())
}
