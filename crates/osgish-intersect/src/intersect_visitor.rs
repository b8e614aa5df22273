use std::cell::LazyCell;
use std::sync::atomic::{AtomicU64, Ordering};

use nalgebra::{Matrix4, Point3};
use osgish_core::internal::{PathKey, resume_walk};
use osgish_core::{
    BoundingBox, Drawable, Flow, LodSelection, NodeMask, NodeRef, Traversal, Visit, Visitor,
};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::batch::chunk_len;
use crate::finds::Finds;
use crate::index::Inquiry;
use crate::instance::Instance;
use crate::scope::{Eye, Scope};
use crate::segment::axis_margins;
use crate::{Faces, Hit, HitLimit, LineSegment};

/// OSG's way to ask: add segments, let a scene accept the visitor, then read each one's hits.
///
/// Hits add up over visits until [`reset`](Self::reset), and one eye serves all the segments.
/// From a scene's root it answers them as a [batch](crate::Query::batch), on all cores.
/// From any other node, or wrapped in a visitor of your own that calls [`Visit::dispatch`],
/// it walks the graph and finds the same.
///
/// ```
/// # use osgish_core::{Geometry, Scene};
/// # use osgish_intersect::{IntersectVisitor, LineSegment};
/// # let floor = Geometry::new([[0.0, 0.0, 0.0], [9.0, 0.0, 0.0], [0.0, 9.0, 0.0]], [[0, 1, 2]])?;
/// # let scene = Scene::with_root(floor);
/// let mut visitor = IntersectVisitor::new();
/// let down = visitor.add_segment(LineSegment::new([1.0, 1.0, 3.0], [1.0, 1.0, -1.0]));
/// scene.accept(&mut visitor);
/// assert_eq!(visitor.hits(down)[0].ratio(), 0.75);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "IntersectionVisitor", alias = "LineSegmentIntersector")]
pub struct IntersectVisitor {
    traversal: Traversal,
    limit: HitLimit,
    faces: Faces,
    lists: Vec<HitList>,
}

/// Names a segment in an [`IntersectVisitor`], until that is reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SegmentId(u64);

#[derive(Clone, Debug)]
struct HitList {
    id: SegmentId,
    segment: LineSegment,
    hits: Vec<Hit>,
}

impl IntersectVisitor {
    /// A visitor with no segments that finds all hits, under every mask bit, at the highest detail.
    pub fn new() -> Self {
        Self::default()
    }

    /// Skips, with all below it, a node whose mask shares no bit with this one.
    #[doc(alias = "setTraversalMask")]
    #[must_use]
    pub fn with_mask(self, mask: impl Into<NodeMask>) -> Self {
        Self {
            traversal: self.traversal.with_mask(mask),
            ..self
        }
    }

    /// Says which hits to keep.
    #[doc(alias = "setIntersectionLimit")]
    #[must_use]
    pub fn with_limit(self, limit: HitLimit) -> Self {
        Self { limit, ..self }
    }

    /// Says which sides of a triangle count.
    #[must_use]
    pub fn with_faces(self, faces: Faces) -> Self {
        Self { faces, ..self }
    }

    /// Sets how LODs pick their children.
    #[doc(alias = "setLODSelectionMode")]
    #[must_use]
    pub fn with_lod_selection(self, selection: LodSelection) -> Self {
        Self {
            traversal: self.traversal.with_lod_selection(selection),
            ..self
        }
    }

    /// Adds a world-space segment, and moves the eye to its start. There can be any number.
    #[doc(alias = "addLineSegment")]
    pub fn add_segment(&mut self, segment: LineSegment) -> SegmentId {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = SegmentId(NEXT.fetch_add(1, Ordering::Relaxed));
        if segment.can_hit() {
            self.set_eye(segment.start);
            self.lists.push(HitList {
                id,
                segment,
                hits: Vec::new(),
            });
        }
        id
    }

    /// Sets the world point that billboards face and LODs measure from, until a segment is added.
    #[doc(alias = "setEyePoint")]
    pub fn set_eye(&mut self, eye: impl Into<Point3<f64>>) {
        let eye = eye.into();
        self.traversal = self.traversal.clone().with_eye(eye);
    }

    /// A segment's hits by rising ratio. An id from before a reset, or of another visitor, has none.
    #[doc(alias = "getHitList", alias = "getIntersections")]
    pub fn hits(&self, segment: SegmentId) -> &[Hit] {
        let found = self
            .lists
            .binary_search_by_key(&segment.0, |list| list.id.0);
        found.map_or(&[], |index| &self.lists[index].hits)
    }

    /// Whether any segment has a hit.
    #[doc(alias = "containsIntersections")]
    pub fn has_hits(&self) -> bool {
        self.lists.iter().any(|list| !list.hits.is_empty())
    }

    /// Drops the segments and their hits, and keeps the settings.
    pub fn reset(&mut self) {
        self.lists.clear();
    }
}

impl Visitor for IntersectVisitor {
    fn traversal(&self) -> Traversal {
        self.traversal.clone()
    }

    fn enter_group(&mut self, visit: &Visit<'_>) -> Flow {
        let Some(bounds) = visit.world_box() else {
            return Flow::Prune;
        };
        let may_gain = |list: &HitList| list.reach(self.limit, &bounds).is_some();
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
            if let Some(reach) = list.reach(self.limit, &bounds)
                && let Some(instance) = &*instance
            {
                let mut finds = Finds::new(visit.node().scene(), self.limit, self.faces, reach);
                instance.cross(&path, &list.segment, &mut finds);
                finds.take_into(&list.segment, &mut hits);
                hits.drain(..).for_each(|hit| list.add(hit, self.limit));
            }
        }
        Flow::Continue
    }

    fn traverse(&mut self, start: NodeRef<'_>) {
        let scene = start.scene();
        if start.id() != scene.root() {
            return resume_walk(scene, PathKey::new(start.id()), Matrix4::identity(), self);
        }
        let scope = Scope {
            traversal: self.traversal.clone(),
            eye: Eye::OfTraversal,
            faces: self.faces,
            ..Scope::default()
        };
        let inquiry = Inquiry::new(scene, &scope, self.limit);
        let answer = |lists: &mut [HitList]| {
            let segments: SmallVec<[_; 4]> = lists.iter().map(|list| list.segment).collect();
            let answers = inquiry.answer(&segments);
            for (index, list) in lists.iter_mut().enumerate() {
                let hits = answers.hits(index).unwrap_or_default();
                list.hits.reserve_exact(hits.len());
                hits.iter()
                    .for_each(|hit| list.add(hit.clone(), self.limit));
            }
        };
        match chunk_len(self.lists.len()) {
            Some(len) => self.lists.par_chunks_mut(len).for_each(answer),
            None => answer(&mut self.lists),
        }
    }
}

impl HitList {
    /// The ratio up to which hits are still wanted, if the things in a world-space box may have any.
    fn reach(&self, limit: HitLimit, bounds: &BoundingBox) -> Option<f64> {
        let reach = self
            .hits
            .first()
            .map_or(1.0, |best| limit.reach(best.ratio));
        let margin =
            axis_margins(self.segment.start.coords.abs()) + axis_margins(bounds.magnitudes());
        let [enter, _] = self.segment.clip(bounds, margin)?;
        (enter <= reach).then_some(reach)
    }

    /// A hit goes after those with the same ratio, which were found earlier.
    fn add(&mut self, hit: Hit, limit: HitLimit) {
        let index = self
            .hits
            .partition_point(|earlier| earlier.ratio <= hit.ratio);
        self.hits.insert(index, hit);
        if limit != HitLimit::All {
            self.hits.truncate(1);
        }
    }
}
