//! Segment/triangle test with Plücker coordinates, for triangles that are out of scale with the
//! rest of their mesh. Such triangles are *outliers*, and the rest are *inliers*.
//!
//! The [watertight test](super::watertight) subtracts the segment's start from each corner, so its
//! error bound grows with the largest coordinate. This test uses each edge's Plücker coordinates
//! instead, and bounds the error of every term separately. The error bound then depends on where
//! the segment hits the triangle, and not on how far the triangle extends.

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::{cross_magnitudes, median, precise_cross, precise_normal};

use super::watertight::{EdgeFunction, barycentric};
use super::{LocalSegment, RELATIVE_ERROR, SEAM_ERROR_FACTOR, TriangleHit};
use crate::segment::SlabRay;

/// The largest ratio of a mesh's magnitude to the magnitude of one triangle or segment. The
/// *magnitude* of an object is its largest absolute coordinate. Above this ratio, the mesh's error
/// bound is too coarse for the triangle or segment, so the Plücker test is used.
pub(crate) const MAX_MESH_MAGNITUDE_RATIO: f64 = (1 << 20) as f64;

/// The limit on the ratio of the error bound at a segment's end to the error bound at its start.
///
/// AABB tests are widened by a margin that covers both errors. A very distant end has a huge error,
/// which would inflate that margin. The end's contribution to the margin is therefore capped. This
/// is safe, because any AABB near such an end has large coordinates too, and is padded in
/// proportion to them.
const MAX_END_ERROR_RATIO: f64 = 1024.0;

/// A segment prepared for the Plücker test and for traversal of a mesh's outlier BVH.
pub(crate) struct PluckerRay<'a> {
    /// The segment in the mesh's local space. Its error bounds cover only the rounding of its own
    /// endpoints, and are not widened for the magnitude of the mesh's coordinates.
    local: &'a LocalSegment,
    pub(crate) slab_ray: SlabRay,
    /// The largest absolute coordinate of the mesh's inliers.
    inlier_magnitude: f64,
}

/// Returns a triangle's AABB, with each face moved outward to cover that face's rounding error.
pub(crate) fn padded_triangle_aabb(corners: [Point3<f64>; 3]) -> BoundingBox {
    let BoundingBox { min, max } =
        BoundingBox::around(corners).expect("a triangle has three corners");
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

    /// Returns the segment's hit on either side of a triangle, in local space.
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

        // The segment's line must pass on the same side of all three edges.
        let edge_ends = |opposite: usize| [1, 2].map(|step| corners[(opposite + step) % 3]);
        let edges = [0, 1, 2].map(|opposite| self.edge(edge_ends(opposite), start_error_bound));
        // An overflow can give NaN, which fails both comparisons.
        let is_inside = edges.iter().all(|edge| edge.area <= edge.error_bound)
            || edges.iter().all(|edge| edge.area >= -edge.error_bound);
        if !is_inside {
            return None;
        }
        let [t_enter, t_exit] = self
            .slab_ray
            .clip_to_aabb(&padded_triangle_aabb(*corners))?;

        // Intersect the plane, measuring from the corner that gives the smallest rounding error.
        let normal = precise_normal(corners);
        let error_of =
            |corner: &Point3<f64>| RELATIVE_ERROR * normal.abs().dot(&corner.coords.abs());
        let base_corner = corners
            .iter()
            .min_by(|a, b| error_of(a).total_cmp(&error_of(b)))?;
        let start_error = normal.abs().dot(start_error_bound) + error_of(base_corner);
        let end_error = normal.abs().dot(end_error_bound) + error_of(base_corner);
        let det = normal.dot(&segment.direction());
        let t = normal.dot(&(base_corner - segment.start)) / det;
        let is_hit = det.abs() > start_error + end_error
            && t >= -start_error / det.abs()
            && t <= 1.0 + end_error / det.abs();
        if !is_hit {
            return None;
        }

        // Find whether the hit is on a seam: a narrow band along an edge, where a neighbouring
        // triangle may report the same hit. That neighbour may be an inlier, so use the inliers'
        // wider error bound.
        let own_magnitude = median(Vector3::from(corners.map(|corner| corner.coords.amax())));
        let neighbor_error_bound = RELATIVE_ERROR
            * self
                .inlier_magnitude
                .min(MAX_MESH_MAGNITUDE_RATIO * own_magnitude);
        let seam_error_bound = start_error_bound.add_scalar(neighbor_error_bound);
        let is_on_seam = (0..3).any(|opposite| {
            let edge = self.edge(edge_ends(opposite), &seam_error_bound);
            edge.area.abs() <= SEAM_ERROR_FACTOR * edge.error_bound
        });
        let seam_error = normal.abs().dot(&seam_error_bound) + error_of(base_corner);
        Some(TriangleHit {
            // Adding zero turns -0.0 into 0.0.
            t: t.clamp(t_enter, t_exit) + 0.0,
            primitive,
            barycentric: barycentric(&edges),
            normal,
            seam_tolerance: is_on_seam.then_some(SEAM_ERROR_FACTOR * seam_error / det.abs()),
        })
    }

    /// Returns the Plücker product of an edge and the segment's line. Its sign shows on which side
    /// of the edge the line passes.
    fn edge(&self, [from, to]: [Point3<f64>; 2], start_error_bound: &Vector3<f64>) -> EdgeFunction {
        let segment_direction = self.local.segment.direction();
        let direction = to - from;
        let moment = precise_cross(&from.coords, &to.coords)
            + direction.cross(&self.local.segment.start.coords);
        let position_error = segment_direction
            .abs()
            .dot(&cross_magnitudes(&direction, start_error_bound));
        let direction_error = moment
            .abs()
            .dot(&(start_error_bound + self.local.end_error_bound));
        EdgeFunction {
            area: segment_direction.dot(&moment),
            error_bound: position_error + direction_error,
        }
    }
}
