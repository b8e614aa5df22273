//! The world matrices and instances of TLAS entries, which queries compute on first use.
//!
//! A world matrix is always multiplied from the root down, as a walk of the graph does it, so that
//! both give the same bits.
//!
//! An *entry* stands for one path from the root to a node, the entry's *head*. An *assembly* is a
//! BVH over the entries below a moving transform. When that transform moves, its entries are not
//! visited. Instead, queries list the entries in assemblies for which they have cached something,
//! and every update clears those caches. That costs less than the queries did.

use std::mem;
use std::sync::PoisonError;

use nalgebra::Matrix4;
use osgish_core::Scene;
use smallvec::SmallVec;

use super::{AssemblyId, EntryId, Tlas, TlasEntry};
use crate::blas::Instance;

/// The matrix that the root inherits. It is a static so that it can be returned by reference.
#[rustfmt::skip]
pub(super) static IDENTITY: Matrix4<f64> = Matrix4::new(
    1.0, 0.0, 0.0, 0.0,
    0.0, 1.0, 0.0, 0.0,
    0.0, 0.0, 1.0, 0.0,
    0.0, 0.0, 0.0, 1.0,
);

impl Tlas {
    /// Returns a leaf entry's cached *instance*, creating it on first use. An instance is a
    /// geometry's BLAS together with the transform from world space to the geometry's local space.
    ///
    /// Returns `None` if the entry is [not an instance](TlasEntry::is_instance), or if the instance
    /// cannot be hit.
    #[inline(always)]
    pub(super) fn instance<'a>(&self, scene: &Scene, entry: &'a TlasEntry) -> Option<&'a Instance> {
        let create = || {
            let drawable = entry.is_instance.then(|| entry.bottom(scene))?;
            if entry.assembly != AssemblyId::WORLD {
                self.record_cache(self.assemblies[entry.assembly].members[entry.item as usize]);
            }
            let inherited = self.parent_world_matrix(scene, entry);
            Instance::new(
                drawable.geometry()?,
                &entry.head(scene).world_matrix(inherited),
            )
        };
        entry.instance.get_or_init(create).as_ref()
    }

    /// Creates the cached instances ahead of the first query. Skips the entries whose path has a
    /// condition, since queries may never reach those, and the entries in assemblies, since the
    /// next edit would clear those.
    pub(crate) fn prepare(&self, scene: &Scene) {
        for entry in &self.entries {
            // The entries on the free list are dirty.
            if !entry.is_dirty
                && entry.nearest_condition.is_none()
                && entry.assembly == AssemblyId::WORLD
            {
                self.instance(scene, entry);
            }
        }
    }

    /// Returns the world matrix of the head of an entry's parent, or the identity for the root.
    #[inline]
    pub(super) fn parent_world_matrix(&self, scene: &Scene, entry: &TlasEntry) -> &Matrix4<f64> {
        match entry.parent {
            Some(link) => self.branch_world_matrix(scene, link.to),
            None => &IDENTITY,
        }
    }

    /// Returns the world matrix of a branch entry's head.
    #[inline]
    pub(super) fn branch_world_matrix(&self, scene: &Scene, id: EntryId) -> &Matrix4<f64> {
        self.known_world_matrix(id)
            .unwrap_or_else(|| self.compute_world_matrix(scene, id))
    }

    #[inline]
    fn known_world_matrix(&self, id: EntryId) -> Option<&Matrix4<f64>> {
        let branch = self[id].branch();
        match self[id].child_assembly() {
            AssemblyId::WORLD => Some(&branch.matrix),
            _ => branch.world_matrix.get().map(Box::as_ref),
        }
    }

    /// Computes and caches the world matrices of a branch entry and of the ancestors that lack one.
    #[inline(never)]
    fn compute_world_matrix(&self, scene: &Scene, id: EntryId) -> &Matrix4<f64> {
        let mut unknown = SmallVec::<[EntryId; 16]>::new();
        let mut matrix = &IDENTITY;
        let mut next = Some(id);
        while let Some(id) = next {
            if let Some(known) = self.known_world_matrix(id) {
                matrix = known;
                break;
            }
            unknown.push(id);
            next = self[id].parent.map(|link| link.to);
        }

        for &id in unknown.iter().rev() {
            matrix = self[id].branch().world_matrix.get_or_init(|| {
                self.record_cache(id);
                Box::new(self[id].head(scene).world_matrix(matrix))
            });
        }
        matrix
    }

    fn record_cache(&self, id: EntryId) {
        let mut cached = self.cached.lock().unwrap_or_else(PoisonError::into_inner);
        cached.push(id);
    }

    /// Drops everything that queries have cached about the assemblies' places in the world.
    pub(super) fn clear_assembly_caches(&mut self) {
        let cached = self
            .cached
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        for id in mem::take(cached) {
            let entry = &mut self.entries[id.index()];
            entry.instance.take();
            if let Some(branch) = &mut entry.branch {
                branch.world_matrix.take();
                if let Some(owned) = branch.owned {
                    self.assemblies[owned].placement.take();
                }
            }
        }
    }
}
