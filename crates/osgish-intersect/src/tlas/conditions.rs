//! Maintains each TLAS entry's pointer to the nearest *condition* on its path. A condition is a
//! mask, switch, LOD or the like that can exclude the path from a query.
//!
//! An *entry* stands for one path from the root to a node, the entry's *head*. A *branch* entry has
//! child entries. The [parent module](super) has the details.

use std::cmp::Reverse;

use super::{EntryId, Tlas};

impl Tlas {
    /// Sets the pointer of an entry that has just been flattened. `has_mask` says whether a node
    /// that the entry covers has a mask.
    #[inline]
    pub(super) fn init_condition(&mut self, id: EntryId, has_mask: bool) {
        let entry = &self[id];
        let has_condition = has_mask || self.parent_policy(entry).selects_children;
        self[id].nearest_condition = if has_condition {
            Some(id)
        } else {
            entry
                .parent
                .and_then(|link| self[link.to].nearest_condition)
        };
    }

    /// Makes conditions of branch entries whose heads have been given masks.
    ///
    /// A branch entry then stays a condition, even if its mask is restored. Queries read the mask
    /// from the scene, so only the first change has to visit the entries below.
    pub(super) fn add_conditions(&mut self, mut branches: Vec<EntryId>) {
        // With the deepest branches first, no entry is visited twice.
        branches.sort_by_key(|&id| Reverse(self[id].path_key.depth()));
        let mut stack = Vec::new();
        for condition in branches {
            stack.push(condition);
            while let Some(id) = stack.pop() {
                let entry = &mut self[id];
                if entry.nearest_condition != Some(id) {
                    entry.nearest_condition = Some(condition);
                    if let Some(branch) = &entry.branch {
                        stack.extend(branch.children.iter().map(|link| link.to));
                    }
                }
            }
        }
    }
}
