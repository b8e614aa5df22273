//! The building blocks of the tables that list each OSG class's fields.

use super::{ObjectBuilder, Reader};
use crate::error::Result;
use crate::formats::osg::objects::array::Scalar::{F32, F64, I32, U32};
use crate::formats::osg::stream::Bracket::{self, Block};

/// The fields that a class adds to its base class, in file order.
///
/// Binary files have no field names, so the list must include every field up to the last one that
/// osgish uses.
pub(crate) type FieldList = &'static [Field];

/// A function that reads a field's value into a builder.
pub(crate) type ReadField = fn(&mut Reader<'_>, &mut ObjectBuilder) -> Result<()>;

/// A field of an OSG class.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    /// The field's name in text files. To keep a [`FieldList`] short, this may be several names
    /// separated by spaces. They stand for consecutive fields that are read in the same way.
    pub(crate) name: &'static str,
    pub(crate) serializer: Serializer,
    /// Whether binary files put a *presence flag* before the value, to say whether there is one.
    pub(super) is_optional: bool,
    min_version: u32,
    max_version: u32,
}

/// The method of reading a field's value.
#[derive(Clone, Copy)]
pub(crate) enum Serializer {
    Value(ReadField),
    /// A list of child nodes, which is read without recursion. See [`nesting`](super::nesting).
    Children(Bracket),
}

/// Returns a field that binary files always contain.
pub(crate) const fn field(name: &'static str, read: ReadField) -> Field {
    Field::new(name, Serializer::Value(read))
}

/// Returns a field that has a presence flag in binary files.
pub(super) const fn optional(name: &'static str, read: ReadField) -> Field {
    Field {
        is_optional: true,
        ..field(name, read)
    }
}

/// Returns an optional field that lists a node's children.
pub(super) const fn children(name: &'static str, bracket: Bracket) -> Field {
    Field {
        is_optional: true,
        ..Field::new(name, Serializer::Children(bracket))
    }
}

impl Field {
    const fn new(name: &'static str, serializer: Serializer) -> Self {
        Self {
            name,
            serializer,
            is_optional: false,
            min_version: 0,
            max_version: u32::MAX,
        }
    }

    /// Sets the first file version that has this field.
    pub(super) const fn since(mut self, version: u32) -> Self {
        self.min_version = version;
        self
    }

    /// Sets the last file version that has this field.
    pub(super) const fn until(mut self, version: u32) -> Self {
        self.max_version = version;
        self
    }

    pub(super) fn exists_in(&self, version: u32) -> bool {
        (self.min_version..=self.max_version).contains(&version)
    }

    /// Returns one field for each of this field's names.
    pub(super) fn split_names(self) -> impl Iterator<Item = Self> {
        self.name.split(' ').map(move |name| Self { name, ..self })
    }
}

/// Makes a [`ReadField`] that stores one value in the [`ObjectBuilder`].
///
/// `store!(shape.radius, Reader::read_f32)` calls `Reader::read_f32`, converts the value with
/// `Into`, and assigns it to `builder.shape.radius`.
macro_rules! store {
    ($($member:ident).+, $read:expr) => {
        |reader, builder| {
            builder.$($member).+ = $read(reader)?.into();
            Ok(())
        }
    };
}
pub(crate) use store;

/// Makes a [`ReadField`] that looks up an enum in an `EnumTable`, and stores it like [`store!`]. An
/// unknown value causes a warning, and leaves the builder unchanged.
macro_rules! store_enum {
    ($($member:ident).+, $table:expr) => {
        |reader, builder| {
            if let Some(value) = reader.read_enum_or_warn($table)? {
                builder.$($member).+ = value.into();
            }
            Ok(())
        }
    };
}
pub(crate) use store_enum;

// Serializers for values that do not affect the scene, such as hints to OSG's renderer.
pub(super) const SKIP_BOOL: ReadField = |reader, _| reader.read_bool().map(drop);
pub(super) const SKIP_ENUM: ReadField = |reader, _| reader.stream.read_symbol().map(drop);
pub(super) const SKIP_STRING: ReadField = |reader, _| reader.stream.read_bytes().map(drop);
pub(super) const SKIP_I32: ReadField = |reader, _| reader.skip_numbers(&[I32]);
pub(super) const SKIP_U32: ReadField = |reader, _| reader.skip_numbers(&[U32]);
pub(super) const SKIP_F32: ReadField = |reader, _| reader.skip_numbers(&[F32]);
pub(super) const SKIP_F64: ReadField = |reader, _| reader.skip_numbers(&[F64]);
pub(super) const SKIP_VEC3F: ReadField = |reader, _| reader.skip_numbers(&[F32; 3]);
pub(super) const SKIP_VEC4F: ReadField = |reader, _| reader.skip_numbers(&[F32; 4]);
pub(super) const SKIP_VEC4D: ReadField = |reader, _| reader.skip_numbers(&[F64; 4]);
pub(super) const SKIP_MATRIX: ReadField = |reader, _| reader.read_matrix().map(drop);

// Serializers for objects that osgish does not use. Such an object is still read, so any warning
// about its class is still reported.
pub(super) const SKIP_OBJECT: ReadField = |reader, _| reader.read_optional_object().map(drop);
pub(super) const SKIP_OBJECT_IN_BLOCK: ReadField =
    |reader, _| reader.bracketed(Block, Reader::read_object).map(drop);
