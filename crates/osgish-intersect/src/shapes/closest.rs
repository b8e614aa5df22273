use nalgebra::Point3;
use osgish_core::{BoundingBox, Flow};

use super::Touch;
use super::gap::Gap;
use crate::{Candidate, Intersector, LineSegment, Query};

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
        let mut closest = Closest {
            point: point.into(),
            distance_squared: (within * within).min(f64::MAX),
            best: None,
        };
        if within >= 0.0 && closest.point.coords.sum().is_finite() {
            self.intersect(&mut closest);
        }
        closest.best
    }
}

struct Closest {
    point: Point3<f64>,
    distance_squared: f64,
    best: Option<Touch>,
}

impl Intersector for Closest {
    #[inline]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        // A little short, so that rounding cannot hide a tie.
        Some((bounds.nearest_to(self.point) - self.point).norm_squared() * (1.0 - 1e-14))
    }

    #[inline]
    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        let gap = Gap::between(
            &candidate.corners,
            &LineSegment::new(self.point, self.point),
        );
        let (squared, best) = (
            gap.to_axis.norm_squared(),
            self.best.as_ref().map(Touch::hit),
        );
        if candidate.beats(squared, self.distance_squared, best)
            && let Some(touch) = Touch::new(candidate, 0.0, &gap, 0.0, candidate.front())
        {
            (self.distance_squared, self.best) = (squared, Some(touch));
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
}
