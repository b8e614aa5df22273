//! The shortest way from a triangle to a segment, which may be a point.

use std::hint::select_unpredictable;

use nalgebra::{Point3, Vector3};

use crate::segment::LineSegment;
use crate::simd::{fast_max, fast_min};

pub(crate) struct ClosestPoints {
    pub(crate) on_triangle: Point3<f64>,
    pub(crate) to_segment: Vector3<f64>,
}

impl ClosestPoints {
    #[inline]
    pub(crate) fn triangle_segment(corners: &[Point3<f64>; 3], axis: &LineSegment) -> Self {
        let span = axis.direction();
        if span == Vector3::zeros() {
            return Self::triangle_point(corners, axis.start);
        }
        // From the axis's start, so that no digits go on being far from the origin.
        let [a, b, c] = corners.map(|corner| corner - axis.start);
        let normal = (b - a).cross(&(c - a));

        // If the axis is over the triangle where it comes nearest to the plane, that is the answer.
        let (start_height, rise) = (-normal.dot(&a), normal.dot(&span));
        let along = clamped_ratio(-start_height, rise);
        let lowest = span * along;
        let (on_triangle, to_segment) = if is_over([a - lowest, b - lowest, c - lowest], normal) {
            let is_through = 0.0 < along && along < 1.0;
            let height = if is_through {
                0.0
            } else {
                start_height + rise * along
            };
            let to_segment = normal * (height / normal.norm_squared());
            (lowest - to_segment, to_segment)
        } else {
            let edges = [
                from_edge(a, b, span),
                from_edge(b, c, span),
                from_edge(c, a, span),
            ];
            edges[shortest(edges.map(|(_, to_segment)| to_segment))]
        };
        Self {
            on_triangle: axis.start + on_triangle,
            to_segment,
        }
    }

    #[inline(always)]
    pub(crate) fn triangle_point([a, b, c]: &[Point3<f64>; 3], point: Point3<f64>) -> Self {
        let (a, b, c) = (a - point, b - point, c - point);
        let normal = (b - a).cross(&(c - a));
        let nearest = if is_over([a, b, c], normal) {
            normal * (normal.dot(&a) / normal.norm_squared())
        } else {
            let edges = [on_edge(a, b - a), on_edge(b, c - b), on_edge(c, a - c)];
            edges[shortest(edges)]
        };
        Self {
            on_triangle: point + nearest,
            to_segment: -nearest,
        }
    }
}

/// Whether the origin is straight over or under a triangle.
#[inline(always)]
fn is_over([a, b, c]: [Vector3<f64>; 3], normal: Vector3<f64>) -> bool {
    let is_inside =
        |from: Vector3<f64>, to: Vector3<f64>| from.cross(&(to - from)).dot(&normal) > 0.0;
    is_inside(a, b) & is_inside(b, c) & is_inside(c, a)
}

#[inline(always)]
fn shortest([a, b, c]: [Vector3<f64>; 3]) -> usize {
    let (a, b, c) = (a.norm_squared(), b.norm_squared(), c.norm_squared());
    select_unpredictable(c < fast_min(a, b), 2, usize::from(b < a))
}

/// The point of an edge that is nearest to the origin.
#[inline(always)]
fn on_edge(from: Vector3<f64>, edge: Vector3<f64>) -> Vector3<f64> {
    from + edge * clamped_ratio(-edge.dot(&from), edge.norm_squared())
}

/// The point of an edge that is nearest to the segment from the origin to `span`, and the way there.
#[inline]
fn from_edge(
    from: Vector3<f64>,
    to: Vector3<f64>,
    span: Vector3<f64>,
) -> (Vector3<f64>, Vector3<f64>) {
    // Start where the lines are nearest; then each in turn moves to suit the other's ends.
    let (edge, across) = (to - from, span.cross(&(to - from)));
    let first = span * clamped_ratio(from.cross(&edge).dot(&across), across.norm_squared());
    let nearest = first + on_edge(from - first, edge);
    let on_axis = span * clamped_ratio(span.dot(&nearest), span.norm_squared());
    (nearest, on_axis - nearest)
}

/// A quotient held to 0…1, and 0 for 0/0.
#[inline]
pub(crate) fn clamped_ratio(part: f64, whole: f64) -> f64 {
    fast_min(fast_max(part / whole, 0.0), 1.0)
}
