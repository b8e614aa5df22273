//! [`Changes`], the values that one property of the nodes had in earlier epochs (see `history.rs`).

use std::sync::Weak;

use slotmap::{DefaultKey, SecondaryMap};
use smallvec::SmallVec;

use crate::id::NodeId;

/// The old values of a property, such as the matrix, for the nodes in which it has changed.
#[derive(Clone, Debug)]
pub(super) struct Changes<T> {
    /// Each node's records, oldest first.
    records: SecondaryMap<DefaultKey, SmallVec<[Record<T>; 1]>>,
    /// The nodes that have changed, each with the epoch of the change, oldest first. A node that
    /// has changed in several epochs may be listed for each of them.
    list: Vec<(u64, NodeId)>,
}

/// A value that a node had during a range of epochs. The range ends just before `until`, and starts
/// where the node's previous record ends.
#[derive(Clone, Debug)]
struct Record<T> {
    value: T,
    until: u64,
}

impl<T> Changes<T> {
    /// Returns the value that a node had in an epoch, or `None` if it has not changed since.
    pub(super) fn value_in(&self, epoch: u64, id: NodeId) -> Option<&T> {
        let mut records = self.records.get(id.key)?.iter();
        Some(&records.find(|record| epoch < record.until)?.value)
    }

    /// Returns all of a node's old values for editing.
    pub(super) fn values_mut(&mut self, id: NodeId) -> impl Iterator<Item = &mut T> {
        let records = self.records.get_mut(id.key).into_iter().flatten();
        records.map(|record| &mut record.value)
    }

    /// Returns each node that has changed after an epoch, once.
    pub(super) fn nodes_after(&self, epoch: u64) -> impl Iterator<Item = NodeId> {
        let changes = self.list[self.count_until(epoch)..].iter();
        changes.filter_map(|&(epoch, id)| self.last_changed_in(epoch, id).then_some(id))
    }

    /// Returns whether a node's latest change was in the given epoch.
    pub(super) fn last_changed_in(&self, epoch: u64, id: NodeId) -> bool {
        let last = self.records.get(id.key).and_then(|records| records.last());
        last.is_some_and(|record| record.until == epoch)
    }

    /// Adds the value that a node had before its first change in `epoch`. `held` has the epochs of
    /// the checkpoints, in ascending order.
    pub(super) fn push(&mut self, id: NodeId, value: T, epoch: u64, held: &[(u64, Weak<u64>)]) {
        self.list.push((epoch, id));
        let records = self.records.entry(id.key);
        let records = records.expect("the node is in the scene").or_default();

        // A record is needed only while a checkpoint lies in its range of epochs. Drop the rest.
        let mut start = 0;
        records.retain(|record| {
            let first = held.partition_point(|&(held_epoch, _)| held_epoch < start);
            start = record.until;
            held.get(first)
                .is_some_and(|&(held_epoch, _)| held_epoch < record.until)
        });
        records.push(Record {
            value,
            until: epoch,
        });
    }

    /// Drops a node's old values.
    pub(super) fn forget(&mut self, id: NodeId) {
        self.records.remove(id.key);
    }

    /// Drops the changes that no checkpoint needs, once they are at least half of the list.
    pub(super) fn trim(&mut self, oldest_epoch: u64) {
        let unneeded = self.count_until(oldest_epoch);
        if 2 * unneeded >= self.list.len() {
            self.list.drain(..unneeded);
        }

        // A checkpoint may be held for a long time, but it needs only each node's latest change.
        if self.list.len() > 2 * self.records.len() {
            let mut list = std::mem::take(&mut self.list);
            list.retain(|&(epoch, id)| self.last_changed_in(epoch, id));
            self.list = list;
        }
    }

    #[cfg(test)]
    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    fn count_until(&self, epoch: u64) -> usize {
        self.list.partition_point(|&(changed, _)| changed <= epoch)
    }
}

impl<T> Default for Changes<T> {
    fn default() -> Self {
        Self {
            records: SecondaryMap::new(),
            list: Vec::new(),
        }
    }
}
