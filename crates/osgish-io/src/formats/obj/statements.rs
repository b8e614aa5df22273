//! The syntax that OBJ and MTL share: a keyword and its words on each line.

use crate::error::{ParseError, Result, quoted};
use crate::files::Source;
use crate::import::Import;
use crate::import::mesh::is_valid_coordinate;
use crate::text::parse_float;
use crate::text::tokenizer::length_to_whitespace;
use crate::{Place, limits};

pub(super) struct Statement<'a> {
    pub(super) place: Place,
    pub(super) keyword: &'a [u8],
    rest: &'a [u8],
}

/// Gives `take` each statement, with continued lines joined, and without blank lines and comments.
pub(super) fn for_each(
    source: &mut Source<'_>,
    mut take: impl FnMut(&Statement) -> Result<()>,
) -> Result<()> {
    // The start of a statement that goes on in the next buffer or on the next line.
    let (mut held, mut line_start) = (Vec::new(), 0);
    let (mut number, mut last_break) = (1, 0);
    loop {
        let buffer = source.fill_buf()?;
        let place = Place::Line(number);
        if buffer.is_empty() {
            return Statement::new(place, &held).map_or(Ok(()), |last| take(&last));
        }
        if held.len() > limits::MAX_TOKEN_BYTES {
            let limit = limits::MAX_TOKEN_BYTES >> 20;
            return Err(place.too_large(format!("a line is longer than the limit of {limit} MiB")));
        }
        for piece in buffer.split_inclusive(|&byte| matches!(byte, b'\r' | b'\n')) {
            let end = piece[piece.len() - 1];
            if (std::mem::replace(&mut last_break, end), piece) == (b'\r', b"\n") {
                continue;
            }
            if !matches!(end, b'\r' | b'\n') {
                held.extend(piece);
                continue;
            }
            let place = Place::Line(number);
            number += 1;
            let mut text = piece;
            if !held.is_empty() || continued(piece).is_some() {
                held.extend(piece);
                if let Some(length) = continued(&held[line_start..]) {
                    held.truncate(line_start + length);
                    held.push(b' ');
                    line_start = held.len();
                    continue;
                }
                text = &held;
            }
            Statement::new(place, text).map_or(Ok(()), |statement| take(&statement))?;
            held.clear();
            line_start = 0;
        }
        let length = buffer.len();
        source.consume(length);
    }
}

/// The length of a line before the backslash that continues it. A comment is not continued.
fn continued(line: &[u8]) -> Option<usize> {
    let line = line.trim_ascii_end().strip_suffix(b"\\")?;
    (!words(line).any(|word| word[0] == b'#')).then_some(line.len())
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    (text.split(u8::is_ascii_whitespace)).filter(|word| !word.is_empty())
}

impl<'a> Statement<'a> {
    fn new(place: Place, line: &'a [u8]) -> Option<Self> {
        let line = line.trim_ascii();
        // One zero byte ends a C string. More may be a tail that was never written, and are warned of.
        let line = line.strip_suffix(b"\0").unwrap_or(line).trim_ascii_end();
        let (keyword, rest) = line.split_at(length_to_whitespace(line));
        (*line.first()? != b'#').then_some(Self {
            place,
            keyword,
            rest,
        })
    }

    /// Those after the keyword, up to any comment.
    pub(super) fn words(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        words(self.rest).take_while(|word| word[0] != b'#')
    }

    /// The rest as it is. Only a `#` on its own starts a comment, as `Material #12` is a name.
    pub(super) fn text(&self) -> &'a [u8] {
        let is_comment = |three: &[u8]| three.trim_ascii() == b"#" && three[1] == b'#';
        let end = self.rest.windows(3).position(is_comment);
        self.rest[..end.unwrap_or(self.rest.len())].trim_ascii()
    }

    /// The same with single spaces.
    pub(super) fn name(&self, import: &mut Import) -> String {
        let name = Vec::from_iter(words(self.text())).join(&b' ');
        import.decode_name(self.place.clone(), &name)
    }

    /// Fills the start of `numbers`, and returns how many words there are. A number beyond ±3.4e38
    /// becomes NaN.
    pub(super) fn numbers(&self, numbers: &mut [f64]) -> Result<usize> {
        let mut words = self.words();
        for (count, number) in numbers.iter_mut().enumerate() {
            let Some(word) = words.next() else {
                return Ok(count);
            };
            let found = parse_float(word).ok_or_else(|| self.expected("a number", word))?;
            *number = if is_valid_coordinate(&found) {
                found
            } else {
                f64::NAN
            };
        }
        Ok(numbers.len() + words.count())
    }

    #[cold]
    pub(super) fn expected(&self, wanted: &str, found: &[u8]) -> ParseError {
        let found = quoted(found);
        (self.place).malformed(format!("expected {wanted}, found {found}"))
    }
}
