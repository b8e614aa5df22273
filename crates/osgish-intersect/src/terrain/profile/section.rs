//! The vertical plane of an elevation profile, and 2D coordinates in that plane.

use nalgebra::{Point2, Point3, Vector3};
use osgish_core::internal::direction;
use osgish_core::{BoundingBox, Plane, Polytope};

use crate::segment::LineSegment;
use crate::terrain::coordinates::VerticalLine;

/// The minimum cosine of the angle between the up vectors at a profile's two ends. The ends count
/// as antipodal if that angle is more than about 179°.
const MIN_UP_COSINE: f64 = -0.9998;

/// The plane through the vertical lines at a profile's two ends, with 2D *section coordinates*: x
/// runs along the profile, and y increases upwards along every vertical line.
///
/// On a globe, the vertical lines converge. Section coordinates are then a perspective projection
/// that sends the point of convergence to infinity. The projection makes the vertical lines
/// parallel, and keeps straight lines straight.
pub(super) struct Section {
    pub(super) plane: Plane,
    /// The region between the two vertical lines.
    pub(super) region: Polytope,
    /// The x values of the profile's start and end, in section coordinates.
    pub(super) ends: [f64; 2],
    origin: Point3<f64>,
    along: Vector3<f64>,
    up: Vector3<f64>,
    /// The reciprocal of the depth at which the vertical lines converge. It is 0 in a flat world.
    curvature: f64,
}

impl Section {
    /// Returns the section between two vertical lines, or `None` if the lines coincide or are
    /// antipodal.
    pub(super) fn new(start: &VerticalLine, end: &VerticalLine) -> Option<Self> {
        let chord = end.foot - start.foot;
        let along = *direction(chord).filter(|_| start.up.dot(&end.up) > MIN_UP_COSINE)?;
        let plane = Plane::new(start.foot, along.cross(&start.up))?;
        let up = plane.normal().cross(&along).normalize();

        // The tilt of a line is the distance that it moves along the profile for each unit of
        // height.
        let [start_tilt, end_tilt] =
            [start, end].map(|line| line.up.dot(&along) / line.up.dot(&up));
        let curvature = (end_tilt - start_tilt) / chord.norm();
        let to_origin = if curvature > 0.0 {
            -start_tilt / curvature
        } else {
            0.0
        };

        let sides = [
            Plane::new(start.foot, along - up * start_tilt)?,
            Plane::new(end.foot, up * end_tilt - along)?,
        ];
        Some(Self {
            plane,
            region: Polytope::new(sides),
            ends: [-to_origin, chord.norm() - to_origin],
            origin: start.foot + along * to_origin,
            along,
            up,
            curvature,
        })
    }

    /// Converts a world point to section coordinates.
    pub(super) fn project(&self, point: Point3<f64>) -> Point2<f64> {
        let offset = point - self.origin;
        Point2::new(offset.dot(&self.along), offset.dot(&self.up)) / self.divisor(point)
    }

    /// Returns whether a point has section coordinates. A point at or below the point of
    /// convergence does not.
    pub(super) fn can_project(&self, point: Point3<f64>) -> bool {
        let w = self.divisor(point);
        w > 0.0 && w.is_finite() && self.project(point).iter().all(|x| x.is_finite())
    }

    /// Returns the world point that lies `fraction` of the way from `a` to `b` in section
    /// coordinates. This is perspective-correct interpolation.
    pub(super) fn interpolate(&self, [a, b]: [Point3<f64>; 2], fraction: f64) -> Point3<f64> {
        let weights = [
            (1.0 - fraction) * self.divisor(b),
            fraction * self.divisor(a),
        ];
        LineSegment::new(a, b).point_at(weights[1] / (weights[0] + weights[1]))
    }

    /// Returns the world point whose section coordinates are `(x, 0)`.
    pub(super) fn point_at_x(&self, x: f64) -> Point3<f64> {
        self.origin + self.along * x
    }

    /// Returns three x values in section coordinates: roughly where an AABB starts along the
    /// profile, where its centre is, and where it ends.
    pub(super) fn sample_xs(&self, bounds: &BoundingBox) -> [f64; 3] {
        let half_extent = self.along * self.along.abs().dot(&bounds.half_size());
        [-1.0, 0.0, 1.0].map(|side| self.project(bounds.center() + half_extent * side).x)
    }

    /// Returns the perspective divisor: the homogeneous coordinate w of a point.
    fn divisor(&self, point: Point3<f64>) -> f64 {
        1.0 + self.curvature * (point - self.origin).dot(&self.up)
    }
}
