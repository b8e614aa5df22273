//! Asking the index about one segment. It gives what the walk gives, bit for bit and in order.

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::Vector3;
use osgish_core::{NodeMask, Scene};

use super::{QueryOptions, Tlas, TlasEntry};
use crate::blas::Instance;
use crate::bvh::{Bvh, ChildRef, PaddedRay, TraversalRay};
use crate::graph_walk::GraphWalk;
use crate::hit::collector::HitCollector;
use crate::hit::{Hit, HitLimit};
use crate::segment::{LineSegment, SlabRay, axis_margins, world_margin};
use crate::simd::call_outlined;

/// All that a search depends on, but for the segment or the shape.
#[derive(Clone, Copy)]
pub(crate) struct QueryContext<'a> {
    pub(super) scene: &'a Scene,
    pub(super) tlas: &'a Tlas,
    pub(super) options: &'a QueryOptions<'a>,
    pub(super) limit: HitLimit,
    pub(super) level: Level,
}

impl<'a> QueryContext<'a> {
    #[inline(always)]
    pub(crate) fn new(scene: &'a Scene, options: &'a QueryOptions<'a>, limit: HitLimit) -> Self {
        Self {
            scene,
            tlas: Tlas::get_or_update(scene),
            options,
            limit,
            level: Level::new(),
        }
    }

    /// For a limit of one.
    #[inline(always)]
    pub(crate) fn trace_single_hit(&self, segment: &LineSegment) -> Option<Hit> {
        let mut collector = self.new_collector();
        self.trace(segment, &mut collector);
        collector.take_closest(segment)
    }

    pub(crate) fn trace_hits(&self, segment: &LineSegment) -> Vec<Hit> {
        let (mut collector, mut hits) = (self.new_collector(), Vec::new());
        self.trace(segment, &mut collector);
        collector.drain_into(segment, &mut hits);
        hits
    }

    #[inline(always)]
    pub(super) fn new_collector(&self) -> HitCollector<'a> {
        HitCollector::new(self.scene, self.limit, self.options.faces, 1.0)
    }

    pub(super) fn trace(&self, segment: &LineSegment, collector: &mut HitCollector<'a>) {
        dispatch!(self.level, simd => self.traverse(simd, segment, collector));
    }

    #[inline(always)]
    fn traverse<S: Simd>(&self, simd: S, segment: &LineSegment, collector: &mut HitCollector<'a>) {
        if let Some(entry) = self.single_instance() {
            self.intersect_entry(simd, entry, segment, collector);
        } else if let Some((bvh, ray)) = self.prepare_ray(simd, segment) {
            bvh.traverse(
                simd,
                &ray,
                1.0,
                #[inline(always)]
                |entry| {
                    self.intersect_entry(simd, entry, segment, collector);
                    Some(collector.t_max)
                },
            );
        }
        self.intersect_outliers(simd, segment, collector);
    }

    /// Searches the instances that are too far out for the tree. Every route does this last.
    #[inline(always)]
    pub(super) fn intersect_outliers<S: Simd>(
        &self,
        simd: S,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) {
        if self.has_outliers() {
            self.traverse_outlier_bvh(simd, segment, collector);
        }
    }

    #[inline(always)]
    pub(crate) fn has_outliers(&self) -> bool {
        !self.tlas.bvh.outliers().is_empty()
    }

    #[inline(never)]
    fn traverse_outlier_bvh<S: Simd>(
        &self,
        simd: S,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) {
        if !(segment.can_hit() && self.options.traversal.admits(NodeMask::ALL)) {
            return;
        }
        let outliers = self.tlas.bvh.outliers();
        outliers.traverse(&outlier_slab_ray(segment), collector.t_max, |entry, _| {
            self.intersect_entry(simd, &self.tlas.entries[entry as usize], segment, collector);
            collector.t_max
        });
    }

    /// Returns the ratio at which a segment has left the box of every outlier; 0 if it meets none.
    pub(crate) fn outlier_exit_t(&self, segment: &LineSegment) -> f64 {
        let mut exit = 0.0;
        let outliers = self.tlas.bvh.outliers();
        if segment.can_hit() {
            outliers.traverse(&outlier_slab_ray(segment), 1.0, |_, leave| {
                exit = leave.max(exit);
                1.0
            });
        }
        exit
    }

    #[inline(always)]
    pub(super) fn intersect_entry<S: Simd>(
        &self,
        simd: S,
        entry: &'a TlasEntry,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) {
        if let Some(instance) = self.resolve_instance(entry, segment, collector) {
            call_outlined(
                simd,
                #[inline(always)]
                || instance.intersect_inliers(simd, &entry.path_key, segment, collector),
            );
        }
    }

    /// The tree, unless nothing in it can be hit.
    #[inline(always)]
    pub(super) fn bvh(&self) -> Option<Bvh<'a, TlasEntry>> {
        let bvh = self.tlas.bvh.with_leaves(&self.tlas.entries);
        (bvh.root != ChildRef::NONE && self.options.traversal.admits(NodeMask::ALL)).then_some(bvh)
    }

    /// A scene of one mesh should not pay for a second tree.
    #[inline(always)]
    pub(super) fn single_instance(&self) -> Option<&'a TlasEntry> {
        let bvh = self.bvh().filter(|bvh| !bvh.root.is_node())?;
        Some(&bvh.leaves[bvh.root.index()])
    }

    /// `None` if the segment can hit nothing.
    #[inline(always)]
    pub(super) fn prepare_ray<S: Simd>(
        &self,
        simd: S,
        segment: &LineSegment,
    ) -> Option<(Bvh<'a, TlasEntry>, TraversalRay)> {
        let (bvh, (space, world_extent), ends) = (
            self.bvh()?,
            self.tlas.bvh.space(),
            segment.simd_endpoints(simd),
        );
        let margin = world_margin(ends[0].abs().reduce_max(), world_extent);
        let line = match PaddedRay::try_new_fast(space, ends, margin) {
            Some(line) => line,
            None => PaddedRay::new_clipped(simd, space, segment, Vector3::repeat(margin))?,
        };
        Some((bvh, TraversalRay::new(&line)))
    }

    /// The instance to search, unless the path is shut or is of a rarer kind, which is done here.
    #[inline(always)]
    pub(super) fn resolve_instance(
        &self,
        entry: &'a TlasEntry,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) -> Option<&'a Instance> {
        if self.is_conditional(entry) && !self.is_active_for_segment(entry, segment) {
            return None;
        }
        let instance = self.tlas.instance(self.scene, entry);
        if instance.is_none() && entry.geometry.is_none() {
            self.intersect_uncached(entry, segment, collector);
        }
        instance.filter(|instance| instance.intersect_outliers(&entry.path_key, segment, collector))
    }

    #[inline(never)]
    fn is_active_for_segment(&self, entry: &'a TlasEntry, segment: &LineSegment) -> bool {
        self.is_active(
            entry,
            &self.options.traversal_with_default_eye(segment.start),
        )
    }

    #[inline(never)]
    fn intersect_uncached(
        &self,
        entry: &'a TlasEntry,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) {
        let (head, traversal) = (
            entry.head(self.scene),
            self.options.traversal_with_default_eye(segment.start),
        );
        if let Some(geometry) = head.geometry() {
            if let Some(instance) =
                Instance::new(geometry, &self.inherited_matrix(entry, &traversal))
            {
                instance.intersect(&entry.path_key, segment, collector);
            }
        } else if !head.is_unloaded() {
            let mut walker = GraphWalk::new(self.limit, self.options.faces);
            let id = walker.add_segment(*segment);
            self.walk_subgraph(entry, &traversal, |visit| visit.dispatch(&mut walker));
            walker
                .hits(id)
                .iter()
                .for_each(|hit| collector.add_graph_walk_hit(hit.clone()));
        }
    }
}

fn outlier_slab_ray(segment: &LineSegment) -> SlabRay {
    let margin = axis_margins(segment.start.coords.abs());
    SlabRay::new(segment.start, segment.direction(), margin)
}
