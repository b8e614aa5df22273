//! The short way to a verdict, for a segment that is clearly through a triangle or clearly not.
//!
//! Nearly all are. Whatever comes near an edge or an end is left to `triangle.rs`.

use fearless_simd::{f64x4, prelude::*};

use super::Crossing;
use crate::simd::{from_lanes, least, sums};

/// So many slacks from an edge, neither this test's rounding nor the other's can matter.
const CLEAR_SLACKS: f64 = 256.0;

pub(crate) enum Verdict {
    Through(Crossing),
    Past,
    Doubtful,
}

/// By the volumes of Möller and Trumbore ("Fast, Minimum Storage Ray/Triangle Intersection", 1997).
#[inline(always)]
pub(crate) fn judge<S: Simd>(
    [start, end]: [f64x4<S>; 2],
    slack: f64,
    [a, b, c]: [f64x4<S>; 3],
    primitive: u32,
) -> Verdict {
    let (ab, ac, span, to_corner) = (b - a, c - a, end - start, a - start);
    let normal = exact_cross(ab, ac);
    let turn = roll(to_corner * roll(span) - roll(to_corner) * span);
    let volumes = sums([normal * span, normal * to_corner, turn * ac, -(turn * ab)]);
    let [_, ratio, at_b, at_c] = *(volumes / volumes[0]);
    let (rise, at_a) = (volumes[0].abs(), 1.0 - at_b - at_c);

    // How far it is from the nearest edge and the nearer end, and what rounding can make of that.
    let inside = least(least(at_a, at_b), at_c) * rise;
    let between = least(ratio, 1.0 - ratio) * rise;
    let edge_doubt = (ab.abs() + ac.abs()) * (CLEAR_SLACKS * slack * span.abs().reduce_max());
    let end_doubt = normal.abs() * (4.0 * slack);
    if (edge_doubt.simd_lt(inside) & end_doubt.simd_lt(between)).all_true() {
        Verdict::Through(Crossing {
            ratio,
            primitive,
            weights: [at_a, at_b, at_c],
            normal: from_lanes(normal),
            seam_width: None,
        })
    } else if edge_doubt.simd_lt(-inside).all_true() || end_doubt.simd_lt(-between).all_true() {
        Verdict::Past
    } else {
        Verdict::Doubtful
    }
}

/// The `precise_cross` of `triangle.rs`, in lanes.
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
