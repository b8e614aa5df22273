use nalgebra::{Point3, Vector3};
use osgish_core::internal::direction;

use crate::{Hit, HitLimit, LineSegment, Query};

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

    /// Twice as far as any corner of the scene, so that a segment outgrows the rounding of its ends too.
    pub(super) fn length_to_leave(&self, start: Point3<f64>) -> f64 {
        let room = self.inquiry(HitLimit::All).room();
        let to_far_corner = (room.center() - start).abs() + room.half_size();
        2.0 * to_far_corner.sum() + 1e-9 * start.coords.amax()
    }

    fn hits_within(
        &self,
        start: Point3<f64>,
        toward: Vector3<f64>,
        farthest: f64,
        limit: HitLimit,
    ) -> Vec<Hit> {
        let length = self.length_to_leave(start).min(farthest);
        let span = direction(toward).map_or(Vector3::zeros(), |unit| *unit * length);
        let mut hits = self
            .inquiry(limit)
            .hits(&LineSegment::new(start, start + span));
        hits.iter_mut().for_each(|hit| hit.ratio *= length);
        hits
    }
}
