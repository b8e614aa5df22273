use nalgebra::Point3;

/// Positions, kept in half the space when that loses nothing.
#[derive(Clone, Debug)]
pub(super) enum Vertices {
    Single(Vec<Point3<f32>>),
    Double(Vec<Point3<f64>>),
}

impl Vertices {
    pub(super) fn new(points: impl IntoIterator<Item = impl Into<Point3<f64>>>) -> Self {
        let mut points = points.into_iter().map(Into::<Point3<f64>>::into);
        let mut singles: Vec<Point3<f32>> = Vec::with_capacity(points.size_hint().0);
        while let Some(point) = points.next() {
            let single = point.cast::<f32>();
            if single.cast::<f64>() != point {
                let earlier = singles.iter().map(|single| single.cast());
                return Self::Double(earlier.chain([point]).chain(points).collect());
            }
            singles.push(single);
        }
        Self::Single(singles)
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Single(points) => points.len(),
            Self::Double(points) => points.len(),
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Point3<f64> {
        match self {
            Self::Single(points) => {
                let point = points[index];
                Point3::new(point.x.into(), point.y.into(), point.z.into())
            }
            Self::Double(points) => points[index],
        }
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = Point3<f64>> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}
