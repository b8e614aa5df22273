//! What the other osgish crates need of this one. It is no part of the public API.

mod cache;
mod globe;
mod links;
mod path_key;

pub use cache::{Edit, GeometryCache, SceneCache};
pub use globe::globe_of;
pub use links::{Link, Links, Serial};
pub use path_key::PathKey;

pub use crate::geometry::Indices;
pub use crate::math::{ToLocal, direction, move_point};
pub use crate::toolkit::{Reading, TreeLine, write_tree};
pub use crate::visit::resume_walk;
