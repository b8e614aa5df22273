//! Asking the index about segments in packets, for as long as those keep together.
//!
//! Only the way down is shared. A leaf is put to each member as in `search.rs`, so the hits are the same.

use fearless_simd::prelude::*;

use super::{Answers, Inquiry, Path};
use crate::blas::MeshSearch;
use crate::bvh::{MEMBERS, Packet, Points, Progress};
use crate::hit::collector::Finds;
use crate::segment::{LineSegment, world_margin};
use crate::simd::{apart, bits, greatest};

const EVERY_MEMBER: u64 = (1 << MEMBERS) - 1;

/// So that a few packets that stray do not end the run, and many do.
const MOST_SAVINGS: i64 = 1000;

struct Members<'a> {
    segments: &'a [LineSegment; MEMBERS],
    ends: [Points; 2],
    /// No coordinate of a start and of its end add up to more.
    size: f64,
}

impl<'a> Inquiry<'a> {
    /// Answers the first so many segments.
    #[inline(always)]
    pub(super) fn answer_packets<S: Simd>(
        &self,
        simd: S,
        segments: &'a [LineSegment],
        answers: &mut Answers,
    ) -> usize {
        let mut finds: [Finds<'a>; MEMBERS] = std::array::from_fn(|_| self.finds());
        let (mut answered, mut savings) = (0, 0);
        for segments in segments.as_chunks().0 {
            let members = Members::new(segments);
            let Some((bvh, packet)) = self.bvh().zip(self.packet(simd, &members)) else {
                break;
            };
            let mut progress = Progress {
                farthest: [1.0; MEMBERS],
                savings,
            };
            bvh.search_packet(
                simd,
                &packet,
                EVERY_MEMBER,
                &mut progress,
                #[inline(always)]
                |path, which, progress| {
                    apart(
                        simd,
                        #[inline(always)]
                        || self.search_together(simd, path, &members, which, &mut finds, progress),
                    )
                },
            );
            for (segment, finds) in segments.iter().zip(&mut finds) {
                self.search_outliers(simd, segment, finds);
                answers.take(answered, segment, finds);
                (answered, finds.reach) = (answered + 1, 1.0);
            }
            savings = progress.savings.min(MOST_SAVINGS);
            if savings < 0 || answers.is_full() {
                break;
            }
        }
        answered
    }

    #[inline(always)]
    fn packet<S: Simd>(&self, simd: S, members: &Members<'_>) -> Option<Packet<S>> {
        let (frame, reach) = self.index.tree.frame();
        Packet::quick(
            simd,
            frame,
            &members.ends,
            world_margin(members.size, reach),
        )
    }

    #[inline(always)]
    fn search_together<S: Simd>(
        &self,
        simd: S,
        path: &'a Path,
        members: &Members<'a>,
        which: u64,
        finds: &mut [Finds<'a>; MEMBERS],
        progress: &mut Progress,
    ) {
        // A gate may be open to some and shut to others, since each has its own eye.
        if !self.is_gated(path)
            && let Some(instance) = self.index.instance(self.scene, path)
            && !instance.tree.has_outliers()
            && let Some((bvh, packet)) =
                MeshSearch::packet(simd, instance, &members.ends, members.size)
        {
            return bvh.search_packet(
                simd,
                &packet,
                which,
                progress,
                #[inline(always)]
                |leaf, which, progress| {
                    // In two short loops, which the processor overlaps better than one long one.
                    let (mut sifted, mut deciding) = ([const { None }; MEMBERS], 0);
                    for member in bits(which).map(|it| it % MEMBERS) {
                        if let Some((mesh, _)) =
                            MeshSearch::start(simd, instance, &members.segments[member])
                        {
                            let lanes = mesh.candidates(simd, leaf);
                            sifted[member] = Some((mesh, lanes));
                            deciding |= u64::from(lanes != 0) << member;
                        }
                    }
                    for member in bits(deciding).map(|it| it % MEMBERS) {
                        let (mesh, lanes) = sifted[member].as_ref().expect("it has candidates");
                        mesh.decide(simd, leaf, *lanes, &path.key, &mut finds[member]);
                        progress.farthest[member] = finds[member].reach as f32;
                    }
                },
            );
        }
        for member in bits(which) {
            self.search_path(simd, path, &members.segments[member], &mut finds[member]);
            progress.farthest[member] = finds[member].reach as f32;
        }
    }
}

impl<'a> Members<'a> {
    #[inline(always)]
    fn new(segments: &'a [LineSegment; MEMBERS]) -> Self {
        let ([mut starts, mut ends], mut sizes) = ([Points::default(); 2], [0.0; MEMBERS]);
        for axis in 0..3 {
            for (member, segment) in segments.iter().enumerate() {
                let (start, end) = (segment.start[axis], segment.end[axis]);
                (starts[axis][member], ends[axis][member]) = (start, end);
                sizes[member] = greatest(sizes[member], start.abs() + end.abs());
            }
        }
        let size = sizes.into_iter().fold(0.0, greatest);
        Self {
            segments,
            ends: [starts, ends],
            size,
        }
    }
}
