//! The short way to a verdict, for a segment that is clearly through a triangle or clearly not.
//!
//! Nearly all are. Whatever comes near an edge or an end is left to `watertight.rs`.

use fearless_simd::{f64x4, prelude::*};

use super::TriangleHit;
use crate::simd::{fast_min, from_f64x4, sum_xyz};

/// So many slacks from an edge, neither this test's rounding nor the other's can matter.
const EDGE_ERROR_FACTOR: f64 = 256.0;

pub(crate) enum FastTest {
    Hit(TriangleHit),
    Miss,
    Uncertain,
}

/// By the volumes of Möller and Trumbore ("Fast, Minimum Storage Ray/Triangle Intersection", 1997).
#[inline(always)]
pub(crate) fn intersect<S: Simd>(
    [start, end]: [f64x4<S>; 2],
    error_bound: f64,
    [a, b, c]: [f64x4<S>; 3],
    primitive: u32,
) -> FastTest {
    let (ab, ac, direction, to_corner) = (b - a, c - a, end - start, a - start);
    let normal = exact_cross(ab, ac);
    let turn = roll(to_corner * roll(direction) - roll(to_corner) * direction);
    let volumes = sum_xyz([
        normal * direction,
        normal * to_corner,
        turn * ac,
        -(turn * ab),
    ]);
    let [_, t, at_b, at_c] = *(volumes / volumes[0]);
    let (det, at_a) = (volumes[0].abs(), 1.0 - at_b - at_c);

    // How far it is from the nearest edge and the nearer end, and what rounding can make of that.
    let inside = fast_min(fast_min(at_a, at_b), at_c) * det;
    let between = fast_min(t, 1.0 - t) * det;
    let edge_doubt =
        (ab.abs() + ac.abs()) * (EDGE_ERROR_FACTOR * error_bound * direction.abs().reduce_max());
    let end_doubt = normal.abs() * (4.0 * error_bound);
    if (edge_doubt.simd_lt(inside) & end_doubt.simd_lt(between)).all_true() {
        FastTest::Hit(TriangleHit {
            t,
            primitive,
            barycentric: [at_a, at_b, at_c],
            normal: from_f64x4(normal),
            seam_tolerance: None,
        })
    } else if edge_doubt.simd_lt(-inside).all_true() || end_doubt.simd_lt(-between).all_true() {
        FastTest::Miss
    } else {
        FastTest::Uncertain
    }
}

/// The `precise_cross` of `watertight.rs`, in lanes.
#[inline(always)]
fn exact_cross<S: Simd>(u: f64x4<S>, v: f64x4<S>) -> f64x4<S> {
    let product = roll(u) * v;
    roll(u.mul_sub_precise(roll(v), product) - roll(u).mul_sub_precise(v, product))
}

/// y, z and x.
#[inline(always)]
fn roll<S: Simd>(v: f64x4<S>) -> f64x4<S> {
    [v[1], v[2], v[0], v[0]].simd_into(v.simd)
}
