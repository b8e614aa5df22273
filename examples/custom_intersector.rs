//! A shape that the library lacks, a lamp's cone, gets the scene's trees by answering two questions.

use std::collections::BTreeMap;

use osgish::{BoundingBox, Candidate, Flow, Intersector, Point3, Query, Unit, Vector3, demo};

/// Counts, for each name, the triangles that have a corner in the cone and face the lamp.
struct Beam {
    lamp: Point3<f64>,
    axis: Unit<Vector3<f64>>,
    half_angle: f64,
    lit: BTreeMap<String, usize>,
}

impl Beam {
    fn may_reach(&self, center: Point3<f64>, radius: f64) -> bool {
        let way = center - self.lamp;
        way.norm() <= radius
            || way.angle(&self.axis) <= self.half_angle + (radius / way.norm()).asin()
    }
}

impl Intersector for Beam {
    // Saying yes too often costs only time. The rank is for searches that want the best first.
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        self.may_reach(bounds.center(), bounds.half_size().norm())
            .then_some(0.0)
    }

    // Corners come in world space, so no transform above them is any concern here.
    fn test_primitive(&mut self, triangle: &Candidate<'_>) -> Flow {
        let corners = triangle.corners();
        let faces_lamp = triangle.normal().dot(&(self.lamp - corners[0])) > 0.0;
        if faces_lamp && corners.iter().any(|&corner| self.may_reach(corner, 0.0)) {
            let name = triangle.drawable().name().unwrap_or("unnamed");
            *self.lit.entry(name.into()).or_default() += 1;
        }
        Flow::Continue
    }
}

fn main() {
    let mut beam = Beam {
        lamp: Point3::new(0.0, 55.0, 2.0),
        axis: Vector3::y_axis(),
        half_angle: 0.4,
        lit: BTreeMap::new(),
    };
    Query::new(&demo::town()).intersect(&mut beam);
    println!("{:#?}", beam.lit);
}
