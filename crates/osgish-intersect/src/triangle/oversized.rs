//! Closest points to an *oversized* triangle: one that is many orders of magnitude larger than the
//! query shape, for example because one corner is extremely far away.
//!
//! The rounding error of the distant corners would exceed the distance being measured. The triangle
//! is therefore first clipped to a cube around the query (Sutherland and Hodgman, "Reentrant
//! Polygon Clipping", 1974).

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::precise_cross;
use smallvec::SmallVec;

use super::distance::ClosestPoints;
use crate::segment::LineSegment;
use crate::simd::{fast_max, fast_min};

/// The factor by which [`max_distance`] multiplies the query's largest coordinate. A corner that is
/// farther than `max_distance` from the query makes its triangle oversized.
const MAX_MAGNITUDE_RATIO: f64 = 1024.0;

/// The factor by which `max_distance` multiplies the query's size.
const MAX_SIZE_RATIO: f64 = (1 << 20) as f64;

/// The limit on the length of a sliver (a long, thin triangle), as a multiple of its width or the
/// query's size, whichever is larger. A longer sliver is oversized, because the rounding error of
/// its plane grows with the square of its length.
pub(super) const MAX_SLIVER_RATIO: f64 = 4096.0;

/// The factor by which the clipping cube grows in each round of the closest point search.
const CUBE_GROWTH: f64 = 1024.0;

/// The largest distance that [`ClosestPoints`] can handle, since it takes fourth powers of lengths.
const MAX_SAFE_DISTANCE: f64 = 1e75;

/// A triangle clipped by up to six planes, each of which can add one vertex.
type Polygon = SmallVec<[Point3<f64>; 9]>;

/// Returns the largest absolute coordinate of a triangle's corners.
#[inline(always)]
pub(crate) fn max_abs_coordinate([a, b, c]: &[Point3<f64>; 3]) -> f64 {
    let max_on_axis = |axis: usize| fast_max(fast_max(a[axis].abs(), b[axis].abs()), c[axis].abs());
    fast_max(fast_max(max_on_axis(0), max_on_axis(1)), max_on_axis(2))
}

/// Returns whether a triangle is oversized for a query of the given `size` at `center`.
#[inline(always)]
pub(crate) fn is_oversized(corners: &[Point3<f64>; 3], center: Point3<f64>, size: f64) -> bool {
    let distance = max_abs_coordinate(&corners.map(|corner| corner - center.coords));
    distance > MAX_SLIVER_RATIO * size
        && is_distant_or_sliver(corners, distance, max_distance(center, size))
}

/// Returns the distance from a query beyond which a corner makes a triangle oversized.
#[inline(always)]
fn max_distance(center: Point3<f64>, size: f64) -> f64 {
    MAX_MAGNITUDE_RATIO * center.coords.amax() + MAX_SIZE_RATIO * size
}

#[cold]
fn is_distant_or_sliver([a, b, c]: &[Point3<f64>; 3], distance: f64, max_distance: f64) -> bool {
    let length = (b - a).amax().max((c - a).amax());
    let width = (b - a).cross(&(c - a)).amax() / length;
    distance > max_distance || length > MAX_SLIVER_RATIO * width
}

/// Returns the closest points of a segment and a triangle of any size.
///
/// `estimate` is the result of the ordinary [`ClosestPoints`] routines. It is returned unchanged
/// unless the triangle is oversized. This function may return `None` if the segment is farther than
/// `max_separation` from the triangle.
#[inline(always)]
pub(crate) fn robust_closest_points(
    estimate: ClosestPoints,
    corners: &[Point3<f64>; 3],
    segment: &LineSegment,
    max_separation: impl FnOnce() -> f64,
) -> Option<ClosestPoints> {
    let [a, b, c] = corners.map(|corner| (corner - segment.start).norm_squared());
    let farthest_squared = fast_max(fast_max(a, b), c);
    // The estimated distance may be too large, so cap it at the distance to the nearest corner.
    let distance_squared = fast_min(
        fast_min(fast_min(a, b), c),
        estimate.to_segment.norm_squared(),
    );
    if farthest_squared < MAX_SLIVER_RATIO.powi(2) * distance_squared
        && farthest_squared < MAX_SAFE_DISTANCE.powi(2)
    {
        return Some(estimate);
    }

    let length = segment.direction().amax();
    let distance = distance_squared.sqrt();
    let size = if distance < MAX_SAFE_DISTANCE {
        length + distance
    } else {
        length
    };
    if !is_oversized(corners, segment.start, size) {
        return Some(estimate);
    }
    clipped_closest_points(corners, segment, max_separation())
}

/// Returns the point on a triangle of any size that is closest to `point`. May return `None` if the
/// squared distance far exceeds `max_distance_squared`.
#[inline(always)]
pub(crate) fn robust_closest_to_point(
    corners: &[Point3<f64>; 3],
    point: Point3<f64>,
    max_distance_squared: f64,
) -> Option<ClosestPoints> {
    let estimate = ClosestPoints::triangle_point(corners, point);
    let max_separation = || 2.0 * max_distance_squared.sqrt();
    robust_closest_points(
        estimate,
        corners,
        &LineSegment::new(point, point),
        max_separation,
    )
}

/// Finds the closest points by clipping an oversized triangle to ever larger cubes.
#[cold]
fn clipped_closest_points(
    corners: &[Point3<f64>; 3],
    segment: &LineSegment,
    max_separation: f64,
) -> Option<ClosestPoints> {
    let length = segment.direction().amax();

    // Grow the cube until it holds a point of the triangle within `radius` of the segment.
    let aabb_distance =
        (BoundingBox::around(*corners)?.nearest_to(segment.start) - segment.start).amax();
    let mut radius = (2.0 * aabb_distance)
        .max(length)
        .max(segment.start.coords.amax() / MAX_SIZE_RATIO);
    if radius == 0.0 {
        radius = 1.0;
    }
    while radius < MAX_SAFE_DISTANCE {
        let nearest = clip_to_cube(corners, segment.start, length + radius)
            .map(|clipped| ClosestPoints::triangle_segment(&clipped, segment))
            .filter(|points| points.to_segment.norm() <= radius)
            .min_by(|a, b| a.to_segment.norm().total_cmp(&b.to_segment.norm()));
        if nearest.is_some() || radius >= max_separation {
            return nearest;
        }
        radius *= CUBE_GROWTH;
    }

    // At a distance where the formulas would overflow, approximate the triangle by its nearest
    // corner.
    let distance = |corner: &&Point3<f64>| (*corner - segment.start).amax();
    let corner = corners
        .iter()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    Some(ClosestPoints::triangle_segment(&[*corner; 3], segment))
}

/// Clips a triangle to an axis-aligned cube, and returns the remaining polygon as a triangle fan.
pub(crate) fn clip_to_cube(
    corners: &[Point3<f64>; 3],
    center: Point3<f64>,
    half_size: f64,
) -> impl Iterator<Item = [Point3<f64>; 3]> {
    // Clip along the axis with the largest coordinates first, so that later planes rarely involve a
    // distant corner.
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

/// Returns the point on an edge that has the given `coordinate` on `axis`.
///
/// Interpolating from a distant endpoint would be inaccurate. If neither endpoint is within
/// `near_magnitude` of the origin, the point is found from the edge's Plücker coordinates instead.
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
        // Both endpoints are too distant to interpolate from. The edge's Plücker moment still gives
        // an accurate position for the line near the origin.
        let moment = precise_cross(&near.coords, &far.coords);
        let intercept = Vector3::ith(axis, 1.0).cross(&moment) / direction[axis];
        Point3::from(intercept + slope * coordinate)
    };
    point[axis] = coordinate;
    point
}
