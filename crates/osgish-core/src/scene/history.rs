//! The matrices that transforms had before their latest edits.
//!
//! A body on a moving platform must tell a wall that has come along from one that has stayed behind,
//! and the scene as it is now does not show that. So the body holds a checkpoint, and the scene keeps
//! each moved transform's matrix for every checkpoint that is still held. With none, it keeps nothing.

use std::sync::{Arc, OnceLock, Weak};

use nalgebra::Matrix4;
use slotmap::{DefaultKey, SecondaryMap};
use smallvec::SmallVec;

use super::{NodeRef, Scene};
use crate::id::NodeId;

/// A moment in a scene's history of edits, which the scene remembers while any clone of it lives.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint(Arc<u64>);

#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// The number of the present moment. The first move after a checkpoint advances it.
    now: u64,
    /// The checkpoint of the present moment, once one has been taken.
    current: OnceLock<Checkpoint>,
    /// The earlier checkpoints that were still held when the present moment began, oldest first.
    earlier: Vec<(u64, Weak<u64>)>,
    /// Each node's records, oldest first.
    records: SecondaryMap<DefaultKey, SmallVec<[Record; 1]>>,
}

/// The matrix that a node had from the end of its previous record up to, but not including, `until`.
#[derive(Clone, Debug)]
struct Record {
    matrix: Matrix4<f64>,
    until: u64,
}

impl Scene {
    /// Returns the present moment, for [`NodeRef::matrix_at`].
    #[doc(hidden)]
    pub fn checkpoint(&self) -> Checkpoint {
        let history = &self.history;
        history
            .current
            .get_or_init(|| Checkpoint(history.now.into()))
            .clone()
    }

    /// Records the matrix of a node that is about to be moved.
    #[inline]
    pub(super) fn record_matrix(&mut self, id: NodeId) {
        if self.history.current.get().is_some() || !self.history.earlier.is_empty() {
            self.push_record(id);
        }
    }

    #[inline(never)]
    fn push_record(&mut self, id: NodeId) {
        self.history.end_moment();
        let now = self.history.now;
        let records = self.history.records.get(id.key);
        if records
            .and_then(|records| records.last())
            .is_some_and(|last| last.until == now)
        {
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

        // Drop the records that no checkpoint falls in.
        let mut since = 0;
        records.retain(|record| {
            let first = earlier.partition_point(|&(moment, _)| moment < since);
            since = record.until;
            earlier
                .get(first)
                .is_some_and(|&(moment, _)| moment < record.until)
        });
        records.push(Record { matrix, until: now });
    }
}

impl History {
    /// Starts a new moment if the present one has a checkpoint.
    fn end_moment(&mut self) {
        let Some(Checkpoint(ended)) = self.current.take() else {
            return;
        };
        self.earlier
            .retain(|(_, checkpoint)| checkpoint.strong_count() > 0);
        self.earlier.push((self.now, Arc::downgrade(&ended)));
        self.now += 1;
    }
}

impl NodeRef<'_> {
    /// Returns the matrix that this transform or camera had at a checkpoint, or `None` if it has
    /// the same one now.
    #[doc(hidden)]
    pub fn matrix_at(self, checkpoint: &Checkpoint) -> Option<Matrix4<f64>> {
        let records = self.scene.history.records.get(self.id().key)?;
        let record = records.iter().find(|record| *checkpoint.0 < record.until)?;
        (record.matrix != self.world_matrix(&Matrix4::identity())).then_some(record.matrix)
    }
}
