//! Parses the text header of a PLY file, which declares the encoding and the layout of the body.

use std::io::Read;

use crate::error::{Result, quoted};
use crate::files::Source;
use crate::text::parse_token;
use crate::text::tokenizer::length_to_whitespace;
use crate::{Place, limits};

/// A parsed header.
#[derive(Default)]
pub(super) struct Header {
    /// The body's encoding, or `None` if the header has no `format` line.
    pub(super) encoding: Option<Encoding>,
    pub(super) elements: Vec<Element>,
    /// The line number and file name of each `comment TextureFile` line, which MeshLab writes.
    pub(super) texture_names: Vec<(Place, Vec<u8>)>,
    /// The header's length in lines.
    pub(super) line_count: u64,
    /// The header's length in bytes.
    pub(super) byte_count: u64,
    /// Whether any line so far has ended in LF or CRLF, rather than a bare CR.
    has_line_feeds: bool,
}

/// The encoding of the body.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

/// An `element` declaration, which describes one table of the body.
pub(super) struct Element {
    pub(super) place: Place,
    /// The name, in lower case.
    pub(super) name: Vec<u8>,
    /// The number of rows.
    pub(super) count: u64,
    pub(super) properties: Vec<Property>,
}

/// A `property` declaration, which describes one scalar or one list in each row of an element.
pub(super) struct Property {
    pub(super) place: Place,
    /// The name, in lower case.
    pub(super) name: Vec<u8>,
    /// The type of the list's length, or `None` for a scalar property.
    pub(super) length_type: Option<ScalarType>,
    /// The type of the scalar, or of each item in the list.
    pub(super) value_type: ScalarType,
}

/// The type of a number in the body.
#[derive(Clone, Copy)]
pub(super) enum ScalarType {
    Signed { bytes: usize },
    Unsigned { bytes: usize },
    F32,
    F64,
}

impl Header {
    /// Reads the header, and leaves `source` at the first byte of the body.
    pub(super) fn read(source: &mut Source<'_>) -> Result<Self> {
        let mut header = Self::default();
        loop {
            let line = header.read_line(source)?;
            if line.trim_ascii().eq_ignore_ascii_case(b"end_header") {
                return Ok(header);
            }
            header.parse_line(line.trim_ascii())?;
        }
    }

    /// Reads one line, and returns it without its line ending, which may be LF, CR or CRLF.
    fn read_line(&mut self, source: &mut Source<'_>) -> Result<Vec<u8>> {
        self.line_count += 1;
        let place = Place::Line(self.line_count);
        let mut line = Vec::new();
        let terminator = loop {
            match Read::bytes(&mut *source).next().transpose()? {
                None if line.is_empty() => {
                    return Err(place.malformed("expected end_header, but the file ends here"));
                }
                terminator @ (None | Some(b'\r' | b'\n')) => break terminator,
                _ if line.len() >= limits::MAX_ROW_BYTES => {
                    return Err(place.too_large("a line of the header is too long"));
                }
                Some(byte) => line.push(byte),
            }
        };

        // An LF after a CR normally completes a CRLF. But some headers end their lines in a bare
        // CR. In such a file, an LF after the CR of `end_header` is the first byte of the binary
        // body, and must not be consumed.
        let may_be_crlf =
            terminator == Some(b'\r') && (self.has_line_feeds || self.line_count == 1);
        let is_crlf = may_be_crlf && source.fill_buf()?.starts_with(b"\n");
        source.consume(is_crlf.into());
        self.has_line_feeds |= is_crlf || terminator == Some(b'\n');
        self.byte_count += line.len() as u64 + 1 + u64::from(is_crlf);
        Ok(line)
    }

    /// Adds the declaration on one line to the header.
    fn parse_line(&mut self, line: &[u8]) -> Result<()> {
        let place = Place::Line(self.line_count);
        let expected = |what| place.malformed(format!("expected {what}, found {}", quoted(line)));
        let parse_type =
            |name| ScalarType::from_name(name).ok_or_else(|| expected("a type such as float"));
        let mut add_property = |name: &[u8], length_type, value_type| -> Result<()> {
            let Some(element) = self.elements.last_mut() else {
                return Err(expected("an element before any property"));
            };
            element.properties.push(Property {
                place: place.clone(),
                name: name.into(),
                length_type,
                value_type,
            });
            Ok(())
        };

        let lowercase = line.to_ascii_lowercase();
        let tokens: Vec<&[u8]> = lowercase
            .split(u8::is_ascii_whitespace)
            .filter(|token| !token.is_empty())
            .collect();
        match tokens[..] {
            [b"property", b"list", length_type, item_type, name] => {
                add_property(name, Some(parse_type(length_type)?), parse_type(item_type)?)?;
            }
            [b"property", value_type, name] => add_property(name, None, parse_type(value_type)?)?,
            [b"element", name, count] => self.elements.push(Element {
                place: place.clone(),
                name: name.into(),
                count: parse_token(count).ok_or_else(|| expected("a whole number as the count"))?,
                properties: Vec::new(),
            }),
            [b"format", name, ..] => {
                self.encoding = Some(match name {
                    b"ascii" => Encoding::Ascii,
                    b"binary_little_endian" => Encoding::LittleEndian,
                    b"binary_big_endian" => Encoding::BigEndian,
                    _ => return Err(expected("ascii, binary_little_endian or binary_big_endian")),
                });
            }
            [b"comment", b"texturefile", _, ..] => {
                // The name comes from the original line, to keep its case and its spaces.
                let name = skip_token(skip_token(line));
                self.texture_names.push((place.clone(), name.into()));
            }
            [] | [b"ply" | b"comment" | b"obj_info", ..] => {}
            _ => {
                return Err(expected(
                    "a format, element, property, comment or end_header",
                ));
            }
        }
        Ok(())
    }
}

/// Returns `text` without its first token and the whitespace after that token.
fn skip_token(text: &[u8]) -> &[u8] {
    text[length_to_whitespace(text)..].trim_ascii_start()
}

impl ScalarType {
    fn from_name(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"char" | b"int8" => Self::Signed { bytes: 1 },
            b"short" | b"int16" => Self::Signed { bytes: 2 },
            b"int" | b"int32" => Self::Signed { bytes: 4 },
            b"int64" => Self::Signed { bytes: 8 },
            b"uchar" | b"uint8" => Self::Unsigned { bytes: 1 },
            b"ushort" | b"uint16" => Self::Unsigned { bytes: 2 },
            b"uint" | b"uint32" => Self::Unsigned { bytes: 4 },
            b"uint64" => Self::Unsigned { bytes: 8 },
            b"float" | b"float32" => Self::F32,
            b"double" | b"float64" => Self::F64,
            _ => return None,
        })
    }

    /// Returns the type's size in bytes.
    pub(super) fn size(self) -> usize {
        match self {
            Self::Signed { bytes } | Self::Unsigned { bytes } => bytes,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// Returns the value that means full intensity in a colour channel of this type.
    pub(super) fn full_intensity(self) -> f64 {
        match self {
            Self::F32 | Self::F64 => 1.0,
            Self::Unsigned { bytes: 2 } => u16::MAX.into(),
            _ => u8::MAX.into(),
        }
    }
}
