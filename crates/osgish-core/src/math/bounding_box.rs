//! [`BoundingBox`], an axis-aligned bounding box (AABB).

use nalgebra::{Matrix4, Point3, Vector3};

use super::{BoundingSphere, mul_vector};

/// The relative padding that covers rounding error in a transformed AABB. Each transformed
/// coordinate is a sum of terms. The coordinate is padded by this factor times the sum of the
/// terms' absolute values.
pub const TRANSFORM_PADDING: f64 = 64.0 * f64::EPSILON;

/// An axis-aligned bounding box (AABB). Points on its faces count as inside.
///
/// In cases where OSG would return an invalid box, this crate returns `None`.
///
/// ```
/// # use osgish_core::{BoundingBox, Point3};
/// let points = [Point3::new(0.0, 4.0, 0.0), Point3::new(2.0, 0.0, 6.0)];
/// let bounds = BoundingBox::around(points).unwrap();
/// assert_eq!(bounds.center(), Point3::new(1.0, 2.0, 3.0));
/// assert!(bounds.contains(Point3::origin()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "AABB")]
pub struct BoundingBox {
    /// The corner with the smallest coordinates.
    pub min: Point3<f64>,
    /// The corner with the largest coordinates.
    pub max: Point3<f64>,
}

impl BoundingBox {
    /// Returns the smallest AABB that contains all the points, or `None` if there are no points.
    pub fn around(points: impl IntoIterator<Item = Point3<f64>>) -> Option<Self> {
        let boxes = points.into_iter().map(|point| Self {
            min: point,
            max: point,
        });
        boxes.reduce(Self::union)
    }

    /// Returns the smallest AABB that contains both AABBs.
    #[doc(alias = "expandBy")]
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.inf(&other.min),
            max: self.max.sup(&other.max),
        }
    }

    /// Returns the smallest AABB that contains all the given AABBs, skipping each `None`.
    #[inline]
    pub(crate) fn union_of(boxes: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        boxes.into_iter().flatten().reduce(Self::union)
    }

    /// Returns whether a point is inside the AABB or on its surface.
    pub fn contains(&self, point: Point3<f64>) -> bool {
        self.min <= point && point <= self.max
    }

    /// Returns whether `other` lies entirely within this AABB.
    #[doc(hidden)]
    pub fn contains_box(&self, other: &Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    /// Returns whether the two AABBs overlap or touch.
    pub fn intersects(&self, other: &Self) -> bool {
        self.min <= other.max && other.min <= self.max
    }

    /// Returns the centre.
    #[inline]
    pub fn center(&self) -> Point3<f64> {
        self.min * 0.5 + self.max.coords * 0.5
    }

    /// Returns half the AABB's size along each axis.
    #[inline]
    pub fn half_size(&self) -> Vector3<f64> {
        self.max * 0.5 - self.min * 0.5
    }

    /// Returns the point of the AABB that is nearest to `point`. A point inside is returned
    /// unchanged.
    #[inline]
    pub fn nearest_to(&self, point: Point3<f64>) -> Point3<f64> {
        // Each comparison below compiles to one instruction, unlike `f64::min` and `f64::max`.
        let raised = point
            .coords
            .zip_map(&self.min.coords, |x, min| if x > min { x } else { min });
        raised
            .zip_map(&self.max.coords, |x, max| if x < max { x } else { max })
            .into()
    }

    /// Returns an AABB that contains this AABB after an affine transformation, or `None` if the
    /// result is not finite. The result is padded to cover rounding error.
    #[inline(always)]
    pub fn transformed(&self, matrix: &Matrix4<f64>) -> Option<Self> {
        // Transform the centre by the matrix, and the half size by the matrix's absolute values.
        let half = self.half_size() + self.magnitudes() * TRANSFORM_PADDING;
        let center = mul_vector(matrix, self.center().to_homogeneous().into());
        let half = mul_vector(&matrix.abs(), [half.x, half.y, half.z, TRANSFORM_PADDING]);
        let moved = Self::centered(
            Point3::from_slice(&center[..3]),
            Vector3::from_row_slice(&half[..3]),
        );
        // `x * 0.0` is zero only if `x` is finite. This tests all six coordinates without a branch
        // for each.
        (moved.max * 0.0 - moved.min * 0.0 == Vector3::zeros()).then_some(moved)
    }

    /// Returns the [transformed](Self::transformed) AABB. If the matrix is finite but the result
    /// overflows, returns an AABB that covers all of space.
    ///
    /// One very distant child can make a group's AABB so large that transforming it overflows.
    /// Returning `None` would then leave the whole group without an AABB.
    #[inline]
    pub(crate) fn saturating_transformed(&self, matrix: &Matrix4<f64>) -> Option<Self> {
        self.transformed(matrix).or_else(|| {
            let is_finite = matrix.iter().all(|x| x.is_finite());
            is_finite.then(|| Self::centered(Point3::origin(), Vector3::repeat(f64::MAX)))
        })
    }

    /// Returns the largest absolute coordinate along each axis.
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

    /// Returns the sphere that passes through the AABB's corners.
    pub fn sphere(&self) -> BoundingSphere {
        BoundingSphere {
            center: self.center(),
            radius: self.half_size().norm(),
        }
    }
}
