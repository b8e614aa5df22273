//! Room for search trees, whose types this crate does not know. A warm read takes no lock.
//!
//! Whatever fills one must not wait on a work-stealing pool, which could re-enter and deadlock.

use std::any::Any;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::NodeId;

type Value = Box<dyn Any + Send + Sync>;

const ONE_TYPE: &str = "a cache is only ever asked for one type";

/// Something worked out from a geometry, which never changes.
#[derive(Debug, Default)]
pub struct GeometryCache(OnceLock<Value>);

impl GeometryCache {
    #[inline]
    pub fn get_or_build<T: Any + Send + Sync>(&self, build: impl FnOnce() -> T) -> &T {
        self.0
            .get_or_init(|| Box::new(build()))
            .downcast_ref()
            .expect(ONE_TYPE)
    }
}

/// Something worked out from a scene, which is kept through small edits to be patched.
#[derive(Debug, Default)]
pub struct SceneCache {
    current: OnceLock<Value>,
    outdated: Mutex<Outdated>,
}

#[derive(Debug, Default)]
struct Outdated {
    value: Option<Value>,
    /// The nodes whose matrix, mask, positions or geometry may have changed since.
    journal: Vec<NodeId>,
}

impl SceneCache {
    /// The value, made current by `update` from nothing or from an old one and the changed nodes.
    #[inline]
    pub fn get_or_update<T: Any + Send + Sync>(
        &self,
        update: impl FnOnce(Option<T>, &[NodeId]) -> T,
    ) -> &T {
        let value = self.current.get_or_init(|| {
            let mut outdated = self.outdated.lock().unwrap_or_else(PoisonError::into_inner);
            let old = outdated
                .value
                .take()
                .map(|old| *old.downcast().expect(ONE_TYPE));
            let new = update(old, &outdated.journal);
            outdated.journal.clear();
            Box::new(new)
        });
        value.downcast_ref().expect(ONE_TYPE)
    }

    pub(crate) fn note_change(&mut self, node: NodeId, node_count: usize) {
        let outdated = self
            .outdated
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        outdated.value = self.current.take().or(outdated.value.take());
        if outdated.value.is_some() {
            outdated.journal.push(node);
        }
        // A scene that is edited and never asked must not grow its journal for ever.
        if outdated.journal.len() > 2 * node_count {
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
