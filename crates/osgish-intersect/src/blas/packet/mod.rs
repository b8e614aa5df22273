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
use crate::bvh::{ChildHits, PacketTraversal};
use crate::lanes::{PACKET_SIZE, PacketPoints};
use crate::simd::{call_outlined, set_bits};

/// The capacity of the queue of candidates. The queue is emptied when it is half full, because the
/// next leaf may add an item for every ray.
const QUEUE_CAPACITY: usize = 2 * PACKET_SIZE;

/// The number of candidates that are worth an `f64` test before the next node. A longer wait would
/// fill more SIMD lanes, but would traverse more nodes with an outdated `t_max`.
const MIN_QUEUE_LEN: usize = 4;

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

        let mut leaves = ChildHits::NONE;
        let mut is_finished = false;
        while !is_finished {
            let mut queue_len = 0;
            while queue_len < MIN_QUEUE_LEN || (queue_len < PACKET_SIZE && !leaves.is_empty()) {
                if leaves.is_empty() {
                    let Some(next) = self.traversal.next_leaves(simd, &bvh, &mut packet.state)
                    else {
                        is_finished = true;
                        break;
                    };
                    leaves = next;
                }
                let (leaf, rays) = leaves.pop_leaf(&bvh);
                // To avoid a branch, an item is always written, and kept only if it has a triangle.
                for ray in set_bits(rays) {
                    let lanes = leaf.candidate_mask(simd, &self.shears.get(ray)) as u8;
                    let ray = ray as u8;
                    self.queue[queue_len % QUEUE_CAPACITY] = Candidates { leaf, ray, lanes };
                    queue_len += usize::from(lanes != 0);
                }
            }
            self.intersect_queue(simd, queue_len, instance, path, packet);
        }
        out_of_range
    }

    /// Runs the `f64` test on the triangles of the first `len` items of the queue.
    #[inline(always)]
    fn intersect_queue<S: Simd>(
        &mut self,
        simd: S,
        len: usize,
        instance: &Instance,
        path: &'a PathKey,
        packet: &mut Packet<'a>,
    ) {
        let mut triangles = self.queue[..len].iter().flat_map(|candidates| {
            set_bits(candidates.lanes.into()).map(move |lane| (candidates, lane))
        });
        loop {
            while !self.batch.is_full()
                && let Some((&Candidates { leaf, ray, .. }, lane)) = triangles.next()
            {
                self.batch
                    .push(instance, (leaf, lane), ray.into(), packet, &self.local_ends);
            }
            if self.batch.is_empty() {
                return;
            }
            call_outlined(
                simd,
                #[inline(always)]
                || self.batch.intersect(simd, instance, path, packet),
            );
        }
    }
}
