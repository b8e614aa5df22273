//! The two bounds of a node: worked out when asked for, and forgotten upward on an edit.

use smallvec::{SmallVec, smallvec};

use super::sphere::osg_sphere;
use super::{NodeRef, Scene};
use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::math::{BoundingBox, BoundingSphere, Cluster, Sample};
use crate::node::NodeKind;

/// Outliers are left out of a box only if they make it more than this many times as large.
const MAX_OUTLIER_GROWTH: f64 = 256.0;

#[derive(Clone, Debug)]
pub(super) struct Bounds {
    pub(super) sphere: Option<BoundingSphere>,
    pub(super) boxes: Aabbs,
    /// The boxes without outliers, if those make a difference.
    pub(super) inliers: Option<Box<Aabbs>>,
    pub(super) holds_unbounded: bool,
}

/// The AABBs of a subgraph.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aabbs {
    /// Around what moves with the node's parent, in that one's frame.
    relative: Option<BoundingBox>,
    /// Around what is below absolute transforms, in the world.
    absolute: Option<BoundingBox>,
}

impl Scene {
    #[inline]
    pub(super) fn dirty_bounds(&mut self, id: NodeId) {
        // Above a node that has no bounds, none has any.
        if self.slots[id.key].bounds.get().is_some() {
            self.dirty_bounds_upward(id);
        }
    }

    fn dirty_bounds_upward(&mut self, id: NodeId) {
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
            let bounds = node.slot.bounds.get_or_init(|| Box::new(Bounds::new(node)));
            pending.pop();
            if pending.is_empty() {
                return bounds;
            }
        }
    }
}

impl Bounds {
    fn new(node: NodeRef<'_>) -> Self {
        let mut below = Aabbs {
            relative: node.geometry().and_then(Geometry::bounding_box),
            absolute: None,
        };
        let mut holds_unbounded = false;
        let mut holds_outliers = false;
        for child in node.children().map(NodeRef::bounds) {
            below.relative = union(below.relative.into_iter().chain(child.boxes.relative));
            below.absolute = union(below.absolute.into_iter().chain(child.boxes.absolute));
            holds_unbounded |= child.holds_unbounded;
            holds_outliers |= child.inliers.is_some();
        }
        let boxes = below.placed_by(node);
        holds_unbounded |= match node.kind() {
            NodeKind::CameraNode(camera) => camera.starts_layer(),
            _ => node.is_unloaded() && boxes.relative.is_none(),
        };

        let may_have_outliers =
            holds_outliers || node.geometry().is_some() || node.children().len() > 1;
        let inliers = may_have_outliers
            .then(|| Aabbs::inliers_below(node, &below).placed_by(node))
            .filter(|inliers| boxes.dwarfs(inliers));
        Self {
            sphere: osg_sphere(node),
            boxes,
            inliers: inliers.map(Box::new),
            holds_unbounded,
        }
    }

    fn inlier_boxes(&self) -> &Aabbs {
        self.inliers.as_deref().unwrap_or(&self.boxes)
    }

    pub(super) fn inlier_sphere(&self) -> Option<BoundingSphere> {
        let Some(inliers) = self.inliers.as_ref().and_then(|boxes| boxes.whole(Some)) else {
            return self.sphere;
        };
        let inliers = inliers.sphere();
        // The sphere leaves out what is switched off, and an application may have set it.
        let is_unspoiled =
            |sphere: &BoundingSphere| sphere.radius <= MAX_OUTLIER_GROWTH.sqrt() * inliers.radius;
        self.sphere.filter(is_unspoiled).or(Some(inliers))
    }
}

impl Aabbs {
    /// Returns the boxes around a node's own vertices and its children, without the outliers.
    fn inliers_below(node: NodeRef<'_>, all: &Self) -> Self {
        if let Some(geometry) = node.geometry() {
            return Self {
                relative: geometry.inlier_box(),
                absolute: None,
            };
        }
        let cluster = Cluster::from_items(node.children(), |child| {
            Some(Sample::from_box(
                &child.bounds().inlier_boxes().whole(Some)?,
            ))
        });
        if all
            .whole(Some)
            .is_none_or(|all| cluster.region_for(0.0).contains_box(&all))
        {
            return *all;
        }
        let children = node.children().map(|child| child.bounds().inlier_boxes());
        Self {
            relative: union(
                children
                    .clone()
                    .filter_map(|boxes| cluster.inlying_part(boxes.relative?)),
            ),
            absolute: union(children.filter_map(|boxes| cluster.inlying_part(boxes.absolute?))),
        }
    }

    fn dwarfs(&self, other: &Self) -> bool {
        let size = |boxes: &Self| Some(boxes.whole(Some)?.half_size().max());
        size(self)
            .zip(size(other))
            .is_some_and(|(own, other)| own > MAX_OUTLIER_GROWTH * other)
    }

    /// Turns the boxes around what a node holds into the node's own.
    fn placed_by(self, node: NodeRef<'_>) -> Self {
        let moved = |matrix| self.relative?.saturating_transformed(&matrix);
        let mut absolute = self.absolute;
        let relative = match node.kind() {
            NodeKind::Transform(transform) if node.is_absolute() => {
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
                let swept = (node.children().enumerate()).filter_map(|(index, child)| {
                    Some(billboard.swept_box(index, &child.bounds().boxes.relative?))
                });
                union(swept.filter(|swept| swept.center().iter().all(|x| x.is_finite())))
            }
            _ => self.relative,
        };
        Self { relative, absolute }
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
