//! The text and binary syntax of OSG's serializer format, like `osgDB::OutputStream`.
//!
//! Text has field names and braces, and omits fields that have their default values. Binary has no
//! names, stores every field, and starts each block with the block's size. The writer makes the
//! same calls for both, and each syntax ignores the parts that it does not need.

use std::io::{self, Write};

use nalgebra::Matrix4;

use crate::files::BUFFER_BYTES;
use crate::formats::osg::objects::EnumTable;
use crate::formats::osg::stream::{Bracket, HAS_BLOCK_SIZES};
use crate::formats::osg_signatures::OSGB_MAGIC;

/// The file version that OSG 3.6.5 writes.
const VERSION: u32 = 161;
/// The file type of a scene, as opposed to an image or another object.
const SCENE_FILE: u32 = 1;
/// The compressor name that marks a file as uncompressed.
const NO_COMPRESSOR: &str = "0";

const INDENT_WIDTH: usize = 2;
/// The deepest indentation in a text file. Without a limit, the file for a deep graph would be
/// mostly spaces.
const MAX_INDENT_LEVELS: usize = 40;

/// A stream of fields and values, in text or binary syntax.
///
/// The methods return `&mut Self` so that calls can be chained. An I/O error is reported only by
/// [`finish`](Self::finish).
pub(super) struct OutputStream<'a> {
    is_binary: bool,
    has_rounded: bool,
    /// The bytes that have not been passed to `sink` yet. A binary file stays here until it is
    /// complete, because each block's size is filled in when the block closes.
    buffer: Vec<u8>,
    sink: &'a mut dyn Write,
    /// The first error from `sink`.
    result: io::Result<()>,
    /// For each open bracket, the offset of its size field in `buffer`, if it has one.
    open_brackets: Vec<Option<usize>>,
}

impl<'a> OutputStream<'a> {
    /// Creates a text stream, and writes the file's header.
    pub(super) fn text(sink: &'a mut dyn Write) -> Self {
        let generator = concat!("osgish ", env!("CARGO_PKG_VERSION"));
        let header = format!("#Ascii Scene\n#Version {VERSION}\n#Generator {generator}\n");
        Self {
            buffer: header.into(),
            ..Self::empty(sink)
        }
    }

    /// Creates a binary stream, and writes the file's header.
    pub(super) fn binary(sink: &'a mut dyn Write) -> Self {
        let mut stream = Self {
            is_binary: true,
            ..Self::empty(sink)
        };
        stream
            .write(OSGB_MAGIC)
            .write([SCENE_FILE, VERSION, HAS_BLOCK_SIZES])
            .write(NO_COMPRESSOR);
        stream
    }

    fn empty(sink: &'a mut dyn Write) -> Self {
        Self {
            is_binary: false,
            has_rounded: false,
            buffer: Vec::new(),
            sink,
            result: Ok(()),
            open_brackets: Vec::new(),
        }
    }

    pub(super) fn is_binary(&self) -> bool {
        self.is_binary
    }

    /// Returns whether any [`AsF32`] value has lost precision.
    pub(super) fn has_rounded(&self) -> bool {
        self.has_rounded
    }

    /// Writes the remaining bytes to the sink, and returns the first I/O error.
    pub(super) fn finish(mut self) -> io::Result<()> {
        self.new_line();
        self.result?;
        self.sink.write_all(&self.buffer)
    }

    /// Writes a value with no field name.
    pub(super) fn write(&mut self, value: impl Serialize) -> &mut Self {
        value.serialize(self);
        self
    }

    /// Writes an unquoted word in text, and nothing in binary.
    pub(super) fn keyword(&mut self, keyword: &str) -> &mut Self {
        if !self.is_binary {
            self.push_token(keyword.as_bytes());
        }
        self
    }

    /// Writes a string without quotes in text, as a class name is written.
    pub(super) fn word(&mut self, word: &str) -> &mut Self {
        if self.is_binary {
            self.write(word)
        } else {
            self.keyword(word)
        }
    }

    /// Starts a new, indented line in text, and does nothing in binary.
    pub(super) fn new_line(&mut self) -> &mut Self {
        if self.is_binary {
            return self;
        }
        if self.buffer.len() > BUFFER_BYTES {
            if self.result.is_ok() {
                self.result = self.sink.write_all(&self.buffer);
            }
            self.buffer.clear();
        }
        self.buffer.push(b'\n');
        let indent = INDENT_WIDTH * self.open_brackets.len().min(MAX_INDENT_LEVELS);
        self.buffer.resize(self.buffer.len() + indent, b' ');
        self
    }

    /// Writes a field's name. The caller then writes the value.
    pub(super) fn begin_field(&mut self, name: &str) -> &mut Self {
        self.new_line().keyword(name)
    }

    /// Writes a field's name and value.
    pub(super) fn field(&mut self, name: &str, value: impl Serialize) -> &mut Self {
        self.begin_field(name).write(value)
    }

    /// Writes a field, but omits it from text if `value` equals OSG's `default`.
    pub(super) fn field_unless_default<T: Serialize + PartialEq>(
        &mut self,
        name: &str,
        value: T,
        default: T,
    ) -> &mut Self {
        if self.is_binary || value != default {
            self.field(name, value);
        }
        self
    }

    /// Writes several fields that all have the value `default`. `names` is a space-separated list
    /// of the fields' names.
    ///
    /// Binary stores the value once for each name, and text omits the fields.
    pub(super) fn default_fields(
        &mut self,
        names: &str,
        default: impl Serialize + Copy,
    ) -> &mut Self {
        if self.is_binary {
            for _ in names.split(' ') {
                default.serialize(self);
            }
        }
        self
    }

    /// Marks optional fields as absent. `names` is a space-separated list of the fields' names.
    ///
    /// In binary, each optional field starts with a flag that says whether a value follows.
    pub(super) fn absent_fields(&mut self, names: &str) -> &mut Self {
        self.default_fields(names, false)
    }

    /// Starts an optional field that has a value. The caller then writes the value.
    pub(super) fn begin_optional(&mut self, name: &str) -> &mut Self {
        if self.is_binary {
            self.write(true)
        } else {
            self.begin_field(name)
        }
    }

    /// Starts an optional field that holds a block of `count` items. The caller then writes the
    /// items and closes the block.
    pub(super) fn begin_list(&mut self, name: &str, count: usize) -> &mut Self {
        self.begin_optional(name)
            .write(count as u32)
            .open(Bracket::Block)
    }

    /// Writes an optional field, with or without a value.
    pub(super) fn optional_field(
        &mut self,
        name: &str,
        value: Option<impl Serialize>,
    ) -> &mut Self {
        match value {
            Some(value) => self.begin_optional(name).write(value),
            None => self.absent_fields(name),
        }
    }

    /// Opens a bracket, which encloses a group of values. In binary, every kind of bracket except
    /// [`Bracket::Braces`] starts with a size field, which [`close`](Self::close) fills in.
    pub(super) fn open(&mut self, bracket: Bracket) -> &mut Self {
        if self.is_binary && bracket != Bracket::Braces {
            self.open_brackets.push(Some(self.buffer.len()));
            self.buffer.extend(0_u64.to_le_bytes());
        } else {
            self.open_brackets.push(None);
        }
        self.keyword("{")
    }

    /// Closes the innermost bracket, and fills in its size if it has one. The size includes the
    /// size field itself.
    pub(super) fn close(&mut self) -> &mut Self {
        if let Some(start) = self.open_brackets.pop().flatten() {
            let size = ((self.buffer.len() - start) as u64).to_le_bytes();
            self.buffer[start..][..size.len()].copy_from_slice(&size);
        }
        self.new_line().keyword("}")
    }

    /// Writes the number of items, and then the items inside a bracket, one on each line.
    ///
    /// An empty list omits its bracket, unless the bracket is a [`Bracket::Block`].
    pub(super) fn list(
        &mut self,
        bracket: Bracket,
        items: impl IntoIterator<Item: Serialize, IntoIter: ExactSizeIterator>,
    ) -> &mut Self {
        let items = items.into_iter();
        self.write(items.len() as u32);
        if items.len() > 0 || bracket == Bracket::Block {
            self.open(bracket);
            for item in items {
                self.new_line().write(item);
            }
            self.close();
        }
        self
    }

    /// Appends a text token, after a space if one is needed.
    fn push_token(&mut self, token: &[u8]) {
        if !self.buffer.last().is_some_and(u8::is_ascii_whitespace) {
            self.buffer.push(b' ');
        }
        self.buffer.extend(token);
    }
}

/// A value that can be written in both the text and the binary syntax.
pub(super) trait Serialize {
    fn serialize(self, stream: &mut OutputStream<'_>);
}

/// Implements [`Serialize`] for number types, using the crate `$formatter` for text.
macro_rules! serialize_numbers {
    ($formatter:ident: $($number:ty),*) => {$(
        impl Serialize for $number {
            fn serialize(self, stream: &mut OutputStream<'_>) {
                if stream.is_binary {
                    stream.buffer.extend(self.to_le_bytes());
                } else {
                    stream.push_token($formatter::Buffer::new().format(self).as_bytes());
                }
            }
        }
    )*};
}

serialize_numbers!(itoa: i8, u8, i16, u16, i32, u32);
serialize_numbers!(zmij: f32, f64);

/// An `f64` that the format stores as an `f32`. The stream records any loss of precision.
#[derive(Clone, Copy)]
pub(super) struct AsF32(pub(super) f64);

impl Serialize for AsF32 {
    fn serialize(self, stream: &mut OutputStream<'_>) {
        let [rounded] = to_f32([self.0]);
        let in_range = self.0.clamp(f32::MIN.into(), f32::MAX.into());
        stream.has_rounded |= f64::from(rounded) != in_range;
        stream.write(rounded);
    }
}

/// Rounds numbers to `f32`. Infinities are clamped, because OSG reads the text "inf" as 0.
pub(super) fn to_f32<const N: usize>(numbers: impl Into<[f64; N]>) -> [f32; N] {
    let round = |number: f64| (number as f32).clamp(f32::MIN, f32::MAX);
    numbers.into().map(round)
}

/// A value of an OSG enum, which is written as its name in text and as its code in binary.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct EnumValue {
    name: &'static str,
    code: i32,
}

impl EnumValue {
    pub(super) const fn new(name: &'static str, code: i32) -> Self {
        Self { name, code }
    }

    /// Looks up the name and code of `value` in `table`. If several rows match, the first is used.
    pub(super) fn from_table<T: PartialEq>(table: &EnumTable<T>, value: T) -> Self {
        let &(name, code, _) = table
            .iter()
            .find(|(_, _, entry)| *entry == value)
            .expect("an enum table has an entry for every value");
        Self { name, code }
    }
}

impl Serialize for EnumValue {
    fn serialize(self, stream: &mut OutputStream<'_>) {
        if stream.is_binary {
            stream.write(self.code);
        } else {
            stream.keyword(self.name);
        }
    }
}

impl Serialize for bool {
    fn serialize(self, stream: &mut OutputStream<'_>) {
        if stream.is_binary {
            stream.buffer.push(u8::from(self));
        } else {
            stream.keyword(if self { "TRUE" } else { "FALSE" });
        }
    }
}

/// A string has a length prefix in binary, and is quoted in text.
impl Serialize for &[u8] {
    fn serialize(self, stream: &mut OutputStream<'_>) {
        if stream.is_binary {
            stream.write(self.len() as u32);
            stream.buffer.extend(self);
            return;
        }
        stream.push_token(b"\"");
        for &byte in self {
            if matches!(byte, b'"' | b'\\') {
                stream.buffer.push(b'\\');
            }
            stream.buffer.push(byte);
        }
        stream.buffer.push(b'"');
    }
}

impl Serialize for &str {
    fn serialize(self, stream: &mut OutputStream<'_>) {
        stream.write(self.as_bytes());
    }
}

impl<T: Serialize, const N: usize> Serialize for [T; N] {
    fn serialize(self, stream: &mut OutputStream<'_>) {
        for item in self {
            item.serialize(stream);
        }
    }
}

impl<A: Serialize, B: Serialize> Serialize for (A, B) {
    fn serialize(self, stream: &mut OutputStream<'_>) {
        stream.write(self.0).write(self.1);
    }
}

/// OSG uses row vectors, so each column of the matrix becomes a row in the file.
impl Serialize for Matrix4<f64> {
    fn serialize(self, stream: &mut OutputStream<'_>) {
        stream.open(Bracket::Block);
        for column in <[[f64; 4]; 4]>::from(self) {
            stream.new_line().write(column);
        }
        stream.close();
    }
}
