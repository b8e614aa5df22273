//! Tests against a single triangle: where a segment hits it, and how close a point or a segment comes.

pub(crate) mod distance;
pub(crate) mod moller_trumbore;
pub(crate) mod oversized;
pub(crate) mod plucker;
pub(crate) mod watertight;

use nalgebra::Vector3;

use crate::segment::LineSegment;

/// The rounding error of a local coordinate, for each unit of the numbers that went into it.
pub(crate) const RELATIVE_ERROR: f64 = 8.0 * f64::EPSILON;

/// A crossing within this many slacks of an edge may be claimed by a neighbour too.
pub(crate) const SEAM_ERROR_FACTOR: f64 = 4.0;

/// Where a segment meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TriangleHit {
    pub(crate) t: f64,
    pub(crate) primitive: u32,
    pub(crate) barycentric: [f64; 3],
    /// Not of unit length.
    pub(crate) normal: Vector3<f64>,
    /// If it lies on an edge or a corner: how far off in ratio a neighbour may find the same point.
    pub(crate) seam_tolerance: Option<f64>,
}

/// The segment, and how far off each of its ends may be along each axis.
#[derive(Clone, Debug)]
pub(crate) struct LocalSegment {
    pub(crate) segment: LineSegment,
    pub(crate) start_error_bound: Vector3<f64>,
    pub(crate) end_error_bound: Vector3<f64>,
}
