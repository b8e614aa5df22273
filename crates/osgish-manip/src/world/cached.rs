//! Implements [`CollisionWorld`] and [`SolidWorld`] for [`CachedQuery`], which is a scene with a
//! list of the triangles near a walker.
//!
//! Sweeps and overlap tests use the list. Every other call is forwarded to the plain query.

use nalgebra::{Matrix4, Point3, Unit, Vector3};
use osgish_core::{BoundingBox, BoundingSphere};
use osgish_intersect::internal::CachedQuery;
use osgish_intersect::{Capsule, LineSegment, Query};

use super::scene::{collision, contact_point};
use super::{Collision, CollisionWorld, Platform, SolidWorld, SurfacePoint};

impl CollisionWorld for CachedQuery<'_> {
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
        self.query().cast(segment)
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        self.query().bounding_sphere()
    }

    fn bounding_box(&self) -> Option<BoundingBox> {
        self.query().bounding_box()
    }

    fn drawables_box(&self) -> Option<BoundingBox> {
        self.query().drawables_box()
    }

    fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        self.query().up_at(point)
    }

    fn as_solid(&self) -> Option<&dyn SolidWorld> {
        Some(self)
    }
}

impl SolidWorld for CachedQuery<'_> {
    fn sweep(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<Collision> {
        let touch = CachedQuery::sweep(self, capsule, motion);
        Some(collision(touch.as_ref()?, self.query().scene()))
    }

    fn deepest_overlap(&self, capsule: Capsule) -> Option<SurfacePoint> {
        CachedQuery::deepest_overlap(self, capsule).map(|touch| contact_point(&touch))
    }

    fn platform_matrix(&self, platform: &Platform) -> Option<Matrix4<f64>> {
        self.query().platform_matrix(platform)
    }

    fn sweep_past(
        &self,
        platform: &Platform,
        capsule: Capsule,
        motion: Vector3<f64>,
    ) -> Option<Collision> {
        self.query().sweep_past(platform, capsule, motion)
    }

    fn scene_query(&self) -> Option<Query<'_>> {
        self.query().scene_query()
    }

    fn current_platform(&self, platform: &Platform) -> Option<Platform> {
        self.query().current_platform(platform)
    }
}
