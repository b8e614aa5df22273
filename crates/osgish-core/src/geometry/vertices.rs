use std::sync::Arc;

use nalgebra::Point3;

/// Three numbers for each position, kept in half the space when that loses nothing.
#[derive(Clone, Debug)]
pub(super) enum Vertices {
    F32(Arc<Vec<f32>>),
    F64(Arc<Vec<f64>>),
}

impl Vertices {
    pub(super) fn new(points: impl IntoIterator<Item = impl Into<Point3<f64>>>) -> Self {
        let mut points = points.into_iter().map(Into::<Point3<f64>>::into);
        let mut singles: Vec<[f32; 3]> = Vec::with_capacity(points.size_hint().0);
        while let Some(point) = points.next() {
            let single = point.cast::<f32>();
            if single.cast::<f64>() != point {
                let earlier = singles.iter().map(|single| single.map(f64::from));
                let later = [point].into_iter().chain(points).map(Into::into);
                return Self::F64(Vec::from_iter(earlier.chain(later)).into_flattened().into());
            }
            singles.push(single.into());
        }
        Self::F32(singles.into_flattened().into())
    }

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
