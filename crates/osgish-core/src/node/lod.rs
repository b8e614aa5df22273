use std::ops::Range;

use nalgebra::Point3;

use crate::BoundingSphere;

/// A group with a range for each child. *Every* child whose range holds the current value is active.
///
/// Ranges go by the child's index, and follow it when an earlier child is removed.
/// A child that has no range is never active.
#[derive(Clone, Debug, Default)]
#[doc(alias = "LOD")]
pub struct Lod {
    pub(super) ranges: Vec<Range<f64>>,
    range_mode: RangeMode,
    center: LodCenter,
}

/// What the ranges of an [`Lod`] measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RangeMode {
    /// The distance from the eye to the centre, in the LOD's own units.
    #[default]
    #[doc(alias = "DISTANCE_FROM_EYE_POINT")]
    Distance,
    /// The size on screen. Without a screen, the range that starts highest is taken.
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

    /// Sets a child's range.
    #[doc(alias = "setRange")]
    pub fn set_range(&mut self, child: usize, range: Range<f64>) {
        if self.ranges.len() <= child {
            self.ranges.resize(child + 1, Range::default());
        }
        self.ranges[child] = range;
    }

    pub(crate) fn selects(&self, child: usize, distance: impl FnOnce() -> f64) -> bool {
        self.range(child).contains(&match self.range_mode {
            RangeMode::Distance => distance(),
            RangeMode::PixelSize => self.ranges.iter().map(|r| r.start).fold(0.0, f64::max),
        })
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
