use nalgebra::{Point3, Unit, Vector3};
use osgish_core::{BoundingSphere, Scene};
use osgish_intersect::{LineSegment, Query};

/// What a manipulator moves through.
///
/// A [`Scene`] is one, and so is a [`Query`], whose traversal mask then holds for every probe.
/// A physics engine or a height function can be one in a few lines.
pub trait CollisionWorld {
    /// The surface nearest to the segment's start. Both sides of a surface count.
    #[doc(alias = "intersect")]
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint>;

    /// The sphere that gives the home position and the model scale; `None` for an empty world.
    #[doc(alias = "getBound")]
    fn bounding_sphere(&self) -> Option<BoundingSphere>;

    /// Which way is up at a point; +z unless overridden.
    #[doc(alias = "getUpVector")]
    fn up_at(&self, _point: Point3<f64>) -> Unit<Vector3<f64>> {
        Vector3::z_axis()
    }
}

/// A place on a surface, in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfacePoint {
    /// Where.
    pub point: Point3<f64>,
    /// The normal of either side.
    pub normal: Unit<Vector3<f64>>,
}

impl SurfacePoint {
    /// A point and the normal there.
    pub fn new(point: Point3<f64>, normal: Unit<Vector3<f64>>) -> Self {
        Self { point, normal }
    }
}

impl CollisionWorld for Query<'_> {
    #[inline(always)]
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
        let hit = self.nearest_hit(segment)?;
        Some(SurfacePoint::new(hit.world_point(), hit.world_normal()))
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        self.scene().root_node().bounding_sphere()
    }

    fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        Query::up_at(self, point)
    }
}

impl CollisionWorld for Scene {
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
        Query::new(self).cast(segment)
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        Query::new(self).bounding_sphere()
    }

    fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        Query::new(self).up_at(point)
    }
}
