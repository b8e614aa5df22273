//! An array of vertex data, as a file has it.

use std::sync::Arc;

use nalgebra::Point3;
use osgish_core::GeometryBuilder;

/// Elements of a few numbers each. Clones, and the geometries made of it, share its memory.
#[derive(Clone)]
pub(crate) struct Array {
    width: usize,
    numbers: Numbers,
    /// Set if the first element stands for this many, which then take no memory.
    repeats: Option<usize>,
}

#[derive(Clone)]
enum Numbers {
    Single(Arc<Vec<f32>>),
    Double(Arc<Vec<f64>>),
}

impl Array {
    pub(crate) fn from_f32(width: usize, mut numbers: Vec<f32>) -> Self {
        numbers.shrink_to_fit();
        let numbers = Numbers::Single(numbers.into());
        Self {
            width,
            numbers,
            repeats: None,
        }
    }

    pub(crate) fn from_f64(width: usize, mut numbers: Vec<f64>) -> Self {
        numbers.shrink_to_fit();
        let numbers = Numbers::Double(numbers.into());
        Self {
            width,
            numbers,
            repeats: None,
        }
    }

    /// Returns an array that has this one's first element `count` times.
    pub(crate) fn repeat_first(&self, count: usize) -> Self {
        Self {
            repeats: Some(count),
            ..self.clone()
        }
    }

    /// How many elements it has.
    pub(crate) fn len(&self) -> usize {
        match &self.numbers {
            _ if let Some(count) = self.repeats => count,
            Numbers::Single(numbers) => numbers.len() / self.width,
            Numbers::Double(numbers) => numbers.len() / self.width,
        }
    }

    /// The same for all its clones.
    pub(crate) fn address(&self) -> usize {
        match &self.numbers {
            Numbers::Single(numbers) => Arc::as_ptr(numbers).addr(),
            Numbers::Double(numbers) => Arc::as_ptr(numbers).addr(),
        }
    }

    /// One number of an element that it has, unless its elements are too narrow.
    pub(crate) fn get(&self, element: usize, part: usize) -> Option<f64> {
        let start = if self.repeats.is_some() {
            0
        } else {
            element * self.width
        };
        let at = start + part;
        (part < self.width).then(|| match &self.numbers {
            Numbers::Single(numbers) => numbers[at].into(),
            Numbers::Double(numbers) => numbers[at],
        })
    }

    /// A missing coordinate is 0, and a fourth divides the others.
    pub(crate) fn point(&self, element: usize) -> Point3<f64> {
        let point = Point3::from([0, 1, 2].map(|axis| self.get(element, axis).unwrap_or(0.0)));
        self.get(element, 3).map_or(point, |weight| point / weight)
    }

    /// Returns these of its elements, with NaNs for any that is not there.
    pub(crate) fn select(&self, elements: impl Iterator<Item = usize>) -> Self {
        let count = self.len();
        let numbers = elements.flat_map(|element| {
            let number = move |part| (element < count).then(|| self.get(element, part)).flatten();
            (0..self.width).map(move |part| number(part).unwrap_or(f64::NAN))
        });
        Self::from_f64(self.width, numbers.collect())
    }

    pub(crate) fn divided_by(&self, divisor: f64) -> Self {
        let all = (0..self.len() * self.width)
            .filter_map(|at| self.get(at / self.width, at % self.width));
        Self::from_f32(
            self.width,
            all.map(|number| (number / divisor) as f32).collect(),
        )
    }

    /// These elements, each cut or filled up to the width of `blank`. `None` if one is not there.
    pub(crate) fn gather_f32(
        &self,
        elements: impl Iterator<Item = usize>,
        blank: &[f32],
    ) -> Option<Arc<Vec<f32>>> {
        let (mut numbers, count) = (Vec::new(), self.len());
        for element in elements {
            let number = |(part, &blank)| self.get(element, part).map_or(blank, |x| x as f32);
            (element < count).then(|| numbers.extend(blank.iter().enumerate().map(number)))?;
        }
        numbers.shrink_to_fit();
        Some(numbers.into())
    }

    /// Returns its own memory, if that holds just its elements as `width` singles each.
    pub(super) fn shared(&self, width: usize) -> Option<Arc<Vec<f32>>> {
        match &self.numbers {
            Numbers::Single(numbers) if self.width == width && self.repeats.is_none() => {
                Some(numbers.clone())
            }
            _ => None,
        }
    }

    /// Starts a geometry on its own memory, if that holds only sound positions of three numbers.
    pub(super) fn shared_positions(&self) -> Option<GeometryBuilder> {
        match &self.numbers {
            _ if self.width != 3 || self.repeats.is_some() => None,
            Numbers::Single(numbers) if numbers.iter().all(|x| x.is_finite()) => {
                Some(GeometryBuilder::from_shared(numbers.clone()))
            }
            Numbers::Double(numbers) if numbers.iter().all(is_valid_coordinate) => {
                Some(GeometryBuilder::from_shared_doubles(numbers.clone()))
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

/// Returns whether a number can be a vertex's coordinate.
pub(crate) fn is_valid_coordinate(coordinate: &f64) -> bool {
    coordinate.abs() <= f32::MAX.into()
}
