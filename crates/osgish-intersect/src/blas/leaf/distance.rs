//! Bounds on the squared distances from a point to a leaf's eight triangles, in `f32`.
//!
//! As in the library FCPW, a leaf's triangles are tested at once. Each triangle's closest point is
//! estimated from its Voronoi regions (Ericson, "Real-Time Collision Detection", 2005). The
//! estimate `p` always lies on the triangle, so `p·p` is an upper bound. Every point `x` has
//! `x·x ≥ 2x·p − p·p`, and the right side is least at a corner, which gives a lower bound. A
//! poor estimate, such as that of a sliver, loosens the bounds but never makes them wrong.

use fearless_simd::{f32x8, prelude::*};

use super::{LANES, TriangleLeaf, swap_partners};
use crate::bvh::BvhPoint;
use crate::triangle::vectors::Vectors;

/// The bounds' own rounding error, as a fraction of the farthest corner's squared distance.
const BOUND_ERROR: f32 = 16.0 * f32::EPSILON;

/// A term that is added to an edge's squared length, so that it can be a divisor.
const MIN_LENGTH_SQUARED: f32 = 1e-36;

impl TriangleLeaf {
    /// Returns a lower bound on each triangle's squared distance from a point, and a squared search
    /// radius that covers each triangle. Both are NaN in an unused lane.
    #[inline(always)]
    pub(in crate::blas) fn distance_bounds<S: Simd>(
        &self,
        simd: S,
        point: &BvhPoint,
    ) -> [f32x8<S>; 2] {
        let a = self.offsets(simd, point, 0);
        let b = self.offsets(simd, point, LANES);
        let c = Vectors {
            x: swap_partners(b.x),
            y: swap_partners(b.y),
            z: swap_partners(b.z),
        };
        let ab = b - a;
        let ac = c - a;
        let [u, v] = closest_barycentrics(a, b, c);
        let closest = a.fused_add(ab, u).fused_add(ac, v);

        let estimate = closest.fused_dot(closest);
        let min_projection = a
            .fused_dot(closest)
            .min(b.fused_dot(closest))
            .min(c.fused_dot(closest));
        let farthest_squared = a.fused_dot(a).max(b.fused_dot(b)).max(c.fused_dot(c));
        let error = farthest_squared * BOUND_ERROR;
        [
            min_projection.mul_sub(2.0, estimate + error),
            estimate + (error + point.radius_margin(farthest_squared)),
        ]
    }

    /// Returns the vectors from a point to the apexes if `first` is 0, or to the shared vertices if
    /// `first` is [`LANES`].
    #[inline(always)]
    fn offsets<S: Simd>(&self, simd: S, point: &BvhPoint, first: usize) -> Vectors<f32x8<S>> {
        let values = |axis: usize| &self.coordinates[axis * 2 * LANES + first..][..LANES];
        Vectors {
            x: point.offsets(simd, 0, values(0)),
            y: point.offsets(simd, 1, values(1)),
            z: point.offsets(simd, 2, values(2)),
        }
    }
}

/// Estimates the weights of `b` and `c` in each triangle's closest point to the origin. Even for a
/// degenerate triangle, the weights are not negative and their sum is at most 1.
#[inline(always)]
fn closest_barycentrics<S: Simd>(
    a: Vectors<f32x8<S>>,
    b: Vectors<f32x8<S>>,
    c: Vectors<f32x8<S>>,
) -> [f32x8<S>; 2] {
    let zero = f32x8::splat(a.x.simd, 0.0);
    let [ab, ac, cb] = [b - a, c - a, b - c];
    let [ab_ab, ab_ac, ac_ac] = [ab.fused_dot(ab), ab.fused_dot(ac), ac.fused_dot(ac)];
    let [along_ab, along_ac] = [-a.fused_dot(ab), -a.fused_dot(ac)];

    // Each region gives the two weights as fractions with a common denominator, in `z`. Start with
    // the edge from `b` to `c`, including its ends.
    let cb_cb = cb.fused_dot(cb) + MIN_LENGTH_SQUARED;
    let along_bc = b.fused_dot(cb).max(zero).min(cb_cb);
    let fractions = |x, y, z| Vectors { x, y, z };
    let on_bc = fractions(cb_cb - along_bc, along_bc, cb_cb);
    let on_ab = fractions(along_ab, zero, ab_ab);
    let on_ac = fractions(zero, along_ac, ac_ac);
    let on_a = fractions(zero, zero, cb_cb);
    let u = along_ab.mul_sub(ac_ac, along_ac * ab_ac);
    let v = along_ac.mul_sub(ab_ab, along_ab * ab_ac);
    let on_face = fractions(u, v, ab_ab.mul_sub(ac_ac, ab_ac * ab_ac));

    let is_on_a = along_ab.max(along_ac).simd_le(zero);
    let is_on_ab = along_ab.simd_gt(zero) & along_ab.simd_lt(ab_ab) & v.simd_le(zero);
    let is_on_ac = along_ac.simd_gt(zero) & along_ac.simd_lt(ac_ac) & u.simd_le(zero);
    let is_on_face = u.min(v).simd_gt(zero) & (u + v).simd_lt(on_face.z);
    let weights = Vectors::select(is_on_a, on_a, on_bc);
    let weights = Vectors::select(is_on_ab, on_ab, weights);
    let weights = Vectors::select(is_on_ac, on_ac, weights);
    let weights = Vectors::select(is_on_face, on_face, weights);
    [weights.x / weights.z, weights.y / weights.z]
}
