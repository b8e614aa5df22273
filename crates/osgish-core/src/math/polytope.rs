use nalgebra::Vector3;

use super::{BoundingBox, Plane};

/// A convex region: all that is on or in front of each of some planes. With none it is everywhere.
///
/// [`Camera::frustum`](crate::Camera::frustum) is one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polytope(Vec<Plane>);

impl Polytope {
    /// The region that the planes face.
    #[doc(alias = "add")]
    pub fn new(planes: impl IntoIterator<Item = Plane>) -> Self {
        Self(planes.into_iter().collect())
    }

    /// The inside of a box. A side that is not at a finite place is left open.
    #[doc(alias = "setToBoundingBox")]
    pub fn from_box(bounds: &BoundingBox) -> Self {
        let side =
            |axis, at, inward| Plane::new(Vector3::ith(axis, at), Vector3::ith(axis, inward));
        let sides =
            (0..3).flat_map(|i| [side(i, bounds.min[i], 1.0), side(i, bounds.max[i], -1.0)]);
        Self::new(sides.flatten())
    }

    /// The planes, as they were given.
    #[doc(alias = "getPlaneList")]
    pub fn planes(&self) -> impl DoubleEndedIterator<Item = &Plane> + ExactSizeIterator + Clone {
        self.0.iter()
    }

    /// Whether no plane has the whole box behind it. Near an edge, that lets in a few boxes too many.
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
