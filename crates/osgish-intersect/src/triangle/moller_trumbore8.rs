//! The [Möller–Trumbore test](super::moller_trumbore) on eight segments and eight triangles, one
//! pair in each SIMD lane.
//!
//! It does the same operations in the same order as that test, so the results have the same bits.

use fearless_simd::{f64x8, mask64x8, prelude::*};

use super::moller_trumbore::{EDGE_ERROR_FACTOR, ENDPOINT_ERROR_FACTOR};
use super::vectors::Vectors;

/// Eight points or vectors.
pub(crate) type Vector3x8<S> = Vectors<f64x8<S>>;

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
    let ab = b - a;
    let ac = c - a;
    let direction = end - start;
    let to_corner = a - start;

    let normal = precise_cross(ab, ac);
    let moment = to_corner.cross(direction);
    let det = normal.dot(direction);
    let t = normal.dot(to_corner) / det;
    let weight_b = moment.dot(ac) / det;
    let weight_c = -moment.dot(ab) / det;
    let weight_a = 1.0 - weight_b - weight_c;

    let edge_distance = min(min(weight_a, weight_b), weight_c) * det.abs();
    let endpoint_distance = min(t, 1.0 - t) * det.abs();
    let size = max_abs(abs(ab) + abs(ac));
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

/// The cross product, with Kahan's compensation of each difference of products.
#[inline(always)]
fn precise_cross<S: Simd>(u: Vector3x8<S>, v: Vector3x8<S>) -> Vector3x8<S> {
    Vectors {
        x: difference_of_products(u.y, v.z, u.z, v.y),
        y: difference_of_products(u.z, v.x, u.x, v.z),
        z: difference_of_products(u.x, v.y, u.y, v.x),
    }
}

/// Returns `a * b - c * d`.
#[inline(always)]
fn difference_of_products<S: Simd>(a: f64x8<S>, b: f64x8<S>, c: f64x8<S>, d: f64x8<S>) -> f64x8<S> {
    let product = c * d;
    a.mul_sub_precise(b, product) - c.mul_sub_precise(d, product)
}

#[inline(always)]
fn abs<S: Simd>(Vectors { x, y, z }: Vector3x8<S>) -> Vector3x8<S> {
    [x.abs(), y.abs(), z.abs()].into()
}

#[inline(always)]
pub(crate) fn max_abs<S: Simd>(vectors: Vector3x8<S>) -> f64x8<S> {
    let Vectors { x, y, z } = abs(vectors);
    x.max(y).max(z)
}

/// The SIMD version of [`fast_min`](crate::simd::fast_min).
#[inline(always)]
fn min<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
    a.simd_lt(b).select(a, b)
}
