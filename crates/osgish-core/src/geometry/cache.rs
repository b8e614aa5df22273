//! A geometry's cache, which holds its BLAS (the BVH over its primitives).
//!
//! The BLAS is defined in `osgish-intersect`, which depends on this crate. The cache cannot name
//! the BLAS's type, so it stores a `dyn Any`.

use std::any::Any;
use std::sync::OnceLock;

type Value = Box<dyn Any + Send + Sync>;

const SINGLE_TYPE_INVARIANT: &str = "every caller uses the same type for the cached value";

/// A value that is derived from a geometry. Geometries are immutable, so the value is never
/// invalidated.
#[derive(Debug, Default)]
pub struct GeometryCache(OnceLock<Value>);

impl GeometryCache {
    /// Returns the value if it has been built.
    pub fn get<T: Any>(&self) -> Option<&T> {
        Some(self.0.get()?.downcast_ref().expect(SINGLE_TYPE_INVARIANT))
    }

    /// Returns the value, and calls `build` first if the cache is empty.
    ///
    /// `build` must not wait on a work-stealing thread pool: the waiting thread could pick up
    /// another query, call this method again and deadlock.
    #[inline]
    pub fn get_or_build<T: Any + Send + Sync>(&self, build: impl FnOnce() -> T) -> &T {
        self.0
            .get_or_init(|| Box::new(build()))
            .downcast_ref()
            .expect(SINGLE_TYPE_INVARIANT)
    }
}
