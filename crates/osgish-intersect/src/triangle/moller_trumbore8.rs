//! The [Möller–Trumbore test](super::moller_trumbore) on eight segments and eight triangles, one
//! pair in each SIMD lane.
//!
//! It does the same operations in the same order as that test, so the results have the same bits.

use fearless_simd::{f64x8, mask64x8, prelude::*};

use super::moller_trumbore::{EDGE_ERROR_FACTOR, ENDPOINT_ERROR_FACTOR};
use super::vectors::Vectors;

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
    let ab = Vectors::from(b) - a.into();
    let ac = Vectors::from(c) - a.into();
    let direction = Vectors::from(end) - start.into();
    let to_corner = Vectors::from(a) - start.into();

    let normal = Vectors::from(precise_cross(ab.into(), ac.into()));
    let moment = to_corner.cross(direction);
    let det = normal.dot(direction);
    let t = normal.dot(to_corner) / det;
    let weight_b = moment.dot(ac) / det;
    let weight_c = -moment.dot(ab) / det;
    let weight_a = 1.0 - weight_b - weight_c;

    let edge_distance = min(min(weight_a, weight_b), weight_c) * det.abs();
    let endpoint_distance = min(t, 1.0 - t) * det.abs();
    let size = max_abs([
        ab.x.abs() + ac.x.abs(),
        ab.y.abs() + ac.y.abs(),
        ab.z.abs() + ac.z.abs(),
    ]);
    let edge_error = size * (error_bound * EDGE_ERROR_FACTOR * max_abs(direction.into()));
    let endpoint_error = max_abs(normal.into()) * (error_bound * ENDPOINT_ERROR_FACTOR);
    FastTests {
        is_hit: edge_error.simd_lt(edge_distance) & endpoint_error.simd_lt(endpoint_distance),
        is_miss: edge_error.simd_lt(-edge_distance) | endpoint_error.simd_lt(-endpoint_distance),
        t,
        barycentric: [weight_a, weight_b, weight_c],
        normal: normal.into(),
    }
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
