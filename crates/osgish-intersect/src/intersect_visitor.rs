use nalgebra::{Matrix4, Point3};
use osgish_core::internal::{PathKey, resume_walk};
use osgish_core::{Drawable, Flow, LodSelection, NodeMask, NodeRef, Traversal, Visit, Visitor};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::batch::parallel_chunk_len;
use crate::graph_walk::{GraphWalk, HitList, SegmentId};
use crate::hit::{Faces, Hit, HitLimit};
use crate::segment::LineSegment;
use crate::tlas::{EyeSource, QueryContext, QueryOptions};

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
    walk: GraphWalk,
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
    pub fn with_limit(mut self, limit: HitLimit) -> Self {
        self.walk.limit = limit;
        self
    }

    /// Says which sides of a triangle count.
    #[must_use]
    pub fn with_faces(mut self, faces: Faces) -> Self {
        self.walk.faces = faces;
        self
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
        if segment.can_hit() {
            self.set_eye(segment.start);
        }
        self.walk.add_segment(segment)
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
        self.walk.hits(segment)
    }

    /// Whether any segment has a hit.
    #[doc(alias = "containsIntersections")]
    pub fn has_hits(&self) -> bool {
        self.walk.lists.iter().any(|list| !list.hits.is_empty())
    }

    /// Drops the segments and their hits, and keeps the settings.
    pub fn reset(&mut self) {
        self.walk.lists.clear();
    }
}

impl Visitor for IntersectVisitor {
    fn traversal(&self) -> Traversal {
        self.traversal.clone()
    }

    fn enter_group(&mut self, visit: &Visit<'_>) -> Flow {
        self.walk.enter_group(visit)
    }

    fn enter_drawable(&mut self, visit: &Visit<'_>, drawable: &Drawable) -> Flow {
        self.walk.enter_drawable(visit, drawable)
    }

    fn traverse(&mut self, start: NodeRef<'_>) {
        let scene = start.scene();
        if start.id() != scene.root() {
            return resume_walk(scene, PathKey::new(start.id()), Matrix4::identity(), self);
        }
        let options = QueryOptions {
            traversal: self.traversal.clone(),
            eye_source: EyeSource::Traversal,
            faces: self.walk.faces,
            ..QueryOptions::default()
        };
        let limit = self.walk.limit;
        let context = QueryContext::new(scene, &options, limit);
        let answer = |lists: &mut [HitList]| {
            let segments: SmallVec<[_; 4]> = lists.iter().map(|list| list.segment).collect();
            let buffer = context.trace_batch(&segments);
            for (index, list) in lists.iter_mut().enumerate() {
                let hits = buffer.hits(index).unwrap_or_default();
                list.hits.reserve_exact(hits.len());
                hits.iter().for_each(|hit| list.add(hit.clone(), limit));
            }
        };
        match parallel_chunk_len(self.walk.lists.len()) {
            Some(len) => self.walk.lists.par_chunks_mut(len).for_each(answer),
            None => answer(&mut self.walk.lists),
        }
    }
}
