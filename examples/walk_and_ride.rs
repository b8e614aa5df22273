//! Uses the `Walker` character controller directly, without a manipulator.
//!
//! The walker steps onto a lift, rides it up, and walks across a terrace until a parapet stops it.

use std::error::Error;

use osgish::{Body, NodeId, Scene, Shape, Transform, Vector3, Walker};

const FRAME_SECONDS: f64 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn Error>> {
    let mut scene = Scene::new();
    add_box(&mut scene, [0.0, 0.0, -0.5], [9.0, 9.0, 0.5])?; // the floor
    add_box(&mut scene, [0.0, 6.0, 2.0], [3.0, 2.0, 2.0])?; // a terrace, 4 m up
    add_box(&mut scene, [0.0, 7.0, 4.5], [3.0, 0.1, 0.5])?; // the terrace's parapet
    let lift = add_box(&mut scene, [0.0, 3.0, 0.1], [1.0, 1.0, 0.1])?;

    let mut walker = Walker::new(Body::default().with_height(1.7)?);
    walker.place([0.0, 0.0, 1.7], Vector3::y(), &scene)?;
    for frame in 0..=480 {
        let time = f64::from(frame) * FRAME_SECONDS;

        // The lift rises between 2 s and 4 s.
        let lift_height = 0.1 + 1.9 * (time - 2.0).clamp(0.0, 2.0);
        *scene.node_mut(lift)?.transform_mut()? =
            Transform::from_translation([0.0, 3.0, lift_height]);

        // The walker stands still while the lift moves. `move_by` must still be called in every
        // frame, because that call carries the walker with the lift.
        let speed = if (2.0..4.0).contains(&time) { 0.0 } else { 1.5 };
        let forward = walker.pose() * -Vector3::z();
        walker.move_by(forward * speed * FRAME_SECONDS, FRAME_SECONDS, &scene);

        let eye = walker.pose().translation;
        if let Some(obstacle) = walker.last_step().obstacle() {
            println!("stopped by something at {:.2}", obstacle.point);
            break;
        }
        if frame % 30 == 0 {
            println!("{time:.1} s: y {:.2}, eye at {:.2}", eye.y, eye.z);
        }
    }
    Ok(())
}

/// Adds a box under a new transform, and returns the transform.
fn add_box(
    scene: &mut Scene,
    center: [f64; 3],
    half_size: [f64; 3],
) -> Result<NodeId, Box<dyn Error>> {
    let transform = scene.add(scene.root(), Transform::from_translation(center))?;
    scene.add(transform, Shape::cuboid(half_size).build()?)?;
    Ok(transform)
}
