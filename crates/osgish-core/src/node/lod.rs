use std::ops::Range;

use nalgebra::{Matrix4, Point3};

use super::behavior::remove_child_value;
use super::sphere::group_sphere;
use super::{NodeBehavior, SceneNode};
use crate::math::{BoundingSphere, max_axis_scale, transform_point};
use crate::traversal::{LodSelection, Traversal};

/// The limit on an LOD's size on screen, in pixels.
///
/// An LOD in the plane of the eye has an infinite size, which no range contains. The limit keeps
/// such an LOD within its finest range, which usually ends at 1e30.
const MAX_PIXEL_SIZE: f64 = 1e20;

/// A group with a range for each child. *Every* child whose range holds the current value is active.
///
/// Ranges go by the child's index, and follow it when an earlier child is removed.
/// A child that has no range is never active. While a wanted child is an [`External`](crate::External)
/// that is not loaded, the last loaded child before it stands in.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "LOD")]
pub struct Lod {
    ranges: Vec<Range<f64>>,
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
        (0..self.ranges.len()).filter(|&child| self.is_selected(child, None))
    }

    /// Returns whether a child's range selects it at a distance or pixel size, or at the highest
    /// detail if `value` is `None`.
    fn is_selected(&self, child: usize, value: Option<f64>) -> bool {
        let Some(range) = self.ranges.get(child) else {
            return false;
        };
        match value {
            Some(value) => range.contains(&value),
            None if self.is_paged => range.start == self.highest_detail_value(),
            None => range.contains(&self.highest_detail_value()),
        }
    }

    /// Returns the distance or pixel size that stands for the highest detail.
    fn highest_detail_value(&self) -> f64 {
        let starts = self.ranges.iter().map(|range| range.start);
        match self.range_mode {
            RangeMode::Distance if self.is_paged => starts.fold(f64::INFINITY, f64::min),
            RangeMode::Distance => 0.0,
            RangeMode::PixelSize => starts.fold(0.0, f64::max),
        }
    }

    /// Returns the distance or pixel size to compare with the ranges, or `None` to select the
    /// highest detail.
    fn range_value(
        &self,
        node: impl SceneNode,
        world: &Matrix4<f64>,
        traversal: &Traversal,
    ) -> Option<f64> {
        if traversal.lod_selection() == LodSelection::HighestDetail {
            return None;
        }
        match self.range_mode {
            RangeMode::Distance => {
                let center = self
                    .user_center()
                    .or_else(|| node.bounding_sphere().map(|sphere| sphere.center))
                    .unwrap_or_default();
                Some((traversal.local_eye(world) - center).norm())
            }
            RangeMode::PixelSize => {
                let camera = traversal.camera()?;
                let Some(sphere) = node.bounding_sphere() else {
                    return Some(0.0);
                };
                let world_diameter = 2.0 * sphere.radius * max_axis_scale(world);
                let pixels_per_unit = camera.pixels_per_unit(transform_point(world, sphere.center));
                Some((world_diameter * pixels_per_unit).min(MAX_PIXEL_SIZE))
            }
        }
    }

    fn user_center(&self) -> Option<Point3<f64>> {
        match self.center {
            LodCenter::Children => None,
            LodCenter::Point(point) => Some(point),
            LodCenter::Sphere(sphere) | LodCenter::Union(sphere) => Some(sphere.center),
        }
    }
}

impl NodeBehavior for Lod {
    #[inline(always)]
    fn selects_children(&self) -> bool {
        true
    }

    fn is_child_active(
        &self,
        node: impl SceneNode,
        child: usize,
        world: &Matrix4<f64>,
        traversal: &Traversal,
    ) -> bool {
        let value = self.range_value(node, world, traversal);
        if self.is_selected(child, value) {
            return true;
        }

        // A loaded child substitutes for the run of unloaded children that directly follows it.
        let is_unloaded = |index: usize| node.child(index).is_some_and(SceneNode::is_unloaded);
        !is_unloaded(child)
            && (child + 1..)
                .take_while(|&later| is_unloaded(later))
                .any(|later| self.is_selected(later, value))
    }

    fn bounding_sphere(&self, node: impl SceneNode) -> Option<BoundingSphere> {
        match self.center {
            LodCenter::Children | LodCenter::Point(_) => group_sphere(node),
            LodCenter::Sphere(user_sphere) => Some(user_sphere),
            LodCenter::Union(user_sphere) => match group_sphere(node) {
                Some(children_sphere) => Some(user_sphere.union(children_sphere)),
                None => Some(user_sphere),
            },
        }
    }

    fn has_per_child_values(&self) -> bool {
        true
    }

    fn child_removed(&mut self, child: usize) {
        remove_child_value(&mut self.ranges, child);
    }
}
