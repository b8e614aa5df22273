//! Numbers out of buffer views. Every offset is checked before the first is read.

use super::Reader;
use super::buffer::{Bytes, PAST_THE_END};
use super::document::{Accessor, Shape, Sparse, SparsePart, item};
use crate::Place;
use crate::error::Result;

/// Each has its number in the file.
#[derive(Clone, Copy)]
pub(super) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

/// How an accessor's elements are made up.
pub(super) struct Layout {
    component: Component,
    pub(super) width: usize,
    is_normalized: bool,
}

/// Elements that are known to lie within their bytes.
struct Elements<'a> {
    bytes: Bytes,
    stride: usize,
    layout: &'a Layout,
}

impl Reader<'_> {
    /// All the numbers of an accessor of one of these shapes, and how many make an element.
    pub(super) fn reals(&mut self, index: usize, shapes: &[Shape]) -> Result<(usize, Vec<f32>)> {
        let (accessor, place) = item(&self.document.accessors, "accessors", index)?;
        let layout = Layout::of(accessor, shapes, &place)?;
        let numbers = self.numbers(accessor, &layout, &place, |x| x as f32)?;
        Ok((layout.width, numbers))
    }

    pub(super) fn integers(&mut self, index: usize) -> Result<Vec<u32>> {
        let (accessor, place) = item(&self.document.accessors, "accessors", index)?;
        let layout = Layout::of(accessor, &[Shape::Scalar], &place)?;
        self.numbers(accessor, &layout, &place, |x| x as u32)
    }

    fn numbers<T: Copy>(
        &mut self,
        accessor: &Accessor,
        layout: &Layout,
        place: &Place,
        narrow: impl Fn(f64) -> T,
    ) -> Result<Vec<T>> {
        let (offset, count) = (accessor.byte_offset, accessor.count);
        let dense = accessor.buffer_view;
        let dense = dense.map(|view| Elements::new(self.view(view)?, offset, count, layout, place));
        let dense = dense.transpose()?;
        self.import.charge_elements(place, count)?;
        let mut numbers = vec![narrow(0.0); count * layout.width];
        let mut copy = |elements: &Elements<'_>, from: usize, to: usize| {
            let element = &mut numbers[to * layout.width..][..layout.width];
            for (part, number) in element.iter_mut().enumerate() {
                *number = narrow(elements.get(from, part));
            }
        };
        if let Some(dense) = dense {
            (0..count).for_each(|at| copy(&dense, at, at));
        }
        if let Some(sparse) = &accessor.sparse {
            let values = self.sparse_part(sparse, &sparse.values, layout, place)?;
            for (from, to) in self
                .sparse_targets(sparse, count, place)?
                .into_iter()
                .enumerate()
            {
                copy(&values, from, to);
            }
        }
        Ok(numbers)
    }

    /// Which of `count` elements are replaced.
    fn sparse_targets(
        &mut self,
        sparse: &Sparse,
        count: usize,
        place: &Place,
    ) -> Result<Vec<usize>> {
        let layout = Layout::new(sparse.indices.component_type, Shape::Scalar, place)?;
        let indices = self.sparse_part(sparse, &sparse.indices, &layout, place)?;
        self.import.charge_elements(place, sparse.count)?;
        let targets = Vec::from_iter((0..sparse.count).map(|at| indices.get(at, 0) as usize));
        match targets.iter().find(|&&target| target >= count) {
            Some(target) => Err(place.malformed(format!(
                "sparse index {target} is past the last of {count} elements"
            ))),
            None => Ok(targets),
        }
    }

    fn sparse_part<'a>(
        &mut self,
        sparse: &Sparse,
        part: &SparsePart,
        layout: &'a Layout,
        place: &Place,
    ) -> Result<Elements<'a>> {
        let view = self.view(part.buffer_view)?;
        Elements::new(view, part.byte_offset, sparse.count, layout, place)
    }
}

impl Layout {
    pub(super) fn of(accessor: &Accessor, shapes: &[Shape], place: &Place) -> Result<Self> {
        if !shapes.contains(&accessor.shape) {
            return Err(place.malformed(format!("expected the type {:?}", shapes[0])));
        }
        Ok(Self {
            is_normalized: accessor.normalized && accessor.shape != Shape::Scalar,
            ..Self::new(accessor.component_type, accessor.shape, place)?
        })
    }

    /// The only scalars that are read are indices.
    fn new(code: u32, shape: Shape, place: &Place) -> Result<Self> {
        use Component::{F32, I8, I16, U8, U16, U32};
        let allowed: &[_] = match shape {
            Shape::Scalar => &[U8, U16, U32],
            _ => &[I8, U8, I16, U16, F32],
        };
        let Some(&component) = allowed.iter().find(|&&it| it as u32 == code) else {
            return Err(place.malformed(format!("component type {code} is not allowed here")));
        };
        Ok(Self {
            component,
            width: shape as usize,
            is_normalized: false,
        })
    }

    /// What a stored number stands for.
    pub(super) fn meaning(&self, stored: f64) -> f64 {
        let full: f64 = match self.component {
            _ if !self.is_normalized => return stored,
            Component::I8 => i8::MAX.into(),
            Component::U8 => u8::MAX.into(),
            Component::I16 => i16::MAX.into(),
            Component::U16 => u16::MAX.into(),
            Component::U32 | Component::F32 => return stored,
        };
        (stored / full).max(-1.0)
    }

    fn element_bytes(&self) -> usize {
        match self.component {
            Component::I8 | Component::U8 => self.width,
            Component::I16 | Component::U16 => 2 * self.width,
            Component::U32 | Component::F32 => 4 * self.width,
        }
    }
}

impl<'a> Elements<'a> {
    fn new(
        (view, stride): (Bytes, usize),
        offset: usize,
        count: usize,
        layout: &'a Layout,
        place: &Place,
    ) -> Result<Self> {
        let size = layout.element_bytes();
        let stride = if stride == 0 { size } else { stride };
        if stride < size {
            return Err(place.malformed("its elements are longer than its buffer view's stride"));
        }
        let end = |last: usize| last.saturating_mul(stride).saturating_add(size);
        let bytes = view.part(offset, count.checked_sub(1).map_or(0, end));
        Ok(Self {
            bytes: bytes.ok_or_else(|| place.malformed(PAST_THE_END))?,
            stride,
            layout,
        })
    }

    /// One number of one element.
    fn get(&self, element: usize, part: usize) -> f64 {
        fn at<const N: usize>(bytes: &[u8], part: usize) -> [u8; N] {
            bytes.as_chunks().0[part]
        }
        let bytes = &self.bytes[element * self.stride..];
        self.layout.meaning(match self.layout.component {
            Component::I8 => i8::from_le_bytes(at(bytes, part)).into(),
            Component::U8 => u8::from_le_bytes(at(bytes, part)).into(),
            Component::I16 => i16::from_le_bytes(at(bytes, part)).into(),
            Component::U16 => u16::from_le_bytes(at(bytes, part)).into(),
            Component::U32 => u32::from_le_bytes(at(bytes, part)).into(),
            Component::F32 => f32::from_le_bytes(at(bytes, part)).into(),
        })
    }
}
