use nalgebra::{Point3, Unit, Vector3};
use osgish_core::internal::PathKey;
use osgish_core::{NodeId, NodePath, Scene};

/// Where a segment meets a triangle. It borrows nothing, so one can pick and then edit.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "Intersection")]
pub struct Hit {
    pub(crate) ratio: f64,
    pub(crate) world_point: Point3<f64>,
    pub(crate) world_normal: Unit<Vector3<f64>>,
    pub(crate) barycentric: [f64; 3],
    pub(crate) primitive: u32,
    pub(crate) path: PathKey,
}

impl Hit {
    /// How far along the segment: 0 at its start, 1 at its end.
    #[doc(alias = "getRatio")]
    pub fn ratio(&self) -> f64 {
        self.ratio
    }

    /// The point in the world, good to a few last places of the segment's own coordinates.
    #[doc(alias = "getWorldIntersectPoint")]
    pub fn world_point(&self) -> Point3<f64> {
        self.world_point
    }

    /// The normal of the triangle's front, in the world. It is not turned toward the segment,
    /// and a mirrored model's outside is still its outside.
    #[doc(alias = "getWorldIntersectNormal")]
    pub fn world_normal(&self) -> Unit<Vector3<f64>> {
        self.world_normal
    }

    /// The triangle's index in its geometry, for [`Geometry::triangle`](osgish_core::Geometry::triangle).
    #[doc(alias = "getPrimitiveIndex")]
    pub fn primitive(&self) -> usize {
        self.primitive as usize
    }

    /// The weights of the triangle's three corners at the point. They add up to 1.
    #[doc(alias = "ratioList")]
    pub fn barycentric(&self) -> [f64; 3] {
        self.barycentric
    }

    /// The drawable that the triangle belongs to. If it is shared, [`path`](Self::path) tells which
    /// instance was hit.
    #[doc(alias = "getDrawable")]
    pub fn drawable(&self) -> NodeId {
        self.path.bottom()
    }

    /// The way down to the instance that was hit, or `None` once one of its links has been undone.
    #[doc(alias = "getNodePath")]
    pub fn path(&self, scene: &Scene) -> Option<NodePath> {
        self.path.resolve(scene)
    }
}

/// Which of a segment's hits are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "IntersectionLimit")]
#[non_exhaustive]
pub enum HitLimit {
    /// Every one, by rising ratio. Ties are in the order of traversal.
    #[default]
    #[doc(alias = "NO_LIMIT")]
    All,
    /// The first of those.
    #[doc(alias = "LIMIT_NEAREST")]
    Nearest,
    /// Whichever is found first, which is quickest.
    #[doc(alias = "LIMIT_ONE")]
    Any,
}

impl HitLimit {
    /// The ratio up to which a search must go on after a hit; below 0 if it is done.
    #[inline(always)]
    pub(crate) fn reach(self, ratio: f64) -> f64 {
        match self {
            Self::All => 1.0,
            Self::Nearest => ratio,
            Self::Any => -1.0,
        }
    }
}
