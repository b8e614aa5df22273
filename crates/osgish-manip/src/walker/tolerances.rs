//! The thresholds that the walker derives from its [`Body`].

use super::body::Body;

/// The distance tolerance, as a fraction of the body's radius.
///
/// It must exceed the rounding error of `f32` vertices in a model the size of a building. It must
/// also exceed the rounding error of a capsule sweep on a globe, about 6,400 km from the origin.
const DISTANCE_TOLERANCE_RADII: f64 = 1e-4;
/// Slopes that differ by less than this angle count as equal.
pub(super) const SLOPE_TOLERANCE_RADIANS: f64 = 1e-4;

/// The distance tolerance and the slope limit, precomputed for the walker's comparisons.
#[derive(Clone, Debug)]
pub(super) struct Tolerances {
    /// Lengths that differ by less than this count as equal.
    pub(super) distance: f64,
    /// The tangent of the steepest walkable slope: its rise per unit of horizontal distance.
    pub(super) max_gradient: f64,
    /// The cosine of the steepest walkable slope: the upward component of its unit normal.
    pub(super) min_normal_up: f64,
}

impl Tolerances {
    pub(super) fn new(body: &Body) -> Self {
        let max_slope = body.slope_degrees().to_radians() + SLOPE_TOLERANCE_RADIANS;
        Self {
            distance: DISTANCE_TOLERANCE_RADII * body.radius(),
            max_gradient: max_slope.tan(),
            min_normal_up: max_slope.cos(),
        }
    }
}
