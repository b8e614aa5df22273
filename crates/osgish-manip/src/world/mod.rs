//! Two traits for the collision queries that the manipulators and the [`Walker`](crate::Walker)
//! need.
//!
//! `scene.rs` implements the traits for a scene, and `cached.rs` for a scene with a cache of the
//! triangles near the walker. The other files find out what has changed in a scene since the
//! walker's last time step:
//!
//! | file | contents |
//! | --- | --- |
//! | `platform.rs` | the moving object that the walker stands on |
//! | `foothold.rs` | the triangle that the walker stands on, which may deform |
//! | `motion.rs` | the way that an object took from its old matrix to its new one |
//! | `deformation.rs` | the way that a mesh's triangles took from its old shape to its new one |
//! | `route.rs` | the way that the walker takes meanwhile |
//! | `broad_phase.rs` | the region that holds the objects that may have crossed that route |
//! | `movers.rs` | overlap tests against those objects, at any time on their way |
//! | `crusher.rs` | the object that has crushed the walker |

mod broad_phase;
mod cached;
mod crusher;
mod deformation;
mod foothold;
mod motion;
mod movers;
mod platform;
mod route;
mod scene;

use nalgebra::{Matrix4, Point3, Unit, Vector3};
use osgish_core::{BoundingBox, BoundingSphere, Scene};
use osgish_intersect::{Capsule, LineSegment, Query};

pub(crate) use crusher::{Crusher, Side};
pub(crate) use foothold::Foothold;
pub(crate) use motion::Motion;
pub(crate) use movers::{MovingScene, Overlap};
pub use platform::Platform;
pub(crate) use route::Route;

/// A manipulator's surroundings, which the manipulator queries by casting rays and reading bounds.
///
/// [`Scene`] implements this trait. So does [`Query`],
/// whose traversal mask then applies to every ray. Implementing the trait for a physics engine or a
/// height function takes a few lines.
pub trait CollisionWorld {
    /// Returns the hit closest to the segment's start. Both sides of a surface can be hit.
    #[doc(alias = "intersect")]
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint>;

    /// Returns a sphere around the world, or `None` if the world is empty. Manipulators derive
    /// their home (starting) position and their scale from this sphere.
    ///
    /// For a scene, this sphere leaves out *outliers*: vertices and instances that are extremely
    /// far from the rest. [`bounding_box`](Self::bounding_box) and
    /// [`drawables_box`](Self::drawables_box) leave them out too.
    #[doc(alias = "getBound")]
    fn bounding_sphere(&self) -> Option<BoundingSphere>;

    /// Returns an AABB around the world. A walker that falls far below this AABB respawns.
    ///
    /// The default is the cube around the bounding sphere.
    fn bounding_box(&self) -> Option<BoundingBox> {
        self.bounding_sphere().map(|sphere| sphere.cube())
    }

    /// Returns the union of the world-space AABBs of all drawables, including those that a switch
    /// or an LOD hides. The flight manipulator derives its home position from this AABB.
    ///
    /// The default is the [bounding box](Self::bounding_box).
    #[doc(alias = "ComputeBoundsVisitor")]
    fn drawables_box(&self) -> Option<BoundingBox> {
        self.bounding_box()
    }

    /// Returns the up direction at a point. The default is +z.
    #[doc(alias = "getUpVector")]
    fn up_at(&self, _point: Point3<f64>) -> Unit<Vector3<f64>> {
        Vector3::z_axis()
    }

    /// Returns the scene in which a [`NodeTrackerManipulator`](crate::NodeTrackerManipulator) finds
    /// its node. The default is `None`.
    #[doc(alias = "getNode")]
    fn scene_graph(&self) -> Option<&Scene> {
        None
    }

    /// Returns this world as a [`SolidWorld`]. The drive manipulator needs one for
    /// [`DriveProfile::Solid`](crate::DriveProfile::Solid).
    ///
    /// The default is `None`. If you implement `SolidWorld`, override this to return `Some(self)`.
    fn as_solid(&self) -> Option<&dyn SolidWorld> {
        None
    }
}

/// A world with capsule sweeps and overlap tests, in which a [`Walker`](crate::Walker) can move.
///
/// [`Scene`] and [`Query`] implement this trait. Both sides of a surface are
/// solid. Only a world in which things move, such as [platforms](Platform), needs to override the
/// provided methods.
pub trait SolidWorld: CollisionWorld {
    /// Returns the first surface that the capsule would hit if it moved by `motion`.
    ///
    /// A surface that the capsule already touches must count as a hit only if the motion goes
    /// deeper into that surface. Otherwise the capsule could never slide.
    fn sweep(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<Collision>;

    /// Returns the surface point that penetrates the capsule most deeply. Its normal is the
    /// direction in which the capsule must move to get free.
    fn deepest_overlap(&self, capsule: Capsule) -> Option<SurfacePoint>;

    /// Returns a platform's current local-to-world matrix, or `None` if the platform no longer
    /// exists. The default is `None`, so nothing carries the walker.
    fn platform_matrix(&self, _platform: &Platform) -> Option<Matrix4<f64>> {
        None
    }

    /// Performs the [`sweep`](Self::sweep) that carries the walker along with its platform. This
    /// sweep ignores the platform, and every other object that has moved.
    ///
    /// The default ignores nothing. That is good enough if the platform moves by less than the
    /// capsule's radius in a frame.
    fn sweep_past(
        &self,
        _platform: &Platform,
        capsule: Capsule,
        motion: Vector3<f64>,
    ) -> Option<Collision> {
        self.sweep(capsule, motion)
    }

    /// Returns the query that this world's answers come from, if they all come from one scene.
    ///
    /// The walker reads from that scene what has moved since its last time step, so that moving
    /// objects push it at any speed. The default is `None`. An object then pushes the walker only
    /// by overlapping it, and so must move by less than the capsule's radius in a time step.
    fn scene_query(&self) -> Option<Query<'_>> {
        None
    }

    /// Returns a query that can replace this world, because it gives the same answer to every call.
    ///
    /// A wrapper that forwards [`scene_query`](Self::scene_query) may still change some answers.
    #[doc(hidden)]
    fn as_query(&self) -> Option<Query<'_>> {
        None
    }

    /// Returns the [deepest overlap](Self::deepest_overlap) with the surfaces at rest that
    /// [`scene_query`](Self::scene_query) does not see, such as a pager's linked files.
    #[doc(hidden)]
    fn deepest_overlap_outside_scene(&self, _capsule: Capsule) -> Option<SurfacePoint> {
        None
    }

    /// Returns a copy of `platform` with its current matrix, or `None` if the platform no longer
    /// exists.
    #[doc(hidden)]
    fn current_platform(&self, platform: &Platform) -> Option<Platform> {
        let mut current = platform.clone();
        current.matrix = self.platform_matrix(platform)?;
        Some(current)
    }
}

/// A shape cast hit: the first contact of a [sweep](SolidWorld::sweep).
#[derive(Clone, Debug)]
#[doc(alias = "ShapeCastHit")]
#[non_exhaustive]
pub struct Collision {
    /// The fraction of the motion that was completed before the contact, from 0 to 1.
    pub ratio: f64,
    /// The contact point. Its normal points toward the capsule's axis.
    pub surface: SurfacePoint,
    /// The platform that the surface belongs to, if the surface can move.
    pub platform: Option<Platform>,
    /// The contact point on its triangle, if the surface is in a scene.
    pub(crate) foothold: Option<Foothold>,
}

impl Collision {
    /// Creates a collision with a static surface. For a surface that can move, set
    /// [`platform`](Self::platform) afterwards.
    pub fn new(ratio: f64, surface: SurfacePoint) -> Self {
        Self {
            ratio,
            surface,
            platform: None,
            foothold: None,
        }
    }
}

/// A point on a surface and the normal there, in world space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfacePoint {
    /// The position.
    pub point: Point3<f64>,
    /// The surface's normal. After a ray cast, it may point to either side of the surface.
    pub normal: Unit<Vector3<f64>>,
}

impl SurfacePoint {
    /// Creates a surface point from its position and normal.
    pub fn new(point: Point3<f64>, normal: Unit<Vector3<f64>>) -> Self {
        Self { point, normal }
    }

    /// Returns the least height of a segment above the surface's tangent plane.
    pub(crate) fn clearance(&self, segment: LineSegment) -> f64 {
        let height_of = |end: Point3<f64>| (end - self.point).dot(&self.normal);
        height_of(segment.start).min(height_of(segment.end))
    }
}
