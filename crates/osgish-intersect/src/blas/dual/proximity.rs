//! [`ProximitySearch`], an intersector that finds the triangles near one triangle or one AABB.

use nalgebra::{Point3, Vector3};
use osgish_core::internal::{TRANSFORM_PADDING, direction};
use osgish_core::{BoundingBox, Flow};

use crate::bvh::aabb_gaps;
use crate::intersector::{Candidate, Intersector};
use crate::simd::{fast_max, fast_min};
use crate::triangle::oversized::clip_to_cube;

/// The bound on the rounding error of a clipped corner, as a fraction of the cube's half size.
const CLIPPING_ERROR: f64 = 1e-8;

/// A function that tests a triangle and returns the new maximum. A negative value ends the search.
type Visitor<'a> = &'a mut dyn FnMut(&Candidate<'_>) -> f64;

/// A convex shape, and a search for the triangles within `max_distance` of it.
pub(super) struct ProximitySearch<'a> {
    bounds: BoundingBox,
    /// The half-spaces behind a triangle's front and back.
    faces: [HalfSpace; 2],
    /// The half-spaces inside a triangle's edges. They are perpendicular to the `faces`.
    edges: [HalfSpace; 3],
    max_distance: f64,
    visit: Visitor<'a>,
}

/// The points whose coordinate along a unit normal is at most `max`. The default is all of space.
#[derive(Clone, Copy, Default)]
struct HalfSpace {
    normal: Vector3<f64>,
    max: f64,
}

/// Returns points whose convex hull holds the part of a triangle with coordinates up to
/// `magnitude`. The planes through an outlier's own corners would be too uncertain to cull
/// anything.
pub(super) fn clipped_hull(triangle: &Candidate<'_>, magnitude: f64) -> Vec<Point3<f64>> {
    if !(2.0 * magnitude).is_normal() {
        return triangle.corners.to_vec();
    }
    // Each corner becomes an octahedron that encloses its error.
    let offsets = [0, 1, 2].map(|axis| Vector3::ith(axis, CLIPPING_ERROR * magnitude));
    clip_to_cube(&triangle.corners, Point3::origin(), 2.0 * magnitude)
        .flatten()
        .flat_map(|corner| offsets.map(|offset| [corner - offset, corner + offset]))
        .flatten()
        .collect()
}

impl<'a> ProximitySearch<'a> {
    pub(super) fn from_aabb(bounds: BoundingBox, max_distance: f64, visit: Visitor<'a>) -> Self {
        Self {
            bounds,
            faces: Default::default(),
            edges: Default::default(),
            max_distance,
            visit,
        }
    }

    /// Creates a search for the part of a triangle in the convex hull of some points. Returns
    /// `None` if there are no points, or if `max_distance` is negative.
    pub(super) fn from_triangle(
        triangle: &Candidate<'_>,
        hull: &[Point3<f64>],
        max_distance: f64,
        visit: Visitor<'a>,
    ) -> Option<Self> {
        let bounds = BoundingBox::around(hull.iter().copied()).filter(|_| max_distance >= 0.0)?;
        let [a, b, c] = triangle.corners;
        let normal = *triangle.normal() * triangle.instance.handedness;
        let inside_edge = |edge: Vector3<f64>| {
            let outward = direction(edge.cross(&normal));
            outward.map_or_else(HalfSpace::default, |outward| {
                HalfSpace::around(hull, *outward)
            })
        };
        Some(Self {
            faces: [normal, -normal].map(|normal| HalfSpace::around(hull, normal)),
            edges: [b - a, c - b, a - c].map(inside_edge),
            ..Self::from_aabb(bounds, max_distance, visit)
        })
    }
}

impl HalfSpace {
    fn around(points: &[Point3<f64>], normal: Vector3<f64>) -> Self {
        let height = |point: &Point3<f64>| {
            let terms = normal.component_mul(&point.coords);
            // An overflow can give NaN, which `min` replaces.
            (terms.sum() + TRANSFORM_PADDING * terms.abs().sum()).min(f64::INFINITY)
        };
        let max = points.iter().map(height).fold(f64::MIN, f64::max);
        Self { normal, max }
    }

    /// Returns the distance to an AABB.
    #[inline(always)]
    fn distance(&self, BoundingBox { min, max }: &BoundingBox) -> f64 {
        let term = |axis: usize| {
            let factor = self.normal[axis];
            fast_min(factor * min[axis], factor * max[axis])
        };
        fast_max(term(0) + term(1) + term(2) - self.max, 0.0)
    }
}

impl Intersector for ProximitySearch<'_> {
    #[inline(always)]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        let [front, back] = &self.faces;
        let [a, b, c] = &self.edges;
        let height = fast_max(front.distance(bounds), back.distance(bounds));
        let sideways = fast_max(a.distance(bounds), b.distance(bounds));
        let sideways = fast_max(sideways, c.distance(bounds));
        let between_aabbs = aabb_gaps(&self.bounds, bounds).norm_squared();
        Some(fast_max(
            height * height + sideways * sideways,
            between_aabbs,
        ))
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        self.max_distance = (self.visit)(candidate);
        if self.max_distance < 0.0 {
            Flow::Stop
        } else {
            Flow::Continue
        }
    }

    #[inline(always)]
    fn cutoff(&self) -> f64 {
        self.max_distance * self.max_distance
    }

    fn query_bounds(&self) -> Option<BoundingBox> {
        let margin = Vector3::repeat(self.max_distance);
        let bounds = BoundingBox {
            min: self.bounds.min - margin,
            max: self.bounds.max + margin,
        };
        bounds.magnitudes().sum().is_finite().then_some(bounds)
    }
}
