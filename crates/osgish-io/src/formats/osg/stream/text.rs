//! The text syntax of `.osgt` and `.osg`: tokens separated by white space or line breaks.

use super::skipped::SkippedText;
use super::{Bracket, InputStream, ListLength, NextField, Symbol, Syntax, UniqueId};
use crate::Place;
use crate::error::{ParseError, Result, quoted};
use crate::files::Source;
use crate::formats::osg::objects::array::Scalar;
use crate::text::fast_number::{parse_f32_prefix, parse_u32_prefix};
use crate::text::tokenizer::{Tokenizer, TokenizerState, length_to_whitespace};
use crate::text::{parse_float, parse_token};

/// An [`InputStream`] over an `.osgt` or `.osg` file.
pub(crate) struct TextStream<'a> {
    tokens: Tokenizer<'a>,
    syntax: Syntax,
    version: u32,
    open_braces: usize,
    skipped: SkippedText,
    /// The [replays](Replay) in progress, innermost last.
    replays: Vec<Replay>,
}

/// The state of a *replay*. In a replay, the stream goes back to a shared object's definition,
/// which it skipped earlier, and reads it. See [`skipped`](super::skipped).
struct Replay {
    /// The definition's offset in the skipped text.
    start: usize,
    /// The tokenizer's state before the replay.
    outer_tokens: TokenizerState,
    outer_open_braces: usize,
}

impl<'a> TextStream<'a> {
    /// Opens an `.osgt` file, and reads its header.
    pub(crate) fn from_osgt(source: &'a mut Source<'a>) -> Result<Self> {
        let mut stream = Self::new(Tokenizer::new(source, 1, osgt_token_length), Syntax::Text);
        stream.expect_keyword("#Ascii")?;
        stream.tokens.take("the kind of file")?;
        stream.expect_keyword("#Version")?;
        stream.version = stream.read_number(Scalar::U32)? as u32;

        // Skip the remaining header by lines, since `#Generator` can have any number of tokens.
        while stream.tokens.peek()?.starts_with(b"#") {
            stream.tokens.take("a line of the header")?;
            stream.tokens.rest_of_line()?;
        }
        Ok(stream)
    }

    /// Opens an `.osg` file, which has no header and counts as version 0.
    pub(crate) fn from_dotosg(source: &'a mut Source<'a>) -> Self {
        Self::new(
            Tokenizer::new(source, 1, dotosg_token_length),
            Syntax::DotOsg,
        )
    }

    fn new(tokens: Tokenizer<'a>, syntax: Syntax) -> Self {
        Self {
            tokens,
            syntax,
            version: 0,
            open_braces: 0,
            skipped: SkippedText::default(),
            replays: Vec::new(),
        }
    }

    fn unexpected_token(&self, expected: &str, found: &[u8]) -> ParseError {
        self.place()
            .malformed(format!("expected {expected}, found {}", quoted(found)))
    }

    /// Reads an integer that must fit in `T`. `expected` describes the range for the error message.
    fn read_integer<T: TryFrom<i64> + Into<f64>>(&mut self, expected: &str) -> Result<f64> {
        let parse = |token: &[u8]| Some(T::try_from(parse_integer(token)?).ok()?.into());
        self.tokens.parse(expected, parse)
    }

    /// Appends `count` numbers to `list`.
    ///
    /// A general parser and a fast parser take turns. The general parser, `read_number`, reads one
    /// number, which `narrow` converts to `T`. The fast parser, `parse_prefix`, then reads numbers
    /// until it meets a number that it cannot handle.
    #[inline]
    fn read_many<T>(
        &mut self,
        scalar: Scalar,
        mut count: usize,
        list: &mut Vec<T>,
        parse_prefix: impl Fn(&[u8]) -> Option<(T, usize)>,
        narrow: fn(f64) -> T,
    ) -> Result<()> {
        while count > 0 {
            list.push(narrow(self.read_number(scalar)?));
            count -= 1 + self.tokens.parse_many(count - 1, list, &parse_prefix);
        }
        Ok(())
    }

    /// Skips up to the brace that closes the current block, or up to a token for which `is_stop`
    /// returns true. Nested blocks are skipped whole.
    fn skip_until(&mut self, is_stop: impl Fn(&[u8]) -> bool) -> Result<()> {
        let mut depth = 0_usize;
        loop {
            if depth == 0 {
                let next = self.tokens.peek()?;
                if next == b"}" || is_stop(next) {
                    break;
                }
            }
            let line = self.tokens.place().offset();
            let token = self.tokens.take("a closing brace")?;
            match token {
                b"{" => depth += 1,
                b"}" => depth -= 1,
                _ => {}
            }
            // Record the token, in case it is part of a definition that is needed later. During a
            // replay, it has been recorded already.
            if self.replays.is_empty() {
                self.skipped.push(token, line, self.syntax);
            }
        }
        self.skipped.end_region();
        Ok(())
    }
}

impl InputStream for TextStream<'_> {
    fn syntax(&self) -> Syntax {
        self.syntax
    }

    fn version(&self) -> u32 {
        self.version
    }

    fn place(&self) -> Place {
        self.tokens.place()
    }

    fn read_bool(&mut self) -> Result<bool> {
        let allows_digits = self.syntax == Syntax::DotOsg;
        self.tokens.parse("TRUE or FALSE", |token| match token {
            b"TRUE" | b"FALSE" => Some(token == b"TRUE"),
            b"1" | b"0" => allows_digits.then_some(token == b"1"),
            _ => None,
        })
    }

    #[inline]
    fn read_number(&mut self, scalar: Scalar) -> Result<f64> {
        match scalar {
            Scalar::I8 => self.read_integer::<i8>("a whole number from -128 to 127"),
            Scalar::U8 => self.read_integer::<u8>("a whole number from 0 to 255"),
            Scalar::I16 => self.read_integer::<i16>("a whole number from -32768 to 32767"),
            Scalar::U16 => self.read_integer::<u16>("a whole number from 0 to 65535"),
            Scalar::I32 => self.read_integer::<i32>("a whole number of 32 bits"),
            Scalar::U32 => self.read_integer::<u32>("a whole number of 32 bits, not negative"),
            // Round to `f32` first, so that vertices are exactly the same as in OSG.
            Scalar::F32 => self
                .tokens
                .parse("a number", parse_float::<f32>)
                .map(f64::from),
            Scalar::F64 => self.tokens.parse("a number", parse_float),
        }
    }

    fn read_f32s(&mut self, count: usize, list: &mut Vec<f32>) -> Result<()> {
        self.read_many(Scalar::F32, count, list, parse_f32_prefix, |number| {
            number as f32
        })
    }

    fn read_indices(&mut self, scalar: Scalar, count: usize, list: &mut Vec<u32>) -> Result<()> {
        let max = match scalar {
            Scalar::U8 => u8::MAX.into(),
            Scalar::U16 => u16::MAX.into(),
            _ => u32::MAX,
        };
        let parse_prefix = |text: &[u8]| parse_u32_prefix(text).filter(|&(index, _)| index <= max);
        self.read_many(scalar, count, list, parse_prefix, |number| number as u32)
    }

    fn read_symbol(&mut self) -> Result<Symbol<'_>> {
        if let brace @ (b"{" | b"}") = self.tokens.peek()? {
            let brace = brace.to_vec();
            return Err(self.unexpected_token("a name", &brace));
        }
        let token = self.tokens.take("a name")?;
        let number = parse_integer(token).and_then(|number| number.try_into().ok());
        Ok(number.map_or(Symbol::Name(token), Symbol::Number))
    }

    fn read_bytes(&mut self) -> Result<Vec<u8>> {
        let syntax = self.syntax;
        self.tokens.parse("a name", |token| match token {
            [b'"', contents @ .., b'"'] => Some(unescape(contents, syntax)),
            [b'\'', contents @ .., b'\''] if syntax == Syntax::DotOsg => Some(contents.into()),
            b"{" | b"}" | [b'"', ..] => None,
            unquoted => Some(unquoted.into()),
        })
    }

    fn expect_keyword(&mut self, keyword: &str) -> Result<()> {
        self.tokens
            .parse(keyword, |token| (token == keyword.as_bytes()).then_some(()))?;
        match keyword {
            "{" => self.open_braces += 1,
            "}" => self.open_braces = self.open_braces.saturating_sub(1),
            _ => {}
        }
        Ok(())
    }

    fn peek(&mut self) -> Result<&[u8]> {
        self.tokens.peek()
    }

    fn read_presence_flag(&mut self) -> Result<bool> {
        Ok(true)
    }

    fn open(&mut self, _: Bracket) -> Result<()> {
        self.expect_keyword("{")
    }

    fn close(&mut self, _: Bracket) -> Result<()> {
        self.expect_keyword("}")
    }

    fn open_list(&mut self, bracket: Bracket) -> Result<ListLength> {
        if self.syntax == Syntax::DotOsg {
            // In `.osg` a count is only a hint, and a list can have no count or several.
            while parse_integer(self.tokens.peek()?).is_some() {
                self.tokens.take("a count")?;
            }
            self.open(bracket)?;
            return Ok(ListLength::UntilBrace);
        }

        let count = self.read_number(Scalar::U32)? as usize;
        if count == 0 && self.tokens.peek()? != b"{" {
            return Ok(ListLength::Absent);
        }
        self.open(bracket)?;
        Ok(ListLength::Counted(count))
    }

    /// Accepts fields in any order, whereas OSG ignores the rest of an object after a field that is
    /// out of order.
    fn next_field(&mut self, names: &[&str], expected: usize) -> Result<NextField> {
        const EXPECTED_TOKEN: &str = "a field or a closing brace";
        if self.tokens.peek()? == b"}" {
            return Ok(NextField::End);
        }
        let field_index = |token: &[u8]| {
            (expected..names.len())
                .chain(0..expected)
                .find(|&index| names[index].as_bytes() == token)
        };
        let token = self.tokens.take(EXPECTED_TOKEN)?;
        if let Some(index) = field_index(token) {
            return Ok(NextField::Known(index));
        }

        // A token that cannot be a field name means that the previous field had too many values.
        let token = token.to_vec();
        if !token[0].is_ascii_alphabetic() || token.contains(&b':') {
            return Err(self.unexpected_token(EXPECTED_TOKEN, &token));
        }
        let place = self.place();
        self.skip_until(|token| field_index(token).is_some())?;
        Ok(NextField::Skipped(place, quoted(token)))
    }

    fn skip_block(&mut self) -> Result<()> {
        self.skip_until(|_| false)?;
        self.expect_keyword("}")
    }

    fn start_replay(&mut self, id: &UniqueId) -> Option<usize> {
        let definition = self.skipped.get(id)?;
        let text = self.skipped.text_of(definition);
        self.replays.push(Replay {
            start: definition.range.start,
            outer_tokens: self.tokens.begin_replay(text.into(), definition.line),
            outer_open_braces: self.open_braces,
        });
        Some(text.len())
    }

    fn end_replay(&mut self) {
        let replay = self.replays.pop().expect("a replay has been started");
        self.tokens.end_replay(replay.outer_tokens);
        self.open_braces = replay.outer_open_braces;
    }

    fn is_at_skipped_definition(&self, id: &UniqueId) -> bool {
        let (Some(replay), Some(definition)) = (self.replays.last(), self.skipped.get(id)) else {
            return false;
        };
        replay.start + self.tokens.replay_offset() == definition.range.start
    }

    fn open_braces(&self) -> usize {
        self.open_braces
    }

    /// Fails if any text follows the scene, because that means that an extra closing brace ended
    /// the scene early.
    fn has_trailing_data(&mut self) -> Result<bool> {
        if self.tokens.peek()?.is_empty() {
            return Ok(false);
        }
        self.tokens
            .parse("the end of the file after the scene", |_| None)
    }
}

/// Returns the length of the first token in `text`, in `.osgt` syntax. A quoted string is one
/// token.
fn osgt_token_length(text: &[u8]) -> usize {
    match text {
        [b'"', ..] => quoted_string_length(text),
        _ => length_to_whitespace(text),
    }
}

/// Returns the length of the first token in `text`, in `.osg` syntax. A string can be in double or
/// single quotes, and a brace is a token even without white space around it.
fn dotosg_token_length(text: &[u8]) -> usize {
    let ends_token = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'{' | b'}');
    match text {
        [b'"' | b'\'', ..] => quoted_string_length(text),
        [b'{' | b'}', ..] => 1,
        _ => text.iter().position(ends_token).unwrap_or(text.len()),
    }
}

/// Returns the length of the string at the start of `text`, including both quotes.
fn quoted_string_length(text: &[u8]) -> usize {
    let quote = text[0];
    let mut end = 1;
    while text.get(end).is_some_and(|&byte| byte != quote) {
        end += if text[end] == b'\\' { 2 } else { 1 };
    }
    text.len().min(end + 1)
}

/// Removes the backslash of each escape. In `.osg`, only `\"` and `\\` are escapes.
fn unescape(mut text: &[u8], syntax: Syntax) -> Vec<u8> {
    let mut unescaped = Vec::with_capacity(text.len());
    while let [first, rest @ ..] = text {
        let (byte, rest) = match (first, rest) {
            (b'\\', [next, rest @ ..]) if syntax == Syntax::Text || b"\"\\".contains(next) => {
                (next, rest)
            }
            literal => literal,
        };
        unescaped.push(*byte);
        text = rest;
    }
    unescaped
}

/// Parses a decimal integer, or a hexadecimal integer that starts with `0x`.
fn parse_integer(token: &[u8]) -> Option<i64> {
    match token.strip_prefix(b"0x").or(token.strip_prefix(b"0X")) {
        Some(digits) => i64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok(),
        None => parse_token(token),
    }
}
