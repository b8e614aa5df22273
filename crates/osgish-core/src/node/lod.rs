//! The level-of-detail (LOD) node, which selects children by distance or by size on screen.

use std::collections::VecDeque;
use std::ops::Range;

use nalgebra::{Matrix4, Point3};

use super::behavior::insert_child_value;
use super::sphere::group_sphere;
use super::{NodeBehavior, SceneNode};
use crate::math::{BoundingSphere, max_axis_scale, transform_point};
use crate::traversal::{LodSelection, Traversal};

/// The limit on an LOD's size on screen, in pixels.
///
/// An LOD at zero depth from the eye has an infinite size on screen, which no range contains. The
/// limit keeps such an LOD within its finest range, which usually ends at 1e30.
const MAX_PIXEL_SIZE: f64 = 1e20;

/// A level-of-detail (LOD) group, which has a range of distances or pixel sizes for each child.
///
/// A child is *selected* if its range contains the current distance or size, so several children
/// can be selected at once. A child without a range is never selected. Traversals visit the
/// selected children. If a selected child is an [`External`](crate::External) whose file is not
/// loaded, the nearest loaded child before it is visited as a substitute.
///
/// Ranges are stored by child index. Removing a child also removes its range, so the other children
/// keep theirs.
///
/// ```
/// # use osgish_core::{Lod, LodSelection, Scene, Shape, Traversal};
/// let mut scene = Scene::with_root(Lod::new([0.0..50.0, 50.0..1000.0]));
/// scene.add(scene.root(), Shape::sphere(1.0).build()?)?;
/// let coarse = scene.add(scene.root(), Shape::sphere(1.0).with_detail(0.2).build()?)?;
///
/// let from_afar = Traversal::default()
///     .with_eye([200.0, 0.0, 0.0])
///     .with_lod_selection(LodSelection::FromEye);
/// let active = scene.root_node().instances(from_afar).last();
/// assert_eq!(active.map(|(node, _)| node.id()), Some(coarse));
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "LOD")]
pub struct Lod {
    ranges: VecDeque<Range<f64>>,
    range_mode: RangeMode,
    center: LodCenter,
    is_paged: bool,
}

/// The quantity that the ranges of an [`Lod`] measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RangeMode {
    /// The distance from the eye to the LOD's [centre](LodCenter), measured in the LOD's local
    /// frame.
    #[default]
    #[doc(alias = "DISTANCE_FROM_EYE_POINT")]
    Distance,
    /// The diameter of the LOD's bounding sphere on screen, in pixels. A traversal without a camera
    /// selects the highest detail.
    #[doc(alias = "PIXEL_SIZE_ON_SCREEN")]
    PixelSize,
}

/// The bounding sphere that an [`Lod`] uses, and the centre from which the LOD measures the
/// distance to the eye.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias = "CenterMode")]
#[non_exhaustive]
pub enum LodCenter {
    /// Uses the children's bounding sphere, and measures from its centre.
    #[default]
    #[doc(alias = "USE_BOUNDING_SPHERE_CENTER")]
    Children,
    /// Uses the children's bounding sphere, but measures from this point. In OSG, this is a
    /// user-defined centre with a negative radius.
    Point(Point3<f64>),
    /// Uses this sphere, and measures from its centre.
    #[doc(alias = "USER_DEFINED_CENTER")]
    Sphere(BoundingSphere),
    /// Uses the union of this sphere and the children's sphere, and measures from this sphere's
    /// centre.
    #[doc(alias = "UNION_OF_BOUNDING_SPHERE_AND_USER_DEFINED")]
    Union(BoundingSphere),
}

impl Lod {
    /// Creates an LOD with the given ranges for its children, in child order.
    #[doc(alias = "setRangeList")]
    pub fn new(ranges: impl IntoIterator<Item = Range<f64>>) -> Self {
        Self {
            ranges: ranges.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Creates an LOD for children that are loaded on demand.
    ///
    /// A paged LOD differs from a plain LOD only in a traversal that selects the highest detail:
    ///
    /// - With distance ranges, a plain LOD selects the ranges that contain 0. A paged LOD selects
    ///   the ranges with the lowest start, even if that start is not 0.
    /// - With pixel size ranges, the highest detail is the largest size at which any range starts.
    ///   A plain LOD selects every range that contains that size. A paged LOD selects only the
    ///   ranges that start at that size. Given `0..200` and `100..500`, the size is 100, so a plain
    ///   LOD selects both ranges, and a paged LOD only the second.
    #[doc(alias = "PagedLOD")]
    pub fn paged(ranges: impl IntoIterator<Item = Range<f64>>) -> Self {
        Self {
            is_paged: true,
            ..Self::new(ranges)
        }
    }

    /// Sets the quantity that the ranges measure.
    #[doc(alias = "setRangeMode")]
    #[must_use]
    pub fn with_range_mode(self, range_mode: RangeMode) -> Self {
        Self { range_mode, ..self }
    }

    /// Sets the centre from which distance is measured.
    #[doc(alias = "setCenter", alias = "setCenterMode", alias = "setRadius")]
    #[must_use]
    pub fn with_center(self, center: LodCenter) -> Self {
        Self { center, ..self }
    }

    /// Returns whether the LOD was created by [`paged`](Self::paged).
    pub fn is_paged(&self) -> bool {
        self.is_paged
    }

    /// Returns the quantity that the ranges measure.
    #[doc(alias = "getRangeMode")]
    pub fn range_mode(&self) -> RangeMode {
        self.range_mode
    }

    /// Returns the centre from which distance is measured.
    #[doc(alias = "getCenter", alias = "getCenterMode")]
    pub fn center(&self) -> LodCenter {
        self.center
    }

    /// Returns a child's range, or an empty range if the child has none.
    #[doc(alias = "getMinRange", alias = "getMaxRange")]
    pub fn range(&self, child: usize) -> Range<f64> {
        self.ranges.get(child).cloned().unwrap_or_default()
    }

    /// Returns all the stored ranges. There may be more or fewer ranges than children.
    #[doc(alias = "getRangeList")]
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<f64>> {
        self.ranges.iter().cloned()
    }

    /// Sets a child's range.
    ///
    /// # Panics
    /// Panics if `child` is so large that a list of that many ranges does not fit in memory.
    #[doc(alias = "setRange")]
    pub fn set_range(&mut self, child: usize, range: Range<f64>) {
        if self.ranges.len() <= child {
            self.ranges.resize(child + 1, Range::default());
        }
        self.ranges[child] = range;
    }

    /// Returns the indices of the children that are selected at the highest detail. There is at
    /// most one such child, unless ranges overlap.
    pub fn finest_children(&self) -> impl Iterator<Item = usize> {
        (0..self.ranges.len()).filter(|&child| self.is_selected(child, None))
    }

    /// Returns whether a child is selected at `value`, which is a distance or a pixel size. `None`
    /// means the highest detail.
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

    /// Returns the distance or pixel size that represents the highest detail.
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

        // A loaded child also stands in for a later child that is selected but not loaded, if no
        // loaded child lies between them.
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

    fn child_inserted(&mut self, child: usize) {
        insert_child_value(&mut self.ranges, child, Range::default());
    }

    fn child_removed(&mut self, child: usize) {
        self.ranges.remove(child);
    }
}
