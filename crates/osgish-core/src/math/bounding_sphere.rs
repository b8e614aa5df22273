use nalgebra::{Matrix4, Point3, Vector3};

use super::{BoundingBox, max_axis_scale, transform_point};

/// A centre and a radius. Where OSG has an invalid sphere, we have `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundingSphere {
    /// The centre.
    pub center: Point3<f64>,
    /// The radius, never negative.
    pub radius: f64,
}

impl BoundingSphere {
    /// The least sphere that holds both.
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

    /// OSG's rule, which comes out too small under shear. `None` if it is not finite.
    #[doc(hidden)]
    pub fn transformed(&self, matrix: &Matrix4<f64>) -> Option<Self> {
        let moved = Self {
            center: transform_point(matrix, self.center),
            radius: self.radius * max_axis_scale(matrix),
        };
        Some(moved).filter(Self::is_valid)
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.radius >= 0.0 && (self.center.coords.sum() + self.radius).is_finite()
    }

    #[doc(hidden)]
    pub fn cube(&self) -> BoundingBox {
        BoundingBox::centered(self.center, Vector3::repeat(self.radius))
    }
}
