//! Finds the point on a scene's triangles that is closest to a given point, by branch and bound.

#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use fearless_simd::Level;
use nalgebra::Point3;
use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, Flow, Scene};

use super::{Capsule, Touch};
use crate::batch::map_points;
use crate::blas::ClosestPointShape;
use crate::hit::HitLimit;
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::simd::fast_min;
use crate::triangle::distance::ClosestPoints;
use crate::triangle::oversized::robust_closest_to_point;

/// A factor that shrinks the squared distance to an AABB, so that rounding cannot cull a triangle
/// that ties with the nearest triangle so far.
const AABB_DISTANCE_SAFETY_FACTOR: f64 = 1.0 - 1e-14;

/// A factor that shrinks the lower bound on the squared distance to a triangle, to allow for
/// rounding.
const TRIANGLE_DISTANCE_SAFETY_FACTOR: f64 = 0.999_999;

impl Query<'_> {
    /// Returns the closest point on any triangle, or `None` if every triangle is farther away than
    /// `within`. Pass infinity for no limit.
    ///
    /// ```
    /// # use osgish_core::{Scene, Shape};
    /// # use osgish_intersect::Query;
    /// let scene = Scene::with_root(Shape::cuboid([1.0, 1.0, 1.0]).build()?);
    /// let nearest = Query::new(&scene).closest_point([4.0, 5.0, 0.0], f64::INFINITY);
    /// assert_eq!(nearest.map(|touch| touch.distance()), Some(5.0));
    /// # Ok::<(), osgish_core::GeometryError>(())
    /// ```
    #[inline]
    pub fn closest_point(&self, point: impl Into<Point3<f64>>, within: f64) -> Option<Touch> {
        let point = point.into();
        let mut query = ClosestPointQuery::new(point, within);
        if within >= 0.0 && point.coords.sum().is_finite() {
            query.search(self, Level::new());
        }
        query.nearest
    }

    /// Returns the [`closest_point`](Self::closest_point) to each of many points, in parallel on
    /// the current rayon pool.
    pub fn batch_closest_points(&self, points: &[Point3<f64>], within: f64) -> Vec<Option<Touch>> {
        map_points(points, |point| self.closest_point(point, within))
    }
}

/// The intersector for [`Query::closest_point`]. The *priority* of an AABB or a triangle is its
/// squared distance from the query point, and the lowest is searched first.
struct ClosestPointQuery {
    point: Point3<f64>,
    /// The squared distance of `nearest`. Until a triangle is found, this is the query's limit.
    distance_squared: f64,
    nearest: Option<Touch>,
}

impl ClosestPointQuery {
    #[inline]
    fn new(point: Point3<f64>, within: f64) -> Self {
        Self {
            point,
            distance_squared: (within * within).min(f64::MAX),
            nearest: None,
        }
    }

    /// Finds the same triangle as [`Query::intersect`] would, but culls in `f32` inside each mesh.
    #[inline(never)]
    fn search(&mut self, query: &Query<'_>, level: Level) {
        let context = query.context(HitLimit::All);
        context.traverse_shape(
            self,
            #[inline(always)]
            |shape, instance| {
                if let Some(shape_query) = &instance.shape_query(query.faces()) {
                    shape_query.find_closest(level, shape);
                }
                ControlFlow::Continue(())
            },
        );
    }

    /// Returns whether a triangle comes before the nearest so far, in the scene graph's traversal
    /// order and then by index. That makes the result independent of the BVHs' structure.
    #[cold]
    fn wins_tie(&self, scene: &Scene, path: &PathKey, primitive: u32) -> bool {
        self.nearest.as_ref().is_none_or(|Touch { hit, .. }| {
            let by_path = path.walk_order(&hit.path, scene);
            by_path.then(primitive.cmp(&hit.primitive)).is_lt()
        })
    }

    /// Returns `true` if a cheap test proves that a triangle is farther away than the nearest
    /// triangle so far.
    ///
    /// This is a separating axis test along the direction from the query point to the triangle's
    /// centroid. The smallest projection of a corner onto that axis is a lower bound on the
    /// triangle's distance.
    #[inline(always)]
    fn can_reject(&self, [a, b, c]: &[Point3<f64>; 3]) -> bool {
        let [a, b, c] = [a - self.point, b - self.point, c - self.point];
        let axis = a + b + c;
        let min_projection = fast_min(fast_min(a.dot(&axis), b.dot(&axis)), c.dot(&axis));
        min_projection * min_projection.abs() * TRIANGLE_DISTANCE_SAFETY_FACTOR
            > self.distance_squared * (axis.norm_squared() + f64::MIN_POSITIVE)
    }
}

impl ClosestPointShape for ClosestPointQuery {
    #[inline(always)]
    fn point(&self) -> Point3<f64> {
        self.point
    }

    #[inline(always)]
    fn test_closest(&mut self, candidate: &Candidate<'_>, closest: ClosestPoints) {
        let distance_squared = closest.to_segment.norm_squared();
        let instance = candidate.instance;
        if distance_squared < self.distance_squared
            || (distance_squared == self.distance_squared
                && self.wins_tie(
                    instance.drawable.scene(),
                    instance.path,
                    candidate.primitive,
                ))
        {
            self.distance_squared = distance_squared;
            self.nearest = Touch::new(candidate, 0.0, &closest, 0.0, candidate.geometric_normal());
        }
    }
}

impl Intersector for ClosestPointQuery {
    #[inline]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        let distance_squared = (bounds.nearest_to(self.point) - self.point).norm_squared();
        Some(distance_squared * AABB_DISTANCE_SAFETY_FACTOR)
    }

    #[inline(always)]
    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        if !self.can_reject(&candidate.corners)
            && let Some(closest) =
                robust_closest_to_point(&candidate.corners, self.point, self.distance_squared)
        {
            self.test_closest(candidate, closest);
        }
        Flow::Continue
    }

    #[inline]
    fn cutoff(&self) -> f64 {
        self.distance_squared
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.point)
    }

    fn query_bounds(&self) -> Option<BoundingBox> {
        let search_sphere = Capsule::sphere(self.point, self.distance_squared.sqrt());
        Some(search_sphere.padded_aabb(0.0))
    }
}
