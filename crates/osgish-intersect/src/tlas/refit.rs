//! Recomputes the matrices of dirty TLAS entries, and passes their AABBs to the BVHs.
//!
//! An *entry* stands for one path from the root to a node. That node is the entry's *head*. A
//! *branch* entry has child entries, and a *leaf* entry has none. An *assembly* is a BVH over the
//! entries below a moving transform, its *owner*. The [parent module](super) has the details.

use std::collections::BinaryHeap;
use std::mem;

use nalgebra::Matrix4;
use osgish_core::Scene;

use super::aabb::ErrorScale;
use super::{AssemblyId, EntryId, Tlas, TlasEntry};
use crate::bvh::DynamicBvh;

impl Tlas {
    /// Brings the dirty entries, their descendants and the BVHs up to date.
    pub(super) fn refit(&mut self, scene: &Scene, mut dirty: Vec<EntryId>) {
        self.update_branches(scene, &mut dirty);
        if self.assemblies.nested_count() == 0 {
            // Every entry is in the world, where an item's ID is its entry's index.
            let items = dirty.iter().map(|id| id.index() as u32);
            self.assemblies[AssemblyId::WORLD].dirty_items.extend(items);
        } else {
            for &id in &dirty {
                self.join_parent_assembly(scene, id);
                self.queue_item(id);
            }
        }
        for id in dirty {
            self[id].is_dirty = false;
        }

        // An assembly's AABB is an item of the assembly around it, so start with the innermost.
        let mut queue = BinaryHeap::new();
        loop {
            while let Some(id) = self.assemblies.changed.pop() {
                queue.push((self.nesting_depth(id), id));
            }
            let Some((_, id)) = queue.pop() else {
                break;
            };
            self.assemblies[id].is_changed = false;
            if let Some(owner) = self.assemblies[id].owner {
                self.update_bvh(scene, id);
                self.queue_item(owner);
            } else {
                self.assemblies.free(id);
            }
            if self.assemblies[id].bvh.outliers().is_empty() {
                self.with_outliers.remove(&id);
            } else {
                self.with_outliers.insert(id);
            }
        }
        self.update_bvh(scene, AssemblyId::WORLD);
    }

    /// Recomputes the matrix of each branch entry at or below a dirty one. Does not descend into an
    /// assembly whose content has stayed in place, or below an unchanged world matrix.
    ///
    /// Each branch is updated once, after its parent. Afterwards `dirty` lists the leaf entries and
    /// the owners whose AABBs may have changed.
    fn update_branches(&mut self, scene: &Scene, dirty: &mut Vec<EntryId>) {
        let mut branches: Vec<EntryId> = dirty
            .extract_if(.., |id| self[*id].branch.is_some())
            .collect();
        branches.sort_by_key(|&id| self[id].path_key.depth());

        let mut stack = Vec::new();
        for branch_id in branches {
            // A branch is already clean if it was updated together with an ancestor.
            if self[branch_id].is_dirty {
                stack.push(branch_id);
            }
            while let Some(id) = stack.pop() {
                if self[id].branch.is_none() {
                    if self[id].mark_dirty() {
                        dirty.push(id);
                    }
                    continue;
                }
                if self.update_branch(scene, id) {
                    stack.extend(self[id].branch().children.iter().map(|link| link.to));
                }
                self[id].is_dirty = false;
                if self[id].branch().owned.is_some() {
                    dirty.push(id);
                }
            }
        }
    }

    /// Updates one branch entry, and returns whether its children need an update too.
    fn update_branch(&mut self, scene: &Scene, id: EntryId) -> bool {
        // Only in the world is a branch's matrix its world matrix. The bits are compared, because
        // hits must match those of a graph walk even in the sign of a zero.
        let world_matrix_bits = |entry: &TlasEntry| {
            let is_in_world = entry.child_assembly() == AssemblyId::WORLD;
            is_in_world.then(|| entry.branch().matrix.map(f64::to_bits))
        };
        let old_bits = world_matrix_bits(&self[id]);
        if old_bits.is_none() {
            self.clear_world_caches(id);
        }
        self.join_parent_assembly(scene, id);
        if self.update_ownership(scene, id) {
            return false;
        }
        self.update_branch_matrix(scene, id);

        let entry = &self[id];
        old_bits.is_none()
            || old_bits != world_matrix_bits(entry)
            || entry.branch().child_policy.has_child_matrices
    }

    /// Puts an entry in the assembly of its parent's children, or in the world if it is absolute.
    #[inline]
    fn join_parent_assembly(&mut self, scene: &Scene, id: EntryId) {
        let entry = &self[id];
        let target = match entry.parent {
            Some(link) if !entry.head(scene).is_absolute() => self[link.to].child_assembly(),
            _ => AssemblyId::WORLD,
        };
        self.move_to_assembly(id, target);
    }

    fn update_branch_matrix(&mut self, scene: &Scene, id: EntryId) {
        let entry = &self[id];
        let (matrix, error_scale) = if entry.branch().owned.is_some() {
            (Matrix4::identity(), ErrorScale::IDENTITY)
        } else if entry.assembly == AssemblyId::WORLD {
            (self.assembly_matrix(scene, entry), ErrorScale::IDENTITY)
        } else {
            (
                self.assembly_matrix(scene, entry),
                self.error_scale(scene, entry),
            )
        };
        let branch = self[id].branch_mut();
        branch.matrix = matrix;
        branch.error_scale = error_scale;
    }

    /// Queues an entry's item for the update of its assembly's BVH.
    #[inline]
    fn queue_item(&mut self, id: EntryId) {
        let entry = &self.entries[id.index()];
        self.assemblies[entry.assembly].dirty_items.push(entry.item);
        self.assemblies.mark_changed(entry.assembly);
    }

    fn update_bvh(&mut self, scene: &Scene, id: AssemblyId) {
        // The BVH is taken out, so that the rest of the TLAS can be read while the BVH is edited.
        let mut bvh = mem::replace(&mut self.assemblies[id].bvh, DynamicBvh::new());
        let items = &self.assemblies[id].dirty_items;
        if id == AssemblyId::WORLD {
            bvh.update(
                items,
                #[inline(always)]
                |item| self.world_item_aabb(scene, item),
            );
        } else {
            bvh.update(items, |item| self.nested_item_aabb(scene, id, item));
        }
        let assembly = &mut self.assemblies[id];
        assembly.bvh = bvh;
        assembly.dirty_items.clear();
        // The placement depends on the BVH's bounds.
        assembly.placement.take();
    }
}
