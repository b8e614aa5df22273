//! The numbers after the header, in any encoding.

use std::io;

use super::header::{Encoding, Header, Property, Scalar};
use crate::Place;
use crate::error::{Result, quoted};
use crate::files::Source;
use crate::text::parse_float;
use crate::text::tokenizer::{Tokenizer, length_to_whitespace};

pub(super) enum Body<'a> {
    Text(Tokenizer<'a>),
    Binary {
        source: &'a mut Source<'a>,
        order: Encoding,
        /// Where the last number started, and where the next does.
        last: u64,
        next: u64,
    },
}

impl<'a> Body<'a> {
    pub(super) fn new(source: &'a mut Source<'a>, header: &Header) -> Result<Self> {
        Ok(match header.encoding {
            None => return Err(Place::Line(header.lines).malformed("the header names no format")),
            Some(Encoding::Text) => Self::Text(Tokenizer::new(
                source,
                header.lines + 1,
                length_to_whitespace,
            )),
            Some(order) => Self::Binary {
                source,
                order,
                last: header.bytes,
                next: header.bytes,
            },
        })
    }

    /// Of the last number.
    pub(super) fn place(&self) -> Place {
        match self {
            Self::Text(words) => words.place(),
            Self::Binary { last, .. } => Place::Byte(*last),
        }
    }

    /// How many numbers a property has in this row.
    pub(super) fn length(&mut self, property: &Property) -> Result<u32> {
        let Some(scalar) = property.length else {
            return Ok(1);
        };
        let number = self.number(scalar)?;
        let cause = || format!("expected the length of a list, found {number:?}");
        whole(number).ok_or_else(|| self.place().malformed(cause()))
    }

    #[inline]
    pub(super) fn number(&mut self, scalar: Scalar) -> Result<f64> {
        let (source, order, last, next) = match self {
            Self::Text(words) => return words.parse("a number", parse_float),
            Self::Binary {
                source,
                order,
                last,
                next,
            } => (source, *order, last, next),
        };
        let (mut bytes, size) = ([0; 8], scalar.bytes());
        (*last, *next) = (*next, *next + size as u64);
        let read = source.read_exact(&mut bytes[..size]);
        read.map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                Place::Byte(*last).malformed("expected a number, but the file ends here")
            }
            _ => error.into(),
        })?;
        let unused_bits = 64 - 8 * size;
        let bits = match order {
            Encoding::BigEndian => u64::from_be_bytes(bytes) >> unused_bits,
            _ => u64::from_le_bytes(bytes),
        };
        Ok(match scalar {
            Scalar::Signed(_) => ((bits << unused_bits).cast_signed() >> unused_bits) as f64,
            Scalar::Unsigned(_) => bits as f64,
            Scalar::Single => f32::from_bits(bits as u32).into(),
            Scalar::Double => f64::from_bits(bits),
        })
    }

    /// A row of text must end with its line, or a number too few or too many would shift the rest.
    pub(super) fn end_row(&mut self) -> Result<()> {
        if let Self::Text(words) = self
            && let rest @ [_, ..] = words.rest_of_line()?
        {
            let cause = format!(
                "the rows do not fit the header: {} is left over",
                quoted(rest)
            );
            return Err(words.place().malformed(cause));
        }
        Ok(())
    }

    /// Where there is more than white space after the last row.
    pub(super) fn surplus(&mut self) -> Result<Option<Place>> {
        Ok(match self {
            Self::Text(words) => match words.peek()? {
                [] => None,
                _ => Some(words.take("more").map(drop).map(|()| words.place())?),
            },
            Self::Binary { source, next, .. } => {
                (!source.fill_buf()?.trim_ascii().is_empty()).then_some(Place::Byte(*next))
            }
        })
    }
}

pub(super) fn whole(number: f64) -> Option<u32> {
    Some(number as u32).filter(|&whole| f64::from(whole) == number)
}
