//! Finds the TLAS entries of a node.
//!
//! An *entry* stands for one path from the root to a node, the entry's *head*. The entries with the
//! same head form a doubly linked list. The table of the lists then takes only eight bytes for each
//! node, and so tends to stay in the cache.

use std::hash::BuildHasherDefault;

use rustc_hash::FxHasher;
use slotmap::{DefaultKey, SecondaryMap, SparseSecondaryMap};

use super::{EntryId, Tlas};

/// A table of the first entry in each head's list.
#[derive(Debug)]
pub(super) enum HeadTable {
    /// An array with a slot for each of the scene's nodes.
    Dense(SecondaryMap<DefaultKey, EntryId>),
    /// A hash table, for a subgraph, whose cost must not depend on the size of the scene.
    Sparse(SparseSecondaryMap<DefaultKey, EntryId, BuildHasherDefault<FxHasher>>),
}

impl HeadTable {
    #[inline(always)]
    pub(super) fn get(&self, head: DefaultKey) -> Option<EntryId> {
        match self {
            Self::Dense(table) => table.get(head).copied(),
            Self::Sparse(table) => table.get(head).copied(),
        }
    }

    #[inline(always)]
    fn insert(&mut self, head: DefaultKey, id: EntryId) -> Option<EntryId> {
        match self {
            Self::Dense(table) => table.insert(head, id),
            Self::Sparse(table) => table.insert(head, id),
        }
    }

    #[inline(always)]
    fn remove(&mut self, head: DefaultKey) -> Option<EntryId> {
        match self {
            Self::Dense(table) => table.remove(head),
            Self::Sparse(table) => table.remove(head),
        }
    }
}

impl Tlas {
    /// Calls `visit` on each entry with the given head, and stops at the first error. `visit` must
    /// not add or remove such an entry.
    #[inline(always)]
    pub(super) fn try_for_each_with_head<E>(
        &mut self,
        head: DefaultKey,
        mut visit: impl FnMut(&mut Self, EntryId) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut next = self.first_with_head.get(head);
        while let Some(id) = next {
            visit(self, id)?;
            next = self[id].next_with_head;
        }
        Ok(())
    }

    /// Puts a new entry at the front of its head's list.
    #[inline]
    pub(super) fn list_by_head(&mut self, id: EntryId) {
        let next = self.first_with_head.insert(self[id].head.key(), id);
        self[id].next_with_head = next;
        if let Some(next) = next {
            self[next].previous_with_head = Some(id);
        }
    }

    /// Takes an entry out of its head's list.
    #[inline]
    pub(super) fn unlist_by_head(&mut self, id: EntryId) {
        let key = self[id].head.key();
        let previous = self[id].previous_with_head;
        let next = self[id].next_with_head;
        match (previous, next) {
            (Some(previous), _) => self[previous].next_with_head = next,
            (None, Some(next)) => _ = self.first_with_head.insert(key, next),
            (None, None) => _ = self.first_with_head.remove(key),
        }
        if let Some(next) = next {
            self[next].previous_with_head = previous;
        }
    }
}
