//! Reads OSG's PrimitiveSets, which files store in one of two layouts.
//!
//! Since file version 112, PrimitiveSets are ordinary objects. Earlier versions and `.osg` files
//! store them *inline*: a type, a mode and the data, without a UniqueID or field names.

use std::rc::Rc;

use osgish_core::PrimitiveMode;
use osgish_core::internal::Indices;

use super::Reader;
use super::field::{Field, FieldList, field, store};
use crate::error::Result;
use crate::formats::osg::objects::array::Scalar;
use crate::formats::osg::objects::primitive_set::{PRIMITIVE_MODES, PrimitiveSet};
use crate::formats::osg::objects::{EnumTable, Object};
use crate::formats::osg::stream::Bracket::{self, Block, Braces};

/// The first version in which an inline PrimitiveSet has an instance count after its mode.
const FIRST_VERSION_WITH_INSTANCES: u32 = 97;

pub(super) const PRIMITIVE_SET: FieldList = &[
    field("NumInstances", |reader, _| skip_instance_count(reader)),
    field("Mode", store!(primitive_set.mode, read_mode)),
];

const FIRST: Field = field("First", store!(primitive_set.first, read_count));

pub(super) const DRAW_ARRAYS: FieldList = &[
    FIRST,
    field("Count", |reader, builder| {
        builder.primitive_set.run_lengths = vec![read_count(reader)?];
        Ok(())
    }),
];

pub(super) const DRAW_ARRAY_LENGTHS: FieldList = &[
    FIRST,
    field("vector", store!(primitive_set.run_lengths, read_counts)),
];

pub(super) const MULTI_DRAW_ARRAYS: FieldList = &[
    field("Firsts", store!(primitive_set.run_starts, read_counts)),
    field("Counts", store!(primitive_set.run_lengths, read_counts)),
];

pub(super) const DRAW_ELEMENTS_UBYTE: FieldList = &[field("vector", |reader, builder| {
    builder.primitive_set.indices = read_indices(reader, Scalar::U8, Braces)?;
    Ok(())
})];

pub(super) const DRAW_ELEMENTS_USHORT: FieldList = &[field("vector", |reader, builder| {
    builder.primitive_set.indices = read_indices(reader, Scalar::U16, Braces)?;
    Ok(())
})];

pub(super) const DRAW_ELEMENTS_UINT: FieldList = &[field("vector", |reader, builder| {
    builder.primitive_set.indices = read_indices(reader, Scalar::U32, Braces)?;
    Ok(())
})];

/// The class of an inline PrimitiveSet.
#[derive(Clone, Copy)]
enum InlineType {
    Arrays,
    ArrayLengths,
    Elements(Scalar),
}

const INLINE_TYPES: &EnumTable<InlineType> = &[
    ("DrawArrays", 50, InlineType::Arrays),
    ("DrawArraysLength", 51, InlineType::ArrayLengths),
    ("DrawArrayLengths", 51, InlineType::ArrayLengths),
    ("DrawElementsUByte", 52, InlineType::Elements(Scalar::U8)),
    ("DrawElementsUShort", 53, InlineType::Elements(Scalar::U16)),
    ("DrawElementsUInt", 54, InlineType::Elements(Scalar::U32)),
];

pub(crate) fn read_inline_primitive_set(reader: &mut Reader<'_>) -> Result<Object> {
    let inline_type = reader.read_enum(INLINE_TYPES)?;
    let mut set = PrimitiveSet {
        mode: read_mode(reader)?,
        ..PrimitiveSet::default()
    };
    if reader.stream.version() >= FIRST_VERSION_WITH_INSTANCES {
        skip_instance_count(reader)?;
    }

    match inline_type {
        InlineType::Arrays => {
            set.first = read_count(reader)?;
            set.run_lengths = vec![read_count(reader)?];
        }
        InlineType::ArrayLengths => {
            set.first = read_count(reader)?;
            set.run_lengths = reader.read_list(Block, read_count)?;
        }
        InlineType::Elements(scalar) => set.indices = read_indices(reader, scalar, Block)?,
    }

    // In `.osg`, an optional instance count comes last.
    if reader.is_digit_next()? {
        skip_instance_count(reader)?;
    }
    Ok(Object::PrimitiveSet(Rc::new(set)))
}

/// Reads a primitive mode. An unknown mode causes a warning, and gives `None`.
fn read_mode(reader: &mut Reader<'_>) -> Result<Option<PrimitiveMode>> {
    let mode = reader.try_read_enum(PRIMITIVE_MODES)?;
    if let Err(cause) = &mode {
        reader.warn(format!("a primitive set is skipped: {cause}"));
    }
    Ok(mode.ok())
}

/// Reads a vertex count or index, which is stored as a signed integer but must not be negative.
fn read_count(reader: &mut Reader<'_>) -> Result<u32> {
    let count = reader.read_i32()?;
    u32::try_from(count).map_err(|_| {
        reader
            .stream
            .place()
            .malformed(format!("a count is negative: {count}"))
    })
}

fn read_counts(reader: &mut Reader<'_>) -> Result<Vec<u32>> {
    reader.read_list(Braces, read_count)
}

/// Reads a list of indices. 8-bit and 16-bit indices are both returned as `u16`.
fn read_indices(reader: &mut Reader<'_>, scalar: Scalar, bracket: Bracket) -> Result<Indices> {
    let indices = reader.read_list_in_batches(bracket, |reader, count, list| {
        reader.stream.read_indices(scalar, count, list)
    })?;
    if scalar == Scalar::U32 {
        return Ok(indices.into());
    }
    let short_indices: Vec<u16> = indices.iter().map(|&index| index as u16).collect();
    // Free the wide indices before the conversion below makes another copy.
    drop(indices);
    Ok(Indices::Short(short_indices.into()))
}

/// Skips the instance count. Instanced drawing is not supported, because it needs a shader to
/// position the instances.
fn skip_instance_count(reader: &mut Reader<'_>) -> Result<()> {
    if reader.read_i32()? > 1 {
        reader.warn(
            "instanced drawing is not supported, so a primitive set's extra instances are skipped",
        );
    }
    Ok(())
}
