//! Reads accessors, which are typed arrays stored in buffer views.
//!
//! An accessor's whole byte range is checked before any of its elements is read.

use super::Reader;
use super::buffer::{SharedBytes, ViewData};
use super::document::{Accessor, AccessorType, Sparse, SparseArray, get_item};
use crate::Place;
use crate::error::Result;

/// The type of one component of an element. The discriminant is glTF's `componentType` code.
#[derive(Clone, Copy)]
pub(super) enum ComponentType {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

/// The format of one element of an accessor.
pub(super) struct ElementFormat {
    component_type: ComponentType,
    pub(super) component_count: usize,
    /// Whether integer components are scaled to the range from 0 to 1, or from −1 to 1 if signed.
    is_normalized: bool,
}

/// A strided array of elements whose bounds have been checked.
struct Elements<'a> {
    bytes: SharedBytes,
    stride: usize,
    format: &'a ElementFormat,
}

impl Reader<'_> {
    /// Reads an accessor as floats. Returns the number of components in each element, and the
    /// components of all the elements.
    pub(super) fn read_floats(
        &mut self,
        index: usize,
        allowed_types: &[AccessorType],
    ) -> Result<(usize, Vec<f32>)> {
        let (accessor, place) = get_item(&self.document.accessors, "accessors", index)?;
        let format = ElementFormat::from_accessor(accessor, allowed_types, &place)?;
        let values = self.read_components(accessor, &format, &place, |value| value as f32)?;
        Ok((format.component_count, values))
    }

    /// Reads an accessor of unsigned integer scalars.
    pub(super) fn read_integers(&mut self, index: usize) -> Result<Vec<u32>> {
        let (accessor, place) = get_item(&self.document.accessors, "accessors", index)?;
        check_type(accessor, &[AccessorType::Scalar], &place)?;
        let format = ElementFormat::for_indices(accessor.component_type, &place)?;
        self.read_components(accessor, &format, &place, |value| value as u32)
    }

    /// Returns every component of an accessor, converted by `convert`.
    fn read_components<T: Copy>(
        &mut self,
        accessor: &Accessor,
        format: &ElementFormat,
        place: &Place,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<T>> {
        let count = accessor.count;
        let mut dense = None;
        if let Some(view) = accessor.buffer_view {
            let view = self.read_geometry_view(view)?;
            dense = Some(Elements::new(
                view,
                accessor.byte_offset,
                count,
                format,
                place,
            )?);
        }
        // A matrix counts as one element for each of its columns.
        let width = format.component_count;
        self.import
            .charge_elements(place, count.saturating_mul(width.div_ceil(4)))?;

        // An accessor with no buffer view starts as all zeros.
        let mut output = vec![convert(0.0); count * width];
        let mut copy_element = |source: &Elements<'_>, source_index: usize, output_index: usize| {
            let element = &mut output[output_index * width..][..width];
            for (component, value) in element.iter_mut().enumerate() {
                *value = convert(source.get(source_index, component));
            }
        };
        if let Some(dense) = dense {
            for index in 0..count {
                copy_element(&dense, index, index);
            }
        }
        if let Some(sparse) = &accessor.sparse {
            let values = self.read_sparse_array(sparse, &sparse.values, format, place)?;
            let indices = self.read_sparse_indices(sparse, count, place)?;
            for (value_index, output_index) in indices.into_iter().enumerate() {
                copy_element(&values, value_index, output_index);
            }
        }
        Ok(output)
    }

    /// Returns the indices of the elements that a sparse accessor overrides. Each index must be
    /// less than `count`.
    fn read_sparse_indices(
        &mut self,
        sparse: &Sparse,
        count: usize,
        place: &Place,
    ) -> Result<Vec<usize>> {
        let format = ElementFormat::for_indices(sparse.indices.component_type, place)?;
        let elements = self.read_sparse_array(sparse, &sparse.indices, &format, place)?;
        self.import.charge_elements(place, sparse.count)?;

        let indices: Vec<usize> = (0..sparse.count)
            .map(|element| elements.get(element, 0) as usize)
            .collect();
        if let Some(index) = indices.iter().find(|&&index| index >= count) {
            let cause = format!("sparse index {index} is out of range for {count} elements");
            return Err(place.malformed(cause));
        }
        Ok(indices)
    }

    fn read_sparse_array<'a>(
        &mut self,
        sparse: &Sparse,
        array: &SparseArray,
        format: &'a ElementFormat,
        place: &Place,
    ) -> Result<Elements<'a>> {
        let view = self.read_geometry_view(array.buffer_view)?;
        Elements::new(view, array.byte_offset, sparse.count, format, place)
    }
}

impl ComponentType {
    fn from_code(code: u32, allowed: &[Self], place: &Place) -> Result<Self> {
        let mut allowed = allowed.iter().copied();
        allowed
            .find(|&candidate| candidate as u32 == code)
            .ok_or_else(|| place.malformed(format!("component type {code} is not allowed here")))
    }
}

impl ElementFormat {
    /// Returns the format of an accessor, whose type must be one of `allowed_types`.
    pub(super) fn from_accessor(
        accessor: &Accessor,
        allowed_types: &[AccessorType],
        place: &Place,
    ) -> Result<Self> {
        use ComponentType::{F32, I8, I16, U8, U16};

        check_type(accessor, allowed_types, place)?;
        let allowed = [I8, U8, I16, U16, F32];
        Ok(Self {
            component_type: ComponentType::from_code(accessor.component_type, &allowed, place)?,
            component_count: accessor.accessor_type as usize,
            is_normalized: accessor.normalized,
        })
    }

    /// Returns the format of indices with a `componentType` code, which must be an unsigned type.
    fn for_indices(code: u32, place: &Place) -> Result<Self> {
        use ComponentType::{U8, U16, U32};

        Ok(Self {
            component_type: ComponentType::from_code(code, &[U8, U16, U32], place)?,
            component_count: 1,
            is_normalized: false,
        })
    }

    /// Scales a normalised integer to the range from 0 to 1, or from −1 to 1 if it is signed. Any
    /// other component is returned unchanged.
    pub(super) fn dequantize(&self, stored: f64) -> f64 {
        if !self.is_normalized {
            return stored;
        }
        let max: f64 = match self.component_type {
            ComponentType::I8 => i8::MAX.into(),
            ComponentType::U8 => u8::MAX.into(),
            ComponentType::I16 => i16::MAX.into(),
            ComponentType::U16 => u16::MAX.into(),
            ComponentType::U32 | ComponentType::F32 => return stored,
        };
        (stored / max).max(-1.0)
    }

    /// Returns the size of one element in bytes.
    fn size(&self) -> usize {
        let component_size = match self.component_type {
            ComponentType::I8 | ComponentType::U8 => 1,
            ComponentType::I16 | ComponentType::U16 => 2,
            ComponentType::U32 | ComponentType::F32 => 4,
        };
        component_size * self.component_count
    }
}

impl<'a> Elements<'a> {
    /// Checks that a buffer view holds `count` elements from byte `offset` onwards.
    fn new(
        view: ViewData,
        offset: usize,
        count: usize,
        format: &'a ElementFormat,
        place: &Place,
    ) -> Result<Self> {
        let size = format.size();
        let stride = if view.stride == 0 { size } else { view.stride };
        if stride < size {
            return Err(place.malformed("its elements are longer than its buffer view's stride"));
        }

        // The view may end right after the last element, without padding it to a whole stride.
        let length = match count.checked_sub(1) {
            Some(last) => last.saturating_mul(stride).saturating_add(size),
            None => 0,
        };
        let Some(bytes) = view.bytes.slice(offset, length) else {
            return Err(place.malformed("it runs past the end of its buffer view"));
        };
        Ok(Self {
            bytes,
            stride,
            format,
        })
    }

    /// Returns the value of one component of one element.
    fn get(&self, element: usize, component: usize) -> f64 {
        let bytes = &self.bytes[element * self.stride..];
        let stored = match self.format.component_type {
            ComponentType::I8 => i8::from_le_bytes(nth_chunk(bytes, component)).into(),
            ComponentType::U8 => u8::from_le_bytes(nth_chunk(bytes, component)).into(),
            ComponentType::I16 => i16::from_le_bytes(nth_chunk(bytes, component)).into(),
            ComponentType::U16 => u16::from_le_bytes(nth_chunk(bytes, component)).into(),
            ComponentType::U32 => u32::from_le_bytes(nth_chunk(bytes, component)).into(),
            ComponentType::F32 => f32::from_le_bytes(nth_chunk(bytes, component)).into(),
        };
        self.format.dequantize(stored)
    }
}

fn check_type(accessor: &Accessor, allowed_types: &[AccessorType], place: &Place) -> Result<()> {
    if allowed_types.contains(&accessor.accessor_type) {
        return Ok(());
    }
    Err(place.malformed(format!("expected the type {:?}", allowed_types[0])))
}

/// Splits `bytes` into chunks of `N` bytes, and returns the chunk at `index`.
fn nth_chunk<const N: usize>(bytes: &[u8], index: usize) -> [u8; N] {
    let (chunks, _) = bytes.as_chunks();
    chunks[index]
}
