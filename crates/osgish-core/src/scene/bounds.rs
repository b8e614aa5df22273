//! The two bounds of a node: worked out when asked for, and forgotten upward on an edit.

use smallvec::{SmallVec, smallvec};

use super::sphere::osg_sphere;
use super::{NodeId, NodeRef, Scene};
use crate::{BoundingBox, BoundingSphere, NodeKind};

#[derive(Clone, Debug)]
pub(super) struct Bounds {
    pub(super) sphere: Option<BoundingSphere>,
    /// Around what moves with the node's parent, in that one's frame.
    relative: Option<BoundingBox>,
    /// Around what is below absolute transforms, in the world.
    absolute: Option<BoundingBox>,
    pub(super) holds_unbounded: bool,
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
            let bounds = node.slot.bounds.get_or_init(|| Box::new(Bounds::of(node)));
            pending.pop();
            if pending.is_empty() {
                return bounds;
            }
        }
    }
}

impl Bounds {
    fn of(node: NodeRef<'_>) -> Self {
        let children = || node.children().map(NodeRef::bounds);
        let relative = || union(children().filter_map(|child| child.relative));
        let moved = |matrix| relative()?.transformed(&matrix);
        let mut absolute = union(children().filter_map(|child| child.absolute));
        let relative = match node.kind() {
            NodeKind::Drawable(drawable) => drawable.geometry().bounding_box(),
            NodeKind::Transform(transform) if node.restarts_matrix() => {
                absolute = union(moved(transform.matrix()).into_iter().chain(absolute));
                None
            }
            NodeKind::Transform(transform) => moved(transform.matrix()),
            NodeKind::CameraNode(camera) if camera.starts_layer() => {
                absolute = None;
                None
            }
            NodeKind::CameraNode(camera) => moved(camera.view()),
            NodeKind::External(external) if node.is_unloaded() => {
                external.bound().map(|sphere| sphere.cube())
            }
            NodeKind::Billboard(billboard) => {
                let swept = (children().enumerate()).filter_map(|(index, child)| {
                    Some(billboard.swept_box(index, &child.relative?))
                });
                union(swept.filter(|swept| swept.center().iter().all(|x| x.is_finite())))
            }
            _ => relative(),
        };
        let is_unbounded = match node.kind() {
            NodeKind::CameraNode(camera) => camera.starts_layer(),
            _ => node.is_unloaded() && relative.is_none(),
        };
        Self {
            holds_unbounded: is_unbounded || children().any(|child| child.holds_unbounded),
            sphere: osg_sphere(node),
            relative,
            absolute,
        }
    }

    /// Around all of it, given how to carry a box from the parent's frame to the world.
    pub(super) fn whole(
        &self,
        to_world: impl FnOnce(BoundingBox) -> Option<BoundingBox>,
    ) -> Option<BoundingBox> {
        union(
            self.relative
                .and_then(to_world)
                .into_iter()
                .chain(self.absolute),
        )
    }
}

fn union(boxes: impl Iterator<Item = BoundingBox>) -> Option<BoundingBox> {
    boxes.reduce(BoundingBox::union)
}
