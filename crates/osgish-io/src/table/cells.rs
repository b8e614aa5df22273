//! Splits rows into cells, and recognises two things that spreadsheets add: rows of totals, and
//! error values.

use std::io::Read;

use csv::{ByteRecord, Reader, ReaderBuilder};

/// Returns a CSV reader that treats every row as data and accepts rows of any length.
pub(super) fn csv_reader<R: Read>(text: R, delimiter: u8) -> Reader<R> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text)
}

/// Returns a row's cells without the whitespace around them.
#[inline]
pub(super) fn trimmed_cells(record: &ByteRecord) -> impl DoubleEndedIterator<Item = &[u8]> {
    record.iter().map(<[u8]>::trim_ascii)
}

/// Returns the number of cells in a row, not counting the empty cells at its end.
pub(super) fn used_width(record: &ByteRecord) -> usize {
    let trailing_empty_cells = trimmed_cells(record)
        .rev()
        .take_while(|cell| cell.is_empty());
    record.len() - trailing_empty_cells.count()
}

/// Returns whether a row's first non-empty cell is `Total` or `Grand Total`, in any letter case and
/// with or without a colon.
#[inline]
pub(super) fn is_total_row(record: &ByteRecord) -> bool {
    let cell = trimmed_cells(record)
        .find(|cell| !cell.is_empty())
        .unwrap_or_default();
    let label = cell.strip_suffix(b":").unwrap_or(cell).trim_ascii_end();
    label.eq_ignore_ascii_case(b"total") || label.eq_ignore_ascii_case(b"grand total")
}

/// Returns whether a cell is a spreadsheet's error value, such as `#N/A`, `#DIV/0!`, the German
/// `#NV` or LibreOffice's `Err:502`. A cell of `####`, which a spreadsheet shows when a column is
/// too narrow, also counts.
pub(super) fn is_error_value(cell: &[u8]) -> bool {
    match cell {
        [b'#', b'N', b'V' | b'B'] | [b'E', b'r', b'r', b':', b'0'..=b'9', ..] => true,
        [b'#', _, ..] if !cell.contains(&b' ') => {
            cell.ends_with(b"!")
                || cell.ends_with(b"?")
                || cell.contains(&b'/')
                || cell.ends_with(b"##")
        }
        _ => false,
    }
}

/// Returns whether a cell is a `#` followed by a word with no lower-case letters or digits, like
/// the Turkish error value `#YOK`.
///
/// This test is separate from [`is_error_value`] because such a cell may instead be a column's
/// name, such as `#ID`.
pub(super) fn may_be_error_value(cell: &[u8]) -> bool {
    let is_lowercase_or_digit = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    matches!(cell, [b'#', word @ ..] if !word.is_empty() && !word.iter().any(is_lowercase_or_digit))
}
