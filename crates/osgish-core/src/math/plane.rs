//! [`Plane`], an oriented plane with signed distances.

use nalgebra::{Point3, RowVector4, Unit, Vector3};

use super::{BoundingBox, direction};

/// An oriented plane. Its front is the side that its normal points to.
///
/// ```
/// # use osgish_core::{Plane, Point3};
/// let water = Plane::new([0.0, 0.0, 2.0], [0.0, 0.0, 1.0]).unwrap();
/// assert_eq!(water.distance(Point3::new(7.0, 7.0, 0.5)), -1.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "serialize::Fields"))]
pub struct Plane {
    normal: Unit<Vector3<f64>>,
    /// The signed distance from the plane to the origin.
    offset: f64,
}

impl Plane {
    /// Creates the plane through `point` with the given normal, which need not have unit length.
    ///
    /// Returns `None` if the normal is zero or a coordinate is not finite.
    pub fn new(point: impl Into<Point3<f64>>, normal: impl Into<Vector3<f64>>) -> Option<Self> {
        let normal = direction(normal.into())?;
        let offset = -normal.dot(&point.into().coords);
        offset.is_finite().then_some(Self { normal, offset })
    }

    /// Creates the plane `a x + b y + c z + d = 0`. Returns `None` if the normal is zero or the
    /// plane is not finite.
    pub(crate) fn from_coefficients(abcd: RowVector4<f64>) -> Option<Self> {
        let abc = abcd.transpose().xyz();
        let normal = direction(abc)?;
        let offset = abcd.w / normal.dot(&abc);
        offset.is_finite().then_some(Self { normal, offset })
    }

    /// Returns the unit normal, which points to the front.
    #[doc(alias = "getNormal")]
    pub fn normal(&self) -> Unit<Vector3<f64>> {
        self.normal
    }

    /// Returns the signed distance to a point, which is positive in front of the plane.
    #[inline]
    pub fn distance(&self, point: Point3<f64>) -> f64 {
        self.normal.dot(&point.coords) + self.offset
    }

    /// Returns the minimum and the maximum signed [distance](Self::distance) to the points of an
    /// AABB.
    #[doc(alias = "intersect")]
    #[inline]
    pub fn distances(&self, bounds: &BoundingBox) -> [f64; 2] {
        let mut back_corner = bounds.min;
        let mut front_corner = bounds.max;
        for axis in (0..3).filter(|&axis| self.normal[axis] < 0.0) {
            back_corner[axis] = bounds.max[axis];
            front_corner[axis] = bounds.min[axis];
        }
        [self.distance(back_corner), self.distance(front_corner)]
    }
}

#[cfg(feature = "serde")]
mod serialize {
    use nalgebra::{Unit, Vector3};
    use serde::Deserialize;

    use super::Plane;

    /// A plane that has not been validated.
    #[derive(Deserialize)]
    pub(super) struct Fields {
        normal: Vector3<f64>,
        offset: f64,
    }

    impl TryFrom<Fields> for Plane {
        type Error = &'static str;

        fn try_from(Fields { normal, offset }: Fields) -> Result<Self, Self::Error> {
            // Normalising a unit vector again could change its last bits.
            if (normal.norm() - 1.0).abs() <= 4.0 * f64::EPSILON && offset.is_finite() {
                let normal = Unit::new_unchecked(normal);
                return Ok(Self { normal, offset });
            }
            Self::from_coefficients(normal.push(offset).transpose())
                .ok_or("a plane must be finite, and its normal must not be zero")
        }
    }
}
