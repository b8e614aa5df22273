//! Asking the index about one segment. It gives what the walk gives, bit for bit and in order.

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::Vector3;
use osgish_core::{NodeMask, Scene};

use super::{Index, Path, Scope};
use crate::blas::Instance;
use crate::bvh::{Bvh, Child, Line, Ray};
use crate::graph_walk::GraphWalk;
use crate::hit::collector::Finds;
use crate::hit::{Hit, HitLimit};
use crate::segment::{LineSegment, Slabs, axis_margins, world_margin};
use crate::simd::apart;

/// All that a search depends on, but for the segment or the shape.
#[derive(Clone, Copy)]
pub(crate) struct Inquiry<'a> {
    pub(super) scene: &'a Scene,
    pub(super) index: &'a Index,
    pub(super) scope: &'a Scope<'a>,
    pub(super) limit: HitLimit,
    pub(super) level: Level,
}

impl<'a> Inquiry<'a> {
    #[inline(always)]
    pub(crate) fn new(scene: &'a Scene, scope: &'a Scope<'a>, limit: HitLimit) -> Self {
        Self {
            scene,
            index: Index::of(scene),
            scope,
            limit,
            level: Level::new(),
        }
    }

    /// For a limit of one.
    #[inline(always)]
    pub(crate) fn best_hit(&self, segment: &LineSegment) -> Option<Hit> {
        let mut finds = self.finds();
        self.find(segment, &mut finds);
        finds.take_best(segment)
    }

    pub(crate) fn hits(&self, segment: &LineSegment) -> Vec<Hit> {
        let (mut finds, mut hits) = (self.finds(), Vec::new());
        self.find(segment, &mut finds);
        finds.take_into(segment, &mut hits);
        hits
    }

    #[inline(always)]
    pub(super) fn finds(&self) -> Finds<'a> {
        Finds::new(self.scene, self.limit, self.scope.faces, 1.0)
    }

    pub(super) fn find(&self, segment: &LineSegment, finds: &mut Finds<'a>) {
        dispatch!(self.level, simd => self.search(simd, segment, finds));
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, segment: &LineSegment, finds: &mut Finds<'a>) {
        if let Some(path) = self.lone_path() {
            self.search_path(simd, path, segment, finds);
        } else if let Some((bvh, ray)) = self.enter(simd, segment) {
            bvh.search(
                simd,
                &ray,
                1.0,
                #[inline(always)]
                |path| {
                    self.search_path(simd, path, segment, finds);
                    Some(finds.reach)
                },
            );
        }
        self.search_outliers(simd, segment, finds);
    }

    /// Searches the instances that are too far out for the tree. Every route does this last.
    #[inline(always)]
    pub(super) fn search_outliers<S: Simd>(
        &self,
        simd: S,
        segment: &LineSegment,
        finds: &mut Finds<'a>,
    ) {
        if self.has_outliers() {
            self.search_outlier_bvh(simd, segment, finds);
        }
    }

    #[inline(always)]
    pub(crate) fn has_outliers(&self) -> bool {
        !self.index.tree.outliers().is_empty()
    }

    #[inline(never)]
    fn search_outlier_bvh<S: Simd>(&self, simd: S, segment: &LineSegment, finds: &mut Finds<'a>) {
        if !(segment.can_hit() && self.scope.traversal.admits(NodeMask::ALL)) {
            return;
        }
        let outliers = self.index.tree.outliers();
        outliers.search(&outlier_slabs(segment), finds.reach, |path, _| {
            self.search_path(simd, &self.index.paths[path as usize], segment, finds);
            finds.reach
        });
    }

    /// Returns the ratio at which a segment has left the box of every outlier; 0 if it meets none.
    pub(crate) fn outlier_exit(&self, segment: &LineSegment) -> f64 {
        let mut exit = 0.0;
        let outliers = self.index.tree.outliers();
        if segment.can_hit() {
            outliers.search(&outlier_slabs(segment), 1.0, |_, leave| {
                exit = leave.max(exit);
                1.0
            });
        }
        exit
    }

    #[inline(always)]
    pub(super) fn search_path<S: Simd>(
        &self,
        simd: S,
        path: &'a Path,
        segment: &LineSegment,
        finds: &mut Finds<'a>,
    ) {
        if let Some(instance) = self.open(path, segment, finds) {
            apart(
                simd,
                #[inline(always)]
                || instance.search(simd, &path.key, segment, finds),
            );
        }
    }

    /// The tree, unless nothing in it can be hit.
    #[inline(always)]
    pub(super) fn bvh(&self) -> Option<Bvh<'a, Path>> {
        let bvh = self.index.tree.bvh(&self.index.paths);
        (bvh.root != Child::NONE && self.scope.traversal.admits(NodeMask::ALL)).then_some(bvh)
    }

    /// A scene of one mesh should not pay for a second tree.
    #[inline(always)]
    pub(super) fn lone_path(&self) -> Option<&'a Path> {
        let bvh = self.bvh().filter(|bvh| !bvh.root.is_node())?;
        Some(&bvh.leaves[bvh.root.index()])
    }

    /// `None` if the segment can hit nothing.
    #[inline(always)]
    pub(super) fn enter<S: Simd>(
        &self,
        simd: S,
        segment: &LineSegment,
    ) -> Option<(Bvh<'a, Path>, Ray)> {
        let (bvh, (frame, reach), ends) =
            (self.bvh()?, self.index.tree.frame(), segment.ends(simd));
        let margin = world_margin(ends[0].abs().reduce_max(), reach);
        let line = match Line::quick(frame, ends, margin) {
            Some(line) => line,
            None => Line::clipped(simd, frame, segment, Vector3::repeat(margin))?,
        };
        Some((bvh, Ray::along(&line)))
    }

    /// The instance to search, unless the path is shut or is of a rarer kind, which is done here.
    #[inline(always)]
    pub(super) fn open(
        &self,
        path: &'a Path,
        segment: &LineSegment,
        finds: &mut Finds<'a>,
    ) -> Option<&'a Instance> {
        if self.is_gated(path) && !self.lets_through(path, segment) {
            return None;
        }
        let instance = self.index.instance(self.scene, path);
        if instance.is_none() && path.geometry.is_none() {
            self.search_unplaced(path, segment, finds);
        }
        instance.filter(|instance| instance.search_outliers(&path.key, segment, finds))
    }

    #[inline(never)]
    fn lets_through(&self, path: &'a Path, segment: &LineSegment) -> bool {
        self.passes_gates(path, &self.scope.traversal_from(segment.start))
    }

    #[inline(never)]
    fn search_unplaced(&self, path: &'a Path, segment: &LineSegment, finds: &mut Finds<'a>) {
        let (head, traversal) = (
            path.head(self.scene),
            self.scope.traversal_from(segment.start),
        );
        if let Some(geometry) = head.geometry() {
            if let Some(instance) = Instance::new(geometry, &self.inherited(path, &traversal)) {
                instance.cross(&path.key, segment, finds);
            }
        } else if !head.is_unloaded() {
            let mut walker = GraphWalk::new(self.limit, self.scope.faces);
            let id = walker.add_segment(*segment);
            self.walk_on(path, &traversal, |visit| visit.dispatch(&mut walker));
            walker
                .hits(id)
                .iter()
                .for_each(|hit| finds.add_walked(hit.clone()));
        }
    }
}

fn outlier_slabs(segment: &LineSegment) -> Slabs {
    let margin = axis_margins(segment.start.coords.abs());
    Slabs::new(segment.start, segment.span(), margin)
}
