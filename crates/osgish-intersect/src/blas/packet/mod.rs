//! Intersection of a packet of segments with the triangles of one instance.
//!
//! The rays share the transform to local space and the BVH's node tests. At a leaf, each ray culls
//! the triangles in `f32` as a single ray does. The survivors get the `f64` test eight at a time.
//! A leaf that many rays reach has [`dense`] versions of both tests.

mod candidates8;
mod dense;
mod queue;
mod triangle_batch;
mod world;

use fearless_simd::prelude::*;
use osgish_core::internal::PathKey;

use candidates8::CANDIDATE_COUNT;
use queue::CandidateQueue;
use triangle_batch::TriangleBatch;
pub(crate) use world::Packet;

use super::Instance;
use super::leaf::RayShears;
use super::traverse::MARGIN_ERROR_FACTOR;
use crate::bvh::PacketTraversal;
use crate::lanes::PacketPoints;
use crate::simd::call_outlined;

/// The length at which the queue is worth an `f64` test before traversal goes on. A longer wait
/// would fill more SIMD lanes, but would traverse more nodes with an outdated `t_max`.
const MIN_QUEUE_LEN: usize = 4;

/// The working memory for tracing a [`Packet`] through a BLAS.
#[derive(Default)]
pub(crate) struct BlasPacket {
    traversal: PacketTraversal,
    /// The segments' start points and end points in the instance's local space.
    local_ends: [PacketPoints; 2],
    shears: RayShears,
    queue: CandidateQueue,
    batch: TriangleBatch,
}

impl BlasPacket {
    /// Adds the hits of the `active` rays on an instance's inlier triangles to their collectors.
    /// Returns the rays that are out of range for a packet, which the caller must trace singly.
    #[inline(always)]
    pub(super) fn intersect<'a, S: Simd>(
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

        let mut is_finished = false;
        while !is_finished {
            let leaves = self.traversal.next_leaves(simd, &bvh, &mut packet.state);
            is_finished = leaves.is_empty();
            for &(index, rays) in leaves {
                let leaf = (index, &bvh.leaves[index]);
                if !dense::is_dense(rays) {
                    self.queue.add_leaf(simd, leaf, rays, &self.shears);
                    continue;
                }
                let (local, queue) = ((&self.local_ends, &self.shears), &mut self.queue);
                call_outlined(
                    simd,
                    #[inline(always)]
                    || {
                        dense::intersect_leaf(
                            simd,
                            (instance, path),
                            leaf,
                            rays,
                            local,
                            queue,
                            packet,
                        )
                    },
                );
            }
            let min_len = if is_finished { 1 } else { MIN_QUEUE_LEN };
            if self.queue.len() >= min_len {
                call_outlined(
                    simd,
                    #[inline(always)]
                    || self.intersect_queue(simd, instance, path, packet),
                );
            }
        }
        out_of_range
    }

    /// Runs the `f64` test on the queued triangles, and empties the queue.
    #[inline(always)]
    fn intersect_queue<'a, S: Simd>(
        &mut self,
        simd: S,
        instance: &Instance,
        path: &'a PathKey,
        packet: &mut Packet<'a>,
    ) {
        let leaves = instance.blas.bvh().leaves;
        let mut candidates = self.queue.drain();
        loop {
            let mut len = 0;
            for (index, candidate) in (0..CANDIDATE_COUNT).zip(&mut candidates) {
                let triangle = (&leaves[candidate.leaf_index], candidate.lane);
                let ray = (candidate.ray, &self.local_ends);
                self.batch.set(index, instance, triangle, ray, packet);
                len += 1;
            }
            if len == 0 {
                return;
            }
            self.batch.intersect(simd, len, instance, path, packet);
        }
    }
}
