//! Storage for a geometry's vertex positions.

use std::sync::Arc;

use nalgebra::Point3;

/// A flat array with three coordinates for each vertex. It uses `f32` if every coordinate converts
/// to `f32` exactly, and `f64` otherwise.
#[derive(Clone, Debug)]
pub(super) enum Vertices {
    F32(Arc<Vec<f32>>),
    F64(Arc<Vec<f64>>),
}

impl Vertices {
    pub(super) fn new(points: impl IntoIterator<Item = impl Into<Point3<f64>>>) -> Self {
        let mut points = points.into_iter().map(Into::<Point3<f64>>::into);
        let mut narrow_points: Vec<[f32; 3]> = Vec::with_capacity(points.size_hint().0);
        while let Some(point) = points.next() {
            let narrow = point.cast::<f32>();
            if narrow.cast::<f64>() != point {
                // This point needs `f64`, so the whole array does.
                let earlier = narrow_points.iter().map(|narrow| narrow.map(f64::from));
                let later = [point].into_iter().chain(points).map(Into::into);
                let all: Vec<[f64; 3]> = earlier.chain(later).collect();
                return Self::F64(all.into_flattened().into());
            }
            narrow_points.push(narrow.into());
        }
        Self::F32(narrow_points.into_flattened().into())
    }

    /// Makes an `f32` copy of `numbers` if that loses nothing. Otherwise shares the `f64` array.
    pub(super) fn from_shared_f64(numbers: Arc<Vec<f64>>) -> Self {
        if numbers
            .iter()
            .all(|&number| f64::from(number as f32) == number)
        {
            return Self::new(numbers.as_chunks::<3>().0.iter().copied());
        }
        Self::F64(numbers)
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self {
            Self::F32(numbers) => numbers.len() / 3,
            Self::F64(numbers) => numbers.len() / 3,
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Point3<f64> {
        match self {
            Self::F32(numbers) => {
                let [x, y, z] = numbers.as_chunks().0[index];
                Point3::new(x.into(), y.into(), z.into())
            }
            Self::F64(numbers) => numbers.as_chunks::<3>().0[index].into(),
        }
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = Point3<f64>> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}
