//! The segment test for a mesh's outliers: triangles whose corners are out of scale with the rest.
//!
//! `watertight.rs` subtracts the segment's start from each corner, so its tolerance must grow with the
//! largest coordinate. This test uses each edge's Plücker coordinates instead, and bounds the error
//! of every term separately. The tolerance then depends on where the segment meets the triangle, and
//! not on how far the triangle extends.

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::{cross_magnitudes, median, precise_cross, precise_normal};

use super::watertight::{EdgeFunction, barycentric};
use super::{LocalSegment, RELATIVE_ERROR, SEAM_ERROR_FACTOR, TriangleHit};
use crate::segment::SlabRay;

/// This test also serves a triangle or a segment if the coordinates of the mesh's inliers are more
/// than this many times its own, because their tolerance would be too coarse for it.
pub(crate) const MAX_MESH_MAGNITUDE_RATIO: f64 = (1 << 20) as f64;

/// An end's tolerance counts toward the margin of boxes up to this many times the start's. A farther
/// end is covered by the padding of the boxes around it.
const MAX_END_ERROR_RATIO: f64 = 1024.0;

/// A segment that is ready for a mesh's outliers.
pub(crate) struct PluckerRay<'a> {
    /// Its tolerances have no share of the mesh's coordinates.
    local: &'a LocalSegment,
    pub(crate) slab_ray: SlabRay,
    /// The largest coordinate of the mesh's inliers.
    inlier_magnitude: f64,
}

/// Returns a triangle's box, with each plane moved outward by its own rounding error.
pub(crate) fn padded_triangle_aabb(corners: [Point3<f64>; 3]) -> BoundingBox {
    let BoundingBox { min, max } = BoundingBox::around(corners).expect("there are three corners");
    BoundingBox {
        min: min - min.coords.abs() * (SEAM_ERROR_FACTOR * RELATIVE_ERROR),
        max: max + max.coords.abs() * (SEAM_ERROR_FACTOR * RELATIVE_ERROR),
    }
}

impl<'a> PluckerRay<'a> {
    pub(crate) fn new(local: &'a LocalSegment, inlier_magnitude: f64) -> Self {
        let max_end_error_bound =
            Vector3::repeat(MAX_END_ERROR_RATIO * local.start_error_bound.max());
        let margin = (local.start_error_bound + local.end_error_bound.inf(&max_end_error_bound))
            * SEAM_ERROR_FACTOR;
        Self {
            local,
            slab_ray: SlabRay::new(local.segment.start, local.segment.direction(), margin),
            inlier_magnitude,
        }
    }

    pub(crate) fn intersect(
        &self,
        corners: &[Point3<f64>; 3],
        primitive: u32,
    ) -> Option<TriangleHit> {
        let LocalSegment {
            segment,
            start_error_bound,
            end_error_bound,
        } = self.local;
        let ends = |opposite: usize| [1, 2].map(|step| corners[(opposite + step) % 3]);
        let edges = [0, 1, 2].map(|opposite| self.edge(ends(opposite), start_error_bound));
        // A NaN, from a product that overflowed, fails both tests.
        let is_inside = edges.iter().all(|edge| edge.area <= edge.error_bound)
            || edges.iter().all(|edge| edge.area >= -edge.error_bound);
        if !is_inside {
            return None;
        }
        let [enter, leave] = self
            .slab_ray
            .clip_to_aabb(&padded_triangle_aabb(*corners))?;

        // Intersect the plane, measuring from the corner that loses the fewest digits.
        let normal = precise_normal(corners);
        let error_of =
            |corner: &Point3<f64>| RELATIVE_ERROR * normal.abs().dot(&corner.coords.abs());
        let base = corners
            .iter()
            .min_by(|a, b| error_of(a).total_cmp(&error_of(b)))?;
        let start_error = normal.abs().dot(start_error_bound) + error_of(base);
        let end_error = normal.abs().dot(end_error_bound) + error_of(base);
        let det = normal.dot(&segment.direction());
        let t = normal.dot(&(base - segment.start)) / det;
        let is_hit = det.abs() > start_error + end_error
            && t >= -start_error / det.abs()
            && t <= 1.0 + end_error / det.abs();
        if !is_hit {
            return None;
        }

        // An inlier beside this triangle has a wider tolerance, within which it claims the same crossing.
        let own_magnitude = median(Vector3::from(corners.map(|corner| corner.coords.amax())));
        let neighbour_error_bound = RELATIVE_ERROR
            * self
                .inlier_magnitude
                .min(MAX_MESH_MAGNITUDE_RATIO * own_magnitude);
        let seam_error_bound = start_error_bound.add_scalar(neighbour_error_bound);
        let is_on_seam = (0..3).any(|opposite| {
            let edge = self.edge(ends(opposite), &seam_error_bound);
            edge.area.abs() <= SEAM_ERROR_FACTOR * edge.error_bound
        });
        let seam_error = normal.abs().dot(&seam_error_bound) + error_of(base);
        Some(TriangleHit {
            t: t.clamp(enter, leave) + 0.0,
            primitive,
            barycentric: barycentric(&edges),
            normal,
            seam_tolerance: is_on_seam.then_some(SEAM_ERROR_FACTOR * seam_error / det.abs()),
        })
    }

    /// Returns the side of an edge on which the segment's line passes.
    fn edge(&self, [from, to]: [Point3<f64>; 2], start_error_bound: &Vector3<f64>) -> EdgeFunction {
        let segment_direction = self.local.segment.direction();
        let direction = to - from;
        let moment = precise_cross(&from.coords, &to.coords)
            + direction.cross(&self.local.segment.start.coords);
        let shift_error = segment_direction
            .abs()
            .dot(&cross_magnitudes(&direction, start_error_bound));
        let turn_error = moment
            .abs()
            .dot(&(start_error_bound + self.local.end_error_bound));
        EdgeFunction {
            area: segment_direction.dot(&moment),
            error_bound: shift_error + turn_error,
        }
    }
}
