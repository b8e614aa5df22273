//! Casts infinite rays, by turning each ray into a segment that ends beyond the scene.
//!
//! An *outlier* is an instance that is extremely far from the rest of the scene. A segment that
//! reaches it is slow to test, so the first cast is only long enough to pass the other instances.

use nalgebra::{Point3, Vector3};
use osgish_core::internal::direction;

use crate::hit::{Hit, HitLimit};
use crate::query::Query;
use crate::segment::LineSegment;
use crate::tlas::QueryContext;

/// The farthest that a ray is followed in search of outliers. The triangle tests would overflow on
/// a much longer segment.
pub(crate) const MAX_RAY_LENGTH: f64 = 1e150;

/// The minimum length of a ray's segment, as a fraction of the largest coordinate of the ray's
/// start. A much shorter segment would be lost in the rounding of its endpoints.
const MIN_RELATIVE_RAY_LENGTH: f64 = 1e-9;

impl Query<'_> {
    /// Casts an infinite ray from `start` in the direction `toward`, and returns its hits, nearest
    /// first.
    ///
    /// Each hit's [`ratio`](Hit::ratio) is its distance from `start` in world units, rather than a
    /// fraction of a segment.
    #[doc(alias = "RayIntersector")]
    pub fn ray_hits(
        &self,
        start: impl Into<Point3<f64>>,
        toward: impl Into<Vector3<f64>>,
        limit: HitLimit,
    ) -> Vec<Hit> {
        self.cast_ray(start.into(), toward.into(), f64::INFINITY, limit)
    }

    /// Returns the first surface at or below a point. The hit's [`ratio`](Hit::ratio) is its
    /// distance from the point.
    ///
    /// The result is `None` if there is no such surface: the query does not assume a default
    /// ground at height 0. On a globe, the ray is only long enough to reach the planet's centre, so
    /// it cannot hit the far side.
    #[doc(alias = "HeightAboveTerrain", alias = "computeHeightAboveTerrain")]
    pub fn ground_below(&self, point: impl Into<Point3<f64>>) -> Option<Hit> {
        let point = point.into();
        let max_depth = match self.globe() {
            Some(globe) => (point - globe.center()).norm(),
            None => f64::INFINITY,
        };
        let down = -*self.up_at(point);
        self.cast_ray(point, down, max_depth, HitLimit::Nearest)
            .pop()
    }

    /// Returns a distance at which a ray has passed every instance in its way, including outliers.
    pub(super) fn ray_exit_distance(&self, start: Point3<f64>, unit_dir: Vector3<f64>) -> f64 {
        let longest_segment = LineSegment::new(start, start + unit_dir * MAX_RAY_LENGTH);
        let context = self.context(HitLimit::All);
        let outlier_exit_distance = context.outlier_exit_t(&longest_segment) * MAX_RAY_LENGTH;
        inlier_exit_distance(&context, start).max(2.0 * outlier_exit_distance)
    }

    /// Returns a ray's hits up to `max_distance`. Each hit's ratio is its distance.
    fn cast_ray(
        &self,
        start: Point3<f64>,
        toward: Vector3<f64>,
        max_distance: f64,
        limit: HitLimit,
    ) -> Vec<Hit> {
        let unit_dir = direction(toward).map_or(Vector3::zeros(), |unit| *unit);
        let context = self.context(limit);
        let cast_segment = |length: f64| {
            let segment = LineSegment::new(start, start + unit_dir * length);
            let mut hits = context.trace_hits(&segment);
            for hit in &mut hits {
                hit.ratio *= length;
            }
            hits
        };

        // A segment long enough to reach an outlier is slow to test, so try a short segment first.
        let short_length = inlier_exit_distance(&context, start).min(max_distance);
        let hits = cast_segment(short_length);
        if !context.has_outliers() || (limit != HitLimit::All && !hits.is_empty()) {
            return hits;
        }

        let long_length = self.ray_exit_distance(start, unit_dir).min(max_distance);
        if long_length > short_length {
            cast_segment(long_length)
        } else {
            hits
        }
    }
}

/// Returns a distance at which any ray from `start` has passed every instance except the outliers.
///
/// Those instances lie in one AABB. The result is at least twice the distance from `start` to that
/// AABB's farthest corner.
#[inline]
fn inlier_exit_distance(context: &QueryContext<'_>, start: Point3<f64>) -> f64 {
    let bounds = context.max_bounds();
    let to_far_corner = (bounds.center() - start).abs() + bounds.half_size();
    2.0 * to_far_corner.sum() + MIN_RELATIVE_RAY_LENGTH * start.coords.amax()
}
