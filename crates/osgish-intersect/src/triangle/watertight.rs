//! The test that says whether a segment meets a triangle.
//!
//! It looks along the segment, so that the question becomes whether a flat triangle covers the
//! origin (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013). Two triangles get
//! exactly opposite values at the edge that they share, so nothing passes between them.
//!
//! That alone would still leak between instances, each of which rounds the segment in its own way,
//! and would lose hits on an outer edge or at an end. So whatever lies within the rounding error
//! of a triangle, its *slack*, touches it.

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::precise_cross;

use super::{LocalSegment, SEAM_ERROR_FACTOR, TriangleHit};

/// The view along a segment: x and y are across it, and z is the depth.
pub(crate) struct WatertightRay<'a> {
    local: &'a LocalSegment,
    direction: Vector3<f64>,
    /// The axes that become x, y and z. The last is the one that the segment runs most along.
    axes: [usize; 3],
    /// The rest is in that order too.
    start: [f64; 3],
    /// How x and y grow along the last axis.
    slope: [f64; 2],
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
        let (start, error_bound) = (local.segment.start, local.start_error_bound);
        let along = slope.map(|slope| slope.abs() * error_bound[z]);
        Self {
            local,
            direction,
            axes,
            start: [start[x], start[y], start[z]],
            slope,
            error_bound: [error_bound[x] + along[0], error_bound[y] + along[1]],
        }
    }

    #[inline(always)]
    pub(crate) fn intersect(
        &self,
        corners: &[Point3<f64>; 3],
        primitive: u32,
    ) -> Option<TriangleHit> {
        let from_start = |axis: usize| each(|i| corners[i][self.axes[axis]] - self.start[axis]);
        let depths = from_start(2);
        // The triangle's box settles most cases. It is needed as well, because the slack of a
        // sliver's edges reaches far past its tip.
        let across = |axis: usize| {
            let offsets = from_start(axis);
            let seen = each(|i| offsets[i] - self.slope[axis] * depths[i]);
            let error_bound = self.error_bound[axis];
            let is_all_above =
                (seen[0] > error_bound) & (seen[1] > error_bound) & (seen[2] > error_bound);
            let is_all_below =
                (seen[0] < -error_bound) & (seen[1] < -error_bound) & (seen[2] < -error_bound);
            (!(is_all_above | is_all_below)).then_some(seen)
        };
        let (x, y) = (across(0)?, across(1)?);

        let edges = each(|i| self.edge(&x, &y, (i + 1) % 3, (i + 2) % 3));
        let is_left_of_one = edges.iter().any(|edge| edge.area > edge.error_bound);
        let is_right_of_one = edges.iter().any(|edge| edge.area < -edge.error_bound);
        if is_left_of_one && is_right_of_one {
            return None;
        }
        self.locate(corners, &edges, primitive)
    }

    #[inline(always)]
    fn edge(&self, x: &Coordinates, y: &Coordinates, from: usize, to: usize) -> EdgeFunction {
        EdgeFunction {
            // Fusing a multiply here would break the symmetry between the edge's two sides.
            area: x[from] * y[to] - y[from] * x[to],
            error_bound: self.error_bound[0] * (y[to] - y[from]).abs()
                + self.error_bound[1] * (x[to] - x[from]).abs(),
        }
    }

    /// Finds where the segment's line meets the triangle, if that is between the ends.
    fn locate(
        &self,
        corners: &[Point3<f64>; 3],
        edges: &[EdgeFunction; 3],
        primitive: u32,
    ) -> Option<TriangleHit> {
        // A grazing segment's ratio is vague. Held to the triangle's box, it is one that a tree
        // will always come to, so the answer does not depend on the order of the search.
        let margin = self.local.start_error_bound * SEAM_ERROR_FACTOR;
        let [enter, leave] = self
            .local
            .segment
            .clip_to_aabb(&BoundingBox::around(*corners)?, margin)?;

        let [a, b, c] = corners;
        // A plain product would put the plane of a sliver far more than a slack from its neighbours'.
        let normal = precise_cross(&(b - a), &(c - a));
        let det = normal.dot(&self.direction);
        let start_error_bound = normal.abs().dot(&self.local.start_error_bound);
        let end_error_bound = normal.abs().dot(&self.local.end_error_bound);
        // Otherwise the segment is parallel to the triangle, as far as its digits can tell.
        let is_through_plane = det.abs() > start_error_bound + end_error_bound;

        let t = normal.dot(&(a - self.local.segment.start)) / det;
        let t_error_bound = start_error_bound / det.abs();
        let is_between_ends = -t_error_bound <= t && t <= 1.0 + end_error_bound / det.abs();

        (is_through_plane && is_between_ends).then(|| {
            let is_on_seam = edges
                .iter()
                .any(|edge| edge.area.abs() <= SEAM_ERROR_FACTOR * edge.error_bound);
            TriangleHit {
                t: t.clamp(enter, leave) + 0.0,
                primitive,
                barycentric: barycentric(edges),
                normal,
                seam_tolerance: is_on_seam.then_some(SEAM_ERROR_FACTOR * t_error_bound),
            }
        })
    }
}

/// For each of the three corners, or the edges opposite them.
#[inline(always)]
fn each<T>(of: impl Fn(usize) -> T) -> [T; 3] {
    [of(0), of(1), of(2)]
}

/// An edge as seen along the segment.
pub(super) struct EdgeFunction {
    /// Twice the signed area between the edge and the segment.
    pub(super) area: f64,
    /// What rounding can make of an area of zero.
    pub(super) error_bound: f64,
}

pub(super) fn barycentric(edges: &[EdgeFunction; 3]) -> [f64; 3] {
    let side = (edges[0].area + edges[1].area + edges[2].area).signum();
    let areas = edges.each_ref().map(|edge| (edge.area * side).max(0.0));
    let total: f64 = areas.iter().sum();
    if total > 0.0 {
        areas.map(|area| area / total)
    } else {
        [1.0 / 3.0; 3]
    }
}
