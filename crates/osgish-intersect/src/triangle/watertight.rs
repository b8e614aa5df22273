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

use super::{Crossing, LocalSegment, SEAM_SLACKS};

/// The view along a segment: x and y are across it, and z is the depth.
pub(crate) struct TriangleTest<'a> {
    local: &'a LocalSegment,
    span: Vector3<f64>,
    /// The axes that become x, y and z. The last is the one that the segment runs most along.
    axes: [usize; 3],
    /// The rest is in that order too.
    start: [f64; 3],
    /// How x and y grow along the last axis.
    slope: [f64; 2],
    slack: [f64; 2],
}

/// One coordinate of each of a triangle's corners.
type Coordinates = [f64; 3];

impl<'a> TriangleTest<'a> {
    #[inline]
    pub(crate) fn new(local: &'a LocalSegment) -> Self {
        let span = local.segment.span();
        let axes @ [x, y, z] = [[1, 2, 0], [2, 0, 1], [0, 1, 2]][span.iamax()];
        let slope = [span[x] / span[z], span[y] / span[z]];
        let (start, slack) = (local.segment.start, local.start_slack);
        let along = slope.map(|slope| slope.abs() * slack[z]);
        Self {
            local,
            span,
            axes,
            start: [start[x], start[y], start[z]],
            slope,
            slack: [slack[x] + along[0], slack[y] + along[1]],
        }
    }

    #[inline(always)]
    pub(crate) fn cross(&self, corners: &[Point3<f64>; 3], primitive: u32) -> Option<Crossing> {
        let from_start = |axis: usize| each(|i| corners[i][self.axes[axis]] - self.start[axis]);
        let depths = from_start(2);
        // The triangle's box settles most cases. It is needed as well, because the slack of a
        // sliver's edges reaches far past its tip.
        let across = |axis: usize| {
            let offsets = from_start(axis);
            let seen = each(|i| offsets[i] - self.slope[axis] * depths[i]);
            let slack = self.slack[axis];
            let is_all_above = (seen[0] > slack) & (seen[1] > slack) & (seen[2] > slack);
            let is_all_below = (seen[0] < -slack) & (seen[1] < -slack) & (seen[2] < -slack);
            (!(is_all_above | is_all_below)).then_some(seen)
        };
        let (x, y) = (across(0)?, across(1)?);

        let edges = each(|i| self.edge(&x, &y, (i + 1) % 3, (i + 2) % 3));
        let is_left_of_one = edges.iter().any(|edge| edge.area > edge.slack);
        let is_right_of_one = edges.iter().any(|edge| edge.area < -edge.slack);
        if is_left_of_one && is_right_of_one {
            return None;
        }
        self.locate(corners, &edges, primitive)
    }

    #[inline(always)]
    fn edge(&self, x: &Coordinates, y: &Coordinates, from: usize, to: usize) -> Edge {
        Edge {
            // Fusing a multiply here would break the symmetry between the edge's two sides.
            area: x[from] * y[to] - y[from] * x[to],
            slack: self.slack[0] * (y[to] - y[from]).abs()
                + self.slack[1] * (x[to] - x[from]).abs(),
        }
    }

    /// Finds where the segment's line meets the triangle, if that is between the ends.
    fn locate(
        &self,
        corners: &[Point3<f64>; 3],
        edges: &[Edge; 3],
        primitive: u32,
    ) -> Option<Crossing> {
        // A grazing segment's ratio is vague. Held to the triangle's box, it is one that a tree
        // will always come to, so the answer does not depend on the order of the search.
        let margin = self.local.start_slack * SEAM_SLACKS;
        let [enter, leave] = self
            .local
            .segment
            .clip(&BoundingBox::around(*corners)?, margin)?;

        let [a, b, c] = corners;
        // A plain product would put the plane of a sliver far more than a slack from its neighbours'.
        let normal = precise_cross(&(b - a), &(c - a));
        let rise = normal.dot(&self.span);
        let start_slack = normal.abs().dot(&self.local.start_slack);
        let end_slack = normal.abs().dot(&self.local.end_slack);
        // Otherwise the segment is parallel to the triangle, as far as its digits can tell.
        let is_through_plane = rise.abs() > start_slack + end_slack;

        let ratio = normal.dot(&(a - self.local.segment.start)) / rise;
        let ratio_slack = start_slack / rise.abs();
        let is_between_ends = -ratio_slack <= ratio && ratio <= 1.0 + end_slack / rise.abs();

        (is_through_plane && is_between_ends).then(|| {
            let is_on_seam = edges
                .iter()
                .any(|edge| edge.area.abs() <= SEAM_SLACKS * edge.slack);
            Crossing {
                ratio: ratio.clamp(enter, leave) + 0.0,
                primitive,
                weights: weights(edges),
                normal,
                seam_width: is_on_seam.then_some(SEAM_SLACKS * ratio_slack),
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
pub(super) struct Edge {
    /// Twice the signed area between the edge and the segment.
    pub(super) area: f64,
    /// What rounding can make of an area of zero.
    pub(super) slack: f64,
}

pub(super) fn weights(edges: &[Edge; 3]) -> [f64; 3] {
    let side = (edges[0].area + edges[1].area + edges[2].area).signum();
    let areas = edges.each_ref().map(|edge| (edge.area * side).max(0.0));
    let total: f64 = areas.iter().sum();
    if total > 0.0 {
        areas.map(|area| area / total)
    } else {
        [1.0 / 3.0; 3]
    }
}
