//! The two spellings of the format, for writing. As in reading, each ignores what is the other's.

use std::io::{self, Write};

use nalgebra::Matrix4;

use crate::files::BUFFER_BYTES;
use crate::formats::osg::objects::EnumTable;
use crate::formats::osg::stream::Bracket;
use crate::formats::osg::stream::HAS_BLOCK_SIZES;
use crate::formats::osg_signatures::OSGB_MAGIC;

/// That of OSG 3.6.5.
const VERSION: u32 = 161;
const SCENE_FILE: u32 = 1;
/// Or else a deep graph would be mostly spaces.
const MOST_INDENTS: usize = 40;

pub(super) struct Pen<'a> {
    pub(super) is_binary: bool,
    /// Whether [`Single`] has lost a digit.
    pub(super) has_rounded: bool,
    /// Binary stays here to the end, since each block starts with its size.
    buffer: Vec<u8>,
    sink: &'a mut dyn Write,
    /// The first error of the sink.
    outcome: io::Result<()>,
    /// Where each open bracket starts, if it has a size.
    open: Vec<Option<usize>>,
}

impl<'a> Pen<'a> {
    pub(super) fn text(sink: &'a mut dyn Write) -> Self {
        let ours = env!("CARGO_PKG_VERSION");
        let header = format!("#Ascii Scene\n#Version {VERSION}\n#Generator osgish {ours}\n");
        Self {
            is_binary: false,
            has_rounded: false,
            buffer: header.into(),
            sink,
            outcome: Ok(()),
            open: Vec::new(),
        }
    }

    pub(super) fn binary(sink: &'a mut dyn Write) -> Self {
        let mut pen = Self::text(sink);
        (pen.is_binary, pen.buffer) = (true, Vec::new());
        let no_compressor = "0";
        pen.put(OSGB_MAGIC)
            .put([SCENE_FILE, VERSION, HAS_BLOCK_SIZES])
            .put(no_compressor);
        pen
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.line();
        self.outcome
            .and_then(|()| self.sink.write_all(&self.buffer))
    }

    pub(super) fn put(&mut self, value: impl Put) -> &mut Self {
        value.put(self);
        self
    }

    /// A fixed word, which only text has.
    pub(super) fn word(&mut self, word: &str) -> &mut Self {
        if !self.is_binary {
            self.spell(word.as_bytes());
        }
        self
    }

    pub(super) fn line(&mut self) -> &mut Self {
        if self.is_binary {
            return self;
        }
        if self.buffer.len() > BUFFER_BYTES {
            self.outcome = std::mem::replace(&mut self.outcome, Ok(()))
                .and_then(|()| self.sink.write_all(&self.buffer));
            self.buffer.clear();
        }
        self.buffer.push(b'\n');
        let indent = 2 * self.open.len().min(MOST_INDENTS);
        self.buffer.resize(self.buffer.len() + indent, b' ');
        self
    }

    pub(super) fn field(&mut self, name: &str, value: impl Put) -> &mut Self {
        self.line().word(name).put(value)
    }

    /// A field that text leaves out when it has OSG's default.
    pub(super) fn unless<T: Put + PartialEq>(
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

    /// Fields, between spaces, that all have this default of OSG's.
    pub(super) fn usual(&mut self, names: &str, default: impl Put + Copy) -> &mut Self {
        if self.is_binary {
            names.split(' ').for_each(|_| default.put(self));
        }
        self
    }

    /// Optional fields and references that have no value.
    pub(super) fn absent(&mut self, names: &str) -> &mut Self {
        self.usual(names, false)
    }

    /// Starts an optional field that has one.
    pub(super) fn present(&mut self, name: &str) -> &mut Self {
        self.usual(name, true).line().word(name)
    }

    pub(super) fn optional(&mut self, name: &str, value: Option<impl Put>) -> &mut Self {
        match value {
            Some(value) => self.present(name).put(value),
            None => self.absent(name),
        }
    }

    pub(super) fn open(&mut self, bracket: Bracket) -> &mut Self {
        let is_sized = self.is_binary && bracket != Bracket::Braces;
        self.open.push(is_sized.then_some(self.buffer.len()));
        if is_sized {
            self.buffer.extend(0_u64.to_le_bytes());
        }
        self.word("{")
    }

    pub(super) fn close(&mut self) -> &mut Self {
        if let Some(start) = self.open.pop().flatten() {
            let size = ((self.buffer.len() - start) as u64).to_le_bytes();
            self.buffer[start..][..size.len()].copy_from_slice(&size);
        }
        self.line().word("}")
    }

    /// A count, and each item on a line of its own.
    pub(super) fn list(
        &mut self,
        bracket: Bracket,
        items: impl ExactSizeIterator<Item = impl Put>,
    ) -> &mut Self {
        let has_brackets = items.len() > 0 || bracket == Bracket::Block;
        self.put(items.len() as u32);
        if has_brackets {
            self.open(bracket);
            items.for_each(|item| _ = self.line().put(item));
            self.close();
        }
        self
    }

    fn spell(&mut self, word: &[u8]) {
        if !self.buffer.last().is_some_and(u8::is_ascii_whitespace) {
            self.buffer.push(b' ');
        }
        self.buffer.extend(word);
    }
}

/// What can be written in both spellings.
pub(super) trait Put {
    fn put(self, pen: &mut Pen<'_>);
}

macro_rules! put_numbers {
    ($printer:ident: $($number:ty),*) => {$(
        impl Put for $number {
            fn put(self, pen: &mut Pen<'_>) {
                if pen.is_binary {
                    pen.buffer.extend(self.to_le_bytes());
                } else {
                    pen.spell($printer::Buffer::new().format(self).as_bytes());
                }
            }
        }
    )*};
}

put_numbers!(itoa: u16, i32, u32);
put_numbers!(zmij: f32, f64);

/// A number that the format has only as an `f32`.
#[derive(Clone, Copy)]
pub(super) struct Single(pub(super) f64);

impl Put for Single {
    fn put(self, pen: &mut Pen<'_>) {
        // OSG reads "inf" as 0.
        let number = self.0.clamp(f32::MIN.into(), f32::MAX.into());
        pen.has_rounded |= f64::from(number as f32) != number;
        pen.put(number as f32);
    }
}

/// The name and value of an enum.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Named(pub(super) &'static str, pub(super) i32);

impl Named {
    pub(super) fn of<T: PartialEq>(choices: &EnumTable<T>, meaning: T) -> Self {
        let choice = choices.iter().find(|choice| choice.2 == meaning);
        let &(name, value, _) = choice.expect("the readers' tables have every value");
        Self(name, value)
    }
}

impl Put for Named {
    fn put(self, pen: &mut Pen<'_>) {
        pen.usual(self.0, self.1).word(self.0);
    }
}

impl Put for bool {
    fn put(self, pen: &mut Pen<'_>) {
        pen.buffer.extend(pen.is_binary.then_some(u8::from(self)));
        pen.word(if self { "TRUE" } else { "FALSE" });
    }
}

impl Put for &[u8] {
    fn put(self, pen: &mut Pen<'_>) {
        if pen.is_binary {
            return pen.put(self.len() as u32).buffer.extend(self);
        }
        pen.spell(b"\"");
        for &byte in self {
            pen.buffer.extend(b"\"\\".contains(&byte).then_some(b'\\'));
            pen.buffer.push(byte);
        }
        pen.buffer.push(b'"');
    }
}

impl Put for &str {
    fn put(self, pen: &mut Pen<'_>) {
        pen.put(self.as_bytes());
    }
}

impl<T: Put, const N: usize> Put for [T; N] {
    fn put(self, pen: &mut Pen<'_>) {
        self.into_iter().for_each(|item| item.put(pen));
    }
}

impl Put for Matrix4<f64> {
    fn put(self, pen: &mut Pen<'_>) {
        pen.open(Bracket::Block);
        self.data
            .0
            .into_iter()
            .for_each(|row| _ = pen.line().put(row));
        pen.close();
    }
}
