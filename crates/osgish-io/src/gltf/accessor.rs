//! Numbers out of buffers. Every offset is checked before the first is read.

use super::document::{Accessor, BufferView, Shape};
use crate::Place;
use crate::error::Result;

/// The elements of an accessor.
pub(super) struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    component: Component,
    is_normalized: bool,
    pub(super) count: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl<'a> Elements<'a> {
    pub(super) fn new(
        accessor: &Accessor,
        place: &Place,
        view: &BufferView,
        buffer: &'a [u8],
    ) -> Result<Self> {
        use Component::{F32, I8, I16, U8, U16, U32};
        let is_index = accessor.shape == Shape::Scalar;
        let (component, size) = match accessor.component_type {
            5121 => (U8, 1),
            5123 => (U16, 2),
            5125 => (U32, 4),
            5120 if !is_index => (I8, 1),
            5122 if !is_index => (I16, 2),
            5126 if !is_index => (F32, 4),
            other => {
                return Err(place.malformed(format!("component type {other} is not allowed here")));
            }
        };
        let element_size = if is_index { size } else { 3 * size };
        let stride = view
            .byte_stride
            .filter(|&stride| stride > 0)
            .unwrap_or(element_size);
        let in_range = || {
            let bytes = buffer
                .get(view.byte_offset..)?
                .get(..view.byte_length)?
                .get(accessor.byte_offset..)?;
            let end = match accessor.count.checked_sub(1) {
                Some(last) => last.checked_mul(stride)?.checked_add(element_size)?,
                None => 0,
            };
            bytes.get(..end)
        };
        let bytes =
            in_range().ok_or_else(|| place.malformed("it runs past the end of its buffer"))?;
        let is_normalized = accessor.normalized && !is_index;
        Ok(Self {
            bytes,
            stride,
            component,
            is_normalized,
            count: accessor.count,
        })
    }

    /// One number of one element.
    pub(super) fn get(&self, element: usize, part: usize) -> f64 {
        fn at<const N: usize>(bytes: &[u8], part: usize) -> [u8; N] {
            bytes.as_chunks().0[part]
        }
        let bytes = &self.bytes[element * self.stride..];
        let (value, full): (f64, f64) = match self.component {
            Component::I8 => (i8::from_le_bytes(at(bytes, part)).into(), i8::MAX.into()),
            Component::U8 => (u8::from_le_bytes(at(bytes, part)).into(), u8::MAX.into()),
            Component::I16 => (i16::from_le_bytes(at(bytes, part)).into(), i16::MAX.into()),
            Component::U16 => (u16::from_le_bytes(at(bytes, part)).into(), u16::MAX.into()),
            Component::U32 => return u32::from_le_bytes(at(bytes, part)).into(),
            Component::F32 => return f32::from_le_bytes(at(bytes, part)).into(),
        };
        if self.is_normalized {
            (value / full).max(-1.0)
        } else {
            value
        }
    }
}
