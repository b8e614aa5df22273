//! Intersects segments by walking the scene graph, without the TLAS.
//!
//! Most queries use the TLAS instead, which flattens the graph into one BVH. This walk is the
//! fallback in two cases. First, an `IntersectVisitor` walks the graph if it starts below the root
//! or is wrapped in another visitor. Second, a query on the TLAS walks any subgraph that the TLAS
//! has not flattened, such as one with too many paths.

use std::cell::LazyCell;
use std::sync::atomic::{AtomicU64, Ordering};

use osgish_core::{BoundingBox, Drawable, Flow, Visit, Visitor};

use crate::blas::Instance;
use crate::hit::collector::HitCollector;
use crate::hit::{Faces, Hit, HitLimit};
use crate::segment::{LineSegment, axis_margins};

/// A visitor that collects the hits of each of its segments. The caller runs it over the graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct GraphWalk {
    pub(crate) limit: HitLimit,
    pub(crate) faces: Faces,
    /// One list for each segment. The lists are in order of segment id. Degenerate and non-finite
    /// segments have no list.
    pub(crate) lists: Vec<HitList>,
}

/// The id of a segment in an [`IntersectVisitor`](crate::IntersectVisitor).
///
/// An id is valid until its visitor is reset. Ids are ordered by when their segments were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SegmentId(u64);

/// A segment and the hits found for it so far, nearest first.
#[derive(Clone, Debug)]
pub(crate) struct HitList {
    id: SegmentId,
    pub(crate) segment: LineSegment,
    pub(crate) hits: Vec<Hit>,
}

impl GraphWalk {
    pub(crate) fn new(limit: HitLimit, faces: Faces) -> Self {
        Self {
            limit,
            faces,
            lists: Vec::new(),
        }
    }

    /// Adds a world-space segment. A degenerate or non-finite segment gets an id but no list.
    pub(crate) fn add_segment(&mut self, segment: LineSegment) -> SegmentId {
        // The counter is global so that an id from one visitor never matches a segment of another.
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = SegmentId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        if segment.can_hit() {
            self.lists.push(HitList {
                id,
                segment,
                hits: Vec::new(),
            });
        }
        id
    }

    /// Returns a segment's hits, nearest first. An unknown id has no hits.
    pub(crate) fn hits(&self, segment: SegmentId) -> &[Hit] {
        match self.lists.binary_search_by_key(&segment, |list| list.id) {
            Ok(index) => &self.lists[index].hits,
            Err(_) => &[],
        }
    }
}

impl Visitor for GraphWalk {
    fn enter_group(&mut self, visit: &Visit<'_>) -> Flow {
        let Some(bounds) = visit.world_box() else {
            return Flow::Prune;
        };
        let reaches_bounds = |list: &HitList| list.t_max_for_aabb(self.limit, &bounds).is_some();
        if self.lists.iter().any(reaches_bounds) {
            Flow::Continue
        } else {
            Flow::Prune
        }
    }

    fn enter_drawable(&mut self, visit: &Visit<'_>, _: &Drawable) -> Flow {
        let Some(bounds) = visit.world_box() else {
            return Flow::Prune;
        };
        // The instance is created lazily, so that no BLAS is built unless a segment reaches the
        // drawable's AABB.
        let instance = LazyCell::new(|| Instance::new(visit.node().geometry()?, &visit.matrix()));
        let path = LazyCell::new(|| visit.path_key());

        let mut hits = Vec::new();
        for list in &mut self.lists {
            if let Some(t_max) = list.t_max_for_aabb(self.limit, &bounds)
                && let Some(instance) = &*instance
            {
                let scene = visit.node().scene();
                let mut collector = HitCollector::new(scene, self.limit, self.faces, t_max);
                instance.intersect(&path, &list.segment, &mut collector);
                collector.drain_into(&list.segment, &mut hits);
                for hit in hits.drain(..) {
                    list.add(hit, self.limit);
                }
            }
        }
        Flow::Continue
    }
}

impl HitList {
    /// Returns the `t_max` with which to search inside a world-space AABB, or `None` if the AABB
    /// can be skipped.
    ///
    /// The hits so far may have lowered `t_max` from 1. The AABB can be skipped if the segment
    /// misses it, or enters it only after `t_max`.
    fn t_max_for_aabb(&self, limit: HitLimit, bounds: &BoundingBox) -> Option<f64> {
        let t_max = self
            .hits
            .first()
            .map_or(1.0, |nearest| limit.t_max_after(nearest.ratio));
        let margin =
            axis_margins(self.segment.start.coords.abs()) + axis_margins(bounds.magnitudes());
        let [t_enter, _] = self.segment.clip_to_aabb(bounds, margin)?;
        (t_enter <= t_max).then_some(t_max)
    }

    /// Inserts a hit in sorted order, after any existing hits at the same distance. Keeps only the
    /// first hit unless the limit is [`HitLimit::All`].
    pub(crate) fn add(&mut self, hit: Hit, limit: HitLimit) {
        let index = self
            .hits
            .partition_point(|earlier| earlier.ratio <= hit.ratio);
        self.hits.insert(index, hit);
        if limit != HitLimit::All {
            self.hits.truncate(1);
        }
    }
}
