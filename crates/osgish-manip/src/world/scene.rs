//! Implements [`CollisionWorld`] and [`SolidWorld`] for [`Query`] and [`Scene`].
//!
//! The implementations for `Scene` forward every call to a `Query` with the default options.

use nalgebra::{Matrix4, Point3, Unit, Vector3};
use osgish_core::{BoundingBox, BoundingSphere, Flow, NodeRef, Scene, Traversal, TraversalMode};
use osgish_intersect::{Capsule, LineSegment, Query, Touch};

use super::{Collision, CollisionWorld, Foothold, Platform, SolidWorld, SurfacePoint, movers};

impl CollisionWorld for Query<'_> {
    #[inline(always)]
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
        let hit = self.nearest_hit(segment)?;
        Some(SurfacePoint::new(hit.world_point(), hit.world_normal()))
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        self.scene().root_node().inlier_sphere()
    }

    fn bounding_box(&self) -> Option<BoundingBox> {
        let root = self.scene().root_node();
        root.inlier_box().or(root.bounding_box())
    }

    fn drawables_box(&self) -> Option<BoundingBox> {
        let scene = self.scene();
        let inlier_box = scene.root_node().inlier_box();
        inlier_box.or_else(|| union_of_drawable_boxes(scene))
    }

    fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        Query::up_at(self, point)
    }

    fn scene_graph(&self) -> Option<&Scene> {
        Some(self.scene())
    }

    fn as_solid(&self) -> Option<&dyn SolidWorld> {
        Some(self)
    }
}

/// Returns the AABB that OSG's `ComputeBoundsVisitor` computes for the scene.
fn union_of_drawable_boxes(scene: &Scene) -> Option<BoundingBox> {
    let mut union: Option<BoundingBox> = None;
    // The depth and the world matrix of the billboard whose subgraph is being visited.
    let mut billboard: Option<(usize, Matrix4<f64>)> = None;

    scene.visit(Traversal::new(TraversalMode::AllChildren), |visit| {
        // OSG ignores the positions and rotations that a billboard gives to its children, so the
        // billboard's own matrix is used for its whole subgraph.
        if billboard.is_some_and(|(depth, _)| visit.depth() <= depth) {
            billboard = None;
        }
        if visit.node().has_child_matrices() {
            billboard = Some((visit.depth(), visit.matrix()));
        }
        let matrix = billboard.map_or(visit.matrix(), |(_, matrix)| matrix);

        if let Some(geometry) = visit.node().geometry()
            && let Some(local_box) = geometry.bounding_box()
            && let Some(world_box) = local_box.transformed(&matrix)
        {
            union = Some(union.map_or(world_box, |union| world_box.union(union)));
        }
        Flow::Continue
    });
    union
}

impl SolidWorld for Query<'_> {
    fn sweep(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<Collision> {
        Query::sweep(self, capsule, motion).map(|touch| collision(&touch, self.scene()))
    }

    fn deepest_overlap(&self, capsule: Capsule) -> Option<SurfacePoint> {
        Query::deepest_overlap(self, capsule).map(|touch| contact_point(&touch))
    }

    fn platform_matrix(&self, platform: &Platform) -> Option<Matrix4<f64>> {
        Some(platform.current(self.scene())?.matrix)
    }

    fn sweep_past(
        &self,
        platform: &Platform,
        capsule: Capsule,
        motion: Vector3<f64>,
    ) -> Option<Collision> {
        // The capsule is the body of a walker that is riding `platform`, such as a lift. The
        // capsule must collide only with things that stayed still. The filter therefore skips the
        // whole subgraph of each transform that has moved since the walker touched the platform.
        let moved_transform = platform.highest_moved_transform(self.scene());
        let is_static = |node: NodeRef<'_>| {
            Some(node.id()) != moved_transform
                && !movers::has_moved(node, &platform.checkpoint)
                && self.admits(node)
        };
        SolidWorld::sweep(&self.clone().with_filter(&is_static), capsule, motion)
    }

    fn scene_query(&self) -> Option<Query<'_>> {
        Some(self.clone())
    }

    fn as_query(&self) -> Option<Query<'_>> {
        self.scene_query()
    }

    fn current_platform(&self, platform: &Platform) -> Option<Platform> {
        platform.current(self.scene())
    }
}

pub(super) fn collision(touch: &Touch, scene: &Scene) -> Collision {
    Collision {
        ratio: touch.hit().ratio(),
        surface: contact_point(touch),
        platform: Platform::from_path(touch.hit().path_key(), scene),
        foothold: Foothold::new(touch.hit(), scene),
    }
}

pub(super) fn contact_point(touch: &Touch) -> SurfacePoint {
    SurfacePoint::new(touch.hit().world_point(), touch.normal())
}

impl CollisionWorld for Scene {
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
        Query::new(self).cast(segment)
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        Query::new(self).bounding_sphere()
    }

    fn bounding_box(&self) -> Option<BoundingBox> {
        Query::new(self).bounding_box()
    }

    fn drawables_box(&self) -> Option<BoundingBox> {
        Query::new(self).drawables_box()
    }

    fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        Query::new(self).up_at(point)
    }

    fn scene_graph(&self) -> Option<&Scene> {
        Some(self)
    }

    fn as_solid(&self) -> Option<&dyn SolidWorld> {
        Some(self)
    }
}

impl SolidWorld for Scene {
    fn sweep(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<Collision> {
        SolidWorld::sweep(&Query::new(self), capsule, motion)
    }

    fn deepest_overlap(&self, capsule: Capsule) -> Option<SurfacePoint> {
        SolidWorld::deepest_overlap(&Query::new(self), capsule)
    }

    fn platform_matrix(&self, platform: &Platform) -> Option<Matrix4<f64>> {
        Query::new(self).platform_matrix(platform)
    }

    fn sweep_past(
        &self,
        platform: &Platform,
        capsule: Capsule,
        motion: Vector3<f64>,
    ) -> Option<Collision> {
        Query::new(self).sweep_past(platform, capsule, motion)
    }

    fn scene_query(&self) -> Option<Query<'_>> {
        Some(Query::new(self))
    }

    fn as_query(&self) -> Option<Query<'_>> {
        self.scene_query()
    }

    fn current_platform(&self, platform: &Platform) -> Option<Platform> {
        Query::new(self).current_platform(platform)
    }
}
