//! The `f32` test that culls a leaf's triangles against one ray, or against a packet's rays.
//!
//! This is the edge test of [`watertight`](crate::triangle::watertight), with an error bound wide
//! enough for `f32`. It can give false positives, but never rejects a hit. It tests a ray's
//! infinite line.

use fearless_simd::{f32x8, f32x16, prelude::*};

use super::shear::ShearGroup;
use super::{LANES, PAIRS_PER_LEAF, RayShear, RayShears, TriangleLeaf, swap_partners};
use crate::lanes::{GROUP_SIZE, active_groups};

/// Points that are projected along a ray, onto a plane in which the ray is a point at the origin.
#[derive(Clone, Copy)]
struct Projected<V> {
    x: V,
    y: V,
    /// `|x| + |y|`.
    magnitude: V,
}

impl TriangleLeaf {
    /// Returns a bit for each triangle that a ray may hit. Each triangle has a SIMD lane.
    #[inline(always)]
    pub(in crate::blas) fn candidate_mask<S: Simd>(&self, simd: S, shear: &RayShear) -> u64 {
        let apex = self.project_vertices(simd, shear, 0);
        let shared = self.project_vertices(simd, shear, LANES);
        let partner = Projected {
            x: swap_partners(shared.x),
            y: swap_partners(shared.y),
            magnitude: swap_partners(shared.magnitude),
        };
        let error_bound = f32x8::splat(simd, shear.error_bound);
        may_contain_origin([apex, shared, partner], error_bound)
    }

    /// Returns, for each triangle, those of the `active` rays that may hit it. Each ray has a SIMD
    /// lane.
    #[inline(always)]
    pub(in crate::blas) fn candidate_rays<S: Simd>(
        &self,
        simd: S,
        shears: &RayShears,
        active: u64,
    ) -> [u64; LANES] {
        let mut rays = [0; LANES];
        for group in active_groups(active) {
            let shears = shears.group(simd, group);
            for pair in 0..PAIRS_PER_LEAF {
                let lanes = [pair, pair + PAIRS_PER_LEAF];
                let first = self.project_vertex(&shears, LANES + lanes[0]);
                let second = self.project_vertex(&shears, LANES + lanes[1]);
                for (lane, shared, partner) in
                    [(lanes[0], first, second), (lanes[1], second, first)]
                {
                    let apex = self.project_vertex(&shears, lane);
                    let hits = may_contain_origin([apex, shared, partner], shears.error_bound);
                    rays[lane] |= hits << (GROUP_SIZE * group) & active;
                }
            }
        }
        rays
    }

    /// Projects eight vertices along one ray: the apexes if `offset` is 0, or the shared vertices
    /// if `offset` is [`LANES`].
    #[inline(always)]
    fn project_vertices<S: Simd>(
        &self,
        simd: S,
        shear: &RayShear,
        offset: usize,
    ) -> Projected<f32x8<S>> {
        let values = |axis: usize| &self.coordinates[shear.axes[axis] as usize + offset..][..LANES];
        let [x, y] = [values(0), values(1)];
        let depth = f32x8::from_slice(simd, values(2));
        project(
            depth.mul_add(shear.slope[0], f32x8::from_slice(simd, x)) - shear.offset[0],
            depth.mul_add(shear.slope[1], f32x8::from_slice(simd, y)) - shear.offset[1],
        )
    }

    /// Projects one of the 16 stored vertices along each ray of a group.
    #[inline(always)]
    fn project_vertex<S: Simd>(
        &self,
        shears: &ShearGroup<S>,
        index: usize,
    ) -> Projected<f32x16<S>> {
        let [x, y, z] = self.vertex(index);
        let [u, v] = shears.rows;
        project(
            u[2].mul_add(z, u[1].mul_add(y, u[0] * x)) - shears.offsets[0],
            v[2].mul_add(z, v[1].mul_add(y, v[0] * x)) - shears.offsets[1],
        )
    }
}

#[inline(always)]
fn project<S: Simd, V: SimdFloat<S>>(x: V, y: V) -> Projected<V> {
    let magnitude = x.abs() + y.abs();
    Projected { x, y, magnitude }
}

/// Returns a bit for each projected triangle that may contain the origin. `error_bound` bounds the
/// error of a projected coordinate.
#[inline(always)]
fn may_contain_origin<S: Simd, V: SimdFloat<S>>(
    [apex, shared, partner]: [Projected<V>; 3],
    error_bound: V,
) -> u64 {
    let a = edge_function(apex, shared);
    let b = edge_function(shared, partner);
    let c = edge_function(partner, apex);

    // An edge function multiplies projected coordinates, so its error is bounded by the error of a
    // coordinate times the sum of the corners' magnitudes. The ray misses if it is certainly left
    // of one edge and certainly right of another. So a triangle is kept if the ray may be on the
    // same side of all three edges. The NaN of an unused lane fails both comparisons, so that lane
    // is never kept.
    let magnitude = apex.magnitude + (shared.magnitude + partner.magnitude);
    let error_bound = (magnitude + (error_bound + error_bound)) * error_bound;
    (a.min(b).min(c).simd_ge(-error_bound) | a.max(b).max(c).simd_le(error_bound)).to_bitmask()
}

/// Returns twice the signed area of the triangle formed by the origin, `from` and `to`.
#[inline(always)]
fn edge_function<S: Simd, V: SimdFloat<S>>(from: Projected<V>, to: Projected<V>) -> V {
    from.x.mul_sub(to.y, from.y * to.x)
}

#[cfg(test)]
mod tests {
    use std::array;

    use osgish_core::Geometry;

    use super::*;
    use crate::blas::Blas;
    use crate::bvh::PaddedRays;
    use crate::lanes::{GROUP_COUNT, PACKET_SIZE};
    use crate::simd::{dispatch, supported_levels};

    #[test]
    fn a_packet_has_the_same_candidates_as_its_rays_alone() {
        // The two tests round differently, but none of these rays is just at the error bound.
        let mut random = fastrand::Rng::with_seed(1);
        let mut number = || 2.0 * random.f32() - 1.0;
        // A strip gives pairs, and its odd length leaves a lane unused.
        let vertices = [(); 41].map(|()| [(); 3].map(|()| f64::from(number())));
        let strip = (0..39).map(|i| [i + i % 2, i + 1 - i % 2, i + 2]);
        let blas = Blas::build(&Geometry::new(vertices, strip).unwrap());
        let values: [[[f32; GROUP_SIZE]; 6]; GROUP_COUNT] =
            array::from_fn(|_| array::from_fn(|_| array::from_fn(|_| number())));
        let active = 0xffff_0000_f0f0_ffff;

        for level in supported_levels() {
            let mut candidate_count = 0;
            dispatch!(level, simd => {
                let mut shears = RayShears::default();
                for (group, values) in values.iter().enumerate() {
                    let [x, y, z, dx, dy, dz] = values.map(|lanes| lanes.simd_into(simd));
                    let rays = PaddedRays {
                        origin: [x, y, z],
                        direction: [dx, dy, dz],
                        padding: [f32x16::splat(simd, 1e-6); 3],
                    };
                    shears.set(group, &rays);
                }
                for leaf in blas.bvh().leaves {
                    let rays_by_lane = leaf.candidate_rays(simd, &shears, active);
                    for ray in 0..PACKET_SIZE {
                        let found = (0..LANES).map(|lane| (rays_by_lane[lane] >> ray & 1) << lane);
                        let lanes = leaf.candidate_mask(simd, &shears.get(ray));
                        assert_eq!(found.sum::<u64>(), lanes * (active >> ray & 1), "ray {ray}");
                        candidate_count += lanes.count_ones();
                    }
                }
            });
            assert!(candidate_count > 50, "{candidate_count}");
        }
    }
}
