//! The test that decides whether a segment meets a triangle.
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
use osgish_core::internal::ToLocal;

use crate::LineSegment;

/// The rounding error of a local coordinate, for each unit of the numbers that went into it.
const SLACK: f64 = 8.0 * f64::EPSILON;

/// A crossing within this many slacks of an edge may be claimed by a neighbour too.
const SEAM_SLACKS: f64 = 4.0;

/// A segment in a geometry's frame, and how far off each of its ends may be along each axis.
#[derive(Debug)]
pub(crate) struct LocalSegment {
    pub(super) segment: LineSegment,
    start_slack: Vector3<f64>,
    end_slack: Vector3<f64>,
}

impl LocalSegment {
    #[inline]
    pub(crate) fn new(world: &LineSegment, to_local: &ToLocal, mesh_box: &BoundingBox) -> Self {
        let (stretch, shift) = (to_local.linear.abs(), to_local.world_origin.coords.abs());
        let mesh_reach = mesh_box.reach().max();
        let slack = |end: Point3<f64>| {
            (stretch * (end.coords.abs() + shift)).add_scalar(mesh_reach) * SLACK
        };
        Self {
            segment: LineSegment::new(to_local.point(world.start), to_local.point(world.end)),
            start_slack: slack(world.start),
            end_slack: slack(world.end),
        }
    }

    /// How near the segment must pass to a triangle's box for the test to be needed.
    #[inline]
    pub(super) fn margin(&self) -> Vector3<f64> {
        self.start_slack * (2.0 * SEAM_SLACKS)
    }
}

/// Where a segment meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Crossing {
    pub(crate) ratio: f64,
    pub(crate) primitive: u32,
    pub(crate) weights: [f64; 3],
    /// Not of unit length.
    pub(crate) normal: Vector3<f64>,
    /// If it lies on an edge or a corner: how far off in ratio a neighbour may find the same point.
    pub(super) seam_width: Option<f64>,
}

/// The view along a segment: x and y are across it, and z is the ratio.
pub(super) struct TriangleTest<'a> {
    local: &'a LocalSegment,
    span: Vector3<f64>,
    /// The axes that become x, y and z. The last is the one that the segment runs most along.
    axes: [usize; 3],
    /// How x, y and the ratio grow along that axis.
    slope: Vector3<f64>,
    slack: Vector3<f64>,
}

impl<'a> TriangleTest<'a> {
    #[inline]
    pub(super) fn new(local: &'a LocalSegment) -> Self {
        let span = local.segment.span();
        let main = span.iamax();
        let axes @ [x, y, z] = [(main + 1) % 3, (main + 2) % 3, main];
        let slope = Vector3::new(span[x], span[y], 1.0) / span[z];
        let slack = local.start_slack;
        let slack = Vector3::new(slack[x], slack[y], 0.0) + slope.abs() * slack[z];
        Self {
            local,
            span,
            axes,
            slope,
            slack,
        }
    }

    #[inline(always)]
    pub(super) fn cross(&self, corners: &[Point3<f64>; 3], primitive: u32) -> Option<Crossing> {
        let seen @ [a, b, c] = [
            self.see(&corners[0]),
            self.see(&corners[1]),
            self.see(&corners[2]),
        ];
        let edges = [self.edge(&b, &c), self.edge(&c, &a), self.edge(&a, &b)];
        let is_left_of_one = edges
            .iter()
            .fold(false, |so, edge| so | (edge.area > edge.slack));
        let is_right_of_one = edges
            .iter()
            .fold(false, |so, edge| so | (edge.area < -edge.slack));
        if is_left_of_one & is_right_of_one {
            return None;
        }
        self.locate(corners, &seen, &edges, primitive)
    }

    #[inline(always)]
    fn see(&self, corner: &Point3<f64>) -> Vector3<f64> {
        let [x, y, z] = self.axes;
        let start = &self.local.segment.start;
        let depth = corner[z] - start[z];
        Vector3::new(
            corner[x] - start[x] - self.slope.x * depth,
            corner[y] - start[y] - self.slope.y * depth,
            self.slope.z * depth,
        )
    }

    #[inline(always)]
    fn edge(&self, from: &Vector3<f64>, to: &Vector3<f64>) -> Edge {
        Edge {
            // Fusing a multiply here would break the symmetry between the edge's two sides.
            area: from.x * to.y - from.y * to.x,
            slack: self.slack.x * (to.y - from.y).abs() + self.slack.y * (to.x - from.x).abs(),
        }
    }

    /// Finds where along the segment its line meets the triangle, if that is between the ends.
    fn locate(
        &self,
        [a, b, c]: &[Point3<f64>; 3],
        seen: &[Vector3<f64>; 3],
        edges: &[Edge; 3],
        primitive: u32,
    ) -> Option<Crossing> {
        // The slack of a sliver's edges reaches far past its tip, but not that of its box.
        let low = seen[0].inf(&seen[1]).inf(&seen[2]) - self.slack;
        let high = seen[0].sup(&seen[1]).sup(&seen[2]) + self.slack;
        let is_near = low.x <= 0.0 && low.y <= 0.0 && low.z <= 1.0 && high.min() >= 0.0;

        let normal = cross(&(b - a), &(c - a));
        let rise = normal.dot(&self.span);
        let start_slack = normal.abs().dot(&self.local.start_slack);
        let end_slack = normal.abs().dot(&self.local.end_slack);
        // Otherwise the segment is parallel to the triangle, as far as its digits can tell.
        let is_through_plane = rise.abs() > start_slack + end_slack;

        let ratio = normal.dot(&(a - self.local.segment.start)) / rise;
        let ratio_slack = start_slack / rise.abs();
        let is_between_ends = -ratio_slack <= ratio && ratio <= 1.0 + end_slack / rise.abs();

        (is_near && is_through_plane && is_between_ends).then(|| {
            let is_on_seam = edges
                .iter()
                .any(|edge| edge.area.abs() <= SEAM_SLACKS * edge.slack);
            Crossing {
                // A grazing segment's ratio is vague, but cannot lie outside the triangle's own.
                ratio: ratio.max(low.z).min(high.z).clamp(0.0, 1.0) + 0.0,
                primitive,
                weights: weights(edges),
                normal,
                seam_width: is_on_seam.then_some(SEAM_SLACKS * ratio_slack),
            }
        })
    }
}

/// An edge as seen along the segment.
struct Edge {
    /// Twice the signed area between the edge and the segment.
    area: f64,
    /// What rounding can make of an area of zero.
    slack: f64,
}

/// A cross product that keeps its digits for the nearly parallel edges of a sliver, whose plane
/// would otherwise be far more than a slack from its neighbours'.
#[inline]
fn cross(u: &Vector3<f64>, v: &Vector3<f64>) -> Vector3<f64> {
    let plain = u.cross(v);
    if SEAM_SLACKS * plain.amax() >= u.amax() * v.amax() {
        return plain;
    }
    // Kahan's difference of products. The fused operation gives the same bits on every processor.
    let minor = |i: usize, j: usize| {
        let product = u[j] * v[i];
        u[i].mul_add(v[j], -product) - u[j].mul_add(v[i], -product)
    };
    Vector3::new(minor(1, 2), minor(2, 0), minor(0, 1))
}

fn weights(edges: &[Edge; 3]) -> [f64; 3] {
    let side = (edges[0].area + edges[1].area + edges[2].area).signum();
    let areas = edges.each_ref().map(|edge| (edge.area * side).max(0.0));
    let total: f64 = areas.iter().sum();
    if total > 0.0 {
        areas.map(|area| area / total)
    } else {
        [1.0 / 3.0; 3]
    }
}
