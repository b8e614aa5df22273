//! [`IntersectVisitor`], OSG's visitor interface for intersecting line segments with a scene.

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

/// A visitor that intersects line segments with a scene, like `osgUtil::IntersectVisitor`.
///
/// Add segments, pass the visitor to `accept`, then read each segment's hits. Hits accumulate over
/// visits until you call [`reset`](Self::reset). All the segments share one [eye
/// point](Self::set_eye), which billboards and LODs use.
///
/// When it starts at the scene's root, the visitor traces its segments as a parallel
/// [batch](crate::Query::batch). It walks the graph instead when it starts at any other node, or
/// when a visitor of your own calls it through [`Visit::dispatch`]. The hits are the same.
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
    /// Creates a visitor with no segments. By default it keeps all hits, its traversal mask has
    /// every bit set, and it selects the highest level of detail.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the traversal mask. A node whose mask shares no bit with `mask` is skipped, together
    /// with its subgraph.
    #[doc(alias = "setTraversalMask")]
    #[must_use]
    pub fn with_mask(self, mask: impl Into<NodeMask>) -> Self {
        Self {
            traversal: self.traversal.with_mask(mask),
            ..self
        }
    }

    /// Sets which of each segment's hits are kept.
    #[doc(alias = "setIntersectionLimit")]
    #[must_use]
    pub fn with_limit(mut self, limit: HitLimit) -> Self {
        self.walk.limit = limit;
        self
    }

    /// Sets which sides of a triangle can be hit.
    #[must_use]
    pub fn with_faces(mut self, faces: Faces) -> Self {
        self.walk.faces = faces;
        self
    }

    /// Sets how LODs select their children.
    #[doc(alias = "setLODSelectionMode")]
    #[must_use]
    pub fn with_lod_selection(self, selection: LodSelection) -> Self {
        Self {
            traversal: self.traversal.with_lod_selection(selection),
            ..self
        }
    }

    /// Returns the traversal mask.
    #[doc(alias = "getTraversalMask")]
    pub fn mask(&self) -> NodeMask {
        self.traversal.mask()
    }

    /// Returns which of each segment's hits are kept.
    #[doc(alias = "getIntersectionLimit")]
    pub fn limit(&self) -> HitLimit {
        self.walk.limit
    }

    /// Returns which sides of a triangle can be hit.
    pub fn faces(&self) -> Faces {
        self.walk.faces
    }

    /// Returns how LODs select their children.
    #[doc(alias = "getLODSelectionMode")]
    pub fn lod_selection(&self) -> LodSelection {
        self.traversal.lod_selection()
    }

    /// Returns the eye point in world space.
    #[doc(alias = "getEyePoint")]
    pub fn eye(&self) -> Point3<f64> {
        self.traversal.eye()
    }

    /// Adds a world-space segment, and moves the eye to the segment's start.
    ///
    /// There is no limit on the number of segments. A segment that is degenerate or not finite hits
    /// nothing and does not move the eye.
    #[doc(alias = "addLineSegment")]
    pub fn add_segment(&mut self, segment: LineSegment) -> SegmentId {
        if segment.can_hit() {
            self.set_eye(segment.start);
        }
        self.walk.add_segment(segment)
    }

    /// Sets the world-space eye point. Billboards turn towards this point, and LODs measure their
    /// distance from it.
    ///
    /// Call this after adding the segments, because [`add_segment`](Self::add_segment) moves the
    /// eye.
    #[doc(alias = "setEyePoint")]
    pub fn set_eye(&mut self, eye: impl Into<Point3<f64>>) {
        let eye = eye.into();
        self.traversal = self.traversal.clone().with_eye(eye);
    }

    /// Returns a segment's hits, nearest first.
    ///
    /// The slice is empty if the id belongs to another visitor or dates from before a reset.
    #[doc(alias = "getHitList", alias = "getIntersections")]
    pub fn hits(&self, segment: SegmentId) -> &[Hit] {
        self.walk.hits(segment)
    }

    /// Returns whether any segment has a hit.
    #[doc(alias = "containsIntersections")]
    pub fn has_hits(&self) -> bool {
        self.walk.lists.iter().any(|list| !list.hits.is_empty())
    }

    /// Removes the segments and their hits, and keeps the settings.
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
        // The TLAS describes each instance by its path from the root, so a traversal that starts at
        // any other node has to walk the graph.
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
        let trace_chunk = |lists: &mut [HitList]| {
            let segments: SmallVec<[_; 4]> = lists.iter().map(|list| list.segment).collect();
            let buffer = context.trace_batch(&segments);
            for (index, list) in lists.iter_mut().enumerate() {
                let hits = buffer.hits(index).unwrap_or_default();
                list.hits.reserve_exact(hits.len());
                for hit in hits {
                    list.add(hit.clone(), limit);
                }
            }
        };

        let lists = &mut self.walk.lists;
        match parallel_chunk_len(lists.len()) {
            Some(chunk_len) => lists.par_chunks_mut(chunk_len).for_each(trace_chunk),
            None => trace_chunk(lists),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn getters_return_the_settings() {
        let mut visitor = IntersectVisitor::new()
            .with_mask(0b10)
            .with_limit(HitLimit::Any)
            .with_faces(Faces::Front)
            .with_lod_selection(LodSelection::FromEye);
        visitor.set_eye([1.0, 2.0, 3.0]);

        assert_eq!(visitor.mask(), NodeMask::from(0b10));
        assert_eq!(visitor.limit(), HitLimit::Any);
        assert_eq!(visitor.faces(), Faces::Front);
        assert_eq!(visitor.lod_selection(), LodSelection::FromEye);
        assert_eq!(visitor.eye(), Point3::new(1.0, 2.0, 3.0));
    }

    #[test]
    fn segment_ids_are_ordered_by_when_they_were_added() {
        let mut visitor = IntersectVisitor::new();
        let segment = LineSegment::new([0.0; 3], [1.0; 3]);
        let first = visitor.add_segment(segment);
        let second = visitor.add_segment(segment);
        assert!(first < second);
    }
}
