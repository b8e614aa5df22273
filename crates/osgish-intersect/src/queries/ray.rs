use nalgebra::{Point3, Vector3};
use osgish_core::internal::direction;

use crate::hit::{Hit, HitLimit};
use crate::query::Query;
use crate::segment::LineSegment;
use crate::tlas::QueryContext;

/// A ray is followed this far toward an outlier. The triangle tests overflow on a longer segment.
pub(crate) const MAX_RAY_LENGTH: f64 = 1e150;

impl Query<'_> {
    /// The hits of a ray, which has no end. Each one's ratio is its distance, in the world's units.
    #[doc(alias = "RayIntersector")]
    pub fn ray_hits(
        &self,
        start: impl Into<Point3<f64>>,
        toward: impl Into<Vector3<f64>>,
        limit: HitLimit,
    ) -> Vec<Hit> {
        self.hits_within(start.into(), toward.into(), f64::INFINITY, limit)
    }

    /// The first surface at or below a point, with its distance for the ratio. Where there is no
    /// ground this is `None`, not height 0. On a globe it looks no further than the centre.
    #[doc(alias = "HeightAboveTerrain", alias = "computeHeightAboveTerrain")]
    pub fn ground_below(&self, point: impl Into<Point3<f64>>) -> Option<Hit> {
        let point = point.into();
        let depth = self
            .ellipsoid()
            .map_or(f64::INFINITY, |_| point.coords.norm());
        self.hits_within(point, -*self.up_at(point), depth, HitLimit::Nearest)
            .pop()
    }

    /// Returns a length at which a ray has passed everything in its way, outliers included.
    pub(super) fn ray_exit_distance(&self, start: Point3<f64>, unit: Vector3<f64>) -> f64 {
        let longest = LineSegment::new(start, start + unit * MAX_RAY_LENGTH);
        let context = self.context(HitLimit::All);
        let exit = context.outlier_exit_t(&longest) * MAX_RAY_LENGTH;
        inlier_exit_distance(&context, start).max(2.0 * exit)
    }

    fn hits_within(
        &self,
        start: Point3<f64>,
        toward: Vector3<f64>,
        farthest: f64,
        limit: HitLimit,
    ) -> Vec<Hit> {
        let unit = direction(toward).map_or(Vector3::zeros(), |unit| *unit);
        let context = self.context(limit);
        let cast = |length: f64| {
            let segment = LineSegment::new(start, start + unit * length);
            let mut hits = context.trace_hits(&segment);
            for hit in &mut hits {
                hit.ratio *= length;
            }
            hits
        };
        // A segment that reaches an outlier is slow to test, so a short one goes first.
        let short = inlier_exit_distance(&context, start).min(farthest);
        let hits = cast(short);
        if !context.has_outliers() || (limit != HitLimit::All && !hits.is_empty()) {
            return hits;
        }
        let long = self.ray_exit_distance(start, unit).min(farthest);
        if long > short { cast(long) } else { hits }
    }
}

/// Returns twice the distance to any corner of the scene's inliers, so that a segment outgrows the
/// rounding of its ends too.
#[inline]
fn inlier_exit_distance(context: &QueryContext<'_>, start: Point3<f64>) -> f64 {
    let room = context.max_bounds();
    let to_far_corner = (room.center() - start).abs() + room.half_size();
    2.0 * to_far_corner.sum() + 1e-9 * start.coords.amax()
}
