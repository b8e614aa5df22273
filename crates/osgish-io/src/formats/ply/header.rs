//! The text at the start of a PLY file, which says what the rest holds.

use std::io::Read;

use crate::error::{Result, quoted};
use crate::files::Source;
use crate::text::parse_token;
use crate::text::tokenizer::length_to_whitespace;
use crate::{Place, limits};

#[derive(Default)]
pub(super) struct Header {
    pub(super) encoding: Option<Encoding>,
    pub(super) elements: Vec<Element>,
    pub(super) texture_names: Vec<(Place, Vec<u8>)>,
    /// Its own length.
    pub(super) lines: u64,
    pub(super) bytes: u64,
    /// Whether a line has ended with one.
    has_line_feeds: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

/// A table of the file. Its names, like those of its properties, are in lower case.
pub(super) struct Element {
    pub(super) place: Place,
    pub(super) name: Vec<u8>,
    pub(super) count: u64,
    pub(super) properties: Vec<Property>,
}

pub(super) struct Property {
    pub(super) place: Place,
    pub(super) name: Vec<u8>,
    /// That of the length, for a list.
    pub(super) length: Option<Scalar>,
    pub(super) scalar: Scalar,
}

/// With its bytes, if it is an integer.
#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Single,
    Double,
}

impl Header {
    pub(super) fn read(source: &mut Source<'_>) -> Result<Self> {
        let mut header = Self::default();
        loop {
            let line = header.next_line(source)?;
            if line.trim_ascii().eq_ignore_ascii_case(b"end_header") {
                return Ok(header);
            }
            header.take(line.trim_ascii())?;
        }
    }

    fn next_line(&mut self, source: &mut Source<'_>) -> Result<Vec<u8>> {
        self.lines += 1;
        let (mut line, place) = (Vec::new(), Place::Line(self.lines));
        let end = loop {
            match Read::bytes(&mut *source).next().transpose()? {
                None if line.is_empty() => {
                    return Err(place.malformed("expected end_header, but the file ends here"));
                }
                end @ (None | Some(b'\r' | b'\n')) => break end,
                _ if line.len() >= limits::MAX_ROW_BYTES => {
                    return Err(place.too_large("a line of the header is too long"));
                }
                Some(byte) => line.push(byte),
            }
        };
        // Where lines end with a return alone, a line feed after the last is binary data.
        let may_be_crlf = end == Some(b'\r') && (self.has_line_feeds || self.lines == 1);
        let is_crlf = may_be_crlf && source.fill_buf()?.starts_with(b"\n");
        source.consume(is_crlf.into());
        self.has_line_feeds |= is_crlf || end == Some(b'\n');
        self.bytes += line.len() as u64 + 1 + u64::from(is_crlf);
        Ok(line)
    }

    fn take(&mut self, line: &[u8]) -> Result<()> {
        let (place, lower) = (Place::Line(self.lines), line.to_ascii_lowercase());
        let words = lower.split(u8::is_ascii_whitespace);
        let expected = |what| place.malformed(format!("expected {what}, found {}", quoted(line)));
        let scalar = |name| Scalar::named(name).ok_or_else(|| expected("a type such as float"));
        let (length, scalar, name) = match Vec::from_iter(words.filter(|it| !it.is_empty()))[..] {
            [b"property", b"list", length, item, name] => {
                (Some(scalar(length)?), scalar(item)?, name)
            }
            [b"property", value, name] => (None, scalar(value)?, name),
            [b"element", name, count] => {
                self.elements.push(Element {
                    place: place.clone(),
                    name: name.into(),
                    count: parse_token(count)
                        .ok_or_else(|| expected("a whole number as the count"))?,
                    properties: Vec::new(),
                });
                return Ok(());
            }
            [b"format", name, ..] => {
                self.encoding = Some(match name {
                    b"ascii" => Encoding::Text,
                    b"binary_little_endian" => Encoding::LittleEndian,
                    b"binary_big_endian" => Encoding::BigEndian,
                    _ => return Err(expected("ascii, binary_little_endian or binary_big_endian")),
                });
                return Ok(());
            }
            [b"comment", b"texturefile", _, ..] => {
                let name = after_word(after_word(line));
                self.texture_names.push((place.clone(), name.into()));
                return Ok(());
            }
            [] | [b"ply" | b"comment" | b"obj_info", ..] => return Ok(()),
            _ => {
                return Err(expected(
                    "a format, element, property, comment or end_header",
                ));
            }
        };
        let element = self.elements.last_mut();
        let element = element.ok_or_else(|| expected("an element before any property"))?;
        element.properties.push(Property {
            place,
            name: name.into(),
            length,
            scalar,
        });
        Ok(())
    }
}

fn after_word(text: &[u8]) -> &[u8] {
    text[length_to_whitespace(text)..].trim_ascii_start()
}

impl Scalar {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"char" | b"int8" => Self::Signed(1),
            b"short" | b"int16" => Self::Signed(2),
            b"int" | b"int32" => Self::Signed(4),
            b"int64" => Self::Signed(8),
            b"uchar" | b"uint8" => Self::Unsigned(1),
            b"ushort" | b"uint16" => Self::Unsigned(2),
            b"uint" | b"uint32" => Self::Unsigned(4),
            b"uint64" => Self::Unsigned(8),
            b"float" | b"float32" => Self::Single,
            b"double" | b"float64" => Self::Double,
            _ => return None,
        })
    }

    pub(super) fn bytes(self) -> usize {
        match self {
            Self::Signed(bytes) | Self::Unsigned(bytes) => bytes,
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    /// What stands for all of a colour's part.
    pub(super) fn full_color(self) -> f64 {
        match self {
            Self::Single | Self::Double => 1.0,
            Self::Unsigned(2) => u16::MAX.into(),
            _ => u8::MAX.into(),
        }
    }
}
