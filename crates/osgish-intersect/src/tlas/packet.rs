//! Asking the index about segments in packets, for as long as those keep together.
//!
//! Only the way down is shared. A leaf is put to each member as in `traverse.rs`, so the hits are the same.

use fearless_simd::prelude::*;

use super::{HitBuffer, QueryContext, TlasEntry};
use crate::blas::BlasQuery;
use crate::bvh::{PACKET_SIZE, PacketPoints, PacketState, RayPacket};
use crate::hit::collector::HitCollector;
use crate::segment::{LineSegment, world_margin};
use crate::simd::{call_outlined, fast_max, set_bits};

const ALL_RAYS_MASK: u64 = (1 << PACKET_SIZE) - 1;

/// So that a few packets that stray do not end the run, and many do.
const MAX_NODE_TESTS_SAVED: i64 = 1000;

struct PacketRays<'a> {
    segments: &'a [LineSegment; PACKET_SIZE],
    ends: [PacketPoints; 2],
    /// No coordinate of a start and of its end add up to more.
    size: f64,
}

impl<'a> QueryContext<'a> {
    /// Answers the first so many segments.
    #[inline(always)]
    pub(super) fn trace_packets<S: Simd>(
        &self,
        simd: S,
        segments: &'a [LineSegment],
        buffer: &mut HitBuffer,
    ) -> usize {
        let mut collectors: [HitCollector<'a>; PACKET_SIZE] =
            std::array::from_fn(|_| self.new_collector());
        let (mut answered, mut node_tests_saved) = (0, 0);
        for segments in segments.as_chunks().0 {
            let rays = PacketRays::new(segments);
            let Some((bvh, packet)) = self.bvh().zip(self.packet(simd, &rays)) else {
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
                    call_outlined(
                        simd,
                        #[inline(always)]
                        || {
                            self.intersect_entry_packet(
                                simd,
                                entry,
                                &rays,
                                active_mask,
                                &mut collectors,
                                state,
                            )
                        },
                    )
                },
            );
            for (segment, collector) in segments.iter().zip(&mut collectors) {
                self.intersect_outliers(simd, segment, collector);
                buffer.store_hits(answered, segment, collector);
                (answered, collector.t_max) = (answered + 1, 1.0);
            }
            node_tests_saved = state.node_tests_saved.min(MAX_NODE_TESTS_SAVED);
            if node_tests_saved < 0 || buffer.is_full() {
                break;
            }
        }
        answered
    }

    #[inline(always)]
    fn packet<S: Simd>(&self, simd: S, rays: &PacketRays<'_>) -> Option<RayPacket<S>> {
        let (space, world_extent) = self.tlas.bvh.space();
        RayPacket::try_new(
            simd,
            space,
            &rays.ends,
            world_margin(rays.size, world_extent),
        )
    }

    #[inline(always)]
    fn intersect_entry_packet<S: Simd>(
        &self,
        simd: S,
        entry: &'a TlasEntry,
        rays: &PacketRays<'a>,
        active_mask: u64,
        collectors: &mut [HitCollector<'a>; PACKET_SIZE],
        state: &mut PacketState,
    ) {
        // A gate may be open to some and shut to others, since each has its own eye.
        if !self.is_conditional(entry)
            && let Some(instance) = self.tlas.instance(self.scene, entry)
            && !instance.blas.has_outliers()
            && let Some((bvh, packet)) =
                BlasQuery::prepare_packet(simd, instance, &rays.ends, rays.size)
        {
            return bvh.traverse_packet(
                simd,
                &packet,
                active_mask,
                state,
                #[inline(always)]
                |leaf, active_mask, state| {
                    // In two short loops, which the processor overlaps better than one long one.
                    let (mut sifted, mut deciding) = ([const { None }; PACKET_SIZE], 0);
                    for ray_index in set_bits(active_mask).map(|it| it % PACKET_SIZE) {
                        if let Some((blas_query, _)) =
                            BlasQuery::new(simd, instance, &rays.segments[ray_index])
                        {
                            let lanes = blas_query.candidate_mask(simd, leaf);
                            sifted[ray_index] = Some((blas_query, lanes));
                            deciding |= u64::from(lanes != 0) << ray_index;
                        }
                    }
                    for ray_index in set_bits(deciding).map(|it| it % PACKET_SIZE) {
                        let (blas_query, lanes) =
                            sifted[ray_index].as_ref().expect("it has candidates");
                        blas_query.intersect_leaf(
                            simd,
                            leaf,
                            *lanes,
                            &entry.path_key,
                            &mut collectors[ray_index],
                        );
                        state.t_max[ray_index] = collectors[ray_index].t_max as f32;
                    }
                },
            );
        }
        for ray_index in set_bits(active_mask) {
            self.intersect_entry(
                simd,
                entry,
                &rays.segments[ray_index],
                &mut collectors[ray_index],
            );
            state.t_max[ray_index] = collectors[ray_index].t_max as f32;
        }
    }
}

impl<'a> PacketRays<'a> {
    #[inline(always)]
    fn new(segments: &'a [LineSegment; PACKET_SIZE]) -> Self {
        let ([mut starts, mut ends], mut sizes) =
            ([PacketPoints::default(); 2], [0.0; PACKET_SIZE]);
        for axis in 0..3 {
            for (ray_index, segment) in segments.iter().enumerate() {
                let (start, end) = (segment.start[axis], segment.end[axis]);
                (starts[axis][ray_index], ends[axis][ray_index]) = (start, end);
                sizes[ray_index] = fast_max(sizes[ray_index], start.abs() + end.abs());
            }
        }
        let size = sizes.into_iter().fold(0.0, fast_max);
        Self {
            segments,
            ends: [starts, ends],
            size,
        }
    }
}
