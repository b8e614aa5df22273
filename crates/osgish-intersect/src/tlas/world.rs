//! The world matrices and instances of TLAS entries, which queries compute on first use.
//!
//! A world matrix is always multiplied from the root down, as a walk of the graph does it, so that
//! both give the same bits.
//!
//! An *entry* stands for one path from the root to a node, the entry's *head*. An *assembly* is a
//! BVH over the entries below a moving transform. Moving that transform does not visit those
//! entries, so their cached world matrices and instances go stale. Each assembly therefore lists
//! the members for which queries have cached something, and a move clears only the listed caches.
//! That costs less than the queries did.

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
    /// next move of the assembly would clear those.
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

    /// Lists an entry in its assembly, so that a move of the assembly clears the entry's caches.
    fn record_cache(&self, id: EntryId) {
        let assembly_id = self[id].assembly;
        if assembly_id == AssemblyId::WORLD {
            return;
        }
        let assembly = &self.assemblies[assembly_id];
        let mut cached = assembly
            .cached
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        // A member is listed again after each of its own moves, even if the assembly never moves.
        if cached.len() > 2 * assembly.members.len() {
            cached.retain(|&id| self[id].assembly == assembly_id);
            cached.sort_unstable();
            cached.dedup();
        }
        cached.push(id);
    }

    /// Drops a branch entry's cached world matrix. If the entry owns an assembly, also drops all
    /// that queries have cached for the entries in that assembly, and in those nested in it.
    pub(super) fn clear_world_caches(&mut self, id: EntryId) {
        let mut stack = SmallVec::<[EntryId; 8]>::from_elem(id, 1);
        while let Some(id) = stack.pop() {
            let entry = &mut self.entries[id.index()];
            entry.instance.take();
            let Some(branch) = &mut entry.branch else {
                continue;
            };
            branch.world_matrix.take();
            if let Some(owned) = branch.owned {
                let assembly = &mut self.assemblies[owned];
                assembly.placement.take();
                let cached = assembly.cached.get_mut();
                stack.extend(cached.unwrap_or_else(PoisonError::into_inner).drain(..));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use osgish_core::{CameraNode, Geometry, Nesting, NodeId, Transform};

    use super::*;

    /// Adds a transform over `count` instances.
    fn add_model(scene: &mut Scene, parent: NodeId, count: usize) -> NodeId {
        let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        let triangle = Geometry::new(corners, [[0, 1, 2]]).unwrap();
        let model = scene.add(parent, Transform::default()).unwrap();
        for _ in 0..count {
            scene.add(model, triangle.clone()).unwrap();
        }
        model
    }

    fn move_to(scene: &mut Scene, id: NodeId, x: f64) {
        let transform = scene.node_mut(id).unwrap().transform_mut().unwrap();
        *transform = Transform::from_translation([x, 0.0, 0.0]);
    }

    /// Creates every instance that is not cached, and returns their number.
    fn fill_caches(scene: &Scene) -> usize {
        let tlas = Tlas::get_or_update(scene);
        let is_missing = |entry: &&TlasEntry| entry.is_instance && entry.instance.get().is_none();
        let missing = tlas.entries.iter().filter(is_missing);
        missing
            .filter_map(|entry| tlas.instance(scene, entry))
            .count()
    }

    #[test]
    fn a_move_clears_only_the_instances_below_it() {
        let mut scene = Scene::new();
        let root = scene.root();
        let land = add_model(&mut scene, root, 200);
        let ship = add_model(&mut scene, land, 150);
        let cart = add_model(&mut scene, land, 5);
        assert_eq!(fill_caches(&scene), 355);
        for x in 1..4 {
            for (id, count) in [(land, 355), (ship, 150), (cart, 5)] {
                move_to(&mut scene, id, f64::from(x));
                assert_eq!(fill_caches(&scene), count);
            }
        }

        for x in 0..1000 {
            move_to(&mut scene, cart, f64::from(x % 7));
            assert_eq!(fill_caches(&scene), 5);
        }
        let tlas = Tlas::get_or_update(&scene);
        let assembly =
            &tlas.assemblies[tlas[tlas.first_with_head.get(cart.key()).unwrap()].assembly];
        assert!(assembly.cached.lock().unwrap().len() <= 2 * assembly.members.len() + 1);
        move_to(&mut scene, land, 9.0);
        assert_eq!(fill_caches(&scene), 355);
    }

    #[test]
    fn a_new_view_for_a_layer_clears_no_instance() {
        let layer = |view| CameraNode::new(Nesting::Absolute, view, Matrix4::identity());
        let mut scene = Scene::new();
        let camera = scene.add(scene.root(), layer(IDENTITY)).unwrap();
        add_model(&mut scene, camera, 20);
        assert_eq!(fill_caches(&scene), 20);
        let node = scene.node_mut(camera).unwrap();
        *node.camera_node_mut().unwrap() = layer(Matrix4::new_scaling(2.0));
        assert_eq!(fill_caches(&scene), 0);
    }
}
