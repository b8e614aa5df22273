//! The scene's cache, which holds the TLAS, and the journal of edits that keeps the TLAS current.
//!
//! The TLAS is the BVH over the scene's instances. It is defined in `osgish-intersect`, so the
//! cache stores it as a trait object. An edit reaches the TLAS in three steps:
//!
//! 1. The editing method, in `edit.rs` or `node_mut.rs`, passes an [`Edit`] to
//!    [`Scene::record_edit`], or a moved node to [`Scene::record_move`].
//! 2. [`SceneCache::open_journal`] moves the TLAS from `current` to `outdated`, and the edit is
//!    appended to the [`Journal`].
//! 3. The next query calls [`SceneCache::get_or_update`], which finds `current` empty. It passes
//!    the outdated TLAS and the journal to the query's `patch` closure (`Tlas::apply_edits`), and
//!    moves the result back to `current`.
//!
//! Changing the root calls [`SceneCache::clear`] instead, so the next query builds a new TLAS.
//! Edits to switches, LODs and sequences are not recorded, because every query checks which
//! children are active.

use std::any::Any;
use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use slotmap::DefaultKey;

use super::{Link, NodeRef, Scene};
use crate::id::NodeId;
use crate::node::NodeKind;

type Value = Box<dyn AnyCached>;

/// The journal is full when it holds this many edits, plus two for each node in the scene.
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
    /// Whether a move needs only to be listed in the journal (see `moves.rs`). This is never set
    /// while `current` is.
    pub(super) skips_move_hooks: AtomicBool,
}

/// A cached value, and the function that makes it drop its handles to a drawable's geometry.
#[derive(Debug)]
struct Cached<T> {
    value: T,
    release_geometry: fn(&mut T, NodeRef<'_>),
}

/// A [`Cached`] value of any type.
trait AnyCached: Any + Debug + Send + Sync {
    fn release_geometry(&mut self, drawable: NodeRef<'_>);
}

impl<T: Any + Debug + Send + Sync> AnyCached for Cached<T> {
    fn release_geometry(&mut self, drawable: NodeRef<'_>) {
        (self.release_geometry)(&mut self.value, drawable);
    }
}

/// An outdated value, together with the edits that made it out of date.
#[derive(Debug, Default)]
struct Outdated {
    value: Option<Value>,
    journal: Journal,
    /// The drawables that `journal` already lists as changed. Without this set, a skinned drawable
    /// would be listed once for each joint that moves.
    changed_drawables: HashSet<NodeId>,
}

/// The edits since a cached value was last current.
#[derive(Debug, Default)]
pub struct Journal {
    /// The transforms and camera nodes whose matrices may have changed, and the billboards whose
    /// positions may have, each by its [key](NodeId::key). A node may be listed several times.
    pub moved: Vec<DefaultKey>,
    /// All other edits, oldest first.
    pub edits: Vec<Edit>,
}

/// An edit other than a move.
#[derive(Clone, Copy, Debug)]
pub enum Edit {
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
    #[inline(always)]
    pub(super) fn record_edit(&mut self, edit: Edit) {
        if let Edit::Changed(id) = edit
            && matches!(self.slots[id.key].node.kind, NodeKind::Drawable(_))
            && !self.release_geometry(id)
        {
            return;
        }
        if let Some(journal) = self.cache.open_journal(self.slots.len()) {
            journal.edits.push(edit);
        }
    }

    /// Records that a node is about to move, so that the next query can patch the TLAS.
    pub(super) fn record_move(&mut self, id: NodeId) {
        if let Some(journal) = self.cache.open_journal(self.slots.len()) {
            journal.moved.push(id.key);
        }
    }

    /// Makes the cached value drop its handles to a drawable's geometry. Returns `false` if there
    /// is no value, or if the journal already lists the drawable as changed.
    fn release_geometry(&mut self, drawable: NodeId) -> bool {
        let outdated = self.cache.mark_outdated();
        let is_first_change = |_: &mut Value| outdated.changed_drawables.insert(drawable);
        let Some(mut value) = outdated.value.take_if(is_first_change) else {
            return false;
        };
        value.release_geometry(self.expect_node(drawable));
        self.cache.mark_outdated().value = Some(value);
        true
    }
}

impl SceneCache {
    /// Returns the up-to-date value.
    ///
    /// This method calls `build` if the cache is empty, or passes the old value and the journal to
    /// `patch` if the scene has been edited. Neither closure may wait on a work-stealing thread
    /// pool: the waiting thread could pick up another query, call this method again and deadlock.
    ///
    /// `release_geometry` is called before a drawable's geometry is edited, and drops the value's
    /// handles to it. A geometry that has only one owner is edited in place, without a copy.
    #[inline]
    pub fn get_or_update<T: Any + Debug + Send + Sync>(
        &self,
        build: impl FnOnce() -> T,
        patch: impl FnOnce(&mut T, &Journal),
        release_geometry: fn(&mut T, NodeRef<'_>),
    ) -> &T {
        let value = self.current.get_or_init(|| {
            self.skips_move_hooks.store(false, Ordering::Relaxed);
            let mut outdated = self.outdated.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(mut value) = outdated.value.take() else {
                return Box::new(Cached {
                    value: build(),
                    release_geometry,
                });
            };
            let erased: &mut dyn Any = &mut *value;
            let cached: &mut Cached<T> = erased.downcast_mut().expect(SINGLE_TYPE_INVARIANT);
            patch(&mut cached.value, &outdated.journal);
            outdated.journal.moved.clear();
            outdated.journal.edits.clear();
            outdated.changed_drawables.clear();
            value
        });
        let erased: &dyn Any = &**value;
        let cached: &Cached<T> = erased.downcast_ref().expect(SINGLE_TYPE_INVARIANT);
        &cached.value
    }

    /// Returns the journal's list of moved nodes.
    #[inline(always)]
    pub(super) fn moved(&mut self) -> &mut Vec<DefaultKey> {
        let outdated = self.outdated.get_mut();
        &mut outdated
            .unwrap_or_else(PoisonError::into_inner)
            .journal
            .moved
    }

    /// Marks the value as outdated, and returns the journal. Returns `None` if the cache is empty.
    #[inline]
    fn open_journal(&mut self, node_count: usize) -> Option<&mut Journal> {
        // Limit the journal's growth in a scene that is edited often but no longer queried.
        let Journal { moved, edits } = &self.mark_outdated().journal;
        if moved.len() + edits.len() >= 2 * node_count + MIN_JOURNAL_EDITS {
            self.clear();
        }
        let outdated = self.mark_outdated();
        outdated.value.is_some().then_some(&mut outdated.journal)
    }

    /// Moves the value from `current` to `outdated`, and returns the latter.
    #[inline]
    fn mark_outdated(&mut self) -> &mut Outdated {
        let outdated = self
            .outdated
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(current) = self.current.take() {
            outdated.value = Some(current);
        }
        outdated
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
