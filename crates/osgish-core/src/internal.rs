//! Items shared with the other osgish crates. They are not part of the public API.

pub use crate::geometry::{
    GeometryCache, Indices, MovedVertices, WeakGeometry, range_and_holes, sorted_set,
};
pub use crate::id::Serial;
pub use crate::material::{Color, ColorMode, CullTest, Priority, Setting, State, Winding};
pub use crate::math::{
    Cluster, InverseAffine, Sample, TRANSFORM_PADDING, cross_magnitudes, direction, linear_part,
    median, precise_cross, precise_normal, transform_point,
};
pub use crate::scene::{
    Checkpoint, Edit, Journal, Link, Links, MovingTriangle, SceneCache, with_ancestors,
};
pub use crate::toolkit::{FnVisitor, TreeLine, escape_control, top_coordinate_systems, write_tree};
pub use crate::visit::{PathKey, resume_walk};
