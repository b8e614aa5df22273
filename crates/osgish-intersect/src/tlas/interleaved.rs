//! Asking the index about many segments, which take their steps in turn.
//!
//! One search on its own mostly waits: for memory, for the last box test, for a mispredicted
//! branch. Here those at the same stage go one after another through a short loop, so the processor
//! overlaps them. Each finds just what `search.rs` would.

use fearless_simd::{dispatch, prelude::*};
use osgish_core::internal::PathKey;

use super::{Answers, Inquiry, Path};
use crate::blas::{Leaf, MeshSearch};
use crate::bvh::{Descents, Fetch, Stages, TRACKS};
use crate::hit::collector::Finds;
use crate::segment::LineSegment;
use crate::simd::bits;

/// The segments that are under way, by track.
struct Race<'a> {
    /// In the index's tree, and in a mesh's.
    outer: Descents<'a, Path>,
    inner: Descents<'a, Leaf>,
    meshes: [Option<(MeshSearch<'a>, &'a PathKey)>; TRACKS],
    /// A leaf with lanes to be decided.
    candidates: [Option<(&'a Leaf, u64)>; TRACKS],
    finds: [Finds<'a>; TRACKS],
    numbers: [usize; TRACKS],
}

impl<'a> Inquiry<'a> {
    /// Answers the segments from `first` on, and returns the number of the first that is left.
    pub(super) fn answer_in_turns(
        &self,
        segments: &'a [LineSegment],
        first: usize,
        answers: &mut Answers,
    ) -> usize {
        dispatch!(self.level, simd => self.run(simd, segments, first, &mut self.race(), answers))
    }

    #[inline(never)]
    fn race(&self) -> Race<'a> {
        Race {
            outer: Descents::new(),
            inner: Descents::new(),
            meshes: [const { None }; TRACKS],
            candidates: [None; TRACKS],
            finds: std::array::from_fn(|_| self.finds()),
            numbers: [0; TRACKS],
        }
    }

    #[inline(always)]
    fn run<S: Simd>(
        &self,
        simd: S,
        segments: &'a [LineSegment],
        first: usize,
        race: &mut Race<'a>,
        answers: &mut Answers,
    ) -> usize {
        let Race {
            outer,
            inner,
            meshes,
            candidates,
            finds,
            numbers,
        } = race;
        let (mut idle, mut in_mesh) = (u64::MAX, 0);
        let lone_path = self.lone_path();
        let mut waiting = first..segments.len();
        while idle != u64::MAX || !waiting.is_empty() {
            // Each round takes every track one stage on. First, idle ones get a segment.
            let was_idle = idle;
            for (track, number) in bits(idle).zip(&mut waiting) {
                let segment = &segments[number];
                (numbers[track], finds[track].reach) = (number, 1.0);
                if lone_path.is_none()
                    && let Some((bvh, ray)) = self.enter(simd, segment)
                {
                    outer.start(track, bvh, ray, 1.0);
                }
                idle &= !(1 << track);
            }

            // In the index: test nodes, and enter the instances at leaves.
            let above = if lone_path.is_some() {
                let started = was_idle & !idle;
                Stages {
                    at_node: 0,
                    at_leaf: started,
                    at_end: !started,
                }
            } else {
                let above = outer.move_on(simd, !in_mesh, Fetch::OnUse);
                outer.prefetch(above.at_leaf);
                outer.step(simd, above.at_node, Fetch::OnUse);
                above
            };
            for track in bits(above.at_leaf) {
                let path = lone_path.unwrap_or_else(|| outer.take_leaf(track));
                let segment = &segments[numbers[track]];
                if let Some(instance) = self.open(path, segment, &mut finds[track])
                    && let Some((mesh, ray)) = MeshSearch::start(simd, instance, segment)
                {
                    inner.start(track, mesh.bvh(), ray, finds[track].reach);
                    meshes[track] = Some((mesh, &path.key));
                } else {
                    outer.shorten(track, finds[track].reach);
                }
            }
            in_mesh |= above.at_leaf;

            // In the meshes: test nodes, sift leaves, and decide on what is left of them.
            let below = inner.move_on(simd, in_mesh, Fetch::Ahead);
            inner.step(simd, below.at_node, Fetch::Ahead);
            let mut deciding = 0;
            for track in bits(below.at_leaf) {
                let (mesh, _) = meshes[track].as_ref().expect("it is in a mesh");
                let leaf = inner.take_leaf(track);
                let lanes = mesh.candidates(simd, leaf);
                candidates[track] = Some((leaf, lanes));
                deciding |= u64::from(lanes != 0) << track;
            }
            for track in bits(deciding) {
                let ((mesh, path), (leaf, lanes)) = meshes[track]
                    .as_ref()
                    .zip(candidates[track])
                    .expect("it has candidates");
                mesh.decide(simd, leaf, lanes, path, &mut finds[track]);
                inner.shorten(track, finds[track].reach);
                outer.shorten(track, finds[track].reach);
            }
            in_mesh &= !below.at_end;

            let finishing = above.at_end & !in_mesh & !idle;
            for track in bits(finishing) {
                let segment = &segments[numbers[track]];
                self.search_outliers(simd, segment, &mut finds[track]);
                answers.take(numbers[track], segment, &mut finds[track]);
            }
            idle |= finishing;
            if answers.is_full() {
                waiting.end = waiting.start;
            }
        }
        waiting.end
    }
}
