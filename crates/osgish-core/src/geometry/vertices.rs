//! Storage for a geometry's vertex positions.

use std::sync::Arc;

use nalgebra::Point3;

use super::grid::GridVertices;
use crate::error::GeometryError;
use crate::math::BoundingBox;

/// A flat array with three coordinates for each vertex. It uses `f32` if every coordinate converts
/// to `f32` exactly, and `f64` otherwise. Moving a few vertices never narrows the array again.
#[derive(Clone, Debug)]
pub(super) enum Vertices {
    F32(Arc<Vec<f32>>),
    F64(Arc<Vec<f64>>),
    /// The vertices of an elevation grid, which need no array until one of them moves.
    Grid(Arc<GridVertices>),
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

    /// Checks that every coordinate is finite and within the range of an `f32`.
    pub(super) fn check(&self) -> Result<(), GeometryError> {
        let first_bad = match self {
            // A fold has no early exit, so the compiler vectorises it.
            Self::F32(numbers) if numbers.iter().fold(true, |all, x| all & x.is_finite()) => None,
            Self::F32(numbers) => numbers.iter().position(|x| !x.is_finite()),
            Self::F64(numbers) => numbers.iter().position(|&x| !is_in_range(x)),
            Self::Grid(grid) if grid.extremes().flat_map(<[f64; 3]>::from).all(is_in_range) => None,
            Self::Grid(_) => self
                .iter()
                .flat_map(<[f64; 3]>::from)
                .position(|x| !is_in_range(x)),
        };
        match first_bad.map(|position| position / 3) {
            Some(index) if index < self.len() => Err(GeometryError::BadVertex { index }),
            _ => Ok(()),
        }
    }

    /// Sets the positions of the vertices at `indices`. A shared array is copied first, and an
    /// `f32` array is widened if a position needs that.
    pub(super) fn set(&mut self, indices: &[u32], positions: &[Point3<f64>]) {
        let is_narrow = |point: &Point3<f64>| point.cast::<f32>().cast::<f64>() == *point;
        if let Self::F32(numbers) = self
            && !positions.iter().all(is_narrow)
        {
            *self = Self::F64(Arc::new(numbers.iter().map(|&x| x.into()).collect()));
        }
        let moves = indices.iter().map(|&index| index as usize).zip(positions);
        match self {
            Self::F32(numbers) => {
                let (points, _) = Arc::make_mut(numbers).as_chunks_mut();
                for (index, position) in moves {
                    points[index] = position.cast::<f32>().into();
                }
            }
            Self::F64(numbers) => {
                let (points, _) = Arc::make_mut(numbers).as_chunks_mut::<3>();
                for (index, &position) in moves {
                    points[index] = position.into();
                }
            }
            Self::Grid(_) => {
                *self = Self::new(self.iter());
                self.set(indices, positions);
            }
        }
    }

    /// Returns the AABB of all the vertices, whether or not they are used.
    pub(super) fn bounding_box(&self) -> Option<BoundingBox> {
        match self {
            Self::F32(numbers) => bounding_box(numbers),
            Self::F64(numbers) => bounding_box(numbers),
            Self::Grid(_) => BoundingBox::around(self.iter()),
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self {
            Self::F32(numbers) => numbers.len() / 3,
            Self::F64(numbers) => numbers.len() / 3,
            Self::Grid(grid) => grid.len(),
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
            Self::Grid(grid) => grid.get(index),
        }
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = Point3<f64>> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// Returns whether a coordinate is finite and within the range of an `f32`.
#[inline]
pub(super) fn is_in_range(coordinate: f64) -> bool {
    coordinate.abs() <= f32::MAX.into()
}

/// Returns the AABB of a flat array of points.
fn bounding_box<T: Copy + PartialOrd + Into<f64>>(numbers: &[T]) -> Option<BoundingBox> {
    // Four points fill a whole number of SIMD registers, so the compiler vectorises this loop.
    let (groups, rest) = numbers.as_chunks::<12>();
    let extremes = groups.first().map(|&first| {
        let mut min = first;
        let mut max = first;
        for group in groups {
            for (lane, &x) in group.iter().enumerate() {
                min[lane] = if min[lane] < x { min[lane] } else { x };
                max[lane] = if max[lane] > x { max[lane] } else { x };
            }
        }
        [min, max]
    });
    let extremes = extremes.as_slice().as_flattened().as_flattened();
    let points = [extremes, rest].map(|numbers| numbers.as_chunks::<3>().0);
    let points = points.into_iter().flatten();
    BoundingBox::around(points.map(|point| point.map(Into::<f64>::into).into()))
}
