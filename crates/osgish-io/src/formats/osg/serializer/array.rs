//! Reads arrays, in both of their layouts.
//!
//! Since file version 112, a geometry's arrays are stored like any other object. An *inline array*
//! is the older layout: an `ArrayID`, a type and the elements. Height fields and uniforms use
//! inline arrays in every version.

use super::field::{FieldList, SKIP_BOOL, SKIP_OBJECT, field, store_enum};
use super::{Class, Reader};
use crate::error::Result;
use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::array::Scalar::{F32, F64, I8, I16, I32, U8, U16, U32};
use crate::formats::osg::objects::array::{ARRAY_TYPES, ArrayType, BINDINGS, OsgArray};
use crate::formats::osg::stream::{Bracket, UniqueId};
use crate::import::mesh::Array;

/// The fields of `osg::BufferData`, the base class of arrays and PrimitiveSets.
pub(super) const BUFFER_DATA: FieldList = &[field("BufferObject", SKIP_OBJECT).since(147)];

pub(super) const ARRAY: FieldList = &[
    field("Binding", store_enum!(array.binding, BINDINGS)),
    field("Normalize PreserveDataType", SKIP_BOOL),
    field("vector", |reader, builder| {
        if let Class::Array(array_type) = builder.class {
            builder.array.elements = reader.read_elements(array_type, Bracket::Braces)?;
        }
        Ok(())
    }),
];

impl Reader<'_> {
    /// Reads a flag and, if the flag is set, an inline array.
    pub(super) fn read_optional_inline_array(&mut self) -> Result<Option<OsgArray>> {
        if self.read_bool()? {
            self.read_inline_array()
        } else {
            Ok(None)
        }
    }

    /// Reads an inline array. Returns `None` if the `ArrayID` refers to an earlier array that
    /// cannot be read.
    pub(super) fn read_inline_array(&mut self) -> Result<Option<OsgArray>> {
        self.stream.expect_keyword("ArrayID")?;
        let id = UniqueId::Array(self.read_u32()?);
        let array = self.read_shared(id, |reader| {
            reader.has_assumed_definition = true;
            let array_type = reader.read_enum(ARRAY_TYPES)?;
            let elements = reader.read_elements(array_type, Bracket::Block)?;
            Ok(Object::Array(OsgArray::per_vertex(array_type, elements)))
        })?;
        Ok(array.into_array())
    }

    /// Reads an array's length and elements. The elements are stored as `f32` if `f32` can hold
    /// every value of their type exactly, and as `f64` otherwise.
    pub(crate) fn read_elements(
        &mut self,
        array_type: ArrayType,
        bracket: Bracket,
    ) -> Result<Array> {
        let components = array_type.components;
        Ok(match array_type.scalar {
            F32 => {
                let numbers = self.read_list_in_batches(bracket, |reader, count, list| {
                    reader
                        .stream
                        .read_f32s(count.saturating_mul(components), list)
                })?;
                Array::from_f32(components, numbers)
            }
            I8 | U8 | I16 | U16 => {
                let numbers = self.read_components(array_type, bracket, |number| number as f32)?;
                Array::from_f32(components, numbers)
            }
            I32 | U32 | F64 => {
                let numbers = self.read_components(array_type, bracket, |number| number)?;
                Array::from_f64(components, numbers)
            }
        })
    }

    /// Reads the components of all the elements one at a time, and converts each with `convert`.
    fn read_components<T>(
        &mut self,
        array_type: ArrayType,
        bracket: Bracket,
        convert: fn(f64) -> T,
    ) -> Result<Vec<T>> {
        self.read_list_in_batches(bracket, |reader, count, list| {
            for _ in 0..count.saturating_mul(array_type.components) {
                list.push(convert(reader.stream.read_number(array_type.scalar)?));
            }
            Ok(())
        })
    }
}
