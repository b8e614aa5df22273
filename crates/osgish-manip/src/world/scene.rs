//! A query is a world, and a scene is that of a query with no options.

use nalgebra::{Matrix4, Point3, Unit, Vector3};
use osgish_core::{
    BoundingBox, BoundingSphere, Flow, NodeKind, NodeRef, Scene, Traversal, TraversalMode,
};
use osgish_intersect::{Capsule, LineSegment, Query, Touch};

use super::{Collision, CollisionWorld, Platform, SolidWorld, SurfacePoint, movers};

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
        if let Some(inliers) = self.scene().root_node().inlier_box() {
            return Some(inliers);
        }
        let (mut all, mut billboard) = (None, None);
        (self.scene()).visit(Traversal::new(TraversalMode::AllChildren), |visit| {
            // OSG takes a billboard's children as they are, neither placed nor turned.
            billboard.take_if(|(depth, _)| visit.depth() <= *depth);
            if let NodeKind::Billboard(_) = visit.node().kind() {
                billboard = Some((visit.depth(), visit.matrix()));
            }
            let own = visit.node().geometry().and_then(|it| it.bounding_box());
            let own =
                own.and_then(|own| own.transformed(&billboard.map_or(visit.matrix(), |it| it.1)));
            all = own.into_iter().chain(all).reduce(BoundingBox::union);
            Flow::Continue
        });
        all
    }

    fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        Query::up_at(self, point)
    }

    fn as_solid(&self) -> Option<&dyn SolidWorld> {
        Some(self)
    }
}

impl SolidWorld for Query<'_> {
    fn sweep(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<Collision> {
        Query::sweep(self, capsule, motion).map(|touch| Collision {
            ratio: touch.hit().ratio(),
            surface: surface(&touch),
            platform: Platform::at_end_of(touch.hit().path_key(), self.scene()),
        })
    }

    fn deepest_overlap(&self, capsule: Capsule) -> Option<SurfacePoint> {
        Query::deepest_overlap(self, capsule).as_ref().map(surface)
    }

    fn platform_matrix(&self, platform: &Platform) -> Option<Matrix4<f64>> {
        platform.now(self.scene()).map(|now| now.matrix)
    }

    fn sweep_past(
        &self,
        platform: &Platform,
        capsule: Capsule,
        motion: Vector3<f64>,
    ) -> Option<Collision> {
        let mover = platform.mover(self.scene());
        let has_stayed = |node: NodeRef<'_>| {
            Some(node.id()) != mover
                && !movers::has_moved(node, &platform.checkpoint)
                && self.admits(node)
        };
        SolidWorld::sweep(&self.clone().with_filter(&has_stayed), capsule, motion)
    }

    fn push_from_movers(
        &self,
        platform: &Platform,
        capsule: Capsule,
        motion: Vector3<f64>,
    ) -> Option<Vector3<f64>> {
        movers::push_back(self, &platform.checkpoint, capsule, motion)
    }

    fn platform_now(&self, platform: &Platform) -> Option<Platform> {
        platform.now(self.scene())
    }
}

fn surface(touch: &Touch) -> SurfacePoint {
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

    fn push_from_movers(
        &self,
        platform: &Platform,
        capsule: Capsule,
        motion: Vector3<f64>,
    ) -> Option<Vector3<f64>> {
        Query::new(self).push_from_movers(platform, capsule, motion)
    }

    fn platform_now(&self, platform: &Platform) -> Option<Platform> {
        Query::new(self).platform_now(platform)
    }
}
