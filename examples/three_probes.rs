//! The three probes of OSG 2.4's drive manipulator, written out with an `IntersectVisitor`.
//!
//! The camera starts high above the demo town's bridge, and moves north until the house stops it. A
//! *probe* is a line segment that looks for an obstacle or the ground. `docs/drive.md` explains
//! each of the three probes.

use osgish::{Hit, IntersectVisitor, LineSegment, Point3, Scene, Vector3, demo};

/// The eye's height above the ground.
const HEIGHT: f64 = 1.5;
/// The gap that the camera keeps between itself and an obstacle.
const BUFFER: f64 = 1.3 * HEIGHT;
/// The distance that the camera tries to move in each step.
const TRAVEL: f64 = 2.0;

/// Returns the first hit along the segment from `start` to `end`.
fn probe(scene: &Scene, start: Point3<f64>, end: Point3<f64>) -> Option<Hit> {
    let mut visitor = IntersectVisitor::new();
    let segment = visitor.add_segment(LineSegment::new(start, end));
    scene.accept(&mut visitor);
    visitor.hits(segment).first().cloned()
}

/// Returns the name of the drawable that was hit, or else of its nearest named ancestor.
fn name_of<'a>(scene: &'a Scene, hit: &Hit) -> &'a str {
    hit.path(scene)
        .and_then(|path| path.names(scene).last())
        .unwrap_or("something")
}

fn main() {
    let town = demo::town();
    let model_scale = town
        .root_node()
        .bounding_sphere()
        .map_or(1.0, |sphere| sphere.radius);
    let mut eye = Point3::new(2.0, 23.5, 30.0);
    let mut forward = Vector3::y();
    let mut up = Vector3::z();

    for _ in 0..50 {
        // 1. Forward probe: if an obstacle is in the way, stop `BUFFER` short of it.
        let obstacle = probe(&town, eye, eye + forward * (TRAVEL + BUFFER));
        let travel = match &obstacle {
            Some(obstacle) => (obstacle.world_point() - eye).norm() - BUFFER,
            None => TRAVEL,
        };
        let ahead = eye + forward * travel;

        // 2. Ground probe: look for ground under the new position.
        let below = ahead - up * 5.0 * HEIGHT;
        let mut ground = probe(&town, ahead, below);

        // 3. Fall probe: if there is no ground close below, look much farther down.
        if ground.is_none() {
            let far_below = below - Vector3::z() * 2.0 * model_scale;
            ground = probe(&town, below, far_below);
        }

        // Land on the ground, or fly straight on if there is none.
        if let Some(ground) = ground {
            let right = forward.cross(&up);
            let normal = *ground.world_normal();
            up = if normal.dot(&up) > 0.0 {
                normal
            } else {
                -normal
            };
            forward = up.cross(&right).normalize();
            eye = ground.world_point() + up * HEIGHT;

            let name = name_of(&town, &ground);
            println!("y {:5.2}  z {:4.2}  on the {name}", eye.y, eye.z);
        } else {
            eye = ahead;
        }

        if let Some(obstacle) = obstacle {
            println!("stopped by a {}", name_of(&town, &obstacle));
            break;
        }
    }
}
