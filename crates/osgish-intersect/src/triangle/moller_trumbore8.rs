//! The [Möller–Trumbore test](super::moller_trumbore) on eight segments and eight triangles, one
//! pair in each SIMD lane.
//!
//! It does the same operations in the same order as that test, so the results have the same bits.

use fearless_simd::{f64x8, mask64x8, prelude::*};

use super::moller_trumbore::{EDGE_ERROR_FACTOR, ENDPOINT_ERROR_FACTOR};

/// Eight points or vectors, indexed by axis.
pub(crate) type Vector3x8<S> = [f64x8<S>; 3];

/// The results of eight tests. A lane that is neither a hit nor a miss is uncertain.
pub(crate) struct FastTests<S: Simd> {
    pub(crate) is_hit: mask64x8<S>,
    pub(crate) is_miss: mask64x8<S>,
    pub(crate) t: f64x8<S>,
    pub(crate) barycentric: [f64x8<S>; 3],
    pub(crate) normal: Vector3x8<S>,
}

#[inline(always)]
pub(crate) fn intersect<S: Simd>(
    [start, end]: [Vector3x8<S>; 2],
    error_bound: f64x8<S>,
    [a, b, c]: [Vector3x8<S>; 3],
) -> FastTests<S> {
    let ab = sub(b, a);
    let ac = sub(c, a);
    let direction = sub(end, start);
    let to_corner = sub(a, start);

    let normal = precise_cross(ab, ac);
    let moment = cross(to_corner, direction);
    let det = dot(normal, direction);
    let t = dot(normal, to_corner) / det;
    let weight_b = dot(moment, ac) / det;
    let weight_c = -dot(moment, ab) / det;
    let weight_a = 1.0 - weight_b - weight_c;

    let edge_distance = min(min(weight_a, weight_b), weight_c) * det.abs();
    let endpoint_distance = min(t, 1.0 - t) * det.abs();
    let size = max_abs([
        ab[0].abs() + ac[0].abs(),
        ab[1].abs() + ac[1].abs(),
        ab[2].abs() + ac[2].abs(),
    ]);
    let edge_error = size * (error_bound * EDGE_ERROR_FACTOR * max_abs(direction));
    let endpoint_error = max_abs(normal) * (error_bound * ENDPOINT_ERROR_FACTOR);
    FastTests {
        is_hit: edge_error.simd_lt(edge_distance) & endpoint_error.simd_lt(endpoint_distance),
        is_miss: edge_error.simd_lt(-edge_distance) | endpoint_error.simd_lt(-endpoint_distance),
        t,
        barycentric: [weight_a, weight_b, weight_c],
        normal,
    }
}

#[inline(always)]
fn sub<S: Simd>(u: Vector3x8<S>, v: Vector3x8<S>) -> Vector3x8<S> {
    [u[0] - v[0], u[1] - v[1], u[2] - v[2]]
}

#[inline(always)]
fn dot<S: Simd>(u: Vector3x8<S>, v: Vector3x8<S>) -> f64x8<S> {
    u[0] * v[0] + u[1] * v[1] + u[2] * v[2]
}

#[inline(always)]
fn cross<S: Simd>(u: Vector3x8<S>, v: Vector3x8<S>) -> Vector3x8<S> {
    [
        u[1] * v[2] - u[2] * v[1],
        u[2] * v[0] - u[0] * v[2],
        u[0] * v[1] - u[1] * v[0],
    ]
}

/// The cross product, with Kahan's compensation of each difference of products.
#[inline(always)]
fn precise_cross<S: Simd>(u: Vector3x8<S>, v: Vector3x8<S>) -> Vector3x8<S> {
    let mut result = u;
    for (component, [i, j]) in result.iter_mut().zip([[1, 2], [2, 0], [0, 1]]) {
        let product = u[j] * v[i];
        *component = u[i].mul_sub_precise(v[j], product) - u[j].mul_sub_precise(v[i], product);
    }
    result
}

#[inline(always)]
pub(crate) fn max_abs<S: Simd>([x, y, z]: Vector3x8<S>) -> f64x8<S> {
    x.abs().max(y.abs()).max(z.abs())
}

/// The SIMD version of [`fast_min`](crate::simd::fast_min).
#[inline(always)]
fn min<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
    a.simd_lt(b).select(a, b)
}
