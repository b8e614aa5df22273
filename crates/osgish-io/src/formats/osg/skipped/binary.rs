//! Finds the definitions in skipped bytes.
//!
//! The layout of an unknown class cannot be followed, but each definition within it starts with a
//! pattern that other data does not imitate by chance. An object or an image starts with its class
//! name as a counted string. An old array has a block size that matches its type and its count.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use crate::formats::osg::array::ArrayType;
use crate::formats::osg::stream::Id;

const IMAGE_CLASS: &[u8] = b"osg::Image";
const LIBRARY_PREFIX: &[u8] = b"osg";
const MAX_CLASS_NAME_BYTES: usize = 64;

/// The definitions in the skipped parts of an `.osgb` file.
#[derive(Default)]
pub(crate) struct SkippedBytes(HashMap<Id, Definition>);

/// A part of the file that was skipped.
#[derive(Clone)]
pub(crate) struct SkippedPart {
    pub(crate) bytes: Rc<[u8]>,
    /// Its offset in the file.
    pub(crate) offset: u64,
    pub(crate) is_big_endian: bool,
    /// The width of a block's size.
    pub(crate) size_bytes: usize,
}

#[derive(Clone)]
pub(crate) struct Definition {
    pub(crate) part: SkippedPart,
    /// The bytes after the id. An image's end is not known, so it gets the rest of the part.
    pub(crate) fields: Range<usize>,
    /// Whether it is an object, whose id is inside a block. An image's and an array's are not.
    pub(crate) is_object: bool,
}

impl SkippedBytes {
    /// Searches a skipped part, and keeps it if it defines anything.
    pub(crate) fn add(&mut self, part: &SkippedPart) {
        for start in 0..part.bytes.len() {
            if let Some((id, definition)) = part.object_at(start).or_else(|| part.array_at(start)) {
                // Any later one is a reference.
                self.0.entry(id).or_insert(definition);
            }
        }
    }

    pub(crate) fn get(&self, id: &Id) -> Option<&Definition> {
        self.0.get(id)
    }
}

impl Definition {
    /// Returns the offsets in the file at which its fields start and end.
    pub(crate) fn offsets(&self) -> Range<u64> {
        self.part.offset + self.fields.start as u64..self.part.offset + self.fields.end as u64
    }
}

impl SkippedPart {
    /// Returns the object or image whose class name starts here.
    fn object_at(&self, start: usize) -> Option<(Id, Definition)> {
        if !self.bytes[start..].starts_with(LIBRARY_PREFIX) {
            return None;
        }
        let name_length = self
            .number(start.checked_sub(4)?, 4)
            .filter(|&length| length <= MAX_CLASS_NAME_BYTES)?;
        let name_end = start + name_length;
        let name = self.bytes.get(start..name_end)?;
        if !name.contains(&b':')
            || !name
                .iter()
                .all(|&byte| byte.is_ascii_alphanumeric() || byte == b':')
        {
            return None;
        }
        let is_object = name != IMAGE_CLASS;
        let (id_start, end) = if is_object {
            let size = self.number(name_end, self.size_bytes)?;
            (name_end + self.size_bytes, name_end.checked_add(size)?)
        } else {
            (name_end, self.bytes.len())
        };
        let id = Id::Object(self.number(id_start, 4)? as u32);
        Some((id, self.definition(id_start + 4..end, is_object)?))
    }

    /// Returns the old array whose flag is here. The id, the type, the count and a block follow it.
    fn array_at(&self, start: usize) -> Option<(Id, Definition)> {
        if self.bytes[start] != 1 {
            return None;
        }
        let [id, kind, count, block] = [1, 5, 9, 13].map(|offset| start + offset);
        let element_bytes = ArrayType::from_value(self.number(kind, 4)?)?.element_bytes();
        let count = self.number(count, 4).filter(|&count| count > 1)?;
        let size = count
            .checked_mul(element_bytes)?
            .checked_add(self.size_bytes)?;
        if self.number(block, self.size_bytes)? != size {
            return None;
        }
        let id = Id::Array(self.number(id, 4)? as u32);
        Some((id, self.definition(kind..block.checked_add(size)?, false)?))
    }

    fn definition(&self, fields: Range<usize>, is_object: bool) -> Option<Definition> {
        (!fields.is_empty() && fields.end <= self.bytes.len()).then(|| Definition {
            part: self.clone(),
            fields,
            is_object,
        })
    }

    fn number(&self, start: usize, length: usize) -> Option<usize> {
        let digits = self.bytes.get(start..start + length)?.iter();
        let append = |number: u64, &digit: &u8| number << 8 | u64::from(digit);
        let number = if self.is_big_endian {
            digits.fold(0, append)
        } else {
            digits.rfold(0, append)
        };
        number.try_into().ok()
    }
}
