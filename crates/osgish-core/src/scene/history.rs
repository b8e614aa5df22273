//! The matrices that transforms had before their latest edits.
//!
//! A body on a moving platform must tell a wall that has come along from one that has stayed behind,
//! and the scene as it is now does not show that. Nothing is recorded until a checkpoint is taken.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use nalgebra::Matrix4;
use slotmap::{DefaultKey, SecondaryMap};

use super::{NodeId, NodeRef, Scene};

/// A moment in a scene's history of edits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Checkpoint(u64);

/// A node's own matrix at a [`Checkpoint`].
#[derive(Clone, Copy, Debug)]
pub enum PastMatrix {
    /// It is the same as now.
    Unchanged,
    /// It has changed, from this.
    Known(Matrix4<f64>),
    /// It has changed, and an edit after a later checkpoint has overwritten the record.
    Lost,
}

#[derive(Debug, Default)]
pub(super) struct History {
    /// The first move after a checkpoint advances this.
    now: Checkpoint,
    is_checkpoint_taken: AtomicBool,
    records: SecondaryMap<DefaultKey, Record>,
}

/// A matrix that a node had at every checkpoint from `since` up to, but not including, `until`.
#[derive(Clone, Debug)]
struct Record {
    matrix: Matrix4<f64>,
    since: Checkpoint,
    until: Checkpoint,
}

impl Scene {
    /// Returns the present moment, for [`NodeRef::matrix_at`].
    #[doc(hidden)]
    pub fn checkpoint(&self) -> Checkpoint {
        // Reading first keeps threads that share the scene from contending for the cache line.
        if !self.history.is_checkpoint_taken.load(Relaxed) {
            self.history.is_checkpoint_taken.store(true, Relaxed);
        }
        self.history.now
    }

    /// Records the matrix of a node that is about to be moved.
    #[inline]
    pub(super) fn record_matrix(&mut self, id: NodeId) {
        let history = &mut self.history;
        if *history.is_checkpoint_taken.get_mut() || history.now != Checkpoint::default() {
            self.push_record(id);
        }
    }

    #[inline(never)]
    fn push_record(&mut self, id: NodeId) {
        if std::mem::take(self.history.is_checkpoint_taken.get_mut()) {
            self.history.now.0 += 1;
        }
        let until = self.history.now;
        let previous = self.history.records.get(id.key);
        if previous.is_some_and(|record| record.until == until) {
            return;
        }
        let matrix = self.linked(id).world_matrix(&Matrix4::identity());
        let since = match previous {
            None => Checkpoint::default(),
            // The previous edit changed nothing.
            Some(record) if record.matrix == matrix => record.since,
            Some(record) => record.until,
        };
        self.history.records.insert(
            id.key,
            Record {
                matrix,
                since,
                until,
            },
        );
    }
}

impl NodeRef<'_> {
    /// Returns the matrix that this transform or camera had at a checkpoint.
    #[doc(hidden)]
    pub fn matrix_at(self, checkpoint: Checkpoint) -> PastMatrix {
        let record = self.scene.history.records.get(self.id().key);
        match record.filter(|record| checkpoint < record.until) {
            None => PastMatrix::Unchanged,
            Some(record) if checkpoint < record.since => PastMatrix::Lost,
            Some(record) if record.matrix == self.world_matrix(&Matrix4::identity()) => {
                PastMatrix::Unchanged
            }
            Some(record) => PastMatrix::Known(record.matrix),
        }
    }
}

impl Clone for History {
    fn clone(&self) -> Self {
        Self {
            now: self.now,
            is_checkpoint_taken: self.is_checkpoint_taken.load(Relaxed).into(),
            records: self.records.clone(),
        }
    }
}
