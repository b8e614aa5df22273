use nalgebra::{Point2, Point3, Vector3};
use osgish_core::internal::direction;
use osgish_core::{BoundingBox, Plane, Polytope};

use crate::segment::LineSegment;
use crate::terrain::coordinates::Plumb;

/// Ends whose ups have a lesser cosine, about 1° from opposite, are taken to be that.
const OPPOSITE: f64 = -0.9998;

/// The upright plane between two plumb lines, and a drawing of it in which up is the same everywhere.
///
/// On a globe the drawing is in perspective, with the point where the two lines meet sent to
/// infinity. That keeps what is straight straight.
pub(super) struct Section {
    pub(super) plane: Plane,
    pub(super) region: Polytope,
    /// The x of the ends in the drawing.
    pub(super) ends: [f64; 2],
    origin: Point3<f64>,
    along: Vector3<f64>,
    up: Vector3<f64>,
    /// One over the depth at which the lines meet.
    curvature: f64,
}

impl Section {
    pub(super) fn new(start: &Plumb, end: &Plumb) -> Option<Self> {
        let chord = end.foot - start.foot;
        let along = *direction(chord).filter(|_| start.up.dot(&end.up) > OPPOSITE)?;
        let plane = Plane::new(start.foot, along.cross(&start.up))?;
        let up = plane.normal().cross(&along).normalize();
        let [back, forth] = [start, end].map(|it| it.up.dot(&along) / it.up.dot(&up));
        let curvature = (forth - back) / chord.norm();
        let to_origin = if curvature > 0.0 {
            -back / curvature
        } else {
            0.0
        };
        let sides = [
            Plane::new(start.foot, along - up * back)?,
            Plane::new(end.foot, up * forth - along)?,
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

    pub(super) fn drawn(&self, point: Point3<f64>) -> Point2<f64> {
        let offset = point - self.origin;
        Point2::new(offset.dot(&self.along), offset.dot(&self.up)) / self.depth(point)
    }

    /// Returns whether a point has a place in the drawing. Where the plumb lines meet, it has none.
    pub(super) fn can_draw(&self, point: Point3<f64>) -> bool {
        let depth = self.depth(point);
        depth > 0.0 && depth.is_finite() && self.drawn(point).iter().all(|x| x.is_finite())
    }

    /// The point that is drawn so far from one to another.
    pub(super) fn between(&self, [a, b]: [Point3<f64>; 2], share: f64) -> Point3<f64> {
        let weights = [(1.0 - share) * self.depth(b), share * self.depth(a)];
        LineSegment::new(a, b).point_at(weights[1] / (weights[0] + weights[1]))
    }

    /// A point that is drawn at `x`.
    pub(super) fn at(&self, x: f64) -> Point3<f64> {
        self.origin + self.along * x
    }

    /// The x of the middle of a box in the drawing, and about those of its sides.
    pub(super) fn across(&self, bounds: &BoundingBox) -> [f64; 3] {
        let reach = self.along * self.along.abs().dot(&bounds.half_size());
        [-1.0, 0.0, 1.0].map(|way| self.drawn(bounds.center() + reach * way).x)
    }

    fn depth(&self, point: Point3<f64>) -> f64 {
        1.0 + self.curvature * (point - self.origin).dot(&self.up)
    }
}
