//! Gathers eight candidates, each a ray and a triangle, and runs the `f64` test on them together.
//!
//! Compared with testing each candidate alone, that saves a lidar about a tenth of its time.

use fearless_simd::{f64x8, prelude::*};
use osgish_core::internal::PathKey;

use super::Packet;
use super::candidates8::{CANDIDATE_COUNT, Candidates8};
use crate::blas::{Instance, TriangleLeaf};
use crate::lanes::PacketPoints;
use crate::triangle::moller_trumbore8::Vector3x8;

/// Eight points, indexed by axis and then by lane.
type Points<T> = [[T; CANDIDATE_COUNT]; 3];

/// Up to eight rays of a packet, each with a triangle of the same instance.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct TriangleBatch {
    /// The segments' start points and end points in local space.
    local_ends: [Points<f64>; 2],
    /// The triangles' corners in local space, unless the leaves hold them exactly.
    local_corners: [Points<f64>; 3],
    magnitudes: [f64; CANDIDATE_COUNT],
    /// The triangles' corners in BVH space, if the leaves hold them exactly.
    leaf_corners: [Points<f32>; 3],
    primitives: [u32; CANDIDATE_COUNT],
    rays: [usize; CANDIDATE_COUNT],
}

impl TriangleBatch {
    /// Stores the triangle in one lane of a leaf, and one ray of a packet, at `index`.
    #[inline(always)]
    pub(super) fn set(
        &mut self,
        index: usize,
        instance: &Instance,
        (leaf, lane): (&TriangleLeaf, usize),
        (ray, local_ends): (usize, &[PacketPoints; 2]),
        packet: &Packet<'_>,
    ) {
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

    /// Tests the first `len` candidates, and adds the hits to the rays' collectors.
    #[inline(always)]
    pub(super) fn intersect<'a, S: Simd>(
        &self,
        simd: S,
        len: usize,
        instance: &Instance,
        path: &'a PathKey,
        packet: &mut Packet<'a>,
    ) {
        let [start, end] = &self.local_ends;
        let candidates = Candidates8 {
            ends: [load(simd, start), load(simd, end)],
            magnitudes: f64x8::load_array_ref(simd, &self.magnitudes),
            corners: [
                self.corner(simd, instance, 0),
                self.corner(simd, instance, 1),
                self.corner(simd, instance, 2),
            ],
            used: (1 << len) - 1,
        };
        let ids_at = |index: usize| (self.rays[index], self.primitives[index]);
        candidates.intersect(ids_at, instance, path, packet);
    }

    /// Returns one corner of each triangle in local space.
    #[inline(always)]
    fn corner<S: Simd>(&self, simd: S, instance: &Instance, corner: usize) -> Vector3x8<S> {
        let blas = &instance.blas;
        if blas.has_exact_vertices {
            blas.space
                .to_source_space8(simd, &self.leaf_corners[corner])
                .into()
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
    Vector3x8 {
        x: f64x8::load_array_ref(simd, x),
        y: f64x8::load_array_ref(simd, y),
        z: f64x8::load_array_ref(simd, z),
    }
}
