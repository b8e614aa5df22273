//! OSG's arrays of numbers and vectors, their types and their bindings.

use std::cell::OnceCell;
use std::rc::Rc;

use super::EnumTable;
use crate::import::mesh::Array;
use Scalar::{F32, F64, I8, I16, I32, U8, U16, U32};

/// An `osg::Array`: its elements, the type that they had in the file, and its binding.
#[derive(Clone)]
pub(crate) struct OsgArray {
    pub(crate) elements: Array,
    pub(super) binding: Binding,
    scalar: Scalar,
    /// The cached result of [`normalized`](Self::normalized). All clones of the array share it.
    normalized: Rc<OnceCell<Array>>,
}

impl OsgArray {
    pub(crate) fn per_vertex(array_type: ArrayType, elements: Array) -> Self {
        let binding = Binding::PerVertex;
        ArrayBuilder { elements, binding }.finish(array_type)
    }

    /// Returns the elements as OpenGL interprets normals and colours: integers are divided by the
    /// maximum of their type, and floats are unchanged.
    pub(super) fn normalized(&self) -> &Array {
        let max = match self.scalar {
            I8 => i8::MAX.into(),
            U8 => u8::MAX.into(),
            I16 => i16::MAX.into(),
            U16 => u16::MAX.into(),
            I32 => i32::MAX.into(),
            U32 => u32::MAX.into(),
            F32 | F64 => return &self.elements,
        };
        self.normalized
            .get_or_init(|| self.elements.divided_by(max))
    }
}

/// The fields of an `osg::Array` that is still being read.
#[derive(Default)]
pub(crate) struct ArrayBuilder {
    pub(crate) elements: Array,
    pub(crate) binding: Binding,
}

impl ArrayBuilder {
    pub(crate) fn finish(self, array_type: ArrayType) -> OsgArray {
        OsgArray {
            elements: self.elements,
            binding: self.binding,
            scalar: array_type.scalar,
            normalized: Rc::default(),
        }
    }
}

/// The part of a geometry that each element of an array applies to.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Binding {
    Off,
    Overall,
    PerPrimitiveSet,
    PerPrimitive,
    #[default]
    PerVertex,
}

/// `osg::Array::Binding`. The names without `BIND_` are used in `.osg` files.
pub(crate) const BINDINGS: &EnumTable<Binding> = &[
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

/// The type of a number in a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

/// The type of an array's elements.
#[derive(Clone, Copy)]
pub(crate) struct ArrayType {
    pub(crate) scalar: Scalar,
    /// The number of scalars in one element.
    pub(crate) components: usize,
}

impl ArrayType {
    pub(crate) const FLOAT: Self = Self::new(F32, 1);
    pub(crate) const VEC3: Self = Self::new(F32, 3);

    const fn new(scalar: Scalar, components: usize) -> Self {
        Self { scalar, components }
    }

    /// Returns the type that has this number in [`ARRAY_TYPES`].
    pub(crate) fn from_number(number: usize) -> Option<Self> {
        let &(.., array_type) = ARRAY_TYPES
            .iter()
            .find(|&&(_, type_number, _)| type_number as usize == number)?;
        Some(array_type)
    }

    /// Returns the type that has this name in [`ARRAY_TYPES`].
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        let &(.., array_type) = ARRAY_TYPES
            .iter()
            .find(|&&(type_name, ..)| type_name == name)?;
        Some(array_type)
    }

    /// Returns the size of one element in a binary file.
    pub(crate) fn element_bytes(self) -> usize {
        let scalar_bytes = match self.scalar {
            I8 | U8 => 1,
            I16 | U16 => 2,
            I32 | U32 | F32 => 4,
            F64 => 8,
        };
        self.components * scalar_bytes
    }
}

/// The array classes, without the prefix `osg::`.
///
/// Older files store *inline arrays*, which state their type as an enum value instead of a class
/// name. Only inline arrays use this table's numbers, and only they use the names `Vec2fArray`,
/// `Vec3fArray` and `Vec4fArray`.
pub(crate) const ARRAY_TYPES: &EnumTable<ArrayType> = &[
    ("Vec3Array", 16, ArrayType::new(F32, 3)),
    ("Vec2Array", 15, ArrayType::new(F32, 2)),
    ("Vec4Array", 17, ArrayType::new(F32, 4)),
    ("Vec3fArray", 16, ArrayType::new(F32, 3)),
    ("Vec2fArray", 15, ArrayType::new(F32, 2)),
    ("Vec4fArray", 17, ArrayType::new(F32, 4)),
    ("FloatArray", 6, ArrayType::new(F32, 1)),
    ("DoubleArray", 7, ArrayType::new(F64, 1)),
    ("Vec2dArray", 18, ArrayType::new(F64, 2)),
    ("Vec3dArray", 19, ArrayType::new(F64, 3)),
    ("Vec4dArray", 20, ArrayType::new(F64, 4)),
    ("ByteArray", 0, ArrayType::new(I8, 1)),
    ("Vec2bArray", 8, ArrayType::new(I8, 2)),
    ("Vec3bArray", 9, ArrayType::new(I8, 3)),
    ("Vec4bArray", 10, ArrayType::new(I8, 4)),
    ("UByteArray", 1, ArrayType::new(U8, 1)),
    ("Vec2ubArray", 21, ArrayType::new(U8, 2)),
    ("Vec3ubArray", 22, ArrayType::new(U8, 3)),
    ("Vec4ubArray", 11, ArrayType::new(U8, 4)),
    ("ShortArray", 2, ArrayType::new(I16, 1)),
    ("Vec2sArray", 12, ArrayType::new(I16, 2)),
    ("Vec3sArray", 13, ArrayType::new(I16, 3)),
    ("Vec4sArray", 14, ArrayType::new(I16, 4)),
    ("UShortArray", 3, ArrayType::new(U16, 1)),
    ("Vec2usArray", 23, ArrayType::new(U16, 2)),
    ("Vec3usArray", 24, ArrayType::new(U16, 3)),
    ("Vec4usArray", 25, ArrayType::new(U16, 4)),
    ("IntArray", 4, ArrayType::new(I32, 1)),
    ("Vec2iArray", 26, ArrayType::new(I32, 2)),
    ("Vec3iArray", 27, ArrayType::new(I32, 3)),
    ("Vec4iArray", 28, ArrayType::new(I32, 4)),
    ("UIntArray", 5, ArrayType::new(U32, 1)),
    ("Vec2uiArray", 29, ArrayType::new(U32, 2)),
    ("Vec3uiArray", 30, ArrayType::new(U32, 3)),
    ("Vec4uiArray", 31, ArrayType::new(U32, 4)),
];
