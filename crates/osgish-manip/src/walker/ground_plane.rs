//! The plane of the ground under the walker, and the test of which slopes are walkable.

use nalgebra::{Point3, Vector3};

use super::tolerances::SLOPE_TOLERANCE_RADIANS;
use super::{Walker, horizontal};

/// A plane that is flat enough to walk on. The walker moves along this plane. The height of a stair
/// or kerb is measured from the plane too.
#[derive(Clone, Copy, Debug)]
pub(super) struct GroundPlane {
    /// Any point on the plane.
    pub(super) point: Point3<f64>,
    /// A horizontal vector that points uphill. Its length is the rise per unit of distance.
    pub(super) gradient: Vector3<f64>,
}

impl GroundPlane {
    /// Returns the horizontal plane through `point`.
    pub(super) fn flat(point: Point3<f64>) -> Self {
        Self {
            point,
            gradient: Vector3::zeros(),
        }
    }

    /// Returns a very slightly steeper plane.
    ///
    /// When the walker goes up a V-shaped crease between two faces, rounding error could send its
    /// motion into one of the faces. Following the steeper plane keeps the walker clear of both.
    pub(super) fn steepened(mut self) -> Self {
        self.gradient *= 1.0 + SLOPE_TOLERANCE_RADIANS;
        self
    }

    /// Returns the height of `point` above the plane, measured along `up`.
    pub(super) fn height_of(&self, point: Point3<f64>, up: Vector3<f64>) -> f64 {
        (point - self.point).dot(&(up - self.gradient))
    }

    /// Adds the rise or drop that makes a horizontal motion follow the plane.
    pub(super) fn follow(&self, motion: Vector3<f64>, up: Vector3<f64>) -> Vector3<f64> {
        motion + up * self.gradient.dot(&motion)
    }
}

impl Walker {
    /// Returns the plane that the walker stands on. In the air, this is a horizontal plane through
    /// the feet.
    pub(super) fn ground_plane(&self) -> GroundPlane {
        match self.support {
            Some(support) => support.ground,
            None => GroundPlane::flat(self.feet),
        }
    }

    /// Returns whether a surface with this unit normal is within the body's slope limit.
    pub(super) fn is_walkable(&self, normal: Vector3<f64>) -> bool {
        normal.dot(&self.up) >= self.tolerances.min_normal_up
    }

    /// Returns the plane with this point and unit normal, or `None` if it is too steep to walk on.
    pub(super) fn walkable_plane(
        &self,
        point: Point3<f64>,
        normal: Vector3<f64>,
    ) -> Option<GroundPlane> {
        let gradient = -horizontal(normal, self.up) / normal.dot(&self.up);
        self.is_walkable(normal)
            .then_some(GroundPlane { point, gradient })
    }

    /// Returns the vertical gap under the feet when the capsule rests on a slope.
    ///
    /// The feet are the capsule's lowest point. A slope touches the capsule's rounded bottom off
    /// centre, which leaves the feet in the air. `normal_up` is the upward component of the slope's
    /// unit normal.
    pub(super) fn gap_above_slope(&self, normal_up: f64) -> f64 {
        self.body.radius() * (normal_up.abs().recip() - 1.0)
    }

    /// Returns the height of the highest step that can be climbed, with an allowance for rounding.
    pub(super) fn max_step_height(&self) -> f64 {
        self.body.step_height() + self.tolerances.distance
    }
}
