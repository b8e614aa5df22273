//! Lower bounds on the distances between the triangles of two leaves, by separating axes.
//!
//! The gap between two shapes along any unit axis is at most their distance, and the gaps along
//! perpendicular axes add up by Pythagoras. A triangle that is too small to have a normal gets
//! shorter axes, which only lower the bounds.

use fearless_simd::{f64x8, prelude::*};
use nalgebra::Vector3;
use osgish_core::internal::direction;

use crate::blas::TriangleLeaf;
use crate::bvh::{Affine, ChildPriorities};
use crate::triangle::vectors::Vectors;

/// The corners of eight triangles. The first corner of an unused lane is NaN.
type Triangles<S> = [Vectors<f64x8<S>>; 3];

impl TriangleLeaf {
    #[inline(always)]
    pub(super) fn corners_in<S: Simd>(&self, simd: S, frame: &Affine) -> Triangles<S> {
        let [a, b, c] = self.corners8(simd);
        [frame.points(a), frame.points(b), frame.points(c)]
    }
}

/// Visits each pair of lanes whose triangles may be within `max_distance` of each other. `offset`
/// points roughly from the first leaf to the second. `visit` returns the new maximum, or `None` to
/// stop.
#[inline(always)]
pub(super) fn for_each_near_pair<S: Simd>(
    [first, second]: [Triangles<S>; 2],
    offset: Vector3<f64>,
    mut max_distance: f64,
    mut visit: impl FnMut(usize, usize) -> Option<f64>,
) {
    let simd = first[0].x.simd;

    // The axis between the leaves rejects most pairs if the leaves are far apart for their size.
    let axis = splat(simd, *direction(offset).unwrap_or(Vector3::x_axis()));
    let [_, fronts] = project(&first, axis);
    let [backs, _] = project(&second, axis);
    let is_second_used = !second[0].x.is_nan();
    let nearest_back = is_second_used.select(backs, f64x8::splat(simd, f64::MAX));
    let used = (!first[0].x.is_nan()).to_bitmask();
    let mut rows = ChildPriorities::new(-fronts + nearest_back.reduce_min(), used);
    let Some(mut lane) = rows.pop_lowest(max_distance) else {
        return;
    };

    // Each triangle of the first leaf has a box along its own axes, and each of the second a plane.
    let axes = triangle_axes(&first);
    let extents = [
        project(&first, axes[0]),
        project(&first, axes[1]),
        project(&first, axes[2]),
    ];
    let other_normals = normalize((second[1] - second[0]).cross(second[2] - second[0]));
    let other_extents = project(&second, other_normals);
    loop {
        let mut to_box = f64x8::splat(simd, 0.0);
        for (axis, [min, max]) in axes.iter().zip(&extents) {
            let extent = [f64x8::splat(simd, min[lane]), f64x8::splat(simd, max[lane])];
            let gap = gap(extent, project(&second, splat_lane(axis, lane)));
            to_box += gap * gap;
        }
        let triangle = [
            splat_lane(&first[0], lane),
            splat_lane(&first[1], lane),
            splat_lane(&first[2], lane),
        ];
        let to_plane = gap(other_extents, project(&triangle, other_normals));
        let gap = to_plane.max(backs - fronts[lane]);
        let bounds = to_box.max(gap * gap.abs());

        let mut columns = ChildPriorities::new(bounds, is_second_used.to_bitmask());
        while let Some(other_lane) = columns.pop_lowest(max_distance * max_distance) {
            let Some(lowered) = visit(lane, other_lane) else {
                return;
            };
            max_distance = lowered;
        }
        let Some(next) = rows.pop_lowest(max_distance) else {
            return;
        };
        lane = next;
    }
}

/// Returns orthonormal axes for each triangle: along an edge, across that edge, and the normal.
#[inline(always)]
fn triangle_axes<S: Simd>([a, b, c]: &Triangles<S>) -> [Vectors<f64x8<S>>; 3] {
    let along = normalize(*b - *a);
    let across = normalize(along.cross(*c - *a).cross(along));
    [along, across, along.cross(across)]
}

/// Returns the least and the greatest coordinate of each triangle along its lane's axis.
#[inline(always)]
fn project<S: Simd>([a, b, c]: &Triangles<S>, axis: Vectors<f64x8<S>>) -> [f64x8<S>; 2] {
    let [a, b, c] = [a.dot(axis), b.dot(axis), c.dot(axis)];
    [a.min(b).min(c), a.max(b).max(c)]
}

/// Returns the distance between two intervals.
#[inline(always)]
fn gap<S: Simd>([min, max]: [f64x8<S>; 2], [other_min, other_max]: [f64x8<S>; 2]) -> f64x8<S> {
    (other_min - max).max(min - other_max).max(0.0)
}

/// Returns unit vectors. The added term makes a vector shorter if its square underflows.
#[inline(always)]
fn normalize<S: Simd>(vectors: Vectors<f64x8<S>>) -> Vectors<f64x8<S>> {
    vectors * (vectors.dot(vectors) + f64::MIN_POSITIVE).sqrt().recip()
}

#[inline(always)]
fn splat_lane<S: Simd>(vectors: &Vectors<f64x8<S>>, lane: usize) -> Vectors<f64x8<S>> {
    let Vectors { x, y, z } = vectors;
    splat(x.simd, Vector3::new(x[lane], y[lane], z[lane]))
}

#[inline(always)]
fn splat<S: Simd>(simd: S, vector: Vector3<f64>) -> Vectors<f64x8<S>> {
    Vectors {
        x: f64x8::splat(simd, vector.x),
        y: f64x8::splat(simd, vector.y),
        z: f64x8::splat(simd, vector.z),
    }
}
