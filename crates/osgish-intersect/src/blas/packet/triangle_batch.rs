//! Gathers eight pairs of a ray and a triangle, and runs the `f64` test on them together.
//!
//! It gives the same hits as [`BlasQuery::intersect_leaf`](crate::blas::BlasQuery::intersect_leaf).
//! It saves a lidar or a vehicle's probes about a tenth of their time.

use fearless_simd::{f64x8, prelude::*};
use osgish_core::internal::PathKey;

use super::Packet;
use crate::blas::traverse::{add_hit, intersect_watertight};
use crate::blas::{Instance, TriangleLeaf};
use crate::lanes::PacketPoints;
use crate::simd::set_bits;
use crate::triangle::TriangleHit;
use crate::triangle::moller_trumbore8::{self, Vector3x8};

const BATCH_SIZE: usize = 8;

/// Eight points, indexed by axis and then by lane.
type Points<T> = [[T; BATCH_SIZE]; 3];

/// Up to eight rays of a packet, each with a triangle of the same instance.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct TriangleBatch {
    /// The segments' start points and end points in local space.
    local_ends: [Points<f64>; 2],
    /// The triangles' corners in local space, unless the leaves hold them exactly.
    local_corners: [Points<f64>; 3],
    magnitudes: [f64; BATCH_SIZE],
    /// The triangles' corners in BVH space, if the leaves hold them exactly.
    leaf_corners: [Points<f32>; 3],
    primitives: [u32; BATCH_SIZE],
    rays: [usize; BATCH_SIZE],
    len: usize,
}

impl TriangleBatch {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.len >= BATCH_SIZE
    }

    /// Adds the triangle in one lane of a leaf, and one ray of a packet.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        instance: &Instance,
        (leaf, lane): (&TriangleLeaf, usize),
        ray: usize,
        packet: &Packet<'_>,
        local_ends: &[PacketPoints; 2],
    ) {
        let index = self.len;
        self.len += 1;
        self.rays[index] = ray;
        self.primitives[index] = leaf.primitive(lane);
        self.magnitudes[index] = packet.magnitudes[ray];
        for (points, [x, y, z]) in self.local_ends.iter_mut().zip(local_ends) {
            set_point(points, index, [x[ray], y[ray], z[ray]]);
        }
        if instance.blas.has_exact_vertices {
            for (corner, points) in self.leaf_corners.iter_mut().enumerate() {
                set_point(points, index, leaf.corner(lane, corner));
            }
        } else {
            let corners = instance.geometry.corners_of(leaf.primitive(lane));
            for (points, corner) in self.local_corners.iter_mut().zip(corners) {
                set_point(points, index, corner.into());
            }
        }
    }

    /// Adds the hits to the rays' collectors, and empties the batch.
    #[inline(always)]
    pub(super) fn intersect<'a, S: Simd>(
        &mut self,
        simd: S,
        instance: &Instance,
        path: &'a PathKey,
        packet: &mut Packet<'a>,
    ) {
        let [start, end] = &self.local_ends;
        let magnitudes = f64x8::load_array_ref(simd, &self.magnitudes);
        let tests = moller_trumbore8::intersect(
            [load(simd, start), load(simd, end)],
            instance.local_space.error_bound(magnitudes),
            [
                self.corner(simd, instance, 0),
                self.corner(simd, instance, 1),
                self.corner(simd, instance, 2),
            ],
        );
        let ([x, y, z], is_in_range) = instance.local_space.normals_to_world_fast(tests.normal);
        let used = (1 << std::mem::take(&mut self.len)) - 1;
        let hits = used & (tests.is_hit & is_in_range).to_bitmask();
        let uncertain = used & !hits & !tests.is_miss.to_bitmask();

        // `black_box` stores the vectors once. Otherwise they are stored again for every hit.
        let [a, b, c] = tests.barycentric;
        let results = [tests.t, a, b, c, x, y, z];
        let [t, a, b, c, x, y, z] = std::hint::black_box(&results);
        for index in set_bits(hits).map(|bit| bit % BATCH_SIZE) {
            let hit = TriangleHit {
                t: t[index],
                primitive: self.primitives[index],
                barycentric: [a[index], b[index], c[index]],
                normal: [x[index], y[index], z[index]].into(),
                seam_tolerance: None,
            };
            packet.with_ray(
                self.rays[index],
                #[inline(always)]
                |world, collector| add_hit(hit, world, path, collector),
            );
        }
        for index in set_bits(uncertain) {
            packet.with_ray(self.rays[index], |world, collector| {
                intersect_watertight(instance, world, self.primitives[index], path, collector);
            });
        }
    }

    /// Returns one corner of each triangle in local space.
    #[inline(always)]
    fn corner<S: Simd>(&self, simd: S, instance: &Instance, corner: usize) -> Vector3x8<S> {
        let blas = &instance.blas;
        if blas.has_exact_vertices {
            blas.space
                .to_source_space8(simd, &self.leaf_corners[corner])
        } else {
            load(simd, &self.local_corners[corner])
        }
    }
}

#[inline(always)]
fn set_point<T>(points: &mut Points<T>, index: usize, point: [T; 3]) {
    [points[0][index], points[1][index], points[2][index]] = point;
}

#[inline(always)]
fn load<S: Simd>(simd: S, [x, y, z]: &Points<f64>) -> Vector3x8<S> {
    [
        f64x8::load_array_ref(simd, x),
        f64x8::load_array_ref(simd, y),
        f64x8::load_array_ref(simd, z),
    ]
}
