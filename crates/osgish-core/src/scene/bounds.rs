//! The two bounds of a node: worked out when asked for, and forgotten upward on an edit.

use nalgebra::Vector3;
use smallvec::{SmallVec, smallvec};

use super::{NodeId, NodeRef, Scene};
use crate::{Billboard, BoundingBox, BoundingSphere, NodeKind};

#[derive(Clone, Debug)]
pub(super) struct Bounds {
    pub(super) sphere: Option<BoundingSphere>,
    pub(super) sound_box: Option<BoundingBox>,
}

impl Scene {
    #[inline]
    pub(super) fn forget_bounds(&mut self, id: NodeId) {
        // Above a node that has no bounds, none has any.
        if self.slots[id.key].bounds.get().is_some() {
            self.forget_bounds_upward(id);
        }
    }

    fn forget_bounds_upward(&mut self, id: NodeId) {
        let mut pending: SmallVec<[NodeId; 8]> = smallvec![id];
        while let Some(id) = pending.pop() {
            let slot = &mut self.slots[id.key];
            if slot.bounds.take().is_some() {
                pending.extend(slot.parents.iter().map(|link| link.to));
            }
        }
    }
}

impl<'a> NodeRef<'a> {
    pub(super) fn bounds(self) -> &'a Bounds {
        match self.slot.bounds.get() {
            Some(bounds) => bounds,
            None => self.fill_bounds(),
        }
    }

    /// Children first, on a heap stack, since graphs can be deep.
    fn fill_bounds(self) -> &'a Bounds {
        let mut pending = vec![(self, self.children())];
        loop {
            let (node, children) = pending.last_mut().expect("the last node returns");
            if let Some(child) = children.find(|child| child.slot.bounds.get().is_none()) {
                pending.push((child, child.children()));
                continue;
            }
            let node = *node;
            let measure = || Bounds {
                sphere: osg_sphere(node),
                sound_box: sound_box(node),
            };
            let bounds = node.slot.bounds.get_or_init(|| Box::new(measure()));
            pending.pop();
            if pending.is_empty() {
                return bounds;
            }
        }
    }
}

fn sound_box(node: NodeRef<'_>) -> Option<BoundingBox> {
    let union = || {
        child_boxes(node)
            .map(|(_, child)| child)
            .reduce(BoundingBox::union)
    };
    match node.kind() {
        NodeKind::Drawable(drawable) => drawable.geometry().bounding_box(),
        NodeKind::Transform(transform) => union()?.transformed(&transform.matrix()),
        NodeKind::Billboard(billboard) => child_boxes(node)
            .map(|(index, child)| billboard.swept_box(index, &child))
            .filter(|swept| swept.center().iter().all(|x| x.is_finite()))
            .reduce(BoundingBox::union),
        _ => union(),
    }
}

fn child_boxes(node: NodeRef<'_>) -> impl Iterator<Item = (usize, BoundingBox)> + Clone {
    let children = node.children().enumerate();
    children.filter_map(|(index, child)| Some((index, child.bounding_box()?)))
}

/// Loose as they are, these are exactly OSG's rules: the home position depends on them.
fn osg_sphere(node: NodeRef<'_>) -> Option<BoundingSphere> {
    match node.kind() {
        NodeKind::Drawable(_) | NodeKind::Geode(_) => Some(sound_box(node)?.sphere()),
        NodeKind::Group(_) | NodeKind::CoordinateSystem(_) => group_sphere(node),
        NodeKind::Transform(transform) => group_sphere(node)?.transformed(&transform.matrix()),
        NodeKind::Lod(lod) => lod.sphere(group_sphere(node)),
        NodeKind::Billboard(billboard) => billboard_sphere(node, billboard),
        NodeKind::Switch(switch) => {
            let on = node
                .children()
                .enumerate()
                .filter(|(index, _)| switch.is_on(*index));
            let spheres = on.filter_map(|(_, child)| child.bounding_sphere());
            enclose(spheres.clone().map(|sphere| sphere.cube()), spheres)
        }
    }
}

fn group_sphere(node: NodeRef<'_>) -> Option<BoundingSphere> {
    let boxes = node.children().filter_map(|child| match child.geometry() {
        Some(geometry) => geometry.bounding_box(),
        None => Some(child.bounding_sphere()?.cube()),
    });
    enclose(boxes, node.children().filter_map(NodeRef::bounding_sphere))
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
    let placed = child_boxes(node).map(|(index, child)| {
        (
            child.center().coords + billboard.position(index).coords,
            child.half_size(),
        )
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
