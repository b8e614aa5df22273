//! A moving capsule, by conservative advancement (Mirtich, "Impulse-based Dynamic Simulation of
//! Rigid Body Systems", 1996).
//!
//! The distance between convex things is a convex function of how far one has moved. Newton's
//! method therefore comes to the first contact from the near side, and never steps past it.

use nalgebra::{Point3, Vector3};
use osgish_core::{BoundingBox, Flow};

use super::nearest_triangle::NearestTriangle;
use super::{Capsule, Touch};
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::segment::{LineSegment, SlabRay, world_margin};
use crate::triangle::distance::ClosestPoints;
use crate::triangle::oversized::{
    clip_to_cube, is_oversized, max_abs_coordinate, robust_closest_points,
};

/// A gap counts as contact below this, for each unit of the coordinates in play.
const SLACK: f64 = 64.0 * f64::EPSILON;

/// A face takes one step and an edge about five. A graze, the slowest, halves its way each time.
const MAX_ADVANCEMENT_STEPS: usize = 64;

impl Query<'_> {
    /// The first triangle that a capsule would run into if it were moved by `motion`.
    ///
    /// It can be moved by the hit's ratio of that, and is then short of the triangle by about 1e-14
    /// of the coordinates. A triangle that it already touches stops it, at ratio 0, only if it would
    /// go further in or the triangle meets its axis; so it can slide along a floor or back out.
    ///
    /// ```
    /// # use osgish_core::{Scene, Shape};
    /// # use osgish_intersect::{Capsule, Query};
    /// let scene = Scene::with_root(Shape::cuboid([9.0, 9.0, 1.0]).build()?);
    /// let ball = Capsule::sphere([2.0, 3.0, 6.5], 0.5);
    /// let landing = Query::new(&scene).sweep(ball, [0.0, 0.0, -10.0]);
    /// assert!(landing.is_some_and(|touch| (touch.hit().ratio() - 0.5).abs() < 1e-12));
    /// # Ok::<(), osgish_core::GeometryError>(())
    /// ```
    pub fn sweep(&self, capsule: Capsule, motion: impl Into<Vector3<f64>>) -> Option<Touch> {
        let (motion, center) = (motion.into(), capsule.center());
        let size = center.coords.amax() + capsule.half_size().max() + motion.amax();
        let margin = capsule.half_size().add_scalar(world_margin(size, 0.0));
        let extent = capsule.half_size().max() + motion.amax();
        let mut sweep = Sweep {
            capsule,
            motion,
            size,
            extent,
            center,
            track: SlabRay::new(center, motion, margin),
            best: NearestTriangle::new(1.0),
        };
        if capsule.is_valid() && motion.sum().is_finite() {
            self.intersect(&mut sweep);
        }
        sweep.best.map_candidate(self.scene(), center, |first| {
            let ratio = sweep.best.priority;
            let axis = sweep.axis_at(ratio);
            let rough = ClosestPoints::triangle_segment(&first.corners, &axis);
            Touch::new(
                first,
                ratio,
                &robust_closest_points(rough, &first.corners, &axis, || f64::INFINITY)?,
                capsule.radius,
                -motion,
            )
        })
    }
}

struct Sweep {
    capsule: Capsule,
    motion: Vector3<f64>,
    /// Of the largest coordinates that the capsule has on its way.
    size: f64,
    /// The capsule's centre at the start.
    center: Point3<f64>,
    /// How far the capsule reaches from there on its way.
    extent: f64,
    track: SlabRay,
    /// By the ratio.
    best: NearestTriangle,
}

impl Intersector for Sweep {
    #[inline]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        self.track.clip_to_aabb(bounds).map(|[enter, _]| enter)
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        let contact = if is_oversized(&candidate.corners, self.center, self.extent) {
            self.first_contact_with_oversized(&candidate.corners)
        } else {
            self.first_contact(&candidate.corners)
        };
        if let Some(ratio) = contact {
            self.best.update(candidate, ratio);
        }
        Flow::Continue
    }

    #[inline]
    fn cutoff(&self) -> f64 {
        self.best.priority
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.capsule.center())
    }

    fn query_bounds(&self) -> Option<BoundingBox> {
        let moved = Capsule {
            axis: self.axis_at(self.best.priority),
            ..self.capsule
        };
        let margin = world_margin(self.size, 0.0);
        Some(
            self.capsule
                .padded_aabb(margin)
                .union(moved.padded_aabb(margin)),
        )
    }
}

impl Sweep {
    fn axis_at(&self, ratio: f64) -> LineSegment {
        let axis = self.capsule.axis;
        let shift = self.motion * ratio;
        LineSegment::new(axis.start + shift, axis.end + shift)
    }

    #[cold]
    fn first_contact_with_oversized(&self, corners: &[Point3<f64>; 3]) -> Option<f64> {
        clip_to_cube(corners, self.center, 2.0 * self.extent)
            .filter_map(|part| self.first_contact(&part))
            .reduce(f64::min)
    }

    /// The ratio at which it is stopped.
    #[inline(always)]
    fn first_contact(&self, corners: &[Point3<f64>; 3]) -> Option<f64> {
        let radius = self.capsule.radius;
        let slack = SLACK * (self.size + max_abs_coordinate(corners));
        let mut ratio = self.reaches_plane(corners, slack)?;
        for step in 1.. {
            if ratio > self.best.priority {
                break;
            }
            let gap = ClosestPoints::triangle_segment(corners, &self.axis_at(ratio));
            let distance = gap.to_segment.norm();
            let approach = -self.motion.dot(&gap.to_segment) / distance;
            let is_on_axis = distance <= slack / 8.0;
            if !(is_on_axis || approach > slack / 8.0) {
                break;
            }
            if distance <= radius + slack || step == MAX_ADVANCEMENT_STEPS {
                return Some(ratio);
            }
            ratio += (distance - radius - slack / 2.0) / approach;
        }
        None
    }

    /// The ratio at which it comes to the triangle's plane, if it goes in. That settles most
    /// triangles, and keeps a capsule that slides along a floor from catching on the floor's seams.
    #[inline(always)]
    fn reaches_plane(&self, [a, b, c]: &[Point3<f64>; 3], slack: f64) -> Option<f64> {
        let Capsule { axis, radius } = self.capsule;
        let normal = (b - a).cross(&(c - a));
        let height = |end: Point3<f64>| normal.dot(&(end - a));
        let (start, end, length) = (height(axis.start), height(axis.end), normal.norm());
        let side = start.signum();
        let clearance = (start * side).min(end * side) / length - radius;
        let approach = -side * normal.dot(&self.motion) / length;
        // A sliver has no plane to speak of, and then these are NaN.
        if !(clearance > -slack / 4.0 && radius + clearance > slack / 8.0) {
            return Some(0.0);
        }
        let goes_in = approach > slack / 8.0 && approach >= clearance - slack / 2.0;
        goes_in.then(|| ((clearance - slack / 2.0) / approach).max(0.0))
    }
}
