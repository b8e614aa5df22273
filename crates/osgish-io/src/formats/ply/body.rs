//! Reads the numbers in the body of a PLY file, in ASCII or in binary of either byte order.

use std::io;

use super::header::{Encoding, Header, Property, ScalarType};
use crate::Place;
use crate::error::{Result, quoted};
use crate::files::Source;
use crate::text::parse_float;
use crate::text::tokenizer::{Tokenizer, length_to_whitespace};

/// A reader for the part of the file after `end_header`.
pub(super) enum Body<'a> {
    Ascii(Tokenizer<'a>),
    Binary {
        source: &'a mut Source<'a>,
        encoding: Encoding,
        /// The file offset of the number that was read last.
        last_offset: u64,
        /// The file offset of the next number.
        next_offset: u64,
    },
}

impl<'a> Body<'a> {
    /// Creates a reader for `source`, which must be positioned just after the header.
    pub(super) fn new(source: &'a mut Source<'a>, header: &Header) -> Result<Self> {
        match header.encoding {
            None => Err(Place::Line(header.line_count).malformed("the header has no format line")),
            Some(Encoding::Ascii) => {
                let first_line = header.line_count + 1;
                Ok(Self::Ascii(Tokenizer::new(
                    source,
                    first_line,
                    length_to_whitespace,
                )))
            }
            Some(encoding) => Ok(Self::Binary {
                source,
                encoding,
                last_offset: header.byte_count,
                next_offset: header.byte_count,
            }),
        }
    }

    /// Returns the file position of the number that was read last.
    pub(super) fn place(&self) -> Place {
        match self {
            Self::Ascii(tokens) => tokens.place(),
            Self::Binary { last_offset, .. } => Place::Byte(*last_offset),
        }
    }

    /// Returns how many values a property has in the current row. For a list property this reads
    /// the list's length, and for a scalar property it returns 1.
    pub(super) fn read_value_count(&mut self, property: &Property) -> Result<u32> {
        let Some(length_type) = property.length_type else {
            return Ok(1);
        };
        let number = self.read_number(length_type)?;
        to_exact_u32(number).ok_or_else(|| {
            let cause = format!("expected the length of a list, found {number:?}");
            self.place().malformed(cause)
        })
    }

    /// Reads one number of the given type. The type is ignored in an ASCII file.
    #[inline]
    pub(super) fn read_number(&mut self, scalar_type: ScalarType) -> Result<f64> {
        match self {
            Self::Ascii(tokens) => tokens.parse("a number", parse_float),
            Self::Binary {
                source,
                encoding,
                last_offset,
                next_offset,
            } => {
                let size = scalar_type.size();
                *last_offset = *next_offset;
                *next_offset += size as u64;

                let mut bytes = [0; 8];
                match source.read_exact(&mut bytes[..size]) {
                    Ok(()) => Ok(decode_binary(bytes, scalar_type, *encoding)),
                    Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                        let place = Place::Byte(*last_offset);
                        Err(place.malformed("expected a number, but the file ends here"))
                    }
                    Err(error) => Err(error.into()),
                }
            }
        }
    }

    /// Checks that an ASCII row ends at the end of a line.
    ///
    /// Without this check, one missing or extra number would silently misalign all later rows.
    pub(super) fn end_row(&mut self) -> Result<()> {
        if let Self::Ascii(tokens) = self
            && let rest @ [_, ..] = tokens.rest_of_line()?
        {
            let cause = format!(
                "the rows do not fit the header: {} is left over",
                quoted(rest)
            );
            return Err(tokens.place().malformed(cause));
        }
        Ok(())
    }

    /// Returns the position of any data other than whitespace that follows the last row.
    pub(super) fn find_trailing_data(&mut self) -> Result<Option<Place>> {
        match self {
            Self::Ascii(tokens) => {
                if tokens.peek()?.is_empty() {
                    return Ok(None);
                }
                // Consume the token, because `place` gives the position of the last consumed token.
                tokens.take("more")?;
                Ok(Some(tokens.place()))
            }
            Self::Binary {
                source,
                next_offset,
                ..
            } => {
                let has_data = !source.fill_buf()?.trim_ascii().is_empty();
                Ok(has_data.then_some(Place::Byte(*next_offset)))
            }
        }
    }
}

/// Decodes the number at the start of `bytes`. The bytes after the number must be zero.
#[inline]
fn decode_binary(bytes: [u8; 8], scalar_type: ScalarType, encoding: Encoding) -> f64 {
    let unused_bits = 64 - 8 * scalar_type.size();
    let bits = match encoding {
        Encoding::BigEndian => u64::from_be_bytes(bytes) >> unused_bits,
        _ => u64::from_le_bytes(bytes),
    };
    match scalar_type {
        // Shifting up and back down extends the sign.
        ScalarType::Signed { .. } => ((bits << unused_bits).cast_signed() >> unused_bits) as f64,
        ScalarType::Unsigned { .. } => bits as f64,
        ScalarType::F32 => f32::from_bits(bits as u32).into(),
        ScalarType::F64 => f64::from_bits(bits),
    }
}

/// Converts a number to `u32`, or returns `None` if it has a fraction or is out of range.
pub(super) fn to_exact_u32(number: f64) -> Option<u32> {
    let integer = number as u32;
    (f64::from(integer) == number).then_some(integer)
}
