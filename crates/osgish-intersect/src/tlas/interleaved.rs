//! Traces many incoherent segments at once, by interleaving the steps of their traversals.
//!
//! A single traversal spends most of its time stalled on a cache miss, on the previous AABB test or
//! on a mispredicted branch. Here each ray in flight occupies a *slot*, and all the slots that are
//! at the same stage run through one short loop. The iterations are independent, so the processor
//! overlaps them. Each segment gets exactly the same hits as when `traverse.rs` traces it alone.

use fearless_simd::prelude::*;
use osgish_core::internal::PathKey;

use super::{EntryId, HitBuffer, QueryContext, TlasEntry};
use crate::blas::{BlasQuery, TriangleLeaf};
use crate::bvh::{InterleavedTraversal, Prefetch, RAYS_IN_FLIGHT, SlotMasks};
use crate::hit::collector::HitCollector;
use crate::segment::LineSegment;
use crate::simd::{dispatch, set_bits};

/// The mask that includes every slot. A set of slots is a `u64` with one bit for each slot.
const ALL_SLOTS: u64 = u64::MAX;

/// The state of the rays in flight. Each array is indexed by slot.
struct InFlightRays<'a> {
    tlas_traversal: InterleavedTraversal<'a, TlasEntry>,
    /// The traversals of *assemblies*, the BVHs below moving transforms, if the TLAS has any.
    assembly_traversal: Option<Box<InterleavedTraversal<'a, EntryId>>>,
    blas_traversal: InterleavedTraversal<'a, TriangleLeaf>,
    /// The query for the instance that each ray is traversing, and the path to that instance.
    blas_queries: [Option<(BlasQuery<'a>, &'a PathKey)>; RAYS_IN_FLIGHT],
    /// Each ray's current BLAS leaf, and a mask of the leaf's triangles that need the `f64` test.
    candidates: [Option<(&'a TriangleLeaf, u64)>; RAYS_IN_FLIGHT],
    collectors: [HitCollector<'a>; RAYS_IN_FLIGHT],
    /// Each ray's index in the batch.
    segment_indices: [usize; RAYS_IN_FLIGHT],
}

impl<'a> QueryContext<'a> {
    /// Traces the segments whose indices are in `order`, stopping early if `buffer` fills up.
    /// Returns how many it traced.
    pub(super) fn trace_interleaved(
        &self,
        segments: &'a [LineSegment],
        order: &[usize],
        buffer: &mut HitBuffer,
    ) -> usize {
        dispatch!(self.level, simd => {
            self.traverse_interleaved(simd, segments, order, &mut self.new_in_flight_rays(), buffer)
        })
    }

    #[inline(never)]
    fn new_in_flight_rays(&self) -> InFlightRays<'a> {
        let has_assemblies = self.tlas.assemblies.nested_count() > 0;
        InFlightRays {
            tlas_traversal: InterleavedTraversal::new(),
            assembly_traversal: has_assemblies.then(|| Box::new(InterleavedTraversal::new())),
            blas_traversal: InterleavedTraversal::new(),
            blas_queries: [const { None }; RAYS_IN_FLIGHT],
            candidates: [None; RAYS_IN_FLIGHT],
            collectors: std::array::from_fn(|_| self.new_collector()),
            segment_indices: [0; RAYS_IN_FLIGHT],
        }
    }

    /// The SIMD kernel of [`trace_interleaved`](Self::trace_interleaved). Each round of its loop
    /// advances every slot by one stage.
    #[inline(always)]
    fn traverse_interleaved<S: Simd>(
        &self,
        simd: S,
        segments: &'a [LineSegment],
        order: &[usize],
        in_flight: &mut InFlightRays<'a>,
        buffer: &mut HitBuffer,
    ) -> usize {
        let InFlightRays {
            tlas_traversal,
            assembly_traversal,
            blas_traversal,
            blas_queries,
            candidates,
            collectors,
            segment_indices,
        } = in_flight;
        let mut idle_slots = ALL_SLOTS;
        let mut slots_in_assembly = 0;
        let mut slots_in_blas = 0;
        let single_instance = self.single_instance();
        let mut waiting = 0..order.len();
        while idle_slots != ALL_SLOTS || !waiting.is_empty() {
            // Start a waiting segment in each idle slot.
            let previously_idle = idle_slots;
            for (slot, position) in set_bits(idle_slots).zip(&mut waiting) {
                let segment_index = order[position];
                let segment = &segments[segment_index];
                segment_indices[slot] = segment_index;
                collectors[slot].t_max = 1.0;
                if single_instance.is_none()
                    && let Some((bvh, ray)) = self.prepare_ray(simd, segment)
                {
                    tlas_traversal.start(slot, bvh, ray, 1.0);
                }
                idle_slots &= !(1 << slot);
            }

            // Test one TLAS node for each ray. If the scene has only one instance, a new ray goes
            // straight to that instance's leaf.
            let tlas_slots = if single_instance.is_some() {
                let started = previously_idle & !idle_slots;
                SlotMasks {
                    at_node: 0,
                    at_leaf: started,
                    finished: !started,
                }
            } else {
                let slots_in_tlas = !(slots_in_assembly | slots_in_blas);
                let slots = tlas_traversal.pop_stacks(simd, slots_in_tlas, Prefetch::Disabled);
                tlas_traversal.prefetch(slots.at_leaf);
                tlas_traversal.intersect_nodes(simd, slots.at_node, Prefetch::Disabled);
                slots
            };

            // Test one node for each ray in an assembly.
            let mut slots_at_member = 0;
            if let Some(traversal) = assembly_traversal {
                let waiting_slots = slots_in_assembly & !slots_in_blas;
                let slots = traversal.pop_stacks(simd, waiting_slots, Prefetch::Enabled);
                traversal.intersect_nodes(simd, slots.at_node, Prefetch::Enabled);
                slots_at_member = slots.at_leaf;
                slots_in_assembly &= !slots.finished;
            }

            // Start a traversal of an assembly or a BLAS for each ray that has reached an entry.
            // Only the outermost assemblies are interleaved.
            let slots_at_entry = tlas_slots.at_leaf | slots_at_member;
            for slot in set_bits(slots_at_entry) {
                let segment = &segments[segment_indices[slot]];
                let entry = match assembly_traversal {
                    Some(traversal) if slots_at_member >> slot & 1 == 1 => {
                        &self.tlas[*traversal.take_leaf(slot)]
                    }
                    _ => single_instance.unwrap_or_else(|| tlas_traversal.take_leaf(slot)),
                };
                if let Some(traversal) = assembly_traversal
                    && slots_in_assembly >> slot & 1 == 0
                    && let Some(assembly) = self.owned_assembly(entry)
                    && (!self.is_conditional(entry) || self.is_active_for_segment(entry, segment))
                    && let Some(Some(ray)) = assembly.prepare_ray(simd, segment)
                {
                    traversal.start(slot, assembly.bvh(), ray, collectors[slot].t_max);
                    slots_in_assembly |= 1 << slot;
                } else if let Some(instance) =
                    self.resolve_instance(entry, segment, &mut collectors[slot])
                    && let Some((blas_query, ray)) = BlasQuery::new(simd, instance, segment)
                {
                    blas_traversal.start(slot, blas_query.bvh(), ray, collectors[slot].t_max);
                    blas_queries[slot] = Some((blas_query, &entry.path_key));
                } else {
                    tlas_traversal.set_t_max(slot, collectors[slot].t_max);
                    if let Some(traversal) = assembly_traversal {
                        traversal.set_t_max(slot, collectors[slot].t_max);
                    }
                }
            }
            slots_in_blas |= slots_at_entry;

            // Test one BLAS node for each ray.
            let blas_slots = blas_traversal.pop_stacks(simd, slots_in_blas, Prefetch::Enabled);
            blas_traversal.intersect_nodes(simd, blas_slots.at_node, Prefetch::Enabled);

            // At each BLAS leaf, cull the triangles in `f32`.
            let mut slots_with_candidates = 0;
            for slot in set_bits(blas_slots.at_leaf) {
                let (blas_query, _) = blas_queries[slot]
                    .as_ref()
                    .expect("a slot at a BLAS leaf has a BLAS query");
                let leaf = blas_traversal.take_leaf(slot);
                let candidate_mask = blas_query.candidate_mask(simd, leaf);
                candidates[slot] = Some((leaf, candidate_mask));
                slots_with_candidates |= u64::from(candidate_mask != 0) << slot;
            }

            // Test the remaining triangles in `f64`.
            for slot in set_bits(slots_with_candidates) {
                let ((blas_query, path_key), (leaf, candidate_mask)) = blas_queries[slot]
                    .as_ref()
                    .zip(candidates[slot])
                    .expect("the previous loop stored this slot's candidates");
                let collector = &mut collectors[slot];
                blas_query.intersect_leaf(simd, leaf, candidate_mask, path_key, collector);
                blas_traversal.set_t_max(slot, collector.t_max);
                if let Some(traversal) = assembly_traversal {
                    traversal.set_t_max(slot, collector.t_max);
                }
                tlas_traversal.set_t_max(slot, collector.t_max);
            }
            slots_in_blas &= !blas_slots.finished;

            // Store the hits of the rays that have finished every level, and free their slots.
            let finished_slots =
                tlas_slots.finished & !(slots_in_assembly | slots_in_blas | idle_slots);
            for slot in set_bits(finished_slots) {
                let segment = &segments[segment_indices[slot]];
                self.intersect_outliers(simd, segment, &mut collectors[slot]);
                buffer.store_hits(segment_indices[slot], segment, &mut collectors[slot]);
            }
            idle_slots |= finished_slots;

            // Once the buffer is full, finish the rays in flight but start no more.
            if buffer.is_full() {
                waiting.end = waiting.start;
            }
        }
        waiting.end
    }
}
