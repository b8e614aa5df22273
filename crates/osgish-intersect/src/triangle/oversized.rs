//! Distances to a triangle that is vastly larger than the question, such as one with a stray corner.
//!
//! The rounding of its far corners would swamp the answer, so it is first clipped to a cube around
//! the question (Sutherland and Hodgman, "Reentrant Polygon Clipping", 1974).

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::precise_cross;
use smallvec::SmallVec;

use super::distance::ClosestPoints;
use crate::segment::LineSegment;
use crate::simd::{fast_max, fast_min};

/// A triangle is vast if its corners are farther from a question than this many times the
/// question's coordinates, plus [`MAX_SIZE_RATIO`] times its size.
const MAX_MAGNITUDE_RATIO: f64 = 1024.0;
const MAX_SIZE_RATIO: f64 = (1 << 20) as f64;

/// The rounding error of a sliver's plane grows with the square of its length. So one is vast if it
/// is this many times as long as it is wide, and as the question's size.
const MAX_SLIVER_RATIO: f64 = 4096.0;

/// The factor by which the search for the nearest point widens its cube.
const CUBE_GROWTH: f64 = 1024.0;

/// The plain formulas take fourth powers of lengths, which overflow beyond this.
const MAX_PLAIN_DISTANCE: f64 = 1e75;

/// A triangle that six planes have clipped.
type Polygon = SmallVec<[Point3<f64>; 9]>;

/// Returns the largest coordinate of a triangle.
#[inline(always)]
pub(crate) fn max_abs_coordinate([a, b, c]: &[Point3<f64>; 3]) -> f64 {
    let on = |axis: usize| fast_max(fast_max(a[axis].abs(), b[axis].abs()), c[axis].abs());
    fast_max(fast_max(on(0), on(1)), on(2))
}

/// Returns whether a triangle is vast beside a question of some size at `center`.
#[inline(always)]
pub(crate) fn is_oversized(corners: &[Point3<f64>; 3], center: Point3<f64>, size: f64) -> bool {
    let distance = max_abs_coordinate(&corners.map(|corner| corner - center.coords));
    distance > MAX_SLIVER_RATIO * size && is_too_far(corners, distance, max_distance(center, size))
}

/// Returns how far the corners of a well-shaped triangle may be from a question.
#[inline(always)]
fn max_distance(center: Point3<f64>, size: f64) -> f64 {
    MAX_MAGNITUDE_RATIO * center.coords.amax() + MAX_SIZE_RATIO * size
}

#[cold]
fn is_too_far([a, b, c]: &[Point3<f64>; 3], distance: f64, max_distance: f64) -> bool {
    let length = (b - a).amax().max((c - a).amax());
    let width = (b - a).cross(&(c - a)).amax() / length;
    distance > max_distance || length > MAX_SLIVER_RATIO * width
}

/// Returns the gap between a segment and a triangle of any size, given the `rough` one from the
/// plain formulas. It may be `None` if the gap is wider than `max_gap`.
#[inline(always)]
pub(crate) fn robust_closest_points(
    rough: ClosestPoints,
    corners: &[Point3<f64>; 3],
    axis: &LineSegment,
    max_gap: impl FnOnce() -> f64,
) -> Option<ClosestPoints> {
    let [a, b, c] = corners.map(|corner| (corner - axis.start).norm_squared());
    let farthest = fast_max(fast_max(a, b), c);
    // The rough gap may be too wide, but the true one is no wider than that to a corner.
    let gap = fast_min(fast_min(fast_min(a, b), c), rough.to_segment.norm_squared());
    if farthest < MAX_SLIVER_RATIO.powi(2) * gap && farthest < MAX_PLAIN_DISTANCE.powi(2) {
        return Some(rough);
    }
    clipped_closest_points(rough, gap.sqrt(), corners, axis, max_gap())
}

#[cold]
fn clipped_closest_points(
    rough: ClosestPoints,
    estimate: f64,
    corners: &[Point3<f64>; 3],
    axis: &LineSegment,
    max_gap: f64,
) -> Option<ClosestPoints> {
    let length = axis.direction().amax();
    let size = if estimate < MAX_PLAIN_DISTANCE {
        length + estimate
    } else {
        length
    };
    if !is_oversized(corners, axis.start, size) {
        return Some(rough);
    }
    let to_box = (BoundingBox::around(*corners)?.nearest_to(axis.start) - axis.start).amax();
    let mut radius = (2.0 * to_box)
        .max(length)
        .max(axis.start.coords.amax() / MAX_SIZE_RATIO);
    if radius == 0.0 {
        radius = 1.0;
    }
    while radius < MAX_PLAIN_DISTANCE {
        let nearest = clip_to_cube(corners, axis.start, length + radius)
            .map(|part| ClosestPoints::triangle_segment(&part, axis))
            .filter(|gap| gap.to_segment.norm() <= radius)
            .min_by(|a, b| a.to_segment.norm().total_cmp(&b.to_segment.norm()));
        if nearest.is_some() || radius >= max_gap {
            return nearest;
        }
        radius *= CUBE_GROWTH;
    }
    // This far off, the triangle's nearest corner has to stand for it.
    let distance = |corner: &&Point3<f64>| (*corner - axis.start).amax();
    let corner = corners
        .iter()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    Some(ClosestPoints::triangle_segment(&[*corner; 3], axis))
}

/// Returns triangles that cover the part of a triangle that is in a cube.
pub(crate) fn clip_to_cube(
    corners: &[Point3<f64>; 3],
    center: Point3<f64>,
    half_size: f64,
) -> impl Iterator<Item = [Point3<f64>; 3]> {
    // With the longest axis first, the other planes seldom meet a far corner.
    let extent = |axis: usize| {
        let coordinates = corners.iter().map(|corner| corner[axis].abs());
        coordinates.fold(0.0, f64::max)
    };
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| extent(b).total_cmp(&extent(a)));

    let near_magnitude = max_distance(center, half_size);
    let mut polygon = Polygon::from_slice(corners);
    for axis in axes {
        for side in [-1.0, 1.0] {
            let limit = center[axis] + side * half_size;
            let is_inside = |point: Point3<f64>| side * point[axis] <= side * limit;
            let mut kept = Polygon::new();
            for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                if is_inside(from) {
                    kept.push(from);
                }
                if is_inside(from) != is_inside(to) {
                    kept.push(point_on_edge([from, to], axis, limit, near_magnitude));
                }
            }
            polygon = kept;
        }
    }
    polygon.retain(|corner| corner.coords.sum().is_finite());
    (2..polygon.len()).map(move |last| [polygon[0], polygon[last - 1], polygon[last]])
}

/// Returns the point of an edge that has a given coordinate on an axis.
fn point_on_edge(
    mut ends: [Point3<f64>; 2],
    axis: usize,
    coordinate: f64,
    near_magnitude: f64,
) -> Point3<f64> {
    ends.sort_by(|a, b| a.coords.amax().total_cmp(&b.coords.amax()));
    let [near, far] = ends;
    let direction = far - near;
    let slope = direction / direction[axis];
    let mut point = if near.coords.amax() <= near_magnitude {
        near + slope * (coordinate - near[axis])
    } else {
        // Both ends are far, but the edge's moment still says exactly where it passes the origin.
        let moment = precise_cross(&near.coords, &far.coords);
        let intercept = Vector3::ith(axis, 1.0).cross(&moment) / direction[axis];
        Point3::from(intercept + slope * coordinate)
    };
    point[axis] = coordinate;
    point
}
