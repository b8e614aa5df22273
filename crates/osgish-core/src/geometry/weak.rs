//! [`WeakGeometry`], a key for a cache of data about geometries.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Weak};

use super::{Geometry, Mesh};

/// The identity of a [`Geometry`], without its data.
///
/// A cache that is keyed by clones makes every edit copy the geometry. This key does not: an edit
/// moves the data to a new identity, and the old key expires.
#[derive(Clone, Debug)]
pub struct WeakGeometry(Weak<Mesh>);

impl WeakGeometry {
    /// Returns the key of a geometry and of its clones.
    pub fn new(geometry: &Geometry) -> Self {
        Self(Arc::downgrade(&geometry.0))
    }

    /// Returns whether every geometry that had this key has been dropped or edited.
    pub fn is_expired(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl PartialEq for WeakGeometry {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Eq for WeakGeometry {}

impl Hash for WeakGeometry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}
