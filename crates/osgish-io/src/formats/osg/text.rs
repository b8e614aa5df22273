//! The spelling of `.osgt` and `.osg`: words between white space, where lines mean nothing.

use super::field::Field;
use super::skipped::SkippedText;
use super::stream::{Bracket, Id, Length, NextField, Scalar, Spelling, Stream, Symbol};
use crate::Place;
use crate::error::{ParseError, Result, quoted};
use crate::files::Source;
use crate::text::fast_number::{parse_f32_prefix, parse_u32_prefix};
use crate::text::tokenizer::{Tokenizer, TokenizerState, length_to_whitespace};
use crate::text::{parse_float, parse_token};

pub(super) struct TextStream<'a> {
    words: Tokenizer<'a>,
    spelling: Spelling,
    version: u32,
    open_braces: usize,
    skipped: SkippedText,
    replays: Vec<Replay>,
}

/// A skipped definition that is being read.
struct Replay {
    /// Its offset among the skipped words.
    start: usize,
    /// The state to go back to.
    position: TokenizerState,
    open_braces: usize,
}

impl<'a> TextStream<'a> {
    /// Reads the header of an `.osgt` file.
    pub(super) fn new(source: &'a mut Source<'a>) -> Result<Self> {
        let mut stream = Self::of(Tokenizer::new(source, 1, word_length), Spelling::Text);
        stream.keyword("#Ascii")?;
        stream.words.take("the kind of file")?;
        stream.keyword("#Version")?;
        stream.version = stream.number(Scalar::U32)? as u32;
        // A generator's name may have any number of words.
        while stream.words.peek()?.starts_with(b"#") {
            stream.words.take("a line of the header")?;
            stream.words.rest_of_line()?;
        }
        Ok(stream)
    }

    /// An `.osg` file has no header, and counts as version 0.
    pub(super) fn legacy(source: &'a mut Source<'a>) -> Self {
        Self::of(
            Tokenizer::new(source, 1, legacy_word_length),
            Spelling::Legacy,
        )
    }

    fn of(words: Tokenizer<'a>, spelling: Spelling) -> Self {
        Self {
            words,
            spelling,
            version: 0,
            open_braces: 0,
            skipped: SkippedText::default(),
            replays: Vec::new(),
        }
    }

    fn unexpected(&self, wanted: &str, found: &[u8]) -> ParseError {
        self.place()
            .malformed(format!("expected {wanted}, found {}", quoted(found)))
    }

    fn integer<T: TryFrom<i64> + Into<f64>>(&mut self, wanted: &str) -> Result<f64> {
        let parse = |word: &[u8]| Some(T::try_from(parse_integer(word)?).ok()?.into());
        self.words.parse(wanted, parse)
    }

    /// Reads numbers by the short cut of `start_of`, and each one that it stops at as any other.
    #[inline]
    fn many<T>(
        &mut self,
        scalar: Scalar,
        mut count: usize,
        list: &mut Vec<T>,
        start_of: impl Fn(&[u8]) -> Option<(T, usize)>,
        narrow: fn(f64) -> T,
    ) -> Result<()> {
        while count > 0 {
            list.push(narrow(self.number(scalar)?));
            count -= 1 + self.words.parse_many(count - 1, list, &start_of);
        }
        Ok(())
    }

    /// Passes over words, and braces as a whole, up to one that `stop` takes or a closing brace.
    fn skip_until(&mut self, stop: impl Fn(&[u8]) -> bool) -> Result<()> {
        let mut depth = 0_usize;
        while depth > 0 || self.words.peek().map(|word| word != b"}" && !stop(word))? {
            let line = self.words.place().offset();
            let word = self.words.take("a closing brace")?;
            match word {
                b"{" => depth += 1,
                b"}" => depth -= 1,
                _ => {}
            }
            // What a replay skips has been kept already.
            if self.replays.is_empty() {
                self.skipped.push(word, line, self.spelling);
            }
        }
        self.skipped.end();
        Ok(())
    }
}

/// A string in quotes is one word, with its quotes.
fn word_length(text: &[u8]) -> usize {
    match text {
        [b'"', ..] => string_length(text),
        _ => length_to_whitespace(text),
    }
}

/// A brace is a word even where it touches another.
fn legacy_word_length(text: &[u8]) -> usize {
    let is_end = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'{' | b'}');
    match text {
        [b'"' | b'\'', ..] => string_length(text),
        [b'{' | b'}', ..] => 1,
        _ => text.iter().position(is_end).unwrap_or(text.len()),
    }
}

fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while text.get(at).is_some_and(|&byte| byte != text[0]) {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

/// In `.osg`, a backslash before anything but a quote or another backslash stays.
fn unescaped(mut text: &[u8], spelling: Spelling) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    while let [first, rest @ ..] = text {
        let (byte, rest) = match (first, rest) {
            (b'\\', [next, rest @ ..]) if spelling == Spelling::Text || b"\"\\".contains(next) => {
                (next, rest)
            }
            other => other,
        };
        plain.push(*byte);
        text = rest;
    }
    plain
}

fn parse_integer(word: &[u8]) -> Option<i64> {
    match word.strip_prefix(b"0x").or(word.strip_prefix(b"0X")) {
        Some(digits) => i64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok(),
        None => parse_token(word),
    }
}

impl Stream for TextStream<'_> {
    fn spelling(&self) -> Spelling {
        self.spelling
    }

    fn version(&self) -> u32 {
        self.version
    }

    fn place(&self) -> Place {
        self.words.place()
    }

    fn boolean(&mut self) -> Result<bool> {
        let takes_digits = self.spelling == Spelling::Legacy;
        self.words.parse("TRUE or FALSE", |word| match word {
            b"TRUE" | b"FALSE" => Some(word == b"TRUE"),
            b"1" | b"0" => takes_digits.then_some(word == b"1"),
            _ => None,
        })
    }

    #[inline]
    fn number(&mut self, scalar: Scalar) -> Result<f64> {
        match scalar {
            Scalar::I8 => self.integer::<i8>("a whole number from -128 to 127"),
            Scalar::U8 => self.integer::<u8>("a whole number from 0 to 255"),
            Scalar::I16 => self.integer::<i16>("a whole number from -32768 to 32767"),
            Scalar::U16 => self.integer::<u16>("a whole number from 0 to 65535"),
            Scalar::I32 => self.integer::<i32>("a whole number of 32 bits"),
            Scalar::U32 => self.integer::<u32>("a whole number of 32 bits, not negative"),
            // Rounded as OSG rounds it, so that we have OSG's own vertices.
            Scalar::F32 => self
                .words
                .parse("a number", parse_float::<f32>)
                .map(f64::from),
            Scalar::F64 => self.words.parse("a number", parse_float),
        }
    }

    fn singles(&mut self, count: usize, list: &mut Vec<f32>) -> Result<()> {
        self.many(Scalar::F32, count, list, parse_f32_prefix, |number| {
            number as f32
        })
    }

    fn indices(&mut self, scalar: Scalar, count: usize, list: &mut Vec<u32>) -> Result<()> {
        let most = match scalar {
            Scalar::U8 => u8::MAX.into(),
            Scalar::U16 => u16::MAX.into(),
            _ => u32::MAX,
        };
        let start_of = |text: &[u8]| parse_u32_prefix(text).filter(|&(index, _)| index <= most);
        self.many(scalar, count, list, start_of, |number| number as u32)
    }

    fn symbol(&mut self) -> Result<Symbol<'_>> {
        if let brace @ (b"{" | b"}") = self.words.peek()? {
            let brace = brace.to_vec();
            return Err(self.unexpected("a name", &brace));
        }
        let word = self.words.take("a name")?;
        let value = parse_integer(word).and_then(|value| value.try_into().ok());
        Ok(value.map_or(Symbol::Name(word), Symbol::Value))
    }

    fn string(&mut self) -> Result<Vec<u8>> {
        let spelling = self.spelling;
        self.words.parse("a name", |word| match word {
            [b'"', within @ .., b'"'] => Some(unescaped(within, spelling)),
            [b'\'', within @ .., b'\''] if spelling == Spelling::Legacy => Some(within.into()),
            b"{" | b"}" | [b'"', ..] => None,
            bare => Some(bare.into()),
        })
    }

    fn keyword(&mut self, wanted: &str) -> Result<()> {
        (self.words).parse(wanted, |word| (word == wanted.as_bytes()).then_some(()))?;
        match wanted {
            "{" => self.open_braces += 1,
            "}" => self.open_braces = self.open_braces.saturating_sub(1),
            _ => {}
        }
        Ok(())
    }

    fn peek(&mut self) -> Result<&[u8]> {
        self.words.peek()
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

    fn open_list(&mut self, bracket: Bracket) -> Result<Length> {
        if self.spelling == Spelling::Legacy {
            // Its counts are only hints, and there may be none or several.
            while parse_integer(self.words.peek()?).is_some() {
                self.words.take("a count")?;
            }
            return self.open(bracket).map(|()| Length::UpToBrace);
        }
        let count = self.number(Scalar::U32)? as usize;
        if count == 0 && self.words.peek()? != b"{" {
            return Ok(Length::Absent);
        }
        self.open(bracket).map(|()| Length::Counted(count))
    }

    /// OSG drops the rest of an object at a field out of place; we take it wherever it stands.
    fn next_field(&mut self, fields: &[Field], next: usize) -> Result<NextField> {
        const WANTED: &str = "a field or a closing brace";
        if self.words.peek()? == b"}" {
            return Ok(NextField::End);
        }
        let find = |word: &[u8]| {
            (next..fields.len())
                .chain(0..next)
                .find(|&index| fields[index].name.as_bytes() == word)
        };
        let word = self.words.take(WANTED)?;
        if let Some(index) = find(word) {
            return Ok(NextField::Known(index));
        }
        let word = word.to_vec();
        // Anything else shows that the field before it had more in it than it should.
        if !word[0].is_ascii_alphabetic() || word.contains(&b':') {
            return Err(self.unexpected(WANTED, &word));
        }
        let place = self.place();
        self.skip_until(|word| find(word).is_some())?;
        Ok(NextField::Skipped(place, quoted(word)))
    }

    fn skip_block(&mut self) -> Result<()> {
        self.skip_until(|_| false)?;
        self.keyword("}")
    }

    fn start_replay(&mut self, id: &Id) -> Option<usize> {
        let definition = self.skipped.get(id)?;
        let words = self.skipped.words(definition);
        self.replays.push(Replay {
            start: definition.words.start,
            position: self.words.begin_replay(words.into(), definition.line),
            open_braces: self.open_braces,
        });
        Some(words.len())
    }

    fn end_replay(&mut self) {
        let replay = self.replays.pop().expect("a replay has been started");
        self.words.end_replay(replay.position);
        self.open_braces = replay.open_braces;
    }

    fn is_at_skipped_definition(&self, id: &Id) -> bool {
        let replay_and_definition = self.replays.last().zip(self.skipped.get(id));
        replay_and_definition.is_some_and(|(replay, definition)| {
            replay.start + self.words.replay_offset() == definition.words.start
        })
    }

    fn open_braces(&self) -> usize {
        self.open_braces
    }

    /// More text shows a brace too many somewhere, and so is an error.
    fn has_more(&mut self) -> Result<bool> {
        if self.words.peek()?.is_empty() {
            return Ok(false);
        }
        (self.words).parse("the end of the file after the scene", |_| None)
    }
}
