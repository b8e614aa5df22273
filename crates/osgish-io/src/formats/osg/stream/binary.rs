//! The binary syntax of `.osgb`: every field in order, without names, and optionally compressed.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::mem;

use super::skipped::{SkippedBytes, SkippedRegion};
use super::{Bracket, InputStream, ListLength, NextField, RecoveryPoint, Symbol, Syntax, UniqueId};
use crate::error::{ParseError, Result, quoted};
use crate::files::inflate::inflate;
use crate::files::{BUFFER_BYTES, ByteCounter, Source};
use crate::formats::osg::objects::array::Scalar;
use crate::formats::osg_signatures::OSGB_MAGIC;
use crate::{Place, limits};

/// The header's content type for a file that holds an image instead of a scene.
const IMAGE_CONTENT_TYPE: u32 = 2;

// The bits of the header's attributes.
const HAS_DOMAINS: u32 = 1;
const HAS_SCHEMA: u32 = 2;
pub(crate) const HAS_BLOCK_SIZES: u32 = 4;

/// The first version whose block sizes have 8 bytes instead of 4.
const FIRST_VERSION_WITH_LONG_SIZES: u32 = 149;

/// An [`InputStream`] over an `.osgb` file.
pub(crate) struct BinaryStream<'a> {
    input: Input<'a>,
    is_big_endian: bool,
    version: u32,
    syntax: Syntax,
    has_skipped: bool,
    skipped: SkippedBytes,
    /// A stack of the inputs that replays have interrupted. A *replay* goes back to read a shared
    /// object's definition, which was skipped earlier. Replays can nest. See
    /// [`skipped`](super::skipped).
    suspended_inputs: Vec<Input<'a>>,
}

/// A position in the file, or in a definition that is being replayed.
struct Input<'a> {
    source: Box<Source<'a>>,
    /// The offset of the next byte. In a compressed file, this counts decompressed bytes.
    offset: u64,
    /// The offset at which each open block ends. Empty if the file has no block sizes.
    block_ends: Vec<u64>,
}

impl<'a> BinaryStream<'a> {
    /// Opens an `.osgb` file, and reads its header.
    pub(crate) fn new(source: &'a mut Source<'a>, byte_counter: &ByteCounter) -> Result<Self> {
        let mut stream = Self {
            input: Input {
                source: Box::new(source),
                offset: 0,
                block_ends: Vec::new(),
            },
            is_big_endian: false,
            version: 0,
            syntax: Syntax::UnsizedBinary,
            has_skipped: false,
            skipped: SkippedBytes::default(),
            suspended_inputs: Vec::new(),
        };

        // Format detection has already found the magic number in one byte order or the other. So if
        // it does not match in little-endian order, the file is big-endian.
        stream.is_big_endian = [stream.read_u32()?, stream.read_u32()?] != OSGB_MAGIC;
        if stream.read_u32()? == IMAGE_CONTENT_TYPE {
            return Err(Place::File.unsupported("this is an image, and not a scene"));
        }
        stream.version = stream.read_u32()?;
        let attributes = stream.read_u32()?;
        if attributes & HAS_BLOCK_SIZES != 0 {
            stream.syntax = Syntax::Binary;
        }
        if attributes & HAS_DOMAINS != 0 {
            // Skip the name and version of each *domain*: a set of third-party classes with its own
            // version number.
            for _ in 0..stream.read_u32()? {
                stream.read_bytes()?;
                stream.read_u32()?;
            }
        }

        // Next is the name of the compressor that was applied to the rest of the file.
        match &stream.read_bytes()?[..] {
            b"0" => {}
            b"null" => {
                let _data_length = stream.read_u32()?;
            }
            b"zlib" => {
                let inflated = inflate(stream.input.source, byte_counter)?;
                stream.input.source = Box::new(BufReader::with_capacity(BUFFER_BYTES, inflated));
            }
            unknown => {
                let cause = format!("the compressor {} is unknown", quoted(unknown));
                return Err(stream.place().unsupported(cause));
            }
        }
        if attributes & HAS_SCHEMA != 0 {
            let _schema = stream.read_bytes()?;
        }
        Ok(stream)
    }

    fn read_u32(&mut self) -> Result<u32> {
        self.read_le_bytes().map(u32::from_le_bytes)
    }

    /// Reads the bytes of one number, and returns them in little-endian order.
    fn read_le_bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes)?;
        if self.is_big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }

    /// Reads `count` numbers of `N` bytes, and passes them to `consume` in little-endian order.
    ///
    /// The numbers arrive in chunks, so that a corrupt count cannot cause a huge allocation.
    fn read_chunks<const N: usize>(
        &mut self,
        count: usize,
        mut consume: impl FnMut(&[[u8; N]]),
    ) -> Result<()> {
        self.check_fits_in_block((count as u64).saturating_mul(N as u64))?;
        let mut chunk = vec![[0; N]; count.min(BUFFER_BYTES / N)];
        let mut remaining = count;
        while remaining > 0 {
            chunk.truncate(remaining);
            self.read_exact(chunk.as_flattened_mut())?;
            if self.is_big_endian {
                for number in &mut chunk {
                    number.reverse();
                }
            }
            consume(&chunk);
            remaining -= chunk.len();
        }
        Ok(())
    }

    fn read_vec(&mut self, length: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_chunks::<1>(length, |chunk| bytes.extend(chunk.as_flattened()))?;
        Ok(bytes)
    }

    /// Returns the number of bytes in which a block's size is stored.
    fn block_size_bytes(&self) -> usize {
        if self.version < FIRST_VERSION_WITH_LONG_SIZES {
            4
        } else {
            8
        }
    }

    /// Skips `length` bytes, and records any definitions of shared objects in them for later
    /// replay.
    fn skip(&mut self, length: usize) -> Result<()> {
        self.has_skipped = true;
        // During a replay there is nothing to record, because these bytes were searched for
        // definitions when they were first skipped.
        if !self.suspended_inputs.is_empty() {
            return self.read_chunks::<1>(length, |_| {});
        }

        let offset = self.input.offset;
        let region = SkippedRegion {
            bytes: self.read_vec(length)?.into(),
            offset,
            is_big_endian: self.is_big_endian,
            block_size_bytes: self.block_size_bytes(),
        };
        self.skipped.add(&region);
        Ok(())
    }

    fn read_exact(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.check_fits_in_block(bytes.len() as u64)?;
        self.input
            .source
            .read_exact(bytes)
            .map_err(|error| self.parse_error(error))?;
        self.input.offset += bytes.len() as u64;
        Ok(())
    }

    /// Fails if the innermost open block has fewer than `bytes` bytes left.
    fn check_fits_in_block(&self, bytes: u64) -> Result<()> {
        match self.input.block_ends.last() {
            Some(end) if bytes > end - self.input.offset => Err(self.place().malformed(format!(
                "{bytes} more bytes are needed, but the block ends at byte {end}"
            ))),
            _ => Ok(()),
        }
    }

    /// Converts an I/O error. A truncated file and corrupt compressed data count as malformed.
    fn parse_error(&self, error: io::Error) -> ParseError {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => self
                .place()
                .malformed("the file is cut short, or an earlier count in it is wrong"),
            io::ErrorKind::InvalidData => self.place().malformed(error),
            _ => error.into(),
        }
    }
}

impl InputStream for BinaryStream<'_> {
    fn syntax(&self) -> Syntax {
        self.syntax
    }

    fn version(&self) -> u32 {
        self.version
    }

    fn place(&self) -> Place {
        Place::Byte(self.input.offset)
    }

    fn read_bool(&mut self) -> Result<bool> {
        self.read_le_bytes().map(|[byte]| byte != 0)
    }

    fn read_number(&mut self, scalar: Scalar) -> Result<f64> {
        Ok(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.read_le_bytes()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.read_le_bytes()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.read_le_bytes()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.read_le_bytes()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.read_le_bytes()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.read_le_bytes()?).into(),
            Scalar::F32 => f32::from_le_bytes(self.read_le_bytes()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.read_le_bytes()?),
        })
    }

    fn read_f32s(&mut self, count: usize, list: &mut Vec<f32>) -> Result<()> {
        self.read_chunks(count, |chunk| {
            list.extend(chunk.iter().copied().map(f32::from_le_bytes));
        })
    }

    fn read_indices(&mut self, scalar: Scalar, count: usize, list: &mut Vec<u32>) -> Result<()> {
        match scalar {
            Scalar::U8 => self.read_chunks(count, |chunk| {
                list.extend(chunk.iter().map(|&[byte]| u32::from(byte)));
            }),
            Scalar::U16 => self.read_chunks(count, |chunk| {
                list.extend(
                    chunk
                        .iter()
                        .map(|&bytes| u32::from(u16::from_le_bytes(bytes))),
                );
            }),
            _ => self.read_chunks(count, |chunk| {
                list.extend(chunk.iter().copied().map(u32::from_le_bytes));
            }),
        }
    }

    fn read_symbol(&mut self) -> Result<Symbol<'_>> {
        Ok(Symbol::Number(i32::from_le_bytes(self.read_le_bytes()?)))
    }

    fn read_bytes(&mut self) -> Result<Vec<u8>> {
        let length = self.read_u32()? as usize;
        self.read_vec(length)
    }

    fn expect_keyword(&mut self, _: &str) -> Result<()> {
        Ok(())
    }

    fn peek(&mut self) -> Result<&[u8]> {
        Ok(&[])
    }

    fn read_presence_flag(&mut self) -> Result<bool> {
        self.read_bool()
    }

    fn open(&mut self, bracket: Bracket) -> Result<()> {
        if self.syntax == Syntax::UnsizedBinary || bracket == Bracket::Braces {
            return Ok(());
        }
        let start = self.input.offset;
        let size = match self.block_size_bytes() {
            4 => self.read_u32()?.into(),
            _ => self.read_le_bytes().map(u64::from_le_bytes)?,
        };

        // The size includes the bytes that store the size.
        let content_size = size
            .checked_sub(self.input.offset - start)
            .filter(|&content_size| content_size <= limits::MAX_FILE_BYTES)
            .ok_or_else(|| {
                Place::Byte(start).malformed(format!("a block cannot have {size} bytes"))
            })?;
        self.check_fits_in_block(content_size)?;
        self.input.block_ends.push(start + size);
        Ok(())
    }

    /// Skips any unread bytes of the block, such as fields that a later version has added.
    fn close(&mut self, bracket: Bracket) -> Result<()> {
        if bracket == Bracket::Braces {
            return Ok(());
        }
        match self.input.block_ends.pop() {
            Some(end) if end > self.input.offset => self.skip((end - self.input.offset) as usize),
            _ => Ok(()),
        }
    }

    fn open_list(&mut self, bracket: Bracket) -> Result<ListLength> {
        let count = self.read_u32()?;
        if count == 0 && bracket != Bracket::Block {
            return Ok(ListLength::Absent);
        }
        self.open(bracket)?;
        Ok(ListLength::Counted(count as usize))
    }

    fn next_field(&mut self, names: &[&str], expected: usize) -> Result<NextField> {
        Ok(if expected < names.len() {
            NextField::Known(expected)
        } else {
            NextField::End
        })
    }

    fn skip_block(&mut self) -> Result<()> {
        self.close(Bracket::Block)
    }

    fn start_replay(&mut self, id: &UniqueId) -> Option<usize> {
        let definition = self.skipped.get(id)?.clone();
        // If fields follow the id, the file defines the object right here, so no replay is needed.
        if definition.is_object && !self.is_at_dangling_reference() {
            return None;
        }

        let offsets = definition.file_offsets();
        let mut source = Cursor::new(definition.region.bytes);
        source.set_position(definition.fields.start as u64);
        let replay = Input {
            source: Box::new(source),
            offset: offsets.start,
            block_ends: vec![offsets.end],
        };
        self.suspended_inputs
            .push(mem::replace(&mut self.input, replay));

        // Return the number of bytes to count towards the file's size limits. An object's bytes
        // include the definitions that are nested in it, so replays can read the same bytes many
        // times. Images and arrays contain no nested definitions, so they count as 0.
        Some(if definition.is_object {
            definition.fields.len()
        } else {
            0
        })
    }

    fn end_replay(&mut self) {
        self.input = self
            .suspended_inputs
            .pop()
            .expect("a replay has been started");
    }

    fn is_at_skipped_definition(&self, id: &UniqueId) -> bool {
        self.skipped
            .get(id)
            .is_some_and(|definition| definition.file_offsets().start == self.input.offset)
    }

    /// Returns whether the id that has just been read may refer to a skipped definition. Unlike a
    /// definition, a reference has no fields, so its block ends right after the id.
    fn is_at_dangling_reference(&self) -> bool {
        self.has_skipped && self.input.block_ends.last() == Some(&self.input.offset)
    }

    fn recovery_point(&self) -> Option<RecoveryPoint> {
        self.has_skipped
            .then_some(RecoveryPoint(self.input.block_ends.len()))
    }

    fn recover(&mut self, RecoveryPoint(open_blocks): RecoveryPoint) {
        self.input.block_ends.truncate(open_blocks);
    }

    /// Tries to read past the end of the scene. In a compressed file, this also makes the
    /// decompressor verify its checksum.
    fn has_trailing_data(&mut self) -> Result<bool> {
        match self.input.source.fill_buf() {
            Ok(rest) => Ok(!rest.is_empty()),
            Err(error) => Err(self.parse_error(error)),
        }
    }
}
