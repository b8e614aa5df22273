//! Finds where the rows of CSV end, given that a cell between quotes may hold line breaks (RFC 4180).

use std::borrow::Cow;
use std::ops::Range;

/// One row of a text.
pub(super) struct RowSpan {
    /// Its bytes, without the line break that ends it.
    pub(super) bytes: Range<usize>,
    pub(super) quotes: Quotes,
}

/// The state of a row's quotes. A row with an unclosed quote ends at the line break after it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quotes {
    Closed,
    /// The text ends within a quoted cell.
    Open,
    /// A cell runs into later lines, up to a quote that is not at the end of a cell. Its opening
    /// quote was a stray one, and would take in the rows after it.
    Stray,
}

/// Returns the rows of a text whose cells are parted by any of the `separators`.
pub(super) fn rows<'a>(text: &'a [u8], separators: &'a [u8]) -> impl Iterator<Item = RowSpan> + 'a {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let row = row_at(text, next?, separators);
        next = match text[row.bytes.end..] {
            [] => None,
            [b'\r', b'\n', ..] => Some(row.bytes.end + 2),
            _ => Some(row.bytes.end + 1),
        };
        Some(row)
    })
}

fn row_at(text: &[u8], start: usize, separators: &[u8]) -> RowSpan {
    let find = |from: usize, is_wanted: &dyn Fn(&u8) -> bool| {
        text[from..]
            .iter()
            .position(is_wanted)
            .map_or(text.len(), |offset| from + offset)
    };
    let row = |end, quotes| RowSpan {
        bytes: start..end,
        quotes,
    };
    let mut at = start;
    loop {
        at += text[at..]
            .iter()
            .take_while(|&&byte| !matches!(byte, b'"' | b'\r' | b'\n'))
            .count();
        if text.get(at) != Some(&b'"') {
            return row(at, Quotes::Closed);
        }
        // Within a cell, a quote is a plain character, such as the mark for inches.
        if at > start && !separators.contains(&text[at - 1]) {
            at += 1;
            continue;
        }
        let mut close = find(at + 1, &|&byte| byte == b'"');
        while text.get(close + 1) == Some(&b'"') {
            close = find(close + 2, &|&byte| byte == b'"');
        }
        let first_break = text[at..close]
            .iter()
            .position(is_break)
            .map(|offset| at + offset);
        if close == text.len() {
            return row(first_break.unwrap_or(close), Quotes::Open);
        }
        let after = text.get(find(close + 1, &|&byte| byte != b' '));
        let ends_cell = after.is_none_or(|byte| is_break(byte) || separators.contains(byte));
        if let Some(first_break) = first_break.filter(|_| !ends_cell) {
            return row(first_break, Quotes::Stray);
        }
        at = close + 1;
    }
}

pub(super) fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Ends each row with a line feed, since only then does the CSV reader count lines rightly. The
/// line breaks within cells stay as they are.
pub(super) fn with_line_feeds<'a>(text: &'a [u8], separators: &[u8]) -> Cow<'a, [u8]> {
    if !text.contains(&b'\r') {
        return text.into();
    }
    let mut plain = Vec::with_capacity(text.len() + 1);
    for row in rows(text, separators) {
        plain.extend_from_slice(&text[row.bytes]);
        plain.push(b'\n');
    }
    plain.pop();
    plain.into()
}

/// Returns the first row whose quotes are not closed.
pub(super) fn first_unclosed(text: &[u8], separator: u8) -> Option<Range<usize>> {
    if !text.contains(&b'"') {
        return None;
    }
    let row = rows(text, &[separator]).find(|row| row.quotes != Quotes::Closed)?;
    Some(row.bytes)
}

pub(super) fn count_line_feeds(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}
