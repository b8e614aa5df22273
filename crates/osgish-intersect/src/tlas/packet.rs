//! Traces coherent segments through the TLAS in ray packets.
//!
//! The rays of a packet share only the BVH node tests. Each ray tests a leaf's triangles with the
//! same code as in `traverse.rs`, so the hits are identical.

use fearless_simd::{dispatch, prelude::*};

use super::nested::PlacedAssembly;
use super::{HitBuffer, QueryContext, TlasEntry};
use crate::blas::BlasQuery;
use crate::bvh::{PACKET_SIZE, PacketPoints, PacketState, RayPacket};
use crate::hit::collector::HitCollector;
use crate::segment::{LineSegment, world_margin};
use crate::simd::{call_outlined, fast_max, set_bits};

/// The active mask that includes every ray of a packet.
const ALL_RAYS_MASK: u64 = (1 << PACKET_SIZE) - 1;

/// The cap on `node_tests_saved`. That count is the number of node tests that single rays would
/// have needed, minus the number that the packets did need.
///
/// Coherent packets raise the count and incoherent packets lower it. Packet tracing stops when the
/// count falls below zero. With the cap, earlier savings can pay for a few incoherent packets, but
/// not for a long run of them.
const MAX_NODE_TESTS_SAVED: i64 = 1000;

/// The world-space segments of one packet.
struct PacketRays<'a> {
    segments: &'a [LineSegment; PACKET_SIZE],
    /// The start points and the end points, in structure-of-arrays layout.
    endpoints: [PacketPoints; 2],
    /// The maximum of `|start| + |end|` over all segments and axes. Error bounds scale with it.
    magnitude: f64,
}

impl<'a> QueryContext<'a> {
    /// Traces segments in packets, from the start of the slice, and returns how many it traced.
    ///
    /// Stops when the segments become incoherent or unsuitable for a packet, when too few remain to
    /// fill a packet, or when `buffer` is full.
    pub(super) fn trace_packets(
        &self,
        segments: &'a [LineSegment],
        buffer: &mut HitBuffer,
    ) -> usize {
        dispatch!(self.level, simd => self.traverse_packets(simd, segments, buffer))
    }

    /// The SIMD kernel of [`trace_packets`](Self::trace_packets).
    #[inline(always)]
    fn traverse_packets<S: Simd>(
        &self,
        simd: S,
        segments: &'a [LineSegment],
        buffer: &mut HitBuffer,
    ) -> usize {
        let mut collectors: [HitCollector<'a>; PACKET_SIZE] =
            std::array::from_fn(|_| self.new_collector());
        let mut traced_count = 0;
        let mut node_tests_saved = 0;
        let (full_packets, _remainder) = segments.as_chunks();
        for packet_segments in full_packets {
            // Traverse the TLAS with the packet.
            let rays = PacketRays::new(packet_segments);
            let Some((bvh, packet)) = self.bvh().zip(self.prepare_packet(simd, &rays)) else {
                break;
            };
            let mut state = PacketState {
                t_max: [1.0; PACKET_SIZE],
                node_tests_saved,
            };
            bvh.traverse_packet(
                simd,
                &packet,
                ALL_RAYS_MASK,
                &mut state,
                #[inline(always)]
                |entry, active_mask, state| {
                    self.intersect_entry_packet(
                        simd,
                        entry,
                        &rays,
                        active_mask,
                        &mut collectors,
                        state,
                    );
                },
            );

            // Finish each segment, and reset its collector for the next packet.
            for (segment, collector) in packet_segments.iter().zip(&mut collectors) {
                self.intersect_outliers(simd, segment, collector);
                buffer.store_hits(traced_count, segment, collector);
                collector.t_max = 1.0;
                traced_count += 1;
            }

            node_tests_saved = state.node_tests_saved.min(MAX_NODE_TESTS_SAVED);
            if node_tests_saved < 0 || buffer.is_full() {
                break;
            }
        }
        traced_count
    }

    /// Converts the segments to a packet in the TLAS's space. Returns `None` if any segment is
    /// outside the range that a packet supports, for example because it starts far from the scene.
    #[inline(always)]
    fn prepare_packet<S: Simd>(&self, simd: S, rays: &PacketRays<'_>) -> Option<RayPacket<S>> {
        let extent = self.tlas.world_bvh().extent();
        let margin = world_margin(rays.magnitude, extent.magnitude);
        RayPacket::try_new(simd, &extent.space, &rays.endpoints, margin)
    }

    /// Intersects the rays in `active_mask` with one *entry*: a leaf of the TLAS, which is usually
    /// one instance of a drawable.
    #[inline(always)]
    fn intersect_entry_packet<S: Simd>(
        &self,
        simd: S,
        entry: &'a TlasEntry,
        rays: &PacketRays<'a>,
        mut active_mask: u64,
        collectors: &mut [HitCollector<'a>; PACKET_SIZE],
        state: &mut PacketState,
    ) {
        // Each ray has its own eye point, so an LOD may select the entry for only some of the rays.
        if self.is_conditional(entry) {
            active_mask = self.active_rays(entry, rays.segments, active_mask);
            if active_mask == 0 {
                return;
            }
        }
        call_outlined(
            simd,
            #[inline(always)]
            || self.intersect_active_entry(simd, entry, rays, active_mask, collectors, state),
        );
    }

    /// Returns those of the rays in `mask` for which the query does not exclude an entry.
    #[inline(never)]
    fn active_rays(&self, entry: &'a TlasEntry, segments: &[LineSegment], mask: u64) -> u64 {
        set_bits(mask)
            .filter(|&ray_index| self.is_active_for_segment(entry, &segments[ray_index]))
            .map(|ray_index| 1 << ray_index)
            .sum()
    }

    /// The part of [`intersect_entry_packet`](Self::intersect_entry_packet) that follows the check
    /// of masks, switches and LODs.
    #[inline(always)]
    fn intersect_active_entry<S: Simd>(
        &self,
        simd: S,
        entry: &'a TlasEntry,
        rays: &PacketRays<'a>,
        active_mask: u64,
        collectors: &mut [HitCollector<'a>; PACKET_SIZE],
        state: &mut PacketState,
    ) {
        // In the common case, traverse the BLAS as a packet too.
        if let Some(instance) = self.tlas.instance(self.scene, entry)
            && instance.blas.is_ordinary()
            && let Some((bvh, packet)) =
                BlasQuery::prepare_packet(simd, instance, &rays.endpoints, rays.magnitude)
        {
            return bvh.traverse_packet(
                simd,
                &packet,
                active_mask,
                state,
                #[inline(always)]
                |leaf, active_mask, state| {
                    // The first loop culls the leaf's triangles in `f32`, and the second tests the
                    // candidates in `f64`. The processor overlaps the iterations of two short loops
                    // better than those of a long one. `% PACKET_SIZE` removes the bounds checks.
                    let mut candidates = [const { None }; PACKET_SIZE];
                    let mut rays_with_candidates = 0;
                    for ray_index in set_bits(active_mask).map(|bit| bit % PACKET_SIZE) {
                        let segment = &rays.segments[ray_index];
                        if let Some((blas_query, _)) = BlasQuery::new(simd, instance, segment) {
                            let candidate_mask = blas_query.candidate_mask(simd, leaf);
                            candidates[ray_index] = Some((blas_query, candidate_mask));
                            rays_with_candidates |= u64::from(candidate_mask != 0) << ray_index;
                        }
                    }
                    for ray_index in set_bits(rays_with_candidates).map(|bit| bit % PACKET_SIZE) {
                        let (blas_query, candidate_mask) = candidates[ray_index]
                            .as_ref()
                            .expect("the first loop stored this ray's candidates");
                        blas_query.intersect_leaf(
                            simd,
                            leaf,
                            *candidate_mask,
                            &entry.path_key,
                            &mut collectors[ray_index],
                        );
                        state.t_max[ray_index] = collectors[ray_index].t_max as f32;
                    }
                },
            );
        }

        if let Some(assembly) = self.owned_assembly(entry)
            && self.try_assembly_packet(simd, assembly, rays, active_mask, collectors, state)
        {
            return;
        }

        // Otherwise, intersect the entry with one ray at a time.
        for ray_index in set_bits(active_mask) {
            let segment = &rays.segments[ray_index];
            self.intersect_entry(simd, entry, segment, &mut collectors[ray_index]);
            state.t_max[ray_index] = collectors[ray_index].t_max as f32;
        }
    }

    /// Intersects the rays in `active_mask` with an *assembly*, the BVH over the entries below a
    /// moving transform. Returns `false` if the rays do not form a packet in the assembly's space.
    #[inline(always)]
    fn try_assembly_packet<S: Simd>(
        &self,
        simd: S,
        assembly: PlacedAssembly<'a>,
        rays: &PacketRays<'a>,
        active_mask: u64,
        collectors: &mut [HitCollector<'a>; PACKET_SIZE],
        state: &mut PacketState,
    ) -> bool {
        call_outlined(
            simd,
            #[inline(always)]
            || {
                let Some(packet) = assembly.prepare_packet(simd, &rays.endpoints, rays.magnitude)
                else {
                    return false;
                };
                assembly.bvh().traverse_packet(
                    simd,
                    &packet,
                    active_mask,
                    state,
                    #[inline(always)]
                    |&id, active_mask, state| {
                        self.intersect_entry_packet(
                            simd,
                            &self.tlas[id],
                            rays,
                            active_mask,
                            collectors,
                            state,
                        );
                    },
                );
                true
            },
        )
    }
}

impl<'a> PacketRays<'a> {
    #[inline(always)]
    fn new(segments: &'a [LineSegment; PACKET_SIZE]) -> Self {
        let mut starts = PacketPoints::default();
        let mut ends = PacketPoints::default();
        let mut magnitudes = [0.0; PACKET_SIZE];
        for axis in 0..3 {
            for (ray_index, segment) in segments.iter().enumerate() {
                let start = segment.start[axis];
                let end = segment.end[axis];
                starts[axis][ray_index] = start;
                ends[axis][ray_index] = end;
                magnitudes[ray_index] = fast_max(magnitudes[ray_index], start.abs() + end.abs());
            }
        }
        let magnitude = magnitudes.into_iter().fold(0.0, fast_max);
        Self {
            segments,
            endpoints: [starts, ends],
            magnitude,
        }
    }
}
