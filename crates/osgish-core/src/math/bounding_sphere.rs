//! [`BoundingSphere`], with OSG's rules for merging and transforming spheres.

use nalgebra::{Matrix4, Point3, Vector3};

use super::{BoundingBox, max_axis_scale, transform_point};

/// A bounding sphere.
///
/// In cases where OSG would return an invalid sphere, this crate returns `None`.
///
/// ```
/// # use osgish_core::{BoundingSphere, Point3};
/// let left = BoundingSphere { center: Point3::new(-2.0, 0.0, 0.0), radius: 1.0 };
/// let right = BoundingSphere { center: Point3::new(2.0, 0.0, 0.0), radius: 1.0 };
/// assert_eq!(left.union(right), BoundingSphere { center: Point3::origin(), radius: 3.0 });
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BoundingSphere {
    /// The centre.
    pub center: Point3<f64>,
    /// The radius, never negative.
    pub radius: f64,
}

impl BoundingSphere {
    /// Returns the smallest sphere that contains both spheres.
    #[doc(alias = "expandBy")]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        let offset = other.center - self.center;
        let distance = offset.norm();
        if distance + other.radius <= self.radius {
            return self;
        }
        if distance + self.radius <= other.radius {
            return other;
        }
        let radius = (self.radius + distance + other.radius) / 2.0;
        let center = self.center + offset * ((radius - self.radius) / distance);
        Self { center, radius }
    }

    /// Returns the transformed sphere, or `None` if the result is not finite.
    ///
    /// As in OSG, the radius is multiplied by the length of the longest transformed axis. Under
    /// shear, the resulting sphere can be too small.
    #[doc(hidden)]
    pub fn transformed(&self, matrix: &Matrix4<f64>) -> Option<Self> {
        let moved = Self {
            center: transform_point(matrix, self.center),
            radius: self.radius * max_axis_scale(matrix),
        };
        Some(moved).filter(Self::is_valid)
    }

    /// Returns whether the sphere is finite and its radius is not negative.
    pub(crate) fn is_valid(&self) -> bool {
        self.radius >= 0.0 && (self.center.coords.sum() + self.radius).is_finite()
    }

    /// Returns the AABB around the sphere.
    #[doc(hidden)]
    pub fn cube(&self) -> BoundingBox {
        BoundingBox::centered(self.center, Vector3::repeat(self.radius))
    }
}
