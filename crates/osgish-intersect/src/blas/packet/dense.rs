//! The tests of a leaf that many of a packet's rays have reached, with one ray in each SIMD lane.
//!
//! The rays are tested where they are stored, against one triangle at a time, so nothing has to be
//! gathered. Where triangles are large compared with the gaps between the rays, as in a lidar scan
//! of a street, that saves about a tenth of the time.

use fearless_simd::{prelude::*, u64x8};
use nalgebra::Point3;
use osgish_core::internal::PathKey;

use super::Packet;
use super::candidates8::Candidates8;
use super::queue::CandidateQueue;
use crate::blas::leaf::{LANES, RayShears};
use crate::blas::{Instance, TriangleLeaf};
use crate::lanes::{GROUP_SIZE, HALF_GROUP_SIZE, PacketPoints, active_half_groups, fills_parts};
use crate::simd::set_bits;
use crate::triangle::moller_trumbore8::Vector3x8;

/// An `f32` test of whole groups is faster than a test of each ray if the groups that have any of
/// the rays have this many on average.
const MIN_RAYS_PER_GROUP: u32 = 10;

/// Likewise, the average from which an `f64` test of whole half groups is faster than gathering.
const MIN_RAYS_PER_HALF_GROUP: u32 = 2;

/// Returns whether a set of rays is worth an [`intersect_leaf`].
#[inline(always)]
pub(super) fn is_dense(rays: u64) -> bool {
    fills_parts::<GROUP_SIZE>(rays, MIN_RAYS_PER_GROUP)
}

/// Adds the hits of `rays` on one of an instance's leaves to the rays' collectors. A triangle that
/// few of the rays may hit is added to `queue` instead.
#[inline(always)]
pub(super) fn intersect_leaf<'a, S: Simd>(
    simd: S,
    (instance, path): (&Instance, &'a PathKey),
    (leaf_index, leaf): (usize, &TriangleLeaf),
    rays: u64,
    (local_ends, shears): (&[PacketPoints; 2], &RayShears),
    queue: &mut CandidateQueue,
    packet: &mut Packet<'a>,
) {
    let rays_by_lane = leaf.candidate_rays(simd, shears, rays);
    let lanes = !u64x8::load_array(simd, rays_by_lane).simd_eq(0);
    for lane in set_bits(lanes.to_bitmask()).map(|bit| bit % LANES) {
        let rays = rays_by_lane[lane];
        if !fills_parts::<HALF_GROUP_SIZE>(rays, MIN_RAYS_PER_HALF_GROUP) {
            queue.add_triangle(leaf_index, lane, rays);
            continue;
        }
        let primitive = leaf.primitive(lane);
        let [a, b, c] = instance.blas.corners(&instance.geometry, leaf, lane);
        let [starts, ends] = local_ends;
        for half_group in active_half_groups(rays) {
            let first_ray = HALF_GROUP_SIZE * half_group;
            let candidates = Candidates8 {
                ends: [load(simd, starts, half_group), load(simd, ends, half_group)],
                magnitudes: packet.magnitudes.load(simd, half_group),
                corners: [splat(simd, a), splat(simd, b), splat(simd, c)],
                used: rays >> first_ray & ((1 << HALF_GROUP_SIZE) - 1),
            };
            candidates.intersect(
                |index| (first_ray + index, primitive),
                instance,
                path,
                packet,
            );
        }
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, point: Point3<f64>) -> Vector3x8<S> {
    Vector3x8 {
        x: point.x.simd_into(simd),
        y: point.y.simd_into(simd),
        z: point.z.simd_into(simd),
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, [x, y, z]: &PacketPoints, half_group: usize) -> Vector3x8<S> {
    Vector3x8 {
        x: x.load(simd, half_group),
        y: y.load(simd, half_group),
        z: z.load(simd, half_group),
    }
}
