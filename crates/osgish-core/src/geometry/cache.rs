use std::any::Any;
use std::sync::OnceLock;

type Value = Box<dyn Any + Send + Sync>;

const SINGLE_TYPE_INVARIANT: &str = "a cache is only ever asked for one type";

/// Something worked out from a geometry, which never changes.
#[derive(Debug, Default)]
pub struct GeometryCache(OnceLock<Value>);

impl GeometryCache {
    pub fn get<T: Any>(&self) -> Option<&T> {
        Some(self.0.get()?.downcast_ref().expect(SINGLE_TYPE_INVARIANT))
    }

    #[inline]
    pub fn get_or_build<T: Any + Send + Sync>(&self, build: impl FnOnce() -> T) -> &T {
        self.0
            .get_or_init(|| Box::new(build()))
            .downcast_ref()
            .expect(SINGLE_TYPE_INVARIANT)
    }
}
