//! The [`Hit`] record, and the settings that decide which hits a query reports.
//!
//! `collector.rs` gathers a segment's hits during traversal. `blend.rs` interpolates vertex
//! attributes at a hit.

mod blend;
pub(crate) mod collector;

use nalgebra::{Point3, Unit, Vector3};
use osgish_core::internal::PathKey;
use osgish_core::{NodeId, NodePath, PrimitiveKind, Scene};

/// A point on a primitive that a query found, such as the point where a segment meets a triangle.
///
/// A hit does not borrow the scene, so you can keep it while you edit the scene.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "Intersection")]
pub struct Hit {
    pub(crate) ratio: f64,
    pub(crate) world_point: Point3<f64>,
    pub(crate) world_normal: Unit<Vector3<f64>>,
    pub(crate) barycentric: [f64; 3],
    pub(crate) primitive: u32,
    pub(crate) kind: PrimitiveKind,
    pub(crate) path: PathKey,
}

impl Hit {
    /// Returns the hit's parameter `t` along the segment: 0 at the start and 1 at the end.
    ///
    /// For a ray, which has no end, this is the distance from the ray's start. For a capsule sweep,
    /// it is the time of impact as a fraction of the motion.
    #[doc(alias = "getRatio", alias = "t", alias = "time_of_impact")]
    pub fn ratio(&self) -> f64 {
        self.ratio
    }

    /// Returns the hit point in world space.
    ///
    /// Its rounding error is a few ULPs (units in the last place) of the segment's coordinates.
    #[doc(alias = "getWorldIntersectPoint")]
    pub fn world_point(&self) -> Point3<f64> {
        self.world_point
    }

    /// Returns the world-space normal of the triangle's front face.
    ///
    /// The normal is not flipped to face the segment. On a mirrored model, an outward normal still
    /// points outwards. A line or point primitive has no face, so its normal is directed towards
    /// the query's eye point (see `Query::with_eye`).
    #[doc(alias = "getWorldIntersectNormal")]
    pub fn world_normal(&self) -> Unit<Vector3<f64>> {
        self.world_normal
    }

    /// Returns the kind of primitive that was hit. This is a triangle, unless the query included
    /// lines or points.
    pub fn kind(&self) -> PrimitiveKind {
        self.kind
    }

    /// Returns the primitive's index among the geometry's primitives of the same kind, as used by
    /// [`Geometry::primitive`](osgish_core::Geometry::primitive).
    #[doc(alias = "getPrimitiveIndex")]
    pub fn primitive(&self) -> usize {
        self.primitive as usize
    }

    /// Returns the hit point's barycentric coordinates: the corners' weights, which sum to 1.
    #[doc(alias = "ratioList")]
    pub fn barycentric(&self) -> [f64; 3] {
        self.barycentric
    }

    /// Returns the drawable that contains the primitive. If the drawable is shared,
    /// [`path`](Self::path) identifies the instance that was hit.
    #[doc(alias = "getDrawable")]
    pub fn drawable(&self) -> NodeId {
        self.path.bottom()
    }

    /// Returns the path to the instance that was hit, or `None` if a link on that path has since
    /// been removed.
    #[doc(alias = "getNodePath")]
    pub fn path(&self, scene: &Scene) -> Option<NodePath> {
        self.path.resolve(scene)
    }

    /// Returns the path to the instance that was hit, without resolving it against the scene.
    #[doc(hidden)]
    pub fn path_key(&self) -> &PathKey {
        &self.path
    }

    /// Sorts items by a number, such as a distance. `key` returns an item's number and its hit.
    ///
    /// Ties are broken by the hits: first by the scene graph's traversal order, then by primitive.
    pub(crate) fn sort_by<T>(items: &mut [T], scene: &Scene, key: impl Fn(&T) -> (f64, &Self)) {
        if items.len() < 2 {
            return;
        }
        let walk_rank = PathKey::walk_ranks(&mut items.iter().map(|item| &key(item).1.path), scene);
        items.sort_by(|a, b| {
            let (a_value, a_hit) = key(a);
            let (b_value, b_hit) = key(b);
            a_value
                .total_cmp(&b_value)
                .then_with(|| walk_rank(&a_hit.path).cmp(&walk_rank(&b_hit.path)))
                .then((a_hit.kind, a_hit.primitive).cmp(&(b_hit.kind, b_hit.primitive)))
        });
    }
}

/// The choice of which hits to report for each segment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[doc(alias = "IntersectionLimit")]
#[non_exhaustive]
pub enum HitLimit {
    /// Every hit, nearest first. Hits with equal ratios are in the scene graph's traversal order.
    #[default]
    #[doc(alias = "NO_LIMIT")]
    All,
    /// The hit closest to the segment's start. Ties are broken as for [`All`](Self::All).
    #[doc(alias = "LIMIT_NEAREST")]
    Nearest,
    /// Whichever hit is found first. This is the fastest choice.
    #[doc(alias = "LIMIT_ONE")]
    Any,
}

impl HitLimit {
    /// Returns the `t_max` with which traversal continues after a hit at `t`. A negative value ends
    /// the traversal.
    #[inline(always)]
    pub(crate) fn t_max_after(self, t: f64) -> f64 {
        match self {
            Self::All => 1.0,
            Self::Nearest => t,
            Self::Any => -1.0,
        }
    }
}

/// The sides of a triangle that a query can hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[doc(alias = "CullFace")]
#[non_exhaustive]
pub enum Faces {
    /// Both the front and the back.
    #[default]
    Both,
    /// Only the front. A triangle is skipped if the query's viewpoint is behind it.
    ///
    /// The viewpoint is a segment's start, a point query's point, or a capsule's centre. For a
    /// polytope or a plane it is the query's eye, and both sides are hit if no eye has been set.
    Front,
}
