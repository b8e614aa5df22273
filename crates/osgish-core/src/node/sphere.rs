//! The rules by which OSG computes bounding spheres. Several node kinds share them.
//!
//! The spheres are loose, but they must equal OSG's, because they determine where a camera
//! manipulator starts (its home position).

use super::{Drawable, KindVariant, NodeBehavior, SceneNode, UserBound};
use crate::math::{BoundingBox, BoundingSphere};

/// Computes a node's bounding sphere by the rule for its kind, and applies any [`UserBound`].
pub(crate) fn compute_bounding_sphere(node: impl SceneNode) -> Option<BoundingSphere> {
    let user_sphere = match node.user_bound() {
        Some(UserBound::Exactly(sphere)) if sphere.is_valid() => return Some(sphere),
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

/// Returns the sphere that OSG gives a plain group with the same children as `node`.
pub(super) fn group_sphere(node: impl SceneNode) -> Option<BoundingSphere> {
    let children = node
        .children()
        .filter(|child| child.kind().counts_in_parent_sphere());
    let boxes = children
        .clone()
        .filter_map(|child| drawable_box(child).or_else(|| Some(child.bounding_sphere()?.cube())));
    let spheres = children.filter_map(SceneNode::bounding_sphere);
    enclosing_sphere(boxes, spheres)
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

/// Returns a sphere that has the same centre as the union of `boxes`, and is just large enough to
/// contain `spheres`.
pub(super) fn enclosing_sphere(
    boxes: impl Iterator<Item = BoundingBox>,
    spheres: impl Iterator<Item = BoundingSphere>,
) -> Option<BoundingSphere> {
    let center = boxes.reduce(BoundingBox::union)?.center();
    let radius = spheres
        .map(|sphere| (sphere.center - center).norm() + sphere.radius)
        .fold(0.0, f64::max);
    Some(BoundingSphere { center, radius })
}
