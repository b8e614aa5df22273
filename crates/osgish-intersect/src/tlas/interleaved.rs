//! Asking the index about many segments, which take their steps in turn.
//!
//! One search on its own mostly waits: for memory, for the last box test, for a mispredicted
//! branch. Here those at the same stage go one after another through a short loop, so the processor
//! overlaps them. Each finds just what `traverse.rs` would.

use fearless_simd::{dispatch, prelude::*};
use osgish_core::internal::PathKey;

use super::{HitBuffer, QueryContext, TlasEntry};
use crate::blas::{BlasQuery, TriangleLeaf};
use crate::bvh::{InterleavedTraversal, Prefetch, RAYS_IN_FLIGHT, SlotMasks};
use crate::hit::collector::HitCollector;
use crate::segment::LineSegment;
use crate::simd::set_bits;

/// The segments that are under way, by track.
struct InFlightRays<'a> {
    /// In the index's tree, and in a mesh's.
    outer: InterleavedTraversal<'a, TlasEntry>,
    inner: InterleavedTraversal<'a, TriangleLeaf>,
    meshes: [Option<(BlasQuery<'a>, &'a PathKey)>; RAYS_IN_FLIGHT],
    /// A leaf with lanes to be decided.
    candidates: [Option<(&'a TriangleLeaf, u64)>; RAYS_IN_FLIGHT],
    collectors: [HitCollector<'a>; RAYS_IN_FLIGHT],
    numbers: [usize; RAYS_IN_FLIGHT],
}

impl<'a> QueryContext<'a> {
    /// Answers the segments from `first` on, and returns the number of the first that is left.
    pub(super) fn trace_interleaved(
        &self,
        segments: &'a [LineSegment],
        first: usize,
        buffer: &mut HitBuffer,
    ) -> usize {
        dispatch!(self.level, simd => self.run(simd, segments, first, &mut self.new_in_flight_rays(), buffer))
    }

    #[inline(never)]
    fn new_in_flight_rays(&self) -> InFlightRays<'a> {
        InFlightRays {
            outer: InterleavedTraversal::new(),
            inner: InterleavedTraversal::new(),
            meshes: [const { None }; RAYS_IN_FLIGHT],
            candidates: [None; RAYS_IN_FLIGHT],
            collectors: std::array::from_fn(|_| self.new_collector()),
            numbers: [0; RAYS_IN_FLIGHT],
        }
    }

    #[inline(always)]
    fn run<S: Simd>(
        &self,
        simd: S,
        segments: &'a [LineSegment],
        first: usize,
        in_flight: &mut InFlightRays<'a>,
        buffer: &mut HitBuffer,
    ) -> usize {
        let InFlightRays {
            outer,
            inner,
            meshes,
            candidates,
            collectors,
            numbers,
        } = in_flight;
        let (mut idle, mut in_mesh) = (u64::MAX, 0);
        let single_instance = self.single_instance();
        let mut waiting = first..segments.len();
        while idle != u64::MAX || !waiting.is_empty() {
            // Each round takes every track one stage on. First, idle ones get a segment.
            let was_idle = idle;
            for (slot, number) in set_bits(idle).zip(&mut waiting) {
                let segment = &segments[number];
                (numbers[slot], collectors[slot].t_max) = (number, 1.0);
                if single_instance.is_none()
                    && let Some((bvh, ray)) = self.prepare_ray(simd, segment)
                {
                    outer.start(slot, bvh, ray, 1.0);
                }
                idle &= !(1 << slot);
            }

            // In the index: test nodes, and enter the instances at leaves.
            let above = if single_instance.is_some() {
                let started = was_idle & !idle;
                SlotMasks {
                    at_node: 0,
                    at_leaf: started,
                    finished: !started,
                }
            } else {
                let above = outer.pop_stacks(simd, !in_mesh, Prefetch::Disabled);
                outer.prefetch(above.at_leaf);
                outer.intersect_nodes(simd, above.at_node, Prefetch::Disabled);
                above
            };
            for slot in set_bits(above.at_leaf) {
                let entry = single_instance.unwrap_or_else(|| outer.take_leaf(slot));
                let segment = &segments[numbers[slot]];
                if let Some(instance) = self.resolve_instance(entry, segment, &mut collectors[slot])
                    && let Some((blas_query, ray)) = BlasQuery::new(simd, instance, segment)
                {
                    inner.start(slot, blas_query.bvh(), ray, collectors[slot].t_max);
                    meshes[slot] = Some((blas_query, &entry.path_key));
                } else {
                    outer.set_t_max(slot, collectors[slot].t_max);
                }
            }
            in_mesh |= above.at_leaf;

            // In the meshes: test nodes, sift leaves, and decide on what is left of them.
            let below = inner.pop_stacks(simd, in_mesh, Prefetch::Enabled);
            inner.intersect_nodes(simd, below.at_node, Prefetch::Enabled);
            let mut deciding = 0;
            for slot in set_bits(below.at_leaf) {
                let (blas_query, _) = meshes[slot].as_ref().expect("it is in a mesh");
                let leaf = inner.take_leaf(slot);
                let lanes = blas_query.candidate_mask(simd, leaf);
                candidates[slot] = Some((leaf, lanes));
                deciding |= u64::from(lanes != 0) << slot;
            }
            for slot in set_bits(deciding) {
                let ((blas_query, path_key), (leaf, lanes)) = meshes[slot]
                    .as_ref()
                    .zip(candidates[slot])
                    .expect("it has candidates");
                blas_query.intersect_leaf(simd, leaf, lanes, path_key, &mut collectors[slot]);
                inner.set_t_max(slot, collectors[slot].t_max);
                outer.set_t_max(slot, collectors[slot].t_max);
            }
            in_mesh &= !below.finished;

            let finishing = above.finished & !in_mesh & !idle;
            for slot in set_bits(finishing) {
                let segment = &segments[numbers[slot]];
                self.intersect_outliers(simd, segment, &mut collectors[slot]);
                buffer.store_hits(numbers[slot], segment, &mut collectors[slot]);
            }
            idle |= finishing;
            if buffer.is_full() {
                waiting.end = waiting.start;
            }
        }
        waiting.end
    }
}
