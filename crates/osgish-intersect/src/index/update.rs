//! Which paths the index has: at first, and after edits.

use std::mem;
use std::sync::OnceLock;

use osgish_core::internal::{Edit, Link, PathKey, Serial};
use osgish_core::{NodeId, Scene};
use smallvec::SmallVec;

use super::{Branch, Index, Path, PathId, Role, strand};
use crate::bvh::MovingBvh;

/// Thirty doublings make a thousand million paths, so only this many are flattened:
/// a million, and a few more for each node so that a scene with little sharing always fits.
pub(super) fn path_budget(scene: &Scene) -> usize {
    (1 << 20) + 8 * scene.node_count()
}

impl Index {
    pub(super) fn build(scene: &Scene, budget: usize) -> Self {
        let mut index = Self {
            paths: Vec::new(),
            spare_paths: Vec::new(),
            paths_to: slotmap::SecondaryMap::new(),
            tree: MovingBvh::build(&[]),
            subgraphs: Vec::new(),
        };
        let mut stale = vec![index.add_path(scene.root(), None)];
        index.unfold(scene, &mut stale, budget);
        index.place_all(scene, &mut stale);
        index
    }

    /// The scene is as the last edit left it, so first goes all that is no longer in it.
    pub(super) fn patch(&mut self, scene: &Scene, edits: &[Edit], budget: usize) {
        // An edit inside a subgraph has no path here to be found by.
        let mut stale = mem::take(&mut self.subgraphs);
        for edit in edits {
            if let Edit::Unlinked { parent, child } = *edit {
                self.unlink(parent, child.serial);
            }
        }
        stale.retain(|&id| self[id].make_stale());
        stale.reserve(edits.len());
        for edit in edits {
            match *edit {
                Edit::Moved(_) => {}
                Edit::Changed(node) | Edit::Unlinked { parent: node, .. } => {
                    self.mark_ends(scene, node, &mut stale)
                }
                Edit::Linked { parent, child } => {
                    self.mark_ends(scene, parent, &mut stale);
                    self.link(scene, parent, child, &mut stale);
                    if self.len() > budget {
                        return *self = Self::build(scene, budget);
                    }
                }
            }
        }
        self.unfold(scene, &mut stale, budget);
        for edit in edits {
            if let Edit::Moved(node) | Edit::Changed(node) = *edit {
                self.mark(node, &mut stale, |_| true);
            }
        }
        self.place_all(scene, &mut stale);
    }

    fn len(&self) -> usize {
        self.paths.len() - self.spare_paths.len()
    }

    /// Makes stale the paths whose strand may run through a node.
    fn mark_ends(&mut self, scene: &Scene, node: NodeId, stale: &mut Vec<PathId>) {
        if let Ok(node) = scene.node(node) {
            strand::for_each_head(node, &mut |head| {
                self.mark(head, stale, |path| path.branch.is_none())
            });
        }
    }

    #[inline(always)]
    fn mark(&mut self, head: NodeId, stale: &mut Vec<PathId>, is_affected: impl Fn(&Path) -> bool) {
        for &id in self.paths_to.get(head.key()).map_or(&[][..], |ids| ids) {
            let path = &mut self.paths[id.index()];
            // For when it is placed. Asked for here, the cache misses of many edits overlap.
            self.tree.prefetch(id.index());
            if is_affected(path) && path.make_stale() {
                stale.push(id);
            }
        }
    }

    fn unlink(&mut self, parent: NodeId, serial: Serial) {
        let mut doomed: SmallVec<[PathId; 8]> = SmallVec::new();
        for id in self.paths_to.get(parent.key()).into_iter().flatten() {
            let branch = self.paths[id.index()].branch.as_mut();
            doomed.extend(branch.and_then(|branch| branch.children.remove(serial)));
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
            self.spare_paths.push(id);
        }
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
            if strand::nodes(head).any(|node| node.geometry().is_some()) {
                strand::links(head).for_each(|(link, _)| key.push(scene, link));
            } else if self.len() + head.children().len() <= budget {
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
