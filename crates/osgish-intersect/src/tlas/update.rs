//! Which paths the index has: at first, and after edits.

use std::collections::BTreeSet;
use std::mem;
use std::sync::OnceLock;

use osgish_core::internal::{Edit, Link, PathKey, Serial};
use osgish_core::{NodeId, NodeKind, NodeRef, Scene};
use smallvec::SmallVec;

use super::{Branch, Index, Path, PathId, Role, chain};
use crate::bvh::MovingBvh;

/// Thirty doublings make a thousand million paths, so only this many are flattened:
/// a million, and a few more for each node so that a scene with little sharing always fits.
pub(super) fn path_budget(scene: &Scene) -> usize {
    (1 << 20) + 8 * scene.node_count()
}

/// The work of bringing the index up to date.
struct Patch {
    /// The paths to be unfolded or placed. Each is marked stale, so that it is here once.
    stale: Vec<PathId>,
    /// How many more paths and parents may be looked at before a new index would be quicker.
    /// Many edits of a much shared node would otherwise take quadratic time.
    credit: usize,
}

impl Patch {
    #[inline]
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.credit = self.credit.checked_sub(steps)?;
        Some(())
    }
}

impl Index {
    pub(super) fn build(scene: &Scene, budget: usize) -> Self {
        let mut index = Self {
            paths: Vec::new(),
            spare_paths: Vec::new(),
            paths_to: slotmap::SecondaryMap::new(),
            tree: MovingBvh::build(&[]),
            subgraphs: Vec::new(),
            unbounded: BTreeSet::new(),
        };
        let mut stale = vec![index.add_path(scene.root(), None)];
        index.unfold(scene, &mut stale, budget);
        index.place_all(scene, &mut stale);
        index
    }

    pub(super) fn patch(&mut self, scene: &Scene, edits: &[Edit], budget: usize) {
        if self.try_patch(scene, edits, budget).is_none() {
            *self = Self::build(scene, budget);
        }
    }

    /// The scene is as the last edit left it, so the edits are taken by kind and not in their order.
    pub(super) fn try_patch(&mut self, scene: &Scene, edits: &[Edit], budget: usize) -> Option<()> {
        let mut patch = Patch {
            stale: Vec::with_capacity(edits.len()),
            credit: 16 * (self.paths.len() + edits.len()),
        };
        // 1. Drop what is gone. Every path that is left can then be followed in the scene.
        for edit in edits {
            if let Edit::Unlinked { parent, child } = *edit {
                self.unlink(parent, child.serial, &mut patch)?;
            }
        }
        // 2. Find the paths that may now end elsewhere. An edit in a subgraph has none of its own.
        let subgraphs = mem::take(&mut self.subgraphs).into_iter();
        patch
            .stale
            .extend(subgraphs.filter(|&id| self[id].make_stale()));
        for edit in edits {
            match *edit {
                Edit::Moved(_) => {}
                Edit::Changed(node) | Edit::Unlinked { parent: node, .. } => {
                    self.mark_ends(scene, node, &mut patch)?
                }
                Edit::Linked { parent, child } => {
                    self.mark_ends(scene, parent, &mut patch)?;
                    self.link(scene, parent, child, &mut patch.stale);
                    (self.len() <= budget).then_some(())?;
                }
            }
        }
        self.unfold(scene, &mut patch.stale, budget);
        // 3. Place those, and all that has moved.
        for edit in edits {
            if let Edit::Moved(node) | Edit::Changed(node) = *edit {
                self.mark(node, &mut patch, |_| true)?;
            }
        }
        self.place_all(scene, &mut patch.stale);
        Some(())
    }

    fn len(&self) -> usize {
        self.paths.len() - self.spare_paths.len()
    }

    /// Makes stale the paths whose strand may run through a node.
    fn mark_ends(&mut self, scene: &Scene, node: NodeId, patch: &mut Patch) -> Option<()> {
        let Ok(node) = scene.node(node) else {
            return Some(());
        };
        chain::try_each_head(node, &mut |head| {
            patch.spend(head.parents().len())?;
            self.mark(head.id(), patch, |path| path.branch.is_none())
        })
    }

    #[inline(always)]
    fn mark(
        &mut self,
        head: NodeId,
        patch: &mut Patch,
        is_affected: impl Fn(&Path) -> bool,
    ) -> Option<()> {
        let ids = self.paths_to.get(head.key()).map_or(&[][..], |ids| ids);
        for &id in ids {
            // For when it is placed. Asked for here, the cache misses of many edits overlap.
            self.tree.prefetch(id.index());
            let path = &mut self.paths[id.index()];
            if is_affected(path) && path.make_stale() {
                patch.stale.push(id);
            }
        }
        patch.spend(ids.len())
    }

    fn unlink(&mut self, parent: NodeId, serial: Serial, patch: &mut Patch) -> Option<()> {
        let mut doomed: SmallVec<[PathId; 8]> = SmallVec::new();
        for id in self.paths_to.get(parent.key()).into_iter().flatten() {
            patch.spend(1)?;
            let branch = &mut self.paths[id.index()].branch;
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
            let path = &mut self[id];
            let (head, rank) = (path.head, path.rank);
            path.make_stale();
            path.geometry = None;
            match path.branch.take() {
                Some(branch) => doomed.extend(branch.children.iter().map(|link| link.to)),
                None => self.tree.remove(id.index()),
            }
            let others = &mut self.paths_to[head.key()];
            others.swap_remove(rank as usize);
            if let Some(&moved) = others.get(rank as usize) {
                self[moved].rank = rank;
            }
            self.unbounded.remove(&id);
            self.spare_paths.push(id);
        }
        Some(())
    }

    /// Lengthens each branch at the parent by a link, if that still stands.
    fn link(&mut self, scene: &Scene, parent: NodeId, link: Link<NodeId>, added: &mut Vec<PathId>) {
        let child = scene.node(link.to);
        if !child.is_ok_and(|child| child.parent_links().get(link.serial).is_some()) {
            return;
        }
        for rank in 0..self.paths_to.get(parent.key()).map_or(0, SmallVec::len) {
            let id = self.paths_to[parent.key()][rank];
            if self[id].branch.is_some() {
                added.push(self.add_child(id, link));
            }
        }
    }

    /// Finds where each of these paths ends, and adds to them all that lies below, breadth first.
    fn unfold(&mut self, scene: &Scene, paths: &mut Vec<PathId>, budget: usize) {
        let mut next = 0;
        while let Some(&id) = paths.get(next) {
            next += 1;
            let head = self[id].head(scene);
            let mut key = self[id]
                .parent
                .map_or(PathKey::new(head.id()), |Link { to, serial }| {
                    let mut key = self[to].key.clone();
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
                self.tree.remove(id.index());
                self[id].branch = Some(Box::new(Branch {
                    role: Role::of(head),
                    children: Default::default(),
                    matrix: Default::default(),
                }));
                paths.extend(
                    head.child_links()
                        .iter()
                        .map(|link| self.add_child(id, link)),
                );
            } else {
                self.subgraphs.push(id);
            }
            self[id].key = key;
            self.inspect(scene, id);
        }
    }

    /// Only the index can find a camera's layer, so the ways to those get as much room again.
    fn has_room_for_children(&self, node: NodeRef<'_>, budget: usize) -> bool {
        let len = self.len() + node.children().len();
        len <= budget || (len <= 2 * budget && node.holds_unbounded())
    }

    fn add_child(&mut self, parent: PathId, Link { to, serial }: Link<NodeId>) -> PathId {
        let child = self.add_path(to, Some(Link { to: parent, serial }));
        let branch = self[parent]
            .branch
            .as_mut()
            .expect("only a branch is given children");
        branch.children.push(child, serial);
        child
    }

    #[inline]
    fn add_path(&mut self, head: NodeId, parent: Option<Link<PathId>>) -> PathId {
        let others = self.paths_to.entry(head.key());
        let others = others.expect("the node is in the scene").or_default();
        let path = Path {
            instance: OnceLock::new(),
            branch: None,
            geometry: None,
            key: PathKey::new(head),
            gate: None,
            head,
            parent,
            rank: others.len() as u32,
            is_stale: true,
        };
        let id = self
            .spare_paths
            .pop()
            .unwrap_or(PathId::at(self.paths.len()));
        match self.paths.get_mut(id.index()) {
            Some(spare) => *spare = path,
            None => self.paths.push(path),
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
