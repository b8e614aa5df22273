//! What the other osgish crates need of this one. It is no part of the public API.

pub use crate::cache::{Edit, GeometryCache, SceneCache};
pub use crate::geometry::Indices;
pub use crate::material::{Color, ColorMode, CullTest, Priority, Setting, State, Winding};
pub use crate::math::{
    Cluster, InverseAffine, Sample, cross_magnitudes, direction, linear_part, median,
    precise_cross, precise_normal, transform_point,
};
pub use crate::scene::{
    Checkpoint, Link, Links, Serial, root_ellipsoid, top_coordinate_systems, with_ancestors,
};
pub use crate::toolkit::{FnVisitor, TreeLine, escape_control, write_tree};
pub use crate::visit::{PathKey, resume_walk};
