use std::ops::Range;

use nalgebra::Point3;

use crate::math::BoundingSphere;

/// A group with a range for each child. *Every* child whose range holds the current value is active.
///
/// Ranges go by the child's index, and follow it when an earlier child is removed.
/// A child that has no range is never active. While a wanted child is an [`External`](crate::External)
/// that is not loaded, the last loaded child before it stands in.
#[derive(Clone, Debug, Default)]
#[doc(alias = "LOD")]
pub struct Lod {
    pub(super) ranges: Vec<Range<f64>>,
    range_mode: RangeMode,
    center: LodCenter,
    is_paged: bool,
}

/// What the ranges of an [`Lod`] measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RangeMode {
    /// The distance from the eye to the centre, in the LOD's own units.
    #[default]
    #[doc(alias = "DISTANCE_FROM_EYE_POINT")]
    Distance,
    /// The diameter of its sphere on screen. Without a camera, the range that starts highest is taken.
    #[doc(alias = "PIXEL_SIZE_ON_SCREEN")]
    PixelSize,
}

/// Where an [`Lod`] measures distance from, and what it gives as its bounding sphere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias = "CenterMode")]
#[non_exhaustive]
pub enum LodCenter {
    /// The children's sphere, and its centre.
    #[default]
    #[doc(alias = "USE_BOUNDING_SPHERE_CENTER")]
    Children,
    /// This point, and the children's sphere: OSG's user centre with a negative radius.
    Point(Point3<f64>),
    /// This sphere, and its centre.
    #[doc(alias = "USER_DEFINED_CENTER")]
    Sphere(BoundingSphere),
    /// This sphere's centre, and its union with the children's.
    #[doc(alias = "UNION_OF_BOUNDING_SPHERE_AND_USER_DEFINED")]
    Union(BoundingSphere),
}

impl Lod {
    /// An LOD with ranges for its first children to come.
    #[doc(alias = "setRangeList")]
    pub fn new(ranges: impl IntoIterator<Item = Range<f64>>) -> Self {
        Self {
            ranges: ranges.into_iter().collect(),
            ..Self::default()
        }
    }

    /// The same for children that are loaded on demand. Its highest detail is only the ranges that
    /// start nearest, even if that is not at 0, or by pixel size those that start largest.
    #[doc(alias = "PagedLOD")]
    pub fn paged(ranges: impl IntoIterator<Item = Range<f64>>) -> Self {
        Self {
            is_paged: true,
            ..Self::new(ranges)
        }
    }

    /// Says what the ranges measure.
    #[doc(alias = "setRangeMode")]
    #[must_use]
    pub fn with_range_mode(self, range_mode: RangeMode) -> Self {
        Self { range_mode, ..self }
    }

    /// Says where distance is measured from.
    #[doc(alias = "setCenter", alias = "setCenterMode", alias = "setRadius")]
    #[must_use]
    pub fn with_center(self, center: LodCenter) -> Self {
        Self { center, ..self }
    }

    /// Whether it was made by [`paged`](Self::paged).
    pub fn is_paged(&self) -> bool {
        self.is_paged
    }

    /// What the ranges measure.
    #[doc(alias = "getRangeMode")]
    pub fn range_mode(&self) -> RangeMode {
        self.range_mode
    }

    /// Where distance is measured from.
    #[doc(alias = "getCenter", alias = "getCenterMode")]
    pub fn center(&self) -> LodCenter {
        self.center
    }

    /// A child's range, which is empty if it has none.
    #[doc(alias = "getMinRange", alias = "getMaxRange")]
    pub fn range(&self, child: usize) -> Range<f64> {
        self.ranges.get(child).cloned().unwrap_or_default()
    }

    /// Every range that it has, which may be more or fewer than its children.
    #[doc(alias = "getRangeList")]
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<f64>> {
        self.ranges.iter().cloned()
    }

    /// Sets a child's range.
    ///
    /// # Panics
    /// If `child` is so large that memory cannot hold the ranges of all the children before it.
    #[doc(alias = "setRange")]
    pub fn set_range(&mut self, child: usize, range: Range<f64>) {
        if self.ranges.len() <= child {
            self.ranges.resize(child + 1, Range::default());
        }
        self.ranges[child] = range;
    }

    /// The indices of the children that are active at the highest detail: one, unless ranges overlap.
    pub fn finest_children(&self) -> impl Iterator<Item = usize> {
        (0..self.ranges.len()).filter(|&child| self.wants(child, None))
    }

    /// Whether a child is wanted at a value or, with none, at the highest detail.
    pub(crate) fn wants(&self, child: usize, value: Option<f64>) -> bool {
        self.ranges.get(child).is_some_and(|range| match value {
            None if self.is_paged => range.start == self.finest(),
            _ => range.contains(&value.unwrap_or_else(|| self.finest())),
        })
    }

    fn finest(&self) -> f64 {
        let starts = self.ranges.iter().map(|range| range.start);
        match self.range_mode {
            RangeMode::Distance if self.is_paged => starts.fold(f64::INFINITY, f64::min),
            RangeMode::Distance => 0.0,
            RangeMode::PixelSize => starts.fold(0.0, f64::max),
        }
    }

    pub(crate) fn user_center(&self) -> Option<Point3<f64>> {
        match self.center {
            LodCenter::Children => None,
            LodCenter::Point(point) => Some(point),
            LodCenter::Sphere(sphere) | LodCenter::Union(sphere) => Some(sphere.center),
        }
    }

    pub(crate) fn sphere(&self, of_children: Option<BoundingSphere>) -> Option<BoundingSphere> {
        match (self.center, of_children) {
            (LodCenter::Union(user), Some(children)) => Some(user.union(children)),
            (LodCenter::Union(user) | LodCenter::Sphere(user), _) => Some(user),
            (LodCenter::Children | LodCenter::Point(_), _) => of_children,
        }
    }
}
