//! The scene's cache, which holds the TLAS, and the journal of edits that keeps the TLAS current.
//!
//! The TLAS is the BVH over the scene's instances. It is defined in `osgish-intersect`, so the
//! cache stores it as `dyn Any`. An edit reaches the TLAS in three steps:
//!
//! 1. The editing method, in `edit.rs` or `node_mut.rs`, passes an [`Edit`] to
//!    [`Scene::record_edit`].
//! 2. [`SceneCache::record_edit`] moves the TLAS from `current` to `outdated`, and appends the
//!    edit to the journal.
//! 3. The next query calls [`SceneCache::get_or_update`], which finds `current` empty. It passes
//!    the outdated TLAS and the journal to the query's `patch` closure (`Tlas::apply_edits`), and
//!    moves the result back to `current`.
//!
//! Replacing a node or changing the root calls [`SceneCache::clear`] instead, so the next query
//! builds a new TLAS. Edits to switches, LODs and sequences are not recorded, because every query
//! checks which children are active.

use std::any::Any;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::{Link, Scene};
use crate::id::NodeId;

type Value = Box<dyn Any + Send + Sync>;

/// The journal can hold this many edits, plus two for each node in the scene.
const MIN_JOURNAL_EDITS: usize = 64;

const SINGLE_TYPE_INVARIANT: &str = "every caller uses the same type for the cached value";

/// A value that is derived from a scene, and is patched after edits rather than rebuilt.
#[derive(Debug, Default)]
pub struct SceneCache {
    /// The value, if the scene has not been edited since it was last built or patched. Reading this
    /// field takes no lock.
    current: OnceLock<Value>,
    /// Locked only by the thread that is filling `current`.
    outdated: Mutex<Outdated>,
}

/// An outdated value, together with the edits that made it out of date.
#[derive(Debug, Default)]
struct Outdated {
    value: Option<Value>,
    /// The edits since `value` was last current, oldest first.
    journal: Vec<Edit>,
}

/// An entry in the journal of edits.
#[derive(Clone, Copy, Debug)]
pub enum Edit {
    /// The matrix of a transform or camera node, or the positions of a billboard, may have changed.
    Moved(NodeId),
    /// The node's mask or geometry may have changed.
    Changed(NodeId),
    /// A child was added to `parent`.
    Linked {
        /// The parent.
        parent: NodeId,
        /// The link to the child.
        child: Link<NodeId>,
    },
    /// A child was removed from `parent`.
    Unlinked {
        /// The parent.
        parent: NodeId,
        /// The link to the child.
        child: Link<NodeId>,
    },
}

impl Scene {
    /// Returns the cache that holds the scene's TLAS.
    #[doc(hidden)]
    #[inline]
    pub fn cache(&self) -> &SceneCache {
        &self.cache
    }

    /// Records an edit, so that the next query can patch the TLAS.
    #[inline]
    pub(super) fn record_edit(&mut self, edit: Edit) {
        self.cache.record_edit(edit, self.slots.len());
    }
}

impl SceneCache {
    /// Returns the up-to-date value.
    ///
    /// This method calls `build` if the cache is empty, or passes the old value and the journal to
    /// `patch` if the scene has been edited. Neither closure may wait on a work-stealing thread
    /// pool: the waiting thread could pick up another query, call this method again and deadlock.
    #[inline]
    pub fn get_or_update<T: Any + Send + Sync>(
        &self,
        build: impl FnOnce() -> T,
        patch: impl FnOnce(&mut T, &[Edit]),
    ) -> &T {
        let value = self.current.get_or_init(|| {
            let mut outdated = self.outdated.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(mut value) = outdated.value.take() else {
                return Box::new(build());
            };
            patch(
                value.downcast_mut().expect(SINGLE_TYPE_INVARIANT),
                &outdated.journal,
            );
            outdated.journal.clear();
            value
        });
        value.downcast_ref().expect(SINGLE_TYPE_INVARIANT)
    }

    /// Marks the value as outdated and appends `edit` to the journal. An empty cache records
    /// nothing.
    #[inline]
    fn record_edit(&mut self, edit: Edit, node_count: usize) {
        let outdated = self
            .outdated
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(current) = self.current.take() {
            outdated.value = Some(current);
        }
        if outdated.value.is_some() {
            outdated.journal.push(edit);
        }
        // Limit the journal's growth in a scene that is edited often but no longer queried.
        if outdated.journal.len() > 2 * node_count + MIN_JOURNAL_EDITS {
            self.clear();
        }
    }

    /// Drops the value and the journal, so that the next query builds a new value.
    pub(crate) fn clear(&mut self) {
        *self = Self::default();
    }
}

/// A cloned scene starts with an empty cache.
impl Clone for SceneCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}
