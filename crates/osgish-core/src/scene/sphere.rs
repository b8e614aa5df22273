//! Bounding spheres. Loose as they are, these are exactly OSG's rules: the home position depends on them.

use nalgebra::Vector3;

use super::NodeRef;
use crate::math::{BoundingBox, BoundingSphere};
use crate::node::{Billboard, Nesting, NodeKind, UserBound};

pub(super) fn osg_sphere(node: NodeRef<'_>) -> Option<BoundingSphere> {
    let own = own_sphere(node);
    let least = match node.user_bound() {
        Some(UserBound::Exactly(sphere)) if sphere.is_valid() => return Some(sphere),
        Some(UserBound::AtLeast(sphere)) => Some(sphere),
        Some(UserBound::AtLeastBox(bounds)) if node.geometry().is_none() => Some(bounds.sphere()),
        _ => None,
    };
    let both = least
        .filter(BoundingSphere::is_valid)
        .into_iter()
        .chain(own);
    both.reduce(BoundingSphere::union)
}

fn own_sphere(node: NodeRef<'_>) -> Option<BoundingSphere> {
    match node.kind() {
        NodeKind::Drawable(_) => Some(drawable_box(node)?.sphere()),
        NodeKind::Geode(_) => {
            let boxes = node.children().filter_map(drawable_box);
            Some(boxes.reduce(BoundingBox::union)?.sphere())
        }
        NodeKind::Transform(transform) => group_sphere(node)?.transformed(&transform.matrix()),
        NodeKind::CameraNode(camera) => group_sphere(node)?.transformed(&camera.view()),
        NodeKind::External(external) if node.is_unloaded() => external.bound(),
        NodeKind::Lod(lod) => lod.sphere(group_sphere(node)),
        NodeKind::Billboard(billboard) => billboard_sphere(node, billboard),
        NodeKind::Switch(switch) if !switch.is_multi => {
            let on = (node.children().enumerate())
                .filter(|&(index, child)| switch.is_on(index) && counts(child));
            let spheres = on.filter_map(|(_, child)| child.bounding_sphere());
            enclose(spheres.clone().map(|sphere| sphere.cube()), spheres)
        }
        _ => group_sphere(node),
    }
}

/// Whether a child counts in its parent's sphere.
fn counts(child: NodeRef<'_>) -> bool {
    match child.kind() {
        NodeKind::CameraNode(camera) => camera.nesting() != Nesting::Absolute,
        _ => !child.is_absolute(),
    }
}

fn drawable_box(node: NodeRef<'_>) -> Option<BoundingBox> {
    let least = match node.user_bound() {
        Some(UserBound::AtLeastBox(bounds)) if bounds.sphere().is_valid() => Some(bounds),
        _ => None,
    };
    let both = node.geometry()?.bounding_box().into_iter().chain(least);
    both.reduce(BoundingBox::union)
}

fn group_sphere(node: NodeRef<'_>) -> Option<BoundingSphere> {
    let children = node.children().filter(|&child| counts(child));
    let box_of = |child| drawable_box(child).or_else(|| Some(child.bounding_sphere()?.cube()));
    let boxes = children.clone().filter_map(box_of);
    enclose(boxes, children.filter_map(NodeRef::bounding_sphere))
}

/// The sphere that is centred on the boxes and holds the spheres.
fn enclose(
    boxes: impl Iterator<Item = BoundingBox>,
    spheres: impl Iterator<Item = BoundingSphere>,
) -> Option<BoundingSphere> {
    let center = boxes.reduce(BoundingBox::union)?.center();
    let reaches = spheres.map(|sphere| (sphere.center - center).norm() + sphere.radius);
    Some(BoundingSphere {
        center,
        radius: reaches.fold(0.0, f64::max),
    })
}

/// Holds the drawables at their positions, but not turned.
fn billboard_sphere(node: NodeRef<'_>, billboard: &Billboard) -> Option<BoundingSphere> {
    let placed = node.children().enumerate().filter_map(|(index, child)| {
        let (bounds, position) = (drawable_box(child)?, billboard.position(index));
        Some((bounds.center().coords + position.coords, bounds.half_size()))
    });
    let sum: Vector3<f64> = placed.clone().map(|(center, _)| center).sum();
    let mean = sum / placed.clone().count() as f64;
    let farthest_corners = placed.map(|(center, half)| ((center - mean).abs() + half).norm());
    let radius = farthest_corners
        .reduce(f64::max)
        .filter(|radius| radius.is_finite())?;
    Some(BoundingSphere {
        center: mean.into(),
        radius,
    })
}
