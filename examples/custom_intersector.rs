//! Queries a scene with a shape that the library does not have: a spotlight's cone.
//!
//! To use the scene's bounding volume hierarchies (BVHs), a shape implements two methods of
//! `Intersector`. One tests an axis-aligned bounding box (AABB), and the other tests a primitive.

use std::collections::BTreeMap;

use osgish::{BoundingBox, Candidate, Flow, Intersector, Point3, Query, Unit, Vector3, demo};

/// A cone of light that counts the triangles that it shines on.
///
/// A triangle is lit if it faces the light and has a corner inside the cone.
struct Spotlight {
    position: Point3<f64>,
    direction: Unit<Vector3<f64>>,
    /// The angle between the cone's axis and its side, in radians.
    half_angle: f64,
    /// The number of lit triangles for each drawable name.
    lit_triangles: BTreeMap<String, usize>,
}

impl Spotlight {
    /// Returns whether the cone overlaps a sphere. A radius of 0 tests a point.
    fn overlaps_sphere(&self, center: Point3<f64>, radius: f64) -> bool {
        let to_center = center - self.position;
        let distance = to_center.norm();
        if distance <= radius {
            return true;
        }

        let angular_radius = (radius / distance).asin();
        to_center.angle(&self.direction) <= self.half_angle + angular_radius
    }
}

impl Intersector for Spotlight {
    // Testing the sphere around the AABB is conservative: it accepts some AABBs that the cone
    // misses, which costs time but does not change the result. The number returned is a traversal
    // priority, which matters only to queries that look for a best hit, such as the nearest.
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        let radius = bounds.half_size().norm();
        self.overlaps_sphere(bounds.center(), radius).then_some(0.0)
    }

    // The corners and the normal are already in world space, so there is no transform to apply.
    fn test_primitive(&mut self, triangle: &Candidate<'_>) -> Flow {
        let corners = triangle.corners();
        let faces_light = triangle.normal().dot(&(self.position - corners[0])) > 0.0;
        let is_in_cone = |&corner: &Point3<f64>| self.overlaps_sphere(corner, 0.0);

        if faces_light && corners.iter().any(is_in_cone) {
            let name = triangle.drawable().name().unwrap_or("unnamed");
            *self.lit_triangles.entry(name.into()).or_default() += 1;
        }
        Flow::Continue
    }
}

fn main() {
    let town = demo::town();
    let mut spotlight = Spotlight {
        position: Point3::new(0.0, 55.0, 2.0),
        direction: Vector3::y_axis(),
        half_angle: 0.4,
        lit_triangles: BTreeMap::new(),
    };

    Query::new(&town).intersect(&mut spotlight);
    println!("{:#?}", spotlight.lit_triangles);
}
