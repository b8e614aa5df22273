use std::borrow::Cow;
use std::io::{self, Read};
use std::mem;

use crate::limits;

/// About so many bytes make a piece.
const PIECE_BYTES: usize = 1 << 17;

/// Text cut into pieces of whole lines, which can be parsed apart. The first error ends them.
///
/// A line's break goes with the next piece, so only the first can start with a byte-order mark.
pub(super) struct Pieces<R> {
    /// `None` once it has ended or failed.
    source: Option<R>,
    rest: Vec<u8>,
}

impl<R> Pieces<R> {
    pub(super) fn new(source: R) -> Self {
        Self {
            source: Some(source),
            rest: Vec::new(),
        }
    }
}

impl<R: Read> Iterator for Pieces<R> {
    type Item = io::Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        let (mut source, mut piece) = (self.source.take()?, mem::take(&mut self.rest));
        let is_break = |byte: &u8| matches!(byte, b'\r' | b'\n');
        loop {
            let start = piece.len();
            piece.reserve(PIECE_BYTES);
            let read = source
                .by_ref()
                .take(PIECE_BYTES as u64)
                .read_to_end(&mut piece);
            let is_too_long = |row: &[u8]| row.len() > limits::ROW_BYTES;
            if is_too_long(&piece) && piece.split(is_break).any(is_too_long) {
                let cause = format!(
                    "a row is longer than the limit of {} bytes",
                    limits::ROW_BYTES
                );
                return Some(Err(io::Error::new(io::ErrorKind::InvalidData, cause)));
            }
            if !matches!(read, Ok(PIECE_BYTES)) {
                return Some(read.map(|_| piece));
            }
            if let Some(at) = piece[start..]
                .iter()
                .rposition(is_break)
                .map(|at| start + at)
            {
                let cut = at - usize::from(piece[..=at].ends_with(b"\r\n"));
                (self.rest, self.source) = (piece.split_off(cut), Some(source));
                return Some(Ok(piece));
            }
        }
    }
}

/// Only with these does the CSV reader count lines rightly.
pub(super) fn with_line_feeds(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\r') {
        return text.into();
    }
    let mut lines = text.split(|&byte| byte == b'\r');
    let mut plain = lines.next().unwrap_or_default().to_vec();
    for line in lines {
        plain.push(b'\n');
        plain.extend_from_slice(line.strip_prefix(b"\n").unwrap_or(line));
    }
    plain.into()
}
