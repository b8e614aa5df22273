//! Finds where CSV rows end. Not every line break ends a row, because a quoted cell may contain
//! line breaks (RFC 4180).

use std::borrow::Cow;
use std::ops::Range;

/// The position of one row in a text.
pub(super) struct RowSpan {
    /// The row's bytes, without the line break that ends the row. If a quote is not closed, the
    /// row ends at the first line break after that quote.
    pub(super) bytes: Range<usize>,
    pub(super) quotes: QuoteState,
}

/// Whether a row's quoted cells are properly closed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum QuoteState {
    Closed,
    /// The text ends inside a quoted cell.
    Open,
    /// A cell's opening quote appears to be a mistake: the next quote is on a later line, and is
    /// not at the end of a cell. Pairing the two quotes would swallow the rows between them.
    Stray,
}

/// Returns the rows of `text`. Any of the `delimiters` may separate the cells.
pub(super) fn row_spans<'a>(
    text: &'a [u8],
    delimiters: &'a [u8],
) -> impl Iterator<Item = RowSpan> + 'a {
    let mut next_start = Some(0);
    std::iter::from_fn(move || {
        let row = scan_row(text, next_start?, delimiters);
        next_start = match text[row.bytes.end..] {
            [] => None,
            [b'\r', b'\n', ..] => Some(row.bytes.end + 2),
            _ => Some(row.bytes.end + 1),
        };
        Some(row)
    })
}

/// Returns the row that begins at the offset `start`.
fn scan_row(text: &[u8], start: usize, delimiters: &[u8]) -> RowSpan {
    let row_ending_at = |end, quotes| RowSpan {
        bytes: start..end,
        quotes,
    };
    let mut cursor = start;
    loop {
        // Advance to the next quote, or to the end of the row.
        cursor = find_from(text, cursor, |byte| matches!(byte, b'"' | b'\r' | b'\n'));
        if text.get(cursor) != Some(&b'"') {
            return row_ending_at(cursor, QuoteState::Closed);
        }

        // A quote in the middle of a cell is an ordinary character, such as the sign for inches.
        if cursor > start && !delimiters.contains(&text[cursor - 1]) {
            cursor += 1;
            continue;
        }

        // Find the closing quote. Two consecutive quotes are an escaped quote.
        let mut closing_quote = find_from(text, cursor + 1, |byte| byte == b'"');
        while text.get(closing_quote + 1) == Some(&b'"') {
            closing_quote = find_from(text, closing_quote + 2, |byte| byte == b'"');
        }
        let first_break = text[cursor..closing_quote]
            .iter()
            .position(is_line_break)
            .map(|offset| cursor + offset);
        if closing_quote == text.len() {
            return row_ending_at(first_break.unwrap_or(text.len()), QuoteState::Open);
        }

        // A cell may span several lines only if its closing quote is at the end of the cell.
        let next_byte = text.get(find_from(text, closing_quote + 1, |byte| byte != b' '));
        let ends_cell =
            next_byte.is_none_or(|byte| is_line_break(byte) || delimiters.contains(byte));
        if let Some(first_break) = first_break
            && !ends_cell
        {
            return row_ending_at(first_break, QuoteState::Stray);
        }
        cursor = closing_quote + 1;
    }
}

/// Returns the offset of the first matching byte at or after `start`, or else the text's length.
fn find_from(text: &[u8], start: usize, is_match: impl Fn(u8) -> bool) -> usize {
    text[start..]
        .iter()
        .position(|&byte| is_match(byte))
        .map_or(text.len(), |offset| start + offset)
}

pub(super) fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Replaces each CR or CRLF between rows by LF, because the `csv` crate's line numbers are only
/// correct for LF. Line breaks inside quoted cells are not changed.
pub(super) fn normalize_line_endings<'a>(text: &'a [u8], delimiters: &[u8]) -> Cow<'a, [u8]> {
    if !text.contains(&b'\r') {
        return text.into();
    }
    let mut normalized = Vec::with_capacity(text.len() + 1);
    for row in row_spans(text, delimiters) {
        normalized.extend_from_slice(&text[row.bytes]);
        normalized.push(b'\n');
    }
    normalized.pop();
    normalized.into()
}

/// Returns the byte range of the first row that has an unclosed or stray quote.
pub(super) fn first_unclosed_row(text: &[u8], delimiter: u8) -> Option<Range<usize>> {
    if !text.contains(&b'"') {
        return None;
    }
    let row = row_spans(text, &[delimiter]).find(|row| row.quotes != QuoteState::Closed)?;
    Some(row.bytes)
}

pub(super) fn count_line_feeds(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}
