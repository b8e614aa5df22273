//! Splits a text stream into tokens that are separated by white space, and counts its lines.

use std::io::Read;
use std::mem;

use crate::error::{ParseError, Result, quoted};
use crate::files::{BUFFER_BYTES, Source};
use crate::text::trim_trailing_nuls;
use crate::{Place, limits};

/// A function that returns the length of the token at the start of a text.
///
/// If the text ends before the token does, the function must return the length of the whole text.
pub(crate) type TokenLengthFn = fn(&[u8]) -> usize;

/// A streaming tokenizer, which holds only one buffer of the text in memory.
pub(crate) struct Tokenizer<'a> {
    source: &'a mut Source<'a>,
    buffer: Vec<u8>,
    /// The offset of the first unconsumed byte in `buffer`.
    cursor: usize,
    /// Whether `buffer` holds all the remaining text.
    is_source_exhausted: bool,
    token_length: TokenLengthFn,
    /// The line number at `cursor`.
    cursor_line: u64,
    /// The line number of the last consumed token.
    token_line: u64,
}

/// The saved state of a [`Tokenizer`] during a [replay](Tokenizer::begin_replay).
pub(crate) struct TokenizerState {
    buffer: Vec<u8>,
    cursor: usize,
    is_source_exhausted: bool,
    cursor_line: u64,
    token_line: u64,
}

/// Returns the length of a token that ends at white space. Most formats use this [`TokenLengthFn`].
#[inline]
pub(crate) fn length_to_whitespace(text: &[u8]) -> usize {
    text.iter()
        .position(u8::is_ascii_whitespace)
        .unwrap_or(text.len())
}

impl<'a> Tokenizer<'a> {
    pub(crate) fn new(
        source: &'a mut Source<'a>,
        first_line: u64,
        token_length: TokenLengthFn,
    ) -> Self {
        Self {
            source,
            buffer: Vec::new(),
            cursor: 0,
            is_source_exhausted: false,
            token_length,
            cursor_line: first_line,
            token_line: first_line,
        }
    }

    /// Returns the line of the last consumed token.
    pub(crate) fn place(&self) -> Place {
        Place::Line(self.token_line)
    }

    /// Returns the next token without consuming it. The token is empty at the end of the text.
    pub(crate) fn peek(&mut self) -> Result<&[u8]> {
        let length = self.seek_token()?;
        Ok(&self.buffer[self.cursor..][..length])
    }

    /// Consumes and returns the next token.
    ///
    /// # Errors
    /// At the end of the text. The message uses `expected` to describe the missing token.
    pub(crate) fn take(&mut self, expected: &str) -> Result<&[u8]> {
        let length = self.seek_token()?;
        if length == 0 {
            let cause = format!("expected {expected}, but the file ends here");
            return Err(self.place().malformed(cause));
        }
        Ok(self.consume(length))
    }

    /// Consumes the next token and converts it with `parse`.
    ///
    /// # Errors
    /// At the end of the text, or if `parse` returns `None`. The token then stays unconsumed.
    #[inline]
    pub(crate) fn parse<T>(
        &mut self,
        expected: &str,
        parse: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<T> {
        let token = self.take(expected)?;
        let length = token.len();
        parse(token).ok_or_else(|| self.reject_token(length, expected))
    }

    /// Moves the cursor back before the last token, and returns an error that quotes the token.
    #[cold]
    fn reject_token(&mut self, length: usize, expected: &str) -> ParseError {
        self.cursor -= length;
        self.cursor_line = self.token_line;
        let found = quoted(&self.buffer[self.cursor..][..length]);
        self.place()
            .malformed(format!("expected {expected}, found {found}"))
    }

    /// Starts a replay, during which tokens come from `text` instead of the source. A reader uses
    /// this to parse text that it skipped earlier.
    ///
    /// `text` starts at line number `line`. Pass the returned state to
    /// [`end_replay`](Self::end_replay) to resume reading from the source.
    pub(crate) fn begin_replay(&mut self, text: Vec<u8>, line: u64) -> TokenizerState {
        let mut state = TokenizerState {
            buffer: text,
            cursor: 0,
            is_source_exhausted: true,
            cursor_line: line,
            token_line: line,
        };
        self.swap_state(&mut state);
        state
    }

    /// Ends a replay, and restores the state from before the replay.
    pub(crate) fn end_replay(&mut self, mut saved: TokenizerState) {
        self.swap_state(&mut saved);
    }

    /// Returns the number of bytes of the replayed text that have been consumed.
    pub(crate) fn replay_offset(&self) -> usize {
        self.cursor
    }

    fn swap_state(&mut self, other: &mut TokenizerState) {
        mem::swap(&mut self.buffer, &mut other.buffer);
        mem::swap(&mut self.cursor, &mut other.cursor);
        mem::swap(
            &mut self.is_source_exhausted,
            &mut other.is_source_exhausted,
        );
        mem::swap(&mut self.cursor_line, &mut other.cursor_line);
        mem::swap(&mut self.token_line, &mut other.token_line);
    }

    /// Parses up to `max_count` tokens, appends their values to `values`, and returns how many it
    /// parsed.
    ///
    /// This is the fast path for long arrays. `parse_prefix` parses the value at the start of a
    /// text, and returns the value and the number of bytes that were parsed.
    ///
    /// Parsing stops early at a token that `parse_prefix` does not parse in full, or that is not
    /// completely in the buffer. The caller should then read that token with [`Self::parse`].
    #[inline]
    pub(crate) fn parse_many<T>(
        &mut self,
        max_count: usize,
        values: &mut Vec<T>,
        parse_prefix: impl Fn(&[u8]) -> Option<(T, usize)>,
    ) -> usize {
        let text = &self.buffer[self.cursor..];
        let initial_count = values.len();
        let mut rest = text;
        while values.len() - initial_count < max_count
            && let trimmed = rest.trim_ascii_start()
            && let Some((value, length)) = parse_prefix(trimmed)
            && trimmed.get(length).is_some_and(u8::is_ascii_whitespace)
        {
            values.push(value);
            rest = &trimmed[length..];
        }
        self.consume(text.len() - rest.len());
        self.token_line = self.cursor_line;
        values.len() - initial_count
    }

    /// Consumes the rest of the last token's line, and returns it without surrounding white space.
    pub(crate) fn rest_of_line(&mut self) -> Result<&[u8]> {
        if self.cursor_line > self.token_line {
            // A call to `peek` has already skipped the end of the line.
            return Ok(&[]);
        }
        loop {
            let rest = &self.buffer[self.cursor..];
            match rest.iter().position(|byte| b"\r\n".contains(byte)) {
                Some(length) => return Ok(self.consume(length).trim_ascii()),
                None if self.is_source_exhausted => {
                    return Ok(self.consume(rest.len()).trim_ascii());
                }
                None => self.refill()?,
            }
        }
    }

    /// Skips white space, loads the whole next token into the buffer, and returns its length.
    #[inline]
    fn seek_token(&mut self) -> Result<usize> {
        loop {
            let rest = &self.buffer[self.cursor..];
            let space_length = rest.len() - rest.trim_ascii_start().len();
            let length = (self.token_length)(&rest[space_length..]);
            let is_complete = space_length + length < rest.len() || self.is_source_exhausted;
            // The buffer may end between the CR and the LF of one line break. Leave that CR
            // unconsumed until after the refill, so that the break is not counted twice.
            let keeps_cr = !is_complete && rest[..space_length].ends_with(b"\r");
            let skipped = space_length - usize::from(keeps_cr);
            self.cursor += skipped;
            self.cursor_line += count_line_breaks(&rest[..skipped]);
            if is_complete {
                return Ok(length);
            }
            self.refill()?;
        }
    }

    /// Consumes and returns `length` bytes. They may contain line breaks, as a quoted string can.
    #[inline]
    fn consume(&mut self, length: usize) -> &[u8] {
        let text = &self.buffer[self.cursor..][..length];
        self.cursor += length;
        self.token_line = self.cursor_line;
        self.cursor_line += count_line_breaks(text);
        text
    }

    /// Discards the consumed bytes, and appends more text from the source.
    #[cold]
    fn refill(&mut self) -> Result<()> {
        self.buffer.drain(..self.cursor);
        self.cursor = 0;
        if self.buffer.len() >= limits::MAX_TOKEN_BYTES {
            let limit = limits::MAX_TOKEN_BYTES >> 20;
            let cause = format!("a word is longer than the limit of {limit} MiB");
            return Err(Place::Line(self.cursor_line).too_large(cause));
        }

        // A long token is scanned again after each refill. Doubling the buffer keeps the total time
        // linear.
        let requested = self.buffer.len().max(BUFFER_BYTES);
        let mut chunk = (&mut *self.source).take(requested as u64);
        self.is_source_exhausted = chunk.read_to_end(&mut self.buffer)? < requested;
        if self.is_source_exhausted {
            self.buffer.truncate(trim_trailing_nuls(&self.buffer).len());
        }
        Ok(())
    }
}

/// Returns the number of line breaks in a text. Each LF, CR or CR LF is one line break.
#[inline]
fn count_line_breaks(text: &[u8]) -> u64 {
    // The count in a chunk of 255 bytes fits in a `u8`, which lets the compiler vectorise the sum.
    let count = |target| {
        let count_in = |chunk: &[u8]| {
            chunk
                .iter()
                .map(|&byte| u8::from(byte == target))
                .sum::<u8>()
        };
        text.chunks(u8::MAX.into())
            .map(|chunk| u64::from(count_in(chunk)))
            .sum::<u64>()
    };
    match (count(b'\n'), count(b'\r')) {
        (breaks, 0) | (0, breaks) => breaks,
        (lf_count, cr_count) => {
            let cr_lf_count = text.windows(2).filter(|&pair| pair == b"\r\n").count();
            lf_count + cr_count - cr_lf_count as u64
        }
    }
}

#[cfg(test)]
mod tests {
    use super::count_line_breaks;

    #[test]
    fn line_breaks_are_counted_in_any_mixture_of_line_endings() {
        for text in ["\n\n\n", "\r\r\r", "\r\n\r\n\r\n", "a\rb\nc\r\n", "\n\r\r"] {
            assert_eq!(count_line_breaks(text.as_bytes()), 3, "{text:?}");
        }
    }
}
