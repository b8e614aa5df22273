//! Lists the instances in a convex polytope.

use std::ops::ControlFlow;

use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, Flow, NodePath, Polytope, PrimitiveKind};

use super::select::clip_to_polytope;
use crate::hit::{Faces, HitLimit};
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::tlas::LeafInstance;

impl Query<'_> {
    /// Returns the path of each instance that is at least partly inside `region`, in the scene
    /// graph's traversal order.
    ///
    /// The test is exact: a triangle, line or point of the instance must be in the region, and not
    /// merely its AABB. Degenerate triangles do not count. This is far cheaper than
    /// [`select`](Self::select), because it needs at most one primitive of each instance. To
    /// detect a solid that wholly encloses the region, use [`contains`](Self::contains).
    ///
    /// ```
    /// # use osgish_core::{BoundingBox, Polytope, Scene, Shape};
    /// # use osgish_intersect::Query;
    /// let mut scene = Scene::new();
    /// let barrel = scene.add(scene.root(), Shape::cylinder(1.0, 2.0).build()?)?;
    /// let trigger = BoundingBox { min: [0.5, 0.0, 0.0].into(), max: [3.0; 3].into() };
    /// let inside = Query::new(&scene).instances_in(&Polytope::from_box(&trigger));
    /// assert_eq!(inside[0].last(), Some(barrel));
    /// # Ok::<(), osgish_core::SceneError>(())
    /// ```
    #[doc(alias = "LIMIT_ONE_PER_DRAWABLE", alias = "trigger")]
    pub fn instances_in(&self, region: &Polytope) -> Vec<NodePath> {
        let faces = self.faces_seen_from(None);
        let mut search = InstanceSearch {
            region,
            found: Vec::new(),
        };
        let context = self.context(HitLimit::All);
        context.traverse_shape(&mut search, |search, instance| {
            let Some(shape_query) = instance.shape_query(faces) else {
                return ControlFlow::Continue(());
            };
            if faces == Faces::Both && is_enclosed(&instance, region) {
                search.found.push(instance.path_key.clone());
                return ControlFlow::Continue(());
            }
            shape_query.traverse(search)
        });

        let mut found = search.found;
        let walk_rank = PathKey::walk_ranks(&mut found.iter(), self.scene());
        found.sort_by_cached_key(walk_rank);
        let paths = found.iter().filter_map(|key| key.resolve(self.scene()));
        paths.collect()
    }
}

/// Returns `true` if an instance's AABB is wholly in a region, and its first triangle is not
/// degenerate. Such an instance needs no BLAS.
fn is_enclosed(instance: &LeafInstance<'_>, region: &Polytope) -> bool {
    let Some(geometry) = instance.node.geometry() else {
        return false;
    };
    let local_bounds = geometry.bounding_box();
    let bounds = local_bounds.and_then(|local| local.transformed(instance.world_matrix));
    bounds.is_some_and(|bounds| encloses(region, &bounds))
        && geometry.triangles().len() > 0
        && geometry.corners_with_area(0).is_some()
}

fn encloses(region: &Polytope, bounds: &BoundingBox) -> bool {
    let mut planes = region.planes();
    planes.all(|plane| plane.distances(bounds)[0] >= 0.0)
}

/// The intersector for [`Query::instances_in`].
struct InstanceSearch<'a> {
    region: &'a Polytope,
    found: Vec<PathKey>,
}

impl Intersector for InstanceSearch<'_> {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        // Any primitive in an enclosed AABB ends the search of its instance, so try those first.
        let priority = || {
            if encloses(self.region, bounds) {
                0.0
            } else {
                1.0
            }
        };
        self.region.may_touch(bounds).then(priority)
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        if clip_to_polytope(candidate.corners(), self.region).is_empty() {
            return Flow::Continue;
        }
        self.found.push(candidate.path_key().clone());
        Flow::Prune
    }

    fn kinds(&self) -> &[PrimitiveKind] {
        PrimitiveKind::ALL
    }
}
