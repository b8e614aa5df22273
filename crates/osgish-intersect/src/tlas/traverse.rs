//! Traces one segment through the TLAS.
//!
//! The hits equal those of the graph walk in `graph_walk.rs`, bit for bit and in the same order.
//!
//! A TLAS *entry* stands for one path from the root to a node. That node is the entry's *head*. An
//! *unflattened* subgraph has a single entry, and is searched by walking the graph. An *outlier* is
//! an instance that is too far from the rest for the main `f32` BVH, and is kept in a separate
//! `f64` BVH. The [parent module](super) has the details.

use fearless_simd::{Level, prelude::*};
use osgish_core::{NodeMask, Scene};

use super::{QueryOptions, Tlas, TlasEntry};
use crate::blas::Instance;
use crate::bvh::{Bvh, ChildRef, TraversalRay};
use crate::graph_walk::GraphWalk;
use crate::hit::collector::HitCollector;
use crate::hit::{Hit, HitLimit};
use crate::segment::{LineSegment, SlabRay, axis_margins, world_margin};
use crate::simd::{call_outlined, dispatch};

/// Everything that a query needs apart from its segment or shape.
#[derive(Clone, Copy)]
pub(crate) struct QueryContext<'a> {
    pub(super) scene: &'a Scene,
    pub(super) tlas: &'a Tlas,
    pub(super) options: &'a QueryOptions<'a>,
    pub(super) limit: HitLimit,
    /// The SIMD instruction set to use.
    pub(super) level: Level,
}

impl<'a> QueryContext<'a> {
    /// Creates a context, first building or updating the scene's TLAS if necessary.
    #[inline(always)]
    pub(crate) fn new(scene: &'a Scene, options: &'a QueryOptions<'a>, limit: HitLimit) -> Self {
        Self {
            scene,
            tlas: match &options.subgraph_tlas {
                Some(tlas) => tlas,
                None => Tlas::get_or_update(scene),
            },
            options,
            limit,
            level: Level::new(),
        }
    }

    /// Calls [`Tlas::prepare`].
    pub(crate) fn prepare(&self) {
        self.tlas.prepare(self.scene);
    }

    /// Returns a segment's hit. The context's hit limit must be [`HitLimit::Nearest`] or
    /// [`HitLimit::Any`].
    #[inline(always)]
    pub(crate) fn trace_single_hit(&self, segment: &LineSegment) -> Option<Hit> {
        let mut collector = self.new_collector();
        self.trace(segment, &mut collector);
        collector.take_closest(segment)
    }

    /// Returns a segment's hits, nearest first, subject to the context's hit limit.
    pub(crate) fn trace_hits(&self, segment: &LineSegment) -> Vec<Hit> {
        let mut collector = self.new_collector();
        self.trace(segment, &mut collector);
        let mut hits = Vec::new();
        collector.drain_into(segment, &mut hits);
        hits
    }

    #[inline(always)]
    pub(super) fn new_collector(&self) -> HitCollector<'a> {
        HitCollector::new(self.scene, self.limit, self.options.faces, 1.0)
    }

    /// Adds a segment's hits to `collector`.
    pub(super) fn trace(&self, segment: &LineSegment, collector: &mut HitCollector<'a>) {
        dispatch!(self.level, simd => self.traverse(simd, segment, collector));
    }

    /// The SIMD kernel of [`trace`](Self::trace).
    #[inline(always)]
    fn traverse<S: Simd>(&self, simd: S, segment: &LineSegment, collector: &mut HitCollector<'a>) {
        if let Some(entry) = self.single_instance() {
            self.intersect_entry(simd, entry, segment, collector);
        } else if let Some((bvh, ray)) = self.prepare_ray(simd, segment) {
            bvh.traverse_for(
                simd,
                &ray,
                collector,
                #[inline(always)]
                |entry, collector| {
                    self.intersect_entry(simd, entry, segment, collector);
                    true
                },
            );
        }
        self.intersect_outliers(simd, segment, collector);
    }

    /// Returns the BVH, or `None` if it is empty or the traversal mask rejects every node.
    #[inline(always)]
    pub(super) fn bvh(&self) -> Option<Bvh<'a, TlasEntry>> {
        let bvh = self.tlas.world_bvh().with_leaves(&self.tlas.entries);
        (bvh.root != ChildRef::NONE && self.options.traversal.admits(NodeMask::ALL)).then_some(bvh)
    }

    /// Returns the BVH's leaf entry if there is exactly one. A scene with a single mesh can then
    /// skip the top-level traversal.
    #[inline(always)]
    pub(super) fn single_instance(&self) -> Option<&'a TlasEntry> {
        let bvh = self.bvh().filter(|bvh| !bvh.root.is_node())?;
        Some(&bvh.leaves[bvh.root.index()])
    }

    /// Returns the BVH, and the segment as a ray in the BVH's space. Returns `None` if the segment
    /// cannot hit anything in the BVH.
    #[inline(always)]
    pub(super) fn prepare_ray<S: Simd>(
        &self,
        simd: S,
        segment: &LineSegment,
    ) -> Option<(Bvh<'a, TlasEntry>, TraversalRay)> {
        let bvh = self.bvh()?;
        let extent = self.tlas.world_bvh().extent();
        let [start, _] = segment.simd_endpoints(simd);
        let margin = world_margin(start.abs().reduce_max(), extent.magnitude);
        let padded_ray = extent.padded_ray(simd, segment, margin)?;
        Some((bvh, TraversalRay::new(&padded_ray)))
    }

    /// Adds a segment's hits on one leaf entry to `collector`.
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

    /// Returns the instance whose BLAS the caller must traverse for a leaf entry. Returns `None` if
    /// the query excludes the entry, such as by a mask, or if nothing remains to be tested.
    ///
    /// Four cases are intersected here instead of by the caller: an assembly, a billboard's
    /// drawable, an unflattened subgraph, and the extra trees that a mesh may have for its outlier
    /// triangles or its slivers. Their hits are added to `collector`.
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
        let Some(instance) = self.tlas.instance(self.scene, entry) else {
            if let Some(assembly) = self.owned_assembly(entry) {
                self.intersect_assembly(assembly, segment, collector);
            } else if !entry.is_instance && entry.branch.is_none() {
                self.intersect_uncached(entry, segment, collector);
            }
            return None;
        };
        let needs_traversal = instance.intersect_extra_trees(&entry.path_key, segment, collector);
        needs_traversal.then_some(instance)
    }

    #[inline(never)]
    pub(super) fn is_active_for_segment(
        &self,
        entry: &'a TlasEntry,
        segment: &LineSegment,
    ) -> bool {
        let traversal = self.options.traversal_with_default_eye(segment.start);
        self.is_active(entry, &traversal)
    }

    /// Intersects a segment with a leaf entry that has no cached instance.
    #[inline(never)]
    fn intersect_uncached(
        &self,
        entry: &'a TlasEntry,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) {
        let head = entry.head(self.scene);
        let traversal = self.options.traversal_with_default_eye(segment.start);
        if let Some(geometry) = head.geometry() {
            // The head is a billboard's drawable, whose matrix depends on this query's eye.
            let to_world = self.inherited_matrix(entry, &traversal);
            if let Some(instance) = Instance::new(geometry, &to_world) {
                instance.intersect(&entry.path_key, segment, collector);
            }
        } else if !head.is_unloaded() {
            // The head is the root of an unflattened subgraph.
            let mut walk = GraphWalk::new(self.limit, self.options.faces);
            let segment_id = walk.add_segment(*segment);
            self.walk_subgraph(entry, &traversal, |visit| visit.dispatch(&mut walk));
            for hit in walk.hits(segment_id) {
                collector.add_graph_walk_hit(hit.clone());
            }
        }
    }

    /// Adds a segment's hits on the outlier instances to `collector`. Every way of tracing segments
    /// (singly, in packets or interleaved) calls this after traversing the main BVH.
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
        !(self.tlas.world_bvh().outliers().is_empty() & self.tlas.with_outliers.is_empty())
    }

    #[inline(never)]
    fn traverse_outlier_bvh<S: Simd>(
        &self,
        simd: S,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) {
        if !segment.can_hit() || !self.options.traversal.admits(NodeMask::ALL) {
            return;
        }
        let ray = outlier_slab_ray(segment);
        let outliers = self.tlas.world_bvh().outliers();
        outliers.traverse(&ray, collector.t_max, |entry_index, _| {
            let entry = &self.tlas.entries[entry_index as usize];
            self.intersect_entry(simd, entry, segment, collector);
            collector.t_max
        });
        self.intersect_nested_outliers(segment, collector);
    }

    /// Returns the `t` at which a segment leaves the last outlier AABB that it crosses, or 0 if it
    /// crosses none.
    pub(crate) fn outlier_exit_t(&self, segment: &LineSegment) -> f64 {
        let mut last_t_exit = 0.0;
        let outliers = self.tlas.world_bvh().outliers();
        if segment.can_hit() {
            last_t_exit = self.nested_outlier_exit_t(segment);
            outliers.traverse(&outlier_slab_ray(segment), 1.0, |_, t_exit| {
                last_t_exit = t_exit.max(last_t_exit);
                1.0
            });
        }
        last_t_exit
    }
}

/// Prepares a segment for slab tests against the outliers' `f64` AABBs.
fn outlier_slab_ray(segment: &LineSegment) -> SlabRay {
    let margin = axis_margins(segment.start.coords.abs());
    SlabRay::new(segment.start, segment.direction(), margin)
}
