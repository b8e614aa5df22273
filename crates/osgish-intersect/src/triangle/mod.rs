//! Intersection and distance tests against a single triangle, computed in `f64`.
//!
//! There are three segment intersection tests, which the BLAS calls:
//!
//! - [`moller_trumbore`] is the fast test. It resolves every clear hit and clear miss.
//! - [`watertight`] resolves the cases near an edge or an endpoint, and defines what counts as a
//!   hit.
//! - [`plucker`] replaces both for triangles that are out of scale with the rest of their mesh:
//!   those with a very distant vertex, and those whose coordinates are all comparatively tiny.
//!   It is also used when the segment itself is tiny in the mesh's local space.
//!
//! Proximity queries call [`distance`] to find a triangle's closest point to a point or a segment.
//! They call [`oversized`] to correct that result for a huge triangle. [`distance_simd`] finds
//! the closest points of four triangles at once. [`separation`] finds the closest points of two
//! triangles.
//!
//! An *error bound* is an upper bound on a value's rounding error. A hit is on a *seam* if it is so
//! close to an edge or a corner that a neighbouring triangle may report the same hit.

pub(crate) mod distance;
pub(crate) mod distance_simd;
pub(crate) mod moller_trumbore;
pub(crate) mod moller_trumbore8;
pub(crate) mod oversized;
pub(crate) mod plucker;
pub(crate) mod separation;
pub(crate) mod vectors;
pub(crate) mod watertight;

use nalgebra::Vector3;

use crate::segment::LineSegment;

/// The relative error bound of a coordinate in a geometry's local space. The coordinate is computed
/// from several terms, and its error bound is this fraction of their magnitude.
pub(crate) const RELATIVE_ERROR: f64 = 8.0 * f64::EPSILON;

/// The width of a seam on each side of an edge, as a multiple of the error bound.
pub(crate) const SEAM_ERROR_FACTOR: f64 = 4.0;

/// The intersection of a segment with a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TriangleHit {
    /// The position along the segment, from 0 at its start to 1 at its end.
    pub(crate) t: f64,
    pub(crate) primitive: u32,
    /// The weight of each of the triangle's corners at the hit point.
    pub(crate) barycentric: [f64; 3],
    /// The geometric normal, which is not normalised.
    pub(crate) normal: Vector3<f64>,
    /// The most by which `t` can differ if a neighbouring triangle reports the same point. It is
    /// `None` unless the hit is on a seam.
    pub(crate) seam_tolerance: Option<f64>,
}

/// A segment in a geometry's local space, with each endpoint's error bound on each axis.
#[derive(Clone, Debug)]
pub(crate) struct LocalSegment {
    pub(crate) segment: LineSegment,
    pub(crate) start_error_bound: Vector3<f64>,
    pub(crate) end_error_bound: Vector3<f64>,
}
