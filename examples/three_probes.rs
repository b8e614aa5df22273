//! The three probes of OSG's drive listing, written out with an `IntersectVisitor`.
//!
//! A camera is dropped over the town's bridge and sent north until the house stops it.

use osgish::{Hit, IntersectVisitor, LineSegment, Point3, Scene, Vector3, demo};

const HEIGHT: f64 = 1.5;
const BUFFER: f64 = 1.3 * HEIGHT;
const STRIDE: f64 = 2.0;

fn probe(scene: &Scene, start: Point3<f64>, end: Point3<f64>) -> Option<Hit> {
    let mut visitor = IntersectVisitor::new();
    let segment = visitor.add_segment(LineSegment::new(start, end));
    scene.accept(&mut visitor);
    visitor.hits(segment).first().cloned()
}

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
    let (mut forward, mut up) = (Vector3::y(), Vector3::z());

    for _ in 0..50 {
        // 1. Is anything ahead?
        let obstacle = probe(&town, eye, eye + forward * (STRIDE + BUFFER));
        let room = |obstacle: &Hit| (obstacle.world_point() - eye).norm() - BUFFER;
        let ahead = eye + forward * obstacle.as_ref().map_or(STRIDE, room);

        // 2. Is there ground under the new place? 3. If not, is there any to fall to?
        let below = ahead - up * 5.0 * HEIGHT;
        let far_below = below - Vector3::z() * 2.0 * model_scale;
        let ground = probe(&town, ahead, below).or_else(|| probe(&town, below, far_below));

        eye = ahead;
        if let Some(ground) = ground {
            let (right, normal) = (forward.cross(&up), *ground.world_normal());
            up = if normal.dot(&up) > 0.0 {
                normal
            } else {
                -normal
            };
            forward = up.cross(&right).normalize();
            eye = ground.world_point() + up * HEIGHT;
            println!(
                "y {:5.2}  z {:4.2}  on the {}",
                eye.y,
                eye.z,
                name_of(&town, &ground)
            );
        }
        if let Some(obstacle) = obstacle {
            return println!("stopped by a {}", name_of(&town, &obstacle));
        }
    }
}
