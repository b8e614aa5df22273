//! The `f64` test on eight *candidates*, each of which is a ray and a triangle.
//!
//! It gives the same hits as [`BlasQuery::intersect_leaf`](crate::blas::BlasQuery::intersect_leaf).

use fearless_simd::{f64x8, prelude::*};
use osgish_core::internal::PathKey;

use super::Packet;
use crate::blas::Instance;
use crate::blas::traverse::{add_hit, intersect_watertight};
use crate::simd::set_bits;
use crate::triangle::TriangleHit;
use crate::triangle::moller_trumbore8::{self, Vector3x8};

pub(super) const CANDIDATE_COUNT: usize = 8;

/// A ray of a packet and a triangle in each SIMD lane, in an instance's local space.
pub(super) struct Candidates8<S: Simd> {
    /// The segments' start points and end points.
    pub(super) ends: [Vector3x8<S>; 2],
    /// The segments' [`Packet::magnitudes`].
    pub(super) magnitudes: f64x8<S>,
    pub(super) corners: [Vector3x8<S>; 3],
    /// A bit for each lane that holds a candidate.
    pub(super) used: u64,
}

impl<S: Simd> Candidates8<S> {
    /// Adds the hits to the rays' collectors. `ids_at` returns a lane's ray and primitive.
    #[inline(always)]
    pub(super) fn intersect<'a>(
        &self,
        ids_at: impl Fn(usize) -> (usize, u32),
        instance: &Instance,
        path: &'a PathKey,
        packet: &mut Packet<'a>,
    ) {
        let error_bounds = instance.local_space.error_bound(self.magnitudes);
        let tests = moller_trumbore8::intersect(self.ends, error_bounds, self.corners);
        let (normal, is_in_range) = instance.local_space.normals_to_world_fast(tests.normal);
        let hits = self.used & (tests.is_hit & is_in_range).to_bitmask();
        let uncertain = self.used & !hits & !tests.is_miss.to_bitmask();

        // `black_box` stores the vectors once. Otherwise they are stored again for every hit.
        let [a, b, c] = tests.barycentric;
        let results = [tests.t, a, b, c, normal.x, normal.y, normal.z];
        let [t, a, b, c, x, y, z] = std::hint::black_box(&results);
        for index in set_bits(hits).map(|bit| bit % CANDIDATE_COUNT) {
            let (ray, primitive) = ids_at(index);
            let hit = TriangleHit {
                t: t[index],
                primitive,
                barycentric: [a[index], b[index], c[index]],
                normal: [x[index], y[index], z[index]].into(),
                seam_tolerance: None,
            };
            packet.with_ray(
                ray,
                #[inline(always)]
                |world, collector| add_hit(hit, world, path, collector),
            );
        }
        for (ray, primitive) in set_bits(uncertain).map(ids_at) {
            packet.with_ray(ray, |world, collector| {
                intersect_watertight(instance, world, primitive, path, collector);
            });
        }
    }
}
