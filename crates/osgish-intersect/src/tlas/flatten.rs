//! Flattens a scene graph into TLAS entries.
//!
//! An *entry* stands for one path from the root to a node, which is the entry's *head*. A *branch*
//! entry has a child entry for each child of its head. Any other entry is a *leaf*. A leaf covers
//! either a *chain* of single children, or a whole subgraph that is left *unflattened*. The [parent
//! module](super) has the details.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use osgish_core::internal::{Link, PathKey};
use osgish_core::{NodeId, NodeMask, NodeRef, Scene};
use smallvec::SmallVec;

use super::{
    Assemblies, AssemblyId, Branch, ChildPolicy, EntryId, ErrorScale, HeadTable, Subgraph, Tlas,
    TlasEntry, chain,
};

/// The part of the [`entry_budget`] that does not depend on the size of the scene.
const BASE_ENTRY_BUDGET: usize = 1 << 20;

/// The extra entries allowed for each node, so that a large scene with little sharing always fits.
const ENTRY_BUDGET_PER_NODE: usize = 8;

/// Returns the number of entries at which flattening stops.
///
/// A limit is needed because shared nodes multiply paths. Thirty nested groups that each link twice
/// to the next have over 10⁹ paths.
pub(super) fn entry_budget(scene: &Scene) -> usize {
    BASE_ENTRY_BUDGET + ENTRY_BUDGET_PER_NODE * scene.node_count()
}

impl Tlas {
    /// Builds a scene's TLAS from scratch.
    pub(super) fn build(scene: &Scene, entry_budget: usize) -> Self {
        Self::build_for(scene, None, entry_budget)
    }

    /// Builds the TLAS of a subgraph, or of the whole scene for `None`.
    pub(super) fn build_for(
        scene: &Scene,
        subgraph: Option<Subgraph>,
        entry_budget: usize,
    ) -> Self {
        let mut tlas = Self {
            entries: Vec::new(),
            free_list: Vec::new(),
            first_with_head: match subgraph {
                Some(_) => HeadTable::Sparse(Default::default()),
                None => HeadTable::Dense(Default::default()),
            },
            assemblies: Assemblies::new(),
            with_outliers: BTreeSet::new(),
            unflattened: Vec::new(),
            unbounded: BTreeSet::new(),
            update_number: 1,
            subgraph,
            subgraph_cache: Default::default(),
        };
        let mut dirty = Vec::new();
        if !tlas.subgraph().is_some_and(Subgraph::is_unreachable) {
            dirty.push(tlas.add_entry(scene.root(), None));
        }
        tlas.flatten(scene, &mut dirty, entry_budget);
        tlas.refit(scene, dirty);
        tlas.shrink_rotated_instances(scene);
        tlas
    }

    /// Returns the number of entries in use.
    pub(super) fn entry_count(&self) -> usize {
        self.entries.len() - self.free_list.len()
    }

    /// Flattens the subgraph at each entry in `queue`, breadth first, and appends the new entries
    /// to `queue`.
    pub(super) fn flatten(&mut self, scene: &Scene, queue: &mut Vec<EntryId>, entry_budget: usize) {
        let mut next = 0;
        while let Some(&id) = queue.get(next) {
            next += 1;
            let head = self[id].head(scene);
            let mut path_key = self.path_to_head(scene, &self[id]);
            if head.may_be_unbounded() {
                self.unbounded.insert(id);
            } else {
                self.unbounded.remove(&id);
            }

            let mut has_mask = head.mask() != NodeMask::ALL;
            self[id].is_instance = false;
            if head.is_unloaded() {
                // The head refers to a file that is not loaded. The entry stays a leaf, and its
                // AABB comes from the bound that the head declares.
            } else if let Some(links) = chain::links_to_drawable(head) {
                // The entry stays a leaf, and covers the chain down to the drawable.
                for &(link, node) in &links {
                    path_key.push(scene, link);
                    has_mask |= node.mask() != NodeMask::ALL;
                }
                self[id].is_instance = !self.parent_policy(&self[id]).has_child_matrices;
            } else if self.has_room_for_children(head, entry_budget) {
                // The entry becomes a branch. `refit` fills in its matrix.
                self.remove_item(id);
                self[id].branch = Some(Box::new(Branch {
                    child_policy: ChildPolicy::from_node(head),
                    children: Default::default(),
                    owned: None,
                    matrix: Default::default(),
                    error_scale: ErrorScale::IDENTITY,
                    world_matrix: OnceLock::new(),
                }));
                self.add_children(id, head, queue);
            } else {
                self.unflattened.push(id);
            }

            self[id].path_key = path_key;
            self.init_condition(id, has_mask);
        }
    }

    /// Returns the path from the root to an entry's head.
    #[inline]
    fn path_to_head(&self, scene: &Scene, entry: &TlasEntry) -> PathKey {
        let Some(parent) = entry.parent else {
            return PathKey::new(entry.head);
        };
        let link = Link {
            to: entry.head,
            serial: parent.serial,
        };
        let mut path_key = self[parent.to].path_key.clone();
        path_key.push(scene, link);
        path_key
    }

    /// Returns whether the budget allows an entry for each of a node's children.
    ///
    /// The budget is doubled for a subgraph with unbounded content (content outside its node's
    /// AABB). A camera node, such as a HUD, counts as unbounded content. It needs the extra room
    /// because picking can find a camera node only if that node has its own entry.
    fn has_room_for_children(&self, node: NodeRef<'_>, entry_budget: usize) -> bool {
        let new_count = self.entry_count() + node.children().len();
        new_count <= entry_budget || (new_count <= 2 * entry_budget && node.holds_unbounded())
    }

    /// Adds the child entries of a new branch entry, and appends them to `queue`.
    fn add_children(&mut self, parent: EntryId, head: NodeRef<'_>, queue: &mut Vec<EntryId>) {
        match self
            .subgraph()
            .and_then(|subgraph| subgraph.links_from(head.id()))
        {
            Some(links) => {
                let links = SmallVec::<[_; 4]>::from_slice(links);
                queue.extend(links.into_iter().map(|link| self.add_child(parent, link)));
            }
            None => {
                let links = head.child_links().iter();
                queue.extend(links.map(|link| self.add_child(parent, link)));
            }
        }
    }

    /// Adds an entry below a branch entry, for a link from the branch's head.
    pub(super) fn add_child(
        &mut self,
        parent: EntryId,
        Link { to, serial }: Link<NodeId>,
    ) -> EntryId {
        let child = self.add_entry(to, Some(Link { to: parent, serial }));
        let branch = self[parent].branch_mut();
        branch.children.insert(child, serial);
        child
    }

    /// Adds a dirty leaf entry, reusing a free entry if there is one.
    #[inline]
    fn add_entry(&mut self, head: NodeId, parent: Option<Link<EntryId>>) -> EntryId {
        let id = self
            .free_list
            .pop()
            .unwrap_or(EntryId::from_index(self.entries.len()));
        let entry = TlasEntry {
            instance: OnceLock::new(),
            branch: None,
            is_instance: false,
            path_key: PathKey::new(head),
            nearest_condition: None,
            head,
            parent,
            previous_with_head: None,
            next_with_head: None,
            assembly: AssemblyId::WORLD,
            item: id.index() as u32,
            is_dirty: true,
            refitted_at: 0,
        };

        match self.entries.get_mut(id.index()) {
            Some(free_entry) => *free_entry = entry,
            None => self.entries.push(entry),
        }
        self.list_by_head(id);
        id
    }
}
