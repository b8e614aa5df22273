//! Arrays of numbers: objects since version 112, and a layout of their own before.

use std::rc::Rc;

use nalgebra::Point3;

use super::class::{Class, FLAG, Part, SYMBOL, field};
use super::reader::{Object, Reader};
use super::stream::Scalar::{self, F32, F64, I8, I16, I32, U8, U16, U32};
use super::stream::{Bracket, Id};
use crate::error::Result;

pub(super) struct Array {
    pub(super) kind: ArrayType,
    pub(super) numbers: Vec<f64>,
}

/// The type of the numbers, and how many make an element.
#[derive(Clone, Copy)]
pub(super) struct ArrayType(Scalar, usize);

/// Each type's name and value in the old layout.
const TYPES: &[(&str, i32, ArrayType)] = &[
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
    /// A class has the old name, except that `Vec3fArray` is `Vec3Array`.
    pub(super) fn of_class(name: &str) -> Option<Self> {
        let width = name.strip_suffix("Array")?;
        let is_named = |old: &str| old == name || old.strip_suffix("fArray") == Some(width);
        TYPES
            .iter()
            .find(|(old, ..)| is_named(old))
            .map(|&(.., kind)| kind)
    }
}

impl Array {
    pub(super) fn len(&self) -> usize {
        self.numbers.len() / self.kind.1
    }

    pub(super) fn element(&self, index: usize) -> &[f64] {
        &self.numbers[index * self.kind.1..][..self.kind.1]
    }

    pub(super) fn point(&self, index: usize) -> Point3<f64> {
        match *self.element(index) {
            [x, y, z, w] => Point3::new(x, y, z) / w,
            ref fewer => {
                Point3::from([0, 1, 2].map(|axis| fewer.get(axis).copied().unwrap_or(0.0)))
            }
        }
    }
}

pub(super) const ARRAY: Part = &[
    field("Binding", SYMBOL),
    field("Normalize", FLAG),
    field("PreserveDataType", FLAG),
    field("vector", |r, d| {
        if let Class::Array(kind) = d.class {
            d.numbers = r.elements(kind, Bracket::Braces)?;
        }
        Ok(())
    }),
];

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
            let kind = reader.choice(TYPES)?;
            let numbers = reader.elements(kind, Bracket::Block)?;
            Ok(Object::Array(Rc::new(Array { kind, numbers })))
        })
    }

    fn elements(
        &mut self,
        ArrayType(scalar, width): ArrayType,
        bracket: Bracket,
    ) -> Result<Vec<f64>> {
        let mut numbers = Vec::new();
        self.list(bracket, |reader| {
            (0..width).try_for_each(|_| reader.stream.number(scalar).map(|n| numbers.push(n)))
        })?;
        Ok(numbers)
    }
}
