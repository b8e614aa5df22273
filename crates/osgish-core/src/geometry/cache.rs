//! Caches for data that is derived from a geometry's vertices, such as its BLAS (the BVH over its
//! primitives).
//!
//! An edit does not discard the data. It only notes which vertices have moved, and the data is
//! updated when it is next needed.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::moved::MovedVertices;

const SINGLE_TYPE_INVARIANT: &str = "every caller uses the same type for the cached value";

/// An outdated value, and the vertices that have moved since the value was computed.
type Stale<T> = (T, MovedVertices);

/// A cache for a value whose type is defined in `osgish-intersect`. That crate depends on this one,
/// so the cache cannot name the type, and stores a `dyn Any`.
#[derive(Clone, Debug, Default)]
pub struct GeometryCache(pub(super) Derived<Arc<dyn Any + Send + Sync>>);

impl GeometryCache {
    /// Returns the value if it has been computed and is up to date.
    pub fn get<T: Any>(&self) -> Option<&T> {
        let value = self.0.fresh.get()?;
        Some(value.downcast_ref().expect(SINGLE_TYPE_INVARIANT))
    }

    /// Returns the value, and calls `update` first unless the value is up to date. `update`
    /// receives the outdated value, if there is one, and the vertices that have moved since.
    ///
    /// `update` must not wait on a work-stealing thread pool: the waiting thread could pick up
    /// another query, call this method again and deadlock.
    #[inline]
    pub fn get_or_update<T: Any + Clone + Send + Sync>(
        &self,
        update: impl FnOnce(Option<Stale<T>>) -> T,
    ) -> &T {
        let value = self.0.get_or_update(|stale| {
            Arc::new(update(stale.map(|(value, moved)| {
                let value = value.downcast().expect(SINGLE_TYPE_INVARIANT);
                (Arc::unwrap_or_clone(value), moved)
            })))
        });
        value.downcast_ref().expect(SINGLE_TYPE_INVARIANT)
    }
}

/// A value that is computed on first use, and is updated on the first use after an edit.
#[derive(Debug)]
pub(super) struct Derived<T> {
    fresh: OnceLock<T>,
    /// The outdated value. An update holds this lock until it has filled `fresh`, so a clone on
    /// another thread never finds both fields empty.
    stale: Mutex<Option<Box<Stale<T>>>>,
}

impl<T> Derived<T> {
    #[inline]
    pub(super) fn get_or_update(&self, update: impl FnOnce(Option<Stale<T>>) -> T) -> &T {
        self.fresh.get().unwrap_or_else(|| {
            let mut stale = self.lock_stale();
            self.fresh
                .get_or_init(|| update(stale.take().map(|stale| *stale)))
        })
    }

    /// Marks the value as outdated.
    pub(super) fn note(&mut self, moved: &MovedVertices, vertex_count: usize) {
        let stale = self.stale.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = self.fresh.take() {
            *stale = Some(Box::new((value, MovedVertices::NONE)));
        }
        if let Some(stale) = stale {
            stale.1.add(moved, vertex_count);
        }
    }

    fn lock_stale(&self) -> MutexGuard<'_, Option<Box<Stale<T>>>> {
        self.stale.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Default for Derived<T> {
    fn default() -> Self {
        Self {
            fresh: OnceLock::new(),
            stale: Mutex::new(None),
        }
    }
}

impl<T: Clone> Clone for Derived<T> {
    fn clone(&self) -> Self {
        let stale = self.lock_stale();
        Self {
            fresh: self.fresh.clone(),
            stale: Mutex::new(stale.clone()),
        }
    }
}
