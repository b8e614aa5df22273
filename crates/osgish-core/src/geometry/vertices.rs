use std::sync::Arc;

use nalgebra::Point3;

/// Positions, kept in half the space when that loses nothing.
#[derive(Clone, Debug)]
pub(super) enum Vertices {
    /// Three numbers for each.
    Single(Arc<Vec<f32>>),
    Double(Vec<Point3<f64>>),
}

impl Vertices {
    pub(super) fn new(points: impl IntoIterator<Item = impl Into<Point3<f64>>>) -> Self {
        let mut points = points.into_iter().map(Into::<Point3<f64>>::into);
        let mut singles: Vec<[f32; 3]> = Vec::with_capacity(points.size_hint().0);
        while let Some(point) = points.next() {
            let single = point.cast::<f32>();
            if single.cast::<f64>() != point {
                let earlier = singles.iter().map(|single| single.map(f64::from).into());
                return Self::Double(earlier.chain([point]).chain(points).collect());
            }
            singles.push(single.into());
        }
        Self::Single(singles.into_flattened().into())
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Single(numbers) => numbers.len() / 3,
            Self::Double(points) => points.len(),
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Point3<f64> {
        match self {
            Self::Single(numbers) => {
                let [x, y, z] = numbers.as_chunks().0[index];
                Point3::new(x.into(), y.into(), z.into())
            }
            Self::Double(points) => points[index],
        }
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = Point3<f64>> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}
