//! Intersects segments by walking the scene graph, without the TLAS.
//!
//! `IntersectVisitor` walks when it starts below the root or is wrapped in another visitor. The TLAS
//! walks the subgraphs that it had no room to flatten.

use std::cell::LazyCell;
use std::sync::atomic::{AtomicU64, Ordering};

use osgish_core::{BoundingBox, Drawable, Flow, Visit, Visitor};

use crate::blas::Instance;
use crate::hit::collector::HitCollector;
use crate::hit::{Faces, Hit, HitLimit};
use crate::segment::{LineSegment, axis_margins};

/// The visitor hooks that collect each segment's hits. The caller drives the walk.
#[derive(Clone, Debug, Default)]
pub(crate) struct GraphWalk {
    pub(crate) limit: HitLimit,
    pub(crate) faces: Faces,
    /// One list for each segment that can hit anything, sorted by id.
    pub(crate) lists: Vec<HitList>,
}

/// Names a segment in an [`IntersectVisitor`](crate::IntersectVisitor), until that is reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SegmentId(u64);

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

    /// Adds a world-space segment. A segment that can hit nothing gets an id but no list.
    pub(crate) fn add_segment(&mut self, segment: LineSegment) -> SegmentId {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = SegmentId(NEXT.fetch_add(1, Ordering::Relaxed));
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
        let found = self
            .lists
            .binary_search_by_key(&segment.0, |list| list.id.0);
        found.map_or(&[], |index| &self.lists[index].hits)
    }
}

impl Visitor for GraphWalk {
    fn enter_group(&mut self, visit: &Visit<'_>) -> Flow {
        let Some(bounds) = visit.world_box() else {
            return Flow::Prune;
        };
        let may_gain = |list: &HitList| list.t_max_within(self.limit, &bounds).is_some();
        if self.lists.iter().any(may_gain) {
            Flow::Continue
        } else {
            Flow::Prune
        }
    }

    fn enter_drawable(&mut self, visit: &Visit<'_>, drawable: &Drawable) -> Flow {
        let Some(bounds) = visit.world_box() else {
            return Flow::Prune;
        };
        // A drawable that no segment comes near gets no tree.
        let instance = LazyCell::new(|| Instance::new(drawable.geometry(), &visit.matrix()));
        let (path, mut hits) = (LazyCell::new(|| visit.path_key()), Vec::new());
        for list in &mut self.lists {
            if let Some(t_max) = list.t_max_within(self.limit, &bounds)
                && let Some(instance) = &*instance
            {
                let mut collector =
                    HitCollector::new(visit.node().scene(), self.limit, self.faces, t_max);
                instance.intersect(&path, &list.segment, &mut collector);
                collector.drain_into(&list.segment, &mut hits);
                hits.drain(..).for_each(|hit| list.add(hit, self.limit));
            }
        }
        Flow::Continue
    }
}

impl HitList {
    /// The ratio up to which hits are still wanted, if the things in a world-space box may have any.
    fn t_max_within(&self, limit: HitLimit, bounds: &BoundingBox) -> Option<f64> {
        let t_max = self
            .hits
            .first()
            .map_or(1.0, |best| limit.t_max_after(best.ratio));
        let margin =
            axis_margins(self.segment.start.coords.abs()) + axis_margins(bounds.magnitudes());
        let [enter, _] = self.segment.clip_to_aabb(bounds, margin)?;
        (enter <= t_max).then_some(t_max)
    }

    /// A hit goes after those with the same ratio, which were found earlier.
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
