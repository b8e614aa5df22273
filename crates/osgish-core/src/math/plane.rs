use nalgebra::{Point3, RowVector4, Unit, Vector3};

use super::{BoundingBox, direction};

/// A plane with a front, which is the side that its normal points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    normal: Unit<Vector3<f64>>,
    /// The signed distance of the origin.
    offset: f64,
}

impl Plane {
    /// The plane through a point. `None` if the normal is zero or a number is not finite.
    pub fn new(point: impl Into<Point3<f64>>, normal: impl Into<Vector3<f64>>) -> Option<Self> {
        let normal = direction(normal.into())?;
        let offset = -normal.dot(&point.into().coords);
        offset.is_finite().then_some(Self { normal, offset })
    }

    /// Where `a x + b y + c z + d` is zero.
    pub(crate) fn from_coefficients(abcd: RowVector4<f64>) -> Option<Self> {
        let abc = abcd.transpose().xyz();
        let normal = direction(abc)?;
        let offset = abcd.w / normal.dot(&abc);
        offset.is_finite().then_some(Self { normal, offset })
    }

    /// The way to its front.
    #[doc(alias = "getNormal")]
    pub fn normal(&self) -> Unit<Vector3<f64>> {
        self.normal
    }

    /// How far a point is in front of it; negative behind.
    #[inline]
    pub fn distance(&self, point: Point3<f64>) -> f64 {
        self.normal.dot(&point.coords) + self.offset
    }

    /// The least and the greatest [distance](Self::distance) of the points of a box.
    #[doc(alias = "intersect")]
    #[inline]
    pub fn distances(&self, bounds: &BoundingBox) -> [f64; 2] {
        let (mut hindmost, mut foremost) = (bounds.min, bounds.max);
        for axis in (0..3).filter(|&axis| self.normal[axis] < 0.0) {
            (hindmost[axis], foremost[axis]) = (bounds.max[axis], bounds.min[axis]);
        }
        [self.distance(hindmost), self.distance(foremost)]
    }
}
