//! The shortest way from a triangle to a segment, which may be a point.

use nalgebra::{Point3, Vector3};

use crate::LineSegment;

pub(super) struct Gap {
    pub(super) on_triangle: Point3<f64>,
    pub(super) to_axis: Vector3<f64>,
}

impl Gap {
    #[inline]
    pub(super) fn between(corners: &[Point3<f64>; 3], axis: &LineSegment) -> Self {
        // From the axis's start, so that no digits go on being far from the origin.
        let ([a, b, c], span) = (corners.map(|corner| corner - axis.start), axis.span());
        let normal = (b - a).cross(&(c - a));

        // If the axis is over the triangle where it comes nearest to the plane, that is the answer.
        let (start_height, rise) = (-normal.dot(&a), normal.dot(&span));
        let along = share(-start_height, rise);
        let lowest = span * along;
        let is_inside = |from: Vector3<f64>, to: Vector3<f64>| {
            (to - from).cross(&(lowest - from)).dot(&normal) > 0.0
        };
        let (on_triangle, to_axis) = if is_inside(a, b) & is_inside(b, c) & is_inside(c, a) {
            let is_through = 0.0 < along && along < 1.0;
            let height = if is_through {
                0.0
            } else {
                start_height + rise * along
            };
            let to_axis = normal * (height / normal.norm_squared());
            (lowest - to_axis, to_axis)
        } else {
            let length = |gap: &(_, Vector3<f64>)| gap.1.norm_squared();
            let shorter = |one, other| {
                if length(&other) < length(&one) {
                    other
                } else {
                    one
                }
            };
            let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to)| from_edge(from, to, span));
            shorter(shorter(ab, bc), ca)
        };
        Self {
            on_triangle: axis.start + on_triangle,
            to_axis,
        }
    }
}

/// The point of an edge that is nearest to the segment from the origin to `span`, and the way there.
#[inline]
fn from_edge(
    from: Vector3<f64>,
    to: Vector3<f64>,
    span: Vector3<f64>,
) -> (Vector3<f64>, Vector3<f64>) {
    let edge = to - from;
    let on_edge =
        |point: Vector3<f64>| from + edge * share(edge.dot(&(point - from)), edge.norm_squared());
    if span == Vector3::zeros() {
        let nearest = on_edge(span);
        return (nearest, -nearest);
    }
    // Start where the lines are nearest; then each in turn moves to suit the other's ends.
    let across = span.cross(&edge);
    let first = span * share(from.cross(&edge).dot(&across), across.norm_squared());
    let nearest = on_edge(first);
    let on_axis = span * share(span.dot(&nearest), span.norm_squared());
    (nearest, on_axis - nearest)
}

/// A quotient held to 0…1, and 0 for 0/0.
#[inline]
pub(super) fn share(part: f64, whole: f64) -> f64 {
    let quotient = part / whole;
    if quotient > 0.0 {
        quotient.min(1.0)
    } else {
        0.0
    }
}
