//! Finds the definitions of shared objects in the skipped bytes of an `.osgb` file.
//!
//! The fields of an unknown class cannot be parsed, so the reader skips them. They may define an
//! object that a later part of the file refers to by id. This module therefore scans the skipped
//! bytes for patterns that other data is very unlikely to match.
//!
//! A *block* is a run of bytes that starts with its own size. An object or an image starts with its
//! class name as a length-prefixed string. An *inline array* (the older layout of arrays) has no
//! class name, and is recognised because its block's size agrees with its type and length.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use crate::formats::osg::objects::array::ArrayType;
use crate::formats::osg::stream::UniqueId;

const IMAGE_CLASS: &[u8] = b"osg::Image";
const CLASS_NAME_PREFIX: &[u8] = b"osg";
const MAX_CLASS_NAME_BYTES: usize = 64;

/// The size of an id, a length or an enum.
const U32_BYTES: usize = 4;

/// The definitions in the skipped regions of a file.
#[derive(Default)]
pub(crate) struct SkippedBytes(HashMap<UniqueId, Definition>);

impl SkippedBytes {
    /// Scans a skipped region. The region's bytes are kept only if they contain a definition.
    pub(crate) fn add(&mut self, region: &SkippedRegion) {
        for start in 0..region.bytes.len() {
            let found = region.object_at(start).or_else(|| region.array_at(start));
            if let Some((id, definition)) = found {
                // Only the first occurrence of an id is a definition. Later ones are references.
                self.0.entry(id).or_insert(definition);
            }
        }
    }

    pub(crate) fn get(&self, id: &UniqueId) -> Option<&Definition> {
        self.0.get(id)
    }
}

/// The location of a definition in a skipped region.
#[derive(Clone)]
pub(crate) struct Definition {
    pub(crate) region: SkippedRegion,
    /// The bytes after the id. An image has no block size, so its range runs to the region's end.
    pub(crate) fields: Range<usize>,
    /// True for an object, which is stored as a class name and then a block that holds the id and
    /// the fields. False for an image or an inline array.
    pub(crate) is_object: bool,
}

impl Definition {
    /// Returns the range of [`fields`](Self::fields) as offsets in the file.
    pub(crate) fn file_offsets(&self) -> Range<u64> {
        let region_offset = self.region.offset;
        region_offset + self.fields.start as u64..region_offset + self.fields.end as u64
    }
}

/// A run of skipped bytes.
#[derive(Clone)]
pub(crate) struct SkippedRegion {
    pub(crate) bytes: Rc<[u8]>,
    /// The file offset at which the region starts.
    pub(crate) offset: u64,
    pub(crate) is_big_endian: bool,
    /// The number of bytes in which a block's size is stored.
    pub(crate) block_size_bytes: usize,
}

impl SkippedRegion {
    /// Returns the object or image whose class name begins at `start`, if there is one.
    fn object_at(&self, start: usize) -> Option<(UniqueId, Definition)> {
        if !self.bytes[start..].starts_with(CLASS_NAME_PREFIX) {
            return None;
        }
        let name_length = self
            .unsigned_at(start.checked_sub(U32_BYTES)?, U32_BYTES)
            .filter(|&length| length <= MAX_CLASS_NAME_BYTES)?;
        let name_end = start + name_length;
        let name = self.bytes.get(start..name_end)?;
        let is_name_byte = |&byte: &u8| byte.is_ascii_alphanumeric() || byte == b':';
        if !name.contains(&b':') || !name.iter().all(is_name_byte) {
            return None;
        }

        let is_object = name != IMAGE_CLASS;
        let (id_start, end) = if is_object {
            let size = self.unsigned_at(name_end, self.block_size_bytes)?;
            (
                name_end + self.block_size_bytes,
                name_end.checked_add(size)?,
            )
        } else {
            (name_end, self.bytes.len())
        };
        let id = UniqueId::Object(self.unsigned_at(id_start, U32_BYTES)? as u32);
        Some((id, self.definition(id_start + U32_BYTES..end, is_object)?))
    }

    /// Returns the inline array that begins at `start`, if there is one. An array consists of a
    /// presence flag, an id, a type, a length and a block of elements.
    fn array_at(&self, start: usize) -> Option<(UniqueId, Definition)> {
        if self.bytes[start] != 1 {
            return None;
        }
        let id_start = start + 1;
        let type_start = id_start + U32_BYTES;
        let length_start = type_start + U32_BYTES;
        let block_start = length_start + U32_BYTES;

        let array_type = ArrayType::from_number(self.unsigned_at(type_start, U32_BYTES)?)?;
        let length = self
            .unsigned_at(length_start, U32_BYTES)
            .filter(|&length| length > 1)?;
        let block_size = length
            .checked_mul(array_type.element_bytes())?
            .checked_add(self.block_size_bytes)?;
        if self.unsigned_at(block_start, self.block_size_bytes)? != block_size {
            return None;
        }

        let id = UniqueId::Array(self.unsigned_at(id_start, U32_BYTES)? as u32);
        let fields = type_start..block_start.checked_add(block_size)?;
        Some((id, self.definition(fields, false)?))
    }

    /// Returns a definition, unless `fields` is empty or extends past the region.
    fn definition(&self, fields: Range<usize>, is_object: bool) -> Option<Definition> {
        (!fields.is_empty() && fields.end <= self.bytes.len()).then(|| Definition {
            region: self.clone(),
            fields,
            is_object,
        })
    }

    /// Decodes an unsigned integer of `length` bytes. Returns `None` past the end of the region.
    fn unsigned_at(&self, start: usize, length: usize) -> Option<usize> {
        let bytes = self.bytes.get(start..start + length)?.iter();
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        let number = if self.is_big_endian {
            bytes.fold(0, append)
        } else {
            bytes.rfold(0, append)
        };
        number.try_into().ok()
    }
}
