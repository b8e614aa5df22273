//! Fast segment/triangle test (Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle
//! Intersection", 1997).
//!
//! The original test is not watertight. This version returns [`FastTest::Uncertain`] when the hit
//! is within rounding error of an edge or of the segment's endpoints, which is rare. The caller
//! then runs the slower test in [`super::watertight`].

use fearless_simd::{f64x4, prelude::*};

use super::TriangleHit;
use crate::simd::{fast_min, from_f64x4, sum_xyz};

/// The safe distance from an edge, as a multiple of the segment's rounding error. Farther from the
/// edge, rounding cannot change the result of this test or of the watertight test.
pub(super) const EDGE_ERROR_FACTOR: f64 = 256.0;

/// The safe distance from the triangle's plane, as a multiple of the segment's rounding error.
/// Farther from the plane, rounding cannot put an endpoint on the wrong side.
pub(super) const ENDPOINT_ERROR_FACTOR: f64 = 4.0;

/// The result of the fast test.
pub(crate) enum FastTest {
    Hit(TriangleHit),
    Miss,
    Uncertain,
}

/// Tests a segment against a two-sided triangle. `error_bound` is an upper bound on the rounding
/// error of the segment's endpoints.
#[inline(always)]
pub(crate) fn intersect<S: Simd>(
    [start, end]: [f64x4<S>; 2],
    error_bound: f64,
    [a, b, c]: [f64x4<S>; 3],
    primitive: u32,
) -> FastTest {
    let ab = b - a;
    let ac = c - a;
    let direction = end - start;
    let to_corner = a - start;

    // Solve by Cramer's rule. The four triple products are the determinant, the numerator of `t`,
    // and the numerators of two barycentric coordinates.
    let normal = precise_cross_simd(ab, ac);
    let moment = yzx(to_corner * yzx(direction) - yzx(to_corner) * direction);
    let triple_products = sum_xyz([
        normal * direction,
        normal * to_corner,
        moment * ac,
        -(moment * ab),
    ]);
    let [_, t, weight_b, weight_c] = *(triple_products / triple_products[0]);
    let det = triple_products[0].abs();
    let weight_a = 1.0 - weight_b - weight_c;

    // Take the point where the segment's line meets the triangle's plane. Measure its signed
    // distances to the nearest edge and to the segment's nearer endpoint, and compare each distance
    // with its error bound. Both distances are scaled by `det`. For a miss, at least one of them is
    // negative.
    let edge_distance = fast_min(fast_min(weight_a, weight_b), weight_c) * det;
    let endpoint_distance = fast_min(t, 1.0 - t) * det;
    let edge_error =
        (ab.abs() + ac.abs()) * (EDGE_ERROR_FACTOR * error_bound * direction.abs().reduce_max());
    let endpoint_error = normal.abs() * (ENDPOINT_ERROR_FACTOR * error_bound);
    if (edge_error.simd_lt(edge_distance) & endpoint_error.simd_lt(endpoint_distance)).all_true() {
        FastTest::Hit(TriangleHit {
            t,
            primitive,
            barycentric: [weight_a, weight_b, weight_c],
            normal: from_f64x4(normal),
            seam_tolerance: None,
        })
    } else if edge_error.simd_lt(-edge_distance).all_true()
        || endpoint_error.simd_lt(-endpoint_distance).all_true()
    {
        FastTest::Miss
    } else {
        FastTest::Uncertain
    }
}

/// The SIMD version of [`precise_cross`](osgish_core::internal::precise_cross). The watertight test
/// uses the scalar version.
#[inline(always)]
fn precise_cross_simd<S: Simd>(u: f64x4<S>, v: f64x4<S>) -> f64x4<S> {
    let product = yzx(u) * v;
    yzx(u.mul_sub_precise(yzx(v), product) - yzx(u).mul_sub_precise(v, product))
}

/// Rotates the lanes from `(x, y, z)` to `(y, z, x)`.
#[inline(always)]
fn yzx<S: Simd>(v: f64x4<S>) -> f64x4<S> {
    [v[1], v[2], v[0], v[0]].simd_into(v.simd)
}
