//! The spelling of `.osgt`: words between white space, where lines mean nothing.

use std::collections::HashSet;

use super::class::Field;
use super::stream::{Bracket, Id, NextField, Scalar, Stream, Symbol};
use crate::Place;
use crate::error::{Fault, Result, quoted};
use crate::text::parsed;

pub(super) struct TextStream<'a> {
    /// What has not been read, without the white space in front.
    rest: &'a [u8],
    /// The line that `rest` starts on, and that of the word before it.
    next_line: u64,
    line: u64,
    version: u32,
    skipped: HashSet<Id>,
}

impl<'a> TextStream<'a> {
    /// Reads the header.
    pub(super) fn new(text: &'a [u8]) -> Result<Self> {
        let mut stream = Self {
            rest: text,
            next_line: 1,
            line: 1,
            version: 0,
            skipped: HashSet::new(),
        };
        stream.advance(0);
        stream.keyword("#Ascii")?;
        stream.word("the kind of file")?;
        stream.keyword("#Version")?;
        stream.version = stream.number(Scalar::U32)? as u32;
        // A generator's name may have any number of words.
        while stream.rest.starts_with(b"#") {
            stream.advance(
                stream
                    .rest
                    .iter()
                    .take_while(|byte| !b"\r\n".contains(byte))
                    .count(),
            );
        }
        Ok(stream)
    }

    /// The next word, or nothing at the end. A string in quotes is one word, with its quotes.
    fn peek(&self) -> &'a [u8] {
        let length = if self.rest.starts_with(b"\"") {
            let mut at = 1;
            while self.rest.get(at).is_some_and(|&byte| byte != b'"') {
                at += if self.rest[at] == b'\\' { 2 } else { 1 };
            }
            self.rest.len().min(at + 1)
        } else {
            self.rest
                .iter()
                .take_while(|byte| !byte.is_ascii_whitespace())
                .count()
        };
        &self.rest[..length]
    }

    fn advance(&mut self, length: usize) {
        let rest = self.rest[length..].trim_ascii_start();
        let passed = &self.rest[..self.rest.len() - rest.len()];
        self.line = self.next_line;
        self.next_line += passed.iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.rest = rest;
    }

    fn word(&mut self, wanted: &str) -> Result<&'a [u8]> {
        let word = self.peek();
        if word.is_empty() {
            return Err(self
                .place()
                .malformed(format!("expected {wanted}, but the file ends here")));
        }
        self.advance(word.len());
        Ok(word)
    }

    /// The next word, if `parse` takes it.
    fn parse<T>(&mut self, wanted: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let word = self.word(wanted)?;
        str::from_utf8(word)
            .ok()
            .and_then(parse)
            .ok_or_else(|| self.unexpected(wanted, word))
    }

    fn unexpected(&self, wanted: &str, found: &[u8]) -> Fault {
        self.place()
            .malformed(format!("expected {wanted}, found {}", quoted(found)))
    }

    fn integer<T: TryFrom<i64> + Into<f64>>(&mut self, wanted: &str) -> Result<f64> {
        self.parse(wanted, |word| {
            Some(T::try_from(parse_integer(word)?).ok()?.into())
        })
    }

    /// Passes over words, and braces as a whole, up to one that `stop` takes or a closing brace.
    fn skip_until(&mut self, stop: impl Fn(&[u8]) -> bool) -> Result<()> {
        let mut depth = 0_usize;
        while depth > 0 || !(self.peek() == b"}" || stop(self.peek())) {
            let id = match self.word("a closing brace")? {
                b"{" => {
                    depth += 1;
                    continue;
                }
                b"}" => {
                    depth -= 1;
                    continue;
                }
                b"UniqueID" => Id::Object,
                b"ArrayID" => Id::Array,
                _ => continue,
            };
            self.skipped.extend(parsed(self.peek()).map(id));
        }
        Ok(())
    }
}

fn parse_integer(word: &str) -> Option<i64> {
    match word.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    }
}

impl Stream for TextStream<'_> {
    fn version(&self) -> u32 {
        self.version
    }

    fn place(&self) -> Place {
        Place::Line(self.line)
    }

    fn boolean(&mut self) -> Result<bool> {
        self.parse("TRUE or FALSE", |word| match word {
            "TRUE" => Some(true),
            "FALSE" => Some(false),
            _ => None,
        })
    }

    fn number(&mut self, scalar: Scalar) -> Result<f64> {
        match scalar {
            Scalar::I8 => self.integer::<i8>("a whole number from -128 to 127"),
            Scalar::U8 => self.integer::<u8>("a whole number from 0 to 255"),
            Scalar::I16 => self.integer::<i16>("a whole number from -32768 to 32767"),
            Scalar::U16 => self.integer::<u16>("a whole number from 0 to 65535"),
            Scalar::I32 => self.integer::<i32>("a whole number of 32 bits"),
            Scalar::U32 => self.integer::<u32>("a whole number of 32 bits, not negative"),
            // Rounded as OSG rounds it, so that we have OSG's own vertices.
            Scalar::F32 => self.parse("a number", |word| word.parse::<f32>().ok().map(f64::from)),
            Scalar::F64 => self.parse("a number", |word| word.parse().ok()),
        }
    }

    fn symbol(&mut self) -> Result<Symbol<'_>> {
        let word = self.word("a name")?;
        let value = str::from_utf8(word).ok().and_then(parse_integer);
        Ok(value
            .and_then(|value| value.try_into().ok())
            .map_or(Symbol::Name(word), Symbol::Value))
    }

    fn string(&mut self) -> Result<String> {
        let text = match self.word("a name")? {
            [b'"', within @ .., b'"'] => {
                let mut bytes = within.iter().copied();
                let unescaped = || {
                    bytes.next().and_then(|byte| {
                        if byte == b'\\' {
                            bytes.next()
                        } else {
                            Some(byte)
                        }
                    })
                };
                std::iter::from_fn(unescaped).collect()
            }
            word @ (b"{" | b"}" | [b'"', ..]) => return Err(self.unexpected("a name", word)),
            word => word.to_vec(),
        };
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    fn keyword(&mut self, wanted: &str) -> Result<()> {
        self.parse(wanted, |word| (word == wanted).then_some(()))
    }

    fn is_next(&self, word: &str) -> bool {
        self.peek() == word.as_bytes()
    }

    fn is_present(&mut self) -> Result<bool> {
        Ok(true)
    }

    fn open(&mut self, _: Bracket) -> Result<()> {
        self.keyword("{")
    }

    fn close(&mut self, _: Bracket) -> Result<()> {
        self.keyword("}")
    }

    fn opens_empty_list(&mut self, _: Bracket) -> bool {
        self.peek() == b"{"
    }

    /// OSG drops the rest of an object at a field out of place; we take it wherever it stands.
    fn next_field(&mut self, fields: &[&Field], next: usize) -> Result<NextField> {
        if self.peek() == b"}" {
            return Ok(NextField::End);
        }
        let find = |word: &[u8]| {
            (next..fields.len())
                .chain(0..next)
                .find(|&index| fields[index].name.as_bytes() == word)
        };
        let word = self.word("a field or a closing brace")?;
        if let Some(index) = find(word) {
            return Ok(NextField::Known(index));
        }
        // Anything else shows that the field before it had more in it than it should.
        if !word[0].is_ascii_alphabetic() || word.contains(&b':') {
            return Err(self.unexpected("a field or a closing brace", word));
        }
        let line = self.line;
        self.skip_until(|word| find(word).is_some())?;
        self.line = line;
        Ok(NextField::Skipped(quoted(word)))
    }

    fn skip_block(&mut self) -> Result<()> {
        self.skip_until(|_| false)?;
        self.keyword("}")
    }

    fn was_skipped(&self, id: Id) -> bool {
        self.skipped.contains(&id)
    }

    fn finish(&mut self) -> Result<()> {
        match self.word("nothing") {
            Ok(word) => Err(self.unexpected("the end of the file after the scene", word)),
            Err(_) => Ok(()),
        }
    }
}
