//! Adds and removes TLAS entries after edits to the scene graph.
//!
//! An *entry* stands for one path from the root to a node, which is the entry's *head*. A *branch*
//! entry has a child entry for each child of its head. Any other entry is a *leaf*. A leaf covers
//! either a *chain* of single children, or a whole subgraph that is left *unflattened*. The [parent
//! module](super) has the details.
//!
//! A *link* is an edge from a parent to a child, and is identified by a unique serial number.

use std::collections::{BTreeSet, HashSet};
use std::convert::Infallible;
use std::mem;

use osgish_core::internal::{Edit, Journal, Link, Serial};
use osgish_core::{NodeId, NodeMask, Scene};
use smallvec::SmallVec;

use super::{AssemblyId, EntryId, Subgraph, Tlas, chain};

/// The work that an incremental update may do, for each entry in the TLAS and for each edit. One
/// unit of work is a visit to an entry or a node.
const WORK_BUDGET_PER_ITEM: usize = 16;

/// The number of edits whose data is prefetched at once. It all fits in the L2 cache.
const EDITS_PER_PREFETCH: usize = 128;

/// The error when an incremental update needs too much work or too many entries. The TLAS is then
/// inconsistent, and must be rebuilt.
#[derive(Debug)]
pub(super) struct OverBudget;

/// The state of one incremental update.
struct Patch {
    /// The entries to flatten or refit. Each entry's dirty flag keeps it from being listed twice.
    dirty: Vec<EntryId>,
    /// The number of entries and parent nodes that the update may still visit. Beyond that, a
    /// rebuild is faster. Without this limit, many edits of a widely shared node would take
    /// quadratic time.
    work_budget: usize,
}

impl Patch {
    /// Marks an entry as dirty, and lists it if it was clean.
    #[inline(always)]
    fn mark(&mut self, tlas: &mut Tlas, id: EntryId) {
        if tlas[id].mark_dirty() {
            self.dirty.push(id);
        }
    }

    #[inline]
    fn spend(&mut self, steps: usize) -> Result<(), OverBudget> {
        self.work_budget = self.work_budget.checked_sub(steps).ok_or(OverBudget)?;
        Ok(())
    }
}

impl Tlas {
    /// Brings the TLAS up to date with a journal of edits. Rebuilds the TLAS if an incremental
    /// update exceeds its budget.
    pub(super) fn apply_edits(&mut self, scene: &Scene, journal: &Journal, entry_budget: usize) {
        if self.try_apply_edits(scene, journal, entry_budget).is_err() {
            *self = Self::build(scene, entry_budget);
        }
        self.subgraph_cache
            .apply_edits(scene, journal, entry_budget);
    }

    /// Updates the TLAS incrementally.
    pub(super) fn try_apply_edits(
        &mut self,
        scene: &Scene,
        Journal { moved, edits }: &Journal,
        entry_budget: usize,
    ) -> Result<(), OverBudget> {
        let edit_count = moved.len() + edits.len();
        let mut patch = Patch {
            dirty: Vec::with_capacity(edits.len()),
            work_budget: WORK_BUDGET_PER_ITEM * (self.entries.len() + edit_count),
        };

        if !self.unflattened.is_empty() || !edits.is_empty() {
            self.update_entries(scene, edits, entry_budget, &mut patch)?;
        }
        for head in self.refit_moved_instances(scene, moved) {
            self.try_for_each_with_head(head, |tlas, id| {
                patch.mark(tlas, id);
                patch.spend(1)
            })?;
        }
        self.refit(scene, patch.dirty);
        Ok(())
    }

    /// Applies the edits other than moves, and marks the affected entries dirty.
    ///
    /// Only the scene's final state is available, so the edits cannot be replayed in order. They
    /// are applied in phases instead: removals, then additions, then masks.
    fn update_entries(
        &mut self,
        scene: &Scene,
        edits: &[Edit],
        entry_budget: usize,
        patch: &mut Patch,
    ) -> Result<(), OverBudget> {
        let relinks = relinks_for_path_keys(scene, edits);
        let edits = match relinks[..] {
            [] => edits,
            _ => &[edits, &relinks].concat(),
        };

        // 1. Remove the entries below removed links. Afterwards, no entry has a head that has been
        //    removed from the scene.
        for chunk in edits.chunks(EDITS_PER_PREFETCH) {
            let removed = chunk.iter().filter_map(|edit| match *edit {
                Edit::Unlinked { parent, child } => Some((parent, child)),
                _ => None,
            });
            for (_, child) in removed.clone() {
                if let Some(id) = self.first_with_head.get(child.to.key()) {
                    self.prefetch_entry(id);
                }
            }
            for (parent, child) in removed {
                self.unlink(parent, child.serial, patch)?;
            }
        }

        // 2. Add entries for new links. If a leaf entry's subgraph may have changed, queue that
        //    entry to be flattened again. An edit inside an unflattened subgraph matches no entry,
        //    so every unflattened entry is assumed to have changed.
        for id in mem::take(&mut self.unflattened) {
            patch.mark(self, id);
        }
        for edit in edits {
            match *edit {
                Edit::Changed(node) | Edit::Unlinked { parent: node, .. } => {
                    self.mark_leaves_covering(scene, node, patch)?;
                }
                Edit::Linked { parent, child } => {
                    self.mark_leaves_covering(scene, parent, patch)?;
                    self.link(scene, parent, child, patch);
                    if self.entry_count() > entry_budget {
                        return Err(OverBudget);
                    }
                }
            }
        }
        self.flatten(scene, &mut patch.dirty, entry_budget);
        if !self.unflattened.is_empty() && self.assemblies.nested_count() > 0 {
            // An assembly cannot hold an unflattened subgraph.
            return Err(OverBudget);
        }

        // 3. Apply the new masks of branch entries. Phase 2 has applied those of leaf entries.
        let mut masked = Vec::new();
        for edit in edits {
            if let Edit::Changed(node) = *edit
                && scene
                    .node(node)
                    .is_ok_and(|node| node.mask() != NodeMask::ALL)
            {
                self.try_for_each_with_head(node.key(), |tlas, id| {
                    masked.extend(tlas[id].branch.is_some().then_some(id));
                    Ok(())
                })?;
            }
        }
        self.add_conditions(masked);
        Ok(())
    }

    /// Marks as dirty each leaf entry whose chain may include `node`.
    fn mark_leaves_covering(
        &mut self,
        scene: &Scene,
        node: NodeId,
        patch: &mut Patch,
    ) -> Result<(), OverBudget> {
        let Ok(node) = scene.node(node) else {
            return Ok(());
        };
        chain::try_for_each_head(node, &mut |head| {
            patch.spend(head.parents().len())?;
            self.try_for_each_with_head(head.id().key(), |tlas, id| {
                if tlas[id].branch.is_none() {
                    patch.mark(tlas, id);
                }
                patch.spend(1)
            })
        })
    }

    /// Removes every entry whose path includes the link with the given parent and serial number.
    fn unlink(
        &mut self,
        parent: NodeId,
        serial: Serial,
        patch: &mut Patch,
    ) -> Result<(), OverBudget> {
        // Detach the child entry from each of the parent's entries.
        let mut to_remove: SmallVec<[EntryId; 8]> = SmallVec::new();
        self.try_for_each_with_head(parent.key(), |tlas, id| {
            let parent_entry = &mut tlas.entries[id.index()];
            if let Some(branch) = &mut parent_entry.branch
                && let Some(child) = branch.children.remove(serial)
            {
                to_remove.push(child);
                // An empty branch becomes a leaf entry, which phase 2 of `update_entries` flattens
                // again. This matters for an `External` node (a reference to a file), which counts
                // as unloaded once it has no children.
                if branch.children.is_empty() {
                    if let Some(owned) = branch.owned {
                        tlas.assemblies.retire(owned);
                    }
                    parent_entry.branch = None;
                }
            }
            patch.spend(1)
        })?;

        // Free the detached entries and their descendants.
        while let Some(id) = to_remove.pop() {
            let entry = &mut self[id];
            entry.mark_dirty();
            if let Some(branch) = entry.branch.take() {
                to_remove.extend(branch.children.iter().map(|link| link.to));
                if let Some(owned) = branch.owned {
                    self.assemblies.retire(owned);
                }
            }
            self.remove_item(id);
            self.move_to_assembly(id, AssemblyId::WORLD);
            self.unlist_by_head(id);
            self.unbounded.remove(&id);
            self.free_list.push(id);
        }
        Ok(())
    }

    /// Handles a new link below `parent`: each branch entry whose head is `parent` gains a dirty
    /// child entry. Does nothing if a later edit has removed the link, or if the link leads away
    /// from this TLAS's subgraph.
    fn link(&mut self, scene: &Scene, parent: NodeId, link: Link<NodeId>, patch: &mut Patch) {
        let child = scene.node(link.to).ok();
        let link_to_parent = child.and_then(|child| child.parent_links().get(link.serial));
        let is_ancestor = |subgraph: &Subgraph| subgraph.links_from(parent).is_some();
        if link_to_parent.is_none_or(|link| link.to != parent)
            || self.subgraph().is_some_and(is_ancestor)
        {
            return;
        }

        let Ok(()) = self.try_for_each_with_head::<Infallible>(parent.key(), |tlas, id| {
            // A link can be removed and made again, so the journal may list it more than once.
            let branch = tlas[id].branch.as_ref();
            if branch.is_some_and(|branch| branch.children.get(link.serial).is_none()) {
                patch.dirty.push(tlas.add_child(id, link));
            }
            Ok(())
        });
    }
}

/// Returns further edits that remove and restore each link whose entries need new path keys.
///
/// A `PathKey` omits a link if it is the child's oldest parent link. `replace` can give the child
/// an even older link, and the keys that omitted the former oldest link are then wrong.
fn relinks_for_path_keys(scene: &Scene, edits: &[Edit]) -> Vec<Edit> {
    let new_links = edits.iter().filter_map(|edit| match *edit {
        Edit::Linked { child, .. } => Some(child),
        _ => None,
    });
    let has_become_oldest = |link: &Link<NodeId>| {
        scene.node(link.to).is_ok_and(|child| {
            let links = child.parent_links();
            links.len() > 1
                && links
                    .iter()
                    .next()
                    .is_some_and(|oldest| oldest.serial == link.serial)
        })
    };
    let children: BTreeSet<NodeId> = new_links
        .clone()
        .filter(has_become_oldest)
        .map(|link| link.to)
        .collect();
    if children.is_empty() {
        return Vec::new();
    }

    let new_links: HashSet<_> = new_links.map(|link| (link.to, link.serial)).collect();
    let mut relinks = Vec::new();
    for node in children.into_iter().filter_map(|id| scene.node(id).ok()) {
        let mut links = node.parent_links().iter();
        if let Some(link) = links.find(|link| !new_links.contains(&(node.id(), link.serial))) {
            let parent = link.to;
            let child = Link {
                to: node.id(),
                serial: link.serial,
            };
            relinks.push(Edit::Unlinked { parent, child });
            relinks.push(Edit::Linked { parent, child });
        }
    }
    relinks
}
