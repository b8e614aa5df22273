//! What the other osgish crates need of this one. It is no part of the public API.

pub use crate::cache::{Edit, GeometryCache, SceneCache};
pub use crate::geometry::Indices;
pub use crate::material::{Color, ColorMode, CullTest, Priority, Setting, State, Winding};
pub use crate::math::{
    Cluster, Sample, ToLocal, cross_magnitudes, direction, linear_part, median, move_point,
    precise_cross, precise_normal,
};
pub use crate::scene::{
    Checkpoint, Link, Links, Serial, globe_of, top_coordinate_systems, with_ancestors,
};
pub use crate::toolkit::{Reading, TreeLine, printable, write_tree};
pub use crate::visit::{PathKey, resume_walk};
