//! Detects a file's format from its first bytes and its extension.

use std::path::Path;

use super::{FORMATS, Format};
use crate::Place;
use crate::error::{ParseError, Result};
use crate::files::{lowercase_extension, strip_gz_extension};
use crate::text::trim_trailing_nuls;

/// The number of bytes at the start of a file that detection examines.
pub(crate) const HEAD_BYTES: u64 = 1 << 16;

/// A test that recognises a format's files. [`detect`] tries the variants in the order listed here.
#[derive(Clone, Copy)]
pub(super) enum Sniffer {
    /// Tests the file's first bytes for a magic number.
    Magic(fn(&[u8]) -> bool),
    /// Matches the extension, for a file of raw samples. Such a file may start with any bytes,
    /// including bytes that look like white space or a byte-order mark.
    Headerless,
    /// Matches the extension, for a format that has a header but no magic number.
    Extension,
    /// Tests how a text file starts, after any leading white space has been removed.
    TextStart(fn(&[u8]) -> bool),
    /// Tests a text file for a typical pattern, such as a line that starts with `v` in OBJ. This
    /// test comes last, because other formats can contain the pattern too. A valid file can also
    /// lack the pattern, and is then recognised by its extension.
    TextHeuristic(fn(&[u8]) -> bool),
}

/// Returns the format of the file that starts with the bytes `head`.
///
/// # Errors
/// If the file is empty, or is in no known format.
pub(crate) fn detect(head: &[u8], file: &Path) -> Result<&'static Format> {
    if let Some(format) = sniff_magic(head) {
        return Ok(format);
    }
    if is_archive(head) {
        let cause = "this is a tar or zip archive; unpack it, and open the scene inside";
        return Err(Place::File.unsupported(cause));
    }

    // Try the formats that are identified by their extension alone.
    let extension = lowercase_extension(&strip_gz_extension(file));
    let by_extension = find_by_extension(&extension).map(|format| (format, format.sniffer));
    if let Some((format, Sniffer::Headerless)) = by_extension {
        return Ok(format);
    }
    if head.trim_ascii().is_empty() {
        return Err(Place::File.malformed("the file is empty"));
    }
    if let Some((format, Sniffer::Extension)) = by_extension {
        return Ok(format);
    }

    // Some unsupported files can be converted to a supported format, so the error says how.
    if extension == "ive" || extension == "osgx" {
        return Err(Place::File.unsupported(
            "OSG's .ive and .osgx formats are not supported; convert this file with `osgconv FILE \
             NEW.osgb`",
        ));
    }
    if looks_like_utf16(head) {
        return Err(Place::File.unsupported(
            "unknown format; if this is UTF-16 with no byte-order mark, save it as UTF-8",
        ));
    }

    // Try the text formats.
    let text = trim_trailing_nuls(head);
    if text.is_empty() || text.contains(&0) {
        return Err(unknown_format_error());
    }
    if let Some(format) = sniff_text(text.trim_ascii_start()) {
        return Ok(format);
    }
    match by_extension {
        Some((format, Sniffer::TextHeuristic(_))) => Ok(format),
        _ => Err(unknown_format_error()),
    }
}

/// Returns whether a file has the extension of a [headerless](Sniffer::Headerless) format.
pub(crate) fn is_headerless(file: &Path) -> bool {
    let extension = lowercase_extension(&strip_gz_extension(file));
    find_by_extension(&extension)
        .is_some_and(|format| matches!(format.sniffer, Sniffer::Headerless))
}

/// Returns a text's first word in lower case, and the rest without its leading white space.
///
/// A word consists of ASCII letters, digits, colons and underscores, and may be empty.
pub(super) fn split_first_word(text: &[u8]) -> (Vec<u8>, &[u8]) {
    let is_word_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || b":_".contains(byte);
    let (word, rest) = text.split_at(text.iter().take_while(is_word_byte).count());
    (word.to_ascii_lowercase(), rest.trim_ascii_start())
}

fn sniff_magic(head: &[u8]) -> Option<&'static Format> {
    FORMATS
        .iter()
        .find(|format| matches!(format.sniffer, Sniffer::Magic(test) if test(head)))
}

fn sniff_text(text: &[u8]) -> Option<&'static Format> {
    let by_start = FORMATS
        .iter()
        .find(|format| matches!(format.sniffer, Sniffer::TextStart(test) if test(text)));
    by_start.or_else(|| {
        FORMATS
            .iter()
            .find(|format| matches!(format.sniffer, Sniffer::TextHeuristic(test) if test(text)))
    })
}

/// Returns the first format in [`FORMATS`] that has this lower-case extension.
fn find_by_extension(extension: &str) -> Option<&'static Format> {
    FORMATS
        .iter()
        .find(|format| format.extensions.contains(&extension))
}

/// Returns whether a file is a tar or a zip archive.
fn is_archive(head: &[u8]) -> bool {
    const TAR_MAGIC_OFFSET: usize = 257;
    let tar_magic = head.get(TAR_MAGIC_OFFSET..).unwrap_or_default();
    head.starts_with(b"PK\x03\x04")
        || tar_magic.starts_with(b"ustar\0")
        || tar_magic.starts_with(b"ustar  \0")
}

/// Returns whether a file starts like ASCII text that was saved as UTF-16, in either byte order.
fn looks_like_utf16(head: &[u8]) -> bool {
    matches!(head, [b' '..=b'~', 0, _, 0, ..] | [0, b' '..=b'~', 0, ..])
}

/// Returns the error for a file in no known format. Its message lists the known formats.
fn unknown_format_error() -> ParseError {
    let mut names = Vec::new();
    for format in FORMATS {
        if !names.contains(&format.name) {
            names.push(format.name);
        }
    }
    let last = names.pop().expect("the table of formats is not empty");
    let others = names.join(", ");
    Place::File.unsupported(format!(
        "unknown format: this is not an {others} or {last} file"
    ))
}
