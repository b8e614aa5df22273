//! The rules by which OSG computes bounding spheres. Several node kinds share them.
//!
//! The spheres are loose, but they must equal OSG's, because they determine where a camera
//! manipulator starts (its home position).

use super::{Drawable, KindVariant, NodeBehavior, SceneNode, UserBound};
use crate::math::{BoundingBox, BoundingSphere};

/// Computes a node's bounding sphere by the rule for its kind, and applies any [`UserBound`].
pub(crate) fn compute_bounding_sphere(node: impl SceneNode) -> Option<BoundingSphere> {
    if let Some(sphere) = exact_user_sphere(node) {
        return Some(sphere);
    }
    let user_sphere = match node.user_bound() {
        Some(UserBound::AtLeast(sphere)) => Some(sphere),
        // For a drawable, the user's box is applied in `drawable_box` instead.
        Some(UserBound::AtLeastBox(bounds)) if Drawable::from_kind(node.kind()).is_none() => {
            Some(bounds.sphere())
        }
        _ => None,
    };
    let user_sphere = user_sphere.filter(BoundingSphere::is_valid);
    let kind_sphere = node.kind().bounding_sphere(node);
    [user_sphere, kind_sphere]
        .into_iter()
        .flatten()
        .reduce(BoundingSphere::union)
}

/// Returns the sphere that replaces the node's computed sphere, if the application has set one.
pub(crate) fn exact_user_sphere(node: impl SceneNode) -> Option<BoundingSphere> {
    match node.user_bound()? {
        UserBound::Exactly(sphere) if sphere.is_valid() => Some(sphere),
        _ => None,
    }
}

/// Returns the sphere that OSG gives a plain group with the same children as `node`. It has the
/// centre of the union of the children's AABBs, and is just large enough to contain their spheres.
pub(super) fn group_sphere(node: impl SceneNode) -> Option<BoundingSphere> {
    let bounds = node.union_of_children(|_, child| {
        drawable_box(child).or_else(|| Some(sphere_in_parent(child)?.cube()))
    });
    let center = bounds?.center();
    let radius = node.reach_of_children(center, |_, child| sphere_in_parent(child));
    Some(BoundingSphere { center, radius })
}

/// Returns a node's sphere, or `None` if OSG leaves the node out of its parent's sphere.
pub(super) fn sphere_in_parent(node: impl SceneNode) -> Option<BoundingSphere> {
    let counts = node.kind().counts_in_parent_sphere();
    counts.then(|| node.bounding_sphere()).flatten()
}

/// Returns a drawable's AABB, enlarged by any [`UserBound::AtLeastBox`], or `None` for other nodes.
pub(super) fn drawable_box(node: impl SceneNode) -> Option<BoundingBox> {
    let geometry = Drawable::from_kind(node.kind())?.geometry();
    let user_box = match node.user_bound() {
        Some(UserBound::AtLeastBox(bounds)) if bounds.sphere().is_valid() => Some(bounds),
        _ => None,
    };
    BoundingBox::union_of([geometry.bounding_box(), user_box])
}
