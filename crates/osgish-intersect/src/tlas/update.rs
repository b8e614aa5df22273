//! Which paths the index has: at first, and after edits.

use std::collections::BTreeSet;
use std::mem;
use std::sync::OnceLock;

use osgish_core::internal::{Edit, Link, PathKey, Serial};
use osgish_core::{NodeId, NodeKind, NodeRef, Scene};
use smallvec::SmallVec;

use super::{Branch, ChildPolicy, EntryId, Tlas, TlasEntry, chain};
use crate::bvh::DynamicBvh;

/// Thirty doublings make a thousand million paths, so only this many are flattened:
/// a million, and a few more for each node so that a scene with little sharing always fits.
pub(super) fn entry_budget(scene: &Scene) -> usize {
    (1 << 20) + 8 * scene.node_count()
}

/// The work of bringing the index up to date.
struct Patch {
    /// The paths to be unfolded or placed. Each is marked stale, so that it is here once.
    dirty: Vec<EntryId>,
    /// How many more paths and parents may be looked at before a new index would be quicker.
    /// Many edits of a much shared node would otherwise take quadratic time.
    work_budget: usize,
}

impl Patch {
    #[inline]
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.work_budget = self.work_budget.checked_sub(steps)?;
        Some(())
    }
}

impl Tlas {
    pub(super) fn build(scene: &Scene, budget: usize) -> Self {
        let mut tlas = Self {
            entries: Vec::new(),
            free_list: Vec::new(),
            entries_by_head: slotmap::SecondaryMap::new(),
            bvh: DynamicBvh::build(&[]),
            unflattened: Vec::new(),
            unbounded: BTreeSet::new(),
        };
        let mut dirty = vec![tlas.add_entry(scene.root(), None)];
        tlas.flatten(scene, &mut dirty, budget);
        tlas.update_world_bounds(scene, &mut dirty);
        tlas
    }

    pub(super) fn apply_edits(&mut self, scene: &Scene, edits: &[Edit], budget: usize) {
        if self.try_apply_edits(scene, edits, budget).is_none() {
            *self = Self::build(scene, budget);
        }
    }

    /// The scene is as the last edit left it, so the edits are taken by kind and not in their order.
    pub(super) fn try_apply_edits(
        &mut self,
        scene: &Scene,
        edits: &[Edit],
        budget: usize,
    ) -> Option<()> {
        let mut patch = Patch {
            dirty: Vec::with_capacity(edits.len()),
            work_budget: 16 * (self.entries.len() + edits.len()),
        };
        // 1. Drop what is gone. Every path that is left can then be followed in the scene.
        for edit in edits {
            if let Edit::Unlinked { parent, child } = *edit {
                self.unlink(parent, child.serial, &mut patch)?;
            }
        }
        // 2. Find the paths that may now end elsewhere. An edit in a subgraph has none of its own.
        let unflattened = mem::take(&mut self.unflattened).into_iter();
        patch
            .dirty
            .extend(unflattened.filter(|&id| self[id].mark_dirty()));
        for edit in edits {
            match *edit {
                Edit::Moved(_) => {}
                Edit::Changed(node) | Edit::Unlinked { parent: node, .. } => {
                    self.mark_ends(scene, node, &mut patch)?
                }
                Edit::Linked { parent, child } => {
                    self.mark_ends(scene, parent, &mut patch)?;
                    self.link(scene, parent, child, &mut patch.dirty);
                    (self.len() <= budget).then_some(())?;
                }
            }
        }
        self.flatten(scene, &mut patch.dirty, budget);
        // 3. Place those, and all that has moved.
        for edit in edits {
            if let Edit::Moved(node) | Edit::Changed(node) = *edit {
                self.mark(node, &mut patch, |_| true)?;
            }
        }
        self.update_world_bounds(scene, &mut patch.dirty);
        Some(())
    }

    fn len(&self) -> usize {
        self.entries.len() - self.free_list.len()
    }

    /// Makes stale the paths whose strand may run through a node.
    fn mark_ends(&mut self, scene: &Scene, node: NodeId, patch: &mut Patch) -> Option<()> {
        let Ok(node) = scene.node(node) else {
            return Some(());
        };
        chain::try_for_each_head(node, &mut |head| {
            patch.spend(head.parents().len())?;
            self.mark(head.id(), patch, |entry| entry.branch.is_none())
        })
    }

    #[inline(always)]
    fn mark(
        &mut self,
        head: NodeId,
        patch: &mut Patch,
        is_affected: impl Fn(&TlasEntry) -> bool,
    ) -> Option<()> {
        let ids = self
            .entries_by_head
            .get(head.key())
            .map_or(&[][..], |ids| ids);
        for &id in ids {
            // For when it is placed. Asked for here, the cache misses of many edits overlap.
            self.bvh.prefetch(id.index());
            let entry = &mut self.entries[id.index()];
            if is_affected(entry) && entry.mark_dirty() {
                patch.dirty.push(id);
            }
        }
        patch.spend(ids.len())
    }

    fn unlink(&mut self, parent: NodeId, serial: Serial, patch: &mut Patch) -> Option<()> {
        let mut doomed: SmallVec<[EntryId; 8]> = SmallVec::new();
        for id in self.entries_by_head.get(parent.key()).into_iter().flatten() {
            patch.spend(1)?;
            let branch = &mut self.entries[id.index()].branch;
            if let Some(child) = branch
                .as_mut()
                .and_then(|branch| branch.children.remove(serial))
            {
                doomed.push(child);
                // It is unfolded anew, since an external without children is the end of a path.
                branch.take_if(|branch| branch.children.is_empty());
            }
        }
        while let Some(id) = doomed.pop() {
            let entry = &mut self[id];
            let (head, index_in_head_list) = (entry.head, entry.index_in_head_list);
            entry.mark_dirty();
            entry.geometry = None;
            match entry.branch.take() {
                Some(branch) => doomed.extend(branch.children.iter().map(|link| link.to)),
                None => self.bvh.remove(id.index()),
            }
            let others = &mut self.entries_by_head[head.key()];
            others.swap_remove(index_in_head_list as usize);
            if let Some(&moved) = others.get(index_in_head_list as usize) {
                self[moved].index_in_head_list = index_in_head_list;
            }
            self.unbounded.remove(&id);
            self.free_list.push(id);
        }
        Some(())
    }

    /// Lengthens each branch at the parent by a link, if that still stands.
    fn link(
        &mut self,
        scene: &Scene,
        parent: NodeId,
        link: Link<NodeId>,
        added: &mut Vec<EntryId>,
    ) {
        let child = scene.node(link.to);
        if !child.is_ok_and(|child| child.parent_links().get(link.serial).is_some()) {
            return;
        }
        for index_in_head_list in 0..self
            .entries_by_head
            .get(parent.key())
            .map_or(0, SmallVec::len)
        {
            let id = self.entries_by_head[parent.key()][index_in_head_list];
            if self[id].branch.is_some() {
                added.push(self.add_child(id, link));
            }
        }
    }

    /// Finds where each of these paths ends, and adds to them all that lies below, breadth first.
    fn flatten(&mut self, scene: &Scene, entries: &mut Vec<EntryId>, budget: usize) {
        let mut next = 0;
        while let Some(&id) = entries.get(next) {
            next += 1;
            let head = self[id].head(scene);
            let mut key = self[id]
                .parent
                .map_or(PathKey::new(head.id()), |Link { to, serial }| {
                    let mut key = self[to].path_key.clone();
                    key.push(
                        scene,
                        Link {
                            to: head.id(),
                            serial,
                        },
                    );
                    key
                });
            if is_unbounded(head) {
                self.unbounded.insert(id);
            } else {
                self.unbounded.remove(&id);
            }
            if head.is_unloaded() {
                // The path ends here, with the bound of what is missing for its box.
            } else if chain::nodes(head).any(|node| node.geometry().is_some()) {
                chain::links(head).for_each(|(link, _)| key.push(scene, link));
            } else if self.has_room_for_children(head, budget) {
                self.bvh.remove(id.index());
                self[id].branch = Some(Box::new(Branch {
                    child_policy: ChildPolicy::from_node(head),
                    children: Default::default(),
                    matrix: Default::default(),
                }));
                entries.extend(
                    head.child_links()
                        .iter()
                        .map(|link| self.add_child(id, link)),
                );
            } else {
                self.unflattened.push(id);
            }
            self[id].path_key = key;
            self.refresh_entry(scene, id);
        }
    }

    /// Only the index can find a camera's layer, so the ways to those get as much room again.
    fn has_room_for_children(&self, node: NodeRef<'_>, budget: usize) -> bool {
        let len = self.len() + node.children().len();
        len <= budget || (len <= 2 * budget && node.holds_unbounded())
    }

    fn add_child(&mut self, parent: EntryId, Link { to, serial }: Link<NodeId>) -> EntryId {
        let child = self.add_entry(to, Some(Link { to: parent, serial }));
        let branch = self[parent]
            .branch
            .as_mut()
            .expect("only a branch is given children");
        branch.children.push(child, serial);
        child
    }

    #[inline]
    fn add_entry(&mut self, head: NodeId, parent: Option<Link<EntryId>>) -> EntryId {
        let others = self.entries_by_head.entry(head.key());
        let others = others.expect("the node is in the scene").or_default();
        let entry = TlasEntry {
            instance: OnceLock::new(),
            branch: None,
            geometry: None,
            path_key: PathKey::new(head),
            nearest_condition: None,
            head,
            parent,
            index_in_head_list: others.len() as u32,
            is_dirty: true,
        };
        let id = self
            .free_list
            .pop()
            .unwrap_or(EntryId::from_index(self.entries.len()));
        match self.entries.get_mut(id.index()) {
            Some(spare) => *spare = entry,
            None => self.entries.push(entry),
        }
        others.push(id);
        id
    }
}

fn is_unbounded(node: NodeRef<'_>) -> bool {
    match node.kind() {
        NodeKind::External(external) => node.is_unloaded() && external.bound().is_none(),
        other => matches!(other, NodeKind::CameraNode(_)),
    }
}
