//! The closest points of four triangles to one point, in `f64` and without branches.
//!
//! Each step rounds as in the plain twin, [`triangle_point`], so the results have the same bits.
//! The triangles around an edge or a vertex tie, and this tests them in about the time of one.
//!
//! [`triangle_point`]: super::distance::ClosestPoints::triangle_point

use fearless_simd::{f64x4, mask64x4, prelude::*};

use super::oversized::MAX_SLIVER_RATIO;
use super::vectors::Vectors;

/// Returns the point of each triangle that is closest to the origin. Returns `None` if a triangle
/// may be [oversized](super::oversized). The fourth power of a coordinate must not overflow.
#[inline(always)]
pub(crate) fn closest_to_origin<S: Simd>(
    [a, b, c]: [Vectors<f64x4<S>>; 3],
) -> Option<Vectors<f64x4<S>>> {
    let normal = (b - a).cross(c - a);
    let on_face = normal * (normal.dot(a) / normal.dot(normal));
    let is_on_face =
        is_inside_edge(a, b, normal) & is_inside_edge(b, c, normal) & is_inside_edge(c, a, normal);

    let on_ab = closest_on_edge(a, b - a);
    let on_bc = closest_on_edge(b, c - b);
    let on_ca = closest_on_edge(c, a - c);
    let [to_ab, to_bc, to_ca] = [on_ab.dot(on_ab), on_bc.dot(on_bc), on_ca.dot(on_ca)];
    let on_edge = Vectors::select(to_bc.simd_lt(to_ab), on_bc, on_ab);
    let on_edge = Vectors::select(to_ca.simd_lt(to_ab.min(to_bc)), on_ca, on_edge);
    let closest = Vectors::select(is_on_face, on_face, on_edge);

    // The factor of a half allows for a distance that rounding has made larger than a corner's.
    let farthest_squared = a.dot(a).max(b.dot(b)).max(c.dot(c));
    let limit = closest.dot(closest) * (0.5 * MAX_SLIVER_RATIO.powi(2));
    let is_ordinary = farthest_squared.simd_lt(limit).all_true();
    is_ordinary.then_some(closest)
}

#[inline(always)]
fn is_inside_edge<S: Simd>(
    from: Vectors<f64x4<S>>,
    to: Vectors<f64x4<S>>,
    normal: Vectors<f64x4<S>>,
) -> mask64x4<S> {
    from.cross(to - from).dot(normal).simd_gt(0.0)
}

#[inline(always)]
fn closest_on_edge<S: Simd>(from: Vectors<f64x4<S>>, edge: Vectors<f64x4<S>>) -> Vectors<f64x4<S>> {
    let t = -edge.dot(from) / edge.dot(edge);
    let t = t.simd_gt(0.0).select(t, f64x4::splat(t.simd, 0.0));
    from + edge * t.min(1.0)
}
