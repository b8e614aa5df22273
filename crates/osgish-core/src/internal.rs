//! What the other osgish crates need of this one. It is no part of the public API.

pub use crate::cache::{Edit, GeometryCache, SceneCache};
pub use crate::geometry::Indices;
pub use crate::material::{Color, ColorMode, CullTest, Priority, Setting, State, Winding};
pub use crate::math::{ToLocal, direction, linear_part, move_point};
pub use crate::scene::{Link, Links, Serial, globe_of, top_coordinate_systems, with_ancestors};
pub use crate::toolkit::{Reading, TreeLine, printable, write_tree};
pub use crate::visit::{PathKey, resume_walk};
