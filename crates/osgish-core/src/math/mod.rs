//! Values of plain geometry that nalgebra does not have.

mod affine;
mod bounding_box;
mod bounding_sphere;
mod ellipsoid;

pub use affine::ToLocal;
pub(crate) use affine::{combine, linear_part, move_point, product};
pub use bounding_box::BoundingBox;
pub use bounding_sphere::BoundingSphere;
pub use ellipsoid::Ellipsoid;
