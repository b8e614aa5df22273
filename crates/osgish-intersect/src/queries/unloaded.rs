//! Finds the externals (links to other files) that are not loaded, but that a segment might hit if
//! they were.

use std::ops::ControlFlow;

use nalgebra::{Point3, Vector3};
use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, Flow, NodeId};

use crate::hit::HitLimit;
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::segment::LineSegment;

impl Query<'_> {
    /// Returns the [externals](osgish_core::External) (links to other files) that are not loaded
    /// and that a segment may pass through. Loading them could add hits to the segment.
    ///
    /// Externals that the query does not reach, such as those that are switched off or masked out,
    /// are not included.
    ///
    /// An external without a bound could be anywhere, so every segment counts as passing through
    /// it. The externals are in the scene graph's traversal order, and a shared external appears
    /// once for each instance.
    #[doc(alias = "setReadCallback")]
    pub fn unloaded(&self, segment: LineSegment) -> Vec<NodeId> {
        if !segment.can_hit() {
            return Vec::new();
        }

        let context = self.context(HitLimit::All);
        let mut paths = context.unbounded_externals(segment.start);
        context.traverse_shape(&mut UnloadedQuery { segment }, |query, instance| {
            if instance.node.is_unloaded()
                && let Some(bounds) = instance.node.world_box(instance.world_matrix)
                && query.test_box(&bounds).is_some()
            {
                paths.push(instance.path_key.clone());
            }
            ControlFlow::Continue(())
        });

        let walk_rank = PathKey::walk_ranks(&mut paths.iter(), self.scene());
        paths.sort_by_cached_key(walk_rank);
        paths.iter().map(|path| path.bottom()).collect()
    }
}

/// An intersector that tests a segment against AABBs only, and ignores primitives.
struct UnloadedQuery {
    segment: LineSegment,
}

impl Intersector for UnloadedQuery {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        let t_range = self.segment.clip_to_aabb(bounds, Vector3::zeros());
        t_range.is_some().then_some(0.0)
    }

    fn test_primitive(&mut self, _: &Candidate<'_>) -> Flow {
        Flow::Prune
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.segment.start)
    }
}
