//! The winding number of one instance around a point.
//!
//! A closed surface's winding number is the sum of the signed [`crossings`] of a ray from the
//! point. The ray here goes along +z. A surface with holes has a *generalised* winding number: its
//! signed solid angle over 4π (Jacobson, Kavan and Sorkine-Hornung, "Robust Inside-Outside
//! Segmentation using Generalized Winding Numbers", 2013). That equals the same sum plus a term for
//! each edge of the [`boundary`], so the cost depends on the holes rather than on the triangles.
//!
//! [`shells`] sorts a geometry's triangles into the closed and the open.

mod boundary;
mod crossings;
mod half_edges;
mod predicates;
mod shells;
mod skirt;
#[cfg(test)]
mod tests;
mod two_sided;
mod weights;

pub(crate) use boundary::WorldBoundary;
pub(crate) use crossings::Crossings;
pub(crate) use shells::Shells;
