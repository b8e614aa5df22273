//! The collision world of a viewer that has a pager.

use osgish_core::{BoundingBox, BoundingSphere, Point3, Scene, Unit, Vector3};
use osgish_intersect::LineSegment;
use osgish_io::Pager;
use osgish_manip::{CollisionWorld, SolidWorld, SurfacePoint};

/// A world whose collisions come from a pager, and whose nodes come from the scene that is drawn.
/// A manipulator can thus follow a node that the application has added or moved.
pub(crate) struct PagedWorld<'a> {
    pub(crate) pager: &'a Pager,
    pub(crate) scene: &'a Scene,
}

#[warn(clippy::missing_trait_methods)]
impl CollisionWorld for PagedWorld<'_> {
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
        self.pager.cast(segment)
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        CollisionWorld::bounding_sphere(self.pager)
    }

    fn bounding_box(&self) -> Option<BoundingBox> {
        CollisionWorld::bounding_box(self.pager)
    }

    fn drawables_box(&self) -> Option<BoundingBox> {
        self.pager.drawables_box()
    }

    fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        CollisionWorld::up_at(self.pager, point)
    }

    fn scene_graph(&self) -> Option<&Scene> {
        Some(self.scene)
    }

    fn as_solid(&self) -> Option<&dyn SolidWorld> {
        self.pager.as_solid()
    }
}
