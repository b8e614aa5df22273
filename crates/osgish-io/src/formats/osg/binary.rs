//! The spelling of `.osgb`: every field in turn, with no names, and perhaps compressed.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::mem;

use super::field::Field;
use super::skipped::{SkippedBytes, SkippedPart};
use super::stream::{Bracket, Id, Length, NextField, Scalar, Spelling, Stream, Symbol};
use crate::error::{ParseError, Result, quoted};
use crate::files::inflate::inflate;
use crate::files::{BUFFER_BYTES, ByteCounter, Source};
use crate::formats::osg_signatures::OSGB_MAGIC;
use crate::{Place, limits};

const IMAGE_FILE: u32 = 2;
const HAS_DOMAINS: u32 = 1;
const HAS_SCHEMA: u32 = 2;
pub(super) const HAS_BLOCK_SIZES: u32 = 4;
const FIRST_WITH_LONG_SIZES: u32 = 149;

pub(super) struct BinaryStream<'a> {
    source: Box<Source<'a>>,
    /// In a compressed file, as if it were not.
    offset: u64,
    is_big_endian: bool,
    version: u32,
    spelling: Spelling,
    /// Where each open block ends, if blocks have sizes.
    ends: Vec<u64>,
    has_skipped: bool,
    skipped: SkippedBytes,
    /// For each skipped definition that is being read, the state to go back to.
    replays: Vec<Position<'a>>,
}

struct Position<'a> {
    source: Box<Source<'a>>,
    offset: u64,
    ends: Vec<u64>,
}

impl<'a> BinaryStream<'a> {
    /// Reads the header.
    pub(super) fn new(source: &'a mut Source<'a>, byte_counter: &ByteCounter) -> Result<Self> {
        let mut stream = Self {
            source: Box::new(source),
            offset: 0,
            is_big_endian: false,
            version: 0,
            spelling: Spelling::Unsized,
            ends: Vec::new(),
            has_skipped: false,
            skipped: SkippedBytes::default(),
            replays: Vec::new(),
        };
        stream.is_big_endian = [stream.unsigned()?, stream.unsigned()?] != OSGB_MAGIC;
        if stream.unsigned()? == IMAGE_FILE {
            return Err(Place::File.unsupported("this is an image, and not a scene"));
        }
        stream.version = stream.unsigned()?;
        let attributes = stream.unsigned()?;
        if attributes & HAS_BLOCK_SIZES != 0 {
            stream.spelling = Spelling::Binary;
        }
        if attributes & HAS_DOMAINS != 0 {
            for _ in 0..stream.unsigned()? {
                stream.string().and_then(|_| stream.unsigned())?;
            }
        }
        match &stream.string()?[..] {
            b"0" => {}
            b"null" => _ = stream.unsigned()?,
            b"zlib" => {
                let inflated = inflate(stream.source, byte_counter)?;
                stream.source = Box::new(BufReader::with_capacity(BUFFER_BYTES, inflated));
            }
            other => {
                let cause = format!("the compressor {} is unknown", quoted(other));
                return Err(stream.place().unsupported(cause));
            }
        }
        if attributes & HAS_SCHEMA != 0 {
            stream.string()?;
        }
        Ok(stream)
    }

    fn unsigned(&mut self) -> Result<u32> {
        self.take().map(u32::from_le_bytes)
    }

    /// The bytes of one number, least significant first.
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(&mut bytes)?;
        if self.is_big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }

    /// Hands over `count` numbers of `N` bytes, some at a time, so that a list grows only as they come.
    fn take_many<const N: usize>(
        &mut self,
        count: usize,
        mut sink: impl FnMut(&[[u8; N]]),
    ) -> Result<()> {
        self.check_room((count as u64).saturating_mul(N as u64))?;
        let (mut buffer, mut left) = (vec![[0; N]; count.min(BUFFER_BYTES / N)], count);
        while left > 0 {
            buffer.truncate(left);
            self.fill(buffer.as_flattened_mut())?;
            if self.is_big_endian {
                buffer.iter_mut().for_each(|number| number.reverse());
            }
            sink(&buffer);
            left -= buffer.len();
        }
        Ok(())
    }

    fn size_bytes(&self) -> usize {
        if self.version < FIRST_WITH_LONG_SIZES {
            4
        } else {
            8
        }
    }

    /// Passes over bytes that are not understood, and notes the objects that they define.
    fn skip(&mut self, count: usize) -> Result<()> {
        self.has_skipped = true;
        // What a replay skips has been searched already.
        if !self.replays.is_empty() {
            return self.take_many::<1>(count, |_| {});
        }
        let offset = self.offset;
        let mut bytes = Vec::new();
        self.take_many::<1>(count, |more| bytes.extend(more.as_flattened()))?;
        self.skipped.add(&SkippedPart {
            bytes: bytes.into(),
            offset,
            is_big_endian: self.is_big_endian,
            size_bytes: self.size_bytes(),
        });
        Ok(())
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.check_room(bytes.len() as u64)?;
        (self.source.read_exact(bytes)).map_err(|error| self.fault(error))?;
        self.offset += bytes.len() as u64;
        Ok(())
    }

    fn check_room(&self, bytes: u64) -> Result<()> {
        match self.ends.last() {
            Some(end) if bytes > end - self.offset => Err(self.place().malformed(format!(
                "{bytes} more bytes are called for, but the block ends at byte {end}"
            ))),
            _ => Ok(()),
        }
    }

    fn fault(&self, error: io::Error) -> ParseError {
        let cause = match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                "the file is cut short, or a count before here is wrong"
            }
            io::ErrorKind::InvalidData => return self.place().malformed(error),
            _ => return error.into(),
        };
        self.place().malformed(cause)
    }
}

impl Stream for BinaryStream<'_> {
    fn spelling(&self) -> Spelling {
        self.spelling
    }

    fn version(&self) -> u32 {
        self.version
    }

    fn place(&self) -> Place {
        Place::Byte(self.offset)
    }

    fn boolean(&mut self) -> Result<bool> {
        self.take().map(|[byte]| byte != 0)
    }

    fn number(&mut self, scalar: Scalar) -> Result<f64> {
        Ok(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.take()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.take()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.take()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.take()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.take()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.take()?).into(),
            Scalar::F32 => f32::from_le_bytes(self.take()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.take()?),
        })
    }

    fn singles(&mut self, count: usize, list: &mut Vec<f32>) -> Result<()> {
        self.take_many(count, |all| {
            list.extend(all.iter().copied().map(f32::from_le_bytes))
        })
    }

    fn indices(&mut self, scalar: Scalar, count: usize, list: &mut Vec<u32>) -> Result<()> {
        let short = |bytes: &[u8; 2]| u32::from(u16::from_le_bytes(*bytes));
        match scalar {
            Scalar::U8 => self.take_many(count, |all| {
                list.extend(all.iter().map(|&[i]| u32::from(i)))
            }),
            Scalar::U16 => self.take_many(count, |all| list.extend(all.iter().map(short))),
            _ => self.take_many(count, |all| {
                list.extend(all.iter().copied().map(u32::from_le_bytes))
            }),
        }
    }

    fn symbol(&mut self) -> Result<Symbol<'_>> {
        self.take().map(i32::from_le_bytes).map(Symbol::Value)
    }

    fn string(&mut self) -> Result<Vec<u8>> {
        let (length, mut bytes) = (self.unsigned()? as usize, Vec::new());
        self.take_many::<1>(length, |more| bytes.extend(more.as_flattened()))?;
        Ok(bytes)
    }

    fn keyword(&mut self, _: &str) -> Result<()> {
        Ok(())
    }

    fn peek(&mut self) -> Result<&[u8]> {
        Ok(&[])
    }

    fn is_present(&mut self) -> Result<bool> {
        self.boolean()
    }

    fn open(&mut self, bracket: Bracket) -> Result<()> {
        if self.spelling == Spelling::Unsized || bracket == Bracket::Braces {
            return Ok(());
        }
        let start = self.offset;
        let size = match self.size_bytes() {
            4 => self.unsigned()?.into(),
            _ => self.take().map(u64::from_le_bytes)?,
        };
        let rest = size.checked_sub(self.offset - start);
        let rest = rest.filter(|&rest| rest <= limits::MAX_FILE_BYTES);
        let unsound = || Place::Byte(start).malformed(format!("a block cannot have {size} bytes"));
        self.check_room(rest.ok_or_else(unsound)?)?;
        self.ends.push(start + size);
        Ok(())
    }

    /// Later versions may have more in a block than we read.
    fn close(&mut self, bracket: Bracket) -> Result<()> {
        match self.ends.pop_if(|_| bracket != Bracket::Braces) {
            Some(end) if end > self.offset => self.skip((end - self.offset) as usize),
            _ => Ok(()),
        }
    }

    fn open_list(&mut self, bracket: Bracket) -> Result<Length> {
        match self.unsigned()? {
            0 if bracket != Bracket::Block => Ok(Length::Absent),
            count => self.open(bracket).map(|()| Length::Counted(count as usize)),
        }
    }

    fn next_field(&mut self, fields: &[Field], next: usize) -> Result<NextField> {
        Ok(if next < fields.len() {
            NextField::Known(next)
        } else {
            NextField::End
        })
    }

    fn skip_block(&mut self) -> Result<()> {
        self.close(Bracket::Block)
    }

    fn start_replay(&mut self, id: &Id) -> Option<usize> {
        let definition = self.skipped.get(id)?.clone();
        if definition.is_object && !self.is_lost_reference() {
            return None;
        }
        let offsets = definition.offsets();
        let mut source = Cursor::new(definition.part.bytes);
        source.set_position(definition.fields.start as u64);
        self.replays.push(Position {
            source: mem::replace(&mut self.source, Box::new(source)),
            offset: mem::replace(&mut self.offset, offsets.start),
            ends: mem::replace(&mut self.ends, vec![offsets.end]),
        });
        // An image or an array holds no other definition, so its bytes are not replayed twice.
        Some(if definition.is_object {
            definition.fields.len()
        } else {
            0
        })
    }

    fn end_replay(&mut self) {
        let position = self.replays.pop().expect("a replay has been started");
        self.source = position.source;
        self.offset = position.offset;
        self.ends = position.ends;
    }

    fn is_at_skipped_definition(&self, id: &Id) -> bool {
        let definition = self.skipped.get(id);
        definition.is_some_and(|definition| definition.offsets().start == self.offset)
    }

    /// A second use has nothing after its id.
    fn is_lost_reference(&self) -> bool {
        self.has_skipped && self.ends.last() == Some(&self.offset)
    }

    fn way_out(&self) -> Option<usize> {
        self.has_skipped.then_some(self.ends.len())
    }

    fn take_way_out(&mut self, open_blocks: usize) {
        self.ends.truncate(open_blocks);
    }

    /// This also has a decoder check its sum.
    fn has_more(&mut self) -> Result<bool> {
        let is_empty = self.source.fill_buf().map(<[u8]>::is_empty);
        Ok(!is_empty.map_err(|error| self.fault(error))?)
    }
}
