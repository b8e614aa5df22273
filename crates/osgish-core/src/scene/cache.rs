//! Room for search trees, whose types this crate does not know. A warm read takes no lock.
//!
//! Whatever fills one must not wait on a work-stealing pool, which could re-enter and deadlock.

use std::any::Any;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::Link;
use crate::id::NodeId;

type Value = Box<dyn Any + Send + Sync>;

/// So many edits are kept however small the scene.
const MIN_JOURNAL_EDITS: usize = 64;

const SINGLE_TYPE_INVARIANT: &str = "a cache is only ever asked for one type";

/// Something worked out from a scene, which is kept through edits to be patched.
#[derive(Debug, Default)]
pub struct SceneCache {
    current: OnceLock<Value>,
    outdated: Mutex<Outdated>,
}

#[derive(Debug, Default)]
struct Outdated {
    value: Option<Value>,
    /// What has been done since, in order.
    journal: Vec<Edit>,
}

#[derive(Clone, Copy, Debug)]
pub enum Edit {
    /// A transform's or a camera's matrix, or a billboard's positions, may have changed.
    Moved(NodeId),
    /// The node's mask or geometry may have.
    Changed(NodeId),
    Linked {
        parent: NodeId,
        child: Link<NodeId>,
    },
    Unlinked {
        parent: NodeId,
        child: Link<NodeId>,
    },
}

impl SceneCache {
    /// The value, built from nothing or patched after the edits since it was last asked for.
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

    #[inline]
    pub(crate) fn record_edit(&mut self, edit: Edit, node_count: usize) {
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
        // A scene that is edited and never asked must not grow its journal for ever.
        if outdated.journal.len() > 2 * node_count + MIN_JOURNAL_EDITS {
            self.clear();
        }
    }

    pub(crate) fn clear(&mut self) {
        *self = Self::default();
    }
}

impl Clone for SceneCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}
