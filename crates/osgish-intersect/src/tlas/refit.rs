//! Recomputes the world matrices and AABBs of dirty TLAS entries, then refits or rebuilds the BVH.
//!
//! An *entry* stands for one path from the root to a node. That node is the entry's *head*. A
//! *branch* entry has child entries, and a *leaf* entry has none. An *unflattened* entry is a leaf
//! entry that also covers its head's descendants, which get no entries of their own. A *condition*
//! is a mask, switch or LOD that can exclude a path from a query. The [parent module](super) has
//! the details.

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::Matrix4;
use osgish_core::{BoundingBox, NodeMask, Scene};

use super::{EntryId, Tlas, TlasEntry, chain};
use crate::blas::Instance;
use crate::bvh::DynamicBvh;

/// The number of AABBs that a refit computes before it writes them to the BVH.
const REFIT_CHUNK_LEN: usize = 32;

/// The matrix that the root inherits. It is a static so that it can be returned by reference.
#[rustfmt::skip]
static IDENTITY: Matrix4<f64> = Matrix4::new(
    1.0, 0.0, 0.0, 0.0,
    0.0, 1.0, 0.0, 0.0,
    0.0, 0.0, 1.0, 0.0,
    0.0, 0.0, 0.0, 1.0,
);

impl Tlas {
    /// Brings the dirty entries, their descendants and the BVH up to date.
    pub(super) fn update_world_bounds(&mut self, scene: &Scene, dirty: &mut Vec<EntryId>) {
        self.update_branches(scene, dirty);
        for &id in dirty.iter() {
            self[id].is_dirty = false;
        }

        // If the dirty leaves make up half of all entries or more, a rebuild is faster than a refit
        // and gives a better BVH.
        if 2 * dirty.len() < self.entries.len() {
            dispatch!(Level::new(), simd => self.refit(simd, scene, dirty));
            let is_bvh_usable = self.bvh.commit();
            if is_bvh_usable {
                return;
            }
        }
        self.rebuild_bvh(scene);
    }

    /// Recomputes the world matrix of each branch entry at or below a dirty one.
    ///
    /// Each branch is updated once, after its parent. Afterwards `dirty` lists only leaf entries,
    /// including every leaf entry below an updated branch.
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
                self.refresh_entry(scene, id);
                let world_matrix = self.world_matrix(scene, &self[id]);
                let entry = &mut self[id];
                if let Some(branch) = &mut entry.branch {
                    branch.world_matrix = world_matrix;
                    entry.is_dirty = false;
                    stack.extend(branch.children.iter().map(|link| link.to));
                } else if entry.mark_dirty() {
                    dirty.push(id);
                }
            }
        }
    }

    /// Recomputes the fields that do not depend on an entry's world matrix: whether it is an
    /// instance, and the nearest entry on its path that has a condition.
    #[inline]
    pub(super) fn refresh_entry(&mut self, scene: &Scene, id: EntryId) {
        let parent_policy = self.parent_policy(&self[id]);
        let parent_link = self[id].parent;
        let inherited_condition = parent_link.and_then(|link| self[link.to].nearest_condition);

        let entry = &mut self[id];
        let mut has_condition = parent_policy.selects_children;
        let mut ends_at_drawable = false;
        for node in chain::nodes(entry.head(scene)) {
            has_condition |= node.mask() != NodeMask::ALL;
            ends_at_drawable = chain::is_drawable(node);
        }

        entry.nearest_condition = if has_condition {
            Some(id)
        } else {
            inherited_condition
        };
        let is_cacheable = entry.branch.is_none() && !parent_policy.has_child_matrices;
        entry.is_instance = ends_at_drawable && is_cacheable;
    }

    /// Writes the current AABBs of some leaf entries to the BVH.
    #[inline(always)]
    fn refit<S: Simd>(&mut self, simd: S, scene: &Scene, leaves: &[EntryId]) {
        // The work is split into two short loops, because the processor overlaps their iterations
        // better than those of one long loop.
        let mut aabbs = [None; REFIT_CHUNK_LEN];
        for chunk in leaves.chunks(REFIT_CHUNK_LEN) {
            for (&id, aabb) in chunk.iter().zip(&mut aabbs) {
                *aabb = self.world_aabb(scene, &self[id]);
            }
            for (&id, aabb) in chunk.iter().zip(&aabbs) {
                match aabb {
                    Some(aabb) => self.bvh.insert_or_update(simd, id.index(), aabb),
                    None => self.bvh.remove(id.index()),
                }
            }
        }
    }

    fn rebuild_bvh(&mut self, scene: &Scene) {
        let items: Vec<(u32, BoundingBox)> = self
            .leaf_entries()
            .filter_map(|(id, entry)| Some((id.index() as u32, self.world_aabb(scene, entry)?)))
            .collect();
        self.bvh = DynamicBvh::build(&items);
    }

    /// Returns a world-space AABB of everything that a query can hit at a leaf entry.
    #[inline(always)]
    fn world_aabb(&self, scene: &Scene, entry: &TlasEntry) -> Option<BoundingBox> {
        if !entry.is_instance {
            return self.uncached_world_aabb(scene, entry);
        }
        entry
            .bottom(scene)
            .geometry_box()?
            .transformed(&self.world_matrix(scene, entry))
    }

    /// Returns the world-space AABB of a billboard's drawable, an unflattened subgraph, or a node
    /// that links to a file that is not loaded.
    #[inline(never)]
    fn uncached_world_aabb(&self, scene: &Scene, entry: &TlasEntry) -> Option<BoundingBox> {
        let head = entry.head(scene);
        let parent_matrix = self.parent_world_matrix(entry);
        if let Some((parent, _, child_index)) = self.parent(scene, entry)
            && parent.head(scene).has_child_matrices()
        {
            // The parent is a billboard, which rotates the `head` node towards the camera. The AABB
            // must contain that node for every camera position.
            return parent
                .head(scene)
                .swept_child_box(child_index, &head.bounding_box()?)
                .transformed(parent_matrix);
        }
        head.world_box(parent_matrix)
    }

    /// Returns a leaf entry's cached *instance*, creating it on first use. An instance is a
    /// geometry's BLAS together with the transform from world space to the geometry's local space.
    ///
    /// Returns `None` if the entry is [not an instance](TlasEntry::is_instance), or if the instance
    /// cannot be hit.
    #[inline(always)]
    pub(super) fn instance<'a>(&self, scene: &Scene, entry: &'a TlasEntry) -> Option<&'a Instance> {
        let create = || {
            let drawable = entry.is_instance.then(|| entry.bottom(scene))?;
            Instance::new(drawable.geometry()?, &self.world_matrix(scene, entry))
        };
        entry.instance.get_or_init(create).as_ref()
    }

    /// Creates the cached instances ahead of the first query. Skips the entries whose path has a
    /// condition, since queries may never reach those.
    pub(crate) fn prepare(&self, scene: &Scene) {
        for (_, entry) in self.leaf_entries() {
            if entry.nearest_condition.is_none() {
                self.instance(scene, entry);
            }
        }
    }

    /// Returns the leaf entries that are in use. The entries on the free list are always marked
    /// dirty, so skipping the dirty entries leaves them out.
    fn leaf_entries(&self) -> impl Iterator<Item = (EntryId, &TlasEntry)> {
        (0..)
            .map(EntryId::from_index)
            .zip(&self.entries)
            .filter(|(_, entry)| !entry.is_dirty && entry.branch.is_none())
    }

    /// Returns the world matrix of an entry's head, without any billboard's rotation.
    #[inline(always)]
    fn world_matrix(&self, scene: &Scene, entry: &TlasEntry) -> Matrix4<f64> {
        entry
            .head(scene)
            .world_matrix(self.parent_world_matrix(entry))
    }

    #[inline(always)]
    fn parent_world_matrix(&self, entry: &TlasEntry) -> &Matrix4<f64> {
        self.parent_branch(entry)
            .map_or(&IDENTITY, |branch| &branch.world_matrix)
    }
}
