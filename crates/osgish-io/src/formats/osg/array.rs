//! Arrays of numbers: objects since version 112, and a layout of their own before.

use std::cell::OnceCell;
use std::rc::Rc;

use super::class::Class;
use super::draft::Object;
use super::field::{FLAG, Part, field};
use super::layout::EnumTable;
use super::reader::Reader;
use super::stream::Scalar::{self, F32, F64, I8, I16, I32, U8, U16, U32};
use super::stream::{Bracket, Id};
use crate::error::Result;
use crate::import::mesh::Array;

/// An array, with what OSG knows of it.
#[derive(Clone)]
pub(super) struct Values {
    pub(super) elements: Array,
    pub(super) binding: Binding,
    scalar: Scalar,
    fractions: Rc<OnceCell<Array>>,
}

/// What each element of an array belongs to.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Binding {
    Off,
    Overall,
    PerPrimitiveSet,
    PerPrimitive,
    #[default]
    PerVertex,
}

/// The last names are those of `.osg`.
pub(super) const BINDINGS: &EnumTable<Binding> = &[
    ("BIND_PER_VERTEX", 4, Binding::PerVertex),
    ("BIND_UNDEFINED", -1, Binding::PerVertex),
    ("BIND_OFF", 0, Binding::Off),
    ("BIND_OVERALL", 1, Binding::Overall),
    ("BIND_PER_PRIMITIVE_SET", 2, Binding::PerPrimitiveSet),
    ("BIND_PER_PRIMITIVE", 3, Binding::PerPrimitive),
    ("OFF", 0, Binding::Off),
    ("OVERALL", 1, Binding::Overall),
    ("PER_PRIMITIVE_SET", 2, Binding::PerPrimitiveSet),
    ("PER_PRIMITIVE", 3, Binding::PerPrimitive),
    ("PER_VERTEX", 4, Binding::PerVertex),
];

/// The type of the numbers, and how many make an element.
#[derive(Clone, Copy)]
pub(super) struct ArrayType(Scalar, usize);

/// Each type's name, and its value in the old layout, where three of the names have an `f`.
const TYPES: &EnumTable<ArrayType> = &[
    ("Vec3Array", 16, ArrayType(F32, 3)),
    ("Vec2Array", 15, ArrayType(F32, 2)),
    ("Vec4Array", 17, ArrayType(F32, 4)),
    ("Vec3fArray", 16, ArrayType(F32, 3)),
    ("Vec2fArray", 15, ArrayType(F32, 2)),
    ("Vec4fArray", 17, ArrayType(F32, 4)),
    ("FloatArray", 6, ArrayType(F32, 1)),
    ("DoubleArray", 7, ArrayType(F64, 1)),
    ("Vec2dArray", 18, ArrayType(F64, 2)),
    ("Vec3dArray", 19, ArrayType(F64, 3)),
    ("Vec4dArray", 20, ArrayType(F64, 4)),
    ("ByteArray", 0, ArrayType(I8, 1)),
    ("Vec2bArray", 8, ArrayType(I8, 2)),
    ("Vec3bArray", 9, ArrayType(I8, 3)),
    ("Vec4bArray", 10, ArrayType(I8, 4)),
    ("UByteArray", 1, ArrayType(U8, 1)),
    ("Vec2ubArray", 21, ArrayType(U8, 2)),
    ("Vec3ubArray", 22, ArrayType(U8, 3)),
    ("Vec4ubArray", 11, ArrayType(U8, 4)),
    ("ShortArray", 2, ArrayType(I16, 1)),
    ("Vec2sArray", 12, ArrayType(I16, 2)),
    ("Vec3sArray", 13, ArrayType(I16, 3)),
    ("Vec4sArray", 14, ArrayType(I16, 4)),
    ("UShortArray", 3, ArrayType(U16, 1)),
    ("Vec2usArray", 23, ArrayType(U16, 2)),
    ("Vec3usArray", 24, ArrayType(U16, 3)),
    ("Vec4usArray", 25, ArrayType(U16, 4)),
    ("IntArray", 4, ArrayType(I32, 1)),
    ("Vec2iArray", 26, ArrayType(I32, 2)),
    ("Vec3iArray", 27, ArrayType(I32, 3)),
    ("Vec4iArray", 28, ArrayType(I32, 4)),
    ("UIntArray", 5, ArrayType(U32, 1)),
    ("Vec2uiArray", 29, ArrayType(U32, 2)),
    ("Vec3uiArray", 30, ArrayType(U32, 3)),
    ("Vec4uiArray", 31, ArrayType(U32, 4)),
];

impl ArrayType {
    pub(super) const HEIGHTS: Self = Self(F32, 1);
    pub(super) const VERTICES: Self = Self(F32, 3);

    /// Returns the type that has this value in the old layout.
    pub(super) fn from_value(value: usize) -> Option<Self> {
        let &(.., kind) = TYPES.iter().find(|&&(_, own, _)| own as usize == value)?;
        Some(kind)
    }

    pub(super) fn element_bytes(self) -> usize {
        let Self(scalar, width) = self;
        width
            * match scalar {
                I8 | U8 => 1,
                I16 | U16 => 2,
                I32 | U32 | F32 => 4,
                F64 => 8,
            }
    }

    pub(super) fn of_class(name: &str) -> Option<Self> {
        TYPES.iter().find(|it| it.0 == name).map(|it| it.2)
    }
}

impl Values {
    pub(super) fn per_vertex(kind: ArrayType, elements: Array) -> Self {
        let binding = Binding::PerVertex;
        ArrayDraft { elements, binding }.finish(kind)
    }

    /// OpenGL takes whole numbers in normals and colours as shares of their greatest value.
    pub(super) fn fractions(&self) -> &Array {
        let full = match self.scalar {
            I8 => i8::MAX.into(),
            U8 => u8::MAX.into(),
            I16 => i16::MAX.into(),
            U16 => u16::MAX.into(),
            I32 => i32::MAX.into(),
            U32 => u32::MAX.into(),
            F32 | F64 => return &self.elements,
        };
        self.fractions
            .get_or_init(|| self.elements.divided_by(full))
    }
}

impl Object {
    pub(super) fn into_array(self) -> Option<Values> {
        match self {
            Self::Array(array) => Some(array),
            _ => None,
        }
    }
}

pub(super) const ARRAY: Part = &[
    field("Binding", |r, d| {
        r.setting(BINDINGS, |it| d.array.binding = it)
    }),
    field("Normalize PreserveDataType", FLAG),
    field("vector", |r, d| {
        if let Class::Array(kind) = d.class {
            d.array.elements = r.elements(kind, Bracket::Braces)?;
        }
        Ok(())
    }),
];

#[derive(Default)]
pub(super) struct ArrayDraft {
    elements: Array,
    binding: Binding,
}

impl ArrayDraft {
    pub(super) fn finish(self, ArrayType(scalar, _): ArrayType) -> Values {
        Values {
            elements: self.elements,
            binding: self.binding,
            scalar,
            fractions: Rc::default(),
        }
    }
}

impl Reader<'_> {
    pub(super) fn old_array_if_any(&mut self) -> Result<Object> {
        if self.stream.boolean()? {
            self.old_array()
        } else {
            Ok(Object::Nothing)
        }
    }

    pub(super) fn old_array(&mut self) -> Result<Object> {
        self.stream.keyword("ArrayID")?;
        let id = Id::Array(self.unsigned()?);
        self.shared(id, |reader| {
            reader.has_guessed = true;
            let kind = reader.array_type()?;
            let elements = reader.elements(kind, Bracket::Block)?;
            Ok(Object::Array(Values::per_vertex(kind, elements)))
        })
    }

    pub(super) fn array_type(&mut self) -> Result<ArrayType> {
        self.choice(TYPES)
    }

    pub(super) fn elements(&mut self, kind: ArrayType, bracket: Bracket) -> Result<Array> {
        let ArrayType(scalar, width) = kind;
        Ok(match scalar {
            F32 => Array::from_f32(
                width,
                self.batches(bracket, |reader, count, list| {
                    reader.stream.singles(count.saturating_mul(width), list)
                })?,
            ),
            I8 | U8 | I16 | U16 => {
                Array::from_f32(width, self.each_number(kind, bracket, |it| it as f32)?)
            }
            I32 | U32 | F64 => Array::from_f64(width, self.each_number(kind, bracket, |it| it)?),
        })
    }

    fn each_number<T>(
        &mut self,
        ArrayType(scalar, width): ArrayType,
        bracket: Bracket,
        narrow: fn(f64) -> T,
    ) -> Result<Vec<T>> {
        self.batches(bracket, |reader, count, list| {
            let mut numbers = 0..count.saturating_mul(width);
            numbers.try_for_each(|_| reader.stream.number(scalar).map(|it| list.push(narrow(it))))
        })
    }
}
