//! A field of a class: its name, the versions that have it, and how it is read.

use super::draft::Draft;
use super::reader::Reader;
use super::stream::Bracket::Block;
use super::stream::Scalar::{self, F32, F64, I32, U32};
use crate::error::Result;

/// *All* the fields that a class adds to its base, in the order of the file,
/// since binary has no names to go by.
pub(super) type Part = &'static [Field];
pub(super) type ReadField = fn(&mut Reader<'_>, &mut Draft) -> Result<()>;

#[derive(Clone, Copy)]
pub(super) struct Field {
    /// In a part, several names between spaces stand for as many fields.
    pub(super) name: &'static str,
    pub(super) is_optional: bool,
    pub(super) read: ReadField,
    versions: (u32, u32),
}

pub(super) const fn field(name: &'static str, read: ReadField) -> Field {
    Field {
        name,
        is_optional: false,
        read,
        versions: (0, u32::MAX),
    }
}

/// A field that binary puts a flag in front of.
pub(super) const fn optional(name: &'static str, read: ReadField) -> Field {
    Field {
        is_optional: true,
        ..field(name, read)
    }
}

impl Field {
    pub(super) const fn since(mut self, version: u32) -> Self {
        self.versions.0 = version;
        self
    }

    pub(super) const fn until(mut self, version: u32) -> Self {
        self.versions.1 = version;
        self
    }
}

/// The fields that these parts have in a file of this version, each with one name.
pub(super) fn fields(parts: &[Part], version: u32) -> impl Iterator<Item = Field> {
    let is_there = move |field: &&Field| (field.versions.0..=field.versions.1).contains(&version);
    let each = |&field: &Field| {
        field
            .name
            .split(' ')
            .map(move |name| Field { name, ..field })
    };
    parts
        .iter()
        .copied()
        .flatten()
        .filter(is_there)
        .flat_map(each)
}

// Readers of what says nothing about the scene, such as hints to OSG's renderer.
pub(super) const FLAG: ReadField = |r, _| r.stream.boolean().map(drop);
pub(super) const SYMBOL: ReadField = |r, _| r.stream.symbol().map(drop);
pub(super) const STRING: ReadField = |r, _| r.stream.string().map(drop);
pub(super) const STRINGS: ReadField =
    |r, _| r.list(Block, |r| r.stream.string().map(drop)).map(drop);
pub(super) const SIGNED: ReadField = |r, _| pass(r, &[I32]);
pub(super) const UNSIGNED: ReadField = |r, _| pass(r, &[U32]);
pub(super) const FLOAT: ReadField = |r, _| pass(r, &[F32]);
pub(super) const DOUBLE: ReadField = |r, _| pass(r, &[F64]);
pub(super) const VECTOR: ReadField = |r, _| pass(r, &[F32; 3]);
pub(super) const COLOR: ReadField = |r, _| pass(r, &[F32; 4]);
pub(super) const FOUR_DOUBLES: ReadField = |r, _| pass(r, &[F64; 4]);
pub(super) const MATRIX: ReadField = |r, _| r.matrix().map(drop);

// Readers of objects that are of no use to us. Each class warns of itself.
pub(super) const REFERENCE: ReadField = |r, _| r.reference().map(drop);
pub(super) const ENCLOSED: ReadField = |r, _| r.within(Block, Reader::object).map(drop);

pub(super) fn pass(reader: &mut Reader<'_>, scalars: &[Scalar]) -> Result<()> {
    (scalars.iter()).try_for_each(|&scalar| reader.stream.number(scalar).map(drop))
}
