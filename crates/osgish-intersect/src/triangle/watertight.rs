//! Watertight segment/triangle test (Woop, Benthin and Wald, "Watertight Ray/Triangle
//! Intersection", 2013).
//!
//! The triangle is projected along the segment, which reduces the problem to whether a 2D triangle
//! covers the origin. Each edge has an *edge function*, whose sign gives the side on which the
//! origin lies. Two triangles compute exactly opposite values for a shared edge, so no segment
//! passes between them.
//!
//! The paper compares edge functions with zero. This code compares them with an error bound, so a
//! segment that passes within rounding error of a triangle hits it. Exact comparisons would let a
//! segment slip between two adjacent instances, because the segment is rounded differently when it
//! is transformed to each instance's local space. Exact comparisons would also lose hits on a
//! mesh's boundary and at the segment's endpoints.

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::precise_cross;

use super::{LocalSegment, SEAM_ERROR_FACTOR, TriangleHit};

/// The distance by which a grazing hit may lie beyond an edge, as a fraction of the triangle's
/// size. It is far above the error of an ordinary hit, and far below the padding of any `f32` box.
const RELATIVE_PRISM_PADDING: f64 = 1e-8;

/// A segment prepared for the watertight test, as a shear that maps its direction to the z axis.
pub(crate) struct WatertightRay<'a> {
    local: &'a LocalSegment,
    direction: Vector3<f64>,
    /// The local axes that become x, y and z. The last is the direction's dominant axis.
    axes: [usize; 3],
    /// The segment's start, in the order of `axes`.
    start: [f64; 3],
    /// The segment's change in x and in y per unit of z.
    slope: [f64; 2],
    /// The error bounds of a projected point's x and y.
    error_bound: [f64; 2],
}

/// One coordinate of each of a triangle's corners.
type Coordinates = [f64; 3];

impl<'a> WatertightRay<'a> {
    #[inline]
    pub(crate) fn new(local: &'a LocalSegment) -> Self {
        let direction = local.segment.direction();
        let axes @ [x, y, z] = [[1, 2, 0], [2, 0, 1], [0, 1, 2]][direction.iamax()];
        let slope = [direction[x] / direction[z], direction[y] / direction[z]];
        let start = local.segment.start;
        let error_bound = local.start_error_bound;
        let depth_error = slope.map(|slope| slope.abs() * error_bound[z]);
        Self {
            local,
            direction,
            axes,
            start: [start[x], start[y], start[z]],
            slope,
            error_bound: [
                error_bound[x] + depth_error[0],
                error_bound[y] + depth_error[1],
            ],
        }
    }

    /// Returns the segment's hit on a triangle, in local space. Both front and back faces can be
    /// hit.
    #[inline(always)]
    pub(crate) fn intersect(
        &self,
        corners: &[Point3<f64>; 3],
        primitive: u32,
    ) -> Option<TriangleHit> {
        let from_start =
            |axis: usize| per_corner(|corner| corners[corner][self.axes[axis]] - self.start[axis]);
        let depths = from_start(2);

        // Project the corners, and reject the triangle if its 2D AABB misses the origin. This is
        // not just a shortcut: the edge test alone would accept points far beyond the tip of a
        // sliver.
        let project = |axis: usize| {
            let offsets = from_start(axis);
            let projected =
                per_corner(|corner| offsets[corner] - self.slope[axis] * depths[corner]);
            let error_bound = self.error_bound[axis];
            let is_all_above = (projected[0] > error_bound)
                & (projected[1] > error_bound)
                & (projected[2] > error_bound);
            let is_all_below = (projected[0] < -error_bound)
                & (projected[1] < -error_bound)
                & (projected[2] < -error_bound);
            (!(is_all_above | is_all_below)).then_some(projected)
        };
        let x = project(0)?;
        let y = project(1)?;

        // The segment misses if it is certainly left of one edge and certainly right of another.
        let edges = per_corner(|corner| self.edge(&x, &y, (corner + 1) % 3, (corner + 2) % 3));
        let is_left_of_one = edges.iter().any(|edge| edge.area > edge.error_bound);
        let is_right_of_one = edges.iter().any(|edge| edge.area < -edge.error_bound);
        if is_left_of_one && is_right_of_one {
            return None;
        }
        self.intersect_plane(corners, &edges, primitive)
    }

    #[inline(always)]
    fn edge(&self, x: &Coordinates, y: &Coordinates, from: usize, to: usize) -> EdgeFunction {
        EdgeFunction {
            // Do not use a fused multiply-add: reversing the edge must negate this value exactly.
            area: x[from] * y[to] - y[from] * x[to],
            error_bound: self.error_bound[0] * (y[to] - y[from]).abs()
                + self.error_bound[1] * (x[to] - x[from]).abs(),
        }
    }

    /// Intersects the segment with the plane of a triangle that has passed the edge test. Returns
    /// `None` if the segment is parallel to the plane or does not reach it.
    fn intersect_plane(
        &self,
        corners: &[Point3<f64>; 3],
        edges: &[EdgeFunction; 3],
        primitive: u32,
    ) -> Option<TriangleHit> {
        let [a, b, c] = corners;
        // With an ordinary cross product, the error in a sliver's plane would far exceed the error
        // bounds below.
        let normal = precise_cross(&(b - a), &(c - a));

        // A grazing segment's `t` is imprecise, and could put the hit far from the triangle.
        // Traversal might then cull the triangle's box even though the hit is the nearest so far,
        // and the result would depend on the traversal order. So `t` is clamped to the triangle.
        let [t_enter, t_exit] = self.clip_to_triangle(corners, &normal)?;

        let det = normal.dot(&self.direction);
        let start_error_bound = normal.abs().dot(&self.local.start_error_bound);
        let end_error_bound = normal.abs().dot(&self.local.end_error_bound);
        // A determinant within the error bounds means that the segment may be parallel to the
        // plane.
        let crosses_plane = det.abs() > start_error_bound + end_error_bound;

        let t = normal.dot(&(a - self.local.segment.start)) / det;
        let t_error_bound = start_error_bound / det.abs();
        let is_between_ends = -t_error_bound <= t && t <= 1.0 + end_error_bound / det.abs();

        (crosses_plane && is_between_ends).then(|| {
            let is_on_seam = edges
                .iter()
                .any(|edge| edge.area.abs() <= SEAM_ERROR_FACTOR * edge.error_bound);
            TriangleHit {
                // Adding zero turns -0.0 into 0.0.
                t: t.clamp(t_enter, t_exit) + 0.0,
                primitive,
                barycentric: barycentric(edges),
                normal,
                seam_tolerance: is_on_seam.then_some(SEAM_ERROR_FACTOR * t_error_bound),
            }
        })
    }

    /// Returns the range of `t` in which the segment is inside both the triangle's AABB and the
    /// prism that its edges sweep along its normal. Both are padded to cover rounding errors.
    fn clip_to_triangle(
        &self,
        corners: &[Point3<f64>; 3],
        normal: &Vector3<f64>,
    ) -> Option<[f64; 2]> {
        let aabb = BoundingBox::around(*corners)?;
        let margin = self.local.start_error_bound * SEAM_ERROR_FACTOR;
        let [mut t_enter, mut t_exit] = self.local.segment.clip_to_aabb(&aabb, margin)?;

        let padding = 4.0 * margin.sum() + RELATIVE_PRISM_PADDING * (aabb.max - aabb.min).max();
        // The vectors are scaled to about unit length, so that their products cannot overflow.
        let normal = normal / normal.amax();
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let edge = corners[to] - corners[from];
            let inward = normal.cross(&(edge / edge.amax())).normalize();
            let start_depth = inward.dot(&(self.local.segment.start - corners[from])) + padding;
            let rate = inward.dot(&self.direction);
            // `f64::max` and `f64::min` ignore a NaN, so then the edge does not clip the segment.
            if rate.is_sign_positive() {
                t_enter = t_enter.max(-start_depth / rate);
            } else {
                t_exit = t_exit.min(-start_depth / rate);
            }
        }
        (t_enter <= t_exit).then_some([t_enter, t_exit])
    }
}

/// Evaluates a function for the indices 0, 1 and 2. Each index stands for a corner, or for the edge
/// opposite that corner.
#[inline(always)]
fn per_corner<T>(value: impl Fn(usize) -> T) -> [T; 3] {
    [value(0), value(1), value(2)]
}

/// An edge function, whose sign gives the side of an edge on which the segment's line passes.
pub(super) struct EdgeFunction {
    /// Twice the signed area of the 2D triangle formed by the projected edge and the origin. The
    /// whole segment projects to the origin.
    pub(super) area: f64,
    /// The largest magnitude that rounding can give to an area that is really zero.
    pub(super) error_bound: f64,
}

/// Returns the barycentric coordinates, given the edge function of the edge opposite each corner.
///
/// An area whose sign differs from the total's counts as zero. If every area is zero, the result is
/// the centroid.
pub(super) fn barycentric(edges: &[EdgeFunction; 3]) -> [f64; 3] {
    let sign = (edges[0].area + edges[1].area + edges[2].area).signum();
    let areas = edges.each_ref().map(|edge| (edge.area * sign).max(0.0));
    let total: f64 = areas.iter().sum();
    if total > 0.0 {
        areas.map(|area| area / total)
    } else {
        [1.0 / 3.0; 3]
    }
}
