use nalgebra::{Matrix4, Point3, Vector3};

use super::{BoundingSphere, mul_vector};

/// What a transformed box grows by, for each unit of the terms that were summed to make it.
const RELATIVE_PADDING: f64 = 64.0 * f64::EPSILON;

/// A box along the axes, with its faces included. Where OSG has an invalid box, we have `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundingBox {
    /// The corner with the least coordinates.
    pub min: Point3<f64>,
    /// The corner with the greatest coordinates.
    pub max: Point3<f64>,
}

impl BoundingBox {
    /// The least box that holds all the points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Point3<f64>>) -> Option<Self> {
        let boxes = points.into_iter().map(|point| Self {
            min: point,
            max: point,
        });
        boxes.reduce(Self::union)
    }

    /// The least box that holds both.
    #[doc(alias = "expandBy")]
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.inf(&other.min),
            max: self.max.sup(&other.max),
        }
    }

    /// Returns the smallest box that contains all the boxes that are `Some`.
    #[inline]
    pub(crate) fn union_of(boxes: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        boxes.into_iter().flatten().reduce(Self::union)
    }

    /// Whether a point is in it or on a face.
    pub fn contains(&self, point: Point3<f64>) -> bool {
        self.min <= point && point <= self.max
    }

    /// Returns whether all of another box is in this one.
    #[doc(hidden)]
    pub fn contains_box(&self, other: &Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    /// Whether the two share any point.
    pub fn intersects(&self, other: &Self) -> bool {
        self.min <= other.max && other.min <= self.max
    }

    /// The point halfway between the corners.
    #[inline]
    pub fn center(&self) -> Point3<f64> {
        self.min * 0.5 + self.max.coords * 0.5
    }

    /// Half the box's size along each axis.
    #[inline]
    pub fn half_size(&self) -> Vector3<f64> {
        self.max * 0.5 - self.min * 0.5
    }

    /// The point of the box that is nearest to another, which is that point if it is inside.
    #[inline]
    pub fn nearest_to(&self, point: Point3<f64>) -> Point3<f64> {
        // Unlike `f64::max`, these are single instructions.
        let raised = point
            .coords
            .zip_map(&self.min.coords, |x, min| if x > min { x } else { min });
        raised
            .zip_map(&self.max.coords, |x, max| if x < max { x } else { max })
            .into()
    }

    /// A box around this one under an affine matrix, rounded outward; `None` if that is not finite.
    #[inline(always)]
    pub fn transformed(&self, matrix: &Matrix4<f64>) -> Option<Self> {
        let half = self.half_size() + self.magnitudes() * RELATIVE_PADDING;
        let center = mul_vector(matrix, self.center().to_homogeneous().into());
        let half = mul_vector(&matrix.abs(), [half.x, half.y, half.z, RELATIVE_PADDING]);
        let moved = Self::centered(
            Point3::from_slice(&center[..3]),
            Vector3::from_row_slice(&half[..3]),
        );
        // Only a finite number times zero is zero, and this takes no branch for each.
        (moved.max * 0.0 - moved.min * 0.0 == Vector3::zeros()).then_some(moved)
    }

    /// Returns [`transformed`](Self::transformed), or all of space if that overflows under a finite
    /// matrix. A group must keep a box when only one of its children is out of range.
    #[inline]
    pub(crate) fn saturating_transformed(&self, matrix: &Matrix4<f64>) -> Option<Self> {
        self.transformed(matrix).or_else(|| {
            let is_finite = matrix.iter().all(|x| x.is_finite());
            is_finite.then(|| Self::centered(Point3::origin(), Vector3::repeat(f64::MAX)))
        })
    }

    /// How far the box extends from the origin along each axis.
    #[doc(hidden)]
    #[inline]
    pub fn magnitudes(&self) -> Vector3<f64> {
        self.min.coords.abs().sup(&self.max.coords.abs())
    }

    #[inline]
    pub(crate) fn centered(center: Point3<f64>, half_size: Vector3<f64>) -> Self {
        Self {
            min: center - half_size,
            max: center + half_size,
        }
    }

    /// The sphere through its corners.
    pub fn sphere(&self) -> BoundingSphere {
        BoundingSphere {
            center: self.center(),
            radius: self.half_size().norm(),
        }
    }
}
