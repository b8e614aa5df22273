//! A record of the matrices that transform nodes had before their latest edits.
//!
//! A character controller needs to know what has moved since its last update, and from where. The
//! current scene does not show that, so the character holds a [`Checkpoint`]. For every checkpoint
//! that is still held, the scene keeps the old matrix of each transform that has moved since. It
//! also notes which nodes were teleported or unmasked, because those did not travel to where they
//! are. If no checkpoint has been taken, the scene records nothing.
//!
//! Time is counted in *epochs*. A new epoch starts at the first such edit after a checkpoint is
//! taken.

use std::sync::{Arc, OnceLock, Weak};

use nalgebra::Matrix4;
use slotmap::{DefaultKey, SecondaryMap};
use smallvec::SmallVec;

use super::{Link, NodeMut, NodeRef, Scene};
use crate::id::{NodeId, Serial};
use crate::mask::NodeMask;

/// A point in a scene's history of edits. The scene remembers the matrices of that time for as long
/// as the checkpoint or a clone of it exists.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint {
    epoch: Arc<u64>,
    /// Links that are made after the checkpoint have greater serials than this.
    serial: Serial,
}

impl Checkpoint {
    /// Returns whether a link was made after this checkpoint.
    pub fn predates(&self, link: Link<NodeId>) -> bool {
        self.serial < link.serial
    }
}

/// A scene's checkpoints and past matrices.
#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// The current epoch.
    epoch: u64,
    /// The checkpoint of the current epoch, if one has been taken.
    current: OnceLock<Arc<u64>>,
    /// The earlier checkpoints that were still held when the current epoch began, each with its
    /// epoch, oldest first.
    earlier: Vec<(u64, Weak<u64>)>,
    /// Each node's records, oldest first.
    records: SecondaryMap<DefaultKey, SmallVec<[MatrixRecord; 1]>>,
    /// The nodes that have moved, each with the epoch of the move, oldest first. A node that has
    /// moved in several epochs may be listed for each of them.
    moves: Vec<(u64, NodeId)>,
    /// The epoch in which each node was last teleported.
    teleports: SecondaryMap<DefaultKey, u64>,
    /// The epoch in which each node's mask was last set, and the mask before that epoch.
    masks: SecondaryMap<DefaultKey, (u64, NodeMask)>,
}

/// A matrix that a node had during a range of epochs. The range ends just before `until`, and
/// starts where the node's previous record ends.
#[derive(Clone, Debug)]
struct MatrixRecord {
    matrix: Matrix4<f64>,
    until: u64,
}

impl Scene {
    /// Returns a checkpoint of the scene's current state, for use with [`NodeRef::matrix_at`].
    #[doc(hidden)]
    pub fn checkpoint(&self) -> Checkpoint {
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
        let moves = if history.has_ended(checkpoint) {
            history.moves_after(*checkpoint.epoch)
        } else {
            &[]
        };
        moves
            .iter()
            .filter(|&&(epoch, id)| history.last_move(id) == Some(epoch))
            .filter_map(|&(_, id)| {
                let node = self.node(id).ok()?;
                Some((node, node.matrix_at(checkpoint)?))
            })
    }

    /// Records the matrix of a node that is about to be moved, in case a checkpoint needs it.
    #[inline]
    pub(super) fn record_matrix(&mut self, id: NodeId) {
        if self.history.is_recording() {
            self.push_record(id);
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

    #[inline(never)]
    fn push_record(&mut self, id: NodeId) {
        self.history.end_epoch();
        let epoch = self.history.epoch;

        // Only the node's first move in each epoch needs a record.
        if self.history.last_move(id) == Some(epoch) {
            return;
        }
        self.history.moves.push((epoch, id));

        let matrix = self.expect_node(id).world_matrix(&Matrix4::identity());
        let History {
            earlier, records, ..
        } = &mut self.history;
        let records = records
            .entry(id.key)
            .expect("the node is in the scene")
            .or_default();

        // A record is needed only while a checkpoint lies in its range of epochs. Drop the rest.
        let mut start = 0;
        records.retain(|record| {
            let first = earlier.partition_point(|&(held_epoch, _)| held_epoch < start);
            start = record.until;
            earlier
                .get(first)
                .is_some_and(|&(held_epoch, _)| held_epoch < record.until)
        });
        records.push(MatrixRecord {
            matrix,
            until: epoch,
        });
    }
}

impl History {
    #[inline]
    fn is_recording(&self) -> bool {
        self.current.get().is_some() || !self.earlier.is_empty()
    }

    /// Returns whether a checkpoint belongs to an earlier epoch of this history.
    fn has_ended(&self, checkpoint: &Checkpoint) -> bool {
        self.earlier
            .binary_search_by_key(&*checkpoint.epoch, |&(epoch, _)| epoch)
            .is_ok_and(|index| self.earlier[index].1.as_ptr() == Arc::as_ptr(&checkpoint.epoch))
    }

    /// Returns the epoch in which a node last moved.
    fn last_move(&self, id: NodeId) -> Option<u64> {
        Some(self.records.get(id.key)?.last()?.until)
    }

    fn moves_after(&self, epoch: u64) -> &[(u64, NodeId)] {
        &self.moves[self.moves.partition_point(|&(moved, _)| moved <= epoch)..]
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
        self.trim_moves();
    }

    /// Drops the moves that no checkpoint needs, once they are at least half of the list.
    fn trim_moves(&mut self) {
        let (oldest_epoch, _) = self.earlier[0];
        let unneeded = self.moves.len() - self.moves_after(oldest_epoch).len();
        if 2 * unneeded >= self.moves.len() {
            self.moves.drain(..unneeded);
        }

        // A checkpoint may be held for a long time, but it needs only each node's latest move.
        if self.moves.len() > 2 * self.records.len() {
            let mut moves = std::mem::take(&mut self.moves);
            moves.retain(|&(epoch, id)| self.last_move(id) == Some(epoch));
            self.moves = moves;
        }
    }
}

impl NodeMut<'_> {
    /// Declares that the node, with everything below it, has jumped to its place instead of
    /// travelling there. Call this in the same frame as the change of matrix, before or after it.
    ///
    /// A character controller takes any other change of a matrix as motion, and is pushed by
    /// whatever would have hit it on the way. Nothing is hit on the way of a teleport. A character
    /// that stands on the node is teleported with it.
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
        let records = self.scene.history.records.get(self.id().key)?;
        let record = records
            .iter()
            .find(|record| *checkpoint.epoch < record.until)?;
        (record.matrix != self.world_matrix(&Matrix4::identity())).then_some(record.matrix)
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
            assert!(scene.history.moves.len() <= 5);
        }
        assert_eq!(old_positions(&scene.clone(), &first).len(), 2);
        assert_eq!(old_positions(&scene, &Scene::new().checkpoint()), []);
    }
}
