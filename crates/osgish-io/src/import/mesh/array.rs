//! An array of vertex data, with the precision and the number of components that the file uses.

use std::sync::Arc;

use nalgebra::Point3;
use osgish_core::GeometryBuilder;

/// An array of elements, such as positions or colours, that each have `width` components.
///
/// Clones share the array's memory. So does a geometry that is built from the array, if the data
/// needs no conversion.
#[derive(Clone)]
pub(crate) struct Array {
    width: usize,
    storage: Storage,
    /// If this is set, the array consists of this many copies of the first stored element.
    repeat_count: Option<usize>,
}

#[derive(Clone)]
enum Storage {
    F32(Arc<Vec<f32>>),
    F64(Arc<Vec<f64>>),
}

impl Array {
    pub(crate) fn from_f32(width: usize, mut values: Vec<f32>) -> Self {
        values.shrink_to_fit();
        Self {
            width,
            storage: Storage::F32(values.into()),
            repeat_count: None,
        }
    }

    pub(crate) fn from_f64(width: usize, mut values: Vec<f64>) -> Self {
        values.shrink_to_fit();
        Self {
            width,
            storage: Storage::F64(values.into()),
            repeat_count: None,
        }
    }

    /// Returns an array that repeats this array's first element `count` times, without allocating.
    pub(crate) fn repeat_first(&self, count: usize) -> Self {
        Self {
            repeat_count: Some(count),
            ..self.clone()
        }
    }

    /// Returns the number of elements.
    pub(crate) fn len(&self) -> usize {
        if let Some(count) = self.repeat_count {
            return count;
        }
        match &self.storage {
            Storage::F32(values) => values.len() / self.width,
            Storage::F64(values) => values.len() / self.width,
        }
    }

    /// Returns the address of the storage, which identifies the array and all its clones.
    pub(crate) fn address(&self) -> usize {
        match &self.storage {
            Storage::F32(values) => Arc::as_ptr(values).addr(),
            Storage::F64(values) => Arc::as_ptr(values).addr(),
        }
    }

    /// Returns one component of an element, or `None` if elements have no such component.
    ///
    /// `element` must be less than [`len`](Self::len).
    pub(crate) fn get(&self, element: usize, component: usize) -> Option<f64> {
        if component >= self.width {
            return None;
        }
        let index = match self.repeat_count {
            Some(_) => component,
            None => element * self.width + component,
        };
        Some(match &self.storage {
            Storage::F32(values) => values[index].into(),
            Storage::F64(values) => values[index],
        })
    }

    /// Returns an element as a point. A missing coordinate is 0, and a fourth component is the
    /// homogeneous `w`, which divides the other three.
    pub(crate) fn point(&self, element: usize) -> Point3<f64> {
        let point = Point3::from([0, 1, 2].map(|axis| self.get(element, axis).unwrap_or(0.0)));
        self.get(element, 3).map_or(point, |w| point / w)
    }

    /// Returns an `f64` array of the elements at these indices. An index that is out of range gives
    /// an element of NaNs.
    pub(crate) fn select(&self, elements: impl Iterator<Item = usize>) -> Self {
        let count = self.len();
        let mut values = Vec::new();
        for element in elements {
            if element < count {
                values.extend((0..self.width).filter_map(|component| self.get(element, component)));
            } else {
                values.resize(values.len() + self.width, f64::NAN);
            }
        }
        Self::from_f64(self.width, values)
    }

    /// Returns an `f32` array in which every component is divided by `divisor`.
    pub(crate) fn divided_by(&self, divisor: f64) -> Self {
        let values = (0..self.len() * self.width)
            .filter_map(|index| self.get(index / self.width, index % self.width))
            .map(|value| (value / divisor) as f32)
            .collect();
        Self::from_f32(self.width, values)
    }

    /// Copies the elements at these indices as `f32`. Returns `None` if an index is out of range.
    ///
    /// Each copy has as many components as `defaults`. Extra components are dropped, and missing
    /// ones are taken from `defaults`.
    pub(crate) fn gather_f32(
        &self,
        elements: impl Iterator<Item = usize>,
        defaults: &[f32],
    ) -> Option<Arc<Vec<f32>>> {
        let count = self.len();
        let mut values = Vec::new();
        for element in elements {
            if element >= count {
                return None;
            }
            values.extend(defaults.iter().enumerate().map(|(component, &default)| {
                self.get(element, component)
                    .map_or(default, |value| value as f32)
            }));
        }
        values.shrink_to_fit();
        Some(values.into())
    }

    /// Returns the storage without copying it, if the storage is `f32` and holds `width` components
    /// for every element.
    pub(super) fn shared_f32(&self, width: usize) -> Option<Arc<Vec<f32>>> {
        match &self.storage {
            Storage::F32(values) if self.width == width && self.repeat_count.is_none() => {
                Some(values.clone())
            }
            _ => None,
        }
    }

    /// Returns a geometry builder that uses the storage as its positions, without copying it.
    ///
    /// Returns `None` unless every element is stored as three valid coordinates.
    pub(super) fn shared_positions(&self) -> Option<GeometryBuilder> {
        if self.width != 3 || self.repeat_count.is_some() {
            return None;
        }
        match &self.storage {
            Storage::F32(values) if values.iter().all(|value| value.is_finite()) => {
                Some(GeometryBuilder::from_shared(values.clone()))
            }
            Storage::F64(values) if values.iter().all(is_valid_coordinate) => {
                Some(GeometryBuilder::from_shared_doubles(values.clone()))
            }
            _ => None,
        }
    }
}

impl Default for Array {
    fn default() -> Self {
        Self::from_f32(3, Vec::new())
    }
}

/// Returns whether a number is a valid vertex coordinate: finite, and within the range of `f32`.
pub(crate) fn is_valid_coordinate(coordinate: &f64) -> bool {
    coordinate.abs() <= f32::MAX.into()
}
