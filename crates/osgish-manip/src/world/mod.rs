//! What a manipulator asks of its surroundings. `scene.rs` has a scene's answers.

mod movers;
mod platform;
mod scene;

use nalgebra::{Matrix4, Point3, Unit, Vector3};
use osgish_core::{BoundingBox, BoundingSphere};
use osgish_intersect::{Capsule, LineSegment};

pub use platform::Platform;

/// What a manipulator moves through.
///
/// A [`Scene`](osgish_core::Scene) is one, and so is a [`Query`](osgish_intersect::Query), whose
/// traversal mask then holds for every probe.
/// A physics engine or a height function can be one in a few lines.
pub trait CollisionWorld {
    /// The surface nearest to the segment's start. Both sides of a surface count.
    #[doc(alias = "intersect")]
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint>;

    /// The sphere that gives the home position and the model scale; `None` for an empty world.
    /// A scene's leaves out stray vertices and runaway instances, and so do its boxes.
    #[doc(alias = "getBound")]
    fn bounding_sphere(&self) -> Option<BoundingSphere>;

    /// A box around everything; the sphere's own unless overridden. A fall ends below it.
    fn bounding_box(&self) -> Option<BoundingBox> {
        self.bounding_sphere().map(|sphere| sphere.cube())
    }

    /// The box around the corners of every drawable's own, active or not, which a flight's home
    /// goes by; the [bounding box](Self::bounding_box) unless overridden.
    #[doc(alias = "ComputeBoundsVisitor")]
    fn drawables_box(&self) -> Option<BoundingBox> {
        self.bounding_box()
    }

    /// Which way is up at a point; +z unless overridden.
    #[doc(alias = "getUpVector")]
    fn up_at(&self, _point: Point3<f64>) -> Unit<Vector3<f64>> {
        Vector3::z_axis()
    }

    /// Override this with `Some(self)` in a [`SolidWorld`], so that the solid profile can use it.
    fn as_solid(&self) -> Option<&dyn SolidWorld> {
        None
    }
}

/// A world that a [`Walker`](crate::Walker) can move in: one that answers for a whole body.
/// A scene and a query are. Both sides of a surface count.
pub trait SolidWorld: CollisionWorld {
    /// The first surface that a capsule would run into if it were moved by `motion`. One that it
    /// already touches must stop it only if it would go further in, or it could never slide.
    fn sweep(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<Collision>;

    /// The place that lies deepest in a capsule, with its normal pointing the way out.
    fn deepest_overlap(&self, capsule: Capsule) -> Option<SurfacePoint>;

    /// The matrix that a platform has now; `None` if it has gone, and by default.
    fn platform_matrix(&self, _platform: &Platform) -> Option<Matrix4<f64>> {
        None
    }

    /// A [`sweep`](Self::sweep) that leaves out a platform and all else that has moved, for a
    /// body that is catching up. By default nothing is left out, which will do for a platform that
    /// moves less than the body's radius in a frame.
    fn sweep_past(
        &self,
        _platform: &Platform,
        capsule: Capsule,
        motion: Vector3<f64>,
    ) -> Option<Collision> {
        self.sweep(capsule, motion)
    }

    /// Returns the push that puts a capsule back on its own side of something that
    /// [`sweep_past`](Self::sweep_past) has left out, once the platform has carried it by `motion`.
    /// By default there is none.
    fn push_from_movers(
        &self,
        _platform: &Platform,
        _capsule: Capsule,
        _motion: Vector3<f64>,
    ) -> Option<Vector3<f64>> {
        None
    }

    /// Returns a platform as it is now; `None` if it has gone.
    #[doc(hidden)]
    fn platform_now(&self, platform: &Platform) -> Option<Platform> {
        let mut now = platform.clone();
        now.matrix = self.platform_matrix(platform)?;
        Some(now)
    }
}

/// Where a [sweep](SolidWorld::sweep) ends.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collision {
    /// How much of the motion came first, from 0 to 1.
    pub ratio: f64,
    /// The place that is touched, with its normal pointing to the capsule's axis.
    pub surface: SurfacePoint,
    /// What that is part of, if it can move.
    pub platform: Option<Platform>,
}

impl Collision {
    /// A collision with something that never moves, unless `platform` is then set.
    pub fn new(ratio: f64, surface: SurfacePoint) -> Self {
        Self {
            ratio,
            surface,
            platform: None,
        }
    }
}

/// A place on a surface, in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfacePoint {
    /// Where.
    pub point: Point3<f64>,
    /// The normal; from a cast, that of either side.
    pub normal: Unit<Vector3<f64>>,
}

impl SurfacePoint {
    /// A point and the normal there.
    pub fn new(point: Point3<f64>, normal: Unit<Vector3<f64>>) -> Self {
        Self { point, normal }
    }
}
