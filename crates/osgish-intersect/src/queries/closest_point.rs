use nalgebra::Point3;
use osgish_core::{BoundingBox, Flow};

use super::nearest_triangle::NearestTriangle;
use super::{Capsule, Touch};
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::segment::LineSegment;
use crate::simd::fast_min;
use crate::triangle::distance::ClosestPoints;
use crate::triangle::oversized::robust_closest_points;

impl Query<'_> {
    /// The nearest point of any triangle, if one is no farther than `within`, which may be infinite.
    ///
    /// ```
    /// # use osgish_core::{Scene, Shape};
    /// # use osgish_intersect::Query;
    /// let scene = Scene::with_root(Shape::cuboid([1.0, 1.0, 1.0]).build()?);
    /// let nearest = Query::new(&scene).closest_point([4.0, 5.0, 0.0], f64::INFINITY);
    /// assert_eq!(nearest.map(|touch| touch.distance()), Some(5.0));
    /// # Ok::<(), osgish_core::GeometryError>(())
    /// ```
    pub fn closest_point(&self, point: impl Into<Point3<f64>>, within: f64) -> Option<Touch> {
        let (point, best) = (
            point.into(),
            NearestTriangle::new((within * within).min(f64::MAX)),
        );
        let mut closest = Closest { point, best };
        if within >= 0.0 && point.coords.sum().is_finite() {
            self.intersect(&mut closest);
        }
        closest.best.map_candidate(self.scene(), point, |nearest| {
            let gap = closest.closest_points(nearest)?;
            Touch::new(nearest, 0.0, &gap, 0.0, nearest.geometric_normal())
        })
    }
}

struct Closest {
    point: Point3<f64>,
    /// By the square of the distance.
    best: NearestTriangle,
}

impl Closest {
    #[inline(always)]
    fn closest_points(&self, candidate: &Candidate<'_>) -> Option<ClosestPoints> {
        let rough = ClosestPoints::triangle_point(&candidate.corners, self.point);
        let axis = LineSegment::new(self.point, self.point);
        robust_closest_points(rough, &candidate.corners, &axis, || {
            2.0 * self.best.priority.sqrt()
        })
    }

    /// Settles many triangles cheaply: none is nearer than its nearest corner lies along any one direction.
    #[inline(always)]
    fn is_beyond_best(&self, [a, b, c]: &[Point3<f64>; 3]) -> bool {
        let (a, b, c) = (a - self.point, b - self.point, c - self.point);
        let toward = a + b + c;
        let depth = fast_min(fast_min(a.dot(&toward), b.dot(&toward)), c.dot(&toward));
        depth * depth.abs() * 0.999_999
            > self.best.priority * (toward.norm_squared() + f64::MIN_POSITIVE)
    }
}

impl Intersector for Closest {
    #[inline]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        // A little short, so that rounding cannot hide a tie.
        Some((bounds.nearest_to(self.point) - self.point).norm_squared() * (1.0 - 1e-14))
    }

    #[inline(always)]
    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        if !self.is_beyond_best(&candidate.corners)
            && let Some(gap) = self.closest_points(candidate)
        {
            self.best.update(candidate, gap.to_segment.norm_squared());
        }
        Flow::Continue
    }

    #[inline]
    fn cutoff(&self) -> f64 {
        self.best.priority
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.point)
    }

    fn query_bounds(&self) -> Option<BoundingBox> {
        Some(Capsule::sphere(self.point, self.best.priority.sqrt()).padded_aabb(0.0))
    }
}
