use nalgebra::{Point3, Unit, Vector3};
use osgish_core::internal::{PathKey, direction, precise_normal};
use osgish_core::{BoundingBox, Flow, NodeRef, PrimitiveKind};

use crate::hit::Hit;

/// Beyond this ratio of two lengths, their difference has lost too many digits of the shorter one.
const MAX_LENGTH_RATIO: f64 = (1 << 20) as f64;

/// A shape of your own, which [`Query::intersect`](crate::Query::intersect) takes through the
/// scene's trees. Boxes and primitives come in world space, where a sphere is a sphere under any scale.
///
/// ```
/// # use osgish_core::{BoundingBox, Flow, Scene, Shape};
/// # use osgish_intersect::{Candidate, Intersector, Query};
/// struct Summit(f64);
///
/// impl Intersector for Summit {
///     fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
///         Some(-bounds.max.z) // the highest first
///     }
///
///     fn cutoff(&self) -> f64 {
///         -self.0 // and none that is lower than the best so far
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
    /// `None` if nothing in the box can matter, and otherwise its rank. Among neighbours, a lower
    /// rank is searched first. Boxes are a little larger than what they hold, never smaller.
    /// They are tested eight at a time, so some may hold nothing.
    #[doc(alias = "enter")]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64>;

    /// Looks at a primitive whose boxes have passed. Each comes at most once for each instance, and
    /// an instance's come together. [`Flow::Prune`] skips the rest of that instance.
    #[doc(alias = "intersect")]
    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow;

    /// The highest rank that still matters. Lower it as better answers come, and the boxes that
    /// are waiting beyond it are dropped.
    fn cutoff(&self) -> f64 {
        f64::INFINITY
    }

    /// The kinds of primitive that it wants; by default, triangles that are not degenerate.
    #[doc(alias = "setPrimitiveMask")]
    fn kinds(&self) -> &[PrimitiveKind] {
        &[PrimitiveKind::Triangle]
    }

    /// Where the question is asked from, if anywhere: the eye, unless the query has its own.
    fn eye(&self) -> Option<Point3<f64>> {
        None
    }

    /// Returns a box in the world outside which nothing matters any more, if there is one. It culls
    /// a mesh's outliers in their own frame, because their boxes in the world can be vastly looser.
    #[doc(hidden)]
    fn query_bounds(&self) -> Option<BoundingBox> {
        None
    }
}

/// A primitive of one instance, in the world, for an [`Intersector`] to look at.
#[derive(Debug)]
pub struct Candidate<'a> {
    pub(crate) instance: &'a CandidateInstance<'a>,
    pub(crate) kind: PrimitiveKind,
    pub(crate) primitive: u32,
    /// A line or a point repeats its last.
    pub(crate) corners: [Point3<f64>; 3],
}

/// What the candidates of an instance share.
#[derive(Debug)]
pub(crate) struct CandidateInstance<'a> {
    pub(crate) drawable: NodeRef<'a>,
    pub(crate) path: &'a PathKey,
    /// −1 under a mirror, which turns the winding about; otherwise 1.
    pub(crate) handedness: f64,
    pub(crate) eye: Point3<f64>,
}

impl<'a> Candidate<'a> {
    /// Its three, two or one corners.
    #[inline]
    pub fn corners(&self) -> &[Point3<f64>] {
        match self.kind {
            PrimitiveKind::Point => &self.corners[..1],
            PrimitiveKind::Line => &self.corners[..2],
            _ => &self.corners,
        }
    }

    /// Its index among those of its kind, for [`Geometry::primitive`](osgish_core::Geometry::primitive).
    pub fn primitive(&self) -> usize {
        self.primitive as usize
    }

    /// Whether it is a triangle, a line or a point.
    pub fn kind(&self) -> PrimitiveKind {
        self.kind
    }

    /// The drawable that it belongs to.
    pub fn drawable(&self) -> NodeRef<'a> {
        self.instance.drawable
    }

    /// Returns the path to its instance.
    #[doc(hidden)]
    pub fn path_key(&self) -> &'a PathKey {
        self.instance.path
    }

    /// The normal that a [hit](Hit::world_normal) on it has.
    #[inline]
    pub fn normal(&self) -> Unit<Vector3<f64>> {
        let to_eye = || direction(self.instance.eye - self.corners[0]);
        let normal = direction(self.geometric_normal()).or_else(to_eye);
        normal.unwrap_or(Vector3::z_axis())
    }

    /// A record to keep of one of its points, with a ratio that means what you like.
    #[doc(alias = "insertIntersection")]
    #[inline]
    pub fn hit(&self, ratio: f64, world_point: Point3<f64>) -> Hit {
        let normal = self.normal();
        let [a, b, c] = self.corners.map(|corner| corner - world_point);
        let shares = match self.kind {
            PrimitiveKind::Point => [1.0, 0.0, 0.0],
            PrimitiveKind::Line => [b.norm(), a.norm(), 0.0],
            _ => [b.cross(&c), c.cross(&a), a.cross(&b)].map(|area| area.dot(&normal).abs()),
        };
        let total: f64 = shares.iter().sum();
        Hit {
            ratio,
            world_point,
            world_normal: normal,
            barycentric: if total.is_normal() {
                shares.map(|share| share / total)
            } else {
                [1.0, 0.0, 0.0]
            },
            primitive: self.primitive,
            kind: self.kind,
            path: self.instance.path.clone(),
        }
    }

    /// Out of a triangle's front, at any length. Zero for a line or a point.
    #[inline]
    pub(crate) fn geometric_normal(&self) -> Vector3<f64> {
        let [a, b, c] = self.corners;
        // If `a` is a stray corner, subtracting it rounds the other two together.
        let is_needle = (b - a).norm_squared() > MAX_LENGTH_RATIO.powi(2) * (c - b).norm_squared();
        let normal = if is_needle && self.kind == PrimitiveKind::Triangle {
            precise_normal(&self.corners)
        } else {
            (b - a).cross(&(c - a))
        };
        normal * self.instance.handedness
    }

    /// Returns a corner to measure from: the first, unless that is a stray one.
    #[inline]
    pub(crate) fn reference_corner(&self) -> Point3<f64> {
        let lesser = |least: Point3<f64>, other: Point3<f64>| {
            if MAX_LENGTH_RATIO * other.coords.amax() < least.coords.amax() {
                other
            } else {
                least
            }
        };
        let [a, b, c] = self.corners;
        lesser(lesser(a, b), c)
    }
}
