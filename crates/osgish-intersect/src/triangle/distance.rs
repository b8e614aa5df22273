//! Closest points between a triangle and a segment or a point.

use std::hint::select_unpredictable;

use nalgebra::{Point3, Vector3};

use crate::segment::LineSegment;
use crate::simd::{fast_max, fast_min};

/// The closest pair of points between a triangle and a segment or a point.
#[derive(Debug)]
pub struct ClosestPoints {
    /// The closest point of the triangle.
    pub on_triangle: Point3<f64>,
    /// The vector from `on_triangle` to the closest point of the segment, or to the query point.
    pub to_segment: Vector3<f64>,
}

impl ClosestPoints {
    /// Returns the closest points of a triangle and a segment. The segment may have zero length.
    #[inline]
    pub fn triangle_segment(corners: &[Point3<f64>; 3], segment: &LineSegment) -> Self {
        let direction = segment.direction();
        if direction == Vector3::zeros() {
            return Self::triangle_point(corners, segment.start);
        }

        // Work relative to the segment's start, to keep precision far from the world's origin.
        let [a, b, c] = corners.map(|corner| corner - segment.start);
        let normal = (b - a).cross(&(c - a));

        // Find the point of the segment that is closest to the triangle's plane. If that point
        // projects into the triangle, the projection is the triangle's closest point. Otherwise,
        // search the edges.
        let start_height = -normal.dot(&a);
        let height_change = normal.dot(&direction);
        let t = clamped_ratio(-start_height, height_change);
        let nearest_to_plane = direction * t;
        let offsets = [
            a - nearest_to_plane,
            b - nearest_to_plane,
            c - nearest_to_plane,
        ];
        let (on_triangle, to_segment) = if origin_projects_inside(offsets, normal) {
            let crosses_plane = 0.0 < t && t < 1.0;
            let height = if crosses_plane {
                0.0
            } else {
                start_height + height_change * t
            };
            let to_segment = normal * (height / normal.norm_squared());
            (nearest_to_plane - to_segment, to_segment)
        } else {
            let edges = [
                closest_on_edge_to_segment(a, b, direction),
                closest_on_edge_to_segment(b, c, direction),
                closest_on_edge_to_segment(c, a, direction),
            ];
            edges[index_of_shortest(edges.map(|(_, to_segment)| to_segment))]
        };
        Self {
            on_triangle: segment.start + on_triangle,
            to_segment,
        }
    }

    /// Returns the closest point of a triangle to `point`.
    #[inline(always)]
    pub(crate) fn triangle_point([a, b, c]: &[Point3<f64>; 3], point: Point3<f64>) -> Self {
        let a = a - point;
        let b = b - point;
        let c = c - point;
        let normal = (b - a).cross(&(c - a));
        let nearest = if origin_projects_inside([a, b, c], normal) {
            normal * (normal.dot(&a) / normal.norm_squared())
        } else {
            let edges = [
                closest_on_edge(a, b - a),
                closest_on_edge(b, c - b),
                closest_on_edge(c, a - c),
            ];
            edges[index_of_shortest(edges)]
        };
        Self {
            on_triangle: point + nearest,
            to_segment: -nearest,
        }
    }
}

/// Returns whether the origin, projected along the normal, lies strictly inside the triangle.
#[inline(always)]
fn origin_projects_inside([a, b, c]: [Vector3<f64>; 3], normal: Vector3<f64>) -> bool {
    let is_inside =
        |from: Vector3<f64>, to: Vector3<f64>| from.cross(&(to - from)).dot(&normal) > 0.0;
    is_inside(a, b) & is_inside(b, c) & is_inside(c, a)
}

/// Returns the index of the shortest of three vectors.
#[inline(always)]
fn index_of_shortest([a, b, c]: [Vector3<f64>; 3]) -> usize {
    let a = a.norm_squared();
    let b = b.norm_squared();
    let c = c.norm_squared();
    select_unpredictable(c < fast_min(a, b), 2, usize::from(b < a))
}

/// Returns the point on an edge that is closest to the origin. The edge starts at `from` and ends
/// at `from + edge`.
#[inline(always)]
fn closest_on_edge(from: Vector3<f64>, edge: Vector3<f64>) -> Vector3<f64> {
    from + edge * clamped_ratio(-edge.dot(&from), edge.norm_squared())
}

/// Returns the point on an edge that is closest to a segment, and the vector from that point to the
/// segment. The segment runs from the origin to `direction`.
#[inline]
pub(super) fn closest_on_edge_to_segment(
    from: Vector3<f64>,
    to: Vector3<f64>,
    direction: Vector3<f64>,
) -> (Vector3<f64>, Vector3<f64>) {
    // Start at the point of the segment that is closest to the infinite line through the edge.
    // Project that point onto the edge, and project the result back onto the segment, clamping to
    // the endpoints each time.
    let edge = to - from;
    let common_normal = direction.cross(&edge);
    let initial = direction
        * clamped_ratio(
            from.cross(&edge).dot(&common_normal),
            common_normal.norm_squared(),
        );
    let nearest = initial + closest_on_edge(from - initial, edge);
    let on_segment = direction * clamped_ratio(direction.dot(&nearest), direction.norm_squared());
    (nearest, on_segment - nearest)
}

/// Returns the quotient clamped to the range 0 to 1, or 0 if the quotient is NaN.
#[inline]
pub(crate) fn clamped_ratio(numerator: f64, denominator: f64) -> f64 {
    fast_min(fast_max(numerator / denominator, 0.0), 1.0)
}
