//! Capsule casts by conservative advancement (Mirtich, "Impulse-based Dynamic Simulation of Rigid
//! Body Systems", 1996).
//!
//! When one convex shape translates relative to another, their distance is a convex function of the
//! time `t`. Newton's method therefore approaches the time of first contact from earlier times, and
//! never steps past it.

use nalgebra::{Point3, Vector3};
use osgish_core::{BoundingBox, Flow, Scene};

use super::nearest_triangle::NearestTriangle;
use super::{Capsule, Touch};
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::segment::{LineSegment, SlabRay, world_margin};
use crate::triangle::distance::ClosestPoints;
use crate::triangle::oversized::{
    clip_to_cube, is_oversized, max_abs_coordinate, robust_closest_points,
};

/// The gap below which two shapes are in contact, relative to the magnitude of their coordinates.
const RELATIVE_CONTACT_TOLERANCE: f64 = 64.0 * f64::EPSILON;

/// The largest number of Newton steps for one triangle. Contact with a face takes one step, and
/// contact with an edge about five. A grazing contact is slowest, since each step only halves the
/// remaining motion.
const MAX_ADVANCEMENT_STEPS: usize = 64;

impl Query<'_> {
    /// Performs a shape cast: returns the first triangle that a capsule would hit if it were
    /// translated by `motion`.
    ///
    /// The hit's ratio is the fraction of `motion` that the capsule can travel freely. After
    /// travelling that far, the capsule is short of the triangle by about 1e-14 times the magnitude
    /// of the coordinates.
    ///
    /// A triangle that the capsule already touches is normally ignored. It is a hit, at ratio 0,
    /// only if the motion would deepen the contact or if the triangle meets the capsule's axis. A
    /// capsule can therefore slide along a floor or back out of a wall.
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
    #[doc(alias = "shape_cast")]
    pub fn sweep(&self, capsule: Capsule, motion: impl Into<Vector3<f64>>) -> Option<Touch> {
        let motion = motion.into();
        let mut query = SweepQuery::new(capsule, motion);
        if capsule.is_valid() && motion.sum().is_finite() {
            self.intersect(&mut query);
        }
        query.first_contact(self.scene())
    }
}

/// The intersector for [`Query::sweep`]. An intersector ranks AABBs and triangles by a *priority*,
/// lowest first. Here the priority is the time `t`, from 0 at the start of the motion to 1 at the
/// end.
pub(super) struct SweepQuery {
    capsule: Capsule,
    motion: Vector3<f64>,
    /// An upper bound on the capsule's absolute coordinates during the motion.
    magnitude: f64,
    /// The capsule's centre at the start of the motion.
    center: Point3<f64>,
    /// The half size of a cube around `center` that contains the capsule throughout the motion.
    extent: f64,
    /// The path of the capsule's centre. It is tested against AABBs that are enlarged by the
    /// capsule's half size.
    center_ray: SlabRay,
    /// The triangle with the earliest contact so far.
    first: NearestTriangle,
    /// The closest points at that contact, if they are known.
    closest: Option<ClosestPoints>,
}

impl Intersector for SweepQuery {
    #[inline]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        let [t_enter, _] = self.center_ray.clip_to_aabb(bounds)?;
        Some(t_enter)
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        let corners = &candidate.corners;
        let impact = if is_oversized(corners, self.center, self.extent) {
            self.time_of_impact_oversized(corners).map(|t| (t, None))
        } else {
            self.time_of_impact(corners)
                .map(|(t, closest)| (t, Some(closest)))
        };
        if let Some((t, closest)) = impact
            && self.first.update(candidate, t)
        {
            self.closest = closest;
        }
        Flow::Continue
    }

    #[inline]
    fn cutoff(&self) -> f64 {
        self.first.priority
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.capsule.center())
    }

    fn query_bounds(&self) -> Option<BoundingBox> {
        let moved_capsule = Capsule {
            axis: self.axis_at(self.first.priority),
            ..self.capsule
        };
        let margin = world_margin(self.magnitude, 0.0);
        let start_bounds = self.capsule.padded_aabb(margin);
        Some(start_bounds.union(moved_capsule.padded_aabb(margin)))
    }
}

impl SweepQuery {
    #[inline]
    pub(super) fn new(capsule: Capsule, motion: Vector3<f64>) -> Self {
        let center = capsule.center();
        let half_size = capsule.half_size();
        let magnitude = center.coords.amax() + half_size.max() + motion.amax();
        let margin = half_size.add_scalar(world_margin(magnitude, 0.0));
        Self {
            capsule,
            motion,
            magnitude,
            center,
            extent: half_size.max() + motion.amax(),
            center_ray: SlabRay::new(center, motion, margin),
            first: NearestTriangle::new(1.0),
            closest: None,
        }
    }

    /// Returns the contact with the first triangle, at the time of impact.
    #[inline]
    pub(super) fn first_contact(&mut self, scene: &Scene) -> Option<Touch> {
        let known_closest = self.closest.take();
        self.first.map_candidate(scene, self.center, |triangle| {
            let t = self.first.priority;
            let axis = self.axis_at(t);
            let corners = &triangle.corners;
            let estimate =
                known_closest.unwrap_or_else(|| ClosestPoints::triangle_segment(corners, &axis));
            let closest = robust_closest_points(estimate, corners, &axis, || f64::INFINITY)?;
            Touch::new(triangle, t, &closest, self.capsule.radius, -self.motion)
        })
    }

    /// Returns the capsule's axis at time `t`.
    fn axis_at(&self, t: f64) -> LineSegment {
        let axis = self.capsule.axis;
        let translation = self.motion * t;
        LineSegment::new(axis.start + translation, axis.end + translation)
    }

    /// Returns the time of impact with a triangle that is far larger than the sweep. The triangle
    /// is first clipped to a cube around the sweep, to avoid the rounding error of distant corners.
    #[cold]
    fn time_of_impact_oversized(&self, corners: &[Point3<f64>; 3]) -> Option<f64> {
        clip_to_cube(corners, self.center, 2.0 * self.extent)
            .filter_map(|clipped_triangle| self.time_of_impact(&clipped_triangle))
            .map(|(t, _)| t)
            .reduce(f64::min)
    }

    /// Returns the time at which a triangle stops the capsule, and the closest points at that time.
    /// Returns `None` if the triangle does not stop the capsule, or does so after the earliest
    /// contact so far.
    #[inline(always)]
    fn time_of_impact(&self, corners: &[Point3<f64>; 3]) -> Option<(f64, ClosestPoints)> {
        let radius = self.capsule.radius;
        let tolerance = RELATIVE_CONTACT_TOLERANCE * (self.magnitude + max_abs_coordinate(corners));
        let mut t = self.time_to_reach_plane(corners, tolerance)?;
        for step in 1.. {
            if t > self.first.priority {
                break;
            }
            let closest = ClosestPoints::triangle_segment(corners, &self.axis_at(t));
            let distance = closest.to_segment.norm();
            let closing_speed = -self.motion.dot(&closest.to_segment) / distance;

            // The distance is convex in `t`, so once it stops shrinking there can be no contact.
            let meets_axis = distance <= tolerance / 8.0;
            let is_closing = closing_speed > tolerance / 8.0;
            if !meets_axis && !is_closing {
                break;
            }
            if distance <= radius + tolerance || step == MAX_ADVANCEMENT_STEPS {
                return Some((t, closest));
            }

            // Take a Newton step that aims for a gap of half the tolerance.
            t += (distance - radius - tolerance / 2.0) / closing_speed;
        }
        None
    }

    /// Returns the time at which the capsule reaches a triangle's plane, or `None` if the motion
    /// does not take the capsule into the plane.
    ///
    /// This test rejects most triangles. It also keeps a capsule that slides along a floor from
    /// catching on the edges between the floor's triangles.
    #[inline(always)]
    fn time_to_reach_plane(&self, [a, b, c]: &[Point3<f64>; 3], tolerance: f64) -> Option<f64> {
        let Capsule { axis, radius } = self.capsule;
        let normal = (b - a).cross(&(c - a));
        let normal_length = normal.norm();
        let start_height = normal.dot(&(axis.start - a));
        let end_height = normal.dot(&(axis.end - a));
        let side = start_height.signum();
        let clearance = (start_height * side).min(end_height * side) / normal_length - radius;
        let closing_speed = -side * normal.dot(&self.motion) / normal_length;

        // If the capsule already penetrates the plane, advancement starts at time 0. The same goes
        // for a sliver with no usable plane, whose clearance is NaN.
        let starts_clear = clearance > -tolerance / 4.0 && radius + clearance > tolerance / 8.0;
        if !starts_clear {
            return Some(0.0);
        }
        let distance_to_contact = clearance - tolerance / 2.0;
        let reaches_plane = closing_speed > tolerance / 8.0 && closing_speed >= distance_to_contact;
        reaches_plane.then(|| (distance_to_contact / closing_speed).max(0.0))
    }
}
