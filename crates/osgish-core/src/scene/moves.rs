//! The fast path of the commonest edit, moving a transform.
//!
//! A loop that moves many transforms waits mostly for their memory. The shorter the loop, the more
//! of those waits the processor can overlap. So only the case in which nothing but the TLAS depends
//! on the transform is inlined. That takes a third off the time of a move.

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
        let slot = &scene.slots[key];
        if !matches!(slot.node.kind, NodeKind::Transform(_)) {
            return Err(SceneError::WrongKind {
                id,
                wanted: Transform::LABEL,
                found: slot.node.kind.label(),
            });
        }
        let unchecked = &scene.update_index.unchecked;
        let is_simple = slot.bounds.get().is_none()
            && unchecked.len() != unchecked.capacity()
            && !scene.history.is_recording()
            && !scene.globes.has_searched()
            && scene.skin_dependents.is_empty()
            && scene.cache.has_room_for_move();
        if !is_simple {
            return Ok(scene.transform_with_all_hooks(key));
        }

        let transform = Transform::from_kind_mut(&mut scene.slots[key].node.kind);
        scene.update_index.unchecked.push(key);
        scene.cache.moved().push(key);
        Ok(transform.expect(KIND_INVARIANT))
    }
}

impl Scene {
    #[cold]
    fn transform_with_all_hooks(&mut self, key: DefaultKey) -> &mut Transform {
        let id = self.slots[key].id;
        let transform = NodeMut { scene: self, id }.downcast_mut();
        transform.expect(KIND_INVARIANT)
    }
}
