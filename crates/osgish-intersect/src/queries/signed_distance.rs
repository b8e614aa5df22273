//! The distance from a point to a scene's nearest triangle, with the sign of the inside test.

use nalgebra::Point3;

use super::Touch;
use super::contains::{Location, SurfaceCache};
use crate::batch::map_points;
use crate::hit::Faces;
use crate::query::Query;

/// The distance below which the direction to the closest point is mostly rounding error, as a
/// fraction of the point's coordinates.
const MIN_RELATIVE_DISTANCE: f64 = 1e-13;

/// The length of the steps that find which side of a triangle is outside, as a fraction of the
/// point's coordinates.
const RELATIVE_STEP: f64 = 1e-11;

impl Query<'_> {
    /// Returns the closest point on any triangle, with a distance that is negative inside a solid.
    /// Returns `None` if there is no triangle.
    ///
    /// The distance is 0 on a triangle, and elsewhere is negative exactly if the scene
    /// [`contains`](Self::contains) the point. Where solids overlap, the closest triangle may be
    /// one that is buried in another solid. [`Touch::normal`] is the direction in which the
    /// distance grows. The setting of [`with_faces`](Self::with_faces) has no effect.
    ///
    /// ```
    /// # use osgish_core::{Scene, Shape, Vector3};
    /// # use osgish_intersect::Query;
    /// let scene = Scene::with_root(Shape::cuboid([1.0, 1.0, 1.0]).build()?);
    /// let nearest = Query::new(&scene).signed_distance([0.75, 0.0, 0.0]).unwrap();
    /// assert_eq!(nearest.distance(), -0.25);
    /// assert_eq!(nearest.normal(), Vector3::x_axis());
    /// # Ok::<(), osgish_core::GeometryError>(())
    /// ```
    #[doc(alias = "sdf")]
    #[inline]
    pub fn signed_distance(&self, point: impl Into<Point3<f64>>) -> Option<Touch> {
        self.signed_distance_with(point.into(), None)
    }

    /// Returns the [`signed_distance`](Self::signed_distance) of each of many points, in parallel
    /// on the current rayon pool. See also [`batch_contains`](Self::batch_contains).
    pub fn batch_signed_distances(&self, points: &[Point3<f64>]) -> Vec<Option<Touch>> {
        let cache = SurfaceCache::new(self, points.len());
        map_points(points, |point| {
            self.signed_distance_with(point, cache.as_ref())
        })
    }

    #[inline]
    fn signed_distance_with(
        &self,
        point: Point3<f64>,
        cache: Option<&SurfaceCache>,
    ) -> Option<Touch> {
        if self.faces() != Faces::Both {
            let query = self.clone().with_faces(Faces::Both);
            return query.signed_distance_with(point, cache);
        }
        let location = self.locate(point, cache);
        let mut nearest = self.closest_point(point, f64::INFINITY);
        if let Some(touch) = &mut nearest {
            let min_distance = MIN_RELATIVE_DISTANCE * point.coords.abs().sum();
            if location == Location::OnSurface || touch.distance <= min_distance {
                self.sign_at_surface(touch, point, location, cache);
            } else if location == Location::Inside {
                touch.distance = -touch.distance;
                touch.normal = -touch.normal;
            }
        }
        nearest
    }

    /// Sets the distance and the normal for a point that is within rounding error of a triangle.
    #[cold]
    fn sign_at_surface(
        &self,
        touch: &mut Touch,
        point: Point3<f64>,
        location: Location,
        cache: Option<&SurfaceCache>,
    ) {
        // A distance that has rounded to zero could not carry the sign.
        let magnitude = point.coords.abs().sum();
        let distance = if touch.distance > 0.0 {
            touch.distance
        } else {
            (magnitude * f64::EPSILON / 4.0).max(f64::MIN_POSITIVE)
        };
        touch.distance = match location {
            Location::Outside => distance,
            Location::OnSurface => 0.0,
            Location::Inside => -distance,
        };

        // The triangle may be wound the wrong way round.
        let normal = touch.hit.world_normal;
        let step = *normal * (RELATIVE_STEP * magnitude).max(f64::EPSILON);
        let contains = |point| self.locate(point, cache) != Location::Outside;
        let faces_inward = contains(point + step) && !contains(point - step);
        touch.normal = if faces_inward { -normal } else { normal };
    }
}
