//! *Assemblies*: the nested BVHs that make it cheap to move a transform over many instances.
//!
//! Every entry is a *member* of one assembly. At first that is the [world](AssemblyId::WORLD). When
//! a transform over many entries first moves, it becomes the *owner* of a new assembly, which holds
//! the entries below it in its local space. From then on it is a single item in the BVH of the
//! assembly around it. An absolute transform and its subgraph always belong to the world.
//!
//! An assembly's BVH only culls. Hits are computed with the world matrices of `world.rs`, so they
//! do not depend on whether an instance is in an assembly.

use std::sync::{Mutex, OnceLock};
use std::{iter, ops};

use osgish_core::Scene;

use super::nested::Placement;
use super::{EntryId, Tlas, TlasEntry};
use crate::bvh::DynamicBvh;

/// The number of entries below a transform at which moving it creates an assembly. Fewer entries
/// are refitted in a few microseconds, and a query would pay for the extra level.
const MIN_ASSEMBLY_ENTRIES: usize = 128;

/// The deepest nesting of assemblies within the world. Queries recurse to this depth.
pub(super) const MAX_NESTING: usize = 8;

/// A BVH over some of the TLAS's entries, in one coordinate space.
#[derive(Debug)]
pub(super) struct Assembly {
    pub(super) bvh: DynamicBvh,
    /// The entry for each item ID of the BVH. The world has no such list, because its item IDs are
    /// the entries' indices.
    pub(super) members: Vec<EntryId>,
    /// The item IDs that can be reused.
    free_items: Vec<u32>,
    /// The entry of the transform in whose local space the BVH is. This is `None` for the world,
    /// and for an assembly that is no longer in use.
    pub(super) owner: Option<EntryId>,
    /// An upper bound on the depth of nesting within this assembly, counting itself.
    height: usize,
    /// The items whose AABBs the present update must recompute.
    pub(super) dirty_items: Vec<u32>,
    /// Whether the assembly is in [`Assemblies::changed`].
    pub(super) is_changed: bool,
    /// The assembly's place in the world, computed when a query first reaches it after an edit.
    pub(super) placement: OnceLock<Option<Placement>>,
    /// The members for which queries have cached something that depends on the assembly's place.
    /// The list may also hold repeats and former members. It is empty for the world.
    pub(super) cached: Mutex<Vec<EntryId>>,
}

/// An index into [`Assemblies`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct AssemblyId(u32);

/// All of a TLAS's assemblies.
#[derive(Debug)]
pub(super) struct Assemblies {
    list: Vec<Assembly>,
    free_list: Vec<AssemblyId>,
    /// The assemblies, other than the world, that the present update has changed.
    pub(super) changed: Vec<AssemblyId>,
}

impl AssemblyId {
    /// The outermost assembly, whose BVH is in world space.
    pub(super) const WORLD: Self = Self(0);
}

impl Assembly {
    fn new(owner: Option<EntryId>) -> Self {
        Self {
            bvh: DynamicBvh::new(),
            members: Vec::new(),
            free_items: Vec::new(),
            owner,
            height: 1,
            dirty_items: Vec::new(),
            is_changed: false,
            placement: OnceLock::new(),
            cached: Mutex::default(),
        }
    }
}

impl Assemblies {
    pub(super) fn new() -> Self {
        Self {
            list: vec![Assembly::new(None)],
            free_list: Vec::new(),
            changed: Vec::new(),
        }
    }

    /// Returns the number of assemblies in use, not counting the world.
    #[inline]
    pub(super) fn nested_count(&self) -> usize {
        self.list.len() - self.free_list.len() - 1
    }

    #[inline]
    pub(super) fn mark_changed(&mut self, id: AssemblyId) {
        if id != AssemblyId::WORLD && !std::mem::replace(&mut self[id].is_changed, true) {
            self.changed.push(id);
        }
    }

    /// Takes an assembly from its owner. The update [frees](Self::free) it at its end, when the
    /// members have left.
    pub(super) fn retire(&mut self, id: AssemblyId) {
        self[id].owner = None;
        self.mark_changed(id);
    }

    pub(super) fn free(&mut self, id: AssemblyId) {
        self[id] = Assembly::new(None);
        self.free_list.push(id);
    }

    fn add(&mut self, owner: EntryId) -> AssemblyId {
        let id = self.free_list.pop().unwrap_or_else(|| {
            self.list.push(Assembly::new(None));
            AssemblyId(self.list.len() as u32 - 1)
        });
        self[id].owner = Some(owner);
        // Every query must visit every nested assembly that has outliers, so keep those rare.
        self[id].bvh = DynamicBvh::without_strays();
        id
    }
}

impl Tlas {
    /// Makes an entry a member of an assembly. Its item is added to the BVH by the next refit.
    #[inline]
    pub(super) fn move_to_assembly(&mut self, id: EntryId, target: AssemblyId) {
        let entry = &self[id];
        let source = entry.assembly;
        let old_item = entry.item;
        if source == target {
            return;
        }
        self.remove_item(id);
        if source != AssemblyId::WORLD {
            self.assemblies[source].free_items.push(old_item);
        }

        let assembly = &mut self.assemblies[target];
        let item = if target == AssemblyId::WORLD {
            id.index() as u32
        } else if let Some(item) = assembly.free_items.pop() {
            assembly.members[item as usize] = id;
            item
        } else {
            assembly.members.push(id);
            assembly.members.len() as u32 - 1
        };
        self[id].assembly = target;
        self[id].item = item;
    }

    /// Removes an entry's item from the BVH of its assembly, if it is there.
    #[inline]
    pub(super) fn remove_item(&mut self, id: EntryId) {
        let entry = &self.entries[id.index()];
        self.assemblies[entry.assembly]
            .bvh
            .remove(entry.item as usize);
        self.assemblies.mark_changed(entry.assembly);
    }

    /// Creates, keeps or retires the assembly of a branch entry whose world matrix may have
    /// changed. Returns `true` only if an existing assembly is kept, in which case the entries
    /// below need no update.
    pub(super) fn update_ownership(&mut self, scene: &Scene, id: EntryId) -> bool {
        let outer = self[id].assembly;
        let owned = self[id].branch().owned;
        let height = owned.map_or(1, |owned| self.assemblies[owned].height);
        let fits = self.nesting_depth(outer) + height <= MAX_NESTING;
        match owned {
            Some(_) if fits => {}
            Some(owned) => {
                self.remove_item(id);
                self.assemblies.retire(owned);
                self[id].branch_mut().owned = None;
                return false;
            }
            None if fits && self.deserves_assembly(scene, id) => {
                self[id].branch_mut().owned = Some(self.assemblies.add(id));
            }
            None => return false,
        }

        let mut enclosing = outer;
        for height in height + 1.. {
            let assembly = &mut self.assemblies[enclosing];
            let Some(owner) = assembly.owner else {
                break;
            };
            assembly.height = assembly.height.max(height);
            enclosing = self[owner].assembly;
        }
        owned.is_some()
    }

    /// Returns whether a branch entry is a moved transform with enough entries below it for an
    /// assembly. The entries that have changed themselves, and their descendants, are not counted,
    /// because they must be refitted anyway.
    fn deserves_assembly(&self, scene: &Scene, id: EntryId) -> bool {
        let entry = &self[id];
        // An unflattened subgraph may hold absolute transforms, so it has no AABB in local space.
        if !entry.is_dirty
            || !entry.head(scene).has_matrix()
            || entry.branch().child_policy.selects_children
            || !self.unflattened.is_empty()
        {
            return false;
        }
        let is_still =
            |entry: &&TlasEntry| !entry.is_dirty && entry.refitted_at != self.update_number;
        let mut entry_count = 0;
        let mut stack = smallvec::SmallVec::<[_; 8]>::from_elem(entry.branch(), 1);
        while let Some(branch) = stack.pop() {
            let children = branch.children.iter().map(|link| &self[link.to]);
            for child in children.filter(is_still) {
                entry_count += 1;
                if entry_count == MIN_ASSEMBLY_ENTRIES {
                    return true;
                }
                stack.extend(
                    child
                        .branch
                        .as_deref()
                        .filter(|below| below.owned.is_none()),
                );
            }
        }
        false
    }

    /// Returns the number of assemblies around an assembly, which is 0 for the world.
    pub(super) fn nesting_depth(&self, id: AssemblyId) -> usize {
        let outer = |&id: &AssemblyId| Some(self[self.assemblies[id].owner?].assembly);
        iter::successors(outer(&id), outer).count()
    }
}

impl ops::Index<AssemblyId> for Assemblies {
    type Output = Assembly;

    #[inline(always)]
    fn index(&self, id: AssemblyId) -> &Assembly {
        &self.list[id.0 as usize]
    }
}

impl ops::IndexMut<AssemblyId> for Assemblies {
    #[inline(always)]
    fn index_mut(&mut self, id: AssemblyId) -> &mut Assembly {
        &mut self.list[id.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use osgish_core::{Geometry, Group, NodeId, ReferenceFrame, Transform};

    use super::*;

    /// Adds a transform over enough instances for an assembly.
    fn add_ship(scene: &mut Scene, parent: NodeId) -> NodeId {
        let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        let triangle = Geometry::new(corners, [[0, 1, 2]]).unwrap();
        let ship = scene.add(parent, Transform::default()).unwrap();
        let deck = scene.add(ship, Group::new()).unwrap();
        for _ in 0..MIN_ASSEMBLY_ENTRIES {
            scene.add(deck, triangle.clone()).unwrap();
        }
        ship
    }

    /// Edits a transform, and returns the number of assemblies afterwards.
    fn set_frame(scene: &mut Scene, id: NodeId, frame: ReferenceFrame) -> usize {
        Tlas::get_or_update(scene);
        let transform = scene.node_mut(id).unwrap().transform_mut().unwrap();
        *transform = Transform::default().with_frame(frame);
        Tlas::get_or_update(scene).assemblies.nested_count()
    }

    #[test]
    fn only_a_transform_that_moves_gets_an_assembly_and_its_removal_frees_it() {
        let mut scene = Scene::new();
        let root = scene.root();
        let [ship, _] = [(); 2].map(|()| add_ship(&mut scene, root));
        assert_eq!(Tlas::get_or_update(&scene).assemblies.nested_count(), 0);
        assert_eq!(set_frame(&mut scene, ship, ReferenceFrame::Relative), 1);
        assert_eq!(set_frame(&mut scene, ship, ReferenceFrame::Relative), 1);
        scene.remove(ship).unwrap();
        assert_eq!(Tlas::get_or_update(&scene).assemblies.nested_count(), 0);
    }

    #[test]
    fn nesting_is_limited_even_when_absolute_transforms_become_relative() {
        let mut scene = Scene::new();
        let mut ships = vec![scene.root()];
        for index in 0..3 * MAX_NESTING {
            ships.push(add_ship(&mut scene, ships[index]));
            let assembly_count = set_frame(&mut scene, ships[index + 1], ReferenceFrame::Absolute);
            assert_eq!(assembly_count, index + 1);
        }
        for &ship in ships[1..].iter().rev() {
            set_frame(&mut scene, ship, ReferenceFrame::Relative);
        }
        assert_eq!(
            Tlas::get_or_update(&scene).assemblies.nested_count(),
            MAX_NESTING
        );
    }
}
