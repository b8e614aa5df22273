//! The fast path of the commonest edit, moving a transform.
//!
//! A loop that moves many transforms waits mostly for their memory. The shorter the loop, the more
//! of those waits the processor can overlap. So while nothing but the TLAS depends on the matrices,
//! one flag stands for all the hooks of an edit, and a move is only listed in the journal.
//!
//! A move that calls the hooks and finds them all idle sets the flag. Whatever begins to depend on
//! the matrices must clear it, by calling [`Scene::require_move_hooks`].

use std::sync::atomic::Ordering;

use slotmap::DefaultKey;

use super::{NodeMut, Scene};
use crate::error::SceneError;
use crate::node::{KindVariant, NodeKind, Transform};

const KIND_INVARIANT: &str = "`transform_mut` has checked the node's kind";

impl<'a> NodeMut<'a> {
    /// Returns the node's [`Transform`] for editing.
    ///
    /// # Errors
    /// Fails if the node is of another kind.
    #[doc(alias = "asTransform", alias = "asMatrixTransform")]
    #[inline(always)]
    pub fn transform_mut(self) -> Result<&'a mut Transform, SceneError> {
        let Self { scene, id } = self;
        let key = id.key;
        let slot = &mut scene.slots[key];
        if !matches!(slot.node.kind, NodeKind::Transform(_)) {
            return Err(SceneError::WrongKind {
                id,
                wanted: Transform::LABEL,
                found: slot.node.kind.label(),
            });
        }

        let skips_hooks =
            slot.bounds.get_mut().is_none() && *scene.cache.skips_move_hooks.get_mut();
        let moved = scene.cache.moved();
        if !skips_hooks || moved.len() == moved.capacity() {
            return Ok(scene.transform_with_hooks(key));
        }
        let transform = Transform::from_kind_mut(&mut scene.slots[key].node.kind);
        scene.cache.moved().push(key);
        Ok(transform.expect(KIND_INVARIANT))
    }
}

impl Scene {
    /// Makes the next move call all its hooks.
    #[inline]
    pub(super) fn require_move_hooks(&self) {
        // Threads that share the scene would contend for the flag if they all wrote to it.
        let flag = &self.cache.skips_move_hooks;
        if flag.load(Ordering::Relaxed) {
            flag.store(false, Ordering::Relaxed);
        }
    }

    /// The general path of [`NodeMut::transform_mut`].
    #[cold]
    fn transform_with_hooks(&mut self, key: DefaultKey) -> &mut Transform {
        // The hooks leave the TLAS outdated, or else the cache empty and its journal without room.
        *self.cache.skips_move_hooks.get_mut() = !self.history.is_recording()
            && !self.globes.has_searched()
            && !self.update_index.is_in_use
            && self.skin_dependents.is_empty();
        let id = self.slots[key].id;
        let transform = NodeMut { scene: self, id }.downcast_mut();
        transform.expect(KIND_INVARIANT)
    }
}
