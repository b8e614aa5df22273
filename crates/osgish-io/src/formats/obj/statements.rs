//! Splits OBJ and MTL text into statements.
//!
//! A statement is one line with a keyword and its arguments. A backslash at the end of a line
//! continues the statement on the next line, and `#` starts a comment.

use crate::error::{ParseError, Result, quoted};
use crate::files::Source;
use crate::import::Import;
use crate::import::mesh::is_valid_coordinate;
use crate::text::parse_float;
use crate::text::tokenizer::length_to_whitespace;
use crate::{Place, limits};

/// A keyword and its arguments.
pub(super) struct Statement<'a> {
    /// The line on which the statement ends.
    pub(super) place: Place,
    pub(super) keyword: &'a [u8],
    /// Everything after the keyword, including any comment.
    rest: &'a [u8],
}

/// Calls `handle` for each statement. Continued lines are joined, and blank lines and comment
/// lines are skipped. Lines may end in LF, CR or CRLF.
pub(super) fn for_each_statement(
    source: &mut Source<'_>,
    mut handle: impl FnMut(&Statement) -> Result<()>,
) -> Result<()> {
    let mut handle_line = |place, text: &[u8]| match Statement::parse(place, text) {
        Some(statement) => handle(&statement),
        None => Ok(()),
    };

    // Most statements are parsed in the source's buffer. A statement that spans two buffers or
    // several lines is collected in `pending`. `line_start` is the offset in `pending` of the
    // statement's current line.
    let mut pending = Vec::new();
    let mut line_start = 0;
    let mut line_number = 1;
    let mut previous_byte = 0;
    loop {
        let buffer = source.fill_buf()?;
        let place = Place::Line(line_number);
        if buffer.is_empty() {
            return handle_line(place, &pending);
        }
        if pending.len() > limits::MAX_TOKEN_BYTES {
            let limit = limits::MAX_TOKEN_BYTES >> 20;
            return Err(place.too_large(format!("a line is longer than the limit of {limit} MiB")));
        }

        for line in buffer.split_inclusive(|&byte| matches!(byte, b'\r' | b'\n')) {
            let last_byte = line[line.len() - 1];
            let completes_crlf = previous_byte == b'\r' && line == b"\n";
            previous_byte = last_byte;
            if completes_crlf {
                continue;
            }
            if !matches!(last_byte, b'\r' | b'\n') {
                // The rest of this line is in the next buffer.
                pending.extend(line);
                continue;
            }

            let place = Place::Line(line_number);
            line_number += 1;
            let mut text = line;
            if !pending.is_empty() || find_continuation(line).is_some() {
                pending.extend(line);
                if let Some(backslash) = find_continuation(&pending[line_start..]) {
                    pending.truncate(line_start + backslash);
                    pending.push(b' ');
                    line_start = pending.len();
                    continue;
                }
                text = &pending;
            }
            handle_line(place, text)?;
            pending.clear();
            line_start = 0;
        }
        let length = buffer.len();
        source.consume(length);
    }
}

/// Returns the offset of the backslash that continues a line, if there is one. A backslash in a
/// comment does not count.
fn find_continuation(line: &[u8]) -> Option<usize> {
    let line = line.trim_ascii_end().strip_suffix(b"\\")?;
    let has_comment = tokens(line).any(|token| token[0] == b'#');
    (!has_comment).then_some(line.len())
}

fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace)
        .filter(|token| !token.is_empty())
}

impl<'a> Statement<'a> {
    /// Splits a line into its keyword and the rest. Returns `None` for a blank line or a comment
    /// line.
    fn parse(place: Place, line: &'a [u8]) -> Option<Self> {
        // One trailing NUL is a C string terminator, and is ignored. Several NULs suggest that the
        // end of the file was never written, so they are kept and cause a warning later.
        let line = line.trim_ascii();
        let line = line.strip_suffix(b"\0").unwrap_or(line).trim_ascii_end();
        if *line.first()? == b'#' {
            return None;
        }
        let (keyword, rest) = line.split_at(length_to_whitespace(line));
        Some(Self {
            place,
            keyword,
            rest,
        })
    }

    /// Returns the tokens after the keyword, up to any comment.
    pub(super) fn arguments(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        tokens(self.rest).take_while(|token| token[0] != b'#')
    }

    /// Returns the text after the keyword, up to any comment.
    ///
    /// Here a `#` starts a comment only if it has whitespace on both sides, because names such as
    /// `Material #12` are common.
    pub(super) fn argument_text(&self) -> &'a [u8] {
        let is_comment_start = |window: &[u8]| window.trim_ascii() == b"#" && window[1] == b'#';
        let end = self.rest.windows(3).position(is_comment_start);
        self.rest[..end.unwrap_or(self.rest.len())].trim_ascii()
    }

    /// Returns the argument text as a name, with each run of whitespace replaced by one space.
    pub(super) fn name(&self, import: &mut Import) -> String {
        let words: Vec<&[u8]> = tokens(self.argument_text()).collect();
        import.decode_name(self.place.clone(), &words.join(&b' '))
    }

    /// Fills `numbers` by parsing the leading arguments, and returns how many arguments the
    /// statement has in total.
    ///
    /// A number beyond ±3.4e38 becomes NaN. If there are too few arguments, the remaining entries
    /// of `numbers` are unchanged.
    pub(super) fn parse_numbers(&self, numbers: &mut [f64]) -> Result<usize> {
        let mut arguments = self.arguments();
        for (count, number) in numbers.iter_mut().enumerate() {
            let Some(token) = arguments.next() else {
                return Ok(count);
            };
            let value = parse_float(token).ok_or_else(|| self.expected("a number", token))?;
            *number = if is_valid_coordinate(&value) {
                value
            } else {
                f64::NAN
            };
        }
        Ok(numbers.len() + arguments.count())
    }

    /// Returns the error for an argument that is not what the statement needs.
    #[cold]
    pub(super) fn expected(&self, expected: &str, found: &[u8]) -> ParseError {
        let found = quoted(found);
        self.place
            .malformed(format!("expected {expected}, found {found}"))
    }
}
