//! Text as words between white space, read a buffer at a time.

use std::io::Read;

use crate::error::{Result, quoted};
use crate::source::{BUFFER_BYTES, Source};
use crate::{Place, limits};

/// The length of the word that some text starts with. It takes all of one that is cut short.
pub(crate) type WordLength = fn(&[u8]) -> usize;

pub(crate) struct Words<'a> {
    source: &'a mut Source<'a>,
    buffer: Vec<u8>,
    /// Where in the buffer the words that have not been taken start.
    start: usize,
    has_ended: bool,
    /// The byte before `start`, if that is white space.
    last_space: u8,
    word_length: WordLength,
    /// The line that `start` is on, and that of the last word taken.
    next_line: u64,
    line: u64,
}

/// The usual [`WordLength`].
#[inline]
pub(crate) fn up_to_space(text: &[u8]) -> usize {
    (text.iter().position(u8::is_ascii_whitespace)).unwrap_or(text.len())
}

impl<'a> Words<'a> {
    pub(crate) fn new(
        source: &'a mut Source<'a>,
        first_line: u64,
        word_length: WordLength,
    ) -> Self {
        Self {
            source,
            buffer: Vec::new(),
            start: 0,
            has_ended: false,
            last_space: 0,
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

    /// The next word, if `parse` makes something of it.
    #[inline]
    pub(crate) fn parse<T>(
        &mut self,
        wanted: &str,
        parse: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<T> {
        let word = self.take(wanted)?;
        parse(word).ok_or_else(|| quoted(word)).map_err(|found| {
            let cause = format!("expected {wanted}, found {found}");
            self.place().malformed(cause)
        })
    }

    /// Takes the next word if it is this one.
    pub(crate) fn accept(&mut self, word: &str) -> Result<bool> {
        let is_next = self.peek()? == word.as_bytes();
        if is_next {
            self.pass(word.len());
        }
        Ok(is_next)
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
    fn find(&mut self, word_length: WordLength) -> Result<usize> {
        loop {
            while let Some(&byte) = self.buffer.get(self.start)
                && byte.is_ascii_whitespace()
            {
                // A line may end in either of these, or in both.
                self.next_line +=
                    u64::from(byte == b'\r' || (byte == b'\n' && self.last_space != b'\r'));
                self.last_space = byte;
                self.start += 1;
            }
            let rest = &self.buffer[self.start..];
            let length = word_length(rest);
            if length < rest.len() || self.has_ended {
                return Ok(length);
            }
            self.refill()?;
        }
    }

    #[inline]
    fn pass(&mut self, length: usize) -> &[u8] {
        let word = &self.buffer[self.start..][..length];
        (self.start, self.line, self.last_space) = (self.start + length, self.next_line, 0);
        // Only a string can run over lines.
        if let [b'"' | b'\'', ..] = word {
            self.next_line += word.iter().filter(|&&byte| byte == b'\n').count() as u64;
        }
        word
    }

    #[cold]
    fn refill(&mut self) -> Result<()> {
        self.buffer.drain(..self.start);
        self.start = 0;
        if self.buffer.len() >= limits::WORD_BYTES {
            let limit = limits::WORD_BYTES >> 20;
            let cause = format!("a word is longer than the limit of {limit} MiB");
            return Err(Place::Line(self.next_line).too_large(cause));
        }
        // Doubling keeps a long word from being scanned again and again.
        let wanted = self.buffer.len().max(BUFFER_BYTES);
        let mut more = (&mut *self.source).take(wanted as u64);
        self.has_ended = more.read_to_end(&mut self.buffer)? < wanted;
        Ok(())
    }
}
