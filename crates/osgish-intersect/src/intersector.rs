//! The [`Intersector`] trait for querying a scene with any shape, and the [`Candidate`] primitives
//! that an intersector tests.

use nalgebra::{Point3, Unit, Vector3};
use osgish_core::internal::{PathKey, direction, precise_normal};
use osgish_core::{BoundingBox, Flow, NodePath, NodeRef, PrimitiveKind};

use crate::hit::Hit;

/// The largest ratio between two lengths at which one can safely be subtracted from the other. At a
/// larger ratio, the subtraction loses too many digits of the shorter length.
const MAX_LENGTH_RATIO: f64 = (1 << 20) as f64;

/// A custom query shape, which [`Query::intersect`](crate::Query::intersect) tests against a
/// scene's BVHs.
///
/// AABBs and primitives are given in world space, so a non-uniform scale in the scene never
/// distorts the shape.
///
/// The intersector assigns each AABB a *priority*, such as its distance from the shape. AABBs with
/// lower values are searched first, and those with values above the [`cutoff`](Self::cutoff) are
/// skipped.
///
/// ```
/// # use osgish_core::{BoundingBox, Flow, Scene, Shape};
/// # use osgish_intersect::{Candidate, Intersector, Query};
/// /// Finds the greatest height in a scene.
/// struct Summit(f64);
///
/// impl Intersector for Summit {
///     fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
///         Some(-bounds.max.z) // Search the highest AABBs first.
///     }
///
///     fn cutoff(&self) -> f64 {
///         -self.0 // Skip the AABBs that are below the highest point so far.
///     }
///
///     fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
///         self.0 = candidate.corners().iter().fold(self.0, |top, corner| top.max(corner.z));
///         Flow::Continue
///     }
/// }
///
/// let mut summit = Summit(f64::NEG_INFINITY);
/// Query::new(&Scene::with_root(Shape::cone(1.0, 4.0).build()?)).intersect(&mut summit);
/// assert_eq!(summit.0, 3.0);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
pub trait Intersector {
    /// Returns an AABB's priority, or `None` to skip everything in the AABB.
    ///
    /// Among the children of a BVH node, the lowest value is searched first. An AABB may be
    /// slightly larger than its contents, but is never smaller. A BVH node's eight AABBs are always
    /// tested together, so this method may also receive a placeholder AABB that contains nothing.
    #[doc(alias = "enter")]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64>;

    /// Tests a primitive whose enclosing AABBs have all passed [`test_box`](Self::test_box).
    ///
    /// An *instance* is a drawable as reached by one path from the root. Each primitive of an
    /// instance is passed at most once, and the primitives of one instance are passed
    /// consecutively. Return [`Flow::Prune`] to skip the rest of the instance, or [`Flow::Stop`] to
    /// end the query.
    #[doc(alias = "intersect")]
    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow;

    /// Returns the largest priority value that is still worth searching, like a ray's `t_max`.
    ///
    /// Lower the cutoff as you find better results. An AABB that has not been searched yet is
    /// skipped if its priority value exceeds the new cutoff. The default is infinity.
    #[doc(alias = "t_max")]
    fn cutoff(&self) -> f64 {
        f64::INFINITY
    }

    /// Returns the kinds of primitive to test. The default is triangles only. Degenerate triangles
    /// are left out.
    #[doc(alias = "setPrimitiveMask")]
    fn kinds(&self) -> &[PrimitiveKind] {
        &[PrimitiveKind::Triangle]
    }

    /// Returns the point that the query starts from, such as a sphere's centre, if there is one.
    ///
    /// This is the eye point for billboards and LODs, unless
    /// [`Query::with_eye`](crate::Query::with_eye) has set a different one.
    fn eye(&self) -> Option<Point3<f64>> {
        None
    }

    /// Returns a world-space AABB that contains every result still of interest, if one is known.
    ///
    /// It is used to cull a mesh's outlier triangles, such as those with an extremely distant
    /// corner. `test_box` culls them poorly, because an outlier's AABB can be far looser in world
    /// space than in the mesh's local space. So the returned AABB is transformed to local space,
    /// and the outliers are first tested against it there.
    #[doc(hidden)]
    fn query_bounds(&self) -> Option<BoundingBox> {
        None
    }
}

/// A primitive of one instance, in world space, for an [`Intersector`] to test.
#[derive(Debug)]
pub struct Candidate<'a> {
    pub(crate) instance: &'a CandidateInstance<'a>,
    pub(crate) kind: PrimitiveKind,
    pub(crate) primitive: u32,
    /// A line or a point repeats its last corner to fill the array.
    pub(crate) corners: [Point3<f64>; 3],
}

/// The data that all the candidates of one instance share.
#[derive(Debug)]
pub(crate) struct CandidateInstance<'a> {
    pub(crate) drawable: NodeRef<'a>,
    pub(crate) path: &'a PathKey,
    /// The sign of the world matrix's determinant. It is −1 for a reflection, which reverses the
    /// winding order.
    pub(crate) handedness: f64,
    pub(crate) eye: Point3<f64>,
}

impl<'a> Candidate<'a> {
    /// Returns the world-space corners: three for a triangle, two for a line and one for a point.
    #[inline]
    pub fn corners(&self) -> &[Point3<f64>] {
        match self.kind {
            PrimitiveKind::Point => &self.corners[..1],
            PrimitiveKind::Line => &self.corners[..2],
            _ => &self.corners,
        }
    }

    /// Returns the primitive's index among the geometry's primitives of the same kind, as used by
    /// [`Geometry::primitive`](osgish_core::Geometry::primitive).
    pub fn primitive(&self) -> usize {
        self.primitive as usize
    }

    /// Returns whether the primitive is a triangle, a line or a point.
    pub fn kind(&self) -> PrimitiveKind {
        self.kind
    }

    /// Returns the drawable that contains the primitive.
    pub fn drawable(&self) -> NodeRef<'a> {
        self.instance.drawable
    }

    /// Returns the path from the root to the primitive's drawable.
    #[doc(alias = "getNodePath")]
    pub fn path(&self) -> NodePath {
        let path = self.instance.path.resolve(self.drawable().scene());
        path.expect("a scene cannot be edited during a query")
    }

    /// Returns the [`path`](Self::path) in a compact form.
    #[doc(hidden)]
    pub fn path_key(&self) -> &'a PathKey {
        self.instance.path
    }

    /// Returns the primitive's world-space normal, as defined by [`Hit::world_normal`].
    #[inline(always)]
    pub fn normal(&self) -> Unit<Vector3<f64>> {
        direction(self.geometric_normal())
            .or_else(|| direction(self.instance.eye - self.corners[0]))
            .unwrap_or(Vector3::z_axis())
    }

    /// Creates a [`Hit`] for a point on the primitive.
    ///
    /// `ratio` is stored unchanged as [`Hit::ratio`], so it can mean whatever suits your query.
    #[doc(alias = "insertIntersection")]
    #[inline(always)]
    pub fn hit(&self, ratio: f64, world_point: Point3<f64>) -> Hit {
        let normal = self.normal();

        // A corner's weight is proportional to the length or area opposite that corner.
        let [a, b, c] = self.corners;
        let [a, b, c] = [a - world_point, b - world_point, c - world_point];
        let weights = match self.kind {
            PrimitiveKind::Point => [1.0, 0.0, 0.0],
            PrimitiveKind::Line => [b.norm(), a.norm(), 0.0],
            _ => [b.cross(&c), c.cross(&a), a.cross(&b)].map(|area| area.dot(&normal).abs()),
        };
        let total: f64 = weights.iter().sum();
        let barycentric = if total.is_normal() {
            weights.map(|weight| weight / total)
        } else {
            [1.0, 0.0, 0.0]
        };

        Hit {
            ratio,
            world_point,
            world_normal: normal,
            barycentric,
            primitive: self.primitive,
            kind: self.kind,
            path: self.instance.path.clone(),
        }
    }

    /// Returns the normal of a triangle's front face, not normalised. Returns zero for a line or a
    /// point.
    #[inline(always)]
    pub(crate) fn geometric_normal(&self) -> Vector3<f64> {
        let [a, b, c] = self.corners;
        // If `a` is very far from `b` and `c`, then `b - a` and `c - a` round to almost the same
        // vector, and their cross product is inaccurate.
        let is_needle = (b - a).norm_squared() > MAX_LENGTH_RATIO.powi(2) * (c - b).norm_squared();
        let normal = if is_needle && self.kind == PrimitiveKind::Triangle {
            precise_normal(&self.corners)
        } else {
            (b - a).cross(&(c - a))
        };
        normal * self.instance.handedness
    }

    /// Returns a corner from which offsets can be measured precisely. This is the first corner,
    /// unless another corner has far smaller coordinates.
    #[inline]
    pub(crate) fn reference_corner(&self) -> Point3<f64> {
        let replace_if_much_smaller = |current: Point3<f64>, other: Point3<f64>| {
            if MAX_LENGTH_RATIO * other.coords.amax() < current.coords.amax() {
                other
            } else {
                current
            }
        };
        let [a, b, c] = self.corners;
        replace_if_much_smaller(replace_if_much_smaller(a, b), c)
    }
}
