//! A record of the matrices and shapes that nodes had before their latest edits.
//!
//! A character controller needs to know what has moved since its last update, and from where. The
//! current scene does not show that, so the character holds a [`Checkpoint`]. For every checkpoint
//! that is still held, the scene keeps the old matrix of each transform that has moved since, and
//! the old shape of each drawable that has deformed (`old_shapes.rs`). It also notes which nodes
//! were teleported, unmasked or switched on, because those did not travel to where they are. If no
//! checkpoint is held, the scene records nothing.
//!
//! Time is counted in *epochs*. A new epoch starts at the first such edit after a checkpoint is
//! taken.

use std::sync::{Arc, OnceLock, Weak};

use nalgebra::Matrix4;
use slotmap::{DefaultKey, SecondaryMap};

use super::changes::Changes;
use super::old_shapes::OldShape;
use super::{Link, NodeMut, NodeRef, Scene};
use crate::id::{NodeId, Serial};
use crate::mask::NodeMask;
use crate::node::{NodeBehavior, NodeKind};

/// A point in a scene's history of edits. The scene remembers the matrices of that time for as long
/// as the checkpoint or a clone of it exists.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint {
    epoch: Arc<u64>,
    /// Links that are made after the checkpoint have greater serials than this.
    serial: Serial,
}

impl Checkpoint {
    pub(super) fn epoch(&self) -> u64 {
        *self.epoch
    }

    /// Returns whether a link was made after this checkpoint.
    pub fn predates(&self, link: Link<NodeId>) -> bool {
        self.serial < link.serial
    }
}

/// A scene's checkpoints, and what its nodes were like at them.
#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// The current epoch.
    epoch: u64,
    /// The checkpoint of the current epoch, if one has been taken.
    current: OnceLock<Arc<u64>>,
    /// The earlier checkpoints that were still held when the current epoch began, each with its
    /// epoch, oldest first.
    earlier: Vec<(u64, Weak<u64>)>,
    matrices: Changes<Matrix4<f64>>,
    /// The settings of the switches and sequences. Their child indices are kept up to date.
    pub(super) selectors: Changes<NodeKind>,
    /// The shapes of the drawables. A shape is `None` if the drawable has jumped from it.
    pub(super) shapes: Changes<Option<Box<OldShape>>>,
    /// The epoch in which each node was last teleported.
    teleports: SecondaryMap<DefaultKey, u64>,
    /// The epoch in which each node's mask was last set, and the mask before that epoch.
    masks: SecondaryMap<DefaultKey, (u64, NodeMask)>,
}

impl Scene {
    /// Returns a checkpoint of the scene's current state, for use with [`NodeRef::matrix_at`].
    #[doc(hidden)]
    pub fn checkpoint(&self) -> Checkpoint {
        self.require_move_hooks();
        let history = &self.history;
        Checkpoint {
            epoch: history.current.get_or_init(|| history.epoch.into()).clone(),
            serial: Serial::new(),
        }
    }

    /// Returns each node whose matrix has changed since a checkpoint, with the matrix that it had
    /// then. There are none if the checkpoint is from an unrelated scene.
    #[doc(hidden)]
    pub fn moved_since<'a>(
        &'a self,
        checkpoint: &'a Checkpoint,
    ) -> impl Iterator<Item = (NodeRef<'a>, Matrix4<f64>)> {
        let history = &self.history;
        let moved = history.changed_since(&history.matrices, checkpoint);
        moved.filter_map(|id| {
            let node = self.node(id).ok()?;
            Some((node, node.matrix_at(checkpoint)?))
        })
    }

    /// Records the matrix of a node that is about to be moved, in case a checkpoint needs it.
    #[inline]
    pub(super) fn record_matrix(&mut self, id: NodeId) {
        if self.history.is_recording() {
            self.push_matrix(id);
        }
    }

    /// Records the mask of a node that is about to get a new one, in case a checkpoint needs it.
    pub(super) fn record_mask(&mut self, id: NodeId) {
        let mask = self.expect_node(id).mask();
        let history = &mut self.history;
        if history.is_recording() {
            history.end_epoch();
            let last_change = history.masks.get(id.key);
            if last_change.is_none_or(|&(epoch, _)| epoch < history.epoch) {
                history.masks.insert(id.key, (history.epoch, mask));
            }
        }
    }

    /// Records the settings of a node that is about to be edited, if it is a switch or a sequence.
    pub(super) fn record_selector(&mut self, id: NodeId) {
        let kind = &self.slots[id.key].node.kind;
        if matches!(kind, NodeKind::Switch(_) | NodeKind::Sequence(_)) {
            let history = &mut self.history;
            history.record(|history| &mut history.selectors, id, || kind.clone());
        }
    }

    #[inline(never)]
    fn push_matrix(&mut self, id: NodeId) {
        let kind = &self.slots[id.key].node.kind;
        let matrix = || kind.world_matrix(&Matrix4::identity());
        self.history
            .record(|history| &mut history.matrices, id, matrix);
    }
}

impl History {
    #[inline]
    pub(super) fn is_recording(&self) -> bool {
        self.current.get().is_some() || !self.earlier.is_empty()
    }

    /// Returns whether a checkpoint belongs to an earlier epoch of this history.
    fn has_ended(&self, checkpoint: &Checkpoint) -> bool {
        self.earlier
            .binary_search_by_key(&*checkpoint.epoch, |&(epoch, _)| epoch)
            .is_ok_and(|index| self.earlier[index].1.as_ptr() == Arc::as_ptr(&checkpoint.epoch))
    }

    /// Returns each node that has changed since a checkpoint of this history.
    pub(super) fn changed_since<'a, T>(
        &self,
        changes: &'a Changes<T>,
        checkpoint: &Checkpoint,
    ) -> impl Iterator<Item = NodeId> + use<'a, T> {
        let has_ended = self.has_ended(checkpoint);
        let nodes = has_ended.then(|| changes.nodes_after(checkpoint.epoch()));
        nodes.into_iter().flatten()
    }

    /// Records a property of a node that is about to change. Only the first change in each epoch
    /// needs a record.
    pub(super) fn record<T>(
        &mut self,
        changes: fn(&mut Self) -> &mut Changes<T>,
        id: NodeId,
        value: impl FnOnce() -> T,
    ) {
        self.end_epoch();
        let epoch = self.epoch;
        let held = std::mem::take(&mut self.earlier);
        let is_held = |(_, checkpoint): &(u64, Weak<u64>)| checkpoint.strong_count() > 0;
        if !held.iter().any(is_held) {
            changes(self).forget(id);
            return;
        }
        if !changes(self).last_changed_in(epoch, id) {
            changes(self).push(id, value(), epoch, &held);
        }
        self.earlier = held;
    }

    /// Starts a new epoch if the current epoch has a checkpoint.
    fn end_epoch(&mut self) {
        let Some(ended) = self.current.take() else {
            return;
        };
        self.earlier
            .retain(|(_, checkpoint)| checkpoint.strong_count() > 0);
        self.earlier.push((self.epoch, Arc::downgrade(&ended)));
        self.epoch += 1;

        let (oldest_epoch, _) = self.earlier[0];
        self.matrices.trim(oldest_epoch);
        self.selectors.trim(oldest_epoch);
        self.shapes.trim(oldest_epoch);
    }
}

impl NodeMut<'_> {
    /// Declares that the node, with everything below it, has jumped to its place instead of
    /// travelling there. Call this in the same frame as the change of matrix, before or after it.
    ///
    /// A character controller takes any other change of a matrix as motion, and is pushed by
    /// whatever would have hit it on the way. Nothing is hit on the way of a teleport. A character
    /// that stands on the node is teleported with it.
    ///
    /// The mark also makes a jump of the change in shape of each drawable at or below the node, and
    /// of each skin that has a joint there.
    #[doc(alias = "teleport", alias = "warp")]
    pub fn mark_teleported(&mut self) {
        let history = &mut self.scene.history;
        if history.is_recording() {
            history.end_epoch();
            history.teleports.insert(self.id.key, history.epoch);
        }
    }
}

impl NodeRef<'_> {
    /// Returns the local matrix that this transform or camera node had at a checkpoint, or `None`
    /// if the matrix is unchanged.
    #[doc(hidden)]
    pub fn matrix_at(self, checkpoint: &Checkpoint) -> Option<Matrix4<f64>> {
        let matrices = &self.scene.history.matrices;
        let matrix = *matrices.value_in(checkpoint.epoch(), self.id())?;
        (matrix != self.world_matrix(&Matrix4::identity())).then_some(matrix)
    }

    /// Returns whether this node is a switch or a sequence that has been edited since a checkpoint,
    /// and did not show the child with the given link at that checkpoint.
    #[doc(hidden)]
    pub fn hid_child_at(self, checkpoint: &Checkpoint, link: Serial) -> bool {
        let child = || self.child_links().index_of(link);
        let selectors = &self.scene.history.selectors;
        match selectors.value_in(checkpoint.epoch(), self.id()) {
            Some(NodeKind::Switch(switch)) => child().is_some_and(|child| !switch.is_on(child)),
            Some(NodeKind::Sequence(sequence)) => sequence.current() != child(),
            _ => false,
        }
    }

    /// Returns the mask that this node had at a checkpoint. If the mask has been set in several
    /// epochs since, this is the mask before the last of them.
    #[doc(hidden)]
    pub fn mask_at(self, checkpoint: &Checkpoint) -> NodeMask {
        match self.scene.history.masks.get(self.id().key) {
            Some(&(epoch, mask)) if *checkpoint.epoch < epoch => mask,
            _ => self.mask(),
        }
    }

    /// Returns whether this node has been marked as teleported since a checkpoint.
    #[doc(hidden)]
    pub fn has_teleported(self, checkpoint: &Checkpoint) -> bool {
        let teleport = self.scene.history.teleports.get(self.id().key);
        teleport.is_some_and(|&epoch| *checkpoint.epoch < epoch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::node::Transform;

    fn move_to(scene: &mut Scene, id: NodeId, x: f64) {
        let transform = scene.node_mut(id).unwrap().transform_mut().unwrap();
        *transform = Transform::from_translation([x, 0.0, 0.0]);
    }

    fn old_positions(scene: &Scene, checkpoint: &Checkpoint) -> Vec<(NodeId, f64)> {
        let moved = scene.moved_since(checkpoint);
        moved.map(|(node, old)| (node.id(), old.m14)).collect()
    }

    #[test]
    fn an_old_checkpoint_sees_each_moved_node_once_and_keeps_the_history_short() {
        let mut scene = Scene::new();
        let [early, busy] = [(); 2].map(|()| scene.insert(Transform::default()));
        let first = scene.checkpoint();
        move_to(&mut scene, early, 1.0);
        for x in (1..1000).map(f64::from) {
            let latest = scene.checkpoint();
            move_to(&mut scene, busy, x);
            assert_eq!(old_positions(&scene, &latest), [(busy, x - 1.0)]);
            assert_eq!(old_positions(&scene, &first), [(early, 0.0), (busy, 0.0)]);
            assert!(scene.history.matrices.len() <= 5);
        }
        assert_eq!(old_positions(&scene.clone(), &first).len(), 2);
        assert_eq!(old_positions(&scene, &Scene::new().checkpoint()), []);
    }
}
