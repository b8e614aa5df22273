use std::ops::ControlFlow;

use nalgebra::{Point3, Vector3};
use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, Flow, NodeId};

use crate::hit::HitLimit;
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::segment::LineSegment;

impl Query<'_> {
    /// What a segment's hits may be missing: the [externals](osgish_core::External) that are wanted
    /// and not loaded, and whose bounds it may pass through. They come in the order of traversal,
    /// once for each instance.
    #[doc(alias = "setReadCallback")]
    pub fn unloaded(&self, segment: LineSegment) -> Vec<NodeId> {
        if !segment.can_hit() {
            return Vec::new();
        }
        let context = self.context(HitLimit::All);
        let mut paths = context.unbounded_externals(segment.start);
        context.traverse_shape(&mut UnloadedQuery(segment), |passage, found| {
            let is_met = || {
                found
                    .node
                    .world_box(found.matrix)
                    .and_then(|b| passage.test_box(&b))
            };
            if found.node.is_unloaded() && is_met().is_some() {
                paths.push(found.path_key.clone());
            }
            ControlFlow::Continue(())
        });
        let rank = PathKey::walk_ranks(&mut paths.iter(), self.scene());
        paths.sort_by_cached_key(rank);
        paths.iter().map(|path| path.bottom()).collect()
    }
}

/// A segment that cares only for boxes.
struct UnloadedQuery(LineSegment);

impl Intersector for UnloadedQuery {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        self.0.clip_to_aabb(bounds, Vector3::zeros()).map(|_| 0.0)
    }

    fn test_primitive(&mut self, _: &Candidate<'_>) -> Flow {
        Flow::Prune
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.0.start)
    }
}
