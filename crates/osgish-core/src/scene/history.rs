//! A record of the matrices that transform nodes had before their latest edits.
//!
//! A character on a moving platform needs to know which walls moved with the platform, and the
//! current scene does not show that. The character therefore holds a [`Checkpoint`]. For every
//! checkpoint that is still held, the scene keeps the old matrix of each transform that has moved
//! since. If no checkpoint has been taken, the scene records nothing.
//!
//! Time is counted in *epochs*. A new epoch starts the first time that a transform moves after a
//! checkpoint is taken.

use std::sync::{Arc, OnceLock, Weak};

use nalgebra::Matrix4;
use slotmap::{DefaultKey, SecondaryMap};
use smallvec::SmallVec;

use super::{NodeRef, Scene};
use crate::id::NodeId;

/// A point in a scene's history of edits. The scene remembers the matrices of that time for as long
/// as the checkpoint or a clone of it exists.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint(Arc<u64>);

/// A scene's checkpoints and past matrices.
#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// The current epoch.
    epoch: u64,
    /// The checkpoint of the current epoch, if one has been taken.
    current: OnceLock<Checkpoint>,
    /// The earlier checkpoints that were still held when the current epoch began, each with its
    /// epoch, oldest first.
    earlier: Vec<(u64, Weak<u64>)>,
    /// Each node's records, oldest first.
    records: SecondaryMap<DefaultKey, SmallVec<[MatrixRecord; 1]>>,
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
        history
            .current
            .get_or_init(|| Checkpoint(history.epoch.into()))
            .clone()
    }

    /// Records the matrix of a node that is about to be moved, in case a checkpoint needs it.
    #[inline]
    pub(super) fn record_matrix(&mut self, id: NodeId) {
        if self.history.current.get().is_some() || !self.history.earlier.is_empty() {
            self.push_record(id);
        }
    }

    #[inline(never)]
    fn push_record(&mut self, id: NodeId) {
        self.history.end_epoch();
        let epoch = self.history.epoch;

        // Only the node's first move in each epoch needs a record.
        let last_record = self
            .history
            .records
            .get(id.key)
            .and_then(|records| records.last());
        if last_record.is_some_and(|record| record.until == epoch) {
            return;
        }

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
    /// Starts a new epoch if the current epoch has a checkpoint.
    fn end_epoch(&mut self) {
        let Some(Checkpoint(ended)) = self.current.take() else {
            return;
        };
        self.earlier
            .retain(|(_, checkpoint)| checkpoint.strong_count() > 0);
        self.earlier.push((self.epoch, Arc::downgrade(&ended)));
        self.epoch += 1;
    }
}

impl NodeRef<'_> {
    /// Returns the local matrix that this transform or camera node had at a checkpoint, or `None`
    /// if the matrix is unchanged.
    #[doc(hidden)]
    pub fn matrix_at(self, checkpoint: &Checkpoint) -> Option<Matrix4<f64>> {
        let records = self.scene.history.records.get(self.id().key)?;
        let record = records.iter().find(|record| *checkpoint.0 < record.until)?;
        (record.matrix != self.world_matrix(&Matrix4::identity())).then_some(record.matrix)
    }
}
