//! The shapes that deforming drawables had at the scene's checkpoints (see `history.rs`).
//!
//! A record holds no posed vertices. It has the joints' matrices, the morph weights and an undo log
//! of the base geometry, from which the old vertices are computed only if they are asked for.

use nalgebra::Point3;

use super::{Checkpoint, NodeRef, Scene, with_ancestors};
use crate::geometry::{Geometry, PrimitiveKind, UndoKey, UndoLog};
use crate::id::NodeId;
use crate::math::BoundingBox;
use crate::node::{Deformer, Drawable, KindVariant};

/// The shape that a drawable had before a change.
#[derive(Debug)]
pub(super) struct OldShape {
    bounds: BoundingBox,
    pose: Option<Deformer>,
    base: OldBase,
}

/// The current state of the base geometry that an [`OldShape`] was recorded from.
#[derive(Clone, Debug)]
enum OldBase {
    Unchanged,
    /// It has been edited in place, and keeps a log.
    Edited(UndoKey),
    /// An edited copy has replaced it. The key is set once that copy is edited in place, and only
    /// serves to recognise the copy.
    Replaced(UndoLog, Option<UndoKey>),
}

/// A triangle of a drawable that has deformed, in the drawable's frame.
#[derive(Clone, Debug)]
pub struct MovingTriangle {
    /// The triangle's index in the geometry.
    pub index: usize,
    /// The corners at the checkpoint.
    pub old: [Point3<f64>; 3],
    /// The present corners.
    pub new: [Point3<f64>; 3],
}

impl Scene {
    /// Returns each drawable that [has deformed](NodeRef::has_deformed) since a checkpoint.
    #[doc(hidden)]
    pub fn deformed_since<'a>(
        &'a self,
        checkpoint: &'a Checkpoint,
    ) -> impl Iterator<Item = NodeRef<'a>> {
        let history = &self.history;
        let changed = history.changed_since(&history.shapes, checkpoint);
        changed.filter_map(|id| {
            self.node(id)
                .ok()
                .filter(|node| node.has_deformed(checkpoint))
        })
    }

    /// Records the shape of a drawable that is about to deform, in case a checkpoint needs it.
    pub(super) fn record_shape(&mut self, id: NodeId) {
        if let Some(drawable) = Drawable::from_kind(&self.slots[id.key].node.kind) {
            let shape = || OldShape::new(drawable).map(Box::new);
            self.history
                .record(|history| &mut history.shapes, id, shape);
        }
    }

    /// Notes that a drawable is about to get a shape that has nothing to do with its present one.
    pub(super) fn record_shape_jump(&mut self, id: NodeId) {
        self.record_shape(id);
        for shape in self.history.shapes.values_mut(id) {
            *shape = None;
        }
    }

    /// Records the shape of a drawable whose base geometry is about to be edited in place.
    pub(super) fn record_vertex_edit(&mut self, id: NodeId) {
        self.record_shape(id);
        let Some(drawable) = Drawable::from_kind_mut(&mut self.slots[id.key].node.kind) else {
            return;
        };
        for shape in self.history.shapes.values_mut(id).flatten() {
            let mut start_log = || drawable.base_geometry_mut().start_undo_log();
            match &mut shape.base {
                OldBase::Unchanged => shape.base = OldBase::Edited(start_log()),
                OldBase::Replaced(_, key @ None) => *key = Some(start_log()),
                _ => {}
            }
        }
    }

    /// Records the shape of a drawable whose base geometry is about to be replaced by `new`.
    pub(super) fn record_new_geometry(&mut self, id: NodeId, new: &Geometry) {
        self.record_shape(id);
        let Some(drawable) = Drawable::from_kind(&self.slots[id.key].node.kind) else {
            return;
        };
        let old = drawable.base_geometry();
        for slot in self.history.shapes.values_mut(id) {
            *slot = slot.take().and_then(|mut shape| {
                let log = shape.base.log(old).filter(|_| old.shares_topology(new))?;
                shape.base = OldBase::Replaced(old.complete_undo_log(log), None);
                Some(shape)
            });
        }
    }
}

#[doc(hidden)]
impl<'a> NodeRef<'a> {
    /// Returns whether this drawable's vertices or pose have been edited since a checkpoint.
    pub fn has_deformed(self, checkpoint: &Checkpoint) -> bool {
        self.shape_at(checkpoint).is_some()
    }

    /// Returns an AABB around this drawable's shapes since a checkpoint, without posing it.
    pub fn swept_box(self, checkpoint: &Checkpoint) -> Option<BoundingBox> {
        let old_bounds = self.shape_at(checkpoint).map(|shape| shape.bounds);
        BoundingBox::union_of([old_bounds, self.geometry_box()])
    }

    /// Returns the triangles that have moved since a checkpoint and may have touched `region` on a
    /// straight way, in ascending order. There are none if the drawable has jumped to its shape.
    ///
    /// After edits by `move_vertices` alone, the cost is in proportion to those edits.
    pub fn moving_triangles(
        self,
        checkpoint: &Checkpoint,
        region: &BoundingBox,
    ) -> Vec<MovingTriangle> {
        let (Some(shape), Some(drawable)) = (self.shape_at(checkpoint), self.drawable()) else {
            return Vec::new();
        };
        let base = drawable.base_geometry();
        let has_jumped = |pose| self.scene.has_skeleton_jumped(pose, checkpoint);
        let (Some(log), false) = (shape.base.log(base), shape.pose.iter().any(has_jumped)) else {
            return Vec::new();
        };

        let old_base_vertex = |index| {
            let vertex = log.and_then(|log| log.vertex(index)).or(base.vertex(index));
            vertex.expect("the index is in range")
        };
        let old_pose = shape.pose.as_ref().map(|pose| {
            let indices = 0..base.vertices().len() as u32;
            let mut vertices: Vec<Point3<f64>> = indices.map(old_base_vertex).collect();
            pose.deform(&mut vertices, &mut []);
            vertices
        });
        let old_vertex = |index: u32| match &old_pose {
            Some(vertices) => vertices[index as usize],
            None => old_base_vertex(index),
        };

        let geometry = drawable.geometry();
        let moving_triangle = |index: u32| {
            let old = geometry.triangle(index as usize)?.map(old_vertex);
            let new = geometry.corners_of(index);
            let is_near = BoundingBox::around(old.into_iter().chain(new))?.intersects(region);
            let is_moving = is_near && old != new && geometry.corners_with_area(index).is_some();
            let index = index as usize;
            is_moving.then_some(MovingTriangle { index, old, new })
        };
        let triangles = match log.and_then(UndoLog::moved_vertices) {
            Some(moved) if moved.is_empty() && old_pose.is_none() => Vec::new(),
            Some(moved) if old_pose.is_none() => {
                base.primitives_using(PrimitiveKind::Triangle, &moved)
            }
            _ => (0..geometry.triangle_count() as u32).collect(),
        };
        triangles.into_iter().filter_map(moving_triangle).collect()
    }

    fn shape_at(self, checkpoint: &Checkpoint) -> Option<&'a OldShape> {
        let shapes = &self.scene.history.shapes;
        shapes.value_in(checkpoint.epoch(), self.id())?.as_deref()
    }
}

impl Scene {
    /// Returns whether a joint of an old pose has been removed, relinked or teleported since.
    fn has_skeleton_jumped(&self, pose: &Deformer, since: &Checkpoint) -> bool {
        let ids = pose
            .posed_joints()
            .flat_map(|joint| [joint.node, joint.skeleton.unwrap_or(joint.node)]);
        let Ok(joints) = ids.map(|id| self.node(id)).collect::<Result<Vec<_>, _>>() else {
            return true;
        };
        with_ancestors(joints).into_iter().any(|id| {
            let node = self.expect_node(id);
            let first_link = node.parent_links().iter().next();
            node.has_teleported(since) || first_link.is_some_and(|link| since.predates(link))
        })
    }
}

impl OldShape {
    /// Returns a drawable's present shape, or `None` if it is empty or its pose is not known.
    fn new(drawable: &Drawable) -> Option<Self> {
        let pose = match &drawable.deformer {
            Some(deformer) => Some(deformer.snapshot()?),
            None => None,
        };
        Some(Self {
            bounds: drawable.geometry_box()?,
            pose,
            base: OldBase::Unchanged,
        })
    }
}

impl Clone for OldShape {
    fn clone(&self) -> Self {
        Self {
            bounds: self.bounds,
            pose: self.pose.as_ref().and_then(Deformer::snapshot),
            base: self.base.clone(),
        }
    }
}

impl OldBase {
    /// Returns the log that leads back from the present base geometry, if one is needed. The outer
    /// option is `None` if another mesh has been assigned through `NodeMut::geometry_mut`.
    fn log<'a>(&'a self, base: &'a Geometry) -> Option<Option<&'a UndoLog>> {
        match self {
            Self::Unchanged => Some(None),
            Self::Edited(key) => base.undo_log(key).map(Some),
            Self::Replaced(_, Some(key)) if base.undo_log(key).is_none() => None,
            Self::Replaced(log, _) => Some(Some(log)),
        }
    }
}
