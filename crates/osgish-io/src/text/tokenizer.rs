//! Text as words between white space, read a buffer at a time.

use std::io::Read;
use std::mem;

use crate::error::{ParseError, Result, quoted};
use crate::files::{BUFFER_BYTES, Source};
use crate::text::trim_trailing_nuls;
use crate::{Place, limits};

/// The length of the word that some text starts with. It takes all of one that is cut short.
pub(crate) type TokenLengthFn = fn(&[u8]) -> usize;

pub(crate) struct Tokenizer<'a> {
    source: &'a mut Source<'a>,
    buffer: Vec<u8>,
    /// Where in the buffer the words that have not been taken start.
    start: usize,
    has_ended: bool,
    word_length: TokenLengthFn,
    /// The line that `start` is on, and that of the last word taken.
    next_line: u64,
    line: u64,
}

/// The state of [`Tokenizer`] while they are diverted to another text.
pub(crate) struct TokenizerState {
    buffer: Vec<u8>,
    start: usize,
    has_ended: bool,
    next_line: u64,
    line: u64,
}

/// The usual [`TokenLengthFn`].
#[inline]
pub(crate) fn length_to_whitespace(text: &[u8]) -> usize {
    (text.iter().position(u8::is_ascii_whitespace)).unwrap_or(text.len())
}

impl<'a> Tokenizer<'a> {
    pub(crate) fn new(
        source: &'a mut Source<'a>,
        first_line: u64,
        word_length: TokenLengthFn,
    ) -> Self {
        Self {
            source,
            buffer: Vec::new(),
            start: 0,
            has_ended: false,
            word_length,
            next_line: first_line,
            line: first_line,
        }
    }

    /// Of the last word taken.
    pub(crate) fn place(&self) -> Place {
        Place::Line(self.line)
    }

    /// The next word, which is empty at the end.
    pub(crate) fn peek(&mut self) -> Result<&[u8]> {
        let length = self.find(self.word_length)?;
        Ok(&self.buffer[self.start..][..length])
    }

    /// The next word. `wanted` says what is missing if there is none.
    pub(crate) fn take(&mut self, wanted: &str) -> Result<&[u8]> {
        let length = self.find(self.word_length)?;
        if length == 0 {
            let cause = format!("expected {wanted}, but the file ends here");
            return Err(self.place().malformed(cause));
        }
        Ok(self.pass(length))
    }

    /// Takes the next word, if `parse` makes something of it.
    #[inline]
    pub(crate) fn parse<T>(
        &mut self,
        wanted: &str,
        parse: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<T> {
        let word = self.take(wanted)?;
        let length = word.len();
        parse(word).ok_or_else(|| self.put_back(length, wanted))
    }

    /// Undoes the taking of a word that is not what was wanted, and returns the error.
    #[cold]
    fn put_back(&mut self, length: usize, wanted: &str) -> ParseError {
        self.start -= length;
        self.next_line = self.line;
        let found = quoted(&self.buffer[self.start..][..length]);
        self.place()
            .malformed(format!("expected {wanted}, found {found}"))
    }

    /// Goes on with the words of `text` alone, until the returned position is
    /// [restored](Self::end_replay).
    pub(crate) fn begin_replay(&mut self, text: Vec<u8>, line: u64) -> TokenizerState {
        let mut position = TokenizerState {
            buffer: text,
            start: 0,
            has_ended: true,
            next_line: line,
            line,
        };
        self.swap(&mut position);
        position
    }

    pub(crate) fn end_replay(&mut self, mut position: TokenizerState) {
        self.swap(&mut position);
    }

    /// Returns how many bytes of a [diverted](Self::begin_replay) text have been taken.
    pub(crate) fn replay_offset(&self) -> usize {
        self.start
    }

    fn swap(&mut self, other: &mut TokenizerState) {
        mem::swap(&mut self.buffer, &mut other.buffer);
        mem::swap(&mut self.start, &mut other.start);
        mem::swap(&mut self.has_ended, &mut other.has_ended);
        mem::swap(&mut self.next_line, &mut other.next_line);
        mem::swap(&mut self.line, &mut other.line);
    }

    /// Adds up to `most` words to a list, and returns how many. `start_of` gives the value that some
    /// text starts with, and its length. This is a short cut for [`Self::parse`]: it stops before
    /// any word that is not plainly such a value, or that the buffer does not hold.
    #[inline]
    pub(crate) fn parse_many<T>(
        &mut self,
        most: usize,
        list: &mut Vec<T>,
        start_of: impl Fn(&[u8]) -> Option<(T, usize)>,
    ) -> usize {
        let (text, before) = (&self.buffer[self.start..], list.len());
        let mut rest = text;
        while list.len() - before < most
            && let word = rest.trim_ascii_start()
            && let Some((value, length)) = start_of(word)
            && word.get(length).is_some_and(u8::is_ascii_whitespace)
        {
            list.push(value);
            rest = &word[length..];
        }
        self.pass(text.len() - rest.len());
        self.line = self.next_line;
        list.len() - before
    }

    /// What is left of the line of the last word taken.
    pub(crate) fn rest_of_line(&mut self) -> Result<&[u8]> {
        let is_break = |byte: &u8| b"\r\n".contains(byte);
        loop {
            let rest = &self.buffer[self.start..];
            match rest.iter().position(is_break) {
                _ if self.next_line > self.line => return Ok(&[]),
                Some(length) => return Ok(self.pass(length).trim_ascii()),
                None if self.has_ended => return Ok(self.pass(rest.len()).trim_ascii()),
                None => self.refill()?,
            }
        }
    }

    /// Moves to the next word, has all of it in the buffer, and returns its length.
    #[inline]
    fn find(&mut self, word_length: TokenLengthFn) -> Result<usize> {
        loop {
            let rest = &self.buffer[self.start..];
            let space = rest.len() - rest.trim_ascii_start().len();
            let length = word_length(&rest[space..]);
            let is_whole = space + length < rest.len() || self.has_ended;
            // The end of a line may be two bytes, which must be counted together.
            let space = space - usize::from(!is_whole && rest[..space].ends_with(b"\r"));
            (self.start, self.next_line) = (
                self.start + space,
                self.next_line + line_breaks(&rest[..space]),
            );
            if is_whole {
                return Ok(length);
            }
            self.refill()?;
        }
    }

    /// Takes some text from the start of the buffer. A string can run over lines.
    #[inline]
    fn pass(&mut self, length: usize) -> &[u8] {
        let text = &self.buffer[self.start..][..length];
        (self.start, self.line) = (self.start + length, self.next_line);
        self.next_line += line_breaks(text);
        text
    }

    #[cold]
    fn refill(&mut self) -> Result<()> {
        self.buffer.drain(..self.start);
        self.start = 0;
        if self.buffer.len() >= limits::MAX_TOKEN_BYTES {
            let limit = limits::MAX_TOKEN_BYTES >> 20;
            let cause = format!("a word is longer than the limit of {limit} MiB");
            return Err(Place::Line(self.next_line).too_large(cause));
        }
        // Doubling keeps a long word from being scanned again and again.
        let wanted = self.buffer.len().max(BUFFER_BYTES);
        let mut more = (&mut *self.source).take(wanted as u64);
        self.has_ended = more.read_to_end(&mut self.buffer)? < wanted;
        if self.has_ended {
            self.buffer.truncate(trim_trailing_nuls(&self.buffer).len());
        }
        Ok(())
    }
}

/// Lines may end in either byte, or in both.
#[inline]
fn line_breaks(text: &[u8]) -> u64 {
    // Sums that fit a byte are made many at a time.
    let count = |end| {
        let sum = |piece: &[u8]| piece.iter().map(|&byte| u8::from(byte == end)).sum::<u8>();
        text.chunks(u8::MAX.into())
            .map(|piece| u64::from(sum(piece)))
            .sum::<u64>()
    };
    count(b'\n').max(count(b'\r'))
}
