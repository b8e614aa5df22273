//! What the other osgish crates need of this one. It is no part of the public API.

mod cache;
mod path_key;

pub use cache::{GeometryCache, SceneCache};
pub use path_key::PathKey;

pub use crate::math::ToLocal;
pub use crate::visit::resume_walk;
