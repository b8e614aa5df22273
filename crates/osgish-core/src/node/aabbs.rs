//! The pair of AABBs that bounds a subgraph.

use nalgebra::Matrix4;

use crate::math::BoundingBox;

/// The AABBs of a subgraph.
///
/// An absolute transform ignores its ancestors' matrices, so the content below that transform stays
/// still when the ancestors move. That content therefore needs an AABB of its own.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Aabbs {
    /// The AABB of the content that moves with the subgraph's parent, in the parent's frame.
    pub(crate) relative: Option<BoundingBox>,
    /// The AABB of the content below absolute transforms, in world space.
    pub(crate) absolute: Option<BoundingBox>,
}

impl Aabbs {
    /// Returns the AABBs that bound both subgraphs.
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            relative: BoundingBox::union_of([self.relative, other.relative]),
            absolute: BoundingBox::union_of([self.absolute, other.absolute]),
        }
    }

    /// Transforms the relative AABB by `matrix`, and leaves the absolute AABB as it is.
    pub(crate) fn transformed(self, matrix: &Matrix4<f64>) -> Self {
        Self {
            relative: self
                .relative
                .and_then(|bounds| bounds.saturating_transformed(matrix)),
            absolute: self.absolute,
        }
    }

    /// Returns the union of the relative and absolute AABBs, treating the parent's frame as world
    /// space.
    pub(crate) fn merged(self) -> Option<BoundingBox> {
        BoundingBox::union_of([self.relative, self.absolute])
    }
}
