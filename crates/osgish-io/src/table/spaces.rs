//! Reads a table whose columns are separated by runs of spaces, such as a scan's `.xyz` file, by
//! rewriting it with tabs.

use std::iter;

use super::decimal;

/// Returns a table's first chunk with tabs, or `None` unless its columns are separated by spaces.
///
/// Such a table has no other delimiter and no quotes. The line above its data, if there is one,
/// must have a word for each column, or else the names could be matched with the wrong columns.
pub(super) fn first_chunk_with_tabs(text: &[u8]) -> Option<Vec<u8>> {
    if text.iter().any(|byte| b",;\t\"".contains(byte)) {
        return None;
    }
    let mut lines: Vec<&[u8]> = text.split(|&byte| byte == b'\n').collect();
    let is_data = |line: &&[u8]| words(line).filter_map(decimal::parse).count() >= 2;
    let data_start = lines.iter().position(is_data)?;

    let is_blank = |line: &[u8]| words(line).next().is_none();
    if let Some(header) = lines[..data_start].iter().rposition(|line| !is_blank(line)) {
        // NumPy starts its header with `#`, and CloudCompare with `//`.
        while let [b'#' | b'/', rest @ ..] = lines[header] {
            lines[header] = rest;
        }
        if words(lines[header]).count() != words(lines[data_start]).count() {
            return None;
        }
    }
    Some(with_tabs(&lines.join(&b'\n')))
}

/// Joins the words of each line with single tabs.
pub(super) fn with_tabs(text: &[u8]) -> Vec<u8> {
    let mut output = Vec::with_capacity(text.len());
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let separators = iter::once(None).chain(iter::repeat(Some(b'\t')));
        for (separator, word) in separators.zip(words(line)) {
            output.extend(separator);
            output.extend(word);
        }
        if line.ends_with(b"\n") {
            output.push(b'\n');
        }
    }
    output
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
}
