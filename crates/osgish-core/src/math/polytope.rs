//! [`Polytope`], a convex region for culling and selection.

use nalgebra::Vector3;

use super::{BoundingBox, Plane};

/// A convex region that consists of the points on or in front of every one of its planes.
///
/// A polytope with no planes contains all of space. [`Camera::frustum`](crate::Camera::frustum)
/// returns a polytope.
///
/// ```
/// # use osgish_core::{BoundingBox, Plane, Polytope};
/// let above_ground = Polytope::new([Plane::new([0.0; 3], [0.0, 0.0, 1.0]).unwrap()]);
/// let cellar = BoundingBox { min: [0.0, 0.0, -3.0].into(), max: [4.0, 4.0, -1.0].into() };
/// assert!(!above_ground.may_touch(&cellar));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Polytope(Vec<Plane>);

impl Polytope {
    /// Creates a polytope from planes whose normals point inward.
    #[doc(alias = "add")]
    pub fn new(planes: impl IntoIterator<Item = Plane>) -> Self {
        Self(planes.into_iter().collect())
    }

    /// Creates a polytope from the faces of an AABB. A face at a non-finite coordinate is left out.
    #[doc(alias = "setToBoundingBox")]
    pub fn from_box(bounds: &BoundingBox) -> Self {
        let side = |axis, coordinate, inward| {
            Plane::new(Vector3::ith(axis, coordinate), Vector3::ith(axis, inward))
        };
        let sides = (0..3).flat_map(|axis| {
            [
                side(axis, bounds.min[axis], 1.0),
                side(axis, bounds.max[axis], -1.0),
            ]
        });
        Self::new(sides.flatten())
    }

    /// Returns the planes in their original order.
    #[doc(alias = "getPlaneList")]
    pub fn planes(&self) -> impl DoubleEndedIterator<Item = &Plane> + ExactSizeIterator + Clone {
        self.0.iter()
    }

    /// Returns whether an AABB may intersect the polytope.
    ///
    /// The test is conservative. It returns `false` only if the AABB lies entirely behind one
    /// plane, so it accepts some AABBs that are just outside an edge or a corner.
    #[doc(alias = "contains")]
    #[inline]
    pub fn may_touch(&self, bounds: &BoundingBox) -> bool {
        self.planes().all(|plane| plane.distances(bounds)[1] >= 0.0)
    }
}

impl FromIterator<Plane> for Polytope {
    fn from_iter<I: IntoIterator<Item = Plane>>(planes: I) -> Self {
        Self::new(planes)
    }
}
