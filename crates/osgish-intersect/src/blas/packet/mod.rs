//! Intersection of a packet of segments with the triangles of one instance.
//!
//! The rays share the transform to local space and the BVH's node tests. At a leaf, each ray culls
//! the triangles in `f32` as a single ray does. The survivors get the `f64` test eight at a time.

mod triangle_batch;
mod world;

use fearless_simd::prelude::*;
use osgish_core::internal::PathKey;

use triangle_batch::TriangleBatch;
pub(crate) use world::Packet;

use super::leaf::RayShears;
use super::traverse::MARGIN_ERROR_FACTOR;
use super::{Instance, TriangleLeaf};
use crate::bvh::PacketTraversal;
use crate::lanes::{PACKET_SIZE, PacketPoints};
use crate::simd::set_bits;

/// The capacity of the queue of candidates. The queue is emptied when it is half full, because the
/// next leaf may add an item for every ray.
const QUEUE_CAPACITY: usize = 2 * PACKET_SIZE;

/// The working memory for tracing a [`Packet`] through a BLAS.
pub(crate) struct BlasPacket<'a> {
    traversal: PacketTraversal,
    /// The segments' start points and end points in the instance's local space.
    local_ends: [PacketPoints; 2],
    shears: RayShears,
    queue: [Candidates<'a>; QUEUE_CAPACITY],
    batch: TriangleBatch,
}

/// The triangles of one leaf that have passed one ray's `f32` test.
#[derive(Clone, Copy)]
struct Candidates<'a> {
    leaf: &'a TriangleLeaf,
    ray: u8,
    /// A bit for each of the triangles.
    lanes: u8,
}

impl<'a> BlasPacket<'a> {
    pub(crate) fn new() -> Self {
        let unused = Candidates {
            leaf: &TriangleLeaf::EMPTY,
            ray: 0,
            lanes: 0,
        };
        Self {
            traversal: PacketTraversal::default(),
            local_ends: Default::default(),
            shears: RayShears::default(),
            queue: [unused; _],
            batch: TriangleBatch::default(),
        }
    }

    /// Adds the hits of the `active` rays on an instance's inlier triangles to their collectors.
    /// Returns the rays that are out of range for a packet, which the caller must trace singly.
    #[inline(always)]
    pub(super) fn intersect<S: Simd>(
        &mut self,
        simd: S,
        instance: &'a Instance,
        path: &'a PathKey,
        packet: &mut Packet<'a>,
        active: u64,
    ) -> u64 {
        let local_space = &instance.local_space;
        local_space.packet_to_local(simd, &packet.endpoints, active, &mut self.local_ends);
        let margin = MARGIN_ERROR_FACTOR * local_space.error_bound(packet.magnitude);
        let bvh = instance.blas.bvh();
        let out_of_range = self.traversal.start(
            simd,
            (bvh.root, &instance.blas.space),
            (&self.local_ends, margin),
            active,
            #[inline(always)]
            |group, rays| self.shears.set(group, rays),
        );

        let mut queue_len = 0;
        loop {
            let next = self.traversal.next_leaf(simd, &bvh, &mut packet.state);
            if let Some((leaf, rays)) = next {
                // To avoid a branch, an item is always written, and kept only if it has a triangle.
                for ray in set_bits(rays) {
                    let lanes = leaf.candidate_mask(simd, &self.shears.get(ray)) as u8;
                    let ray = ray as u8;
                    self.queue[queue_len % QUEUE_CAPACITY] = Candidates { leaf, ray, lanes };
                    queue_len += usize::from(lanes != 0);
                }
                // Sibling leaves share their `f64` tests, but the next node needs the new `t_max`.
                if queue_len < PACKET_SIZE && self.traversal.is_at_leaf() {
                    continue;
                }
            }

            let mut triangles = self.queue[..queue_len].iter().flat_map(|candidates| {
                set_bits(candidates.lanes.into()).map(move |lane| (candidates, lane))
            });
            loop {
                while !self.batch.is_full()
                    && let Some((&Candidates { leaf, ray, .. }, lane)) = triangles.next()
                {
                    let ray = usize::from(ray);
                    self.batch
                        .push(instance, (leaf, lane), ray, packet, &self.local_ends);
                }
                if self.batch.is_empty() {
                    break;
                }
                self.batch.intersect(simd, instance, path, packet);
            }
            queue_len = 0;
            if next.is_none() {
                return out_of_range;
            }
        }
    }
}
