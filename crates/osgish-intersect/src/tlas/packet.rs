//! Traces coherent segments through the TLAS in ray packets.
//!
//! An *entry* is a leaf of the TLAS, which is usually one instance of a drawable. Any ray that a
//! packet cannot take through an entry is traced singly, so the hits are those of `traverse.rs`.

use fearless_simd::prelude::*;

use super::nested::PlacedAssembly;
use super::{HitBuffer, QueryContext, TlasEntry};
use crate::blas::{BlasPacket, Packet};
use crate::bvh::PacketTraversal;
use crate::lanes::PACKET_SIZE;
use crate::segment::{LineSegment, world_margin};
use crate::simd::{call_outlined, dispatch, set_bits};

/// With fewer rays than this, a packet does not repay its setup cost.
pub(super) const MIN_RAYS_PER_PACKET: usize = 16;

/// The cap on `node_tests_saved`. That count is the number of node tests that single rays would
/// have needed, minus the cost of those that the packets did need.
///
/// With the cap, earlier savings can pay for a few incoherent packets, but not for a long run of
/// them.
const MAX_NODE_TESTS_SAVED: i64 = 2000;

/// The allowance with which the first packet starts. It bounds the work that is wasted on segments
/// that turn out to be incoherent.
const INITIAL_NODE_TESTS_SAVED: i64 = 200;

/// The working memory for tracing packets.
struct PacketTracer<'a> {
    packet: Packet<'a>,
    tlas: PacketTraversal,
    blas: BlasPacket,
}

impl<'a> QueryContext<'a> {
    /// Traces the segments whose indices are in `order` as packets. Returns how many it traced.
    ///
    /// Stops when the segments become incoherent, when fewer than [`MIN_RAYS_PER_PACKET`] remain,
    /// or when `buffer` is full.
    pub(super) fn trace_packets(
        &self,
        segments: &'a [LineSegment],
        order: &[usize],
        buffer: &mut HitBuffer,
    ) -> usize {
        let tracer = &mut PacketTracer {
            packet: Packet::new(&segments[0], || self.new_collector()),
            tlas: PacketTraversal::default(),
            blas: BlasPacket::default(),
        };
        tracer.packet.state.node_tests_saved = INITIAL_NODE_TESTS_SAVED;
        let mut traced_count = 0;
        for indices in order.chunks(PACKET_SIZE) {
            let is_traced = indices.len() >= MIN_RAYS_PER_PACKET
                && !buffer.is_full()
                && dispatch!(self.level, simd => {
                    self.trace_packet(simd, segments, indices, tracer, buffer)
                });
            if !is_traced {
                break;
            }
            traced_count += indices.len();
        }
        traced_count
    }

    /// Traces one packet and stores its hits. Returns `false`, and stores nothing, if its rays turn
    /// out to be incoherent.
    #[inline(always)]
    fn trace_packet<S: Simd>(
        &self,
        simd: S,
        segments: &'a [LineSegment],
        indices: &[usize],
        PacketTracer { packet, tlas, blas }: &mut PacketTracer<'a>,
        buffer: &mut HitBuffer,
    ) -> bool {
        let all_rays = packet.load(simd, indices.iter().map(|&index| &segments[index]));
        let mut out_of_range = 0;
        if let Some(entry) = self.single_instance() {
            self.intersect_entry_packet(simd, entry, packet, all_rays, blas);
        } else if let Some(bvh) = self.bvh() {
            let extent = self.tlas.world_bvh().extent();
            let margin = world_margin(packet.magnitude, extent.magnitude);
            let rays = (&packet.endpoints, margin);
            out_of_range = tlas.start(simd, (bvh.root, &extent.space), rays, all_rays, |_, _| {});
            while let Some((entry, rays)) = tlas.next_leaf(simd, &bvh, &mut packet.state) {
                self.intersect_entry_packet(simd, entry, packet, rays, blas);
            }
        }

        let saved = &mut packet.state.node_tests_saved;
        *saved = (*saved - i64::from(out_of_range.count_ones())).min(MAX_NODE_TESTS_SAVED);
        if packet.state.is_incoherent() {
            return false;
        }
        for ray in set_bits(out_of_range) {
            packet.with_ray(ray, |segment, collector| self.trace(segment, collector));
        }
        if self.has_outliers() {
            for ray in set_bits(all_rays & !out_of_range) {
                packet.with_ray(ray, |segment, collector| {
                    self.intersect_outliers(simd, segment, collector);
                });
            }
        }
        buffer.store_packet_hits(indices, packet);
        true
    }

    /// Intersects the `active` rays with one entry.
    #[inline(always)]
    fn intersect_entry_packet<S: Simd>(
        &self,
        simd: S,
        entry: &'a TlasEntry,
        packet: &mut Packet<'a>,
        mut active: u64,
        blas: &mut BlasPacket,
    ) {
        // Each ray has its own eye point, so an LOD may select the entry for only some of the rays.
        if self.is_conditional(entry) {
            active = self.active_rays(entry, &packet.segments, active);
            if active == 0 {
                return;
            }
        }
        let single_rays = if let Some(instance) = self.tlas.instance(self.scene, entry) {
            call_outlined(
                simd,
                #[inline(always)]
                || instance.intersect_packet(simd, &entry.path_key, packet, active, blas),
            )
        } else if let Some(assembly) = self.owned_assembly(entry) {
            call_outlined(
                simd,
                #[inline(always)]
                || self.intersect_assembly_packet(simd, assembly, packet, active, blas),
            )
        } else {
            active
        };
        if single_rays != 0 {
            self.intersect_entry_singly(entry, packet, single_rays);
        }
    }

    /// Returns those of the rays in `mask` for which the query does not exclude an entry.
    #[inline(never)]
    fn active_rays(&self, entry: &'a TlasEntry, segments: &[&LineSegment], mask: u64) -> u64 {
        set_bits(mask)
            .filter(|&ray| self.is_active_for_segment(entry, segments[ray]))
            .map(|ray| 1 << ray)
            .sum()
    }

    #[inline(never)]
    fn intersect_entry_singly(&self, entry: &'a TlasEntry, packet: &mut Packet<'a>, rays: u64) {
        // Interleaved traversal would be faster for these rays, so they count against the packet.
        packet.state.node_tests_saved -= i64::from(rays.count_ones());
        for ray in set_bits(rays) {
            packet.with_ray(ray, |segment, collector| {
                dispatch!(self.level, simd => {
                    self.intersect_entry(simd, entry, segment, collector);
                });
            });
        }
    }

    /// Intersects the `active` rays with an *assembly*, the BVH over the entries below a moving
    /// transform. Returns the rays that remain to be traced singly.
    #[inline(always)]
    fn intersect_assembly_packet<S: Simd>(
        &self,
        simd: S,
        assembly: PlacedAssembly<'a>,
        packet: &mut Packet<'a>,
        active: u64,
        blas: &mut BlasPacket,
    ) -> u64 {
        let traversal = &mut PacketTraversal::default();
        let Some(out_of_range) = assembly.start_packet(simd, traversal, packet, active) else {
            return active;
        };
        let bvh = assembly.bvh();
        while let Some((&id, rays)) = traversal.next_leaf(simd, &bvh, &mut packet.state) {
            self.intersect_entry_packet(simd, &self.tlas[id], packet, rays, blas);
        }
        out_of_range
    }
}
