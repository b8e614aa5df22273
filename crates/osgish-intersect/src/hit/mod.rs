mod blend;
pub(crate) mod collector;

use nalgebra::{Point3, Unit, Vector3};
use osgish_core::internal::PathKey;
use osgish_core::{NodeId, NodePath, PrimitiveKind, Scene};

/// Where a segment meets a triangle, or the place on a primitive that another question found.
/// It borrows nothing, so one can pick and then edit.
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
    /// How far along the segment: 0 at its start, 1 at its end. For a ray it is the distance.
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
    /// and a mirrored model's outside is still its outside. A line or a point faces the eye.
    #[doc(alias = "getWorldIntersectNormal")]
    pub fn world_normal(&self) -> Unit<Vector3<f64>> {
        self.world_normal
    }

    /// What was hit: a triangle, unless lines or points were asked for.
    pub fn kind(&self) -> PrimitiveKind {
        self.kind
    }

    /// Its index among those of its kind, for [`Geometry::primitive`](osgish_core::Geometry::primitive).
    #[doc(alias = "getPrimitiveIndex")]
    pub fn primitive(&self) -> usize {
        self.primitive as usize
    }

    /// The weights of the primitive's corners at the point. They add up to 1.
    #[doc(alias = "ratioList")]
    pub fn barycentric(&self) -> [f64; 3] {
        self.barycentric
    }

    /// The drawable that the primitive belongs to. If it is shared, [`path`](Self::path) tells which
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

    #[doc(hidden)]
    pub fn path_key(&self) -> &PathKey {
        &self.path
    }

    /// Sorts things that have a measure and a hit. Ties go by the order of traversal.
    pub(crate) fn sort_by<T>(all: &mut [T], scene: &Scene, key: impl Fn(&T) -> (f64, &Self)) {
        if all.len() < 2 {
            return;
        }
        let rank = PathKey::walk_ranks(&mut all.iter().map(|one| &key(one).1.path), scene);
        all.sort_by(|a, b| {
            let ((measure, a), (other_measure, b)) = (key(a), key(b));
            (measure.total_cmp(&other_measure))
                .then_with(|| rank(&a.path).cmp(&rank(&b.path)))
                .then((a.kind, a.primitive).cmp(&(b.kind, b.primitive)))
        });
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
    pub(crate) fn t_max_after(self, ratio: f64) -> f64 {
        match self {
            Self::All => 1.0,
            Self::Nearest => ratio,
            Self::Any => -1.0,
        }
    }
}

/// Which sides of a triangle count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "CullFace")]
#[non_exhaustive]
pub enum Faces {
    /// Both.
    #[default]
    Both,
    /// Only the front: a triangle is skipped if the segment, the body or the eye is behind it.
    /// A region or a plane has no eye, unless the query is given one.
    Front,
}
