//! Geometric types and functions that nalgebra does not provide.

mod affine;
mod bounding_box;
mod bounding_sphere;
mod cluster;
mod cross;
mod ellipsoid;
mod plane;
mod polytope;
mod rotation;

pub use affine::{InverseAffine, linear_part, transform_point};
pub(crate) use affine::{max_axis_scale, mul_matrix, mul_vector, snap_to_affine};
pub use bounding_box::{BoundingBox, TRANSFORM_PADDING};
pub use bounding_sphere::BoundingSphere;
pub use cluster::{Cluster, Sample, median};
pub use cross::{cross_magnitudes, precise_cross, precise_normal};
pub use ellipsoid::{Ellipsoid, Geodetic};
pub use plane::Plane;
pub use polytope::Polytope;
pub use rotation::direction;
pub(crate) use rotation::{look_rotation, rotation_about_axis, shortest_rotation};
